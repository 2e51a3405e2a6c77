#include "packages/control/execution.h"

#include <algorithm>

#include "base/text.h"
#include "packages/control/enumerators.h"
#include "packages/control/hosted_task.h"
#include "session/lineage/state.h"
#include "types/calendar.h"

namespace kontor::packages {
namespace {

using session::check::Problem;

constexpr std::int64_t required = 2;
// They fire as often as SSIS happens to validate, poll and report.
constexpr auto events_never_fired = std::to_array<std::string_view>(
    {"OnPreValidate", "OnPostValidate", "OnProgress", "OnQueryCancel", "OnExecStatusChanged"});

bool has_failed(const Container& container) {
  const std::int64_t limit = container.model.properties.number("MaxErrorCount", 1);
  return container.is_stopped || (limit > 0 && container.errors >= limit);
}

bool is_stopped(const Container& container) {
  // A handler still runs for the failure that has stopped what is around it.
  for (const Container* each = &container; each != nullptr; each = each->parent) {
    if (each->is_stopped) return true;
    if (each->model.kind == "handler") break;
  }
  return false;
}

bool holds(Container& container, const std::string& condition) {
  const std::optional<Datum> value = container.evaluate(condition);
  if (!value) return false;
  if (value->type.id != Dt::boolean || (value->value.is_null() && !container.run.is_rehearsal)) {
    throw Error(errors::bad_expression, "The condition {} is neither true nor false.",
                excerpt(condition));
  }
  return value->value == Value(1);
}

bool is_met(Container& container, const Constraint& constraint, Result result) {
  const bool matches = constraint.result == Result::completion || constraint.result == result;
  switch (constraint.test) {
    case Constraint::Test::result: return matches;
    case Constraint::Test::expression: return holds(container, constraint.expression);
    case Constraint::Test::both: return matches && holds(container, constraint.expression);
    default: return matches || holds(container, constraint.expression);
  }
}

// Of those that are ready, the first in the file runs next.
void run_children(Container& container) {
  const std::vector<Constraint>& constraints = container.model.constraints;
  std::vector<int> awaited(container.children.size());
  for (const Constraint& each : constraints)
    awaited[each.to] = each.is_and ? awaited[each.to] + 1 : 1;
  while (!is_stopped(container)) {
    const auto ready = std::ranges::find(awaited, 0);
    if (ready == awaited.end()) return;
    *ready = -1;
    const auto next = static_cast<std::size_t>(ready - awaited.begin());
    const Result result = execute(*container.children[next]);
    for (const Constraint& each : constraints) {
      if (each.from == next && awaited[each.to] > 0 && is_met(container, each, result))
        --awaited[each.to];
    }
  }
}

bool goes_on(Container& loop) {
  loop.run.runtime.cancellation.throw_if_requested();
  return !has_failed(loop) && !is_stopped(loop);
}

void assign_in_loop(HostedTask& loop, std::string_view property) {
  const std::string text = loop.container.model.properties.get(property);
  if (!trim(text).empty()) loop.evaluate_assignment(text);
  loop.release_events();
}

void run_for_loop(HostedTask& host) {
  Container& loop = host.container;
  assign_in_loop(host, "InitExpression");
  while (goes_on(loop) && holds(loop, loop.model.properties.get("EvalExpression"))) {
    run_children(loop);
    if (goes_on(loop)) assign_in_loop(host, "AssignExpression");
  }
}

void run_foreach_loop(HostedTask& host) {
  Container& loop = host.container;
  const std::shared_ptr<const Items> items = enumerate(host);
  host.release_events();
  for (std::size_t i = 0; i < items->size() && goes_on(loop); ++i) {
    for (const auto& [variable, index] : loop.model.enumerator.mappings)
      host.assign(variable, items->value(i, index));
    host.release_events();
    run_children(loop);
  }
}

// Returns whether it has thrown nothing.
bool attempt(Container& container, const std::function<void(HostedTask&)>& work) {
  HostedTask host(container);
  const std::optional<Error> failure = failure_of([&] { work(host); });
  container.run.runtime.cancellation.throw_if_requested();
  host.release_events();
  // A called package has raised its own.
  if (failure && !failure->message.empty()) fire(container, occurrence_of(*failure));
  return !failure;
}

void work(HostedTask& host) {
  const Executable& model = host.container.model;
  if (model.is_task()) return host.perform();
  if (model.kind == "forloop") return run_for_loop(host);
  if (model.kind == "foreachloop") return run_foreach_loop(host);
  run_children(host.container);
}

bool begins_transaction(const Container& container) {
  return !container.run.in_transaction &&
         container.model.properties.number("TransactionOption", 1) == required;
}

Result result_of(const Container& container, bool has_worked) {
  const std::int64_t forced = container.model.properties.number("ForceExecutionResult", -1);
  if (forced >= 0 && forced <= 2) return static_cast<Result>(forced);
  return has_worked && !has_failed(container) ? Result::success : Result::failure;
}

// Returns whether nothing was thrown, as attempt() does.
bool work_in_transaction(Container& container) {
  session::Transaction& transaction = container.run.runtime.transaction;
  const Setting open(container.run.in_transaction, true);
  transaction.begin("");
  bool has_worked = attempt(container, work);
  if (result_of(container, has_worked) != Result::failure)
    has_worked = attempt(container, [&](HostedTask&) { transaction.commit(); }) && has_worked;
  if (result_of(container, has_worked) == Result::failure && transaction.is_open())
    transaction.rollback();
  return has_worked;
}

void pass_failure_on(Container& container) {
  const Element& properties = container.model.properties;
  if (properties.flag("FailParentOnFailure") && container.parent != nullptr)
    container.parent->is_stopped = true;
  if (properties.flag("FailPackageOnFailure")) container.package.root.is_stopped = true;
}

void flush_logs(Container& container) {
  for (Container* each = &container; each != nullptr; each = each->parent) {
    if (each->is_root()) attempt(*each, [&](HostedTask&) { each->package.logs.flush(); });
  }
}

void rehearse_own(HostedTask& host) {
  Container& container = host.container;
  const Executable& model = container.model;
  if (model.is_task()) return host.perform();
  if (model.kind == "handler" && std::ranges::count(events_never_fired, model.name) > 0 &&
      std::ranges::any_of(model.children,
                          [](const Executable& each) { return !each.properties.flag("Disabled"); }))
    throw unsupported("a handler of " + model.name);
  if (container.is_root()) container.package.logs.rehearse();
  if (model.kind == "forloop") {
    assign_in_loop(host, "InitExpression");
    holds(container, model.properties.get("EvalExpression"));
    assign_in_loop(host, "AssignExpression");
  }
  if (model.kind == "foreachloop") {
    enumerate(host);
    for (const auto& mapping : model.enumerator.mappings) host.assign(mapping.first, {});
  }
  for (const Constraint& each : model.constraints) {
    if (each.test != Constraint::Test::result) holds(container, each.expression);
  }
}

void rehearse(Container& container, std::vector<Problem>& problems) {
  Run& run = container.run;
  run.runtime.cancellation.throw_if_requested();
  const auto note = [&](const std::function<void()>& step) {
    if (const std::optional<Error> error = failure_of(step)) {
      problems.push_back({error->feature.empty() ? error->message : error->feature,
                          formatted("{}: {}", container.path, error->message)});
    }
  };
  bool is_disabled = false;
  bool in_transaction = run.in_transaction;
  note([&] {
    container.refresh_properties();
    is_disabled = container.model.properties.flag("Disabled");
    in_transaction = in_transaction || begins_transaction(container);
    result_of(container, true);
  });
  if (is_disabled) return;
  const Setting open(run.in_transaction, in_transaction);
  HostedTask host(container);
  note([&] { rehearse_own(host); });
  std::ranges::move(host.problems, std::back_inserter(problems));
  for (const auto& child : container.children) rehearse(*child, problems);
  if (container.model.properties.flag("DisableEventHandlers")) return;
  for (const auto& handler : container.handlers) rehearse(*handler, problems);
}

}  // namespace

Result execute(Container& container) {
  Run& run = container.run;
  run.runtime.cancellation.throw_if_requested();
  Checkpoint& checkpoint = container.package.checkpoint;
  container.errors = 0;
  container.is_stopped = false;
  if (checkpoint.has_passed(container)) return Result::success;
  const Setting running(container.is_running, true);
  container.set_system("ContainerStartTime", time_datum(current_time().local_ticks()));
  bool has_worked = attempt(container, [&](HostedTask&) { container.refresh_properties(); });
  if (has_worked && container.model.properties.flag("Disabled")) return Result::success;

  const bool is_task = container.model.is_task();
  const bool is_handler = container.model.kind == "handler";
  container.step = run.report.begin(container.path, container.model.kind_name, is_task);
  if (!is_handler) fire(container, {"OnPreExecute"});
  if (has_worked)
    has_worked =
        begins_transaction(container) ? work_in_transaction(container) : attempt(container, work);
  if (is_task && result_of(container, has_worked) == Result::failure)
    fire(container, {"OnTaskFailed"});
  if (!is_handler) fire(container, {"OnPostExecute"});
  if (result_of(container, has_worked) == Result::success)
    has_worked = attempt(container, [&](HostedTask&) { checkpoint.pass(container); }) && has_worked;
  flush_logs(container);

  const Result result = result_of(container, has_worked);
  run.report.end(container.step, container.path, result);
  if (result == Result::failure) pass_failure_on(container);
  return result;
}

Result execute(LoadedPackage& package) {
  Container& root = package.root;
  const Setting writer(package.run.runtime.lineage->package, root.model.name);
  const bool has_started = attempt(root, [&](HostedTask&) {
    root.refresh_properties();
    package.checkpoint.restore();
    package.logs.open();
  });
  if (!has_started) return Result::failure;
  log_event(root, "PackageStart", false, 0, "Beginning of package execution.\r\n");
  Result result = execute(root);
  session::Transaction& transaction = package.run.runtime.transaction;
  if (root.parent == nullptr && transaction.is_open()) {
    transaction.rollback();
    fire(root, {"OnError", "A transaction was still open at the end, and is rolled back."});
    result = Result::failure;
  }
  log_event(root, "PackageEnd", false, static_cast<int>(result), "End of package execution.\r\n");
  const bool has_ended = attempt(root, [&](HostedTask&) {
    if (result != Result::failure) package.checkpoint.discard();
    package.logs.close();
  });
  return has_ended ? result : Result::failure;
}

std::vector<Problem> rehearse(LoadedPackage& package) {
  Run& run = package.run;
  std::vector<Problem> problems;
  if (!run.rehearsed.emplace(package.key, run.in_transaction).second) return problems;
  const Setting rehearsing(run.is_rehearsal, true);
  rehearse(package.root, problems);
  for (Problem& problem : problems) {
    problem.feature = run.report.without_secrets(problem.feature);
    problem.message = run.report.without_secrets(problem.message);
  }
  return problems;
}

}  // namespace kontor::packages
