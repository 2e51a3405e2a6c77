// The results of one run, kept as text in a file without a name. One thread adds to them while any
// other reads.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "server/http/cells.h"
#include "server/http/scratch.h"

namespace kontor::server::http {

class Spool {
 public:
  static constexpr std::size_t max_results = 100;
  static constexpr std::uint64_t max_bytes = std::uint64_t{2} << 30;

  struct Result {
    Columns columns;
    std::int64_t rows = 0;
    bool is_complete = false;
    // Whether rows were dropped, or kept back by an error.
    bool is_truncated = false;
  };

  Spool(ScratchSpace& space, std::string folder) : space_(space), folder_(std::move(folder)) {}

  // Returns its index, or nothing if there are too many. Its rows are then dropped.
  std::optional<std::size_t> begin(std::span<const session::ResultColumn> columns);
  void add(std::span<const Vector> columns, std::size_t count);
  void end(bool is_whole);

  std::vector<Result> results() const;
  // Throws if there is none.
  Result result(std::size_t index) const;
  // From that row on, for as long as the visitor returns true.
  void read(std::size_t index, std::int64_t first,
            const std::function<bool(std::span<const Cell>)>& visit) const;

 private:
  struct Block {
    // The number of the row that follows it.
    std::int64_t end;
    std::int64_t rows;
    std::uint64_t offset;
    std::size_t size;
  };

  void store(std::string_view bytes, std::int64_t rows);
  std::optional<Block> block_with(std::size_t index, std::int64_t row) const;

  ScratchSpace& space_;
  std::string folder_;
  std::optional<ScratchFile> file_;
  bool is_adding_ = false;
  // The writer reads these two without it.
  mutable std::mutex mutex_;
  std::vector<Result> results_;
  std::vector<std::vector<Block>> blocks_;
};

}  // namespace kontor::server::http
