#include "session/runtime.h"

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "bind/coercion.h"
#include "bind/expressions.h"
#include "bind/names.h"
#include "catalog/built_in.h"
#include "catalog/description.h"
#include "engine/memory_rows.h"
#include "session/agent/msdb.h"
#include "session/control/functions.h"
#include "session/lake/discovery.h"
#include "session/lake/moves.h"
#include "session/lake/partitions.h"
#include "session/lake/places.h"
#include "session/lineage/recording.h"
#include "session/lineage/state.h"
#include "session/loads/external_tables.h"
#include "session/postgres/views.h"
#include "session/request_log.h"
#include "session/results.h"
#include "session/security/sign_in.h"
#include "session/security/statements.h"
#include "session/sequences.h"
#include "session/sharing/isolation.h"
#include "session/standard/auto_load.h"
#include "session/standard/foreign.h"
#include "session/standard/settings.h"
#include "session/system/statements.h"
#include "syntax/standard/parser.h"
#include "syntax/tsql/parser.h"

namespace kontor::session {
namespace {

using catalog::Entry;

// The stored table whose rows, or whose listing of files, the relation reads; 0 for none.
catalog::ObjectId table_read_by(const plan::Relation& relation) {
  const auto* lake = relation.get<plan::LakeScan>();
  const plan::Scan* scan = lake != nullptr ? &lake->listing : relation.get<plan::Scan>();
  return scan == nullptr || scan->storage.rows ? 0 : scan->storage.id;
}

}  // namespace

bool has_engine_storage(const Entry& entry) {
  const auto* table = entry.get<catalog::Table>();
  return table != nullptr && !table->external && !table->foreign && !table->rows;
}

Runtime::Runtime(Warehouse& opened, SessionOptions options,
                 std::unique_ptr<engine::Connection> substitute)
    : warehouse(opened),
      mounts(std::move(options.mounts)),
      client(std::move(options.client)),
      engine(substitute ? nullptr : opened.engine().connect()),
      context{.catalog = &catalog,
              .host = this,
              .state = {.session_id = opened.requests().begin_session(), .client = &client}},
      isolation(substitute ? nullptr
                           : std::make_unique<Isolation>(opened.commons(), catalog,
                                                         context.state.session_id, cancellation)),
      transaction(catalog, substitute ? *substitute : *engine, context, isolation.get(),
                  opened.is_shared()),
      functions(std::make_unique<Functions>(*this)),
      sequences(std::make_unique<Sequences>(*this)),
      open_writes(std::make_unique<lake::OpenWrites>()),
      lineage(std::make_unique<lineage::State>()) {
  transaction.after_end = [this] { lake::settle(*this); };
  if (substitute) {
    engine = std::move(substitute);
    catalog =
        opened.commons().catalog.read([](const catalog::Catalog& committed) { return committed; });
  }
  transaction.statement([&] {
    if (catalog.find(catalog::master_database) == nullptr) catalog::add_server(catalog);
    agent::provide_msdb(catalog);
    catalog::add_temp_database_contents(catalog);
  });
  sign_in(options);
  context.settings.rules.language = options.language;
  if (!context.is_tsql()) standard::start_settings(*this, options.variables);
}

Runtime::Runtime(Runtime* session)
    : warehouse(session->warehouse),
      mounts(session->mounts),
      cancellation(session->cancellation),
      engine(warehouse.engine().connect()),
      transaction(catalog, *engine, context),
      functions(std::make_unique<Functions>(*this)),
      sequences(std::make_unique<Sequences>(*this)),
      lineage(std::make_unique<lineage::State>()) {}

Runtime::~Runtime() = default;

void Runtime::sign_in(const SessionOptions& options) {
  const Entry& principal = security::sign_in(context, options.login, options.database);
  if (!isolation) return;
  isolation->seat.with([&](Presence& presence) {
    presence = {presence.id,     principal.id, principal.name, client, current_time().local_ticks(),
                context.database};
  });
  security::require_room(*this, catalog.at(context.database));
}

void Runtime::refresh() {
  transaction.refresh();
  if (catalog.find(context.database) != nullptr) return;
  context.database = catalog::master_database;
  throw Error(911, "The session's database has been dropped.");
}

void Runtime::show_presence(bool is_running) {
  if (!isolation) return;
  isolation->seat.with([&](Presence& presence) {
    presence.is_running = is_running;
    presence.database = context.database;
    presence.transaction_count = context.state.transaction_count;
    presence.isolation = context.settings.isolation;
  });
}

TypedValue Runtime::evaluate(const syntax::Expression& expression) {
  TypedValue result;
  transaction.evaluating([&] {
    bind::Binder binder(context);
    const plan::Expr value = bind::bind_expression(binder, {}, expression);
    result = {evaluate(value, binder), value->type};
  });
  return result;
}

Value Runtime::evaluate(const syntax::Expression& expression, const Type& type) {
  Value result;
  transaction.evaluating([&] {
    bind::Binder binder(context);
    result = bind::located(expression.position, [&] {
      return evaluate(bind::coerce(context, bind::bind_expression(binder, {}, expression), type),
                      binder);
    });
  });
  return result;
}

Value Runtime::evaluate(const plan::Expr& expression, bind::Binder& binder) {
  if (const Value* known = expression->constant()) return *known;
  Value result;
  transaction.statement(
      [&] { result = rows(bind::select(binder, plan::one_row(), {&expression, 1})).at(0).at(0); });
  return result;
}

void Runtime::admit(const plan::Query& query) {
  const bool is_shared = isolation && warehouse.is_shared();
  if (!context.state.doomed && !is_shared) return;
  bool reads_data = false;
  plan::for_each_relation(query.relation, [&](const plan::Relation& relation) {
    const catalog::ObjectId table = table_read_by(relation);
    reads_data = reads_data || table != 0 || relation.get<plan::FileScan>() != nullptr ||
                 relation.get<plan::LakeScan>() != nullptr;
    if (!context.state.doomed || catalog.find(table) == nullptr) return;
    throw Error(111233,
                "The current transaction has aborted, and its changes have been undone. Roll it "
                "back before reading a table.");
  });
  if (!is_shared || !reads_data) return;
  transaction.before_read();
  const bind::IsolationLevel level = context.settings.isolation;
  if (level == bind::IsolationLevel::repeatable_read || level == bind::IsolationLevel::serializable)
    lock(query.relation, false);
  if (!isolation->has_entered()) isolation->enter(security::resource_class(*this));
}

void Runtime::lock(const plan::Rel& relation, bool exclusive) {
  if (!transaction.is_open() || context.settings.format_only || lineage->is_surveying) return;
  plan::for_each_relation(relation, [&](const plan::Relation& part) {
    if (const catalog::ObjectId table = table_read_by(part); table > 0)
      transaction.lock({table}, exclusive ? LockMode::exclusive : LockMode::shared);
  });
}

std::vector<Row> Runtime::rows(const plan::Query& query) {
  admit(query);
  std::vector<Row> result;
  sequences->drawing([&] { result = engine->rows(functions->prepared(query), execution()); });
  return result;
}

void Runtime::query(const plan::Query& query, const engine::BatchSink& sink) {
  admit(query);
  sequences->drawing([&] {
    const plan::Query ready = functions->prepared(query);
    const std::optional<std::vector<Row>> known = plan::constant_rows(ready);
    if (!known) return engine->query(ready, execution(), sink);
    std::vector<Type> types;
    types.reserve(query.columns.size());
    for (const plan::Column& column : query.columns) types.push_back(column.type);
    engine::send_rows(*known, types, sink);
  });
}

bool Runtime::write_files(const plan::Query& query, engine::FileOutput& files) {
  if (engine->runs_kernels()) return false;
  admit(query);
  bool is_done = false;
  sequences->drawing(
      [&] { is_done = engine->write_files(functions->prepared(query), files, execution()); });
  return is_done;
}

std::int64_t Runtime::deliver(const bind::Bound& result) {
  lineage::note_result(*this, result);
  return send_result(*this, result_columns(context, result),
                     [&](const engine::BatchSink& sink) { query(result.query(), sink); });
}

void Runtime::deliver(bind::SystemRows result) {
  std::vector<ResultColumn> columns;
  std::vector<Type> types;
  for (catalog::Column& column : result.columns) {
    columns.push_back(
        {std::move(column.name), column.type, column.nullable, context.settings.rules});
    types.push_back(column.type);
  }
  send_result(*this, columns,
              [&](const engine::BatchSink& sink) { engine::send_rows(result.rows, types, sink); });
}

void Runtime::report_rows(std::int64_t count) { reported_rows = count; }

std::int64_t Runtime::write(const plan::Write& write, bool is_only) {
  std::int64_t count = 0;
  std::visit(
      [&](auto change) {
        // A constant that is wrong fails here, before the transaction has anything to lose.
        const bool is_constant = plan::constant_rows(change.source).has_value();
        const catalog::ObjectId target = change.target.id;
        const bool is_table = catalog.find(target) != nullptr;
        const bool is_stored = !change.target.rows;
        if (is_table) transaction.lock(target);
        if (is_table) lineage::note_write(*this, write);
        if (is_table && !is_stored && transaction.predates_statement(target))
          transaction.forbid_restart();
        if (is_stored && is_only && is_constant) {
          // Constants draw on no sequence, whose counter would have to commit with them.
          transaction.before_only_write();
        } else if (is_stored) {
          is_table ? transaction.before_write() : transaction.before_scratch_write();
        }
        admit(change.source);
        if (is_table) ++versions_[target];
        sequences->drawing([&] {
          change.source = functions->prepared(change.source);
          count = engine->write(std::move(change), execution());
        });
        if (is_table && is_stored) transaction.note_written(target);
      },
      write);
  return count;
}

std::uint64_t Runtime::version_of(const plan::Storage& storage) const {
  const auto found = versions_.find(storage.id);
  return found == versions_.end() ? 0 : found->second;
}

void Runtime::create_storage(const Entry& table) {
  if (!has_engine_storage(table)) return;
  transaction.before_write();
  engine->create(plan::storage_of(table.id, table.as<catalog::Table>()));
  transaction.note_written(table.id);
}

std::int64_t Runtime::replace_storage(const Entry& table,
                                      const std::optional<plan::Query>& contents) {
  transaction.lock(table.id);
  if (contents) admit(*contents);
  transaction.before_write();
  ++versions_[table.id];
  if (!contents) {
    engine->drop(table.id);
    create_storage(table);
    return 0;
  }

  const catalog::ObjectId spare = table.temporary() ? temporary_id() : engine::spare_id(table.id);
  const plan::Storage storage = plan::storage_of(spare, table.as<catalog::Table>());
  engine->create(storage);
  std::int64_t count = 0;
  sequences->drawing([&] {
    count = engine->write(plan::Insert{storage, functions->prepared(*contents)}, execution());
  });
  transaction.note_written(table.id);
  engine->drop(table.id);
  engine->rename(spare, table.id);
  return count;
}

void Runtime::erase(catalog::ObjectId id, catalog::Lifetime lifetime) {
  const Entry* going = catalog.find(id);
  if (going != nullptr && going->get<catalog::Table>() != nullptr)
    lineage::note_dropped(*this, *going);
  const bool is_database = going != nullptr && going->get<catalog::Database>() != nullptr;
  for (const Entry* entry : is_database ? catalog.schema_contents(id) : std::vector{going}) {
    const auto* table = entry != nullptr ? entry->get<catalog::Table>() : nullptr;
    if (table != nullptr && table->lake) lake::discard_files(*this, *entry);
  }
  for (const Entry* entry : catalog.erase(id, lifetime)) {
    modules_.erase(entry->id);
    if (!has_engine_storage(*entry)) continue;
    lifetime == catalog::Lifetime::lasting ? transaction.before_scratch_write()
                                           : transaction.before_write();
    engine->drop(entry->id);
  }
}

void Runtime::require(std::string_view permission, catalog::ObjectId securable) const {
  catalog::require(catalog, context.actor, permission, securable);
}

void Runtime::refuse_in_transaction(std::string_view statement) const {
  if (transaction.is_open()) {
    throw Error(226, "{} statement not allowed within multi-statement transaction.", statement);
  }
}

engine::Execution Runtime::execution() {
  transaction.before_read();
  cancellation.throw_if_requested();
  return {mounts, *progress(), cancellation};
}

FileRequest Runtime::files_of(const catalog::Entry& external_table) {
  return loads::request_for(*this, external_table);
}

FileRequest Runtime::files_of(const syntax::BulkTable& rowset) {
  return loads::request_for(*this, rowset);
}

bind::LakeSource Runtime::lake_of(const Entry& table) {
  const auto& body = table.as<catalog::Table>();
  if (body.foreign) return standard::folder_behind(*this, *body.foreign, body.columns);
  return {std::make_shared<const LakeTable>(lake::table_of(*this, table)),
          plan::storage_of(table.id, body), body.columns};
}

bind::LakeSource Runtime::lake_at(LakeFormat format, const std::string& location) {
  LakeTable table = lake::table_at(*this, context.database,
                                   lake::admitted_location(*this, context.database, location));
  table.layout = lake::layout_of(format, {});
  return lake::source_of(std::move(table));
}

void Runtime::auto_load(const syntax::Name& name) {
  if (!lineage->is_surveying) standard::auto_load(*this, name);
}

std::shared_ptr<files::LoadProgress> Runtime::exchange_progress(
    std::shared_ptr<files::LoadProgress> next) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(progress_, std::move(next));
}

std::shared_ptr<files::LoadProgress> Runtime::progress() const {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

std::optional<bind::SystemRows> Runtime::system_view(catalog::ObjectId database,
                                                     std::string_view schema,
                                                     std::string_view name) {
  return (postgres::has_schema(schema) ? postgres::view : system::view)(*this, database, schema,
                                                                        name);
}

double Runtime::random(std::optional<std::int64_t> seed) {
  const std::scoped_lock lock(mutex_);
  if (seed || !random_) random_.emplace(seed ? *seed : std::random_device()());
  return random_->next();
}

bind::Routine Runtime::routine(const Entry& function, std::vector<catalog::ObjectId> tables) {
  return functions->routine(function, std::move(tables));
}

Kernel Runtime::numbers(const Entry& sequence) { return sequences->numbers(sequence); }

std::shared_ptr<const syntax::Statement> Runtime::parsed(const Entry& module) {
  const auto& code = module.as<catalog::Module>();
  ParsedModule& cached = modules_[module.id];
  if (!cached.statement || cached.definition != code.definition) {
    std::vector<syntax::Statement> statements =
        code.language == Language::tsql
            ? syntax::tsql::parse_batch(code.definition,
                                        {.quoted_identifier = code.quoted_identifier})
            : std::vector{syntax::standard::parse_statement(code.definition, code.language)};
    cached = {code.definition,
              std::make_shared<const syntax::Statement>(std::move(statements.at(0)))};
  }
  return cached.statement;
}

}  // namespace kontor::session
