// One warehouse: a folder that only its owner can read, open in one process at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/engine.h"

namespace kontor::session {

class RequestLog;
struct Commons;

// For a warehouse that has several sessions at a time.
struct Sharing {
  // What the requests that run at once may take together.
  int slots = 40;
};

class Warehouse {
 public:
  // The layout of the folder and of the catalog's records.
  static constexpr int format_version = 1;
  // The same with the tables on a cluster, which a Kontor that knows of none must not open.
  static constexpr int cluster_format_version = 2;
  static constexpr const char* format_file = "kontor-format";

  // Makes the folder if there is none. Refuses, untouched, one that holds something else or is of a
  // newer format. One that
  // is open in another process is errors::in_use, with what that gave as its `purpose`. Without
  // sharing, it takes one session at a time.
  Warehouse(std::string folder, const engine::Limits& limits, std::optional<Sharing> sharing = {},
            const std::string& purpose = "kontor");
  ~Warehouse();

  const std::string& folder() const { return folder_; }
  engine::Engine& engine() { return *engine_; }
  RequestLog& requests() { return *requests_; }
  Commons& commons() { return *commons_; }
  bool is_shared() const { return is_shared_; }

 private:
  class Lock;

  std::string folder_;
  bool is_shared_;
  std::unique_ptr<Lock> lock_;
  std::unique_ptr<engine::Engine> engine_;
  std::unique_ptr<RequestLog> requests_;
  std::unique_ptr<Commons> commons_;
};

}  // namespace kontor::session
