#include "session/agent/views.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "session/agent/msdb.h"
#include "session/lineage/view.h"
#include "session/system/activity.h"
#include "session/system/package_views.h"
#include "session/system/request_views.h"
#include "session/system/statements.h"
#include "session/system/view.h"

namespace kontor::session::system {
namespace {

constexpr std::array families{object_views,      column_views,       index_views,
                              database_views,    security_views,     request_views,
                              partition_views,   distribution_views, information_schema_views,
                              query_store_views, activity_views,     client_views,
                              lineage_views,     package_views};

}  // namespace

Entries Viewer::with_system_views(Entries entries) const {
  for (const auto family : families) {
    for (const View& found : family()) {
      const std::string_view schema = found.name.substr(0, found.name.find('.'));
      const std::string_view name = found.name.substr(schema.size() + 1);
      entries.push_back(&made.emplace_back(
          Entry{.id = catalog::system_view_id(schema, name),
                .parent = catalog.find(database.id, catalog::NameSpace::schema, schema)->id,
                .name = std::string(name),
                .body = catalog::Module{.columns = tabulate(*this, found, {}).columns},
                .created = database.created,
                .modified = database.created}));
    }
  }
  return entries;
}

std::vector<std::string_view> view_names() {
  std::vector<std::string_view> names;
  for (const auto family : families) {
    for (const View& found : family()) names.push_back(found.name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<bind::SystemRows> view(Runtime& runtime, catalog::ObjectId database,
                                     std::string_view schema, std::string_view name) {
  // The views of SQL Server 2000, such as sysobjects, are in dbo too.
  const bool old =
      ascii_lower(name).starts_with("sys") && (schema.empty() || same_name(schema, "dbo"));
  const std::string wanted = name_key(formatted("{}.{}", old ? "sys" : schema, name));
  const Viewer viewer{runtime, runtime.catalog, runtime.context.actor,
                      runtime.catalog.at(database)};
  const auto rows_of = [&](const View& found) {
    return tabulate(viewer, found, found.items != nullptr ? found.items(viewer) : Items());
  };
  if (old && same_name(viewer.database.name, agent::msdb)) {
    for (const View& found : agent::views()) {
      if (same_name(found.name, name)) return rows_of(found);
    }
  }
  for (const auto family : families) {
    for (const View& found : family()) {
      if (same_name(found.name, wanted)) return rows_of(found);
    }
  }
  return std::nullopt;
}

}  // namespace kontor::session::system
