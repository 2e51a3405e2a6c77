// What kontor.yml declares in place of SQL: incremental loads, dimensions and checks. Names of
// tables and columns are T-SQL's, without their quotes.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kontor::jobs {

class Setting;

// One part for each of database, schema and table that is given.
using TableName = std::vector<std::string>;

// One of `table`, `query` and `files` is set.
struct Source {
  // Empty for the warehouse.
  std::string connection;
  TableName table;
  std::string query;
  // A folder, or a pattern of files.
  std::string files;
};

struct Load {
  Source source;
  TableName target;
  std::string watermark;
  std::vector<std::string> key;
  // One of them is set, by the watermark's kind.
  std::optional<std::chrono::seconds> look_back_time;
  std::optional<std::int64_t> look_back_count;
  // For files: COPY INTO's options by their upper-case names, with their values as T-SQL.
  std::vector<std::pair<std::string, std::string>> format;
};

enum class Deletions : std::uint8_t { keep, remove, close };

struct Dimension {
  Source source;
  TableName target;
  bool keeps_history = false;
  std::vector<std::string> key;
  std::string surrogate;
  // With history: the columns that are overwritten in all versions, and start no new one.
  std::vector<std::string> overwritten;
  Deletions deletions = Deletions::keep;
  std::string valid_from = "valid_from";
  std::string valid_to = "valid_to";
  std::string is_current = "is_current";
};

enum class CheckKind : std::uint8_t {
  not_null,
  unique,
  accepted_values,
  references,
  row_count,
  row_count_change,
  freshness,
  sql,
};

struct Check {
  std::string name;
  CheckKind kind = CheckKind::not_null;
  TableName table;
  std::vector<std::string> columns;
  std::vector<std::string> values;
  TableName referenced;
  std::vector<std::string> referenced_columns;
  // Of rows, or of percent for a change.
  std::optional<double> least;
  std::optional<double> most;
  std::chrono::seconds max_age{0};
  // In T-SQL, with the date parameters: a condition on the rows to check, and the query that gives
  // failing rows.
  std::string condition;
  std::string query;
  bool is_blocking = true;
};

// Each is a member of `loads`, `dimensions` or `checks`, under the name of its table.
Load read_load(const Setting& setting);
Dimension read_dimension(const Setting& setting);
std::vector<Check> read_checks(const Setting& setting);

}  // namespace kontor::jobs
