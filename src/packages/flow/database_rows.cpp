#include "packages/flow/database_rows.h"

#include <algorithm>

#include "base/text.h"
#include "bind/names.h"
#include "bind/query.h"
#include "packages/databases/sql_text.h"
#include "packages/flow/components.h"
#include "packages/flow/origins.h"
#include "session/control/frame.h"
#include "session/lineage/recording.h"
#include "session/queries.h"
#include "syntax/tsql/parser.h"

namespace kontor::packages::flow {
namespace {

std::string place_of(std::size_t index) { return formatted("?field {}", index); }

// A lone SELECT becomes part of the data flow's plan.
std::optional<DatabaseRows> planned(Run& run, const std::string& sql,
                                    std::span<const SqlParameter> parameters) {
  bind::Context& context = run.runtime.context;
  const auto statements = syntax::tsql::parse_batch(
      as_tsql(sql, parameters), {.quoted_identifier = context.settings.quoted_identifier});
  const auto* select =
      statements.size() == 1 ? std::get_if<syntax::SelectStatement>(&statements[0].node) : nullptr;
  if (select == nullptr || !select->into.empty() || session::assigns_variables(*select)) return {};
  DatabaseRows rows;
  run.statement([&] {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      Type type = sql_type_of(parameters[i]);
      if (type.is_text()) type.collation = context.collation();
      run.runtime.frame->variables[name_key(variable_of(parameters, i))] = {
          type, sql_value_of(parameters[i])};
    }
    const bind::Bound bound =
        bind::bind_statement_query(run.binder, *select->query, select->options);
    rows = {{.relation = bound.relation, .reads_tables = true}};
    for (const bind::Field& field : bound.fields) {
      run.put(rows.flow, rows.add_column(field.name, field.column.type.collation),
              from_sql(plan::reference(field.column)));
    }
  });
  return rows;
}

DatabaseRows fetched(Run& run, Database& database, const std::string& sql,
                     std::span<SqlParameter> parameters) {
  DatabaseRows rows;
  std::optional<RowBuffer> buffer;
  const session::lineage::ResultWatch watch(run.runtime);
  std::shared_ptr<const plan::Lineage> lineage;
  const auto begin = [&](std::vector<std::string> names, const std::vector<DataType>& types) {
    if (buffer) return false;
    lineage = watch.take();
    Shape shape;
    for (const DataType& type : types) shape.emplace_back(place_of(shape.size()), type);
    buffer.emplace(run, std::move(shape), !database.in_warehouse());
    rows.names = std::move(names);
    return true;
  };
  database.execute(sql, parameters, {begin, [&](Row row) { buffer->add(std::move(row)); }});
  if (!buffer) throw Error(errors::task_failed, "Its SQL command gives no result.");
  rows.flow = buffer->finish();
  if (lineage) {
    std::vector<plan::Expr> columns;
    columns.reserve(rows.names.size());
    for (std::size_t i = 0; i < rows.names.size(); ++i)
      columns.push_back(rows.flow.at(place_of(i)).value);
    set_origins(rows.flow, columns, *lineage);
  }
  database.enter(
      [&] { rows.collations.assign(rows.names.size(), run.runtime.context.collation()); });
  return rows;
}

// "Parameter0:Input",{GUID};"@Name:Input",User::Day;
std::vector<SqlParameter> mapped_parameters(Step& step, const std::string& sql) {
  const std::string mapping = step.settings().get("ParameterMapping");
  std::vector<SqlParameter> parameters;
  for (std::string_view rest = mapping; !trim(rest).empty();) {
    const std::string_view entry = rest.substr(0, rest.find(';'));
    rest.remove_prefix(std::min(rest.size(), entry.size() + 1));
    if (entry.find("Output\"") != std::string_view::npos)
      throw unsupported("an output parameter of a source");
    parameters.push_back(parameter_of(step.run.variable(entry.substr(entry.rfind(',') + 1))));
  }
  const std::size_t markers = count_markers(sql);
  if (parameters.size() < markers)
    throw Error(errors::bad_package, "Its SQL command has {} parameters, and {} are mapped.",
                markers, parameters.size());
  parameters.resize(markers);
  return parameters;
}

}  // namespace

std::size_t index_of_column(const std::vector<std::string>& names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end())
    found = std::ranges::find_if(names, [&](const auto& each) { return same_name(each, name); });
  if (found == names.end())
    throw Error(errors::task_failed, "What it reads has no column '{}'.{}", name,
                bind::suggestion(name, names));
  return static_cast<std::size_t>(found - names.begin());
}

const Operand& DatabaseRows::column(std::string_view name) const {
  return flow.at(place_of(index_of_column(names, name)));
}

Collation DatabaseRows::collation(std::string_view name) const {
  return collations[index_of_column(names, name)];
}

std::string DatabaseRows::add_column(std::string name, Collation collation) {
  names.push_back(std::move(name));
  collations.push_back(collation);
  return place_of(names.size() - 1);
}

DatabaseRows named_rows(Run& run, const Shape& columns, std::span<const Row> given) {
  DatabaseRows rows;
  Shape shape;
  for (const auto& [name, type] : columns) shape.emplace_back(rows.add_column(name), type);
  RowBuffer buffer(run, shape);
  for (const Row& row : given) buffer.add(row);
  rows.flow = buffer.finish();
  return rows;
}

SqlParameter parameter_of(Datum datum) {
  SqlParameter parameter{.datum = std::move(datum)};
  if (parameter.datum.type.id == Dt::dbtimestamp) parameter.declared = datetime_type;
  return parameter;
}

void rehearse_sql(Step& step, const std::string& sql, std::span<const SqlParameter> parameters) {
  if (step.run.task.databases().rehearse(step.connection()) && !trim(sql).empty())
    step.run.task.check_sql(as_tsql(sql, parameters));
}

DatabaseRows query_database(Step& step, const std::string& sql,
                            std::vector<SqlParameter> parameters, const Shape& expected) {
  Run& run = step.run;
  if (run.is_rehearsal()) {
    rehearse_sql(step, sql, parameters);
    return named_rows(run, expected, {});
  }
  Database& database = run.database(step.component, step.connection());
  std::optional<DatabaseRows> rows;
  if (database.in_warehouse()) database.enter([&] { rows = planned(run, sql, parameters); });
  return rows ? *std::move(rows) : fetched(run, database, sql, parameters);
}

const std::string& source_name(const Column& column) {
  return column.external_name.empty() ? column.name : column.external_name;
}

void send_source_rows(Step& step, Flow flow, const Port& output, std::span<const Operand> values,
                      const Codes& codes, const std::optional<ConversionRules>& rules) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Column& column = output.columns[i];
    step.run.put(flow, column.lineage, step.convert(flow, values[i], column, codes, rules));
    const Port* errors = step.error_output();
    if (errors == nullptr || !errors->is_connected) continue;
    const auto twin = std::ranges::find(errors->columns, column.name, &Column::name);
    if (twin != errors->columns.end() && twin->settings.number("specialFlags") == 0)
      step.run.put(flow, twin->lineage, {try_convert(values[i], twin->type).value, twin->type});
  }
  step.send(std::move(flow), {{&output}});
}

void read_database(Step& step) {
  if (workbook_of(step.connection())) return read_workbook(step);
  const std::string& kind = step.component.kind;
  const std::int64_t mode = step.settings().number("AccessMode", 2);
  const bool is_odbc = kind == "ssisodbcsrc";
  std::string sql;
  if (mode >= (is_odbc ? 1 : 2)) {
    sql = step.text("SqlCommand", "SqlCommandVariable", mode == 3);
  } else {
    const char* property = is_odbc                 ? "TableName"
                           : kind == "oledbsource" ? "OpenRowset"
                                                   : "TableOrViewName";
    const std::string table = step.text(property, "OpenRowsetVariable", mode == 1);
    if (!table.empty() || !step.run.is_rehearsal())
      sql = formatted("SELECT * FROM {}", quoted_object(table, "\"\""));
  }
  Shape expected;
  for (const Column& column : step.output().columns)
    expected.emplace_back(source_name(column), column.type);
  const DatabaseRows rows = query_database(step, sql, mapped_parameters(step, sql), expected);
  std::vector<Operand> values;
  for (const auto& [name, type] : expected) values.push_back(rows.column(name));
  send_source_rows(step, rows.flow, step.output(), values, codes::source);
}

}  // namespace kontor::packages::flow
