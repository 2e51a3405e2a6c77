// The Parquet files that hold a table's rows: its columns as spark_type() says, and then row_id.
// They never change once they are written.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "files/writers/writer.h"
#include "types/row_source.h"

namespace kontor::engine::spark {

struct DataFile {
  std::string path;
  std::uint64_t bytes = 0;
  std::int64_t rows = 0;
  // No row id lies outside these.
  std::int64_t first_id = 0;
  std::int64_t last_id = 0;
};

using DataFiles = std::vector<DataFile>;
using Columns = std::vector<files::OutputColumn>;

// With row_id last.
Columns columns_of(const plan::Storage& storage);
// As in "c1 INT, row_id BIGINT".
std::string schema_of(const Columns& columns);

std::int64_t rows_in(const DataFiles& files);
std::uint64_t bytes_in(const DataFiles& files);

// Those directly in a folder that have rows, in the order of their names. Reads only their footers.
DataFiles files_in(const std::string& folder);

// Writes rows that Kontor itself has into a new folder, in files of a bounded size.
class DataWriter {
 public:
  DataWriter(std::string folder, Columns columns);
  ~DataWriter();

  // Without a vector for row_id, the rows are numbered from `next_id` on.
  void write(std::span<const Vector> columns, std::size_t rows);
  DataFiles finish();

  std::int64_t next_id = 0;

 private:
  class CountedSink;

  void close_file();

  std::string folder_;
  Columns columns_;
  int files_ = 0;
  std::unique_ptr<CountedSink> sink_;
  std::unique_ptr<files::Writer> writer_;
};

// The rows, file by file, for what must bring them into this process.
std::shared_ptr<RowSource> read_files(DataFiles files, const Columns& columns,
                                      const Cancellation& cancellation);

// Hands over all rows, on this thread.
void drain(RowSource& source, std::span<const Type> types, const BatchSink& sink);

}  // namespace kontor::engine::spark
