#include "engine/duckdb/safeguard.h"

#include <vector>

#include "engine/duckdb/errors.h"

namespace kontor::engine::duck {
namespace {

// On a connection of its own, which nobody interrupts. Empty if it fails.
std::optional<std::vector<std::int64_t>> numbers_from(duckdb_database database, const char* sql) {
  duckdb_connection connection = nullptr;
  duckdb_result result{};
  std::optional<std::vector<std::int64_t>> numbers;
  if (duckdb_connect(database, &connection) == DuckDBSuccess &&
      duckdb_query(connection, sql, &result) == DuckDBSuccess) {
    numbers.emplace(duckdb_row_count(&result));
    for (std::size_t row = 0; row < numbers->size(); ++row)
      (*numbers)[row] = duckdb_value_int64(&result, 0, row);
  }
  duckdb_destroy_result(&result);
  duckdb_disconnect(&connection);
  return numbers;
}

}  // namespace

void Safeguard::committing(duckdb_database database, const std::function<void()>& work) {
  const std::scoped_lock lock(commits_);
  throw_if_stopped();
  keep_blocks(database);
  work();
}

void Safeguard::keep_blocks(duckdb_database database) {
  if (kept_.is_current()) return;
  if (const auto blocks = numbers_from(
          database, "SELECT block_id FROM pragma_metadata_info() WHERE free_blocks > 0"))
    kept_.keep(*blocks);
}

void Safeguard::note(std::string_view message) {
  if (!is_breakdown(message)) return;
  std::call_once(stopping_, [&] {
    cause_ = message;
    has_stopped_ = true;
  });
}

std::optional<Error> Safeguard::breakdown() const {
  if (!has_stopped_) return std::nullopt;
  return translated(cause_);
}

void Safeguard::throw_if_stopped() const {
  if (has_stopped_) throw translated(cause_);
}

void Safeguard::close(duckdb_database& database, const std::function<bool()>& has_log) {
  // This fails only where DuckDB has stopped by itself, and then it makes no checkpoint either.
  if (has_stopped_) numbers_from(database, "PRAGMA disable_checkpoint_on_shutdown");
  if (!has_stopped_ && has_log()) keep_blocks(database);
  duckdb_close(&database);
  if (!has_stopped_ && !has_log()) kept_.discard();
}

}  // namespace kontor::engine::duck
