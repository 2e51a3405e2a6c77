#include "session/lineage/feeds.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "catalog/description.h"

namespace kontor::session::lineage {
namespace {

using catalog::ColumnFeed;
using catalog::Entry;
using catalog::NameSpace;
using catalog::TableFeed;

auto find_feed(auto& feeds, const catalog::FormerName& source) {
  const auto same = std::ranges::find(feeds, source.id, [](auto& feed) { return feed.source.id; });
  if (same != feeds.end() && has_same_names(same->source, source)) return same;
  const auto named = std::ranges::find_if(
      feeds, [&](const TableFeed& feed) { return has_same_names(feed.source, source); });
  return named != feeds.end() ? named : same;
}

auto find_column(auto& columns, const ColumnFeed& wanted) {
  return std::ranges::find_if(columns, [&](const ColumnFeed& column) {
    return column.target_id == wanted.target_id && same_name(column.source, wanted.source);
  });
}

// The edges from an earlier table's source, by way of that table.
TableFeed joined(const TableFeed& earlier, const TableFeed& later) {
  TableFeed feed{earlier.source};
  for (const ColumnFeed& second : later.columns) {
    for (const ColumnFeed& first : earlier.columns) {
      if (first.target_id == second.source_id)
        feed.columns.push_back({first.source_id, first.source, second.target_id, second.target});
    }
  }
  return feed;
}

}  // namespace

catalog::FormerName name_of(const catalog::Catalog& catalog, const Entry& object) {
  const Entry& schema = catalog.at(object.parent);
  return {object.id, catalog.at(schema.parent).name, schema.name, object.name};
}

bool has_same_names(const catalog::FormerName& left, const catalog::FormerName& right) {
  return same_name(left.name, right.name) && same_name(left.schema, right.schema) &&
         same_name(left.database, right.database);
}

const Entry* holder_of(const catalog::Catalog& catalog, const catalog::FormerName& name) {
  const Entry* database = catalog.find(catalog::server, NameSpace::database, name.database);
  const Entry* schema =
      database != nullptr ? catalog.find(database->id, NameSpace::schema, name.schema) : nullptr;
  return schema != nullptr ? catalog.find(schema->id, NameSpace::object, name.name) : nullptr;
}

const Entry* record_of(const catalog::Catalog& catalog, catalog::ObjectId table) {
  const std::vector<const Entry*> records = catalog.children<catalog::Lineage>(table);
  return records.empty() ? nullptr : records[0];
}

Feeds feeds_of(const catalog::Catalog& catalog, const plan::Lineage& lineage, const Entry& target,
               std::span<const catalog::Column* const> columns) {
  Feeds feeds;
  std::map<catalog::ObjectId, std::size_t> places;
  for (const catalog::ObjectId id : lineage.tables) {
    if (const Entry* source = catalog.find(id)) {
      places[id] = feeds.size();
      feeds.push_back({name_of(catalog, *source)});
    }
  }
  for (std::size_t i = 0; i < std::min(columns.size(), lineage.columns.size()); ++i) {
    for (const plan::Origin& origin : lineage.columns[i]) {
      const auto place = places.find(origin.object);
      if (place == places.end() || origin == plan::Origin{target.id, columns[i]->id}) continue;
      const std::span<const catalog::Column> all = catalog::columns_of(catalog.at(origin.object));
      const auto read = std::ranges::find(all, origin.column, &catalog::Column::id);
      if (read != all.end())
        feeds[place->second].columns.push_back(
            {read->id, read->name, columns[i]->id, columns[i]->name});
    }
  }
  std::erase_if(feeds, [&](const TableFeed& feed) {
    return feed.source.id == target.id && feed.columns.empty();
  });
  return feeds;
}

bool contains(const Feeds& feeds, const TableFeed& feed) {
  const auto known = find_feed(feeds, feed.source);
  return known != feeds.end() && known->source.id == feed.source.id &&
         has_same_names(known->source, feed.source) &&
         std::ranges::all_of(feed.columns, [&](const ColumnFeed& column) {
           const auto same = find_column(known->columns, column);
           return same != known->columns.end() && same->source_id == column.source_id;
         });
}

void add(Feeds& feeds, const TableFeed& feed) {
  const auto found = find_feed(feeds, feed.source);
  TableFeed& known = found != feeds.end() ? *found : feeds.emplace_back();
  known.source = feed.source;
  for (const ColumnFeed& column : feed.columns) {
    const auto same = find_column(known.columns, column);
    (same != known.columns.end() ? *same : known.columns.emplace_back()) = column;
  }
}

Feeds followed_through(const Feeds& feeds, catalog::ObjectId passed, const Entry* record,
                       const catalog::FormerName& target) {
  Feeds result;
  for (const TableFeed& feed : feeds) {
    if (feed.source.id != passed || record == nullptr) continue;
    for (const catalog::Writing& writing : record->as<catalog::Lineage>().writings) {
      for (const TableFeed& earlier : writing.feeds) {
        TableFeed through = joined(earlier, feed);
        if (through.source.id == passed) through.source = target;
        add(result, through);
      }
    }
  }
  // These come last, since they know their sources' present names and ids.
  for (const TableFeed& feed : feeds) {
    if (feed.source.id != passed) add(result, feed);
  }
  return result;
}

}  // namespace kontor::session::lineage
