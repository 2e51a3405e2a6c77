#include "jobs/loads/staging.h"

#include <algorithm>

#include "base/text.h"
#include "bind/names.h"
#include "jobs/errors.h"
#include "packages/databases/outside.h"
#include "packages/databases/route.h"
#include "packages/databases/sql_text.h"
#include "packages/databases/targets.h"
#include "session/notes.h"

namespace kontor::jobs {
namespace {

using Kind = packages::Route::Kind;

bool is_among(const Names& names, std::string_view name) {
  return std::ranges::any_of(names, [&](const std::string& each) { return same_name(each, name); });
}

std::string query_for(const LoadRun& run, const Source& source, const std::optional<Bound>& bound,
                      std::string_view marks, std::string_view marker, std::string_view into = "") {
  Names parts = source.table;
  for (std::string& part : parts)
    part = part.empty() ? "" : packages::quoted_name(run.parameters.filled(part), marks);
  const std::string rows =
      parts.empty() ? formatted("(\n{}\n)", run.parameters.filled(source.query)) : join(parts, ".");
  std::string query = formatted("SELECT * {}FROM {} src", into, rows);
  if (bound)
    query += formatted(" WHERE {0} >= {1} OR {0} IS NULL",
                       packages::quoted_name(bound->column, marks), marker);
  return query;
}

// Takes the rows of a database outside, a page at a time.
class Intake {
 public:
  Intake(session::Runtime& runtime, bool is_exact) : runtime_(runtime), is_exact_(is_exact) {}

  void begin(const Names& names, const std::vector<packages::DataType>& types) {
    catalog::Table table;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty() || table.find(names[i]) != nullptr)
        throw Error(errors::bad_source, "Column {} of the source needs a name of its own.", i + 1);
      Type type = types[i].id == packages::Dt::dbtimestamp ? datetime_type : types[i].held_as();
      if (type.is_string()) type.length = types[i].length > 0 ? types[i].length : Type::unlimited;
      if (type.is_text())
        type.collation = is_exact_ ? Collation::exact() : runtime_.context.collation();
      table.columns.push_back({.id = static_cast<int>(i) + 1, .name = names[i], .type = type});
      held_.push_back(types[i].held_as());
    }
    runtime_.transaction.statement([&] {
      const syntax::Name name{{"#source"}};
      const catalog::Entry& entry =
          runtime_.catalog.add({.parent = bind::schema_for(runtime_.context, name).id,
                                .name = name.last(),
                                .body = table});
      runtime_.create_storage(entry);
      storage_ = plan::storage_of(entry.id, table);
    });
  }

  void add(Row row) {
    constexpr std::size_t page_rows = 50'000;
    constexpr std::size_t page_bytes = 32 << 20;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Type& type = storage_.columns[i].type;
      if (row[i].is_null()) continue;
      if (type.is_string()) bytes_ += row[i].text().size();
      if (type == datetime_type) row[i] = convert(row[i], held_[i], type);
    }
    page_.push_back(std::move(row));
    if (page_.size() == page_rows || bytes_ > page_bytes) flush();
  }

  void flush() {
    if (page_.empty()) return;
    plan::Scan scan{{.columns = storage_.columns,
                     .rows = std::make_shared<std::vector<Row>>(std::exchange(page_, {}))}};
    for (const plan::StoredColumn& column : storage_.columns)
      scan.columns.push_back({static_cast<plan::ColumnId>(column.id), column.type});
    runtime_.transaction.statement(
        [&] { runtime_.write(plan::Insert{storage_, {plan::relation(scan), scan.columns}}); });
    bytes_ = 0;
  }

 private:
  session::Runtime& runtime_;
  bool is_exact_;
  plan::Storage storage_;
  std::vector<Type> held_;
  std::vector<Row> page_;
  std::size_t bytes_ = 0;
};

void stage_outside(const LoadRun& run, const Source& source, const std::optional<Bound>& bound) {
  if (!run.setup.request.is_trusted)
    throw Error(262, "Only an administrator's project may use a connection.");
  packages::Connection connection{
      .name = source.connection, .kind = "ODBC", .target = run.setup.target_of(source.connection)};
  connection.password = run.setup.variable(packages::password_variable(connection));
  const Kind kind = packages::route_of(connection).kind;
  if (kind < Kind::sql_server)
    throw Error(errors::bad_project,
                "The connection '{}' must start with postgresql://, sqlserver:// or odbc:. A table "
                "of the warehouse needs none.",
                source.connection);
  std::vector<packages::SqlParameter> parameters;
  if (bound) {
    const packages::DataType type = packages::DataType::of(bound->least.type);
    parameters.push_back(
        {.datum = {packages::package_value(bound->least.value, bound->least.type), type},
         .declared = bound->least.type});
  }
  const std::string query =
      query_for(run, source, bound, kind == Kind::sql_server ? "[]" : "\"\"", "?");
  run.session.work([&](session::Runtime& runtime) {
    const auto open = kind == Kind::postgres ? packages::open_postgres
                      : kind == Kind::odbc   ? packages::open_odbc
                                             : packages::open_sql_server;
    const std::shared_ptr<packages::Database> database = open(connection, runtime.cancellation);
    // On a clock that is put back in autumn, a watermark would pass rows by.
    if (kind == Kind::postgres) database->execute("SET TIME ZONE 'UTC'", {});
    Intake intake(runtime, kind != Kind::sql_server);
    const auto begin = [&](const Names& names, const std::vector<packages::DataType>& types) {
      intake.begin(names, types);
      return true;
    };
    database->execute(query, parameters, {begin, [&](Row row) { intake.add(std::move(row)); }});
    intake.flush();
  });
}

catalog::Entry stored_table(TaskSession& session, const TableName& name) {
  const std::optional<catalog::Entry> entry = session.table(name);
  if (!entry || entry->get<catalog::Table>() == nullptr)
    throw Error(208, "There is no table {}. Define it in one of the project's scripts.",
                join(name, "."));
  return *entry;
}

}  // namespace

Names stage_source(const LoadRun& run, const Source& source, const std::optional<Bound>& bound) {
  if (source.connection.empty()) {
    run.session.run(query_for(run, source, bound, "[]", "@p1", "INTO #source "),
                    bound ? std::vector{bound->least} : std::vector<session::TypedValue>());
  } else {
    stage_outside(run, source, bound);
  }
  Names names;
  const catalog::Entry staged = stored_table(run.session, {"#source"});
  for (const catalog::Column& column : staged.as<catalog::Table>().columns)
    names.push_back(column.name);
  return names;
}

std::string copy_of_columns(const Names& columns, const std::string& from,
                            const std::string& into) {
  // Behind an outer join, every column takes NULL, and none is an identity.
  return formatted(
      "SELECT {} INTO {} FROM (SELECT 1 AS one) AS one LEFT JOIN {} AS t ON 1 = 0 WHERE 1 = 0",
      listed(columns, "t"), into, from);
}

void require_columns(const Names& columns, const Names& names, std::string_view what) {
  for (const std::string& name : names) {
    if (!is_among(columns, name))
      throw Error(207, "The source has no column '{}' for '{}'.{}", name, what,
                  bind::suggestion(name, columns));
  }
}

Target::Target(TaskSession& session, const TableName& given)
    : name(quoted_table(given)),
      entry(stored_table(session, given)),
      note_prefix(session::note_key({"load", session.full_name(entry)})),
      session_(session) {}

void Target::begin_rows(const Names& given) {
  for (const std::string& column : given) {
    if (table().find(column) == nullptr)
      throw Error(207,
                  "The source has a column '{}', which {} lacks. Add it there, or leave it out "
                  "with a query.",
                  column, name);
  }
  columns = given;
  session_.run("DROP TABLE IF EXISTS #rows");
  session_.run(copy_of_columns(columns, name, "#rows"));
}

void Target::take_source(const Names& given, const Names& key) {
  begin_rows(given);
  session_.run(formatted("INSERT #rows SELECT {} FROM #source", listed(columns)));
  if (key.empty()) return;
  const auto keys_in = [&](std::string_view stage) {
    return session_
        .value(formatted("SELECT COUNT_BIG(*) FROM (SELECT DISTINCT {} FROM {}) AS k", listed(key),
                         stage))
        .value;
  };
  if (keys_in("#source") != keys_in("#rows"))
    throw Error(errors::bad_source,
                "Keys that differ in the source, perhaps only in case, are the same in {}. Give "
                "its key the source's type and collation.",
                name);
}

void Target::require_unique(const Names& key, std::string_view advice) {
  const TaskLog twice = session_.run(
      formatted("SELECT {0}, COUNT_BIG(*) AS times FROM #rows GROUP BY {0} HAVING COUNT_BIG(*) > 1",
                listed(key)));
  if (twice.result_rows > 0)
    throw Error(errors::bad_source, "The source has several rows for one key{}:\n{}", advice,
                twice.shown_result());
}

std::string Target::same_key(const Names& key) {
  Names tests;
  for (const std::string& column : key)
    tests.push_back(formatted("t.{0} IS NOT DISTINCT FROM s.{0}", quoted(column)));
  return join(tests, " AND ");
}

std::string Target::differs(const Names& among) const {
  Names tests{"1 = 0"};
  for (const std::string& column : among) {
    const Type& type = table().find(column)->type;
    const std::string exactly = type.is_text() ? " COLLATE " + Collation::exact().name() : "";
    tests.push_back(
        type.is_opaque()
            ? formatted(
                  "CAST(t.{0} AS varbinary(max)) IS DISTINCT FROM CAST(s.{0} AS varbinary(max))",
                  quoted(column))
            : formatted("t.{0}{1} IS DISTINCT FROM s.{0}{1}", quoted(column), exactly));
    if (type.id == TypeId::datetimeoffset)
      tests.push_back(
          formatted("DATEPART(tzoffset, t.{0}) <> DATEPART(tzoffset, s.{0})", quoted(column)));
    if (type.is_string())
      tests.push_back(formatted("DATALENGTH(t.{0}) <> DATALENGTH(s.{0})", quoted(column)));
  }
  return '(' + join(tests, " OR ") + ')';
}

std::string Target::assignments(const Names& among) {
  Names all;
  for (const std::string& column : among) all.push_back(formatted("{0} = s.{0}", quoted(column)));
  return join(all, ", ");
}

Names Target::columns_but(const Names& left_out) const {
  Names rest = columns;
  std::erase_if(rest, [&](const std::string& column) { return is_among(left_out, column); });
  return rest;
}

std::int64_t Target::insert(const Names& into, const std::string& query,
                            const std::vector<session::TypedValue>& parameters) {
  const catalog::Column* identity = table().identity();
  const bool gives_identity = identity != nullptr && is_among(into, identity->name);
  if (gives_identity) session_.run(formatted("SET IDENTITY_INSERT {} ON", name));
  return session_.run(formatted("INSERT {} ({}) {}", name, listed(into), query), parameters)
      .changed_rows;
}

std::int64_t Target::upsert(const Names& key, const std::string& condition) {
  std::int64_t changed = 0;
  if (const Names values = columns_but(key); !values.empty()) {
    changed =
        session_
            .run(formatted("UPDATE t SET {} FROM {} AS t JOIN #rows AS s ON {} WHERE {} AND {}",
                           assignments(values), name, same_key(key), differs(values), condition))
            .changed_rows;
  }
  return changed +
         insert(columns,
                formatted(
                    "SELECT {} FROM #rows AS s WHERE NOT EXISTS (SELECT * FROM {} AS t WHERE {})",
                    listed(columns, "s"), name, same_key(key)));
}

}  // namespace kontor::jobs
