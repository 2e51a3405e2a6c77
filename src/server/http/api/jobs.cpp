// The scheduler's jobs and their runs. It checks the rights itself.
#include <algorithm>

#include "base/text.h"
#include "server/http/api/projects.h"

namespace kontor::server::http {
namespace {

using session::agent::Outcome;

constexpr int listed_runs = 100;
constexpr int searched_runs = 10'000;

const char* status_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::running: return "running";
    case Outcome::succeeded: return "succeeded";
    case Outcome::cancelled: return "cancelled";
    default: return "failed";
  }
}

Response list(Call& call) {
  const Json all = Json::array(visible_jobs(call), [](const jobs::JobSummary& job) {
    std::vector<std::string> timetables;
    for (const jobs::ScheduleSummary& schedule : job.schedules) {
      if (schedule.is_enabled) timetables.push_back(schedule.timetable);
    }
    return Json::object({{"name", job.name},
                         {"owner", job.owner},
                         {"project", job.folder.empty() ? "" : job.name},
                         {"enabled", job.is_enabled},
                         {"schedule", join(timetables, "; ")},
                         {"next", utc_time(job.next)},
                         {"lastRun", job.last ? describe(*job.last, job.name) : Json()}});
  });
  return Json::object({{"jobs", all}});
}

Response start(Call& call) {
  call.body({});
  return Json::object({{"id", scheduler_for(call).start(call.login(), call.arguments[0])}});
}

Response stop(Call& call) {
  call.body({});
  scheduler_for(call).stop(call.login(), call.arguments[0]);
  return {};
}

Response enable(Call& call) {
  const Fields body = call.body({"enabled"});
  if (!body.has("enabled")) throw refusal(Status::bad_request, "'enabled' must be given.");
  scheduler_for(call).enable(call.login(), call.arguments[0], body.flag("enabled"));
  return {};
}

Response runs(Call& call) {
  const std::string& job = call.arguments[0];
  return Json::object(
      {{"runs", Json::array(scheduler_for(call).history(call.login(), job, listed_runs),
                            [&](const jobs::JobRun& run) { return describe(run, job); })}});
}

Response run_with_log(Call& call) {
  const std::string& job = call.arguments[0];
  const auto all = scheduler_for(call).history(call.login(), job, searched_runs);
  const auto run = std::ranges::find(all, call.number(1, "run"), &jobs::JobRun::number);
  if (run == all.end()) throw no_such("run");
  return describe(*run, job).with(
      {{"log", scheduler_for(call).log(call.login(), job, run->number)}});
}

constexpr Route routes[] = {
    {"GET", "jobs", list},           {"PATCH", "jobs/*", enable},
    {"POST", "jobs/*/start", start}, {"POST", "jobs/*/stop", stop},
    {"GET", "jobs/*/runs", runs},    {"GET", "jobs/*/runs/*", run_with_log}};

bool is_login(const Call& call) { return call.visitor->principal->parent == catalog::server; }

}  // namespace

jobs::Scheduler& scheduler_for(const Call& call) {
  if (!is_login(call)) throw no_such("job");
  return call.link.peer.services.scheduler;
}

std::vector<jobs::JobSummary> visible_jobs(const Call& call) {
  return is_login(call) ? scheduler_for(call).list(call.login()) : std::vector<jobs::JobSummary>();
}

Json describe(const jobs::JobRun& run, const std::string& job) {
  const bool is_asked = run.cause == session::agent::Cause::request;
  std::string description =
      run.started_by.empty()
          ? std::string(name_of(run.cause))
          : formatted("{} {}", is_asked ? "by" : "on the schedule", run.started_by);
  if (!run.dates.empty()) description = formatted("{}, {}", run.dates, description);
  const std::string_view status = status_of(run.outcome);
  return Json::object({{"id", run.number},
                       {"job", job},
                       {"description", description},
                       {"start", utc_time(run.start)},
                       {"end", utc_time(run.end)},
                       {"status", status},
                       {"error", status == "failed" ? run.message : ""}});
}

Routes job_routes() { return routes; }

}  // namespace kontor::server::http
