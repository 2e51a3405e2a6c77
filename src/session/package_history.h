// The record of packages' runs: a file of its own in the warehouse's folder, which no rollback
// touches. No call that writes fails; what cannot be written, as on a full disk, is dropped.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "session/sqlite_file.h"
#include "types/value.h"

namespace kontor::session {

class PackageHistory {
 public:
  // The oldest runs make room.
  static constexpr int max_runs = 1'000;
  // Of steps, counts and messages together in one run. Beyond them, only as many errors are kept.
  static constexpr int max_entries = 100'000;
  // In UTF-16 code units.
  static constexpr int max_text = 4'000;

  enum class List : std::uint8_t { runs, steps, counts, messages };

  explicit PackageHistory(const std::string& folder);

  void begin_run(std::string_view package, std::string_view file, std::string_view login,
                 std::string_view id);
  // Steps that are still running end with it.
  void end_run(std::string_view status);
  std::int64_t run() const { return run_; }

  void begin_step(std::int64_t step, std::string_view path, std::string_view kind);
  void end_step(std::int64_t step, std::string_view status);
  void add_rows(std::int64_t step, std::string_view path, std::int64_t rows);
  void add_message(std::int64_t step, std::string_view source, std::string_view event, int number,
                   std::string_view text);

  // Of one run, or for 0 of all. Each row has its run's login and start, and then the columns of
  // its view.
  static std::vector<Row> read(const std::string& folder, List list, std::int64_t run = 0);
  static void copy(const std::string& folder, const std::string& to_folder);

 private:
  SqliteFile file_;
  std::int64_t run_ = 0;
  int entries_ = 0;
  int errors_ = 0;
};

}  // namespace kontor::session
