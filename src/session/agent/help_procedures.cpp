// sp_help_job, and the procedures that give a part of what it does.

#include "base/text.h"
#include "session/agent/call.h"
#include "session/agent/categories.h"
#include "session/agent/steps.h"
#include "session/agent/timetable.h"
#include "session/agent/views.h"
#include "types/text_search.h"

namespace kontor::session::agent {
namespace {

using catalog::Job;
using catalog::JobSchedule;
using catalog::JobStep;
using system::At;
using system::Columns;
using system::Items;
using system::Viewer;

constexpr int executing = 1;
constexpr int idle = 4;

int status_of(At item) {
  const std::optional<JobRun>& run = item.get<Facts>().run;
  return run && run->outcome == Outcome::running ? executing : idle;
}

Value current_step(At item) {
  const int step = status_of(item) == executing ? item.get<Facts>().run->step : 0;
  const std::vector<JobStep>& steps = item.as<Job>().steps;
  return formatted("{} ({})", step,
                   step > 0 && step <= std::ssize(steps) ? steps[step - 1].name : "unknown");
}

Value current_retry(At item) {
  const std::optional<StepRun>& latest = item.get<Facts>().latest;
  return status_of(item) == executing && latest && latest->outcome == Outcome::retried
             ? latest->retries + 1
             : 0;
}

template <auto field>
Value name_of_operator(At item) {
  const Entry* entry = item.catalog().find(item.as<Job>().*field);
  return entry != nullptr ? entry->name : "(unknown)";
}

constexpr Columns job_columns[] = {
    {"job_id", uid_type, job_id},
    {"originating_server", Type::nvarchar(30), server_name},
    {"name", sysname_type, system::entry_name},
    {"enabled", tinyint_type, of_job<&Job::enabled>},
    {"description", Type::nvarchar(512), of_job<&Job::description>},
    {"start_step_id", int_type, of_job<&Job::start_step>},
    {"category", sysname_type,
     [](At i) -> Value { return category_of(i.catalog(), i.as<Job>()).name; }},
    {"owner", sysname_type, [](At i) -> Value { return i.catalog().at(i.entry->owner).name; }},
    {"notify_level_eventlog", int_type, of_job<&Job::log_level>},
    {"notify_level_email", int_type, of_job<&Job::mail_level>},
    {"notify_level_netsend", int_type, 0},
    {"notify_level_page", int_type, of_job<&Job::page_level>},
    {"notify_email_operator", sysname_type, name_of_operator<&Job::mail_operator>},
    {"notify_netsend_operator", sysname_type, "(unknown)"},
    {"notify_page_operator", sysname_type, name_of_operator<&Job::page_operator>},
    {"delete_level", int_type, of_job<&Job::delete_level>},
    {"date_created", datetime_type, system::created},
    {"date_modified", datetime_type, system::modified},
    {"version_number", int_type, of_job<&Job::version>},
    {"last_run_date", int_type, last_date},
    {"last_run_time", int_type, last_time},
    {"last_run_outcome", int_type, last_outcome},
    {"next_run_date", int_type, next_date},
    {"next_run_time", int_type, next_time},
    {"next_run_schedule_id", int_type, [](At i) -> Value { return i.get<Facts>().next_schedule; }},
    {"current_execution_status", int_type, [](At i) -> Value { return status_of(i); }},
    {"current_execution_step", sysname_type, current_step},
    {"current_retry_attempt", int_type, current_retry},
    {"has_step", int_type, [](At i) -> Value { return i.as<Job>().steps.size(); }},
    {"has_schedule", int_type, [](At i) -> Value { return i.as<Job>().schedules.size(); }},
    {"has_target type", int_type, of_job<&Job::has_server>}};

constexpr Columns step_columns[] = {
    {"step_id", int_type, system::ordinal},
    {"step_name", sysname_type, of_step<&JobStep::name>},
    {"subsystem", Type::nvarchar(40), subsystem},
    {"command", text_type, command},
    {"flags", int_type, of_step<&JobStep::flags>},
    {"cmdexec_success_code", int_type, of_step<&JobStep::success_code>},
    {"on_success_action", tinyint_type, of_step<&JobStep::success_action>},
    {"on_success_step_id", int_type, of_step<&JobStep::success_step>},
    {"on_fail_action", tinyint_type, of_step<&JobStep::failure_action>},
    {"on_fail_step_id", int_type, of_step<&JobStep::failure_step>}};

constexpr Columns schedule_columns[] = {
    {"schedule_id", int_type, [](At i) -> Value { return i.part->id; }},
    {"schedule_name", sysname_type, system::part_name},
    {"enabled", int_type, of_schedule<&JobSchedule::enabled>}};

constexpr Columns outlook_columns[] = {
    {"schedule_description", system::long_text_type,
     [](At i) -> Value { return in_words(i.part->as<JobSchedule>()); }},
    {"next_run_date", int_type, next_date},
    {"next_run_time", int_type, next_time},
    {"schedule_uid", uid_type, schedule_uid},
    {"job_count", int_type, [](At i) -> Value { return jobs_with(i.catalog(), *i.part).size(); }}};

constexpr Columns target_columns[] = {{"server_id", int_type, 0},
                                      {"server_name", Type::nvarchar(30), server_name},
                                      {"enlist_date last_poll_date", datetime_type},
                                      {"last_run_date", int_type, last_date},
                                      {"last_run_time", int_type, last_time},
                                      {"last_run_duration", int_type, last_duration},
                                      {"last_run_outcome", tinyint_type, last_outcome},
                                      {"last_outcome_message", Type::nvarchar(1024), last_message}};

// By the names that @job_aspect has for them.
constexpr system::View job_aspect{"JOB", job_items, job_columns};
constexpr system::View step_aspect{"STEPS", step_items, step_columns, place_columns};
constexpr system::View schedule_aspect{"SCHEDULES", schedule_items, schedule_columns,
                                       frequency_columns, outlook_columns};
constexpr system::View target_aspect{"TARGETS", job_items, target_columns};

void deliver(Call& call, const system::View& view, const std::function<bool(At)>& is_wanted) {
  Runtime& runtime = call.runtime;
  const Viewer viewer{runtime, call.catalog, runtime.context.actor,
                      call.catalog.at(runtime.context.database)};
  Items items = view.items(viewer);
  std::erase_if(items, std::not_fn(is_wanted));
  runtime.deliver(system::tabulate(viewer, view, std::move(items)));
}

bool passes_filters(const Call& call, At item) {
  const auto& job = item.as<Job>();
  const auto is = [&](std::string_view parameter, std::string_view name) {
    return !call.has(parameter) || same_name(call.text(parameter), name);
  };
  const auto compares = [&](std::string_view parameter, std::int64_t time) {
    if (!call.has(parameter)) return true;
    const std::int64_t given = call[parameter].integer();
    const std::string sign = call.has("@date_comparator") ? call.text("@date_comparator") : "=";
    return sign == (time < given ? "<" : time > given ? ">" : "=");
  };
  const int status = call.number("@execution_status", status_of(item));
  return is("@job_type", job.has_server ? "LOCAL" : "") &&
         is("@owner_login_name", call.catalog.at(item.entry->owner).name) &&
         is("@category_name", category_of(call.catalog, job).name) &&
         (!call.has("@subsystem") ||
          std::ranges::any_of(
              job.steps,
              [&](const JobStep& step) { return is("@subsystem", name_of(step.subsystem)); })) &&
         (!call.has("@enabled") || (call.number("@enabled") != 0) == job.enabled) &&
         status_of(item) == (status == 0 ? executing : status) &&
         compares("@date_created", item.entry->created) &&
         compares("@date_last_modified", item.entry->modified) &&
         (!call.has("@description") ||
          LikePattern(call.text("@description"), text_type).matches(job.description));
}

void help_job(Call& call) {
  if (!call.has("@job_id") && !call.has("@job_name"))
    return deliver(call, job_aspect, [&](At item) { return passes_filters(call, item); });
  const Entry& job = call.job();
  const std::string wanted = ascii_upper(call.text("@job_aspect"));
  bool is_known = false;
  for (const system::View* aspect : {&job_aspect, &step_aspect, &schedule_aspect, &target_aspect}) {
    if (!wanted.empty() && wanted != "ALL" && wanted != aspect->name) continue;
    is_known = true;
    deliver(call, *aspect, [&](At item) {
      return item.entry == &job && (aspect != &target_aspect || job.as<Job>().has_server);
    });
  }
  if (!is_known) throw invalid("@job_aspect", "JOB, STEPS, SCHEDULES, TARGETS, ALL");
}

void help_step(Call& call) {
  const Entry& job = call.job();
  deliver(call, step_aspect, [&](At item) {
    return item.entry == &job && call.number("@step_id", item.ordinal) == item.ordinal &&
           (!call.has("@step_name") || same_name(call.text("@step_name"), step_of(item).name));
  });
}

void help_schedule(Call& call) {
  const Entry& job = call.job();
  deliver(call, schedule_aspect, [&](At item) {
    return item.entry == &job && call.number("@schedule_id", item.part->id) == item.part->id &&
           (!call.has("@schedule_name") || same_name(call.text("@schedule_name"), item.part->name));
  });
}

}  // namespace

std::span<const Procedure> help_procedures() {
  constexpr Parameters id{"@job_id", uid_type};
  static const std::vector<Procedure> all{
      {"sp_help_job",
       {id,
        {"@job_name @job_aspect @job_type @owner_login_name @subsystem @category_name",
         sysname_type},
        {"@enabled @execution_status", int_type},
        {"@date_comparator", Type::nvarchar(1)},
        {"@date_created @date_last_modified", datetime_type},
        {"@description", Type::nvarchar(512)}},
       help_job},
      {"sp_help_jobstep",
       {id, {"@job_name", sysname_type}, {"@step_id", int_type}, {"@step_name", sysname_type}},
       help_step},
      {"sp_help_jobschedule",
       {id,
        {"@job_name @schedule_name", sysname_type},
        {"@schedule_id @include_description", int_type}},
       help_schedule},
  };
  return all;
}

}  // namespace kontor::session::agent
