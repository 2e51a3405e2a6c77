// Runs a served warehouse's jobs, on their schedules and on request. A job is either steps, made
// with msdb's procedures, or a project that has been registered.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jobs/build/build.h"
#include "jobs/project/project.h"
#include "jobs/scheduler/options.h"
#include "session/agent/job_run.h"
#include "session/agent/msdb.h"

namespace kontor::jobs {

using session::agent::JobRun;

class Dispatch;

// Times are in UTC ticks.
struct ScheduleSummary {
  std::string name;
  // A cron line, or words.
  std::string timetable;
  bool is_enabled = true;
  std::optional<std::int64_t> next;
};

struct JobSummary {
  std::string name;
  std::string owner;
  std::string description;
  bool is_enabled = true;
  // Of a project; empty for a job of steps. Its tasks' runs are recorded under `project`.
  std::string folder;
  std::string project;
  Language language = Language::tsql;
  std::string database;
  // Why the project cannot be read, if it cannot.
  std::string problem;
  // Whether its owner is an administrator: see BuildRequest::is_trusted.
  bool is_trusted = false;
  // Whether the login that asks may change it, and so also edit a project's files.
  bool may_change = false;
  std::vector<std::string> steps;
  std::vector<ScheduleSummary> schedules;
  std::optional<std::int64_t> next;
  // Which may be under way.
  std::optional<JobRun> last;
  std::vector<Layer> layers;
};

// For any thread. Each call is for a login, or with an empty one for the administrator, and checks
// its rights: a job that it may not see is error 14262, as is one that does not exist, and one that
// it may only see is error 14525.
class Scheduler {
 public:
  static constexpr int no_such_job = session::agent::no_such_name;
  static constexpr int not_permitted = session::agent::not_permitted;
  // To start one that is running, or to stop one that is not.
  static constexpr int wrong_state = session::agent::wrong_state;

  // The warehouse must be a shared one.
  Scheduler(session::Warehouse& warehouse, SchedulerOptions options);
  // Cancels what is running, and waits for it.
  ~Scheduler();

  // By name.
  std::vector<JobSummary> list(const std::string& login);
  JobSummary find(const std::string& login, const std::string& job);

  // Returns the run's number at once. Of a request, which is for projects only, the folder, the
  // connections and the trust are not the caller's to choose.
  std::int64_t start(const std::string& login, const std::string& job,
                     const std::optional<BuildRequest>& request = {});
  // Returns before the run has ended.
  void stop(const std::string& login, const std::string& job);
  void enable(const std::string& login, const std::string& job, bool is_enabled);
  // Reads a project's files now, and not within the next seconds.
  void reload(const std::string& login, const std::string& job);

  // With the latest first.
  std::vector<JobRun> history(const std::string& login, const std::string& job, int most = 100);
  // It grows while the run is under way.
  std::string log(const std::string& login, const std::string& job, std::int64_t run);

  // Returns once all that is due by the clock has been started, and all that runs has either ended
  // or waits for the clock.
  void settle();

 private:
  std::unique_ptr<Dispatch> dispatch_;
};

}  // namespace kontor::jobs
