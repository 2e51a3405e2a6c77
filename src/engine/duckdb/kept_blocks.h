// A checkpoint writes DuckDB's partly filled blocks of metadata over themselves, though the last
// checkpoint still needs them. A crash in the middle of such a write would leave a file that cannot
// be opened. So a copy of those blocks lies beside it, for as long as it has not moved on.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace kontor::engine::duck {

class KeptBlocks {
 public:
  // Puts back what a crash has left half written. The file must not be open yet, and need not
  // exist.
  explicit KeptBlocks(std::string data_file);
  KeptBlocks(const KeptBlocks&) = delete;
  KeptBlocks& operator=(const KeptBlocks&) = delete;
  ~KeptBlocks();

  // Whether the copy is of the file's last checkpoint.
  bool is_current();
  // Does its best. A disk that is too full for this must still let tables be dropped.
  void keep(std::span<const std::int64_t> blocks);
  // Once no checkpoint is under way or to come.
  void discard();

 private:
  // Empty if the file does not have them.
  std::string read(std::uint64_t offset, std::size_t size);
  void restore();

  std::string data_file_;
  std::string copy_file_;
  // It stays open, since closing any descriptor of the file would end DuckDB's lock on it.
  int descriptor_ = -1;
  // The file's headers when the copy was made.
  std::string headers_;
};

}  // namespace kontor::engine::duck
