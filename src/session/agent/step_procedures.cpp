// The procedures for a job's steps.
#include <array>

#include "base/text.h"
#include "session/agent/call.h"
#include "session/agent/steps.h"
#include "types/uuid.h"

namespace kontor::session::agent {
namespace {

using catalog::Job;
using catalog::JobStep;
using catalog::Subsystem;

constexpr int max_steps = 1'000;
constexpr std::size_t max_command_bytes = 16 << 20;
constexpr int most_retries = 9'999;
constexpr int any_int = std::numeric_limits<int>::max();

constexpr std::array subsystem_names{"TSQL", "SSIS", "CmdExec"};

// It is read before the job is looked up, so that `kontor check` finds it without one.
std::optional<Subsystem> subsystem_in(const Call& call) {
  const std::string name = call.text("@subsystem");
  if (name.empty()) return std::nullopt;
  for (std::size_t i = 0; i < subsystem_names.size(); ++i) {
    if (same_name(subsystem_names.at(i), name)) return static_cast<Subsystem>(i);
  }
  if (same_name(name, "Dts")) return Subsystem::package;
  throw unsupported(formatted("job steps of the subsystem {}", name));
}

int count_of(const Job& job) { return static_cast<int>(job.steps.size()); }

Entry job_with_steps(const Call& call) {
  Entry entry = call.job_to_change();
  if (!entry.as<Job>().folder.empty())
    throw Error(14274, "'{}' builds a project, whose tasks are in its folder.", entry.name);
  return entry;
}

int step_number(const Call& call, int least, int most, int otherwise) {
  call.take("@step_id", otherwise, least, most);
  if (otherwise < least) throw invalid("@step_id", formatted("{}..{}", least, most));
  return otherwise;
}

void take_flow(const Call& call, JobStep& step, int number) {
  call.take("@on_success_action", step.success_action, JobStep::quit_with_success,
            JobStep::go_to_step);
  call.take("@on_fail_action", step.failure_action, JobStep::quit_with_success,
            JobStep::go_to_step);
  // Old scripts have -1 where it does not matter.
  call.take("@on_success_step_id", step.success_step, -1, max_steps);
  call.take("@on_fail_step_id", step.failure_step, -1, max_steps);
  for (const auto& [action, target] : {std::pair{step.success_action, step.success_step},
                                       {step.failure_action, step.failure_step}}) {
    if (action == JobStep::go_to_step && (target < 1 || target == number))
      throw Error(14235, "The step to go to must be greater than 0, and not the step itself.");
  }
  call.take("@retry_attempts", step.retries, 0, most_retries);
  call.take("@retry_interval", step.retry_minutes, 0, most_retries);
  call.take("@cmdexec_success_code", step.success_code, -any_int - 1, any_int);
}

// The scheduler checks the owner's rights again at each run.
void require_rights(const Call& call, const JobStep& step) {
  if (step.subsystem == Subsystem::process)
    call.require_role(Access::Role::administrator, "give a job a CmdExec step");
  if (!step.output_file.empty())
    call.require_role(Access::Role::administrator, "give a step an output file");
  if (!step.proxy.empty()) call.require_role(Access::Role::administrator, "give a step a proxy");
}

void take_step(const Call& call, Job& job, int number) {
  JobStep& step = job.steps.at(number - 1);
  call.take("@step_name", step.name);
  if (step.name.empty()) throw Error(14200, "The specified '@step_name' is invalid.");
  for (const JobStep& other : job.steps) {
    if (&other != &step && same_name(other.name, step.name))
      throw name_taken("@step_name", step.name);
  }
  step.subsystem = subsystem_in(call).value_or(step.subsystem);
  if (call.has("@command")) step.command = call["@command"].text();
  if (step.command.size() > max_command_bytes)
    throw Error(errors::limit_exceeded, "A step's command may have 16 MB.");
  take_flow(call, step, number);
  call.take("@database_name", step.database);
  call.take("@database_user_name", step.user);
  if (step.subsystem == Subsystem::tsql) {
    if (step.database.empty()) step.database = "master";
    if (call.catalog.find(catalog::server, catalog::NameSpace::database, step.database) == nullptr)
      throw no_such("@database_name", step.database);
  }
  call.take("@output_file_name", step.output_file);
  call.take("@flags", step.flags, 0, 127);
  call.take("@proxy_name", step.proxy);
  if (call.number("@proxy_id") != 0)
    throw no_such("@proxy_id", std::to_string(call.number("@proxy_id")));
  require_rights(call, step);
  if (!call.text("@proxy_name").empty())
    call.runtime.output->message(
        formatted("There are no accounts of Windows here, so the step runs as the job's owner and "
                  "not as '{}'.",
                  step.proxy));
}

// Keeps what refers to the steps from that one on.
void renumber(Job& job, int first, int by) {
  for (JobStep& step : job.steps) {
    for (int* target : {&step.success_step, &step.failure_step}) {
      if (*target >= first) *target += by;
    }
  }
}

void add_step(Call& call) {
  subsystem_in(call);
  Entry entry = job_with_steps(call);
  auto& job = entry.as<Job>();
  if (count_of(job) == max_steps)
    throw Error(errors::limit_exceeded, "A job may have {} steps.", max_steps);
  const int number = step_number(call, 1, count_of(job) + 1, count_of(job) + 1);
  if (number <= count_of(job)) renumber(job, number, 1);
  const Int128 uid = call.has("@step_uid") ? call["@step_uid"].exact() : random_uuid();
  job.steps.insert(job.steps.begin() + number - 1, {.uid = uuid_text(uid)});
  take_step(call, job, number);
  call.values["@step_uid"] = uid;
  call.save(std::move(entry));
}

void update_step(Call& call) {
  subsystem_in(call);
  Entry entry = job_with_steps(call);
  take_step(call, entry.as<Job>(), step_number(call, 1, count_of(entry.as<Job>()), 0));
  call.save(std::move(entry));
}

// The number 0 stands for all.
void delete_step(Call& call) {
  Entry entry = job_with_steps(call);
  auto& job = entry.as<Job>();
  const int number = step_number(call, 0, count_of(job), -1);
  number == 0 ? job.steps.clear() : void(job.steps.erase(job.steps.begin() + number - 1));
  for (JobStep& step : job.steps) {
    if (step.success_step == number) step.success_step = 0;
    if (step.failure_step == number) step.failure_step = 0;
    if (step.success_action == JobStep::go_to_step && step.success_step == 0)
      step.success_action = JobStep::quit_with_success;
    if (step.failure_action == JobStep::go_to_step && step.failure_step == 0)
      step.failure_action = JobStep::quit_with_failure;
  }
  renumber(job, number, -1);
  job.start_step = number == 0 || job.start_step == number
                       ? 1
                       : job.start_step - (job.start_step > number ? 1 : 0);
  call.save(std::move(entry));
}

std::vector<Parameters> step_parameters(bool is_new) {
  std::vector<Parameters> parameters{
      {"@job_id", uid_type},
      {"@job_name", sysname_type},
      {"@step_id", int_type, is_new ? Passed::optional : Passed::required},
      {"@step_name", sysname_type, is_new ? Passed::required : Passed::optional},
      {"@subsystem", Type::nvarchar(40)},
      {"@command @additional_parameters", text_type},
      {"@cmdexec_success_code @on_success_action @on_success_step_id @on_fail_action "
       "@on_fail_step_id",
       int_type},
      {"@server @database_name @database_user_name", sysname_type},
      {"@retry_attempts @retry_interval @os_run_priority", int_type},
      {"@output_file_name", Type::nvarchar(200)},
      {"@flags @proxy_id", int_type},
      {"@proxy_name", sysname_type}};
  if (is_new) parameters.push_back({"@step_uid", uid_type, Passed::output});
  return parameters;
}

}  // namespace

std::string_view name_of(Subsystem subsystem) {
  return subsystem_names.at(static_cast<std::size_t>(subsystem));
}

std::span<const Procedure> step_procedures() {
  static const std::vector<Procedure> all{
      {"sp_add_jobstep", step_parameters(true), add_step},
      {"sp_update_jobstep", step_parameters(false), update_step},
      {"sp_delete_jobstep",
       {{"@job_id", uid_type},
        {"@job_name", sysname_type},
        {"@step_id", int_type, Passed::required}},
       delete_step},
  };
  return all;
}

}  // namespace kontor::session::agent
