// Exact numbers. Spark rounds where the plan cuts, and gives up digits after the point sooner, so
// each function here says which of Spark's results it can trust.
#pragma once

#include "engine/spark/sql/node.h"

namespace kontor::engine::spark {

// Bit, an integer, money or a decimal, as a decimal of the same value.
Term as_decimal(const Term& exact);

// The same kinds of number as one another. It rounds, or for an integer cuts if it is told to, and
// gives NULL for a value that does not fit.
Sql exact_as(const Term& exact, const Type& to, bool cuts);
// Whether that never gives NULL.
bool always_fits(const Type& from, const Type& to);

// A BIGINT or a decimal without a point as the type whose own number it is, or NULL.
Sql held_within(const Sql& whole, const Type& type);

// The DECIMAL(38,0) that is ten to the power of `scale` times as much, or NULL. No digit is lost.
Sql digits_of(const Term& decimal, int scale);
// The way back, rounded, or NULL.
Sql from_digits(const Sql& digits, int scale, const Type& to);

// NULL if the result does not fit, for a divisor of zero, and for some divisors of 38 digits.
Sql quotient(const Term& dividend, const Term& divisor, const Type& result, bool rounds);

// One of plan::Op's five operations of arithmetic, on the node's two arguments.
Sql calculated(const Node& node, plan::Op op);
// Spark SQL's own division of decimals, which rounds.
Sql rounded_quotient(const Node& node);

// PostgreSQL's, whose digits depend on the values.
Sql postgres_quotient(const Node& node);

// To so many places, or NULL if that does not fit. `way` is round, bround, floor, ceil or cut.
Sql rounded_exact(const Term& exact, int places, std::string_view way, const Type& to);

}  // namespace kontor::engine::spark
