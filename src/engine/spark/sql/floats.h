// Floats as digits. The plan rounds a float's exact value, and Spark the shortest digits that stand
// for it, which differ at a tie: 2.675 is a little less than it reads.
#pragma once

#include "engine/spark/sql/terms.h"

namespace kontor::engine::spark {

// The greatest scale that float_as_exact() takes.
inline constexpr int most_float_scale = 22;

// As a decimal or money, rounded. NULL if it does not fit.
Sql float_as_exact(const Sql& real, const Type& to);
// Cut towards zero. NULL if it does not fit.
Sql float_as_integer(const Sql& real, const Type& to);
// NULL for a value that is too large for a real.
Sql float_as_real(const Sql& real);
// The nearest whole DOUBLE, with halves away from zero.
Sql whole_float(const Sql& real);

// As CAST writes it, with six digits. NULL for a tie beyond ten to the power of 15 or below -16.
Sql float_text(const Sql& real);

}  // namespace kontor::engine::spark
