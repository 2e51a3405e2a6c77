// The procedures for schedules, and for which jobs have them.
#include "base/text.h"
#include "session/agent/call.h"
#include "session/agent/timetable.h"
#include "types/uuid.h"

namespace kontor::session::agent {
namespace {

using catalog::Job;
using catalog::JobSchedule;

constexpr std::pair<const char*, int JobSchedule::*> numbers[] = {
    {"@freq_type", &JobSchedule::type},
    {"@freq_interval", &JobSchedule::interval},
    {"@freq_subday_type", &JobSchedule::subday_type},
    {"@freq_subday_interval", &JobSchedule::subday_interval},
    {"@freq_relative_interval", &JobSchedule::relative_interval},
    {"@freq_recurrence_factor", &JobSchedule::recurrence},
    {"@active_start_date", &JobSchedule::start_date},
    {"@active_end_date", &JobSchedule::end_date},
    {"@active_start_time", &JobSchedule::start_time},
    {"@active_end_time", &JobSchedule::end_time}};

Entry save_schedule(Call& call, Entry entry, std::string_view name) {
  auto& schedule = entry.as<JobSchedule>();
  call.take_name(name, entry);
  call.take_owner(entry);
  call.take("@enabled", schedule.enabled);
  for (const auto& [parameter, field] : numbers)
    schedule.*field = call.number(parameter, schedule.*field);
  settle(schedule);
  return call.save(std::move(entry));
}

// The scripts of two jobs that share a schedule both add it, under one uid.
Entry provide_schedule(Call& call, std::string_view name, int type, catalog::ObjectId owner) {
  const Int128 uid = call.has("@schedule_uid") ? call["@schedule_uid"].exact() : random_uuid();
  Entry entry{.body = JobSchedule{.uid = uuid_text(uid), .type = type}, .owner = owner};
  for (const Entry* other : call.catalog.children<JobSchedule>(catalog::server)) {
    if (other->as<JobSchedule>().uid != entry.as<JobSchedule>().uid) continue;
    if (!call.access.may_change(*other)) throw name_taken("@schedule_uid", uuid_text(uid));
    entry.id = other->id;
    entry.owner = other->owner;
  }
  Entry saved = save_schedule(call, std::move(entry), name);
  call.values["@schedule_uid"] = uid;
  call.values["@schedule_id"] = saved.id;
  return saved;
}

// By @schedule_id or by the name that this parameter gives.
const Entry& schedule_among(const Call& call, std::vector<const Entry*> schedules,
                            std::string_view parameter) {
  const std::string name = call.text(parameter);
  if (call.has("@schedule_id") != name.empty())
    throw Error(14373, "Supply either @schedule_id or {} to identify the schedule.", parameter);
  const int id = call.number("@schedule_id");
  std::erase_if(schedules, [&](const Entry* entry) {
    return name.empty() ? entry->id != id : !same_name(entry->name, name);
  });
  if (schedules.empty())
    throw name.empty() ? no_such("@schedule_id", std::to_string(id)) : no_such(parameter, name);
  if (schedules.size() > 1)
    throw Error(14371, "There are two or more schedules named '{}'. Specify @schedule_id.", name);
  return *schedules[0];
}

Entry schedule_to_change(const Call& call, std::string_view parameter) {
  Entry entry = schedule_among(call, call.access.visible<JobSchedule>(), parameter);
  call.access.require_changing(entry);
  return entry;
}

void attach(Call& call, Entry entry, const Entry& schedule) {
  auto& job = entry.as<Job>();
  if (!job.folder.empty())
    throw Error(14274, "'{}' builds a project, whose schedules are in its kontor.yml.", entry.name);
  if (std::ranges::count(job.schedules, schedule.id) > 0) return;
  job.schedules.push_back(schedule.id);
  call.save(std::move(entry));
}

void detach(Call& call, Entry job, const Entry& schedule, bool deletes_unused) {
  std::erase(job.as<Job>().schedules, schedule.id);
  call.save(std::move(job));
  if (deletes_unused && jobs_with(call.catalog, schedule).empty() &&
      call.access.may_change(schedule))
    call.catalog.erase(schedule.id);
}

void add_schedule(Call& call) {
  call.require_role(Access::Role::user, "add a schedule");
  provide_schedule(call, "@schedule_name", 0, 0);
}

void update_schedule(Call& call) {
  save_schedule(call, schedule_to_change(call, "@name"), "@new_name");
}

void delete_schedule(Call& call) {
  const Entry schedule = schedule_to_change(call, "@schedule_name");
  for (const Entry* job : jobs_with(call.catalog, schedule)) {
    if (call.number("@force_delete") == 0)
      throw Error(14372,
                  "The schedule was not deleted because it is being used by one or more jobs. "
                  "Detach it first.");
    call.access.require_changing(*job);
    detach(call, *job, schedule, false);
  }
  call.catalog.erase(schedule.id);
}

void attach_schedule(Call& call) {
  const Entry job = call.job_to_change();
  attach(call, job, schedule_to_change(call, "@schedule_name"));
}

void detach_schedule(Call& call) {
  const Entry job = call.job_to_change();
  detach(call, job,
         schedule_among(call, schedules_of(call.catalog, job.as<Job>()), "@schedule_name"),
         call.number("@delete_unused_schedule") != 0);
}

void add_job_schedule(Call& call) {
  const Entry job = call.job_to_change();
  attach(call, job, provide_schedule(call, "@name", frequency::once, job.owner));
}

void update_job_schedule(Call& call) {
  const Entry schedule =
      schedule_among(call, schedules_of(call.catalog, call.job().as<Job>()), "@name");
  call.access.require_changing(schedule);
  save_schedule(call, schedule, "@new_name");
}

void delete_job_schedule(Call& call) {
  std::vector<const Entry*> schedules = schedules_of(call.catalog, call.job_to_change().as<Job>());
  if (!same_name(call.text("@name"), "ALL"))
    schedules = {&schedule_among(call, schedules, "@name")};
  for (const Entry* schedule : schedules)
    detach(call, call.job(), *schedule, call.number("@keep_schedule") == 0);
}

}  // namespace

std::span<const Procedure> schedule_procedures() {
  constexpr Parameters job_id{"@job_id", uid_type};
  constexpr Parameters job_name{"@job_name", sysname_type};
  constexpr Parameters id{"@schedule_id", int_type};
  constexpr Parameters name{"@schedule_name", sysname_type};
  constexpr Parameters short_name{"@name", sysname_type, Passed::required};
  constexpr Parameters times{
      "@enabled @freq_type @freq_interval @freq_subday_type @freq_subday_interval "
      "@freq_relative_interval "
      "@freq_recurrence_factor @active_start_date @active_end_date @active_start_time "
      "@active_end_time",
      int_type};
  constexpr Parameters owner{"@owner_login_name", sysname_type};
  constexpr Parameters new_id{"@schedule_id", int_type, Passed::output};
  constexpr Parameters new_uid{"@schedule_uid", uid_type, Passed::output};
  constexpr Parameters post{"@automatic_post", bit_type};
  static const std::vector<Procedure> all{
      {"sp_add_schedule",
       {{"@schedule_name", sysname_type, Passed::required},
        times,
        owner,
        new_uid,
        new_id,
        {"@originating_server", sysname_type}},
       add_schedule},
      {"sp_update_schedule",
       {id, {"@name @new_name", sysname_type}, times, owner, post},
       update_schedule},
      {"sp_delete_schedule", {id, name, {"@force_delete", bit_type}, post}, delete_schedule},
      {"sp_attach_schedule", {job_id, job_name, id, name, post}, attach_schedule},
      {"sp_detach_schedule",
       {job_id, job_name, id, name, {"@delete_unused_schedule", bit_type}, post},
       detach_schedule},
      {"sp_add_jobschedule",
       {job_id, job_name, short_name, times, new_id, post, new_uid},
       add_job_schedule},
      {"sp_update_jobschedule",
       {job_id, job_name, short_name, {"@new_name", sysname_type}, times, post},
       update_job_schedule},
      {"sp_delete_jobschedule",
       {job_id, job_name, short_name, {"@keep_schedule", int_type}, post},
       delete_job_schedule},
  };
  return all;
}

}  // namespace kontor::session::agent
