// Sets of edges into one table, in the form that the catalog keeps.
#pragma once

#include <span>
#include <vector>

#include "catalog/catalog.h"
#include "plan/lineage.h"

namespace kontor::session::lineage {

using Feeds = std::vector<catalog::TableFeed>;

catalog::FormerName name_of(const catalog::Catalog& catalog, const catalog::Entry& object);
bool has_same_names(const catalog::FormerName& left, const catalog::FormerName& right);
// What has these names now; null if nothing does.
const catalog::Entry* holder_of(const catalog::Catalog& catalog, const catalog::FormerName& name);

// The entry with a table's catalog::Lineage; null if it has none.
const catalog::Entry* record_of(const catalog::Catalog& catalog, catalog::ObjectId table);

// The lineage has a value for each of the target's `columns`. A column that only keeps its own
// value gives no edge.
Feeds feeds_of(const catalog::Catalog& catalog, const plan::Lineage& lineage,
               const catalog::Entry& target, std::span<const catalog::Column* const> columns);

// Whether add() would change nothing.
bool contains(const Feeds& feeds, const catalog::TableFeed& feed);
// A source that has been renamed, or made anew under its name, takes the place of its old self.
void add(Feeds& feeds, const catalog::TableFeed& feed);

// With the sources of the table `passed` in its own place. `record` is its lineage, if it has any.
Feeds followed_through(const Feeds& feeds, catalog::ObjectId passed, const catalog::Entry* record,
                       const catalog::FormerName& target);

}  // namespace kontor::session::lineage
