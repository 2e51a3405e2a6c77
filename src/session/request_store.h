// The request log's file. No call fails: a file that is damaged is started afresh, and where even
// that cannot be done, as on a full disk, entries are dropped. For one thread at a time.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "session/request_log.h"

namespace kontor::session {

struct LogEntries {
  // Each replaces the one of its number.
  std::vector<LoggedRequest> requests;
  std::vector<LoggedFile> files;
  std::vector<LoggedReject> rejects;
  // The count of requests is added to the stored one.
  std::vector<LoggedSession> sessions;
};

class RequestStore {
 public:
  // The first use marks the requests that are still running as failed.
  explicit RequestStore(std::string path);
  ~RequestStore();

  // Also removes what is beyond the log's limits.
  void write(const LogEntries& entries);

  void copy_to(const std::string& path);

  std::vector<LoggedRequest> requests();
  std::vector<LoggedFile> files();
  // Of one request, or for 0 of all.
  std::vector<LoggedReject> rejects(std::int64_t request);
  std::map<std::int64_t, std::int64_t> reject_counts();
  std::vector<LoggedSession> sessions();
  // 0 if there is none.
  std::int64_t last_request();
  int last_session();

 private:
  class Database;

  void use(const std::function<void(Database&)>& work);

  std::string path_;
  std::unique_ptr<Database> database_;
};

}  // namespace kontor::session
