// The typed plan of a query: a tree of relations, which every dialect and data flow builds and
// every engine runs. A relation passes on the columns of its input, unless it says otherwise, and
// adds its own. The order that Sort gives is kept by Filter, Compute and Limit.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "base/variant.h"
#include "catalog/table.h"
#include "plan/expression.h"

namespace kontor {
struct FileRequest;
struct LakeTable;
}  // namespace kontor

namespace kontor::plan {

// See lineage.h. Neither has any effect on a result.
struct Label;
struct Lineage;

struct StoredColumn {
  int id;
  Type type;
};

// Where rows are kept: in the engine, under an id that is negative for temporary storage, or in
// Kontor's own memory if `rows` is set.
struct Storage {
  catalog::ObjectId id = 0;
  std::vector<StoredColumn> columns;
  std::shared_ptr<std::vector<Row>> rows;
  // Tuning, which an engine may follow.
  catalog::Distribution distribution = catalog::Distribution::round_robin;
  std::vector<int> distribution_columns;
  // Whether it holds a lake table's listing, and so no user's rows.
  bool is_listing = false;
  // For storage that is no table's: where the rows that fill it come from.
  std::shared_ptr<const Lineage> lineage;
};

// The storage of a lake table is its listing: a row for each partition, and one for each file that
// the table owns. It has these columns, and then the partition keys.
enum class Listed : std::uint8_t {
  // Below the table's root, as in ds=20240101/hour=3.
  folder,
  // Where the partition lies instead, if it was given a location.
  location,
  // NULL in the partition's own row.
  file,
  size,
  // In UTC ticks.
  written,
  first_key,
};

Storage storage_of(catalog::ObjectId id, const catalog::Table& table);

struct Scan {
  Storage storage;
  // One for each stored column.
  std::vector<Column> columns;
  // A bigint that names the row to Update and Delete, until the storage is next written.
  std::optional<Column> row_id;
};

// Rows come in file order, and each is checked against the columns' types and nullability.
struct FileScan {
  std::shared_ptr<const FileRequest> request;
  // One for each of the request's.
  std::vector<Column> columns;
};

struct LakeScan {
  std::shared_ptr<const LakeTable> table;
  // Its partition keys have the ids that they have in `columns`, so a condition on them alone can
  // be put to the listing as it is.
  Scan listing;
  // Those of the files, and then the partition keys.
  std::vector<Column> columns;
};

// With no columns, one empty row stands for a query without FROM.
struct Values {
  std::vector<Column> columns;
  std::vector<std::vector<Expr>> rows;
};

struct Filter {
  Rel input;
  Expr condition;
};

struct Computed {
  Column column;
  Expr value;
};

struct Compute {
  Rel input;
  std::vector<Computed> columns;
};

// Semi and anti joins pass on the left columns only.
enum class JoinKind : std::uint8_t { inner, left, right, full, semi, anti };

struct Join {
  JoinKind kind;
  Rel left;
  Rel right;
  Expr condition;
  // Whether the right side refers to columns of the left.
  bool lateral = false;
};

// The value needs no key or is one.
struct SortKey {
  Expr value;
  bool descending = false;
  // Whether NULL is the highest value and not the lowest.
  bool nulls_high = false;
};

enum class Function : std::uint8_t {
  // Aggregates, which skip NULL.
  count,  // of rows, without an argument
  sum,
  minimum,  // with a second argument, the first one where the second is least
  maximum,
  any_value,
  sample_deviation,
  population_deviation,
  sample_variance,
  population_variance,
  sample_covariance,
  population_covariance,
  first,  // these two do not skip NULL
  last,
  join_text,              // with a constant separator
  continuous_percentile,  // with a constant fraction
  discrete_percentile,
  grouping,  // 1 where the key with this constant index is not in the row's grouping set
  // Over a window only.
  row_number,
  rank,
  dense_rank,
  percent_rank,
  cumulative_distribution,
  tile,
  lag,
  lead,
  first_value,
  last_value,
  nth_value,
};

// The result is converted to the column's type, and overflow is an error.
struct Call {
  Column column;
  Function function;
  std::vector<Expr> arguments;
  bool distinct = false;
  bool ignore_nulls = false;
  // Of the values in one group.
  std::vector<SortKey> order;
  // If set, an aggregate takes only the rows for which this holds.
  Expr filter;
};

struct GroupKey {
  // Gets the value of any one row of the group. It may be the column that `value` refers to.
  Column column;
  Expr value;
  // What rows are grouped by.
  Expr key;
};

// Passes on none of its input's columns.
struct Aggregate {
  Rel input;
  std::vector<GroupKey> keys;
  std::vector<Call> calls;
  // Indexes into `keys`. With none, the rows are grouped once, by all keys.
  std::vector<std::vector<std::size_t>> grouping_sets;
};

// Offsets from the current row; empty for unbounded.
struct Frame {
  // Whether offsets count rows. If not, they are distances in the value that rows are ordered by.
  bool rows = false;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> end = 0;
};

struct WindowCall {
  Call call;
  std::vector<Expr> partition;
  // With neither partition nor order, row_number follows the input's order and keeps it.
  std::vector<SortKey> order;
  std::optional<Frame> frame;
};

struct Window {
  Rel input;
  std::vector<WindowCall> calls;
};

struct Sort {
  Rel input;
  std::vector<SortKey> keys;
};

struct Limit {
  Rel input;
  std::optional<std::int64_t> count;
  std::int64_t offset = 0;
};

// Repeats each row `count` times, numbering the copies from 0 in a bigint column.
struct Repeat {
  Rel input;
  Expr count;
  Column index;
};

// A relation with chosen columns, in order.
struct Query {
  Rel relation;
  std::vector<Column> columns;
};

// Passes on none of its inputs' columns. Each input has the same types as the output.
struct UnionAll {
  std::vector<Query> inputs;
  std::vector<Column> columns;
};

// A query that SharedScans read by its number.
struct Shared {
  int number;
  Query query;
  // If set, this runs again and again on the rows that the last round gave, which it reads by the
  // same number, and adds its own until a round gives none.
  std::optional<Query> step;
};

// Each definition may read those before it.
struct With {
  std::vector<Shared> definitions;
  Rel input;
};

struct SharedScan {
  int number;
  std::vector<Column> columns;
};

KONTOR_VARIANT(RelationNode, Scan, FileScan, LakeScan, Values, Filter, Compute, Join, Aggregate,
               Window, Sort, Limit, Repeat, UnionAll, With, SharedScan);

struct Relation {
  RelationNode node;
  // Set if the relation stands for a table or a view.
  std::shared_ptr<const Label> label;

  template <typename T>
  const T* get() const {
    return std::get_if<T>(&node);
  }
};

Rel relation(RelationNode node);
Rel one_row();
// These return the input itself if there is nothing to do.
Rel filtered(Rel input, Expr condition);
Rel computed(Rel input, std::vector<Computed> columns);

// The columns that the relation passes on.
std::set<ColumnId> columns_of(const Rel& relation);

// If the relation is a list of constant rows, or one empty row: the expressions for each of them.
std::optional<Values> substituted(const Rel& relation, std::span<const Expr> values,
                                  const std::vector<Column>& columns);

// The rows, if they are all constants, so that no engine is needed to compute them. For a whole
// query, throws the error of a value that is a Failure.
std::optional<std::vector<Row>> constant_rows(const Values& values);
std::optional<std::vector<Row>> constant_rows(const Query& query);

// Adds every column that is read anywhere inside, subqueries included.
void collect_references(const Rel& relation, std::set<ColumnId>& columns);
void collect_references(const Expr& expression, std::set<ColumnId>& columns);

// Calls `visit` for the relation and for each one inside it, subqueries included.
void for_each_relation(const Rel& relation, const std::function<void(const Relation&)>& visit);
// The same for each whole expression of those relations.
void for_each_expression(const Rel& relation, const std::function<void(const Expr&)>& visit);

}  // namespace kontor::plan
