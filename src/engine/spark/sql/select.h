// A SELECT that further clauses may still join, since each level of nesting costs Spark time.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/spark/sql/terms.h"
#include "plan/expression.h"

namespace kontor::engine::spark {

struct Ordering {
  Sql column;
  bool descending = false;
  bool nulls_high = false;
  // Whether it is a BIGINT that rises, and no key of the query's own.
  bool is_place = true;
};

// "ORDER BY ...", with a space before it, or nothing.
std::string order_clause(std::span<const Ordering> order);

struct Select {
  std::string from;
  // Spark keeps no order from one step to the next, so the rows carry theirs in columns, and are
  // sorted only where it matters.
  std::vector<Ordering> order;
  // Whether the query has asked for that order. If not, it is that of a table or of files.
  bool is_stated = false;
  bool joined = false;
  std::string where;
  // Empty for all columns. With a list or a tail, the SELECT takes no further clause.
  std::string list;
  std::string tail;

  std::string text() const;
  Select nested() const;
  Select open() &&;
  Select bare() &&;

  void add(std::string_view value, std::string_view name);
  void require(std::string_view condition);
};

std::string column_name(plan::ColumnId column);

}  // namespace kontor::engine::spark
