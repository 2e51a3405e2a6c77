#include "server/http/spool.h"

#include <algorithm>
#include <cstring>

#include <unistd.h>

#include "server/http/message.h"

namespace kontor::server::http {
namespace {

// Each cell is its length and its bytes.
using Length = std::uint32_t;
constexpr Length null_length = UINT32_MAX;
constexpr std::size_t block_bytes = 256 << 10;

void put(const std::optional<std::string>& cell, std::string& bytes) {
  const Length length = cell ? static_cast<Length>(cell->size()) : null_length;
  bytes.append(reinterpret_cast<const char*>(&length), sizeof length);
  if (cell) bytes += *cell;
}

Cell take(std::string_view& bytes) {
  Length length = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  if (length == null_length) return std::nullopt;
  const std::string_view text = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return text;
}

}  // namespace

std::optional<std::size_t> Spool::begin(std::span<const session::ResultColumn> columns) {
  const std::scoped_lock lock(mutex_);
  is_adding_ = results_.size() < max_results;
  if (!is_adding_) return std::nullopt;
  results_.push_back({{columns.begin(), columns.end()}});
  blocks_.emplace_back();
  return results_.size() - 1;
}

void Spool::add(std::span<const Vector> columns, std::size_t count) {
  std::string bytes;
  std::int64_t rows = 0;
  for (std::size_t row = 0; row < count && is_adding_ && !results_.back().is_truncated; ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      put(text_of(columns[i], row, results_.back().columns[i]), bytes);
    ++rows;
    if (bytes.size() < block_bytes && row + 1 < count) continue;
    store(bytes, std::exchange(rows, 0));
    bytes.clear();
  }
}

void Spool::store(std::string_view bytes, std::int64_t rows) {
  if (!file_) {
    const std::string path = formatted("{}/result-{}", folder_, random_token());
    file_.emplace(space_, path);
    unlink(path.c_str());
  }
  const std::uint64_t offset = file_->size();
  const bool fits = offset + bytes.size() <= max_bytes;
  if (fits) file_->append(bytes);
  const std::scoped_lock lock(mutex_);
  Result& result = results_.back();
  result.is_truncated = !fits;
  if (fits) blocks_.back().push_back({result.rows += rows, rows, offset, bytes.size()});
}

void Spool::end(bool is_whole) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(is_adding_, false)) return;
  results_.back().is_complete = true;
  results_.back().is_truncated |= !is_whole;
}

std::vector<Spool::Result> Spool::results() const {
  const std::scoped_lock lock(mutex_);
  return results_;
}

Spool::Result Spool::result(std::size_t index) const {
  const std::scoped_lock lock(mutex_);
  if (index >= results_.size()) throw no_such("result");
  return results_[index];
}

std::optional<Spool::Block> Spool::block_with(std::size_t index, std::int64_t row) const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::upper_bound(blocks_[index], row, {}, &Block::end);
  return found == blocks_[index].end() ? std::nullopt : std::optional(*found);
}

void Spool::read(std::size_t index, std::int64_t first,
                 const std::function<bool(std::span<const Cell>)>& visit) const {
  std::vector<Cell> cells(result(index).columns.size());
  while (const std::optional<Block> block = block_with(index, first)) {
    const std::string stored = file_->read(block->offset, block->size);
    std::string_view bytes = stored;
    for (std::int64_t row = block->end - block->rows; row < block->end; ++row) {
      for (Cell& cell : cells) cell = take(bytes);
      if (row >= first && !visit(cells)) return;
    }
    first = block->end;
  }
}

}  // namespace kontor::server::http
