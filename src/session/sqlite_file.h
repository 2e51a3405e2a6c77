// A SQLite file in the warehouse's folder, for records that no rollback may touch.
#pragma once

#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "types/value.h"

struct sqlite3;

namespace kontor::session {

// For any thread. Nothing here throws: what cannot be written, as on a full disk, is dropped.
class SqliteFile {
 public:
  // Makes the file, for its owner only, if there is none. `layout` is run at each opening.
  SqliteFile(const std::string& path, const char* layout);

  // One statement, whose parameters and columns are whole numbers, text or NULL.
  std::vector<Row> execute(const char* sql, std::initializer_list<Value> values = {});

  // For a backup. Does nothing if there is no such file.
  static void copy(const std::string& path, const std::string& to_path);

 private:
  std::mutex mutex_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

}  // namespace kontor::session
