// Marks rows as those of a table or a view, which is what lineage goes by.
#pragma once

#include "bind/scope.h"
#include "catalog/description.h"
#include "plan/lineage.h"

namespace kontor::bind {

// The fields are the object's columns, in their order.
inline Bound labelled(const catalog::Entry& object, Bound rows,
                      plan::Extent extent = plan::Extent::whole) {
  rows.relation = plan::standing_for(rows.query(), object.id, catalog::columns_of(object), extent);
  return rows;
}

}  // namespace kontor::bind
