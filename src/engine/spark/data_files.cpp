#include "engine/spark/data_files.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <numeric>

#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include "base/text.h"
#include "engine/spark/arrow_rows.h"
#include "engine/spark/site.h"
#include "files/columnar/library_errors.h"
#include "files/columnar/parquet_file.h"
#include "files/stores/store.h"

namespace kontor::engine::spark {
namespace {

constexpr std::uint64_t full_file_bytes = 128 << 20;

// The type for which Kontor's writer makes what Spark reads as spark_type().
Type written_as(const Type& type) {
  if (type.id == TypeId::datetimeoffset) return Type::decimal(Type::max_precision, 0);
  if (type.id == TypeId::bit || type.id == TypeId::byte || type.id == TypeId::date ||
      type.id == TypeId::decimal || type.is_float())
    return type;
  const std::string held = spark_type(type);
  if (held == "BINARY") return bytes_type;
  if (held == "STRING") return string_type;
  if (held == "BIGINT") return bigint_type;
  return held == "INT" ? int_type : smallint_type;
}

DataFile described(const std::string& path) {
  const auto footer = parquet::ParquetFileReader::OpenFile(path)->metadata();
  DataFile file{path, std::filesystem::file_size(path), footer->num_rows(),
                std::numeric_limits<std::int64_t>::max(), 0};
  const int column = footer->schema()->ColumnIndex("row_id");
  for (int group = 0; column >= 0 && group < footer->num_row_groups(); ++group) {
    if (footer->RowGroup(group)->num_rows() == 0) continue;
    const auto ids = footer->RowGroup(group)->ColumnChunk(column)->statistics();
    if (!ids || !ids->HasMinMax() || ids->physical_type() != parquet::Type::INT64)
      throw Error(errors::storage, "'{}' has no statistics, which Kontor needs.", path);
    const auto& range = static_cast<const parquet::Int64Statistics&>(*ids);
    file.first_id = std::min(file.first_id, range.min());
    file.last_id = std::max(file.last_id, range.max());
  }
  return file;
}

class FileRows final : public RowSource {
 public:
  FileRows(DataFiles files, Columns columns, const Cancellation& cancellation)
      : files_(std::move(files)), columns_(std::move(columns)), cancellation_(cancellation) {}

  // All rows go to the first.
  std::unique_ptr<RowCursor> cursor() override {
    return std::make_unique<Cursor>(*this, is_taken_.exchange(true) ? files_.size() : 0);
  }
  std::size_t parallelism() const override { return 1; }

 private:
  class Cursor final : public RowCursor {
   public:
    Cursor(const FileRows& source, std::size_t first) : source_(source), next_file_(first) {}

    std::size_t next(std::span<const Vector> columns) override {
      source_.cancellation_.throw_if_requested();
      while (!reader_ || (batch_ = reader_->next()).rows == 0) {
        if (!open_group()) return 0;
      }
      const auto rows = static_cast<std::size_t>(batch_.rows);
      for (std::size_t i = 0; i < columns.size(); ++i)
        copy_values(*batch_.fields[i].values, 0, rows, columns[i]);
      return rows;
    }
    std::uint64_t batch() const override { return groups_; }

   private:
    bool open_group() {
      reader_.reset();
      if (!file_ || next_group_ == file_->row_groups()) {
        if (next_file_ == source_.files_.size()) return false;
        open_file(source_.files_[next_file_++]);
      }
      ++groups_;
      reader_ = file_->read(next_group_++, fields_);
      return true;
    }

    void open_file(const DataFile& file) {
      file_ =
          std::make_unique<files::ParquetFile>(files::SourceFile{file.path, file.path, file.bytes});
      next_group_ = 0;
      fields_.clear();
      const std::vector<std::string> names = file_->names();
      for (const files::OutputColumn& column : source_.columns_) {
        const auto found = std::ranges::find(names, column.name);
        if (found == names.end())
          throw Error(errors::storage, "'{}' is damaged: it lacks a column.", file.path);
        fields_.emplace_back(found - names.begin());
      }
    }

    const FileRows& source_;
    std::size_t next_file_;
    int next_group_ = 0;
    std::uint64_t groups_ = 0;
    std::vector<std::optional<std::size_t>> fields_;
    std::unique_ptr<files::ParquetFile> file_;
    std::unique_ptr<files::RowGroupReader> reader_;
    files::ParquetBatch batch_;
  };

  DataFiles files_;
  Columns columns_;
  const Cancellation& cancellation_;
  std::atomic<bool> is_taken_ = false;
};

}  // namespace

Columns columns_of(const plan::Storage& storage) {
  Columns columns;
  for (const plan::StoredColumn& column : storage.columns)
    columns.push_back({formatted("c{}", column.id), column.type});
  columns.push_back({"row_id", bigint_type});
  return columns;
}

std::string schema_of(const Columns& columns) {
  std::vector<std::string> parts;
  for (const auto& [name, type] : columns) parts.push_back(name + " " + spark_type(type));
  return join(parts, ", ");
}

std::int64_t rows_in(const DataFiles& files) {
  std::int64_t rows = 0;
  for (const DataFile& file : files) rows += file.rows;
  return rows;
}

std::uint64_t bytes_in(const DataFiles& files) {
  std::uint64_t bytes = 0;
  for (const DataFile& file : files) bytes += file.bytes;
  return bytes;
}

DataFiles files_in(const std::string& folder) {
  DataFiles found;
  for (const std::string& name : files::local_store()->names_in(folder)) {
    if (!name.ends_with(".parquet")) continue;
    DataFile file =
        files::as_format("Parquet", [&] { return described(formatted("{}/{}", folder, name)); });
    if (file.rows > 0) found.push_back(std::move(file));
  }
  return found;
}

class DataWriter::CountedSink final : public files::FileSink {
 public:
  explicit CountedSink(const std::string& path) : file_(files::replace_file(path)) {}

  void write(std::string_view bytes) override {
    file_->write(bytes);
    written += bytes.size();
  }
  void finish() override { file_->finish(); }

  std::uint64_t written = 0;

 private:
  std::unique_ptr<FileSink> file_;
};

DataWriter::DataWriter(std::string folder, Columns columns)
    : folder_(std::move(folder)), columns_(std::move(columns)) {
  for (files::OutputColumn& column : columns_) column.type = written_as(column.type);
}

DataWriter::~DataWriter() = default;

void DataWriter::write(std::span<const Vector> columns, std::size_t rows) {
  if (rows == 0) return;
  if (!writer_) {
    const std::string path = formatted("{}/{:08}.parquet", folder_, files_++);
    files::local_store()->make_folders_above(path);
    sink_ = std::make_unique<CountedSink>(path);
    writer_ = files::parquet_writer(files::Codec::snappy, columns_, *sink_);
  }
  std::vector<Vector> vectors(columns.begin(), columns.end());
  Arena arena;
  std::vector<std::vector<TextSlot>> slots(vectors.size());
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    if (columns[i].layout != Layout::i128 || columns_[i].type != bytes_type) continue;
    for (std::size_t row = 0; row < rows; ++row)
      slots[i].emplace_back(arena.keep(wide_bytes(columns[i].exact(row))));
    vectors[i].layout = Layout::text;
    vectors[i].values = slots[i].data();
  }
  std::vector<std::int64_t> ids(rows);
  if (vectors.size() < columns_.size()) {
    std::iota(ids.begin(), ids.end(), std::exchange(next_id, next_id + std::ssize(ids)));
    vectors.push_back({Layout::i64, ids.data()});
  }
  writer_->write(vectors, rows);
  if (sink_->written >= full_file_bytes) close_file();
}

void DataWriter::close_file() {
  if (!writer_) return;
  std::exchange(writer_, nullptr)->finish();
  sink_->finish();
}

DataFiles DataWriter::finish() {
  close_file();
  return files_in(folder_);
}

std::shared_ptr<RowSource> read_files(DataFiles files, const Columns& columns,
                                      const Cancellation& cancellation) {
  return std::make_shared<FileRows>(std::move(files), columns, cancellation);
}

void drain(RowSource& source, std::span<const Type> types, const BatchSink& sink) {
  VectorSet batch(types);
  const std::unique_ptr<RowCursor> cursor = source.cursor();
  while (const std::size_t rows = cursor->next(batch.cleared())) sink(batch.vectors(), rows);
}

}  // namespace kontor::engine::spark
