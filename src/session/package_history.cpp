#include "session/package_history.h"

#include <array>
#include <filesystem>

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/text.h"
#include "types/calendar.h"

namespace kontor::session {
namespace {

constexpr int patience_in_milliseconds = 5'000;

constexpr const char* layout = R"(
  PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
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

// SQLite would make it readable by all.
void make_private(const std::string& file) {
  const int made = open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (made >= 0) close(made);
}

}  // namespace

PackageHistory::PackageHistory(const std::string& folder) : database_(nullptr, sqlite3_close) {
  make_private(file_in(folder));
  sqlite3* opened = nullptr;
  sqlite3_open(file_in(folder).c_str(), &opened);
  database_.reset(opened);
  sqlite3_busy_timeout(opened, patience_in_milliseconds);
  sqlite3_exec(opened, layout, nullptr, nullptr, nullptr);
}

std::vector<Row> PackageHistory::execute(const char* sql, std::initializer_list<Field> values) {
  sqlite3_stmt* statement = nullptr;
  std::vector<Row> rows;
  if (sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) return rows;
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owned(statement, sqlite3_finalize);
  int index = 0;
  for (const Field& value : values) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      sqlite3_bind_int64(statement, ++index, *number);
    } else {
      const std::string_view text = utf16_prefix(std::get<std::string_view>(value), max_text);
      sqlite3_bind_text(statement, ++index, text.empty() ? "" : text.data(),
                        static_cast<int>(text.size()), nullptr);
    }
  }
  while (sqlite3_step(statement) == SQLITE_ROW) {
    Row& row = rows.emplace_back(sqlite3_column_count(statement));
    for (int i = 0; i < std::ssize(row); ++i) {
      const int type = sqlite3_column_type(statement, i);
      if (type == SQLITE_INTEGER) row[i] = sqlite3_column_int64(statement, i);
      if (type == SQLITE_TEXT)
        row[i] = reinterpret_cast<const char*>(sqlite3_column_text(statement, i));
    }
  }
  return rows;
}

void PackageHistory::begin_run(std::string_view package, std::string_view file,
                               std::string_view login, std::string_view id) {
  const std::vector<Row> made =
      execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, 'running', ?, NULL, ?) RETURNING run",
              {id, package, file, login, now(), this_process()});
  run_ = made.empty() ? 0 : made[0][0].integer();
  execute("DELETE FROM runs WHERE run <= ?", {run_ - max_runs});
}

void PackageHistory::end_run(std::string_view status) {
  execute("UPDATE steps SET status = ?, ended = ? WHERE run = ? AND ended IS NULL",
          {status, now(), run_});
  execute("UPDATE runs SET status = ?, ended = ? WHERE run = ?", {status, now(), run_});
}

void PackageHistory::begin_step(std::int64_t step, std::string_view path, std::string_view kind) {
  if (entries_ == max_entries) return;
  ++entries_;
  execute("INSERT INTO steps VALUES (?, ?, ?, ?, 'running', ?, NULL)",
          {run_, step, path, kind, now()});
}

void PackageHistory::end_step(std::int64_t step, std::string_view status) {
  execute("UPDATE steps SET status = ?, ended = ? WHERE run = ? AND step = ?",
          {status, now(), run_, step});
}

void PackageHistory::add_rows(std::int64_t step, std::string_view path, std::int64_t rows) {
  if (entries_ == max_entries) return;
  ++entries_;
  execute("INSERT INTO counts VALUES (?, ?, ?, ?)", {run_, step, path, rows});
}

void PackageHistory::add_message(std::int64_t step, std::string_view source, std::string_view event,
                                 int number, std::string_view text) {
  int& count = event == "OnError" ? errors_ : entries_;
  if (count == max_entries) return;
  ++count;
  execute("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)",
          {run_, step, now(), source, event, number, text});
}

std::vector<Row> PackageHistory::read(const std::string& folder, List list, std::int64_t run) {
  if (!std::filesystem::exists(file_in(folder))) return {};
  return PackageHistory(folder).execute(lists.at(static_cast<std::size_t>(list)),
                                        {this_process(), run, run != 0 ? run : INT64_MAX});
}

void PackageHistory::copy(const std::string& folder, const std::string& to_folder) {
  if (!std::filesystem::exists(file_in(folder))) return;
  const std::string file = file_in(to_folder);
  make_private(file);
  PackageHistory(folder).execute("VACUUM INTO ?", {file});
}

}  // namespace kontor::session
