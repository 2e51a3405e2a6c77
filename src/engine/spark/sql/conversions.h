// The conversions of types/conversion.h and the casts of types/casts.h.
#pragma once

#include "engine/spark/sql/node.h"
#include "types/casts.h"

namespace kontor::engine::spark {

// Both are of the node's first argument to its type.
Sql converted(const Node& node, const Conversion& conversion);
Sql standard_cast(const Node& node, const ValueRules& rules, CastUse use);

// Cut and padded as those casts do it. If it is `stored`, text that is too long gives NULL.
Sql standard_fitted(const Sql& text, const Type& to, bool stored);
// As read_value() reads text. NULL for what is invalid, and for unusual spellings.
Sql standard_reading(const Sql& written, const Type& to, const ValueRules& rules);
// For text that gives NULL there: whether it is invalid.
Sql is_no_standard_value(const Sql& text, const Type& to, const ValueRules& rules);

// With no zeros at the end of its fraction.
Sql timestamp_text(const Term& moment);

// A clock in the zone at that instant, and the way back. Both are ticks.
Sql to_local(const Sql& utc_ticks, const Zone& zone);
Sql to_utc(const Sql& local_ticks, const Zone& zone);

}  // namespace kontor::engine::spark
