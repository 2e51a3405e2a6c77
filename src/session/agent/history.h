// What became of jobs' runs, and how far each schedule has been followed: a file of its own in the
// warehouse's folder, which no rollback touches. Jobs go by their uid, and times are in UTC ticks.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "session/agent/job_run.h"
#include "session/sqlite_file.h"

namespace kontor::session::agent {

// One attempt at a step. Step 0 stands for the job's outcome.
struct StepRun {
  std::int64_t number = 0;
  std::int64_t run = 0;
  std::string job;
  int step = 0;
  std::string name;
  Outcome outcome = Outcome::failed;
  std::int64_t start = 0;
  std::int64_t end = 0;
  int retries = 0;
  int error_number = 0;
  int severity = 0;
  std::string message;
};

// For any thread. No call that writes fails.
class History {
 public:
  // Of one job. The oldest make room.
  static constexpr int max_runs = 1'000;
  static constexpr int max_logs = 100;
  // Of all jobs together.
  static constexpr int max_steps = 100'000;
  // In UTF-16 code units.
  static constexpr int max_message = 4'000;

  // Without a scheduler, the runs that have no end were interrupted.
  History(const std::string& folder, bool has_scheduler);

  // Gives it its number.
  void begin(JobRun& run);
  void update(const JobRun& run);
  void add(const StepRun& step);
  void add_to_log(std::int64_t run, std::string_view text);
  // Removes the runs that ended before that time.
  void purge(const std::string& job, std::int64_t before);
  // Removes all that is known of it.
  void forget(const std::string& job);

  // With the latest first.
  std::vector<JobRun> runs(const std::string& job, int most);
  std::optional<JobRun> last_run(const std::string& job);
  // Throws unless the job has it.
  JobRun run(const std::string& job, std::int64_t number);
  std::vector<JobRun> unfinished();
  // With the earliest first.
  std::vector<StepRun> steps(const std::string& job);
  // The last attempt at each step, by its number.
  std::map<int, StepRun> last_steps(const std::string& job);
  std::string log(std::int64_t run);
  std::vector<std::string> jobs();

  // A mark says up to when a schedule has been dealt with. It is on the disk when this returns.
  void set_mark(const std::string& job, const std::string& schedule,
                std::optional<std::int64_t> time);
  std::map<std::string, std::int64_t> marks(const std::string& job);

  static void copy(const std::string& folder, const std::string& to_folder);

 private:
  std::vector<JobRun> runs_in(const std::vector<Row>& rows) const;

  SqliteFile file_;
  bool has_scheduler_;
};

}  // namespace kontor::session::agent
