// One table's page.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "server/http/api/projects.h"
#include "server/http/api/table_text.h"
#include "server/http/api/tables.h"
#include "server/http/dialects.h"
#include "session/lake/listing.h"
#include "session/system/survey.h"

namespace kontor::server::http {
namespace {

using catalog::Column;
using catalog::Entry;
using catalog::Table;
using session::Runtime;

constexpr std::size_t preview_rows = 100;
constexpr std::size_t max_partitions = 1'000;

const Entry& table_of(const Call& call, const Runtime& runtime) {
  return table_with_id(runtime, call.number(0, "table"));
}

std::string location_of(const catalog::Catalog& catalog, const Table& table) {
  if (table.external)
    return formatted("{}: {}", catalog.at(table.external->data_source).name,
                     table.external->location);
  if (table.lake) return table.lake->location;
  if (!table.foreign) return "";
  std::vector<std::string> parts;
  if (const Entry* server = catalog.find(table.foreign->server)) parts.push_back(server->name);
  for (const char* option : {"project_name", "schema_name", "table_name"}) {
    if (table.foreign->options.contains(option)) parts.push_back(table.foreign->options.at(option));
  }
  return join(parts, ".");
}

std::vector<std::string> partition_keys(const Table& table) {
  std::vector<std::string> names;
  if (table.partitioning) names.push_back(table.column(table.partitioning->column).name);
  for (const Column& key : table.partition_keys()) names.push_back(key.name);
  return names;
}

Json columns(const catalog::Catalog& catalog, const Entry& entry) {
  const Entries keys =
      catalog::constraints_of(catalog, entry, catalog::ConstraintKind::primary_key);
  return Json::array(catalog::columns_of(entry), [&](const Column& column) {
    const bool is_key =
        !keys.empty() &&
        std::ranges::count(keys[0]->as<catalog::Constraint>().columns, column.id) > 0;
    return Json::object({{"name", column.name},
                         {"type", name_of(column.type, language_of(entry))},
                         {"nullable", column.nullable},
                         {"comment", catalog::comment_on(catalog, entry, column.id).value_or("")},
                         {"isKey", is_key}});
  });
}

// A histogram is data, so they take the right to read their columns.
Json statistics(const Runtime& runtime, const Entry& table) {
  Json all = std::vector<Json>();
  for (const Entry* entry : runtime.catalog.children<catalog::Statistics>(table.id)) {
    const auto& known = entry->as<catalog::Statistics>();
    if (!std::ranges::all_of(known.columns,
                             [&](int id) { return may(runtime, "SELECT", table.id, id); }))
      continue;
    const bool has_density = !known.densities.empty() && known.densities.back() > 0;
    all.add(Json::object(
        {{"name", entry->name},
         {"columns",
          Json::array(known.columns, [&](int id) { return table.as<Table>().column(id).name; })},
         {"rows", known.rows},
         {"sampled", known.rows_sampled},
         {"computed", machine_time(known.computed)},
         {"distinct", has_density ? Json(std::llround(1 / known.densities.back())) : Json()},
         {"histogram", Json::array(known.histogram, [](const catalog::HistogramStep& step) {
            return Json::object(
                {{"key", step.high_key}, {"rows", step.range_rows + step.equal_rows}});
          })}}));
  }
  return all;
}

Response page(Call& call) {
  const Layers layers(call);
  return call.answer([&](Runtime& runtime) {
    const catalog::Catalog& catalog = runtime.catalog;
    const Entry& entry = table_of(call, runtime);
    const auto* table = entry.get<Table>();
    const bool is_stored = table != nullptr && !table->is_elsewhere();
    const bool reads_text = catalog::may_read_definition(catalog, runtime.context.actor, entry);
    return summary(catalog, entry, layers)
        .with({{"owner", catalog.at(catalog::owner_of(catalog, entry)).name},
               {"created", machine_time(entry.created)},
               {"location", table != nullptr && reads_text ? location_of(catalog, *table) : ""},
               {"distribution", is_stored ? distribution_text(*table, false) : ""},
               {"partitionedBy",
                table != nullptr ? partition_keys(*table) : std::vector<std::string>()},
               {"columns", columns(catalog, entry)},
               {"statistics", statistics(runtime, entry)},
               {"ddl", reads_text ? Json(table_text(runtime, entry)) : Json()},
               {"ddlDialect", dialect_name(language_of(entry))},
               {"checks", checks_of(runtime, entry)},
               {"lastWrite", last_write_of(runtime, entry)}});
  });
}

struct Size {
  std::string name;
  std::optional<std::int64_t> rows;
  std::optional<std::uint64_t> bytes;
};

struct Sizes {
  Size whole;
  std::vector<Size> partitions;
};

Sizes stored_sizes(Runtime& runtime, const Entry& entry) {
  session::system::settle_sizes(runtime);
  const std::vector<std::int64_t> rows = session::system::rows_by_partition(runtime, entry);
  Sizes sizes{
      {"", std::reduce(rows.begin(), rows.end()), runtime.engine->space(entry.id).used_bytes}};
  if (!entry.as<Table>().partitioning) return sizes;
  const catalog::PartitionFunction ranges =
      session::system::partitioning_of(runtime.catalog, entry.as<Table>());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::string> bounds;
    if (i > 0) bounds.push_back((ranges.range_right ? "≥ " : "> ") + ranges.boundaries[i - 1]);
    if (i < ranges.boundaries.size())
      bounds.push_back((ranges.range_right ? "< " : "≤ ") + ranges.boundaries[i]);
    sizes.partitions.push_back({join(bounds, ", "), rows[i]});
  }
  return sizes;
}

// The files of an external one are listed only when it is read.
Sizes lake_sizes(Runtime& runtime, const Entry& entry) {
  const auto& table = entry.as<Table>();
  Sizes sizes;
  if (table.lake->owned) sizes.whole.bytes = 0;
  const session::lake::Listing listing(runtime, entry);
  for (const auto& [name, partition] : listing.partitions() | std::views::reverse) {
    Size size{name};
    if (table.lake->owned) {
      size.bytes = 0;
      for (const session::lake::ListedFile& file : partition.files) *size.bytes += file.size;
      *sizes.whole.bytes += *size.bytes;
    }
    if (!table.partition_keys().empty()) sizes.partitions.push_back(std::move(size));
  }
  return sizes;
}

std::string name_in_database(const catalog::Catalog& catalog, const Entry& table) {
  return sql_name(catalog.at(table.parent).name) + "." + sql_name(table.name);
}

Response storage(Call& call) {
  Sizes sizes;
  call.look([&](Runtime& runtime) {
    runtime.transaction.statement([&] {
      // The snapshot may bring a newer catalog.
      runtime.transaction.before_read();
      const Entry& entry = table_of(call, runtime);
      const std::string_view kind = kind_of(entry);
      if (kind == "table") sizes = stored_sizes(runtime, entry);
      // The names of its partitions are data.
      if (kind != "lake" || !may(runtime, "SELECT", entry.id)) return;
      sizes = lake_sizes(runtime, entry);
      if (entry.as<Table>().lake->owned)
        sizes.whole.rows = session::system::Survey(runtime, entry).count();
    });
  });
  return Json::object(
      {{"rows", sizes.whole.rows},
       {"bytes", sizes.whole.bytes},
       {"partitions",
        Json::array(Page{0, max_partitions}.of(sizes.partitions), [](const Size& size) {
          return Json::object({{"name", size.name}, {"rows", size.rows}, {"bytes", size.bytes}});
        })}});
}

Response preview(Call& call) {
  std::string database;
  std::string query;
  call.look([&](Runtime& runtime) {
    const Entry& entry = table_of(call, runtime);
    std::vector<std::string> readable;
    for (const Column& column : catalog::columns_of(entry)) {
      if (may(runtime, "SELECT", entry.id, column.id)) readable.push_back(column.name);
    }
    database = runtime.catalog.at(runtime.catalog.database_of(entry)).name;
    // One more tells whether there are others. Without a column, it fails for the right it lacks.
    query = formatted("SELECT TOP ({}) {} FROM {}", preview_rows + 1,
                      readable.empty() ? "*" : sql_names(readable),
                      name_in_database(runtime.catalog, entry));
  });
  call.enter(database);
  return call.rows(query, preview_rows);
}

constexpr Route routes[] = {{"GET", "tables/*", page},
                            {"GET", "tables/*/storage", storage},
                            {"GET", "tables/*/preview", preview}};

}  // namespace

Routes table_routes() { return routes; }

}  // namespace kontor::server::http
