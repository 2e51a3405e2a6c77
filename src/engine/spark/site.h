// What the writer of Spark SQL needs of the cluster while it lowers one statement.
//
// A value is held alike in Spark, in a table's Parquet files and in results: see spark_type().
// Sessions run with ANSI mode on, in UTC, with case-sensitive names, and with variable substitution
// off. A backslash in a string literal escapes, as Spark has it by default.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "engine/lake_scans.h"
#include "types/row_source.h"

namespace kontor::engine::spark {

//   bit                           BOOLEAN
//   byte                          TINYINT
//   tinyint, smallint             SMALLINT
//   decimal                       DECIMAL of its own precision and scale
//   date                          DATE
//   real, float                   FLOAT, DOUBLE
//   text, xml, json               STRING, with the binary collation
//   binary, geography, nested     BINARY, with Kontor's own bytes
//   datetimeoffset                DECIMAL(38,0) of Kontor's own number
//   uuid, interval                BINARY: see wide_bytes()
//   all others                    INT or BIGINT of Kontor's own number, so ticks and
//   ten-thousandths
std::string spark_type(const Type& type);

// The 16 bytes, highest first and with the sign bit flipped, which sort as the numbers do.
std::string wide_bytes(Int128 number);

// Files for one of Spark's own readers.
struct FileSet {
  // "text", "csv", "parquet", "orc", "json" or "binaryFile".
  std::string format;
  // As this machine and the workers see them. No character in them is a pattern.
  std::vector<std::string> paths;
  // As in "a INT, b STRING". Empty to leave it to the reader.
  std::string schema;
  std::map<std::string, std::string> options;
  // Whether they are Kontor's own, which never change, and no query reads their _metadata.
  bool is_table = false;
};

// Makes the error from the text that the failing row gave.
using ErrorMaker = std::function<Error(std::string_view detail)>;

// Each function that returns a relation gives text that can follow FROM and take an alias. It is
// good until the statement ends.
class Site {
 public:
  virtual ~Site() = default;

  virtual const Execution& execution() const = 0;
  // Whether the statement is only being checked. Then no file may be opened, no query gives a row,
  // and no lake scan has files.
  virtual bool is_rehearsal() const = 0;

  // A table, a stage or rows in memory. It has the column c<id> for each stored column, and the
  // BIGINT row_id, which rises in the storage's order, with gaps. A replicated table comes with
  // its hint.
  virtual std::string stored(const plan::Storage& storage) = 0;
  // Rows that Kontor has, as the columns c0, c1, ... and row_id, which counts them from 0.
  virtual std::string sent(std::span<const Type> types, std::span<const Row> rows) = 0;
  virtual std::string sent(std::span<const Type> types, RowSource& rows) = 0;
  // It has Spark's hidden _metadata column.
  virtual std::string files(const FileSet& files) = 0;
  virtual LakeFiles lake_files(const plan::Rel& relation) = 0;

  // The embedded engine, for a query that reads no table and no file. It has every kernel.
  virtual Connection& local() = 0;

  // Runs the query now and keeps its rows on the shared storage, for what must be computed only
  // once. `schema` is that of its columns, as in FileSet.
  virtual std::string kept(const std::string& sql, const std::string& schema) = 0;
  // Runs the query now, as for the rows that a file scan rejects.
  virtual void query(const std::string& sql, std::span<const Type> types,
                     const BatchSink& sink) = 0;

  // An expression without a type that fails the statement with the error that `make` returns.
  // `detail` is an expression of the type STRING, and may be NULL. Spark's own errors of overflow,
  // division by zero and a subquery with several rows need none of this.
  virtual std::string failure(ErrorMaker make, std::string_view detail = "''") = 0;

  // Runs once the statement has succeeded, while its relations are still good.
  virtual void afterwards(std::function<void()> work) = 0;

  // For the files that the statement's scans have added to its progress, from the number `first`
  // on: their bytes are counted as the cluster reads, and they end when the statement does. The
  // caller counts the loaded and the rejected rows.
  virtual void follow(std::size_t first, std::span<const files::SourceFile> files) = 0;
};

}  // namespace kontor::engine::spark
