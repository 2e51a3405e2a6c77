#include "session/check/scratch.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "bind/names.h"
#include "catalog/built_in.h"
#include "session/check/dry_connection.h"
#include "session/control/frame.h"
#include "session/requests.h"
#include "syntax/tsql/parser.h"

namespace kontor::session::check {
namespace {

using catalog::Entry;
using catalog::NameSpace;

constexpr auto stand_in_definitions = std::to_array<std::string_view>({
    "CREATE TABLE {0} ({0} int NOT NULL, {1} int NOT NULL, INDEX {0} ({0}))",
    "CREATE TYPE {0} AS TABLE ({0} int)",
    "CREATE USER {0} WITHOUT LOGIN",
    "CREATE EXTERNAL DATA SOURCE {0} WITH (LOCATION = '{0}')",
});

// The errors of an option, a date part, a count of arguments, a style, a collation or a system
// procedure's parameter that Kontor does not know. The text alone decides them.
constexpr std::array errors_of_form{153, 155, 174, 189, 281, 448, 8144, 8145};

// What SQL Server has in every database under dbo or no schema, whether Kontor has it or not.
constexpr std::string_view old_system_tables =
    " sysaltfiles syscacheobjects syscharsets syscolumns syscomments sysconfigures sysconstraints"
    " syscurconfigs sysdatabases sysdepends sysdevices sysfilegroups sysfiles sysforeignkeys"
    " sysfulltextcatalogs sysindexes sysindexkeys syslanguages syslockinfo syslogins sysmembers"
    " sysmessages sysobjects sysoledbusers sysperfinfo syspermissions sysprocesses sysprotects"
    " sysreferences sysremotelogins sysservers systypes sysusers spt_monitor spt_values ";

std::string part_of(const syntax::Name& name, std::size_t from_end) {
  return from_end < name.parts.size() ? name.parts[name.parts.size() - 1 - from_end] : "";
}

}  // namespace

syntax::Name stand_in_table() {
  return {{std::string(catalog::default_database), "dbo", stand_in}};
}

syntax::ExpressionPtr column_named(std::string name) {
  return std::make_shared<const syntax::Expression>(
      syntax::Expression{syntax::ColumnReference{{{std::move(name)}}}});
}

syntax::Query stand_in_query() {
  const auto table = std::make_shared<const syntax::TableReference>(
      syntax::TableReference{syntax::NamedTable{stand_in_table()}});
  return {.body = syntax::Select{.items = {{column_named(stand_in)}}, .from = {table}}};
}

void add_stand_ins(Warehouse& warehouse) {
  Runtime runtime(warehouse, {});
  runtime.context.temporary_scopes.push_back(add_temporary_scope(runtime));
  runtime.transaction.statement([&] {
    // CREATE LOGIN would spend a package's start on hashing a password.
    runtime.catalog.add({.parent = catalog::server, .name = stand_in, .body = catalog::Login{}});
    for (const std::string_view definition : stand_in_definitions) {
      const std::string text = formatted(fmt::runtime(definition), stand_in, other_stand_in);
      dispatch(runtime, syntax::tsql::parse_batch(text).at(0));
    }
  });
}

Scratch::Scratch(Warehouse& warehouse, Engine engine, SessionOptions options)
    : runtime(warehouse, std::move(options), dry_connection(engine)) {
  runtime.output = &silence_;
  runtime.mounts.reach = files::Mounts::Reach::nothing;
  runtime.context.temporary_scopes.push_back(add_temporary_scope(runtime));
  runtime.context.now = current_time();
  // At this depth no frame opens but that of a batch, so no script's loop or wait is ever entered.
  runtime.context.state.nest_level = bind::Binder::max_module_depth;
}

bool Scratch::attempt(const Work& work) {
  try {
    runtime.transaction.statement(work);
    return true;
  } catch (const Error& error) {
    if (!error.feature.empty() || error.number == errors::unsupported ||
        (error.number == errors::syntax && is_complete) ||
        std::ranges::count(errors_of_form, error.number) > 0) {
      report(error);
    }
  } catch (const std::out_of_range&) {  // NOLINT(bugprone-empty-catch): it needed a row.
  }
  return false;
}

bool Scratch::trial(const Work& work) {
  bind::Context& context = runtime.context;
  const catalog::Actor actor = context.actor;
  const catalog::ObjectId database = std::exchange(
      context.database, bind::resolve_database(context, catalog::default_database).id);
  bool succeeded = false;
  attempt([&] {
    work();
    succeeded = true;
    throw Error(errors::cancelled, "The trial is over.");
  });
  context.database = database;
  context.actor = actor;
  runtime.former_actors.clear();
  return succeeded;
}

void Scratch::offer(const plan::Query& query) {
  if (runtime.engine->runs_kernels()) return;
  runtime.engine->query(query, runtime.execution(), [](std::span<const Vector>, std::size_t) {});
}

void Scratch::offer(const plan::Write& write) {
  if (!runtime.engine->runs_kernels()) runtime.engine->write(write, runtime.execution());
}

void Scratch::report(Error error, std::string unless_defined) {
  if (dynamic_depth > 0 || !error.routine.empty()) error.position = {};
  findings.push_back({std::move(error).at(place), std::move(unless_defined)});
}

void Scratch::report_if_built_in(std::string_view kind, const syntax::Name& name) {
  const std::string last = name_key(name.last());
  const std::string schema = name_key(part_of(name, 1));
  std::string database = name_key(part_of(name, 2));
  if (database.empty()) database = name_key(runtime.catalog.at(runtime.context.database).name);
  const bool in_dbo = schema.empty() || schema == "dbo";
  const bool is_old_table = old_system_tables.find(formatted(" {} ", last)) != std::string::npos;
  const bool is_function = last.starts_with("fn_") && (schema.empty() || database == "master");
  const bool in_own_database = database == "msdb" || database == "ssisdb";
  if (last.starts_with('#') || last.starts_with('@') ||
      !(schema == "sys" || in_own_database || (in_dbo && (is_old_table || is_function)))) {
    return;
  }
  const std::string home = in_own_database ? database : "sys";
  report(unsupported(formatted("the system {} {}.{}", kind, home, last), name.position),
         schema == "sys" ? "" : last);
}

void Scratch::provide_database(const std::string& name) {
  if (name.empty() || runtime.catalog.find(catalog::server, NameSpace::database, name)) return;
  attempt([&] { catalog::add_database(runtime.catalog, name, {}, runtime.context.actor.login); });
}

void Scratch::provide_schema(const syntax::Name& object) {
  const std::string schema = part_of(object, 1);
  provide_database(part_of(object, 2));
  attempt([&] {
    const Entry* database = bind::database_of(runtime.context, object);
    if (database == nullptr || schema.empty()) return;
    if (runtime.catalog.find(database->id, NameSpace::schema, schema) != nullptr) return;
    runtime.catalog.add({.parent = database->id, .name = schema, .body = catalog::Schema{}});
  });
}

void Scratch::provide_columns(const syntax::Name& table, const std::vector<std::string>& columns) {
  if (table.last().starts_with('@')) return;
  provide_schema(table);
  attempt([&] {
    const Entry* found = bind::find_object(runtime.context, table);
    if (found == nullptr) {
      found = &runtime.catalog.add({.parent = bind::schema_for(runtime.context, table).id,
                                    .name = table.last(),
                                    .body = catalog::Table{{{1, stand_in, int_type}}, 1}});
    }
    const auto* body = found->get<catalog::Table>();
    if (body == nullptr || body->find(stand_in) == nullptr) return;
    Entry widened = *found;
    auto& wide = widened.as<catalog::Table>();
    for (const std::string& name : columns) {
      if (wide.find(name) == nullptr)
        wide.columns.push_back({++wide.last_column_id, name, int_type});
    }
    if (wide.columns.size() > body->columns.size()) runtime.catalog.replace(std::move(widened));
  });
}

void Scratch::make_room(const syntax::Name& name) {
  provide_schema(name);
  attempt([&] {
    if (const Entry* old = bind::find_object(runtime.context, name)) runtime.erase(old->id);
  });
}

}  // namespace kontor::session::check
