#include "files/columnar/parquet_file.h"

#include <algorithm>
#include <map>
#include <ranges>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>

#include "files/columnar/arrow_values.h"
#include "files/columnar/description.h"
#include "files/columnar/library_errors.h"
#include "files/location.h"

namespace kontor::files {
namespace {

using parquet::arrow::FileReader;

template <typename T>
T value_of(arrow::Result<T> result) {
  if (!result.ok()) throw parquet::ParquetException(result.status().message());
  return std::move(result).ValueUnsafe();
}

class ArrowInput final : public arrow::io::RandomAccessFile {
 public:
  explicit ArrowInput(const SourceFile& file)
      : bytes_(open_file(file)), size_(static_cast<std::int64_t>(file.size)) {}

  using RandomAccessFile::ReadAt;

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, void* out) override {
    size = clipped(offset, size);
    try {
      bytes_->read(offset, {static_cast<char*>(out), static_cast<std::size_t>(size)});
    } catch (const Error& error) {
      return arrow::Status::IOError(error.message);
    }
    return size;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t offset,
                                                       std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(clipped(offset, size)));
    ARROW_RETURN_NOT_OK(ReadAt(offset, size, buffer->mutable_data()));
    return buffer;
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    return ReadAt(std::exchange(next_, next_ + clipped(next_, size)), size, out);
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    return ReadAt(std::exchange(next_, next_ + clipped(next_, size)), size);
  }
  arrow::Status Seek(std::int64_t offset) override {
    next_ = offset;
    return {};
  }
  arrow::Result<std::int64_t> Tell() const override { return next_; }
  arrow::Result<std::int64_t> GetSize() override { return size_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  std::int64_t clipped(std::int64_t offset, std::int64_t size) const {
    return offset < 0 ? 0 : std::max<std::int64_t>(std::min(size, size_ - offset), 0);
  }

  std::unique_ptr<FileBytes> bytes_;
  std::int64_t size_;
  std::int64_t next_ = 0;
};

std::unique_ptr<FileReader> open_reader(const SourceFile& file, arrow::TimeUnit::type int96_unit) {
  parquet::ReaderProperties bytes;
  bytes.set_page_checksum_verification(true);
  // A store is asked for each column of a row group whole, which takes far fewer requests.
  if (kind_of(file.path) != LocationKind::url) {
    bytes.enable_buffered_stream();
    bytes.set_buffer_size(256 << 10);
  }
  parquet::ArrowReaderProperties values;
  values.set_batch_size(static_cast<std::int64_t>(vector_capacity));
  values.set_pre_buffer(false);
  values.set_coerce_int96_timestamp_unit(int96_unit);
  values.set_smallest_decimal_enabled(true);
  values.set_arrow_extensions_enabled(true);
  return value_of(FileReader::Make(
      arrow::default_memory_pool(),
      parquet::ParquetFileReader::Open(std::make_shared<ArrowInput>(file), bytes), values));
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

bool is_int96(const FileReader& reader, const parquet::arrow::SchemaField& field) {
  return field.is_leaf() && reader.manifest().descr->Column(field.column_index)->physical_type() ==
                                parquet::Type::INT96;
}

// Some fields of one row group.
class FieldsReader {
 public:
  void add(std::size_t field) { places_.emplace(field, 0); }

  void open(FileReader& reader, int row_group) {
    std::vector<int> leaves;
    int count = 0;
    for (auto& [field, place] : places_) {
      add_leaves(reader.manifest().schema_fields[field], leaves);
      place = count++;
    }
    batches_ = value_of(reader.GetRecordBatchReader({row_group}, leaves));
  }

  bool empty() const { return places_.empty(); }

  // Returns the number of rows.
  std::int64_t advance() {
    batch_ = value_of(batches_->Next());
    return batch_ ? batch_->num_rows() : 0;
  }

  std::shared_ptr<arrow::Array> array_of(std::optional<std::size_t> field) const {
    const auto found = field ? places_.find(*field) : places_.end();
    return found == places_.end() ? nullptr : batch_->column(found->second);
  }

 private:
  std::map<std::size_t, int> places_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::RecordBatch> batch_;
};

}  // namespace

struct ParquetFile::Readers {
  std::unique_ptr<FileReader> main;
  // Set if the file has an INT96 column.
  std::unique_ptr<FileReader> nanoseconds;
};

namespace {

class GroupReader final : public RowGroupReader {
 public:
  GroupReader(const ParquetFile::Readers& readers, int row_group, std::int64_t rows,
              std::span<const std::optional<std::size_t>> fields)
      : fields_(fields.begin(), fields.end()), rows_left_(rows) {
    for (const std::optional<std::size_t>& field : fields) {
      if (!field) continue;
      main_.add(*field);
      if (is_int96(*readers.main, readers.main->manifest().schema_fields[*field]))
        fine_.add(*field);
    }
    main_.open(*readers.main, row_group);
    if (!fine_.empty()) fine_.open(*readers.nanoseconds, row_group);
  }

  ParquetBatch next() override {
    return as_format("Parquet", [&] {
      ParquetBatch batch{main_.advance()};
      rows_left_ -= batch.rows;
      if ((!fine_.empty() && fine_.advance() != batch.rows) ||
          (batch.rows == 0 && rows_left_ != 0)) {
        throw parquet::ParquetException("a row group has another number of rows than it declares");
      }
      for (std::size_t i = 0; i < fields_.size() && batch.rows > 0; ++i) {
        batch.fields.push_back({main_.array_of(fields_[i]), fine_.array_of(fields_[i])});
      }
      return batch;
    });
  }

 private:
  std::vector<std::optional<std::size_t>> fields_;
  std::int64_t rows_left_;
  FieldsReader main_;
  FieldsReader fine_;
};

}  // namespace

ParquetFile::ParquetFile(const SourceFile& file) : readers_(std::make_unique<Readers>()) {
  as_format("Parquet", [&] {
    const FileReader& main = *(readers_->main = open_reader(file, arrow::TimeUnit::MICRO));
    if (std::ranges::any_of(main.manifest().schema_fields,
                            [&](const auto& field) { return files::is_int96(main, field); })) {
      readers_->nanoseconds = open_reader(file, arrow::TimeUnit::NANO);
    }
  });
}

ParquetFile::~ParquetFile() = default;

std::vector<std::string> ParquetFile::names() const {
  std::vector<std::string> names;
  for (const auto& field : readers_->main->manifest().schema_fields) {
    names.push_back(field.field->name());
  }
  return names;
}

const arrow::DataType& ParquetFile::type_of(std::size_t field) const {
  return *readers_->main->manifest().schema_fields[field].field->type();
}

bool ParquetFile::has_int96() const {
  const parquet::SchemaDescriptor& schema = *readers_->main->manifest().descr;
  return std::ranges::any_of(std::views::iota(0, schema.num_columns()), [&](int leaf) {
    return schema.Column(leaf)->physical_type() == parquet::Type::INT96;
  });
}

bool ParquetFile::is_int96(std::size_t field) const {
  return files::is_int96(*readers_->main, readers_->main->manifest().schema_fields.at(field));
}

bool ParquetFile::is_from_spark() const {
  const auto notes = readers_->main->parquet_reader()->metadata()->key_value_metadata();
  return notes != nullptr && notes->Contains("org.apache.spark.version");
}

int ParquetFile::row_groups() const { return readers_->main->num_row_groups(); }

std::int64_t ParquetFile::rows_in(int row_group) const {
  return as_format("Parquet", [&] {
    return readers_->main->parquet_reader()->metadata()->RowGroup(row_group)->num_rows();
  });
}

std::unique_ptr<RowGroupReader> ParquetFile::read(
    int row_group, std::span<const std::optional<std::size_t>> fields) const {
  return as_format("Parquet", [&] {
    return std::make_unique<GroupReader>(*readers_, row_group, rows_in(row_group), fields);
  });
}

std::vector<FileColumn> parquet_columns(const SourceFile& file) {
  return as_format("Parquet", [&] {
    const auto reader = open_reader(file, arrow::TimeUnit::MICRO);
    std::vector<FileColumn> columns;
    for (const auto& field : reader->manifest().schema_fields) {
      columns.push_back({field.field->name(), files::type_of(*field.field->type())});
    }
    return columns;
  });
}

}  // namespace kontor::files
