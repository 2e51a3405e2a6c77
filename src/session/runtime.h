// What the statements of one session work with.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "bind/scope.h"
#include "session/output.h"
#include "session/session.h"
#include "session/standard/configuration.h"
#include "session/transaction.h"
#include "types/random.h"

namespace kontor::session {

namespace lake {
struct OpenWrites;
}  // namespace lake

namespace lineage {
struct State;
}  // namespace lineage

class Cursor;
class Frame;
class Functions;
class Isolation;
class Sequences;

struct TypedValue {
  Value value;
  Type type;
};

// Whether it is a table whose rows, or whose listing of files, the engine keeps.
bool has_engine_storage(const catalog::Entry& entry);

class Runtime final : public bind::Host {
 public:
  // With a `substitute`, statements run on that, and the warehouse only gives its catalog.
  Runtime(Warehouse& opened, SessionOptions options,
          std::unique_ptr<engine::Connection> substitute = nullptr);
  // One with a connection of its own and an empty catalog, which is cancelled with the session. It
  // runs functions while the session's connection is busy.
  explicit Runtime(Runtime* session);
  ~Runtime() override;

  // An expression that stands outside any query. It may hold subqueries.
  TypedValue evaluate(const syntax::Expression& expression);
  // The same, converted implicitly.
  Value evaluate(const syntax::Expression& expression, const Type& type);
  Value evaluate(const plan::Expr& expression, bind::Binder& binder);

  std::vector<Row> rows(const plan::Query& query);
  void query(const plan::Query& query, const engine::BatchSink& sink);
  // See engine::Connection::write_files().
  bool write_files(const plan::Query& query, engine::FileOutput& files);
  // Sends a result to the client, and returns its number of rows.
  std::int64_t deliver(const bind::Bound& result);
  void deliver(bind::SystemRows result);
  // Sets @@ROWCOUNT and, once the statement has succeeded, tells the client. A statement that does
  // not call this leaves it at 0.
  void report_rows(std::int64_t count);

  // These take part in the statement's transaction.
  // `is_only` says that the statement does nothing else: see Transaction::before_only_write().
  std::int64_t write(const plan::Write& write, bool is_only = false);
  // A number that changes whenever the rows of that storage may have.
  std::uint64_t version_of(const plan::Storage& storage) const;
  // Makes the storage of a table in the catalog. Does nothing for an external table or a variable.
  void create_storage(const catalog::Entry& table);
  // Gives the table, whose columns may have changed in the catalog, new storage that holds these
  // rows, or none, and returns their number. The query may read the old storage.
  std::int64_t replace_storage(const catalog::Entry& table,
                               const std::optional<plan::Query>& contents);
  // Removes an entry with all that depends on it, the storage and the own files of tables included.
  void erase(catalog::ObjectId id, catalog::Lifetime lifetime = catalog::Lifetime::transactional);

  // Throws unless the actor has the permission.
  void require(std::string_view permission, catalog::ObjectId securable) const;
  // For statements that SQL Server does not allow inside a transaction (226).
  void refuse_in_transaction(std::string_view statement) const;

  // Brings the catalog up to date between statements. Throws if the session's database has gone.
  void refresh();
  // Tells the other sessions what this one is doing.
  void show_presence(bool is_running);

  // For the running statement.
  engine::Execution execution();
  // Starts a new record of what is read from files, and returns the one before.
  std::shared_ptr<files::LoadProgress> exchange_progress(std::shared_ptr<files::LoadProgress> next);
  std::shared_ptr<files::LoadProgress> progress() const;

  std::optional<bind::SystemRows> system_view(catalog::ObjectId database, std::string_view schema,
                                              std::string_view name) override;
  double random(std::optional<std::int64_t> seed) override;
  catalog::ObjectId temporary_id() override { return catalog.temporary_id(); }
  std::shared_ptr<const syntax::Statement> parsed(const catalog::Entry& module) override;
  bind::Routine routine(const catalog::Entry& function,
                        std::vector<catalog::ObjectId> tables) override;
  Kernel numbers(const catalog::Entry& sequence) override;
  FileRequest files_of(const catalog::Entry& external_table) override;
  FileRequest files_of(const syntax::BulkTable& rowset) override;
  bind::LakeSource lake_of(const catalog::Entry& table) override;
  bind::LakeSource lake_at(LakeFormat format, const std::string& location) override;
  void auto_load(const syntax::Name& name) override;
  void lock(const plan::Rel& relation, bool exclusive) override;

  Warehouse& warehouse;
  files::Mounts mounts;
  Client client;
  Cancellation own_cancellation;
  Cancellation& cancellation = own_cancellation;
  std::unique_ptr<engine::Connection> engine;
  catalog::Catalog catalog;
  bind::Context context;
  // Null where statements run on a substitute, and in a stand-in.
  std::unique_ptr<Isolation> isolation;
  Transaction transaction;
  std::unique_ptr<Functions> functions;
  std::unique_ptr<Sequences> sequences;
  std::unique_ptr<lake::OpenWrites> open_writes;
  std::unique_ptr<lineage::State> lineage;
  standard::Configuration configuration;
  Output* output = nullptr;
  // The innermost batch, procedure, trigger or dynamic SQL that is running.
  Frame* frame = nullptr;
  // Those that outlive their batch, by name_key().
  std::map<std::string, std::shared_ptr<Cursor>> global_cursors;
  // What the running statement has reported.
  std::optional<std::int64_t> reported_rows;
  // Those that EXECUTE AS has set aside, the last one on top.
  std::vector<catalog::Actor> former_actors;
  // The master keys that OPEN MASTER KEY has unsealed, by database.
  std::map<catalog::ObjectId, std::string> open_keys;

 private:
  struct ParsedModule {
    std::string definition;
    std::shared_ptr<const syntax::Statement> statement;
  };

  void sign_in(const SessionOptions& options);
  // To be called before the engine runs it.
  void admit(const plan::Query& query);

  mutable std::mutex mutex_;
  std::shared_ptr<files::LoadProgress> progress_ = std::make_shared<files::LoadProgress>();
  std::map<catalog::ObjectId, ParsedModule> modules_;
  std::map<catalog::ObjectId, std::uint64_t> versions_;
  std::optional<RandomSequence> random_;
};

}  // namespace kontor::session
