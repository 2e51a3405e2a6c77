// What became of each attempt at a task, for people to read. It is a file of its own in the
// warehouse's folder, which no rollback touches; whether a task is skipped never rests on it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kontor::jobs {

// The numbers are stored: add only at the end.
enum class TaskStatus : std::uint8_t { running, succeeded, failed, cancelled, blocked };
std::string_view name_of(TaskStatus status);

struct TaskRun {
  std::int64_t number = 0;
  std::string project;
  std::string task;
  // As business_time_text() gives it.
  std::string date;
  std::string login;
  TaskStatus status = TaskStatus::running;
  // In UTC ticks.
  std::int64_t start = 0;
  std::optional<std::int64_t> end;
  std::int64_t rows = 0;
  std::string error;
};

struct CheckResult {
  // The run of the task after which it was made.
  std::int64_t run = 0;
  std::string name;
  // As database.schema.name in lower case.
  std::string table;
  std::string date;
  bool has_passed = true;
  bool is_blocking = true;
  // What was found, with the first failing rows.
  std::string finding;
};

// For any thread. No call that writes fails.
class TaskHistory {
 public:
  // The oldest runs make room.
  static constexpr int max_runs = 200'000;
  static constexpr std::size_t max_log_bytes = 256 << 10;
  // Of the runs before the last so many, only the start of the log stays.
  static constexpr int whole_logs = 5'000;
  static constexpr int kept_of_old_logs = 2'000;

  explicit TaskHistory(const std::string& folder);
  ~TaskHistory();

  // Gives it its number.
  void begin(TaskRun& run);
  void end(const TaskRun& run, std::string_view log);
  void add(const CheckResult& result);
  // Fails the project's runs that a killed process left running.
  void fail_unfinished(std::string_view project);

  // The last run of each task and date, on the project's most recent dates.
  std::vector<TaskRun> grid(std::string_view project, int dates);
  // The last thousand, with the latest first. An empty task or date stands for any.
  std::vector<TaskRun> runs(std::string_view project, std::string_view task, std::string_view date);
  std::optional<TaskRun> run(std::int64_t number);
  std::string log(std::int64_t number);
  // The last result of each of the table's checks.
  std::vector<CheckResult> checks(std::string_view table);

 private:
  class File;
  std::unique_ptr<File> file_;
};

}  // namespace kontor::jobs
