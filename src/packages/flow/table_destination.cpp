// The destinations that insert into a table: OLE DB, SQL Server, ADO.NET and ODBC.
#include <algorithm>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/names.h"
#include "bind/tables.h"
#include "packages/databases/sql_text.h"
#include "packages/flow/components.h"
#include "packages/flow/supplied_rows.h"
#include "plan/meaning.h"
#include "session/loads/load.h"
#include "session/writes.h"
#include "syntax/tsql/parser.h"

namespace kontor::packages::flow {
namespace {

using catalog::Entry;
using plan::Expr;

struct Target {
  std::string table;
  bind::LoadRules rules;
  // A bulk load stores or refuses a whole batch. 0 is for one batch of all rows.
  std::optional<std::int64_t> batch;
  bool drops_identity = false;
};

Target target_of(const Step& step) {
  const Element& settings = step.settings();
  const std::string& kind = step.component.kind;
  if (kind == "ssisodbcdst") return {settings.get("TableName")};
  if (kind == "adonetdestination") {
    if (!settings.flag("UseBulkInsertWhenPossible")) return {settings.get("TableOrViewName")};
    return {settings.get("TableOrViewName"),
            {false, true, false, false},
            settings.number("BatchSize"),
            true};
  }
  if (kind == "sqlserverdestination") {
    if (settings.number("BulkInsertFirstRow") > 1 || settings.number("BulkInsertLastRow") > 0)
      throw unsupported("a first or last row in a SQL Server Destination");
    return {settings.get("BulkInsertTableName"),
            {settings.flag("BulkInsertKeepIdentity"), !settings.flag("BulkInsertKeepNulls"),
             settings.flag("BulkInsertCheckConstraints"), settings.flag("BulkInsertFireTriggers")},
            settings.number("MaxInsertCommitSize"),
            true};
  }
  const std::int64_t mode = settings.number("AccessMode");
  if (mode == 2) throw unsupported("a SQL command as a destination");
  Target target{step.text("OpenRowset", "OpenRowsetVariable", mode == 1 || mode == 4)};
  if (mode < 3) return target;
  const std::string options = ascii_upper(settings.get("FastLoadOptions"));
  target.rules = {settings.flag("FastLoadKeepIdentity"), !settings.flag("FastLoadKeepNulls"),
                  options.find("CHECK_CONSTRAINTS") != std::string::npos,
                  options.find("FIRE_TRIGGERS") != std::string::npos};
  target.batch = settings.number("FastLoadMaxInsertCommitSize");
  return target;
}

const Entry& table_named(const Run& run, const std::string& text) {
  const std::optional<syntax::Name> name = syntax::tsql::parse_object_name(text);
  if (!name) throw Error(errors::bad_package, "'{}' is not the name of a table.", excerpt(text));
  return bind::resolve_object(run.runtime.context, *name);
}

bool is_stored_table(const Entry& entry) {
  return entry.get<catalog::Table>() != nullptr && !entry.as<catalog::Table>().is_elsewhere();
}

bool has_default(const catalog::Catalog& catalog, const Entry& table,
                 const catalog::Column& column) {
  return std::ranges::any_of(catalog.attachments<catalog::Constraint>(table.id),
                             [&](const Entry* entry) {
                               const auto& constraint = entry->as<catalog::Constraint>();
                               return constraint.kind == catalog::ConstraintKind::default_value &&
                                      std::ranges::count(constraint.columns, column.id) > 0;
                             });
}

class Destination {
 public:
  explicit Destination(Step& step)
      : step_(step), run_(step.run), target_(target_of(step)), flow_(step.take()) {
    // Rows that are ignored go nowhere.
    disposition_ =
        step.input().on_error == Disposition::fail ? Disposition::fail : Disposition::redirect;
    for (const Column& column : step.input().columns) {
      if (column.external_name.empty()) continue;
      mapped_.push_back(&column);
      flow_.columns[place_of(names_.size())] = Operand(flow_[column]);
      names_.push_back(column.external_name);
    }
    if (mapped_.empty()) throw Error(errors::bad_package, "None of its columns is mapped.");
  }

  void run() {
    const Connection connection = step_.connection();

    if (run_.is_rehearsal()) {
      run_.task.databases().rehearse(connection);
      run_.task.databases().note(formatted("INSERT INTO {} SELECT * FROM #rows", target_.table));
      convert_for_outside();
      return finish();
    }
    database_ = &run_.database(step_.component, connection);
    database_->enter([&] {
      database_->in_warehouse() ? run_.statement([&] { convert_for_table(); })
                                : convert_for_outside();
      step_.screen(flow_);
      write();
    });
    finish();
  }

 private:
  static std::string place_of(std::size_t index) { return formatted("?value {}", index); }

  Column as_column(std::size_t index, const DataType& type) const {
    return {.name = names_[index],
            .number = mapped_[index]->number,
            .type = type,
            .on_error = disposition_,
            .on_truncation = disposition_};
  }

  void convert(std::size_t index, const DataType& type) {
    const Operand given = flow_.at(place_of(index));
    run_.put(flow_, place_of(index),
             step_.convert(flow_, given, as_column(index, type), codes::destination));
  }

  void convert_for_outside() {
    for (std::size_t i = 0; i < mapped_.size(); ++i) convert(i, mapped_[i]->external_type);
  }

  void convert_for_table() {
    const Entry& table = table_named(run_, target_.table);
    run_.runtime.require("INSERT", table.id);
    if (!is_stored_table(table)) return;
    table_ = table.id;
    is_row_by_row_ = !target_.batch && has_triggers(run_.runtime.catalog, table);
    for (std::size_t i = 0; i < mapped_.size(); ++i) {
      const catalog::Column* column = table.as<catalog::Table>().find(names_[i]);
      if (column == nullptr)
        throw Error(207, "The table '{}' has no column '{}'.", table.name, names_[i]);
      const bool is_numbered = column->identity && !target_.rules.keep_identity;
      if (session::loads::is_derived(*column) || (is_numbered && !target_.drops_identity))
        throw Error(errors::task_failed,
                    "The column '{}' is read-only: the table gives it its values.", column->name);
      column_ids_.push_back(column->id);
      if (!is_numbered) convert_for_column(table, *column, i);
    }
    session::loads::waive_rules(run_.runtime, table, target_.rules);
  }

  void convert_for_column(const Entry& table, const catalog::Column& column, std::size_t index) {
    const Operand given = flow_.at(place_of(index));
    DataType type = DataType::of(column.type);
    // The database decides what its columns can hold.
    if (type.id == Dt::str || type.id == Dt::text) type = {Dt::wstr, type.length};
    convert(index, type);
    const Expr value = flow_.at(place_of(index)).value;
    const auto note = [&](const Expr& condition, std::int32_t code, const char* reason) {
      step_.hazards.push_back({fault_if(condition),
                               disposition_,
                               disposition_,
                               Codes::only(code),
                               mapped_[index]->number,
                               formatted(", column '{}'", column.name),
                               plan::constant(reason, string_type),
                               {{mapped_[index]->name, given}}});
    };
    if (column.type.id == TypeId::datetime || column.type.id == TypeId::smalldatetime ||
        column.type.id == TypeId::smallmoney) {
      const Expr stored = plan::converted(value, column.type, {.null_on_error = true});
      note(plan::condition(plan::Op::all, {is_null(stored), negated(is_null(value))}),
           codes::destination.overflow, "The value is out of the column's range");
    }
    if (!column.nullable &&
        !(target_.rules.default_for_null && has_default(run_.runtime.catalog, table, column)))
      note(is_null(value), codes::integrity, "The column does not allow NULL");
  }

  void insert(Flow rows) {
    if (!database_->in_warehouse()) return insert_outside(rows);
    run_.statement([&] {
      const bind::Context& context = run_.runtime.context;
      std::vector<Expr> values;
      std::vector<std::string> quoted;
      for (std::size_t i = 0; i < mapped_.size(); ++i) {
        values.push_back(to_sql(rows.at(place_of(i)), context.collation()));
        quoted.push_back(quoted_name(names_[i]));
      }
      if (table_ == 0)
        return SuppliedRows(run_, rows, values)
            .change(formatted("INSERT INTO {} ({}) SELECT * FROM [?rows]",
                              quoted_object(target_.table), join(quoted, ", ")));
      const Entry& table = run_.runtime.catalog.at(table_);
      bind::Bound bound;
      for (std::size_t i = 0; i < values.size(); ++i) {
        const catalog::Column& column = table.as<catalog::Table>().column(column_ids_[i]);
        const Expr value =
            run_.add(rows, bind::coerce_for_column(context, values[i], table.name, column));
        bound.fields.push_back({column.name, {value->get<plan::Reference>()->column, value->type}});
      }
      bound.relation = rows.relation;
      session::run_steps(run_.runtime,
                         bind::bind_load(run_.binder, table, column_ids_, bound, target_.rules));
    });
  }

  void insert_outside(const Flow& rows) {
    Shape shape;
    std::vector<DataType> types;
    for (std::size_t i = 0; i < mapped_.size(); ++i) {
      types.push_back(rows.at(place_of(i)).type);
      shape.emplace_back(place_of(i), types.back());
    }
    run_.read_pages(rows, shape, [&](std::vector<Row>& page) {
      database_->insert(target_.table, names_, types, page);
    });
  }

  void write() {
    if (disposition_ == Disposition::fail && !is_row_by_row_) return insert(flow_);
    if (!flow_.columns.contains(verdict))
      run_.put(flow_, verdict, {plan::constant(0, bigint_type), {Dt::i8}});
    flow_ = run_.stored(run_.numbered(flow_));
    const std::int64_t count = *flow_.count;
    std::int64_t size = is_row_by_row_ ? 1 : target_.batch.value_or(0);
    if (size <= 0) size = count;
    // Only what is inserted at once is stored or refused as a whole.
    if (!database_->in_warehouse()) size = std::min(size, Run::page_rows);
    for (std::int64_t first = 1; first <= count; first += size)
      try_range(first, std::min(count, first + size - 1));
  }

  // Row by row, SSIS keeps all the rows that it can. Halving finds the others in fewer tries.
  void try_range(std::int64_t first, std::int64_t last) {
    try {
      const Flow rows = Run::range(flow_, first, last);
      return insert(run_.filtered(rows, equals(rows.at(verdict).value, 0)));
    } catch (const Error& error) {
      if (disposition_ == Disposition::fail || !is_fault_of_row(run_, error)) throw;
    }
    if (first == last || target_.batch) {
      refused_.emplace_back(first, last);
      return;
    }
    const std::int64_t middle = first + (last - first) / 2;
    try_range(first, middle);
    try_range(middle + 1, last);
  }

  void finish() {
    const Port* errors = step_.error_output();
    if (errors == nullptr || !errors->is_connected) return;
    if (step_.input().on_error != Disposition::redirect) {
      step_.hazards.clear();
      flow_.columns.erase(verdict);
      flow_.is_stored = true;
    } else if (!refused_.empty()) {
      const Kernel judge = rowwise([refused = refused_](std::int64_t row, std::int64_t earlier) {
        const auto range = std::ranges::lower_bound(refused, row, {}, &Range::second);
        const bool is_refused = range != refused.end() && range->first <= row;
        return earlier == 0 && is_refused ? verdict_of(codes::no_status) : earlier;
      });
      const auto restated = [refused = refused_](std::span<const Expr> given) {
        std::vector<Expr> ranges;
        ranges.reserve(refused.size());
        for (const auto& [first, last] : refused) {
          ranges.push_back(plan::condition(
              plan::Op::all, {plan::condition(plan::Op::greater_or_equal,
                                              {given[0], plan::constant(first, bigint_type)}),
                              plan::condition(plan::Op::less_or_equal,
                                              {given[0], plan::constant(last, bigint_type)})}));
        }
        return choose(plan::condition(plan::Op::all, {equals(given[1], 0),
                                                      plan::condition(plan::Op::any, ranges)}),
                      plan::constant(verdict_of(codes::no_status), bigint_type), given[1]);
      };
      run_.put(flow_, verdict,
               {run_.call(judge, {.restated = restated}, bigint_type,
                          {flow_.at(Run::row_number).value, flow_.at(verdict).value}),
                {Dt::i8}});
    }
    step_.send(flow_, {});
  }

  using Range = std::pair<std::int64_t, std::int64_t>;

  Step& step_;
  Run& run_;
  Target target_;
  Flow flow_;
  Disposition disposition_;
  std::vector<const Column*> mapped_;
  std::vector<std::string> names_;
  Database* database_ = nullptr;
  // 0 for a view or a lake table, which take an INSERT statement.
  catalog::ObjectId table_ = 0;
  std::vector<int> column_ids_;
  // Its triggers must see one row at a time.
  bool is_row_by_row_ = false;
  std::vector<Range> refused_;
};

}  // namespace

void lock_table(Step& step) {
  Run& run = step.run;
  if (run.is_rehearsal() || workbook_of(step.connection())) return;
  Database& database = run.database(step.component, step.connection());
  if (!database.in_warehouse()) return;
  database.enter([&] {
    run.statement([&] {
      const Target target = target_of(step);
      const Entry& table = table_named(run, target.table);
      run.runtime.require("INSERT", table.id);
      run.runtime.transaction.lock(table.id);
    });
  });
}

void write_table(Step& step) {
  workbook_of(step.connection()) ? write_workbook(step) : Destination(step).run();
}

}  // namespace kontor::packages::flow
