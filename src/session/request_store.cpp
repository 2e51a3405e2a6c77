#include "session/request_store.h"

#include <algorithm>
#include <cstdio>
#include <map>

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "types/calendar.h"

namespace kontor::session {
namespace {

// One process has the warehouse at a time, so the exclusive lock costs nothing and saves a file.
constexpr const char* setup = R"(
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA synchronous = OFF;
  PRAGMA journal_mode = WAL;
  PRAGMA journal_size_limit = 4194304;
  CREATE TABLE IF NOT EXISTS requests (number INTEGER PRIMARY KEY, status, session, login,
    database_id, label, resource_class, start_time, end_time, error_number, error_message, command);
  CREATE INDEX IF NOT EXISTS running ON requests (number) WHERE status = 0;
  CREATE TABLE IF NOT EXISTS files (request, position, location, length, bytes_read, status,
    start_time, end_time, PRIMARY KEY (request, position)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS rejects (request, location, line, column_name, value, reason);
  CREATE INDEX IF NOT EXISTS rejects_by_request ON rejects (request);
  CREATE TABLE IF NOT EXISTS sessions (id INTEGER PRIMARY KEY, login, start_time, requests,
    last_request);
  UPDATE requests SET status = 2, error_number = 596,
    error_message = 'The process ended while the request was running.' WHERE status = 0;
)";

// A number, or text that it does not own. The conversions are implicit so that parameters can be
// written as a list.
class Binding {
 public:
  Binding(std::int64_t number) : number_(number) {}
  Binding(const std::string& text) : text_(&text) {}
  Binding(const std::optional<std::string>& text) : text_(text ? &*text : nullptr) {}

  int bind(sqlite3_stmt* statement, int index) const {
    if (number_) return sqlite3_bind_int64(statement, index, *number_);
    if (text_ == nullptr) return sqlite3_bind_null(statement, index);
    return sqlite3_bind_text64(statement, index, text_->data(), text_->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }

 private:
  std::optional<std::int64_t> number_;
  const std::string* text_ = nullptr;
};

// The current row of a query, read from left to right.
class Record {
 public:
  explicit Record(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t integer() { return sqlite3_column_int64(statement_, next_++); }
  int small() { return sqlite3_column_int(statement_, next_++); }
  std::optional<std::string> text() {
    const unsigned char* start = sqlite3_column_text(statement_, next_);
    const int size = sqlite3_column_bytes(statement_, next_++);
    if (start == nullptr) return std::nullopt;
    return std::string(start, start + size);
  }
  std::optional<std::int64_t> time() {
    const std::int64_t ticks = integer();
    return ticks > 0 && ticks <= last_tick ? std::optional(ticks) : std::nullopt;
  }
  template <typename Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(std::clamp(small(), 0, static_cast<int>(last)));
  }

 private:
  sqlite3_stmt* statement_;
  int next_ = 0;
};

}  // namespace

class RequestStore::Database {
 public:
  explicit Database(const std::string& path) {
    // SQLite gives its other files the permissions of this one.
    const int file = ::open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) ::close(file);
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
    connection_.reset(opened);
    check(code);
    check(sqlite3_exec(opened, setup, nullptr, nullptr, nullptr));
  }

  void try_copy(const std::string& path) {
    const std::unique_ptr<char, decltype(&sqlite3_free)> sql(
        sqlite3_mprintf("VACUUM INTO %Q", path.c_str()), sqlite3_free);
    if (sqlite3_exec(connection_.get(), sql.get(), nullptr, nullptr, nullptr) != SQLITE_OK)
      unlink(path.c_str());
  }

  // `sql` is a literal, by whose address the prepared statement is found again.
  void run(const char* sql, std::initializer_list<Binding> parameters = {},
           const std::function<void(Record)>& read = {}) {
    Statement& statement = statements_[sql];
    if (!statement) {
      sqlite3_stmt* prepared = nullptr;
      check(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr));
      statement.reset(prepared);
    }
    int index = 0;
    for (const Binding& parameter : parameters) check(parameter.bind(statement.get(), ++index));
    while (sqlite3_step(statement.get()) == SQLITE_ROW) read(Record(statement.get()));
    check(sqlite3_reset(statement.get()));
  }

  std::int64_t number(const char* sql) {
    std::int64_t result = 0;
    run(sql, {}, [&](Record record) { result = record.integer(); });
    return result;
  }

  void trim() {
    run("DELETE FROM sessions WHERE id <= (SELECT max(id) FROM sessions) - ?",
        {RequestLog::max_entries});
    const std::int64_t last = number("SELECT max(number) FROM requests");
    std::int64_t first =
        std::max(number("SELECT min(number) FROM requests"), last - RequestLog::max_entries + 1);
    for (;; first += 1 + (last - first) / 16) {
      run("DELETE FROM requests WHERE number < ?", {first});
      run("DELETE FROM files WHERE request < ?", {first});
      run("DELETE FROM rejects WHERE request < ?", {first});
      const std::int64_t pages = number("PRAGMA page_count") - number("PRAGMA freelist_count");
      if (first >= last || pages * number("PRAGMA page_size") <= RequestLog::max_bytes) return;
    }
  }

 private:
  struct Closer {
    void operator()(sqlite3* connection) const { sqlite3_close(connection); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Closer>;

  // The error has SQLite's number, and never leaves this file.
  static void check(int code) {
    if (code != SQLITE_OK) throw Error(code, "{}", sqlite3_errstr(code));
  }

  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<const char*, Statement> statements_;
};

RequestStore::RequestStore(std::string path) : path_(std::move(path)) {}

RequestStore::~RequestStore() = default;

void RequestStore::use(const std::function<void(Database&)>& work) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    try {
      if (!database_) database_ = std::make_unique<Database>(path_);
      return work(*database_);
    } catch (const Error& error) {
      database_.reset();
      // These say nothing against the file, which keeps what it has.
      if (error.number == SQLITE_FULL || error.number == SQLITE_IOERR ||
          error.number == SQLITE_NOMEM) {
        return;
      }
      std::remove(path_.c_str());
      std::remove((path_ + "-wal").c_str());
    }
  }
}

void RequestStore::write(const LogEntries& entries) {
  use([&](Database& database) {
    database.run("BEGIN");
    for (const LoggedRequest& r : entries.requests) {
      database.run("INSERT OR REPLACE INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   {r.number, static_cast<int>(r.status), r.session_id, r.login, r.database_id,
                    r.label, r.resource_class, r.start_time, r.end_time.value_or(0), r.error_number,
                    r.error_message, r.command});
    }
    for (const LoggedFile& f : entries.files) {
      database.run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                   {f.request, f.index, f.location, static_cast<std::int64_t>(f.length),
                    static_cast<std::int64_t>(f.bytes_read), static_cast<int>(f.status),
                    f.start_time.value_or(0), f.end_time.value_or(0)});
    }
    for (const LoggedReject& r : entries.rejects) {
      database.run(
          "INSERT INTO rejects VALUES (?, ?, ?, ?, ?, ?)",
          {r.request, r.location, static_cast<std::int64_t>(r.line), r.column, r.value, r.reason});
    }
    for (const LoggedSession& s : entries.sessions) {
      database.run(
          "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET "
          "login = iif(login = '', ?2, login), requests = requests + ?4, last_request = ?5",
          {s.id, s.login, s.start_time, s.requests, s.last_request});
    }
    database.trim();
    database.run("COMMIT");
  });
}

void RequestStore::copy_to(const std::string& path) {
  // A copy that fails says nothing about the log, which must not be started afresh for it.
  use([&](Database& database) { database.try_copy(path); });
}

std::vector<LoggedRequest> RequestStore::requests() {
  std::vector<LoggedRequest> all;
  use([&](Database& database) {
    all.clear();
    database.run("SELECT * FROM requests ORDER BY number", {}, [&](Record record) {
      LoggedRequest& request = all.emplace_back();
      request.number = record.integer();
      request.status = record.up_to(RequestStatus::cancelled);
      request.session_id = record.small();
      request.login = record.text().value_or("");
      request.database_id = record.small();
      request.label = record.text();
      request.resource_class = record.text().value_or("");
      request.start_time = record.time().value_or(0);
      request.end_time = record.time();
      request.error_number = record.small();
      request.error_message = record.text().value_or("");
      request.command = record.text().value_or("");
    });
  });
  return all;
}

std::vector<LoggedFile> RequestStore::files() {
  std::vector<LoggedFile> all;
  use([&](Database& database) {
    all.clear();
    database.run("SELECT * FROM files ORDER BY request, position", {}, [&](Record record) {
      LoggedFile& file = all.emplace_back();
      file.request = record.integer();
      file.index = record.small();
      file.location = record.text().value_or("");
      file.length = static_cast<std::uint64_t>(record.integer());
      file.bytes_read = static_cast<std::uint64_t>(record.integer());
      file.status = record.up_to(files::FileStatus::aborted);
      file.start_time = record.time();
      file.end_time = record.time();
    });
  });
  return all;
}

std::map<std::int64_t, std::int64_t> RequestStore::reject_counts() {
  std::map<std::int64_t, std::int64_t> counts;
  use([&](Database& database) {
    database.run("SELECT request, count(*) FROM rejects GROUP BY request", {}, [&](Record record) {
      const std::int64_t request = record.integer();
      counts[request] = record.integer();
    });
  });
  return counts;
}

std::vector<LoggedReject> RequestStore::rejects(std::int64_t request) {
  std::vector<LoggedReject> all;
  use([&](Database& database) {
    all.clear();
    database.run(
        "SELECT * FROM rejects WHERE request BETWEEN ? AND ? ORDER BY request, rowid",
        {request, request != 0 ? request : INT64_MAX}, [&](Record record) {
          const std::int64_t number = record.integer();
          all.push_back(
              {{record.text().value_or(""), static_cast<std::uint64_t>(record.integer()),
                record.text().value_or(""), record.text().value_or(""), record.text().value_or("")},
               number});
        });
  });
  return all;
}

std::vector<LoggedSession> RequestStore::sessions() {
  std::vector<LoggedSession> all;
  use([&](Database& database) {
    all.clear();
    database.run("SELECT * FROM sessions ORDER BY id", {}, [&](Record record) {
      all.push_back({record.small(), record.text().value_or(""), record.time().value_or(0),
                     record.integer(), record.integer()});
    });
  });
  return all;
}

std::int64_t RequestStore::last_request() {
  std::int64_t last = 0;
  use([&](Database& database) { last = database.number("SELECT max(number) FROM requests"); });
  return last;
}

int RequestStore::last_session() {
  std::int64_t last = 0;
  use([&](Database& database) { last = database.number("SELECT max(id) FROM sessions"); });
  return static_cast<int>(last);
}

}  // namespace kontor::session
