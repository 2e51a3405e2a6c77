// The Execute Package task.
#include <filesystem>

#include "base/text.h"
#include "files/file_errors.h"
#include "packages/configurations/configurations.h"
#include "packages/control/connections.h"
#include "packages/control/execution.h"
#include "packages/control/hosted_task.h"
#include "packages/control/paths.h"

namespace kontor::packages {
namespace {

Element settings_of(HostedTask& task) {
  Element settings;
  for (const Element& each : task.data().children) settings.set(each.name, each.text);
  for (const auto& [name, value] : task.overrides()) settings.set(name, value);
  return settings;
}

std::unique_ptr<LoadedPackage> load(HostedTask& task) {
  const Element settings = settings_of(task);
  LoadedPackage& caller = task.container.package;
  std::shared_ptr<LoadedProject> project = caller.project;
  std::string name = settings.get("PackageName");
  if (!settings.flag("UseProjectReference")) {
    const Connection connection = connection_of(caller, settings.get("Connection"));
    if (connection.kind != "FILE") throw unsupported("a package that is stored in SQL Server");
    const std::filesystem::path file =
        local_path(caller, connection.settings.get("ConnectionString"));
    project = std::make_shared<LoadedProject>(file);
    name = file.filename();
  }
  if (caller.depth == Run::max_depth)
    throw Error(errors::limit_exceeded, "Packages call each other more than {} deep.",
                Run::max_depth);
  if (Survey* survey = caller.run.databases.survey)
    survey->children.push_back(std::filesystem::path(project->model.folder) / name);
  return std::make_unique<LoadedPackage>(caller.run, project, name, &task.container);
}

void pass_parameters(HostedTask& task, LoadedPackage& child) {
  for (const Element* each : task.data().all("ParameterAssignment")) {
    const std::string name = "$Package::" + each->child("ParameterName").text;
    const auto [slot, owner] = child.root.find(name);
    if (&owner != &child.root)
      throw Error(errors::bad_package, "'{}' has no parameter {}.", child.root.model.name, name);
    const Datum value = task.variable(each->child("BindedVariableOrParameterName").text).datum;
    if (slot.definition.is_sensitive) child.run.report.hide(property_text(value));
    const std::optional<Error> failure = failure_of([&] { slot.store(value); });
    if (failure && !task.is_rehearsal()) throw Error(*failure);
  }
}

}  // namespace

void run_child_package(HostedTask& task) {
  std::unique_ptr<LoadedPackage> child;
  try {
    child = load(task);
  } catch (const Error& error) {
    // An earlier task may put it there, or give its name.
    if (task.is_rehearsal() && error.number == errors::file_not_found) return;
    throw;
  }
  pass_parameters(task, *child);
  configure(*child);
  task.problems = rehearse(*child);
  if (task.is_rehearsal()) return;
  for (const session::check::Problem& problem : task.problems)
    task.raise({EventKind::error, problem.message});
  // It must be refused the next time too.
  if (!task.problems.empty()) child->run.rehearsed.erase({child->key, child->run.in_transaction});
  const std::int64_t errors_before = task.container.errors;
  if (task.problems.empty() && execute(*child) != Result::failure) return;
  const bool is_explained = !task.problems.empty() || task.container.errors > errors_before;
  throw Error(
      errors::task_failed, "{}",
      is_explained ? "" : formatted("The package '{}' has failed.", child->root.model.name));
}

}  // namespace kontor::packages
