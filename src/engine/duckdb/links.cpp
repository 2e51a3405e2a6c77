#include "engine/duckdb/links.h"

#include "engine/duckdb/errors.h"

namespace kontor::engine::duck {
namespace {

constexpr std::size_t most_idle = 8;

}  // namespace

std::unique_ptr<Link> Links::take(duckdb_database database) {
  {
    const std::scoped_lock lock(mutex_);
    // So that give_back() need not allocate.
    idle_.reserve(most_idle);
    if (!idle_.empty()) {
      std::unique_ptr<Link> link = std::move(idle_.back());
      idle_.pop_back();
      return link;
    }
  }
  auto link = std::make_unique<Link>();
  if (duckdb_connect(database, link->connection.address()) == DuckDBError)
    throw Error(errors::internal, "The engine refused a connection.");
  attach(link->connection.get(), link->callbacks);
  Result result;
  if (duckdb_query(link->connection.get(), "SET max_expression_depth = 5000", result.address()) ==
      DuckDBError)
    throw translated(duckdb_result_error(result.address()));
  return link;
}

void Links::give_back(std::unique_ptr<Link> link) noexcept {
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < most_idle) idle_.push_back(std::move(link));
}

void Links::close_idle() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

}  // namespace kontor::engine::duck
