#include "packages/control/hosted_task.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "packages/control/connections.h"
#include "packages/control/paths.h"

namespace kontor::packages {
namespace {

void run_expression_task(HostedTask& task) {
  std::string text = task.data().get("Expression");
  for (auto& [name, value] : task.overrides()) {
    if (!same_name(name, "Expression"))
      throw unsupported(formatted("an expression for the Expression task's {}", name));
    text = std::move(value);
  }
  task.evaluate_assignment(text);
}

// By Executable::kind.
const std::map<std::string_view, std::function<void(HostedTask&)>> task_kinds{
    {"bulkinserttask", run_bulk_insert_task},
    {"executepackagetask", run_child_package},
    {"executeprocess", run_process_task},
    {"executesqltask", run_sql_task},
    {"expressiontask", run_expression_task},
    {"filesystemtask", run_file_system_task},
    {"ftptask", run_ftp_task},
    {"pipeline", run_data_flow},
    {"scripttask", run_script_task},
    {"sendmailtask", run_mail_task},
    {"webservicetask", run_web_service_task},
};

bool is_database(const Connection& connection) {
  const std::string& kind = connection.kind;
  return (kind == "OLEDB" || kind == "ODBC" || kind.starts_with("ADO")) && !workbook_of(connection);
}

Slot& writable(Slot& slot) {
  if (!slot.definition.is_read_only) return slot;
  throw Error(errors::task_failed, "The variable {} is read-only.", slot.variable.name);
}

}  // namespace

void HostedTask::perform() {
  const auto kind = task_kinds.find(container.model.kind);
  if (kind == task_kinds.end()) throw unsupported("the task " + container.model.kind_name);
  if (!container.model.properties.get("ExecValueVariable").empty())
    throw unsupported("ExecValueVariable");
  kind->second(*this);
}

void HostedTask::evaluate_assignment(std::string_view text) {
  const auto assignment = split_assignment(text);
  const std::optional<Datum> value = container.evaluate(assignment ? assignment->second : text);
  if (assignment) assign(assignment->first, value.value_or(Datum()));
}

void HostedTask::hold(Container& source, Occurrence event) {
  if (is_rehearsal()) return;
  announce(source, event);
  held_.emplace_back(&source, std::move(event));
  // A script waits for the handlers of its events, and sees what they do.
  if (container.model.kind == "scripttask" && runtime().frame == nullptr &&
      !runtime().transaction.is_in_statement())
    release_events();
}

void HostedTask::release_events() {
  for (const auto& [source, event] : std::exchange(held_, {})) propagate(*source, event);
}

void HostedTask::raise(Event event) { hold(container, occurrence_of(event)); }

Properties HostedTask::overrides() {
  Properties values = container.overrides();
  if (is_rehearsal()) std::ranges::copy(values | std::views::values, std::back_inserter(guesses_));
  return values;
}

void HostedTask::check_sql(const std::string& text) {
  if (databases().survey != nullptr) return databases().note(text);
  const bool is_guess = std::ranges::any_of(guesses_, [&](std::string_view guess) {
    // The task has cut it into batches, and named its parameters.
    const std::string_view start =
        trim(std::string_view(text).substr(0, text.find("@P1")), " \r\n\t");
    return guess.find(start) != std::string_view::npos;
  });
  for (session::check::Problem& problem : container.run.checker().problems_in(text, !is_guess)) {
    // The warehouse may have what the text alone makes look like SQL Server's own.
    if (!problem.unless_defined.empty() && container.run.only_checks_with == nullptr) continue;
    problem.message = formatted("{}: line {} of its SQL: {}", container.path,
                                std::exchange(problem.position, {}).line, problem.message);
    problems.push_back(std::move(problem));
  }
}

Variable HostedTask::variable(std::string_view name) {
  Variable found = container.variable(name);
  if (is_rehearsal() && found.datum.type.id == Dt::wstr && !found.datum.value.is_null())
    guesses_.push_back(found.datum.value.text());
  return found;
}

void HostedTask::assign(std::string_view name, const Datum& value) {
  const auto [slot, owner] = container.find(name);
  const Value before = writable(slot).variable.datum.value;
  if (is_rehearsal()) return;
  slot.store(value, names().rules);
  const VariableDefinition& definition = slot.definition;
  if (!definition.raises_event || slot.variable.datum.value == before) return;
  hold(owner, {.name = "OnVariableValueChanged",
               .details = {{"VariableName",
                            text_datum(definition.name.substr(definition.name.find("::") + 2))},
                           {"VariableID", text_datum(definition.id)},
                           {"VariableDescription", text_datum(definition.description)},
                           {"VariableValue", slot.variable.datum}}});
}

void HostedTask::assign_rows(std::string_view name, std::shared_ptr<const Recordset> rows) {
  Variable& target = writable(container.find(name).first).variable;
  if (!target.is_object)
    throw Error(errors::task_failed, "The variable {} must be an Object to take rows.",
                target.name);
  if (is_rehearsal()) return;
  target.datum.value = {};
  target.rows = std::move(rows);
}

Connection HostedTask::connection(std::string_view reference) {
  Connection found = connection_of(container.package, reference);
  if (!container.run.in_transaction || !is_database(found)) return found;
  for (const Container* each = &container; each != nullptr; each = each->parent) {
    const std::int64_t option = each->model.properties.number("TransactionOption", 1);
    if (option == 0) throw unsupported("TransactionOption NotSupported inside a transaction");
    if (option != 1) break;
  }
  if (!found.target.empty() && !databases().rehearse(found))
    throw unsupported("a database outside the warehouse in a container's transaction");
  return found;
}

std::vector<std::string> HostedTask::connection_names() {
  std::vector<std::string> found;
  const LoadedPackage& package = container.package;
  for (const auto* managers :
       {&package.model.connections, &std::as_const(package.project->model.connections)}) {
    for (const ConnectionManager& each : *managers) {
      if (std::ranges::count(found, each.name) == 0) found.push_back(each.name);
    }
  }
  return found;
}

void HostedTask::set_connection_string(std::string_view reference, const std::string& text) {
  set_connection_property(container.run, require_connection(container.package, reference),
                          "ConnectionString", text);
}

std::shared_ptr<const Recordset>& HostedTask::cache(const Connection& connection) {
  return container.run.caches[connection.id + connection.name];
}

std::string HostedTask::local_path(std::string_view path) {
  std::string local(path);
  const auto failure = failure_of([&] { local = packages::local_path(container.package, path); });
  if (failure && !is_rehearsal()) throw Error(*failure);
  return local;
}

void HostedTask::count_rows(const std::string& path, std::int64_t rows) {
  if (!is_rehearsal()) container.run.report.rows(container.step, container.path, path, rows);
}

}  // namespace kontor::packages
