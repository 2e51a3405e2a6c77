// DuckDB's connections. Opening one and preparing its statements takes longer than a short
// session's own work, so a few are kept for the next sessions.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <duckdb.h>

#include "engine/duckdb/extension.h"

namespace kontor::engine::duck {

template <typename T, auto destroy>
class Handle {
 public:
  Handle() = default;
  explicit Handle(T raw) : raw_(raw) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, T{})) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() { destroy(&raw_); }

  T get() const { return raw_; }
  T* address() { return &raw_; }

 private:
  T raw_{};
};

using Prepared = Handle<duckdb_prepared_statement, duckdb_destroy_prepare>;
using Result = Handle<duckdb_result, duckdb_destroy_result>;

struct Link {
  Callbacks callbacks;
  Handle<duckdb_connection, duckdb_disconnect> connection;
  // By their text.
  std::map<std::string, std::shared_ptr<Prepared>> reusable;
};

// For any thread.
class Links {
 public:
  std::unique_ptr<Link> take(duckdb_database database);
  // It must have no transaction and no temporary table.
  void give_back(std::unique_ptr<Link> link) noexcept;
  void close_idle();

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Link>> idle_;
};

}  // namespace kontor::engine::duck
