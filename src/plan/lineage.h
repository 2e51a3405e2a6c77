// Which tables a plan reads, and which of their columns each of its values is computed from. The
// binder labels the relations that stand for tables and views, and only those are sources.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "plan/relation.h"

namespace kontor::plan {

// A column of a table or a view, by its id in the catalog.
struct Origin {
  catalog::ObjectId object = 0;
  int column = 0;

  auto operator<=>(const Origin&) const = default;
};

using Origins = std::set<Origin>;

struct Lineage {
  // All that is read, for whatever purpose.
  std::set<catalog::ObjectId> tables;
  // For each value. What only filters, joins, groups or sorts its rows is left out.
  std::vector<Origins> columns;
};

Lineage lineage_of(const Query& query);
Lineage lineage_of(const Rel& rows, std::span<const Expr> values);
// For a query whose relation stands for a view: what the view itself reads.
Lineage lineage_inside(const Query& query);

// Whether a label speaks for all of a relation, or other tables' columns pass through it.
enum class Extent : std::uint8_t { whole, part };

// The same relation, whose columns count as these of the object, in their order.
Rel standing_for(const Query& rows, catalog::ObjectId object,
                 std::span<const catalog::Column> columns, Extent extent = Extent::whole);
// The same relation, for columns whose lineage its nodes do not show.
Rel with_lineage(const Query& rows, Lineage lineage);

// The same storage, whose scans have the lineage of the rows that fill it.
Storage filled_from(Storage storage, const Query& rows);

}  // namespace kontor::plan
