// The most recent requests, with the files they read and the rows they rejected. It lies outside
// all transactions and outlives the process. Writing an entry costs microseconds, and never fails a
// statement.
//
// Entries reach the disk in batches, so a process that is killed loses the requests that began in
// its last tenth of a second. Those that it leaves running have failed when the log is next opened.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "files/load_progress.h"

namespace kontor::session {

struct Request {
  int session_id = 0;
  std::string login;
  int database_id = 0;
  // With its secrets masked.
  std::string command;
  std::optional<std::string> label;
  std::string resource_class;
};

// The numbers are stored: add only at the end.
enum class RequestStatus : std::uint8_t { running, completed, failed, cancelled };

// The times of all that is logged are local, in ticks.
struct LoggedRequest : Request {
  std::int64_t number = 0;
  RequestStatus status = RequestStatus::running;
  std::int64_t start_time = 0;
  // Empty too for a request whose process died.
  std::optional<std::int64_t> end_time;
  int error_number = 0;
  std::string error_message;
};

struct LoggedFile : files::FileProgress {
  std::int64_t request = 0;
  // From 0 in each request.
  int index = 0;
};

struct LoggedReject : files::Reject {
  std::int64_t request = 0;
};

struct LoggedSession {
  int id = 0;
  // Empty until its first request.
  std::string login;
  std::int64_t start_time = 0;
  std::int64_t requests = 0;
  std::int64_t last_request = 0;
};

class RequestLog {
 public:
  // The oldest entries make room once there are more requests, sessions or bytes than these.
  static constexpr int max_entries = 10'000;
  static constexpr std::int64_t max_bytes = 64 << 20;
  // What one request may keep: the start of its command, in UTF-16 code units, and its first files.
  static constexpr std::size_t max_command = 1'000'000;
  static constexpr std::size_t max_files = 100'000;

  explicit RequestLog(const std::string& folder);
  ~RequestLog();

  // A number that no recent session has had.
  int begin_session();
  // Returns where the request is to record what it reads, which has its number.
  std::shared_ptr<files::LoadProgress> begin(const Request& request);
  // `error` is null for a request that completed.
  void end(const files::LoadProgress& load, const Error* error);
  // Into another warehouse's folder.
  void copy_to(const std::string& folder);

  // Each with the oldest first. A file that a request read several times is listed once, and those
  // of running requests are as they stand.
  std::vector<LoggedRequest> requests();
  std::vector<LoggedFile> files();
  std::vector<LoggedReject> rejects();
  std::vector<LoggedSession> sessions();
  // These two cover running requests too. The counts, by request, are of the rows that are kept.
  std::vector<files::Reject> rejects_of(std::int64_t request);
  std::map<std::int64_t, std::int64_t> reject_counts();

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace kontor::session
