#include "files/reader_harness.h"

#include <bit>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <thread>

#include <gtest/gtest.h>
#include <zlib.h>

#include "files/open_scan.h"
#include "files/writers/writer.h"
#include "types/display.h"

namespace kontor::files {
namespace {

namespace fs = std::filesystem;

// One cursor, with the vectors that it fills and the rows that it has given.
class Consumer {
 public:
  Consumer(RowSource& source, const std::vector<FileColumn>& columns)
      : cursor_(source.cursor()), memory_(columns.size()) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      vectors_.push_back(
          {columns[i].type.layout(), memory_[i].values.data(), memory_[i].validity.data()});
    }
  }

  // Returns false once the cursor has ended or failed.
  bool step() {
    for (Memory& memory : memory_) memory.validity.fill(~std::uint64_t{0});
    std::size_t count = 0;
    error = error_of([&] { count = cursor_->next(vectors_); });
    if (count == 0) return false;
    EXPECT_TRUE(batches.empty() || batches.rbegin()->first <= cursor_->batch());
    vector_sizes.push_back(count);
    std::vector<Row>& rows = batches[cursor_->batch()];
    for (std::size_t i = 0; i < count; ++i) {
      Row& row = rows.emplace_back();
      for (const Vector& vector : vectors_) {
        row.push_back(vector.value(i));
        if (vector.layout == Layout::text && !vector.is_null(i)) check_slot(vector, i);
      }
    }
    return true;
  }

  std::map<std::uint64_t, std::vector<Row>> batches;
  std::vector<std::size_t> vector_sizes;
  std::string error;

 private:
  struct Memory {
    std::array<Int128, vector_capacity> values;
    std::array<std::uint64_t, vector_capacity / 64> validity;
  };

  // DuckDB compares slots by their bytes, so the prefix and the zeros after short text matter.
  static void check_slot(const Vector& vector, std::size_t row) {
    EXPECT_TRUE(vector.load<Int128>(row) == std::bit_cast<Int128>(TextSlot(vector.text(row))));
  }

  std::unique_ptr<RowCursor> cursor_;
  std::vector<Memory> memory_;
  std::vector<Vector> vectors_;
};

void drain(std::vector<Consumer>& consumers, const Schedule& schedule) {
  std::vector<std::jthread> threads;
  std::vector<Consumer*> active;
  for (Consumer& consumer : consumers) {
    if (schedule.threads) {
      threads.emplace_back([&consumer] {
        while (consumer.step()) std::this_thread::yield();
      });
    } else {
      active.push_back(&consumer);
    }
  }
  for (std::minstd_rand random(schedule.seed); !active.empty();) {
    Consumer* chosen = active[random() % active.size()];
    if (!chosen->step()) std::erase(active, chosen);
  }
}

void gather(std::vector<Consumer>& consumers, Load& result) {
  std::map<std::uint64_t, std::vector<Row>> batches;
  for (Consumer& consumer : consumers) {
    batches.merge(consumer.batches);
    EXPECT_TRUE(consumer.batches.empty()) << "two cursors read one batch";
    std::ranges::copy(consumer.vector_sizes, std::back_inserter(result.vector_sizes));
    if (consumer.error.empty()) continue;
    EXPECT_TRUE(result.error.empty() || result.error == consumer.error);
    result.error = consumer.error;
  }
  if (!result.error.empty()) return;
  for (auto& [number, rows] : batches) {
    result.batch_sizes.push_back(rows.size());
    std::ranges::move(rows, std::back_inserter(result.rows));
  }
}

Load load_from(const std::vector<FileColumn>& columns, const Schedule& schedule, const auto& open) {
  Load result;
  LoadProgress progress;
  const std::string refusal = error_of([&] {
    const std::unique_ptr<RowSource> source = open(progress);
    std::vector<Consumer> consumers;
    consumers.reserve(schedule.cursors);
    while (consumers.size() < schedule.cursors) consumers.emplace_back(*source, columns);
    drain(consumers, schedule);
    gather(consumers, result);
  });
  result.error += refusal;
  result.totals = progress.totals();
  result.files = progress.files();
  result.rejects = progress.rejects();
  return result;
}

Load load_other(const std::vector<SourceFile>& files, const FileRequest& request) {
  const Cancellation cancellation;
  return load_from(request.columns, {.cursors = 2}, [&](LoadProgress& progress) {
    return (request.kind == FileKind::parquet ? open_parquet
                                              : open_cell_source)(std::make_shared<OpenScan>(
        std::make_shared<const FileRequest>(request), files, progress, cancellation, nullptr));
  });
}

}  // namespace

SourceFile FolderOfFiles::write(const std::string& name, std::string_view content) const {
  const fs::path file = fs::path(path()) / name;
  fs::create_directories(file.parent_path());
  // Writing over a file makes some file systems flush it.
  fs::remove(file);
  std::ofstream(file, std::ios::binary) << content;
  return {name, file, content.size()};
}

std::string gzipped(std::string_view content) {
  z_stream zlib{};
  deflateInit2(&zlib, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&zlib, content.size()), 0);
  zlib.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(content.data()));
  zlib.avail_in = content.size();
  zlib.next_out = reinterpret_cast<Bytef*>(packed.data());
  zlib.avail_out = packed.size();
  EXPECT_EQ(deflate(&zlib, Z_FINISH), Z_STREAM_END);
  packed.resize(zlib.total_out);
  deflateEnd(&zlib);
  return packed;
}

Load load(const DelimitedRequest& request, const Schedule& schedule,
          const Cancellation& cancellation) {
  return load_from(request.columns, schedule, [&](LoadProgress& progress) {
    return open_delimited(request, progress, cancellation);
  });
}

Load load_by_cells(const DelimitedRequest& request) {
  return load_other(
      request.files,
      {.format = request.format, .rejects = request.rejects, .columns = request.columns});
}

Load round_trip(const std::vector<Row>& rows, const FileColumn& column, FileKind kind) {
  const FolderOfFiles folder;
  const std::string path = folder.path() + "/rows";
  const DelimitedFormat format{.quote = "\""};
  const std::vector<OutputColumn> columns{{column.name, column.type}};
  const std::unique_ptr<FileSink> sink = replace_file(path);
  const std::unique_ptr<Writer> writer =
      kind == FileKind::delimited ? text_writer(format, columns, *sink)
      : kind == FileKind::orc     ? orc_writer(Codec::snappy, columns, *sink)
                                  : parquet_writer(Codec::snappy, columns, *sink);
  for (const Row& row : rows) {
    Int128 value = 0;
    std::uint64_t validity = 1;
    Arena arena;
    const Vector vector{column.type.layout(), &value, &validity, false, &arena};
    vector.set_value(0, row[0]);
    writer->write({&vector, 1}, 1);
  }
  writer->finish();
  sink->finish();
  return load_other({{"rows", path, fs::file_size(path)}},
                    {.kind = kind, .format = format, .columns = {column}});
}

std::string shown(const std::vector<Row>& rows, const std::vector<FileColumn>& columns) {
  std::string text;
  for (const Row& row : rows) {
    if (!text.empty()) text += '\n';
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Type& type = columns[i].type;
      if (i > 0) text += '|';
      if (row[i].is_null()) {
        text += "NULL";
      } else {
        text += type.is_text() ? "'" + row[i].text() + "'" : display(row[i], type);
      }
    }
  }
  return text;
}

}  // namespace kontor::files
