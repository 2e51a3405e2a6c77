#include "session/package_history.h"

#include <array>
#include <filesystem>

#include "base/text.h"
#include "types/calendar.h"

namespace kontor::session {
namespace {

constexpr const char* layout = R"(
  CREATE TABLE IF NOT EXISTS runs (run INTEGER PRIMARY KEY AUTOINCREMENT, id, package, file, login,
    status, started, ended, process);
  CREATE TABLE IF NOT EXISTS steps (run REFERENCES runs ON DELETE CASCADE, step, path, kind, status,
    started, ended, PRIMARY KEY (run, step));
  CREATE TABLE IF NOT EXISTS counts (run REFERENCES runs ON DELETE CASCADE, step, path, count);
  CREATE TABLE IF NOT EXISTS messages (run REFERENCES runs ON DELETE CASCADE, step, time, source,
    event, number, text);
  CREATE INDEX IF NOT EXISTS counts_by_run ON counts (run);
  CREATE INDEX IF NOT EXISTS messages_by_run ON messages (run);)";

// One process has the warehouse at a time, so what another has left running was cut off.
constexpr std::array lists{
    "SELECT login, started, run, id, package, file, login,"
    " iif(ended IS NULL AND process <> ?1, 'interrupted', status), started, ended FROM runs"
    " WHERE run BETWEEN ?2 AND ?3 ORDER BY run",
    "SELECT login, r.started, run, step, path, kind,"
    " iif(s.ended IS NULL AND process <> ?1, 'interrupted', s.status), s.started, s.ended"
    " FROM steps s JOIN runs r USING (run) WHERE run BETWEEN ?2 AND ?3 ORDER BY run, step",
    "SELECT login, started, run, step, path, count FROM counts JOIN runs USING (run)"
    " WHERE run BETWEEN ?2 AND ?3 ORDER BY counts.rowid",
    "SELECT login, started, run, nullif(step, 0), time, source, event, number, text"
    " FROM messages JOIN runs USING (run) WHERE run BETWEEN ?2 AND ?3 ORDER BY messages.rowid"};

// A process's number may come again.
std::int64_t this_process() {
  static const std::int64_t first_asked = current_time().utc_ticks;
  return first_asked;
}

std::int64_t now() { return current_time().local_ticks(); }

std::string file_in(const std::string& folder) { return folder + "/package-runs.sqlite"; }

std::string_view cut(std::string_view text) { return utf16_prefix(text, PackageHistory::max_text); }

}  // namespace

PackageHistory::PackageHistory(const std::string& folder) : file_(file_in(folder), layout) {}

void PackageHistory::begin_run(std::string_view package, std::string_view file,
                               std::string_view login, std::string_view id) {
  const std::vector<Row> made = file_.execute(
      "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, 'running', ?, NULL, ?) RETURNING run",
      {id, cut(package), cut(file), login, now(), this_process()});
  run_ = made.empty() ? 0 : made[0][0].integer();
  file_.execute("DELETE FROM runs WHERE run <= ?", {run_ - max_runs});
}

void PackageHistory::end_run(std::string_view status) {
  file_.execute("UPDATE steps SET status = ?, ended = ? WHERE run = ? AND ended IS NULL",
                {status, now(), run_});
  file_.execute("UPDATE runs SET status = ?, ended = ? WHERE run = ?", {status, now(), run_});
}

void PackageHistory::begin_step(std::int64_t step, std::string_view path, std::string_view kind) {
  if (entries_ == max_entries) return;
  ++entries_;
  file_.execute("INSERT INTO steps VALUES (?, ?, ?, ?, 'running', ?, NULL)",
                {run_, step, cut(path), cut(kind), now()});
}

void PackageHistory::end_step(std::int64_t step, std::string_view status) {
  file_.execute("UPDATE steps SET status = ?, ended = ? WHERE run = ? AND step = ?",
                {status, now(), run_, step});
}

void PackageHistory::add_rows(std::int64_t step, std::string_view path, std::int64_t rows) {
  if (entries_ == max_entries) return;
  ++entries_;
  file_.execute("INSERT INTO counts VALUES (?, ?, ?, ?)", {run_, step, cut(path), rows});
}

void PackageHistory::add_message(std::int64_t step, std::string_view source, std::string_view event,
                                 int number, std::string_view text) {
  int& count = event == "OnError" ? errors_ : entries_;
  if (count == max_entries) return;
  ++count;
  file_.execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)",
                {run_, step, now(), cut(source), cut(event), number, cut(text)});
}

std::vector<Row> PackageHistory::read(const std::string& folder, List list, std::int64_t run) {
  if (!std::filesystem::exists(file_in(folder))) return {};
  return PackageHistory(folder).file_.execute(lists.at(static_cast<std::size_t>(list)),
                                              {this_process(), run, run != 0 ? run : INT64_MAX});
}

void PackageHistory::copy(const std::string& folder, const std::string& to_folder) {
  SqliteFile::copy(file_in(folder), file_in(to_folder));
}

}  // namespace kontor::session
