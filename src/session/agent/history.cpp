#include "session/agent/history.h"

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "session/agent/msdb.h"

namespace kontor::session::agent {
namespace {

constexpr const char* layout = R"(
  CREATE TABLE IF NOT EXISTS runs (run INTEGER PRIMARY KEY AUTOINCREMENT, job, cause, started_by, due,
    dates, outcome, started, ended, step, message);
  CREATE TABLE IF NOT EXISTS steps (number INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER REFERENCES runs ON DELETE CASCADE, job, step, name, outcome, started, ended, retries,
    error_number, severity, message);
  CREATE TABLE IF NOT EXISTS logs (run INTEGER REFERENCES runs ON DELETE CASCADE, text);
  CREATE TABLE IF NOT EXISTS marks (job, schedule, time, PRIMARY KEY (job, schedule));
  CREATE INDEX IF NOT EXISTS runs_by_job ON runs (job, run);
  CREATE INDEX IF NOT EXISTS steps_by_run ON steps (run);
  CREATE INDEX IF NOT EXISTS steps_by_job ON steps (job, step);
  CREATE INDEX IF NOT EXISTS logs_by_run ON logs (run);)";

std::string file_in(const std::string& folder) { return folder + "/job-runs.sqlite"; }

std::optional<std::int64_t> time_in(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(value.integer());
}

int int_in(const Value& value) { return static_cast<int>(value.integer()); }

StepRun step_in(const Row& row) {
  return {row[0].integer(), row[1].integer(), row[2].text(),
          int_in(row[3]),   row[4].text(),    static_cast<Outcome>(row[5].integer()),
          row[6].integer(), row[7].integer(), int_in(row[8]),
          int_in(row[9]),   int_in(row[10]),  row[11].text()};
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  static constexpr std::array names{"failed",    "succeeded", "retried",
                                    "cancelled", "running",   "interrupted"};
  return names.at(static_cast<std::size_t>(outcome));
}

std::string_view name_of(Cause cause) {
  static constexpr std::array names{"schedule", "catch-up", "request", "server start", "idle"};
  return names.at(static_cast<std::size_t>(cause));
}

History::History(const std::string& folder, bool has_scheduler)
    : file_(file_in(folder), layout), has_scheduler_(has_scheduler) {}

void History::begin(JobRun& run) {
  const std::vector<Row> made = file_.execute(
      "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, 0, '') RETURNING run",
      {run.job, static_cast<int>(run.cause), run.started_by, run.due, run.dates,
       static_cast<int>(run.outcome), run.start});
  run.number = made.empty() ? 0 : made[0][0].integer();
  file_.execute(
      "DELETE FROM runs WHERE run IN (SELECT run FROM runs WHERE job = ? ORDER BY run DESC LIMIT "
      "-1 OFFSET ?)",
      {run.job, max_runs});
  file_.execute(
      "DELETE FROM logs WHERE run = (SELECT run FROM runs WHERE job = ? ORDER BY run DESC LIMIT 1 "
      "OFFSET ?)",
      {run.job, max_logs});
}

void History::update(const JobRun& run) {
  file_.execute("UPDATE runs SET outcome = ?, ended = ?, step = ?, message = ? WHERE run = ?",
                {static_cast<int>(run.outcome), run.end, run.step,
                 utf16_prefix(run.message, max_message), run.number});
}

void History::add(const StepRun& step) {
  file_.execute("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                {step.run, step.job, step.step, step.name, static_cast<int>(step.outcome),
                 step.start, step.end, step.retries, step.error_number, step.severity,
                 utf16_prefix(step.message, max_message)});
  file_.execute("DELETE FROM steps WHERE number <= (SELECT max(number) FROM steps) - ?",
                {max_steps});
}

void History::add_to_log(std::int64_t run, std::string_view text) {
  file_.execute("INSERT INTO logs VALUES (?, ?)", {run, text});
}

void History::purge(const std::string& job, std::int64_t before) {
  file_.execute("DELETE FROM runs WHERE job = ? AND ended < ?", {job, before});
}

void History::forget(const std::string& job) {
  file_.execute("DELETE FROM runs WHERE job = ?", {job});
  file_.execute("DELETE FROM marks WHERE job = ?", {job});
}

std::vector<JobRun> History::runs_in(const std::vector<Row>& rows) const {
  std::vector<JobRun> runs;
  for (const Row& row : rows) {
    JobRun& run = runs.emplace_back(
        JobRun{row[0].integer(), row[1].text(), static_cast<Cause>(row[2].integer()), row[3].text(),
               time_in(row[4]), row[5].text(), static_cast<Outcome>(row[6].integer()),
               row[7].integer(), time_in(row[8]), int_in(row[9]), row[10].text()});
    if (!run.end && !has_scheduler_) run.outcome = Outcome::interrupted;
  }
  return runs;
}

std::vector<JobRun> History::runs(const std::string& job, int most) {
  return runs_in(
      file_.execute("SELECT * FROM runs WHERE job = ? ORDER BY run DESC LIMIT ?", {job, most}));
}

std::optional<JobRun> History::last_run(const std::string& job) {
  const std::vector<JobRun> last = runs(job, 1);
  return last.empty() ? std::nullopt : std::optional(last[0]);
}

JobRun History::run(const std::string& job, std::int64_t number) {
  const std::vector<JobRun> found =
      runs_in(file_.execute("SELECT * FROM runs WHERE job = ? AND run = ?", {job, number}));
  if (found.empty()) throw Error(no_such_name, "The job has no run {}.", number);
  return found[0];
}

std::vector<JobRun> History::unfinished() {
  return runs_in(file_.execute("SELECT * FROM runs WHERE ended IS NULL"));
}

std::vector<StepRun> History::steps(const std::string& job) {
  std::vector<StepRun> steps;
  for (const Row& row : file_.execute("SELECT * FROM steps WHERE job = ? ORDER BY number", {job}))
    steps.push_back(step_in(row));
  return steps;
}

std::map<int, StepRun> History::last_steps(const std::string& job) {
  std::map<int, StepRun> steps;
  for (const Row& row : file_.execute("SELECT * FROM steps WHERE number IN (SELECT max(number) "
                                      "FROM steps WHERE job = ? GROUP BY step)",
                                      {job}))
    steps.emplace(int_in(row[3]), step_in(row));
  return steps;
}

std::string History::log(std::int64_t run) {
  std::string text;
  for (const Row& row : file_.execute("SELECT text FROM logs WHERE run = ? ORDER BY rowid", {run}))
    text += row[0].text();
  return text;
}

std::vector<std::string> History::jobs() {
  std::vector<std::string> jobs;
  for (const Row& row : file_.execute("SELECT job FROM runs UNION SELECT job FROM marks"))
    jobs.push_back(row[0].text());
  return jobs;
}

void History::set_mark(const std::string& job, const std::string& schedule,
                       std::optional<std::int64_t> time) {
  // A mark that a power cut took back would run a job twice.
  file_.execute("PRAGMA synchronous = FULL");
  time ? file_.execute("REPLACE INTO marks VALUES (?, ?, ?)", {job, schedule, time})
       : file_.execute("DELETE FROM marks WHERE job = ? AND schedule = ?", {job, schedule});
  file_.execute("PRAGMA synchronous = NORMAL");
}

std::map<std::string, std::int64_t> History::marks(const std::string& job) {
  std::map<std::string, std::int64_t> marks;
  for (const Row& row : file_.execute("SELECT schedule, time FROM marks WHERE job = ?", {job}))
    marks.emplace(row[0].text(), row[1].integer());
  return marks;
}

void History::copy(const std::string& folder, const std::string& to_folder) {
  SqliteFile::copy(file_in(folder), file_in(to_folder));
}

}  // namespace kontor::session::agent
