// The embedded engine: DuckDB, on one file of the warehouse's folder.
#include <filesystem>
#include <map>
#include <mutex>
#include <type_traits>

#include <duckdb.h>
#include <malloc.h>

#include "base/text.h"
#include "engine/duckdb/errors.h"
#include "engine/duckdb/extension.h"
#include "engine/duckdb/held_rows.h"
#include "engine/duckdb/safeguard.h"
#include "engine/duckdb/sql_statements.h"
#include "engine/duckdb/sql_values.h"
#include "engine/engine.h"

namespace kontor::engine {
namespace {

using duck::Statement;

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

constexpr Type record_type = Type::varchar(Type::unlimited);

class EmbeddedConnection final : public Connection {
 public:
  EmbeddedConnection(duckdb_database database, duck::Safeguard& safeguard)
      : database_(database), safeguard_(safeguard) {
    if (duckdb_connect(database, connection_.address()) == DuckDBError) {
      throw Error(errors::internal, "The engine refused a connection.");
    }
    duck::attach(connection_.get(), callbacks_);
    perform({"SET max_expression_depth = 5000"});
  }

  void begin() override {
    run_to_its_end({"BEGIN", {}, true});
    in_transaction_ = true;
    has_changes_ = false;
  }
  void begin_snapshot() override {
    begin();
    run_to_its_end({"SELECT 1 FROM records WHERE false", {}, true});
  }
  // DuckDB takes COMMIT after an error for ROLLBACK, and says nothing.
  void commit() override {
    if (broken_) throw Error(errors::internal, "The transaction has failed and cannot commit.");
    {
      const std::lock_guard lock(uninterrupted_);
      store_held();
    }
    in_transaction_ = false;
    const auto end = [&] { run_to_its_end({"COMMIT", {}, true}); };
    has_changes_ ? safeguard_.committing(database_, end) : end();
  }
  void rollback() override {
    held_.take();
    broken_ = false;
    if (!std::exchange(in_transaction_, false)) return;
    try {
      run_to_its_end({"ROLLBACK"});
    } catch (const Error&) {
      // A stopped engine stores nothing more, and this would hide the error that led here.
      if (!safeguard_.breakdown()) throw;
    }
  }
  bool is_broken() const override { return broken_; }

  void query(const plan::Query& query, const Execution& execution, const BatchSink& sink) override {
    std::vector<Type> types;
    types.reserve(query.columns.size());
    for (const plan::Column& column : query.columns) types.push_back(column.type);
    stream(duck::to_sql(query, *this, execution), types, sink);
  }

  std::string explain(const plan::Query& query, const Execution& execution) override {
    return duck::to_sql(query, *this, execution).sql;
  }

  void create(const plan::Storage& storage) override {
    std::vector<std::string> columns;
    columns.reserve(storage.columns.size());
    for (const plan::StoredColumn& column : storage.columns) {
      columns.push_back(duck::column_name(column) + " " + duck::sql_type(column.type));
    }
    run({formatted("CREATE {}TABLE {} ({})", storage.id < 0 ? "TEMPORARY " : "",
                   duck::table_name(storage.id), join(columns, ", "))});
  }
  void drop(catalog::ObjectId storage) override {
    run({"DROP TABLE IF EXISTS " + duck::table_name(storage)});
  }
  void rename(catalog::ObjectId from, catalog::ObjectId to) override {
    run({formatted("ALTER TABLE {} RENAME TO {}", duck::table_name(from), duck::table_name(to))});
  }
  void rewrite(catalog::ObjectId storage) override {
    const std::string spare = duck::table_name(spare_id(storage));
    for (const std::string& table : storage == 0 ? std::vector<std::string>{"records", "notes"}
                                                 : std::vector{duck::table_name(storage)}) {
      run({formatted("CREATE TABLE {} AS FROM {}", spare, table)});
      run({"DROP TABLE " + table});
      run({formatted("ALTER TABLE {} RENAME TO {}", spare, table)});
    }
  }
  void copy_to(Connection& other, const plan::Storage& storage,
               const Cancellation& cancellation) override {
    const std::string table = duck::table_name(storage.id);
    Handle<duckdb_appender, duckdb_appender_destroy> appender;
    const auto check = [&](duckdb_state state) {
      if (state == DuckDBError) throw duck::translated(duckdb_appender_error(appender.get()));
    };
    auto& receiver = dynamic_cast<EmbeddedConnection&>(other);
    receiver.store_held();
    check(duckdb_appender_create(receiver.connection_.get(), nullptr, table.c_str(),
                                 appender.address()));
    stream({"FROM " + table}, [&](duckdb_data_chunk chunk) {
      cancellation.throw_if_requested();
      check(duckdb_append_data_chunk(appender.get(), chunk));
    });
    check(duckdb_appender_close(appender.get()));
  }
  void execute(std::string sql) { run({std::move(sql)}); }

  SpaceUse space(catalog::ObjectId storage) override {
    const std::string blocks =
        storage == 0 ? "total_blocks * block_size, used_blocks * block_size, 0::BIGINT FROM"
                     : formatted(
                           "blocks * block_size, blocks * block_size, last * block_size FROM "
                           "(SELECT count(DISTINCT "
                           "block) AS blocks, coalesce(max(block) + 1, 0) AS last FROM (SELECT "
                           "unnest(list_append(additional_block_ids, block_id)) AS block FROM "
                           "pragma_storage_info('{}')) WHERE block >= 0),",
                           duck::table_name(storage));
    SpaceUse use;
    stream({"SELECT " + blocks + " pragma_database_size() WHERE block_size > 0"},
           std::array{bigint_type, bigint_type, bigint_type},
           [&](std::span<const Vector> columns, std::size_t) {
             use = {static_cast<std::uint64_t>(columns[0].integer(0)),
                    static_cast<std::uint64_t>(columns[1].integer(0)),
                    static_cast<std::uint64_t>(columns[2].integer(0))};
           });
    return use;
  }

  std::vector<std::string> records() override {
    perform({"CREATE TABLE IF NOT EXISTS records (id INTEGER, record VARCHAR)"});
    perform({"CREATE TABLE IF NOT EXISTS notes (key VARCHAR, note VARCHAR)"});
    std::vector<std::string> all;
    stream({"SELECT record FROM records"}, std::array{record_type},
           [&](std::span<const Vector> columns, std::size_t rows) {
             for (std::size_t row = 0; row < rows; ++row) all.emplace_back(columns[0].text(row));
           });
    return all;
  }
  void put_record(catalog::ObjectId id, std::string_view record) override {
    // A session that is being cancelled still stores the counters that it has used.
    const std::lock_guard lock(uninterrupted_);
    const auto bind = [&](duckdb_prepared_statement prepared) {
      duckdb_bind_int32(prepared, 1, id);
      duckdb_bind_varchar_length(prepared, 2, record.data(), record.size());
    };
    if (run({"UPDATE records SET record = $2 WHERE id = $1", {}, true}, bind) == 0) {
      run({"INSERT INTO records VALUES ($1, $2)", {}, true}, bind);
    }
  }
  void erase_record(catalog::ObjectId id) override {
    run({"DELETE FROM records WHERE id = $1", {}, true},
        [&](duckdb_prepared_statement prepared) { duckdb_bind_int32(prepared, 1, id); });
  }

  std::vector<Note> notes(std::string_view prefix) override {
    std::vector<Note> found;
    stream(
        {"SELECT key, note FROM notes WHERE starts_with(key, $1) ORDER BY key", {}, true},
        std::array{record_type, record_type},
        [&](std::span<const Vector> columns, std::size_t rows) {
          for (std::size_t row = 0; row < rows; ++row)
            found.push_back({std::string(columns[0].text(row)), std::string(columns[1].text(row))});
        },
        texts({prefix}));
    return found;
  }
  // An UPDATE would race with the appends of other transactions' commits.
  void put_note(std::string_view key, std::string_view text) override {
    run({"DELETE FROM notes WHERE key = $1", {}, true}, texts({key}));
    run({"INSERT INTO notes VALUES ($1, $2)", {}, true}, texts({key, text}));
  }
  void erase_notes(std::string_view prefix) override {
    run({"DELETE FROM notes WHERE starts_with(key, $1)", {}, true}, texts({prefix}));
  }

  void interrupt() override {
    if (const std::unique_lock lock(uninterrupted_, std::try_to_lock); lock) {
      duckdb_interrupt(connection_.get());
    }
  }

 private:
  using ParameterBinder = std::function<void(duckdb_prepared_statement)>;
  static constexpr std::size_t max_reusable = 256;

  static ParameterBinder texts(std::vector<std::string_view> values) {
    return [values = std::move(values)](duckdb_prepared_statement prepared) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const char* start = values[i].empty() ? "" : values[i].data();
        duckdb_bind_varchar_length(prepared, i + 1, start, values[i].size());
      }
    };
  }

  std::int64_t write_stored(const plan::Write& write, const Execution& execution) override {
    const auto* insert = std::get_if<plan::Insert>(&write);
    std::optional<std::vector<Row>> rows;
    if (insert != nullptr && in_transaction_ && !broken_)
      rows = plan::constant_rows(insert->source);
    if (!rows) return run(duck::to_sql(write, *this, execution));
    if (!held_.suits(*insert)) store_held();
    const std::int64_t count = std::ssize(*rows);
    held_.add(*insert, *std::move(rows));
    if (held_.is_full()) store_held();
    return count;
  }

  // Comes before every other statement. If it fails, the transaction is broken.
  void store_held() {
    const std::optional<plan::Insert> insert = held_.take();
    if (!insert) return;
    const files::Mounts mounts;
    files::LoadProgress progress;
    try {
      run(duck::to_sql(*insert, *this, {mounts, progress, Cancellation()}));
    } catch (...) {
      broken_ = true;
      throw;
    }
  }

  // An interrupted BEGIN, COMMIT or ROLLBACK would leave it unknown whether a transaction is open.
  void run_to_its_end(const Statement& statement) {
    const std::lock_guard lock(uninterrupted_);
    perform(statement);
  }

  [[noreturn]] void fail(std::string_view message) {
    broken_ = in_transaction_;
    safeguard_.note(message);
    safeguard_.throw_if_stopped();
    throw callbacks_.recover(message).value_or(duck::translated(message));
  }

  std::shared_ptr<Prepared> prepare(const Statement& statement) {
    store_held();
    broken_ = broken_ || (in_transaction_ && safeguard_.breakdown());
    safeguard_.throw_if_stopped();
    callbacks_.bindings = &statement.bindings;
    callbacks_.forget_errors();
    if (const auto found = reusable_.find(statement.sql); found != reusable_.end()) {
      return found->second;
    }
    auto prepared = std::make_shared<Prepared>();
    if (duckdb_prepare(connection_.get(), statement.sql.c_str(), prepared->address()) ==
        DuckDBError) {
      fail(duckdb_prepare_error(prepared->get()));
    }
    if (statement.reusable) {
      if (reusable_.size() == max_reusable) reusable_.clear();
      reusable_.emplace(statement.sql, prepared);
    }
    return prepared;
  }

  // Returns the number of rows changed.
  std::int64_t run(const Statement& statement, const ParameterBinder& bind = {}) {
    has_changes_ = true;
    if (in_transaction_) return perform(statement, bind);
    std::int64_t count = 0;
    safeguard_.committing(database_, [&] { count = perform(statement, bind); });
    return count;
  }

  // The same for what sets off no checkpoint.
  std::int64_t perform(const Statement& statement, const ParameterBinder& bind = {}) {
    const std::shared_ptr<Prepared> prepared = prepare(statement);
    if (bind) bind(prepared->get());
    Result result;
    if (duckdb_execute_prepared(prepared->get(), result.address()) == DuckDBError) {
      fail(duckdb_result_error(result.address()));
    }
    return static_cast<std::int64_t>(duckdb_rows_changed(result.address()));
  }

  void stream(const Statement& statement, std::span<const Type> types, const BatchSink& sink,
              const ParameterBinder& bind = {}) {
    std::vector<Vector> columns(types.size());
    stream(
        statement,
        [&](duckdb_data_chunk chunk) {
          for (std::size_t i = 0; i < types.size(); ++i) {
            duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
            columns[i] = {types[i].layout(), duckdb_vector_get_data(vector),
                          duckdb_vector_get_validity(vector)};
          }
          sink(columns, duckdb_data_chunk_get_size(chunk));
        },
        bind);
  }

  void stream(const Statement& statement, const std::function<void(duckdb_data_chunk)>& sink,
              const ParameterBinder& bind = {}) {
    const std::shared_ptr<Prepared> prepared = prepare(statement);
    if (bind) bind(prepared->get());
    Result result;
    if (duckdb_execute_prepared_streaming(prepared->get(), result.address()) == DuckDBError) {
      fail(duckdb_result_error(result.address()));
    }
    while (true) {
      const Handle<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk(
          duckdb_fetch_chunk(result.get()));
      if (chunk.get() == nullptr) break;
      try {
        sink(chunk.get());
      } catch (...) {
        // Other threads may still be calling the statement's kernels. The next query ends them.
        Result ignored;
        duckdb_query(connection_.get(), "SELECT 1", ignored.address());
        throw;
      }
    }
    if (const char* error = duckdb_result_error(result.address())) fail(error);
    // Its tables may have lost their rows meanwhile.
    safeguard_.throw_if_stopped();
  }

  duckdb_database database_;
  duck::Safeguard& safeguard_;
  duck::Callbacks callbacks_;
  Handle<duckdb_connection, duckdb_disconnect> connection_;
  std::map<std::string, std::shared_ptr<Prepared>> reusable_;
  duck::HeldRows held_;
  std::mutex uninterrupted_;
  bool in_transaction_ = false;
  bool has_changes_ = false;
  bool broken_ = false;
};

class Embedded final : public Engine {
 public:
  Embedded(const std::string& folder, const Limits& limits)
      : log_(folder + "/data.duckdb.wal"),
        memory_(limits.memory),
        safeguard_(folder + "/data.duckdb") {
    std::vector<std::pair<const char*, std::string>> settings{
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"temp_directory", folder + "/spill"},
        {"enable_external_access", "false"},
    };
    if (limits.memory) settings.emplace_back("memory_limit", formatted("{}B", *limits.memory));
    if (limits.threads) settings.emplace_back("threads", formatted("{}", *limits.threads));

    Handle<duckdb_config, duckdb_destroy_config> config;
    duckdb_create_config(config.address());
    for (const auto& [name, value] : settings) {
      if (duckdb_set_config(config.get(), name, value.c_str()) == DuckDBError) {
        throw Error(errors::internal, "The engine refused {} = {}.", name, value);
      }
    }
    char* message = nullptr;
    if (duckdb_open_ext((folder + "/data.duckdb").c_str(), database_.address(), config.get(),
                        &message) == DuckDBError) {
      const std::unique_ptr<char, decltype(&duckdb_free)> owner(message, duckdb_free);
      throw Error(errors::storage, "The warehouse in '{}' cannot be opened. {}", folder,
                  duck::translated(message).message);
    }
    duck::register_functions(database_.get());
  }

  ~Embedded() override {
    safeguard_.close(*database_.address(), [&] { return log_bytes() > 0; });
  }

  std::unique_ptr<Connection> connect() override {
    return std::make_unique<EmbeddedConnection>(database_.get(), safeguard_);
  }
  std::optional<Error> breakdown() const override { return safeguard_.breakdown(); }

  bool checkpoint() override {
    try {
      EmbeddedConnection(database_.get(), safeguard_).execute("CHECKPOINT");
      return true;
    } catch (const Error& error) {
      if (error.message.find("Cannot CHECKPOINT") == std::string::npos) throw;
      return false;
    }
  }
  std::uint64_t log_bytes() const override {
    std::error_code missing;
    const std::uint64_t size = std::filesystem::file_size(log_, missing);
    return missing ? 0 : size;
  }
  // DuckDB drops what it has cached only to meet a limit, and keeps the old limit if it cannot.
  void release_memory() override {
    EmbeddedConnection connection(database_.get(), safeguard_);
    try {
      connection.execute("SET memory_limit = '16MB'");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has dropped all that it could.
    }
    connection.execute(memory_ ? formatted("SET memory_limit = '{}B'", *memory_)
                               : "SET memory_limit = '80%'");
    malloc_trim(0);
  }

 private:
  std::string log_;
  std::optional<std::uint64_t> memory_;
  duck::Safeguard safeguard_;
  Handle<duckdb_database, duckdb_close> database_;
};

}  // namespace

std::unique_ptr<Engine> open_embedded(const std::string& folder, const Limits& limits) {
  return std::make_unique<Embedded>(folder, limits);
}

}  // namespace kontor::engine
