#include "jobs/build/task_history.h"

#include <array>

#include "base/format.h"
#include "session/backup.h"
#include "session/sqlite_file.h"
#include "types/calendar.h"

namespace kontor::jobs {
namespace {

constexpr const char* layout = R"(
  PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
  CREATE TABLE IF NOT EXISTS runs (number INTEGER PRIMARY KEY AUTOINCREMENT, project, task, date,
    login, status, started, ended, count, error, log);
  CREATE INDEX IF NOT EXISTS runs_by_date ON runs (project, date, task);
  CREATE TABLE IF NOT EXISTS checks (run, name, subject, date, passed, blocking, finding,
    PRIMARY KEY (subject, name));)";

std::string select_runs(std::string_view rest) {
  return formatted(
      "SELECT number, project, task, date, login, status, started, ended, count, error FROM runs "
      "{}",
      rest);
}

std::vector<TaskRun> runs_of(const std::vector<Row>& rows) {
  std::vector<TaskRun> runs;
  runs.reserve(rows.size());
  for (const Row& row : rows) {
    runs.push_back({row[0].integer(), row[1].text(), row[2].text(), row[3].text(), row[4].text(),
                    static_cast<TaskStatus>(row[5].integer()), row[6].integer(),
                    row[7].is_null() ? std::nullopt : std::optional(row[7].integer()),
                    row[8].integer(), row[9].text()});
  }
  return runs;
}

int number_of(TaskStatus status) { return static_cast<int>(status); }

}  // namespace

class TaskHistory::File : public session::SqliteFile {
 public:
  using SqliteFile::SqliteFile;
};

std::string_view name_of(TaskStatus status) {
  static constexpr auto names =
      std::to_array<std::string_view>({"running", "succeeded", "failed", "cancelled", "blocked"});
  return names.at(static_cast<std::size_t>(status));
}

TaskHistory::TaskHistory(const std::string& folder)
    : file_(std::make_unique<File>(folder + '/' + session::task_history_file, layout)) {}

TaskHistory::~TaskHistory() = default;

void TaskHistory::begin(TaskRun& run) {
  const std::vector<Row> added = file_->execute(
      "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, 0, ?, NULL, 0, '', '') RETURNING number",
      {run.project, run.task, run.date, run.login, run.start});
  run.number = added.empty() ? 0 : added[0][0].integer();
  file_->execute("DELETE FROM runs WHERE number <= ?", {run.number - max_runs});
  file_->execute("UPDATE runs SET log = substr(log, 1, ?) WHERE number = ?",
                 {kept_of_old_logs, run.number - whole_logs});
}

void TaskHistory::end(const TaskRun& run, std::string_view log) {
  file_->execute(
      "UPDATE runs SET status = ?, ended = ?, count = ?, error = ?, log = ? WHERE number = ?",
      {number_of(run.status), run.end, run.rows, run.error, log, run.number});
}

void TaskHistory::add(const CheckResult& result) {
  file_->execute("INSERT OR REPLACE INTO checks VALUES (?, ?, ?, ?, ?, ?, ?)",
                 {result.run, result.name, result.table, result.date, result.has_passed,
                  result.is_blocking, result.finding});
}

void TaskHistory::fail_unfinished(std::string_view project) {
  file_->execute(
      "UPDATE runs SET status = ?, error = 'The process ended while the task ran.' WHERE project = "
      "? AND status = 0",
      {number_of(TaskStatus::failed), project});
}

std::vector<TaskRun> TaskHistory::grid(std::string_view project, int dates) {
  return runs_of(file_->execute(
      select_runs("WHERE number IN (SELECT max(number) FROM runs WHERE project = ?1 AND date IN"
                  " (SELECT DISTINCT date FROM runs WHERE project = ?1 ORDER BY date DESC LIMIT ?2)"
                  " GROUP BY date, task) ORDER BY date, task")
          .c_str(),
      {project, dates}));
}

std::vector<TaskRun> TaskHistory::runs(std::string_view project, std::string_view task,
                                       std::string_view date) {
  return runs_of(file_->execute(select_runs("WHERE project = ? AND ?2 IN ('', task) AND ?3 IN ('', "
                                            "date) ORDER BY number DESC LIMIT 1000")
                                    .c_str(),
                                {project, task, date}));
}

std::optional<TaskRun> TaskHistory::run(std::int64_t number) {
  const std::vector<TaskRun> found =
      runs_of(file_->execute(select_runs("WHERE number = ?").c_str(), {number}));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::string TaskHistory::log(std::int64_t number) {
  const std::vector<Row> found = file_->execute("SELECT log FROM runs WHERE number = ?", {number});
  return found.empty() ? "" : found[0][0].text();
}

std::vector<CheckResult> TaskHistory::checks(std::string_view table) {
  std::vector<CheckResult> results;
  for (const Row& row :
       file_->execute("SELECT * FROM checks WHERE subject = ? ORDER BY name", {table})) {
    results.push_back({row[0].integer(), row[1].text(), row[2].text(), row[3].text(),
                       row[4].integer() != 0, row[5].integer() != 0, row[6].text()});
  }
  return results;
}

}  // namespace kontor::jobs
