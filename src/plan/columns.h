// The columns of a relation with their types.
#pragma once

#include <vector>

#include "plan/relation.h"

namespace kontor::plan {

// Those that it passes on, in no order.
std::vector<Column> typed_columns_of(const Rel& relation);

}  // namespace kontor::plan
