// Keeps a commit or a checkpoint that fails, as on a full disk, from costing what is committed.
//
// DuckDB 1.4 goes on after either, with wrong state in memory that its next checkpoint stores. A
// failed checkpoint has taken the rows out of a table, and a failed commit of DROP TABLE has given
// up the blocks of a table that is still there. Here such a failure stops the engine, and nothing
// is written after it.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <duckdb.h>

#include "base/error.h"
#include "engine/duckdb/kept_blocks.h"

namespace kontor::engine::duck {

// For any thread.
class Safeguard {
 public:
  // Before the file is opened.
  explicit Safeguard(const std::string& data_file) : kept_(data_file) {}

  // Runs what may set off a checkpoint, one at a time. `work` passes its failure to note().
  void committing(duckdb_database database, const std::function<void()>& work);
  // Takes the message of any failure, and stops the engine if that calls for it.
  void note(std::string_view message);
  std::optional<Error> breakdown() const;
  void throw_if_stopped() const;

  // Closes the database, with a last checkpoint if it has a log and has not stopped.
  void close(duckdb_database& database, const std::function<bool()>& has_log);

 private:
  void keep_blocks(duckdb_database database);

  std::mutex commits_;
  KeptBlocks kept_;
  std::once_flag stopping_;
  std::atomic<bool> has_stopped_ = false;
  std::string cause_;
};

}  // namespace kontor::engine::duck
