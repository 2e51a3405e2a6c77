#include "bind/tables.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "bind/common_tables.h"
#include "bind/discretion.h"
#include "bind/expressions.h"
#include "bind/foreign_tables.h"
#include "bind/labels.h"
#include "bind/names.h"
#include "bind/postgres/objects.h"
#include "bind/query.h"
#include "bind/system_time.h"
#include "syntax/statement.h"
#include "types/file_request.h"

namespace kontor::bind {
namespace {

using catalog::Entry;

// A statement sees one snapshot, and locks are on whole tables, so these change nothing.
constexpr auto tuning_hints = std::to_array<std::string_view>(
    {"NOLOCK", "READUNCOMMITTED", "READCOMMITTED", "READCOMMITTEDLOCK", "SNAPSHOT", "ROWLOCK",
     "PAGLOCK", "TABLOCK", "READPAST", "NOWAIT", "INDEX", "FORCESEEK", "FORCESCAN", "NOEXPAND"});

// With whether the lock is exclusive.
constexpr auto locking_hints =
    std::to_array<std::pair<std::string_view, bool>>({{"REPEATABLEREAD", false},
                                                      {"SERIALIZABLE", false},
                                                      {"HOLDLOCK", false},
                                                      {"UPDLOCK", true},
                                                      {"XLOCK", true},
                                                      {"TABLOCKX", true}});

// Whether they ask for an exclusive lock; empty if they ask for none.
std::optional<bool> lock_asked_by(const syntax::Options& hints) {
  std::optional<bool> exclusive;
  for (const syntax::Option& hint : hints) {
    const auto* locking =
        std::ranges::find(locking_hints, hint.name, &std::pair<std::string_view, bool>::first);
    if (locking != locking_hints.end()) {
      exclusive = exclusive.value_or(false) || locking->second;
    } else if (std::ranges::find(tuning_hints, hint.name) == tuning_hints.end()) {
      throw unsupported("the table hint " + hint.name, hint.position);
    }
  }
  return exclusive;
}

std::vector<std::string> qualifier_of(const catalog::Catalog& catalog, const Entry& entry) {
  if (entry.temporary()) return {"tempdb", "dbo", entry.name};
  const Entry& schema = catalog.at(entry.parent);
  return {catalog.at(schema.parent).name, schema.name, entry.name};
}

plan::FileScan scan_of_files(Binder& binder, FileRequest request) {
  plan::FileScan scan{std::make_shared<const FileRequest>(std::move(request))};
  for (const FileColumn& column : scan.request->columns) {
    scan.columns.push_back(binder.column(column.type, column.nullable));
  }
  return scan;
}

Bound scan_external(Binder& binder, const Entry& entry) {
  const plan::FileScan scan = scan_of_files(binder, binder.context().host->files_of(entry));
  return labelled(entry, with_table_columns(binder, entry, plan::relation(scan), scan.columns));
}

// Each field is checked when it is read. Counting rows takes the right to read any one.
void guard(const Binder& binder, const Entry& object, Bound& bound, bool to_change) {
  if (binder.is_chained(object)) return;
  const auto* table = object.get<catalog::Table>();
  for (std::size_t i = 0; i < bound.fields.size(); ++i) {
    bound.fields[i].guard = object.id;
    bound.fields[i].guarded_column =
        table != nullptr ? table->columns[i].id : static_cast<int>(i) + 1;
  }
  if (!to_change && std::ranges::none_of(bound.fields, [&](const Field& field) {
        return catalog::is_allowed(binder.catalog(), binder.context().actor, "SELECT", object.id,
                                   field.guarded_column);
      })) {
    binder.require("SELECT", object);
  }
}

Bound expand_view(Binder& binder, const Entry& view) {
  const std::shared_ptr<const syntax::Statement> statement = binder.context().host->parsed(view);
  const auto& definition = std::get<syntax::CreateView>(statement->node);
  Binder inner = binder.inside(view);
  Bound result = bind_module_query(inner, view, *definition.query);
  rename(result, {view.name}, definition.columns);
  keep_recorded_columns(view, result);
  for (Base& base : result.bases) base.checked = base.checked || definition.check_option;
  // A view that is written through, or that ends with its session, is no step in lineage.
  if (binder.changing || view.temporary()) return result;
  return labelled(view, std::move(result));
}

std::optional<Bound> scan_system_view(Binder& binder, const syntax::Name& name) {
  const std::string schema = name.parts.size() > 1 ? name.parts[name.parts.size() - 2] : "";
  const bool is_postgres = binder.context().language() == Language::postgres;
  const bool is_standard = same_name(schema, "INFORMATION_SCHEMA");
  const bool in_pg_catalog = is_postgres && (schema.empty() ? name.last().starts_with("pg_")
                                                            : schema == postgres::catalog_schema);
  const bool reserved =
      same_name(schema, "sys") || is_standard || (in_pg_catalog && !schema.empty());
  const bool old_style =
      (schema.empty() || same_name(schema, "dbo")) && name_key(name.last()).starts_with("sys");
  const Entry* database = database_of(binder.context(), name);
  if (database == nullptr || !(reserved || old_style || in_pg_catalog)) return std::nullopt;
  const std::string home = in_pg_catalog                ? postgres::catalog_schema
                           : is_postgres && is_standard ? postgres::standard_schema
                                                        : schema;
  std::optional<SystemRows> view =
      binder.context().host->system_view(database->id, home, name.last());
  if (!view && reserved) {
    throw unsupported(ascii_lower(formatted("the system view {}.{}", schema, name.last())));
  }
  if (!view) return std::nullopt;
  Bound result = scan_supplied(binder, in_memory(name.last(), *std::move(view)));
  for (Field& field : result.fields) {
    field.qualifier = {database->name,
                       in_pg_catalog ? home
                       : reserved    ? schema
                                     : "dbo",
                       name.last()};
  }
  return result;
}

std::optional<Bound> find_local_table(Binder& binder, const Scope& scope, const std::string& name) {
  if (scope.common_tables != nullptr) {
    if (std::optional<Bound> common = scope.common_tables->find(binder, name)) return common;
  }
  for (const SuppliedTable& table : binder.context().supplied) {
    if (same_name(table.name, name)) return scan_supplied(binder, table);
  }
  return std::nullopt;
}

}  // namespace

plan::Scan scan_of(Binder& binder, const plan::Storage& storage) {
  plan::Scan scan{storage, {}, binder.column(bigint_type, false)};
  scan.columns.reserve(storage.columns.size());
  for (const plan::StoredColumn& column : storage.columns) {
    scan.columns.push_back(binder.column(column.type));
  }
  return scan;
}

Bound with_table_columns(Binder& binder, const Entry& table, plan::Rel relation,
                         std::span<const plan::Column> stored) {
  const std::vector<catalog::Column>& columns = table.as<catalog::Table>().columns;
  const std::vector<std::string> qualifier = qualifier_of(binder.catalog(), table);
  std::vector<Field> stored_fields;
  for (const catalog::Column& column : columns) {
    if (!column.computed.empty()) continue;
    stored_fields.push_back({column.name,
                             {stored[stored_fields.size()].id, column.type, column.nullable},
                             qualifier,
                             column.hidden});
  }
  Bound result;
  std::vector<plan::Computed> computed;
  auto next_stored = stored_fields.begin();
  for (const catalog::Column& column : columns) {
    if (column.computed.empty()) {
      result.fields.push_back(*next_stored++);
      continue;
    }
    computed.push_back(binder.computed(bind_stored(binder, table, stored_fields, column.computed)));
    result.fields.push_back({column.name, computed.back().column, qualifier});
  }
  result.relation = plan::computed(std::move(relation), std::move(computed));
  return result;
}

Bound scan_table(Binder& binder, const Entry& table) {
  if (table.as<catalog::Table>().external) return scan_external(binder, table);
  if (const auto& body = table.as<catalog::Table>(); body.is_elsewhere()) {
    const Bound rows = body.foreign ? scan_foreign(binder, table)
                                    : scan_lake(binder, binder.context().host->lake_of(table));
    std::vector<plan::Column> columns;
    columns.reserve(body.columns.size());
    for (const catalog::Column& column : body.columns) {
      columns.push_back(std::ranges::find(rows.fields, column.name, &Field::name)->column);
    }
    return labelled(table, with_table_columns(binder, table, rows.relation, columns));
  }
  plan::Scan scan = scan_of(binder, plan::storage_of(table.id, table.as<catalog::Table>()));
  Bound result =
      labelled(table, with_table_columns(binder, table, plan::relation(scan), scan.columns));
  result.bases.push_back({&table, std::move(scan), &table, result.fields[0].qualifier});
  return result;
}

Bound scan_lake(Binder& binder, const LakeSource& source) {
  plan::LakeScan scan{source.table, scan_of(binder, source.listing)};
  const std::size_t stored = source.table->layout.columns.size();
  Bound result;
  for (const catalog::Column& column : source.columns) {
    const std::size_t index = scan.columns.size();
    scan.columns.push_back(
        index < stored ? binder.column(column.type)
                       : scan.listing.columns.at(static_cast<std::size_t>(plan::Listed::first_key) +
                                                 index - stored));
    result.fields.push_back({column.name, scan.columns.back()});
  }
  result.relation = plan::relation(std::move(scan));
  return result;
}

Bound scan_rowset(Binder& binder, const syntax::BulkTable& rowset) {
  const plan::FileScan scan = scan_of_files(binder, binder.context().host->files_of(rowset));
  const FileRequest& request = *scan.request;
  Bound result{plan::relation(scan)};
  for (std::size_t i = 0; i < (request.shown.empty() ? scan.columns.size() : request.shown.size());
       ++i) {
    const std::size_t index = request.shown.empty() ? i : request.shown[i];
    result.fields.push_back({request.columns[index].name, scan.columns[index]});
  }
  return result;
}

SuppliedTable in_memory(std::string name, SystemRows rows) {
  SuppliedTable table{std::move(name), std::move(rows.columns)};
  for (const catalog::Column& column : table.columns) {
    table.storage.columns.push_back({column.id, column.type});
  }
  table.storage.rows = std::make_shared<std::vector<Row>>(std::move(rows.rows));
  return table;
}

Bound scan_supplied(Binder& binder, const SuppliedTable& table) {
  const plan::Scan scan = scan_of(binder, table.storage);
  Bound result{plan::relation(scan)};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const catalog::Column& column = table.columns[i];
    result.fields.push_back({column.name,
                             {scan.columns[i].id, column.type, column.nullable},
                             {table.name},
                             column.hidden});
  }
  return result;
}

Bound bind_supplied_rows(Binder& binder) {
  const std::vector<SuppliedTable>& tables = binder.context().supplied;
  if (tables.empty() || !tables.back().name.empty()) {
    throw Error(10729,
                "A nested INSERT, UPDATE, DELETE, or MERGE statement is allowed only as the one "
                "table of an INSERT statement's SELECT.");
  }
  return scan_supplied(binder, tables.back());
}

Bound bind_named_table(Binder& binder, const Scope& scope, const syntax::NamedTable& table,
                       bool to_change) {
  const std::optional<bool> exclusive = lock_asked_by(table.hints);
  const syntax::Name& name = table.name;
  if (name.parts.size() == 1 && !table.system_time) {
    if (std::optional<Bound> local = find_local_table(binder, scope, name.last())) return *local;
  }
  const Context& context = binder.context();
  if (context.language() == Language::postgres) context.host->auto_load(name);
  const Entry* entry = find_target(context, name);
  if (entry == nullptr) {
    const bool is_orc = same_name(name.parts[0], "orc");
    if (context.language() == Language::spark && name.parts.size() == 2 &&
        (is_orc || same_name(name.parts[0], "parquet"))) {
      return scan_lake(binder, context.host->lake_at(is_orc ? LakeFormat::orc : LakeFormat::parquet,
                                                     name.last()));
    }
    if (std::optional<Bound> view = scan_system_view(binder, name)) return *view;
    throw unknown_object(binder.context(), name);
  }
  if (entry->is(catalog::ModuleKind::inline_function) ||
      entry->is(catalog::ModuleKind::table_function)) {
    throw Error(216, "Parameters were not supplied for the function '{}'.", name.dotted());
  }
  const bool is_view = entry->is(catalog::ModuleKind::view);
  if (!is_view && entry->get<catalog::Table>() == nullptr) {
    throw Error(208, "Invalid object name '{}': it is not a table or a view.", name.dotted());
  }
  Bound result = discreetly(binder, entry, "SELECT", [&] {
    return table.system_time ? scan_versions(binder, scope, *entry, *table.system_time)
           : is_view         ? expand_view(binder, *entry)
                             : scan_table(binder, *entry);
  });
  qualify_and_guard(binder, name, *entry, result, to_change);
  // Whoever has no right to a table must not hold up its writers.
  if (exclusive &&
      (binder.is_chained(*entry) || catalog::is_visible(binder.catalog(), context.actor, *entry)))
    context.host->lock(result.relation, *exclusive);
  return result;
}

void qualify_and_guard(const Binder& binder, const syntax::Name& name, const Entry& object,
                       Bound& bound, bool to_change) {
  std::vector<std::string> qualifier =
      qualifier_of(binder.catalog(), *find_object(binder.context(), name));
  // There the default schema has other names.
  if (!binder.context().is_tsql()) std::ranges::copy_backward(name.parts, qualifier.end());
  for (Field& field : bound.fields) field.qualifier = qualifier;
  guard(binder, object, bound, to_change);
}

void keep_recorded_columns(const Entry& module, Bound& bound) {
  const std::vector<catalog::Column>& recorded = module.as<catalog::Module>().columns;
  std::vector<Field> fields;
  for (const catalog::Column& column : recorded) {
    const auto field = std::ranges::find_if(
        bound.fields, [&](const Field& f) { return same_name(f.name, column.name); });
    if (field == bound.fields.end()) {
      throw Error(4502, "'{}' has lost its column '{}'. Run {} on it.", module.name, column.name,
                  module.is(catalog::ModuleKind::view) ? "sp_refreshview" : "sp_refreshsqlmodule");
    }
    fields.push_back(*field);
  }
  if (!recorded.empty()) bound.fields = std::move(fields);
  // Only T-SQL's views can be changed through.
  if (module.as<catalog::Module>().language != Language::tsql) bound.bases.clear();
  for (Base& base : bound.bases) base.object = &module;
}

Bound bind_module_query(Binder& inner, const Entry& module, const syntax::Query& query) {
  try {
    return bind_subquery(inner, {}, query);
  } catch (Error& error) {
    if (error.routine.empty()) error.routine = inner.catalog().qualified_name(module);
    throw;
  }
}

}  // namespace kontor::bind
