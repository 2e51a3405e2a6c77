#include "jobs/build/task_session.h"

#include "base/text.h"
#include "bind/names.h"
#include "engine/memory_rows.h"
#include "jobs/build/task_history.h"
#include "packages/databases/sql_text.h"
#include "session/control/frame.h"
#include "session/control/interpreter.h"
#include "syntax/tsql/parser.h"
#include "types/display.h"

namespace kontor::jobs {

void TaskLog::add(std::string_view line) {
  constexpr std::string_view cut = "The rest is left out.\n";
  if (text.size() + line.size() < TaskHistory::max_log_bytes - cut.size()) {
    text.append(line) += '\n';
  } else if (!text.ends_with(cut)) {
    text += cut;
  }
}

void TaskLog::begin_result(std::span<const session::ResultColumn> given) {
  columns.assign(given.begin(), given.end());
  first_rows.clear();
  result_rows = 0;
}

void TaskLog::rows(std::span<const Vector> vectors, std::size_t count) {
  for (std::size_t i = 0; i < count && first_rows.size() < shown_rows; ++i)
    first_rows.push_back(engine::row_of(vectors, i));
  result_rows += static_cast<std::int64_t>(count);
}

void TaskLog::end_result() {
  add(shown_result());
  follows_result_ = true;
}

std::string TaskLog::shown_result() const {
  constexpr std::size_t widest_cell = 100;
  std::vector<std::string> lines;
  std::vector<std::string> cells;
  cells.reserve(columns.size());
  for (const session::ResultColumn& column : columns) cells.push_back(column.name);
  lines.push_back(join(cells, " | "));
  for (const Row& row : first_rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      cells[i] =
          row[i].is_null() ? "NULL" : utf16_prefix(display(row[i], columns[i].type), widest_cell);
    lines.push_back(join(cells, " | "));
  }
  if (result_rows > std::ssize(first_rows))
    lines.push_back(formatted("and {} more", result_rows - std::ssize(first_rows)));
  return join(lines, "\n");
}

void TaskLog::row_count(std::int64_t count) {
  if (std::exchange(follows_result_, false)) return;
  changed_rows += count;
  add(formatted("({} row{} affected)", count, count == 1 ? "" : "s"));
}

void TaskLog::message(std::string_view line) {
  add(line);
  echo(line);
}

void TaskLog::error(const Error& error) {
  const Error placed = place(error);
  add(formatted("error {}, severity {}: {}", placed.number, placed.severity, placed.message));
  if (!first_error) first_error = placed;
}

std::string quoted(const std::string& name) { return packages::quoted_name(name); }

std::string quoted_table(const TableName& name) {
  std::vector<std::string> parts;
  parts.reserve(name.size());
  for (const std::string& part : name) parts.push_back(part.empty() ? "" : quoted(part));
  return join(parts, ".");
}

std::string listed(const std::vector<std::string>& columns, std::string_view alias) {
  std::vector<std::string> parts;
  parts.reserve(columns.size());
  for (const std::string& column : columns)
    parts.push_back(formatted("{}{}{}", alias, alias.empty() ? "" : ".", quoted(column)));
  return join(parts, ", ");
}

void TaskSession::work(const std::function<void(session::Runtime&)>& use) {
  cancellation_.throw_if_requested();
  session.work(log, [&](session::Runtime& runtime) {
    runtime.refresh();
    use(runtime);
  });
}

TaskLog TaskSession::run(const std::string& sql,
                         const std::vector<session::TypedValue>& parameters) {
  TaskLog own;
  own.echo = [&](std::string_view line) { log.message(line); };
  cancellation_.throw_if_requested();
  session.work(own, [&](session::Runtime& runtime) {
    const std::vector<syntax::Statement> statements = syntax::tsql::parse_batch(sql);
    session::Frame frame(runtime, session::FrameKind::batch);
    for (std::size_t i = 0; i < parameters.size(); ++i)
      frame.variables[formatted("@p{}", i + 1)] = {parameters[i].type, parameters[i].value};
    session::run_whole_batch(runtime, [&] { return std::span(statements); });
  });
  if (!own.first_error) return own;
  own.first_error->position = {};
  throw Error(*own.first_error);
}

session::TypedValue TaskSession::value(const std::string& sql,
                                       const std::vector<session::TypedValue>& parameters) {
  const TaskLog result = run(sql, parameters);
  return {result.first_rows.at(0).at(0), result.columns.at(0).type};
}

std::optional<catalog::Entry> TaskSession::table(const TableName& name) {
  std::optional<catalog::Entry> found;
  work([&](session::Runtime& runtime) {
    if (const catalog::Entry* entry = bind::find_target(runtime.context, {name})) found = *entry;
  });
  return found;
}

std::string TaskSession::full_name(const catalog::Entry& object) {
  std::string name;
  work([&](session::Runtime& runtime) {
    const catalog::Catalog& catalog = runtime.catalog;
    name = name_key(catalog.at(catalog.database_of(object)).name + '.' +
                    catalog.qualified_name(object));
  });
  return name;
}

}  // namespace kontor::jobs
