#include "jobs/scheduler/scheduler.h"

#include <algorithm>

#include "base/text.h"
#include "catalog/built_in.h"
#include "jobs/scheduler/dispatch.h"
#include "jobs/scheduler/msdb_calls.h"
#include "session/agent/msdb.h"
#include "session/sharing/commons.h"

namespace kontor::jobs {
namespace {

using session::agent::Access;

std::string name_of_login(const std::string& login) {
  return login.empty() ? std::string(catalog::administrator) : login;
}

template <typename Use>
auto with_access(const Dispatch& dispatch, const std::string& login, const Use& use) {
  return dispatch.shared.warehouse.commons().catalog.read([&](const catalog::Catalog& catalog) {
    const catalog::Entry* entry =
        catalog.find(catalog::server, catalog::NameSpace::principal, name_of_login(login));
    const bool is_login = entry != nullptr && entry->get<catalog::Login>() != nullptr;
    return use(Access(catalog, {is_login ? entry->id : 0}));
  });
}

enum class Need : std::uint8_t { seeing, running };

std::string uid_of(const Dispatch& dispatch, const std::string& login, const std::string& job,
                   Need need) {
  return with_access(dispatch, login, [&](const Access& access) {
    const catalog::Entry& entry = access.job_named(job);
    if (need == Need::running) access.require_running(entry);
    return entry.as<catalog::Job>().uid;
  });
}

JobSummary summary_of(const Agenda& agenda) {
  const Definition& definition = *agenda.definition();
  const catalog::Job& job = definition.job();
  JobSummary summary{.name = definition.name(),
                     .owner = definition.owner,
                     .description = job.description,
                     .is_enabled = job.enabled,
                     .folder = job.folder,
                     .project = definition.project ? definition.project->name : "",
                     .language = job.language,
                     .database = job.database,
                     .problem = definition.problem,
                     .is_trusted = definition.is_trusted,
                     .next = agenda.next()};
  if (definition.project) summary.layers = definition.project->layers;
  for (const catalog::JobStep& step : job.steps) summary.steps.push_back(step.name);
  for (const Trigger& trigger : definition.triggers) {
    summary.schedules.push_back(
        {trigger.name, trigger.timetable,
         trigger.settings ? trigger.settings->is_enabled : trigger.is_enabled,
         agenda.next(trigger)});
  }
  return summary;
}

// Of all that the login sees, or of that one.
std::vector<JobSummary> summaries(Dispatch& dispatch, const std::string& login,
                                  const std::string& only) {
  const std::map<std::string, bool> may_change =
      with_access(dispatch, login, [&](const Access& access) {
        std::map<std::string, bool> seen;
        for (const catalog::Entry* entry : access.visible<catalog::Job>()) {
          const std::string& uid = entry->as<catalog::Job>().uid;
          if (only.empty() || uid == only) seen.emplace(uid, access.may_change(*entry));
        }
        return seen;
      });
  std::vector<JobSummary> all;
  dispatch.visit([&](const Agenda& agenda) {
    const auto found = may_change.find(agenda.definition()->job().uid);
    if (found == may_change.end()) return;
    JobSummary& summary = all.emplace_back(summary_of(agenda));
    summary.may_change = found->second;
    summary.last = dispatch.shared.history.last_run(found->first);
  });
  std::ranges::sort(all, {}, [](const JobSummary& summary) { return name_key(summary.name); });
  return all;
}

}  // namespace

Scheduler::Scheduler(session::Warehouse& warehouse, SchedulerOptions options)
    : dispatch_(std::make_unique<Dispatch>(warehouse, std::move(options))) {}

Scheduler::~Scheduler() = default;

std::vector<JobSummary> Scheduler::list(const std::string& login) {
  return summaries(*dispatch_, login, "");
}

JobSummary Scheduler::find(const std::string& login, const std::string& job) {
  std::vector<JobSummary> found =
      summaries(*dispatch_, login, uid_of(*dispatch_, login, job, Need::seeing));
  if (found.empty()) throw Error(no_such_job, "The job '{}' has just been deleted.", job);
  return std::move(found[0]);
}

std::int64_t Scheduler::start(const std::string& login, const std::string& job,
                              const std::optional<BuildRequest>& request) {
  const BuildRequest asked = request.value_or(BuildRequest());
  if (asked.only_plans) throw unsupported("a job that only plans");
  return dispatch_->start(uid_of(*dispatch_, login, job, Need::running),
                          {name_of_login(login), 0, asked.from, asked.to, asked.select, asked.force,
                           asked.append_again, asked.parallel, asked.parallel_dates});
}

void Scheduler::stop(const std::string& login, const std::string& job) {
  dispatch_->stop(uid_of(*dispatch_, login, job, Need::running), name_of_login(login));
}

void Scheduler::enable(const std::string& login, const std::string& job, bool is_enabled) {
  call_msdb(dispatch_->shared.warehouse, login, "sp_update_job",
            {text_parameter("@job_name", job), {"@enabled", int_type, is_enabled}});
}

void Scheduler::reload(const std::string& login, const std::string& job) {
  dispatch_->visit([](const Agenda&) {}, uid_of(*dispatch_, login, job, Need::seeing));
}

std::vector<JobRun> Scheduler::history(const std::string& login, const std::string& job, int most) {
  return dispatch_->shared.history.runs(uid_of(*dispatch_, login, job, Need::seeing), most);
}

std::string Scheduler::log(const std::string& login, const std::string& job, std::int64_t run) {
  session::agent::History& history = dispatch_->shared.history;
  return history.log(history.run(uid_of(*dispatch_, login, job, Need::seeing), run).number);
}

void Scheduler::settle() { dispatch_->settle(); }

}  // namespace kontor::jobs
