#include "packages/request.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"
#include "files/file_errors.h"
#include "packages/configurations/configurations.h"
#include "packages/control/events.h"
#include "packages/control/execution.h"
#include "session/check/scratch.h"

namespace kontor::packages {
namespace {

using session::check::Problem;

void add_loggers(LoadedPackage& package) {
  Element& options = package.root.model.logging;
  for (const auto& [kind, target] : package.run.request.loggers) {
    const std::string id = formatted("logger {}", package.model.log_providers.size());
    Element& provider = package.model.log_providers.emplace_back();
    provider.attributes = {{"creationname", kind},
                           {"objectname", kind},
                           {"configstring", target},
                           {"dtsid", id},
                           {"isgiven", "1"}};
    // Without options of its own, the package logs every event.
    if (options.number("LoggingMode") != 1) options = {.attributes = {{"loggingmode", "1"}}};
    options.children.push_back({.name = "SelectedLogProvider", .attributes = {{"instanceid", id}}});
  }
}

void verify(const LoadedPackage& package) {
  for (const auto& [property, wanted] : package.run.request.expected) {
    const std::string_view otherwise = property == "VersionMajor" ? "1" : "0";
    const std::string found = package.root.model.properties.get(property, otherwise);
    if (!same_name(trim(found, "{}"), trim(wanted, "{}")))
      throw Error(errors::bad_package, "The package's {} is {}, not {}.", property, found, wanted);
  }
}

bool calls_packages(const Executable& executable) {
  return executable.kind == "executepackagetask" ||
         std::ranges::any_of(executable.children, calls_packages) ||
         std::ranges::any_of(executable.handlers, calls_packages);
}

bool acts_outside(const Executable& executable) {
  static constexpr auto harmless = std::to_array<std::string_view>(
      {"pipeline", "executesqltask", "expressiontask", "bulkinserttask"});
  return (executable.is_task() && std::ranges::count(harmless, executable.kind) == 0) ||
         std::ranges::any_of(executable.children, acts_outside) ||
         std::ranges::any_of(executable.handlers, acts_outside);
}

// A misspelt name would leave the package with a value, or a database, that was not meant.
void require_names(LoadedPackage& package) {
  Run& run = package.run;

  for (const auto* given : {&run.request.values, &run.request.targets}) {
    for (const auto& [name, value] : *given) {
      if (run.used_names.contains(name)) continue;
      if (run.request.shares_names && std::ranges::count(run.request.own_names, name) == 0)
        continue;
      const bool is_value = given == &run.request.values;
      Occurrence event{"OnWarning", formatted("The package has nothing named '{}' for {}.", name,
                                              is_value ? "--set" : "--connection")};
      // A package whose name is not known yet may have it.
      if (is_value || !calls_packages(package.root.model))
        throw Error(errors::invalid_argument, "{}", event.message);
      announce(package.root, event);
    }
  }
}

// `on_error` follows the stages, to say what an error means.
Exit load_and_run(Run& run, Exit& on_error) {
  const Request& request = run.request;
  const std::filesystem::path file = request.file;
  // The history has the whole path, by which the console finds the package to draw it.
  std::string path = request.file;
  failure_of([&] { path = std::filesystem::absolute(run.runtime.mounts.resolve(path)); });
  run.report.start(run.runtime.warehouse.folder(),
                   request.package.empty() ? file.filename().native() : request.package, path,
                   run.id);
  if (run.runtime.transaction.is_open())
    throw unsupported("a package inside a script's transaction");
  on_error = Exit::not_loadable;
  const auto project = std::make_shared<LoadedProject>(run.runtime.mounts.resolve(request.file));
  LoadedPackage package(run, project,
                        request.package.empty() ? project->model.entry_point() : request.package,
                        nullptr);
  on_error = Exit::failure;
  verify(package);
  configure(package);
  add_loggers(package);
  const std::vector<Problem> problems = rehearse(package);
  for (const Problem& problem : problems)
    run.report.message(0, "", "OnError", errors::unsupported, problem.message);
  if (!problems.empty()) return Exit::failure;
  require_names(package);
  run.databases.require_targets();
  if (request.only_rehearses) return Exit::success;
  return execute(package) == Result::failure ? Exit::failure : Exit::success;
}

Exit run_and_record(Run& run) {
  Exit exit = Exit::failure;
  try {
    if (const auto error = failure_of([&] { exit = load_and_run(run, exit); })) {
      run.report.message(0, "", "OnError", error->number,
                         run.report.without_secrets(error->message));
      if (exit == Exit::not_loadable && error->number == errors::file_not_found)
        exit = Exit::not_found;
      if (error->number == errors::invalid_argument) exit = Exit::wrong_call;
    }
  } catch (const Error&) {
    exit = Exit::cancelled;
  }
  run.report.finish(exit == Exit::success     ? Result::success
                    : exit == Exit::cancelled ? Result::cancelled
                                              : Result::failure);
  return exit;
}

}  // namespace

Exit run_package(session::Session& session, const Request& request, session::Output& output) {
  Exit exit = Exit::failure;
  session.work(output, [&](session::Runtime& runtime) {
    if (!runtime.context.is_tsql()) {
      output.error(Error(errors::invalid_argument, "Packages speak T-SQL. Leave out --dialect."));
      return;
    }
    const bool was_open = runtime.transaction.is_open();
    Run run(runtime, request, output);
    exit = run_and_record(run);
    if (!was_open && runtime.transaction.is_open()) runtime.transaction.rollback();
  });
  return exit;
}

Survey survey_package(session::Session& session, const Request& request, session::Output& output) {
  Survey survey;
  session.work(output, [&](session::Runtime& runtime) {
    Run run(runtime, request, output);
    run.is_rehearsal = true;
    run.databases.survey = &survey;
    const auto project = std::make_shared<LoadedProject>(request.file);
    LoadedPackage package(run, project, project->model.entry_point(), nullptr);
    configure(package);
    rehearse(package);
    survey.acts_outside = survey.acts_outside || acts_outside(package.root.model);
  });
  return survey;
}

void require_readable(const Request& request) {
  const Project project(request.file);
  project.read(request.package.empty() ? project.entry_point() : request.package);
}

void check_package(session::check::Checker& checker, const Request& request) {
  std::vector<Problem> problems;
  const auto note = [&](const std::string& place, const std::function<void()>& work) {
    if (const std::optional<Error> error = failure_of(work)) {
      problems.push_back({error->feature.empty() ? "a package that cannot be read" : error->feature,
                          place + error->message});
    }
  };
  const std::unique_ptr<session::check::Scratch> scratch = checker.scratch();
  std::shared_ptr<LoadedProject> project;
  note("", [&] { project = std::make_shared<LoadedProject>(request.file); });
  for (const std::string& name : project ? project->model.packages : std::vector<std::string>()) {
    Run run(scratch->runtime, request, *scratch->runtime.output);
    run.only_checks_with = &checker;
    run.is_rehearsal = true;
    note(project->model.packages.size() > 1 ? name + ": " : "", [&] {
      LoadedPackage package(run, project, name, nullptr);
      configure(package);
      std::ranges::move(rehearse(package), std::back_inserter(problems));
    });
  }
  checker.add_report(request.file, std::move(problems));
}

}  // namespace kontor::packages
