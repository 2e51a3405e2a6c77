// The views of msdb, and what its sp_help procedures share with them.
#pragma once

#include <optional>
#include <span>

#include "session/agent/history.h"
#include "session/system/view.h"

namespace kontor::session::agent {

// Their names have no schema.
std::span<const system::View> views();

// The detail of an item, whose entry is a job. Times are in local ticks.
struct Facts {
  // The run that is under way, or the last one.
  std::optional<JobRun> run;
  // The last attempt at the item's step, or the last outcome of its job.
  std::optional<StepRun> attempt;
  // Of the item's schedule, or of any of the job's.
  std::optional<std::int64_t> next;
  catalog::ObjectId next_schedule = 0;
  // The attempt of that run which has ended last.
  std::optional<StepRun> latest;
};

// Of the jobs that the viewer sees. A step's number is its item's ordinal, and a schedule is the
// part.
system::Items job_items(const system::Viewer& viewer);
system::Items step_items(const system::Viewer& viewer);
system::Items schedule_items(const system::Viewer& viewer);

const catalog::JobStep& step_of(system::At item);

template <auto field>
Value of_job(system::At item) {
  return item.as<catalog::Job>().*field;
}
template <auto field>
Value of_step(system::At item) {
  return step_of(item).*field;
}
template <auto field>
Value of_schedule(system::At item) {
  return item.part->as<catalog::JobSchedule>().*field;
}

Value job_id(system::At item);
Value server_name(system::At item);
Value subsystem(system::At item);
Value command(system::At item);
Value schedule_uid(system::At item);
// These are 0 where there is none.
Value last_date(system::At item);
Value last_time(system::At item);
Value last_duration(system::At item);
Value last_retries(system::At item);
Value next_date(system::At item);
Value next_time(system::At item);
// 5 where there is none.
Value last_outcome(system::At item);
Value last_message(system::At item);

// Runs of columns that a view and a procedure both have.
inline constexpr system::Columns frequency_columns[] = {
    {"freq_type", int_type, of_schedule<&catalog::JobSchedule::type>},
    {"freq_interval", int_type, of_schedule<&catalog::JobSchedule::interval>},
    {"freq_subday_type", int_type, of_schedule<&catalog::JobSchedule::subday_type>},
    {"freq_subday_interval", int_type, of_schedule<&catalog::JobSchedule::subday_interval>},
    {"freq_relative_interval", int_type, of_schedule<&catalog::JobSchedule::relative_interval>},
    {"freq_recurrence_factor", int_type, of_schedule<&catalog::JobSchedule::recurrence>},
    {"active_start_date", int_type, of_schedule<&catalog::JobSchedule::start_date>},
    {"active_end_date", int_type, of_schedule<&catalog::JobSchedule::end_date>},
    {"active_start_time", int_type, of_schedule<&catalog::JobSchedule::start_time>},
    {"active_end_time", int_type, of_schedule<&catalog::JobSchedule::end_time>},
    {"date_created", datetime_type, [](system::At i) -> Value { return i.part->created; }}};

inline constexpr system::Columns place_columns[] = {
    {"server", sysname_type},
    {"database_name", sysname_type,
     [](system::At i) { return system::or_null(step_of(i).database); }},
    {"database_user_name", sysname_type,
     [](system::At i) { return system::or_null(step_of(i).user); }},
    {"retry_attempts", int_type, of_step<&catalog::JobStep::retries>},
    {"retry_interval", int_type, of_step<&catalog::JobStep::retry_minutes>},
    {"os_run_priority", int_type, 0},
    {"output_file_name", Type::nvarchar(200),
     [](system::At i) { return system::or_null(step_of(i).output_file); }},
    {"last_run_outcome", int_type,
     [](system::At i) { return i.get<Facts>().attempt ? last_outcome(i) : Value(0); }},
    {"last_run_duration", int_type, last_duration},
    {"last_run_retries", int_type, last_retries},
    {"last_run_date", int_type, last_date},
    {"last_run_time", int_type, last_time},
    {"proxy_id", int_type}};

}  // namespace kontor::session::agent
