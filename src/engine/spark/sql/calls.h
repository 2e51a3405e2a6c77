// Aggregates and windows. Their arguments are computed in a SELECT of their own, since Spark takes
// few kinds of expression inside them, and would compute a sort key for each comparison.
#pragma once

#include "engine/spark/sql/expressions.h"
#include "engine/spark/sql/select.h"

namespace kontor::engine::spark {

// Adds columns to a SELECT.
class Projection {
 public:
  // `last_name` numbers the columns of the whole statement.
  Projection(Select input, ExpressionWriter& expressions, int& last_name);

  // A column with the value, which is a new one unless the value is a column itself.
  Sql column(const plan::Expr& value);
  // A new one, unless an earlier call has added the same value.
  Sql shared_column(const plan::Expr& value);
  Sql new_column(const plan::Expr& value);
  Sql new_column(std::string_view value);
  std::vector<Ordering> order(std::span<const plan::SortKey> keys);

  const Select& input() const { return select_; }
  // The columns that it has given out, and those of the input's order.
  std::vector<Sql> named() const;
  Select finish() &&;

 private:
  Select select_;
  ExpressionWriter& expressions_;
  int& last_name_;
  std::set<Sql> named_;
  std::vector<std::pair<plan::Expr, Sql>> known_;
};

// Of the keys, it gives only those that are `used`.
Select aggregated(const plan::Aggregate& aggregate, Projection input,
                  const std::set<plan::ColumnId>& used);
Select with_windows(const plan::Window& window, Projection input);

// Spark can hash groups only while it keeps no text for them. This restates a grouping by the keys
// of text as one by the text itself, and a second one of those far fewer rows. Null if that cannot
// be done. New columns count down from `last_id`.
plan::Rel from_exact_groups(const plan::Aggregate& aggregate, int& last_id);

}  // namespace kontor::engine::spark
