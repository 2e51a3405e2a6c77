#include "session/sqlite_file.h"

#include <filesystem>

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

namespace kontor::session {
namespace {

constexpr int patience_in_milliseconds = 5'000;

constexpr const char* setup =
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;";

// SQLite would make it readable by all.
void make_private(const std::string& file) {
  const int made = open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (made >= 0) close(made);
}

void bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  if (value.is_text()) {
    sqlite3_bind_text64(statement, index, value.text().data(), value.text().size(), nullptr,
                        SQLITE_UTF8);
  } else if (!value.is_null()) {
    sqlite3_bind_int64(statement, index, value.integer());
  }
}

}  // namespace

SqliteFile::SqliteFile(const std::string& path, const char* layout)
    : database_(nullptr, sqlite3_close) {
  make_private(path);
  sqlite3* opened = nullptr;
  sqlite3_open(path.c_str(), &opened);
  database_.reset(opened);
  sqlite3_busy_timeout(opened, patience_in_milliseconds);
  for (const char* script : {setup, layout})
    sqlite3_exec(opened, script, nullptr, nullptr, nullptr);
}

std::vector<Row> SqliteFile::execute(const char* sql, std::initializer_list<Value> values) {
  // Statements of one connection that overlap would commit only together.
  const std::scoped_lock lock(mutex_);
  sqlite3_stmt* statement = nullptr;
  std::vector<Row> rows;
  if (sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) return rows;
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owned(statement, sqlite3_finalize);
  int index = 0;
  for (const Value& value : values) bind_value(statement, ++index, value);
  while (sqlite3_step(statement) == SQLITE_ROW) {
    Row& row = rows.emplace_back(sqlite3_column_count(statement));
    for (int i = 0; i < std::ssize(row); ++i) {
      const int type = sqlite3_column_type(statement, i);
      if (type == SQLITE_INTEGER) row[i] = sqlite3_column_int64(statement, i);
      if (type != SQLITE_TEXT) continue;
      const unsigned char* text = sqlite3_column_text(statement, i);
      row[i] = std::string(text, text + sqlite3_column_bytes(statement, i));
    }
  }
  return rows;
}

void SqliteFile::copy(const std::string& path, const std::string& to_path) {
  if (!std::filesystem::exists(path)) return;
  make_private(to_path);
  SqliteFile(path, "").execute("VACUUM INTO ?", {to_path});
}

}  // namespace kontor::session
