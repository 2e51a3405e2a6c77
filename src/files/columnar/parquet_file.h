// A Parquet file, read by Arrow. Errors give the cause and leave the place to the caller.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "files/source_file.h"

namespace arrow {
class Array;
class DataType;
}  // namespace arrow

namespace kontor::files {

// Some rows of the fields that were asked for, in that order.
struct ParquetBatch {
  struct Field {
    // Null for one that the file lacks.
    std::shared_ptr<arrow::Array> values;
    // See ArrowRun.
    std::shared_ptr<arrow::Array> nanoseconds;
  };

  std::int64_t rows = 0;
  std::vector<Field> fields;
};

class RowGroupReader {
 public:
  virtual ~RowGroupReader() = default;

  // It has no rows at the end.
  virtual ParquetBatch next() = 0;
};

// Several threads may each read a row group.
class ParquetFile {
 public:
  explicit ParquetFile(const SourceFile& file);
  ~ParquetFile();

  std::vector<std::string> names() const;
  const arrow::DataType& type_of(std::size_t field) const;
  bool has_int96() const;
  bool is_int96(std::size_t field) const;
  // Its timestamps then have whole microseconds.
  bool is_from_spark() const;
  int row_groups() const;
  std::int64_t rows_in(int row_group) const;
  // The file must outlive the reader.
  std::unique_ptr<RowGroupReader> read(int row_group,
                                       std::span<const std::optional<std::size_t>> fields) const;

  struct Readers;

 private:
  std::unique_ptr<Readers> readers_;
};

}  // namespace kontor::files
