// OLE DB Command.
#include <algorithm>

#include "base/text.h"
#include "bind/names.h"
#include "packages/databases/sql_text.h"
#include "packages/flow/components.h"
#include "packages/flow/database_rows.h"
#include "packages/flow/keyed_change.h"
#include "packages/flow/origins.h"
#include "packages/flow/supplied_rows.h"

namespace kontor::packages::flow {
namespace {

using plan::Expr;

constexpr std::int64_t output_flag = 2;

class Command {
 public:
  explicit Command(Step& step)
      : step_(step),
        run_(step.run),
        sql_(step.settings().get("SqlCommand")),
        flow_(step.take()),
        disposition_(step.input().on_error) {}

  void run() {
    bind_parameters();
    step_.screen(flow_);
    if (run_.is_rehearsal()) {
      rehearse_sql(step_, sql_, parameters_);
    } else {
      flow_ = run_.stored(flow_);
      Database& database = run_.database(step_.component, step_.connection());
      bool is_done = *flow_.count == 0;
      if (!is_done && database.in_warehouse() && disposition_ == Disposition::fail)
        database.enter([&] { is_done = run_for_all(); });
      if (!is_done) run_for_each(database);
    }
    if (disposition_ == Disposition::ignore) flow_.columns.erase(verdict);
    step_.send(flow_);
  }

 private:
  static std::string place_of(std::size_t index) { return formatted("?parameter {}", index); }

  void bind_parameters() {
    std::vector<const Column*> declared;
    for (const Column& column : step_.input().external_columns) declared.push_back(&column);
    // Param_2 comes before Param_10.
    if (std::ranges::all_of(declared, [](auto* each) { return each->name.starts_with("Param_"); }))
      std::ranges::sort(declared, {},
                        [](auto* each) { return std::pair(each->name.size(), each->name); });
    const std::size_t markers = count_markers(sql_);
    if (declared.size() == markers + 1 && declared[0]->name == "@RETURN_VALUE")
      declared.erase(declared.begin());
    if (declared.size() != markers)
      throw Error(errors::bad_package, "Its SQL command has {} parameters, and it declares {}.",
                  markers, declared.size());
    // A row whose parameter cannot be converted is not run, even if that is ignored.
    const Disposition on_fault =
        disposition_ == Disposition::fail ? Disposition::fail : Disposition::redirect;
    for (const Column* parameter : declared) {
      const auto& given = step_.input().columns;
      const auto source = std::ranges::find(given, parameter->name, &Column::external_name);
      const bool is_output = (parameter->settings.number("DBParamInfoFlags") & output_flag) != 0;
      if (source == given.end() && !is_output)
        throw Error(errors::bad_package, "No column is mapped to the parameter {}.",
                    parameter->name);
      Operand value{plan::constant({}, parameter->type.held_as()), parameter->type};
      if (source != given.end()) {
        const Column to{.name = source->name,
                        .number = source->number,
                        .type = parameter->type,
                        .on_error = on_fault,
                        .on_truncation = on_fault};
        value = step_.convert(flow_, flow_[*source], to, codes::command);
        if (is_output) written_.emplace_back(parameters_.size(), &*source);
      }
      run_.put(flow_, place_of(parameters_.size()), value);
      parameters_.emplace_back(parameter_of({{}, parameter->type})).is_output = is_output;
    }
  }

  bool run_for_all() {
    const std::optional<KeyedChange> change = keyed_change(sql_);
    if (!change) return false;
    bool is_done = false;
    run_.statement([&] {
      const bind::Context& context = run_.runtime.context;
      const catalog::Entry& entry = bind::resolve_object(context, change->table);
      const auto* table = entry.get<catalog::Table>();
      if (table == nullptr || table->is_elsewhere() || has_triggers(run_.runtime.catalog, entry))
        return;
      std::vector<Expr> values;
      for (const SqlParameter& parameter : parameters_) {
        const Expr value = to_sql(flow_.at(place_of(values.size())), context.collation());
        values.push_back(plan::converted(value, parameter.declared.value_or(value->type)));
      }
      std::vector<Expr> keys;
      for (const auto& [name, index] : change->keys) {
        const catalog::Column* column = table->find(name);
        if (column == nullptr || column->type.is_text() != values[index]->type.is_text()) return;

        keys.push_back(plan::key(values[index], KeyUse::equality));
      }
      // A column takes the place of a parameter, which would have given way to any collation.
      const bool has_other_collation = std::ranges::any_of(table->columns, [&](const auto& column) {
        return column.type.is_text() && column.type.collation != context.collation();
      });
      if (has_other_collation || has_equal_keys(keys)) return;
      SuppliedRows(run_, flow_, values).change(change->for_all_rows);
      is_done = true;
    });
    return is_done;
  }

  bool has_equal_keys(std::span<const Expr> keys) {
    plan::Aggregate groups{flow_.relation};
    for (const Expr& key : keys) groups.keys.push_back({run_.binder.column(key->type), key, key});
    const plan::Column count = run_.binder.column(bigint_type);
    groups.calls.push_back({count, plan::Function::count});
    const plan::Rel repeated = plan::filtered(plan::relation(std::move(groups)),
                                              negated(equals(plan::reference(count), 1)));
    return !run_.runtime.rows({plan::relation(plan::Limit{repeated, 1}), {count}}).empty();
  }

  void run_for_each(Database& database) {
    if (!flow_.columns.contains(verdict))
      run_.put(flow_, verdict, {plan::constant(0, bigint_type), {Dt::i8}});
    Shape shape;
    std::map<std::string, std::size_t> places;
    for (const auto& [lineage, operand] : flow_.columns) {
      places[lineage] = shape.size();
      shape.emplace_back(lineage, operand.type);
    }
    RowBuffer passed(run_, shape);
    std::int64_t number = 0;
    run_.read_pages(flow_, shape, [&](std::vector<Row>& page) {
      for (Row& row : page) {
        ++number;
        for (std::size_t i = 0; i < parameters_.size(); ++i)
          parameters_[i].datum.value = row[places.at(place_of(i))];
        Value& decided = row[places.at(verdict)];
        if (decided.integer() == 0) decided = execute(database, number);
        for (const auto& [index, column] : written_) {
          if (decided.integer() == 0)
            row[places.at(column->lineage)] = convert(parameters_[index].datum, column->type);
        }
        passed.add(std::move(row));
      }
    });
    const Flow given = std::exchange(flow_, passed.finish());
    derive_origins(flow_, given);
    if (disposition_ == Disposition::fail) flow_.columns.erase(verdict);
  }

  // Returns the row's verdict.
  std::int64_t execute(Database& database, std::int64_t number) {
    try {
      database.execute(sql_, parameters_);
      return 0;
    } catch (Error& error) {
      if (disposition_ != Disposition::fail && is_fault_of_row(run_, error)) {
        constexpr std::array violations{515, 547, 2601, 2627};
        return verdict_of(std::ranges::count(violations, error.number) > 0
                              ? codes::command_integrity
                              : codes::command_no_status);
      }
      std::vector<std::string> values;
      values.reserve(parameters_.size());
      for (const SqlParameter& each : parameters_)
        values.push_back(shown(each.datum.value, each.datum.type));
      error.message = formatted("Row {}, with the parameters ({}): {}", number, join(values, ", "),
                                error.message);
      throw;
    }
  }

  Step& step_;
  Run& run_;
  std::string sql_;
  Flow flow_;
  Disposition disposition_;
  std::vector<SqlParameter> parameters_;
  // The output parameters that have a column.
  std::vector<std::pair<std::size_t, const Column*>> written_;
};

}  // namespace

void run_command(Step& step) { Command(step).run(); }

}  // namespace kontor::packages::flow
