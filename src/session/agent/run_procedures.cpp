// The procedures that start and stop jobs, and those that `kontor job` shows their runs with.
#include <ranges>

#include "base/text.h"
#include "session/agent/call.h"
#include "session/agent/dispatcher.h"
#include "session/agent/timetable.h"
#include "session/sharing/commons.h"
#include "types/calendar.h"

namespace kontor::session::agent {
namespace {

using catalog::Job;

constexpr Type moment_type = Type::scaled(TypeId::datetimeoffset, 0);

// `kontor check` runs statements on a substitute, and must leave no trace.
bool is_trial(const Call& call) { return call.runtime.isolation == nullptr; }

void dispatch(const Call& call, const std::function<void(Dispatcher&)>& use) {
  call.runtime.transaction.forbid_restart();
  if (is_trial(call) || !call.runtime.warehouse.commons().scheduler.ask(use))
    throw Error(wrong_state, "Jobs run in `kontor serve`, and the warehouse is not served.");
}

int step_named(const Job& job, const std::string& name) {
  for (std::size_t i = 0; i < job.steps.size(); ++i) {
    if (same_name(job.steps[i].name, name)) return static_cast<int>(i) + 1;
  }
  throw no_such("@step_name", name);
}

void take_build(const Call& call, StartRequest& request) {
  request.from = call.text("@from");
  request.to = call.has("@to") ? call.text("@to") : request.from;
  const std::string selection = call.text("@select");
  for (const auto part : std::views::split(selection, ',')) {
    if (const std::string_view name = trim({part.begin(), part.end()}); !name.empty())
      request.select.emplace_back(name);
  }
  call.take("@force", request.force);
  call.take("@append_again", request.append_again);
  if (call.has("@parallel")) request.parallel = call.number("@parallel");
  if (call.has("@parallel_dates")) request.parallel_dates = call.number("@parallel_dates");
}

void start_job(Call& call) {
  const Entry& entry = call.job();
  const auto& job = entry.as<Job>();
  call.access.require_running(entry);
  StartRequest request{call.access.login->name};
  if (!call.text("@step_name").empty()) request.step = step_named(job, call.text("@step_name"));
  take_build(call, request);
  dispatch(call, [&](Dispatcher& scheduler) {
    call.values["@run_id"] = scheduler.start(job.uid, request);
  });
  if (call.number("@output_flag", 1) != 0)
    call.runtime.output->message(formatted("Job '{}' started successfully.", entry.name));
}

void stop_job(Call& call) {
  const Entry& entry = call.job();
  call.access.require_running(entry);
  dispatch(call, [&](Dispatcher& scheduler) {
    scheduler.stop(entry.as<Job>().uid, call.access.login->name);
  });
  call.runtime.output->message(formatted("Job '{}' stopped successfully.", entry.name));
}

void purge_history(Call& call) {
  const bool is_for_all = !call.has("@job_id") && !call.has("@job_name");
  if (is_for_all) call.require_role(Access::Role::administrator, "purge the history of all jobs");
  const std::int64_t before = call.has("@oldest_date")
                                  ? Zone::of_machine().to_utc(call["@oldest_date"].integer())
                                  : last_tick;
  History history = history_of(call.runtime);
  for (const Entry* entry : is_for_all ? call.access.visible<Job>() : std::vector{&call.job()}) {
    call.access.require_running(*entry);
    if (!is_trial(call)) history.purge(entry->as<Job>().uid, before);
  }
}

Value moment(const Zone& zone, std::optional<std::int64_t> utc) {
  if (!utc) return {};
  const auto offset = static_cast<int>((zone.to_local(*utc) - *utc) / ticks_per_minute);
  return OffsetTime{*utc - *utc % ticks_per_second, offset}.pack();
}

Value text_or_null(std::string_view text) { return text.empty() ? Value() : Value(text); }

bind::SystemRows result_with(std::initializer_list<std::pair<const char*, Type>> columns) {
  bind::SystemRows result;
  for (const auto& [name, type] : columns)
    result.columns.push_back({static_cast<int>(result.columns.size()) + 1, name, type});
  return result;
}

std::string timetable_of(const catalog::Catalog& catalog, const Job& job) {
  std::vector<std::string> parts;
  for (const Entry* entry : schedules_of(catalog, job)) {
    if (entry->as<catalog::JobSchedule>().enabled)
      parts.push_back(in_words(entry->as<catalog::JobSchedule>()));
  }
  return join(parts, "; ");
}

void list_jobs(Call& call) {
  std::map<std::string, Outlook> outlook;
  call.runtime.warehouse.commons().scheduler.ask(
      [&](Dispatcher& scheduler) { outlook = scheduler.outlook(); });
  History history = history_of(call.runtime);
  const Zone zone = Zone::of_machine();
  bind::SystemRows result = result_with({{"name", sysname_type},
                                         {"owner", sysname_type},
                                         {"enabled", bit_type},
                                         {"status", sysname_type},
                                         {"last_start", moment_type},
                                         {"next_start", moment_type},
                                         {"schedule", text_type},
                                         {"folder", text_type}});
  std::vector<const Entry*> jobs = call.access.visible<Job>();
  std::ranges::sort(jobs, {}, [](const Entry* entry) { return name_key(entry->name); });
  for (const Entry* entry : jobs) {
    const auto& job = entry->as<Job>();
    const std::optional<JobRun> last = history.last_run(job.uid);
    result.rows.push_back(
        {entry->name, call.catalog.at(entry->owner).name, job.enabled && job.has_server,
         last ? Value(name_of(last->outcome)) : Value(), last ? moment(zone, last->start) : Value(),
         moment(zone, outlook[job.uid].next),
         text_or_null(job.folder.empty() ? timetable_of(call.catalog, job)
                                         : outlook[job.uid].timetable),
         text_or_null(job.folder)});
  }
  call.runtime.deliver(std::move(result));
}

void list_runs(Call& call) {
  const std::string& job = call.job().as<Job>().uid;
  History history = history_of(call.runtime);
  const Zone zone = Zone::of_machine();
  int most = History::max_runs;
  call.take("@count", most, 1, History::max_runs);
  bind::SystemRows result = result_with({{"run", bigint_type},
                                         {"status", sysname_type},
                                         {"cause", sysname_type},
                                         {"started_by", text_type},
                                         {"due", moment_type},
                                         {"business_date", text_type},
                                         {"start_time", moment_type},
                                         {"end_time", moment_type},
                                         {"message", text_type}});
  for (const JobRun& run : call.has("@run_id")
                               ? std::vector{history.run(job, call["@run_id"].integer())}
                               : history.runs(job, most)) {
    result.rows.push_back({run.number, name_of(run.outcome), name_of(run.cause), run.started_by,
                           moment(zone, run.due), text_or_null(run.dates), moment(zone, run.start),
                           moment(zone, run.end), text_or_null(run.message)});
  }
  call.runtime.deliver(std::move(result));
}

void show_log(Call& call) {
  const Entry& entry = call.job();
  const std::string& job = entry.as<Job>().uid;
  History history = history_of(call.runtime);
  const std::optional<JobRun> run =
      call.has("@run_id") ? history.run(job, call["@run_id"].integer()) : history.last_run(job);
  if (!run) throw Error(no_such_name, "The job '{}' has not run yet.", entry.name);
  const std::string log = history.log(run->number);
  bind::SystemRows result = result_with({{"line", text_type}});
  for (const auto line : std::views::split(trim_right(log, "\n"), '\n'))
    result.rows.push_back({std::string(line.begin(), line.end())});
  call.runtime.deliver(std::move(result));
}

}  // namespace

std::span<const Procedure> run_procedures() {
  constexpr Parameters name{"@job_name", sysname_type};
  constexpr Parameters id{"@job_id", uid_type};
  constexpr Parameters run{"@run_id", bigint_type};
  static const std::vector<Procedure> all{
      {"sp_start_job",
       {name,
        id,
        {"@error_flag", int_type},
        {"@server_name @step_name", sysname_type},
        {"@output_flag", int_type},
        {"@from @to @select", text_type},
        {"@force @append_again @parallel @parallel_dates", int_type},
        {"@run_id", bigint_type, Passed::output}},
       start_job},
      {"sp_stop_job", {name, id, {"@originating_server @server_name", sysname_type}}, stop_job},
      {"sp_purge_jobhistory", {name, id, {"@oldest_date", datetime_type}}, purge_history},
      {"sp_list_jobs", {}, list_jobs},
      {"sp_list_runs", {name, run, {"@count", int_type}, id}, list_runs},
      {"sp_show_log", {name, run, id}, show_log},
  };
  return all;
}

}  // namespace kontor::session::agent
