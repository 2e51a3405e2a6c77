#include "server/http/api/tables.h"

#include <algorithm>

#include "base/text.h"
#include "bind/names.h"
#include "server/http/api/projects.h"

namespace kontor::server::http {
namespace {

using catalog::Entry;
using catalog::NameSpace;

bool is_open(const session::Runtime& runtime, const Entry& database) {
  return database.id != catalog::temp_database && !catalog::is_paused(database) &&
         catalog::user_of(runtime.catalog, runtime.context.actor, database.id) != nullptr;
}

bool is_shown(const session::Runtime& runtime, const Entry* entry) {
  return entry != nullptr && !kind_of(*entry).empty() && !entry->temporary() &&
         is_open(runtime, runtime.catalog.at(runtime.catalog.database_of(*entry))) &&
         sees(runtime, *entry);
}

}  // namespace

bool sees(const session::Runtime& runtime, const Entry& entry) {
  return catalog::is_visible(runtime.catalog, runtime.context.actor, entry);
}

bool may(const session::Runtime& runtime, std::string_view permission, catalog::ObjectId securable,
         int column) {
  return catalog::is_allowed(runtime.catalog, runtime.context.actor, permission, securable, column);
}

Entries open_databases(const session::Runtime& runtime) {
  Entries all = runtime.catalog.children<catalog::Database>(catalog::server);
  std::erase_if(all, [&](const Entry* database) { return !is_open(runtime, *database); });
  return all;
}

const Entry& database_named(const session::Runtime& runtime, std::string_view name) {
  return name.empty() ? runtime.catalog.at(runtime.context.database)
                      : bind::resolve_database(runtime.context, name);
}

std::string_view kind_of(const Entry& entry) {
  const auto* table = entry.get<catalog::Table>();
  if (table == nullptr) return entry.is(catalog::ModuleKind::view) ? "view" : "";
  if (table->foreign) return "foreign";
  if (table->external) return "external";
  return table->lake ? "lake" : "table";
}

const Entry* find_table(const session::Runtime& runtime, std::string_view database,
                        std::string_view schema, std::string_view name) {
  const catalog::Catalog& catalog = runtime.catalog;
  const Entry* found = catalog.find(catalog::server, NameSpace::database, database);
  if (found != nullptr) found = catalog.find(found->id, NameSpace::schema, schema);
  if (found != nullptr) found = catalog.find(found->id, NameSpace::object, name);
  return is_shown(runtime, found) ? found : nullptr;
}

const Entry& table_with_id(const session::Runtime& runtime, std::int64_t id) {
  const Entry* found =
      id <= INT32_MAX ? runtime.catalog.find(static_cast<catalog::ObjectId>(id)) : nullptr;
  if (!is_shown(runtime, found)) throw no_such("table");
  return *found;
}

Layers::Layers(const Call& call) {
  const auto add = [&](const std::vector<jobs::Layer>& more) {
    for (const jobs::Layer& layer : more) {
      const auto is_same = [&](const jobs::Layer& other) {
        return other.name == layer.name && other.patterns == layer.patterns;
      };
      if (std::ranges::none_of(layers_, is_same)) layers_.push_back(layer);
    }
  };
  for (const jobs::JobSummary& job : visible_jobs(call)) add(job.layers);
  add(jobs::usual_layers());
}

std::string Layers::of(const catalog::Catalog& catalog, const Entry& table) const {
  return jobs::layer_of(layers_, catalog.qualified_name(table));
}

std::vector<std::string> Layers::names() const {
  std::vector<std::string> names;
  for (const jobs::Layer& layer : layers_) {
    if (std::ranges::count(names, layer.name) == 0) names.push_back(layer.name);
  }
  return names;
}

Json summary(const catalog::Catalog& catalog, const Entry& table, const Layers& layers) {
  return Json::object({{"id", table.id},
                       {"database", catalog.at(catalog.database_of(table)).name},
                       {"schema", catalog.at(table.parent).name},
                       {"name", table.name},
                       {"kind", kind_of(table)},
                       {"layer", layers.of(catalog, table)},
                       {"comment", catalog::comment_on(catalog, table, 0).value_or("")},
                       {"modified", machine_time(table.modified)}});
}

}  // namespace kontor::server::http
