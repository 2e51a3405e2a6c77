#include "files/lake/source.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "files/file_errors.h"
#include "files/lake/piece.h"
#include "files/lake/seals.h"

namespace kontor::files::lake {

namespace {

constexpr std::uint64_t piece_bytes = std::uint64_t{16} << 20;

// Whether a file's seal has been checked.
struct Seal {
  std::mutex mutex;
  bool is_whole = false;
};

struct Share {
  const Partition* partition;
  const SourceFile* file;
  // The file's number in the progress.
  std::size_t counted_as;
  std::uint64_t number;
  std::uint64_t count;
  // Null where others may write the files too.
  std::shared_ptr<Seal> seal;
};

struct Pass {
  Pass(LoadProgress& load, const Cancellation& stop) : progress(load), cancellation(stop) {}
  Pass(const Pass&) = delete;
  ~Pass() {
    for (const Share& share : shares) progress.set_status(share.counted_as, FileStatus::aborted);
  }

  LoadProgress& progress;
  const Cancellation& cancellation;
  std::shared_ptr<const LakeTable> table;
  std::shared_ptr<const Partitions> partitions;
  std::vector<std::size_t> stored;
  std::vector<std::size_t> keys;
  std::vector<Share> shares;
  std::atomic<std::size_t> next = 0;
};

class LakeCursor final : public RowCursor {
 public:
  explicit LakeCursor(std::shared_ptr<Pass> pass) : pass_(std::move(pass)) {}

  std::size_t next(std::span<const Vector> columns) override {
    // The vectors' own arenas are not emptied between calls.
    arena_.clear();
    columns_.assign(columns.begin(), columns.end());
    for (Vector& column : columns_) column.arena = &arena_;
    while (reader_ || pass_->next < pass_->shares.size()) {
      pass_->cancellation.throw_if_requested();
      const std::size_t claimed = reader_ ? batch_ : pass_->next++;
      if (claimed >= pass_->shares.size()) break;
      batch_ = claimed;
      if (const std::size_t rows = read(pass_->shares[batch_]); rows > 0) return rows;
    }
    return 0;
  }

  std::uint64_t batch() const override { return batch_; }

 private:
  std::size_t read(const Share& share) {
    const Piece piece{pass_->table->layout, *share.file, pass_->stored, share.number, share.count};
    LoadProgress& progress = pass_->progress;
    std::size_t rows = 0;
    try {
      if (!reader_) {
        progress.set_status(share.counted_as, FileStatus::processing);
        if (share.seal) {
          const std::scoped_lock lock(share.seal->mutex);
          if (!share.seal->is_whole) check_seal(*share.file, pass_->cancellation);
          share.seal->is_whole = true;
        }
        const LakeFormat format = piece.layout.format;
        reader_ = (format == LakeFormat::parquet ? parquet_piece
                   : format == LakeFormat::orc   ? orc_piece
                                                 : text_piece)(piece);
      }
      rows = reader_->next(std::span(columns_).first(pass_->stored.size()));
    } catch (const Error&) {
      progress.set_status(share.counted_as, FileStatus::failed);
      throw;
    }
    if (rows == 0) {
      reader_.reset();
      progress.add_bytes(share.counted_as, piece.end() - piece.begin());
      if (share.number + 1 == share.count) progress.set_status(share.counted_as, FileStatus::done);
    }
    progress.add_loaded(rows);
    for (std::size_t i = 0; i < pass_->keys.size(); ++i) {
      const Vector& column = columns_[pass_->stored.size() + i];
      for (std::size_t row = 0; row < rows; ++row)
        column.set_value(row, share.partition->keys[pass_->keys[i]]);
    }
    return rows;
  }

  std::shared_ptr<Pass> pass_;
  std::unique_ptr<PieceReader> reader_;
  std::size_t batch_ = 0;
  Arena arena_;
  std::vector<Vector> columns_;
};

class LakeSource final : public RowSource {
 public:
  explicit LakeSource(std::shared_ptr<Pass> pass) : pass_(std::move(pass)) {}
  std::unique_ptr<RowCursor> cursor() override { return std::make_unique<LakeCursor>(pass_); }
  std::size_t parallelism() const override {
    return std::max<std::size_t>(pass_->shares.size(), 1);
  }

 private:
  std::shared_ptr<Pass> pass_;
};

}  // namespace

std::uint64_t estimated_rows(const LakeLayout& layout, const Partitions& partitions) {
  const std::uint64_t usual_field_bytes = layout.format <= LakeFormat::orc ? 2 : 6;
  std::uint64_t bytes = 0;
  for (const Partition& partition : partitions) {
    for (const SourceFile& file : partition.files) bytes += file.size;
  }
  return bytes / (usual_field_bytes * layout.columns.size());
}

std::unique_ptr<RowSource> open_source(std::shared_ptr<const LakeTable> table,
                                       std::shared_ptr<const Partitions> partitions,
                                       std::span<const std::size_t> columns, LoadProgress& progress,
                                       const Cancellation& cancellation) {
  auto pass = std::make_shared<Pass>(progress, cancellation);
  const std::size_t width = table->layout.columns.size();
  for (const std::size_t column : columns)
    column < width ? pass->stored.push_back(column) : pass->keys.push_back(column - width);
  for (const Partition& partition : *partitions) {
    std::size_t counted_as = progress.add_files(partition.files);
    for (const SourceFile& file : partition.files) {
      // Hadoop's jobs leave empty files, which hold no rows in any format.
      const std::uint64_t count = (file.size + piece_bytes - 1) / piece_bytes;
      if (count == 0) progress.set_status(counted_as, FileStatus::done);
      const auto seal = table->lists_files ? std::make_shared<Seal>() : nullptr;
      for (std::uint64_t number = 0; number < count; ++number)
        pass->shares.push_back({&partition, &file, counted_as, number, count, seal});
      ++counted_as;
    }
  }
  pass->table = std::move(table);
  pass->partitions = std::move(partitions);
  return std::make_unique<LakeSource>(std::move(pass));
}

std::vector<std::optional<std::size_t>> fields_for(const Piece& piece,
                                                   std::span<const std::string> names) {
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < names.size(); ++i) places.emplace(name_key(names[i]), i);
  const bool by_position =
      std::ranges::all_of(names, [](const std::string& name) { return name.starts_with("_col"); });
  const auto field_of = [&](std::size_t index) -> std::optional<std::size_t> {
    const LakeColumn& column = piece.layout.columns[index];
    if (by_position) return index < names.size() ? std::optional(index) : std::nullopt;
    auto found = places.find(name_key(column.name));
    for (auto former = column.former_names.rbegin();
         found == places.end() && former != column.former_names.rend(); ++former)
      found = places.find(name_key(*former));
    return found == places.end() ? std::nullopt : std::optional(found->second);
  };
  if (std::ranges::none_of(std::views::iota(std::size_t{0}, piece.layout.columns.size()),
                           [&](std::size_t index) { return field_of(index).has_value(); })) {
    throw Error(errors::bad_row, "No column has the name of a field. The file has: {}.",
                excerpt(join(names, ", ")));
  }
  std::vector<std::optional<std::size_t>> fields(piece.columns.size());
  std::ranges::transform(piece.columns, fields.begin(), field_of);
  return fields;
}

}  // namespace kontor::files::lake
