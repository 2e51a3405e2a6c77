#include "session/agent/views.h"

#include "base/machine.h"
#include "session/agent/call.h"
#include "session/agent/categories.h"
#include "session/agent/dispatcher.h"
#include "session/agent/steps.h"
#include "session/agent/timetable.h"
#include "session/sharing/commons.h"
#include "syntax/tsql/parser.h"
#include "types/uuid.h"

namespace kontor::session::agent {
namespace {

using namespace system;
using catalog::Job;
using catalog::JobOperator;
using catalog::JobSchedule;
using catalog::JobStep;

constexpr Type message_type = Type::nvarchar(History::max_message);

Access access_of(const Viewer& viewer) { return {viewer.catalog, viewer.actor}; }

StepRun on_clock(StepRun attempt, const Zone& zone) {
  const std::int64_t offset = zone.to_local(attempt.start) - attempt.start;
  attempt.start += offset;
  attempt.end += offset;
  return attempt;
}

std::optional<StepRun> attempt_at(const std::map<int, StepRun>& attempts, int step,
                                  const Zone& zone) {
  const auto found = attempts.find(step);
  return found != attempts.end() ? std::optional(on_clock(found->second, zone)) : std::nullopt;
}

std::optional<std::int64_t> next_on(const Entry& entry, const Zone& zone) {
  const auto& schedule = entry.as<JobSchedule>();
  const std::optional<std::int64_t> next =
      schedule.enabled ? next_due(schedule, zone, current_time().utc_ticks) : std::nullopt;
  return next ? std::optional(zone.to_local(*next)) : std::nullopt;
}

Items all_schedules(const Viewer& viewer) {
  Items items = items_of(access_of(viewer).visible<JobSchedule>());
  for (Item& item : items) item.part = item.entry;
  return items;
}

Items served_jobs(const Viewer& viewer) {
  Items items = job_items(viewer);
  std::erase_if(items, [](At item) { return !item.as<Job>().has_server; });
  return items;
}

Items plain_jobs(const Viewer& viewer) { return items_of(access_of(viewer).visible<Job>()); }

Items all_attempts(const Viewer& viewer) {
  History history = history_of(viewer.runtime);
  const Zone zone = Zone::of_machine();
  Items items;
  for (const Entry* job : access_of(viewer).visible<Job>()) {
    for (const StepRun& attempt : history.steps(job->as<Job>().uid))
      items.push_back({.entry = job, .detail = Facts{.attempt = on_clock(attempt, zone)}});
  }
  std::ranges::sort(items, {}, [](At item) { return item.get<Facts>().attempt->number; });
  return items;
}

Items category_items(const Viewer& viewer) {
  Items items;
  for (Category& category : categories(viewer.catalog))
    items.push_back({.detail = std::move(category)});
  return items;
}

Items operators(const Viewer& viewer) {
  if (access_of(viewer).role == Access::Role::none) return {};
  return items_of(viewer.catalog.children<JobOperator>(catalog::server));
}

Value owner_sid(At item) {
  return catalog::security_id(item.catalog(), item.catalog().at(item.entry->owner));
}

template <auto field>
Value of_attempt(At item) {
  return *item.get<Facts>().attempt.*field;
}

Value as_datetime(std::optional<std::int64_t> ticks) {
  return ticks ? Value(*ticks - *ticks % ticks_per_second) : Value();
}

Value run_start(At item) {
  const std::optional<JobRun>& run = item.get<Facts>().run;
  return run ? as_datetime(run->start) : Value();
}

// Scripts wait for a job by this column, so a run that was cut off must not look as if it went on.
Value run_end(At item) {
  const std::optional<JobRun>& run = item.get<Facts>().run;
  return run && run->outcome != Outcome::running ? as_datetime(run->end.value_or(run->start))
                                                 : Value();
}

constexpr Columns job_columns[] = {
    {"job_id", guid_type, job_id},
    {"originating_server_id", int_type, 0},
    {"name", sysname_type, entry_name},
    {"enabled", tinyint_type, of_job<&Job::enabled>},
    {"description", Type::nvarchar(512), of_job<&Job::description>},
    {"start_step_id", int_type, of_job<&Job::start_step>},
    {"category_id", int_type,
     [](At i) -> Value { return category_of(i.catalog(), i.as<Job>()).id; }},
    {"owner_sid", sid_type, owner_sid},
    {"notify_level_eventlog", int_type, of_job<&Job::log_level>},
    {"notify_level_email", int_type, of_job<&Job::mail_level>},
    {"notify_level_netsend", int_type, 0},
    {"notify_level_page", int_type, of_job<&Job::page_level>},
    {"notify_email_operator_id", int_type, of_job<&Job::mail_operator>},
    {"notify_netsend_operator_id", int_type, 0},
    {"notify_page_operator_id", int_type, of_job<&Job::page_operator>},
    {"delete_level", int_type, of_job<&Job::delete_level>},
    {"date_created", datetime_type, created},
    {"date_modified", datetime_type, modified},
    {"version_number", int_type, of_job<&Job::version>}};

constexpr Columns origin_columns[] = {{"originating_server", sysname_type, server_name},
                                      {"master_server", int_type, 0}};

constexpr Columns step_columns[] = {
    {"job_id", guid_type, job_id},
    {"step_id", int_type, ordinal},
    {"step_name", sysname_type, of_step<&JobStep::name>},
    {"subsystem", Type::nvarchar(40), subsystem},
    {"command", max_text_type, command},
    {"flags", int_type, of_step<&JobStep::flags>},
    {"additional_parameters", max_text_type},
    {"cmdexec_success_code", int_type, of_step<&JobStep::success_code>},
    {"on_success_action", tinyint_type, of_step<&JobStep::success_action>},
    {"on_success_step_id", int_type, of_step<&JobStep::success_step>},
    {"on_fail_action", tinyint_type, of_step<&JobStep::failure_action>},
    {"on_fail_step_id", int_type, of_step<&JobStep::failure_step>}};

constexpr Columns step_uid_column[] = {
    {"step_uid", guid_type, [](At i) -> Value { return parse_uuid(step_of(i).uid); }}};

constexpr Columns schedule_columns[] = {{"schedule_id", int_type, entry_id},
                                        {"schedule_uid", guid_type, schedule_uid},
                                        {"originating_server_id", int_type, 0},
                                        {"name", sysname_type, entry_name},
                                        {"owner_sid", sid_type, owner_sid},
                                        {"enabled", int_type, of_schedule<&JobSchedule::enabled>}};

constexpr Columns schedule_version_columns[] = {
    {"date_modified", datetime_type, modified},
    {"version_number", int_type, of_schedule<&JobSchedule::version>}};

constexpr Columns attachment_columns[] = {
    {"schedule_id", int_type, [](At i) -> Value { return i.part->id; }},
    {"job_id", guid_type, job_id},
    {"next_run_date", int_type, next_date},
    {"next_run_time", int_type, next_time}};

constexpr Columns server_columns[] = {{"job_id", guid_type, job_id},
                                      {"server_id", int_type, 0},
                                      {"last_run_outcome", tinyint_type, last_outcome},
                                      {"last_outcome_message", message_type, last_message},
                                      {"last_run_date", int_type, last_date},
                                      {"last_run_time", int_type, last_time},
                                      {"last_run_duration", int_type, last_duration}};

constexpr Columns history_columns[] = {
    {"instance_id", int_type, of_attempt<&StepRun::number>},
    {"job_id", guid_type, job_id},
    {"step_id", int_type, of_attempt<&StepRun::step>},
    {"step_name", sysname_type, of_attempt<&StepRun::name>},
    {"sql_message_id", int_type, of_attempt<&StepRun::error_number>},
    {"sql_severity", int_type, of_attempt<&StepRun::severity>},
    {"message", message_type, last_message},
    {"run_status", int_type, last_outcome},
    {"run_date", int_type, last_date},
    {"run_time", int_type, last_time},
    {"run_duration", int_type, last_duration},
    {"operator_id_emailed operator_id_netsent operator_id_paged", int_type, 0},
    {"retries_attempted", int_type, last_retries},
    {"server", sysname_type, server_name}};

constexpr Columns activity_columns[] = {
    {"session_id", int_type, 1},
    {"job_id", guid_type, job_id},
    {"run_requested_date", datetime_type, run_start},
    {"run_requested_source", sysname_type,
     [](At i) -> Value {
       const std::optional<JobRun>& run = i.get<Facts>().run;
       if (!run) return {};
       return run->cause == Cause::request        ? "4"
              : run->cause == Cause::server_start ? "3"
              : run->cause == Cause::idle         ? "6"
                                                  : "1";
     }},
    {"queued_date", datetime_type},
    {"start_execution_date", datetime_type, run_start},
    {"last_executed_step_id", int_type,
     [](At i) { return i.get<Facts>().latest ? Value(i.get<Facts>().latest->step) : Value(); }},
    {"last_executed_step_date", datetime_type,
     [](At i) {
       return i.get<Facts>().latest ? as_datetime(i.get<Facts>().latest->start) : Value();
     }},
    {"stop_execution_date", datetime_type, run_end},
    {"job_history_id", int_type,
     [](At i) -> Value {
       const Facts& facts = i.get<Facts>();
       if (!facts.run || !facts.attempt || facts.attempt->run != facts.run->number) return {};
       return facts.attempt->number;
     }},
    {"next_scheduled_run_date", datetime_type,
     [](At i) { return as_datetime(i.get<Facts>().next); }}};

constexpr Columns session_columns[] = {{"session_id", int_type, 1},
                                       {"agent_start_date", datetime_type, created}};

constexpr Columns category_columns[] = {
    {"category_id", int_type, [](At i) -> Value { return i.get<Category>().id; }},
    {"category_class", int_type, 1},
    {"category_type", tinyint_type, 1},
    {"name", sysname_type, [](At i) -> Value { return i.get<Category>().name; }}};

constexpr Columns operator_columns[] = {
    {"id", int_type, entry_id},
    {"name", sysname_type, entry_name},
    {"enabled", tinyint_type, [](At i) -> Value { return i.as<JobOperator>().enabled; }},
    {"email_address", Type::nvarchar(100),
     [](At i) { return or_null(i.as<JobOperator>().addresses); }},
    {"pager_address", Type::nvarchar(100),
     [](At i) { return or_null(i.as<JobOperator>().pager_addresses); }},
    {"pager_days", tinyint_type, 0}};

constexpr View all_views[] = {
    {"sysjobs", plain_jobs, job_columns},
    {"sysjobs_view", plain_jobs, job_columns, origin_columns},
    {"sysjobsteps", step_items, step_columns, place_columns, step_uid_column},
    {"sysschedules", all_schedules, schedule_columns, frequency_columns, schedule_version_columns},
    {"sysschedules_localserver_view", all_schedules, schedule_columns, frequency_columns,
     schedule_version_columns},
    {"sysjobschedules", schedule_items, attachment_columns},
    {"sysjobservers", served_jobs, server_columns},
    {"sysjobhistory", all_attempts, history_columns},
    {"sysjobactivity", served_jobs, activity_columns},
    {"syssessions", one_item, session_columns},
    {"syscategories", category_items, category_columns},
    {"sysoperators", operators, operator_columns}};

}  // namespace

std::span<const View> views() { return all_views; }

Items job_items(const Viewer& viewer) {
  std::map<std::string, Outlook> outlook;
  viewer.runtime.warehouse.commons().scheduler.ask(
      [&](Dispatcher& scheduler) { outlook = scheduler.outlook(); });
  History history = history_of(viewer.runtime);
  const Zone zone = Zone::of_machine();
  Items items = plain_jobs(viewer);
  for (Item& item : items) {
    const auto& job = item.as<Job>();
    const std::map<int, StepRun> attempts = history.last_steps(job.uid);
    Facts facts{history.last_run(job.uid), attempt_at(attempts, 0, zone)};
    for (const auto& [step, attempt] : attempts) {
      if (step > 0 && facts.run && attempt.run == facts.run->number &&
          (!facts.latest || attempt.number > facts.latest->number))
        facts.latest = on_clock(attempt, zone);
    }
    if (facts.run) facts.run->start = zone.to_local(facts.run->start);
    if (facts.run && facts.run->end) facts.run->end = zone.to_local(*facts.run->end);
    if (const std::optional<std::int64_t> next = outlook[job.uid].next)
      facts.next = zone.to_local(*next);
    for (const Entry* schedule : schedules_of(viewer.catalog, job)) {
      if (facts.next && next_on(*schedule, zone) == facts.next) facts.next_schedule = schedule->id;
    }
    item.detail = std::move(facts);
  }
  return items;
}

Items step_items(const Viewer& viewer) {
  History history = history_of(viewer.runtime);
  const Zone zone = Zone::of_machine();
  Items items;
  for (const Entry* entry : access_of(viewer).visible<Job>()) {
    const std::map<int, StepRun> last = history.last_steps(entry->as<Job>().uid);
    for (int step = 1; step <= std::ssize(entry->as<Job>().steps); ++step)
      items.push_back({.entry = entry,
                       .ordinal = step,
                       .detail = Facts{.attempt = attempt_at(last, step, zone)}});
  }
  return items;
}

Items schedule_items(const Viewer& viewer) {
  const Zone zone = Zone::of_machine();
  Items items;
  for (const Entry* job : access_of(viewer).visible<Job>()) {
    for (const Entry* schedule : schedules_of(viewer.catalog, job->as<Job>()))
      items.push_back(
          {.entry = job, .part = schedule, .detail = Facts{.next = next_on(*schedule, zone)}});
  }
  return items;
}

const JobStep& step_of(At item) { return item.as<Job>().steps.at(item.ordinal - 1); }

Value job_id(At item) { return parse_uuid(item.as<Job>().uid); }
Value server_name(At /*item*/) { return machine_name(); }
Value subsystem(At item) { return name_of(step_of(item).subsystem); }
Value schedule_uid(At item) { return parse_uuid(item.part->as<JobSchedule>().uid); }

// Only those who may change a command see the secrets in it.
Value command(At item) {
  const JobStep& step = step_of(item);
  if (access_of(*item.viewer).may_change(*item.entry)) return step.command;
  if (step.subsystem == catalog::Subsystem::tsql) return syntax::tsql::redact_secrets(step.command);
  return syntax::tsql::mentions_secret(step.command) ? "***" : step.command;
}

Value last_date(At item) {
  const std::optional<StepRun>& attempt = item.get<Facts>().attempt;
  return attempt ? date_number(attempt->start) : 0;
}

Value last_time(At item) {
  const std::optional<StepRun>& attempt = item.get<Facts>().attempt;
  return attempt ? time_number(attempt->start) : 0;
}

Value last_duration(At item) {
  const std::optional<StepRun>& attempt = item.get<Facts>().attempt;
  const std::int64_t ticks = attempt ? std::max<std::int64_t>(attempt->end - attempt->start, 0) : 0;
  return ticks / ticks_per_hour * 10'000 + time_number(ticks % ticks_per_hour);
}

Value last_retries(At item) {
  const std::optional<StepRun>& attempt = item.get<Facts>().attempt;
  return attempt ? attempt->retries : 0;
}

Value last_outcome(At item) {
  constexpr int unknown = 5;
  const std::optional<StepRun>& attempt = item.get<Facts>().attempt;
  if (!attempt) return unknown;
  return static_cast<int>(attempt->outcome == Outcome::interrupted ? Outcome::failed
                                                                   : attempt->outcome);
}

Value last_message(At item) {
  const std::optional<StepRun>& attempt = item.get<Facts>().attempt;
  return attempt ? Value(attempt->message) : Value();
}

Value next_date(At item) {
  const std::optional<std::int64_t> next = item.get<Facts>().next;
  return next ? date_number(*next) : 0;
}

Value next_time(At item) { return time_number(item.get<Facts>().next.value_or(0)); }

}  // namespace kontor::session::agent
