// The conversions of types/conversion.h and the casts of types/casts.h.
#pragma once

#include "engine/spark/sql/node.h"
#include "types/casts.h"

namespace kontor::engine::spark {

// Both are of the node's first argument to its type.
Sql converted(const Node& node, const Conversion& conversion);
Sql standard_cast(const Node& node, const ValueRules& rules, CastUse use);

// A clock in the zone at that instant, and the way back. Both are ticks.
Sql to_local(const Sql& utc_ticks, const Zone& zone);
Sql to_utc(const Sql& local_ticks, const Zone& zone);

}  // namespace kontor::engine::spark
