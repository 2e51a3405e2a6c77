#include "jobs/scheduler/dispatch.h"

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "jobs/project/dates.h"
#include "jobs/scheduler/msdb_calls.h"
#include "jobs/scheduler/notices.h"
#include "jobs/scheduler/runs.h"
#include "session/agent/msdb.h"
#include "session/sharing/commons.h"
#include "types/calendar.h"

namespace kontor::jobs {
namespace {

namespace agent = session::agent;
using namespace std::chrono_literals;

constexpr std::chrono::milliseconds between_rounds = 50ms;
constexpr std::chrono::milliseconds between_readings = 1s;
// A run that starts later than this is said to catch up.
constexpr std::int64_t punctual = ticks_per_minute;
constexpr std::int64_t idle_after = 10 * ticks_per_minute;

constexpr const char* server_ended = "The server ended while the job was running.";

// Where the clock has been put forward, the period before the change would be due at no time.
void set_dates(const Project& project, std::int64_t due, BuildRequest& request) {
  const BusinessTime last = business_time_at(project, due);
  const std::int64_t length = length_of(project.cycle);
  const BusinessTime first = project.cycle == Cycle::daily
                                 ? last
                                 : std::min(last, business_time_at(project, due - length) + length);
  request.from = business_time_text(first, project.cycle);
  request.to = business_time_text(last, project.cycle);
}

BuildRequest build_for(const Definition& definition, const agent::StartRequest& asked,
                       std::int64_t now) {
  BuildRequest request{.from = asked.from,
                       .to = asked.to.empty() ? asked.from : asked.to,
                       .select = asked.select,
                       .force = asked.force,
                       .append_again = asked.append_again};
  request.parallel = asked.parallel.value_or(request.parallel);
  request.parallel_dates = asked.parallel_dates.value_or(request.parallel_dates);
  if (!definition.is_project()) {
    if (!request.to.empty() || !request.select.empty() || request.force || request.append_again)
      throw Error(errors::invalid_argument, "'{}' is no project, so it has no dates and no tasks.",
                  definition.name());
    return request;
  }
  if (!definition.problem.empty())
    throw Error(errors::invalid_definition, "{}", definition.problem);
  const Project& project = *definition.project;
  if (request.to.empty())
    request.from = request.to = business_time_text(business_time_at(project, now), project.cycle);
  if (read_business_time(request.from, project.cycle) >
      read_business_time(request.to, project.cycle, true))
    throw Error(errors::invalid_argument, "The first date lies after the last.");
  for (const int degree : {request.parallel, request.parallel_dates}) {
    if (degree < 1 || degree > BuildRequest::max_parallel)
      throw Error(errors::invalid_argument, "From 1 to {} tasks or dates can run at once.",
                  BuildRequest::max_parallel);
  }
  return request;
}

std::string opening_of(const JobRun& run) {
  const std::string dates = run.dates.empty() ? "" : " for " + run.dates;
  if (run.cause == Cause::request) return formatted("Started by {}{}.", run.started_by, dates);
  return formatted("Started by the schedule '{}'{}{}.", run.started_by, dates,
                   run.cause == Cause::catch_up ? ", to catch up" : "");
}

}  // namespace

Dispatch::Dispatch(session::Warehouse& warehouse, SchedulerOptions options)
    : shared{warehouse, std::move(options), {warehouse.folder(), true}},
      definitions_(warehouse),
      last_reading_(shared.now()),
      last_busy_(last_reading_) {
  require_valid_targets(shared.options);
  const std::scoped_lock lock(mutex_);
  read_definitions();
  recover();
  start_all(Trigger::Kind::server_start, Cause::server_start);
  thread_.emplace([this] { attend(); });
  warehouse.commons().scheduler.seat(this);
}

Dispatch::~Dispatch() {
  ending_.request();
  shared.warehouse.commons().scheduler.seat(nullptr);
  changed_.notify_all();
  thread_.reset();
}

void Dispatch::reporting(const std::function<void()>& work) const {
  try {
    work();
  } catch (const std::exception& fault) {
    shared.options.log(formatted("scheduler: {}", fault.what()));
  }
}

void Dispatch::attend() {
  std::unique_lock lock(mutex_);
  auto next_reading = std::chrono::steady_clock::now();
  while (!ending_.requested() || !workers_.empty()) {
    reporting([&] {
      const std::int64_t now = shared.now();
      // What has just been disabled or changed must not start as it was.
      const bool is_due = std::ranges::any_of(agendas_, [&](const auto& job) {
        return job.second.next().value_or(last_tick) <= now && !running_.contains(job.first);
      });
      if (is_due || std::chrono::steady_clock::now() >= next_reading) {
        next_reading = std::chrono::steady_clock::now() + between_readings;
        read_definitions();
      }
      go_round();
    });
    changed_.wait_for(lock, between_rounds);
  }
}

void Dispatch::recover() {
  for (const std::string& job : shared.history.jobs()) {
    if (!agendas_.contains(job)) shared.history.forget(job);
  }
  for (JobRun& run : shared.history.unfinished()) {
    const std::shared_ptr<const Definition> definition = agendas_.at(run.job).definition();
    conclude(*definition, run, {Outcome::interrupted, server_ended});
    // That one comes again by itself.
    if (definition->is_project() && run.cause != Cause::request) continue;
    employ(nullptr,
           [this, definition, run] { send_notices(shared, *definition, run, {}, ending_); });
  }
}

void Dispatch::read_definitions(const std::string& stale) {
  const std::int64_t now = shared.now();
  // A schedule may have been made just before its time, and after the last reading.
  const std::int64_t since =
      std::clamp(std::exchange(last_reading_, now), now - 2 * ticks_per_second, now);
  const auto definitions = definitions_.read(stale);
  std::erase_if(agendas_, [&](const auto& agenda) {
    if (definitions.contains(agenda.first)) return false;
    if (const auto run = running_.find(agenda.first); run != running_.end())
      run->second->stop({Outcome::cancelled, "It has been deleted."});
    shared.history.forget(agenda.first);
    return true;
  });
  for (const auto& [job, definition] : definitions) {
    Agenda& agenda = agendas_.try_emplace(job, shared.history, job).first->second;
    if (!definition->problem.empty() &&
        (!agenda.definition() || agenda.definition()->problem != definition->problem))
      shared.options.log(formatted("job '{}': {}", definition->name(), definition->problem));
    agenda.follow(definition, since);
  }
}

void Dispatch::go_round() {
  workers_.remove_if([](const Worker& worker) { return worker.is_over.load(); });
  for (const auto& [job, execution] : running_) {
    if (ending_.requested()) execution->stop({Outcome::interrupted, server_ended});
    execution->watch();
  }
  if (ending_.requested()) return;
  for (auto& [job, agenda] : agendas_) start_due(agenda);
  notice_idleness();
}

void Dispatch::start_due(Agenda& agenda) {
  const std::shared_ptr<const Definition>& definition = agenda.definition();
  // No later than the definitions were read.
  const std::int64_t now = last_reading_;
  if (agenda.next().value_or(last_tick) > now) return;
  if (running_.contains(definition->job().uid)) {
    if (!definition->is_project()) agenda.pass_over(now);
    return;
  }
  if (!has_room(*definition)) return;
  Order order{.due = agenda.take_due(now)};
  order.run = {.cause = now - order.due->time > punctual ? Cause::catch_up : Cause::schedule,
               .started_by = order.due->trigger.name,
               .due = order.due->time};
  if (const std::optional<Schedule>& schedule = order.due->trigger.settings) {
    order.request.select = schedule->select;
    set_dates(*definition->project, order.due->time, order.request);
  }
  launch(definition, std::move(order));
}

void Dispatch::start_all(Trigger::Kind kind, Cause cause) {
  for (const auto& [job, agenda] : agendas_) {
    for (const Trigger& trigger : agenda.definition()->triggers) {
      if (trigger.kind == kind && trigger.is_enabled && !running_.contains(job) &&
          has_room(*agenda.definition()))
        launch(agenda.definition(), {{.cause = cause, .started_by = trigger.name}});
    }
  }
}

void Dispatch::notice_idleness() {
  const std::int64_t now = shared.now();
  // Their own work does not count, or they would run again and again.
  if (std::ranges::any_of(running_,
                          [](const auto& each) { return each.second->run.cause == Cause::idle; }))
    return;
  if (!running_.empty() ||
      std::ranges::any_of(shared.warehouse.commons().roster.all(), &session::Presence::is_running))
    last_busy_ = now;
  if (!last_busy_ || now - *last_busy_ < idle_after) return;
  last_busy_.reset();
  start_all(Trigger::Kind::idle, Cause::idle);
}

bool Dispatch::has_room(const Definition& definition) const {
  const auto untrusted = std::ranges::count_if(
      running_, [](const auto& each) { return !each.second->definition->is_trusted; });
  const int most = shared.options.max_running;
  return std::ssize(running_) < most && (definition.is_trusted || untrusted < (most + 1) / 2);
}

std::int64_t Dispatch::launch(const std::shared_ptr<const Definition>& definition, Order order) {
  const BuildRequest& request = order.request;
  order.run.job = definition->job().uid;
  order.run.start = shared.now();
  order.run.dates =
      request.from == request.to ? request.from : formatted("{} to {}", request.from, request.to);
  const auto execution = std::make_shared<Execution>(shared, definition, order.run);
  const std::int64_t number = execution->run.number;
  employ(execution, [this, execution, order] { perform(*execution, order); });
  running_.emplace(order.run.job, execution);
  return number;
}

void Dispatch::employ(std::shared_ptr<Execution> execution, std::function<void()> work) {
  Worker& worker = workers_.emplace_back(std::move(execution));
  try {
    worker.thread.emplace([this, &worker, work = std::move(work)] {
      reporting(work);
      worker.is_over = true;
      changed_.notify_all();
    });
  } catch (const std::system_error& fault) {
    if (worker.execution)
      conclude(*worker.execution->definition, worker.execution->run,
               {Outcome::failed, fault.what()});
    workers_.pop_back();
    throw;
  }
}

void Dispatch::perform(Execution& execution, const Order& order) {
  const Definition& definition = *execution.definition;
  const catalog::Job& job = definition.job();
  const std::optional<Schedule> schedule = order.due ? order.due->trigger.settings : std::nullopt;
  execution.log(opening_of(execution.run));
  Verdict verdict;
  reporting([&] {
    verdict = definition.is_project()
                  ? run_project(execution, order.request, schedule)
                  : run_steps(execution, order.step > 0 ? order.step : job.start_step);
  });
  // The next start of the server finds it unfinished, as it would after a crash.
  const bool is_cut_off = verdict.outcome == Outcome::interrupted;
  {
    const std::scoped_lock lock(mutex_);
    running_.erase(job.uid);
    if (is_cut_off) return;
    if (const auto agenda = agendas_.find(job.uid); order.due && agenda != agendas_.end())
      agenda->second.complete(*order.due);
    conclude(definition, execution.run, verdict);
  }
  send_notices(shared, definition, execution.run, schedule, ending_);
  if (level_covers(job.delete_level, verdict.outcome))
    call_msdb(shared.warehouse, "", "sp_delete_job", {text_parameter("@job_id", job.uid)});
}

void Dispatch::conclude(const Definition& definition, JobRun& run, const Verdict& verdict) {
  const bool is_own = verdict.outcome == Outcome::succeeded || verdict.outcome == Outcome::failed;
  run.outcome = verdict.outcome;
  run.end = shared.now();
  run.message = trim(
      formatted("The job {}{}. {}", is_own ? "" : "was ", name_of(run.outcome), verdict.message));
  shared.history.add_to_log(
      run.number, formatted("{}  {}\n", time_text(shared.zone.to_local(*run.end)), run.message));
  shared.history.add({.run = run.number,
                      .job = definition.job().uid,
                      .name = "(Job outcome)",
                      .outcome = run.outcome,
                      .start = run.start,
                      .end = *run.end,
                      .message = run.message});
  shared.history.update(run);
}

const Agenda& Dispatch::agenda_of(const std::string& job) {
  if (ending_.requested()) throw Error(agent::wrong_state, "The server is stopping.");
  read_definitions(job);
  const auto found = agendas_.find(job);
  if (found == agendas_.end())
    throw Error(agent::wrong_state, "The job has not been committed yet.");
  return found->second;
}

std::int64_t Dispatch::start(const std::string& job, const agent::StartRequest& request) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<const Definition> definition = agenda_of(job).definition();
  const std::string& name = definition->name();
  if (!definition->job().has_server)
    throw Error(14256,
                "Cannot start the job '{}', because it has no job server. Call sp_add_jobserver.",
                name);
  if (!definition->is_project() && definition->job().steps.empty())
    throw Error(agent::wrong_state, "Cannot start the job '{}', because it has no steps.", name);
  if (running_.contains(job))
    throw Error(agent::wrong_state, "The job '{}' is already running.", name);
  if (!has_room(*definition))
    throw Error(agent::wrong_state, "Cannot start the job '{}' now, because too many are running.",
                name);
  return launch(definition, {.run = {.started_by = request.login},
                             .step = request.step,
                             .request = build_for(*definition, request, shared.now())});
}

void Dispatch::stop(const std::string& job, const std::string& login) {
  const std::scoped_lock lock(mutex_);
  const auto found = running_.find(job);
  if (found == running_.end()) throw Error(agent::wrong_state, "The job is not running.");
  found->second->stop({Outcome::cancelled, formatted("It was stopped by {}.", login)});
  changed_.notify_all();
}

void Dispatch::visit(const std::function<void(const Agenda&)>& use, const std::string& stale) {
  const std::scoped_lock lock(mutex_);
  read_definitions(stale);
  for (const auto& [job, agenda] : agendas_) use(agenda);
}

std::map<std::string, agent::Outlook> Dispatch::outlook() {
  std::map<std::string, agent::Outlook> all;
  visit([&](const Agenda& agenda) {
    const Definition& definition = *agenda.definition();
    std::vector<std::string> parts;
    for (const Trigger& trigger : definition.triggers) {
      if (trigger.settings && trigger.settings->is_enabled) parts.push_back(trigger.timetable);
    }
    if (!definition.problem.empty()) parts.push_back(definition.problem);
    all[definition.job().uid] = {join(parts, "; "), agenda.next()};
  });
  return all;
}

void Dispatch::settle() {
  for (;; std::this_thread::sleep_for(1ms)) {
    const std::scoped_lock lock(mutex_);
    read_definitions();
    go_round();
    if (std::ranges::all_of(workers_, [](const Worker& worker) {
          return worker.execution && worker.execution->waits_for_clock();
        }))
      return;
  }
}

}  // namespace kontor::jobs
