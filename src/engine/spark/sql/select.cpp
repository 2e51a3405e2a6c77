#include "engine/spark/sql/select.h"

#include "base/text.h"

namespace kontor::engine::spark {

std::string order_clause(std::span<const Ordering> order) {
  std::vector<std::string> parts;
  parts.reserve(order.size());
  for (const Ordering& key : order) {
    parts.push_back(formatted("{}{} NULLS {}", key.column, key.descending ? " DESC" : "",
                              key.descending == key.nulls_high ? "FIRST" : "LAST"));
  }
  return order.empty() ? "" : " ORDER BY " + join(parts, ", ");
}

std::string Select::text() const {
  return formatted("SELECT {} FROM {}{}{}{}", list.empty() ? "*" : list, from,
                   where.empty() ? "" : " WHERE ", where, tail);
}

Select Select::nested() const { return {"(" + text() + ")", order, is_stated}; }

Select Select::open() && { return list.empty() && tail.empty() ? std::move(*this) : nested(); }

Select Select::bare() && { return where.empty() ? std::move(*this).open() : nested(); }

void Select::add(std::string_view value, std::string_view name) {
  list += formatted("{}, {} AS {}", list.empty() ? "*" : "", value, name);
}

void Select::require(std::string_view condition) {
  (where += where.empty() ? "" : " AND ") += condition;
}

std::string column_name(plan::ColumnId column) {
  const auto id = static_cast<std::int32_t>(column);
  return formatted("{}{}", id < 0 ? "own" : "v", std::abs(id));
}

}  // namespace kontor::engine::spark
