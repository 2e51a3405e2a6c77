// T-SQL's functions of numbers.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/floats.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/readings.h"
#include "types/exact.h"

namespace kontor::engine::spark {
namespace {

// NaN is above infinity. Adding zero turns a negative zero into the only one that SQL has.
Sql finite(const Node& node, const Sql& real) {
  return node.or_invalid(let({real}, "IF(abs(@0) < DOUBLE('Infinity'), @0 + 0D, NULL)"));
}

// Spark's own rounds a decimal to 34 digits.
Sql absolute(const Node& node) {
  return node.with(node.type.precision > 34 ? "replace(CAST(@0 AS STRING), '-', '')" : "abs(@0)");
}

Sql floor_or_ceiling(const Node& node) {
  const bool is_floor = node.meaning().name == "FLOOR";
  if (node.type.is_float()) {
    return finite(node, node.with(is_floor ? "IF(rint(@0) > @0, rint(@0) - 1, rint(@0))"
                                           : "IF(rint(@0) < @0, rint(@0) + 1, rint(@0))"));
  }
  const Sql whole =
      formatted("{}({})", is_floor ? "floor" : "ceil", as_decimal(node.arguments[0]).sql);
  return node.or_invalid(
      exact_as({whole, Type::decimal(Type::max_precision, 0)}, node.type, false));
}

Sql rounded(const Node& node) {
  if (node.known(1).is_null() || node.known(2).is_null()) return "NULL";
  const auto digits =
      static_cast<int>(std::clamp<std::int64_t>(node.known(1).integer(), -308, 308));
  const bool cuts = node.known(2) != Value(0);
  if (node.type.is_float()) {
    const Sql unit = literal(std::pow(10.0, std::abs(digits)), float_type);
    return let(
        formatted("({} {} {})", node[0], digits < 0 ? '/' : '*', unit), [&](const Sql& scaled) {
          const Sql whole = cuts ? filled("(@0 - @0 % 1D)", {scaled}) : whole_float(scaled);
          return choose(formatted("abs({}) >= 4503599627370496D", scaled), node[0],
                        finite(node, formatted("({} {} {})", whole, digits < 0 ? '*' : '/', unit)));
        });
  }
  if (digits >= scale_of(node.type)) return node[0];
  return node.or_invalid(
      rounded_exact(node.arguments[0], digits, cuts ? "cut" : "round", node.type));
}

Sql of_float(const Node& node) {
  return finite(node, formatted("{}({})", ascii_lower(node.meaning().name), node[0]));
}

// The bits of an integer type, without the copies of the sign above them.
Sql bits_of(const Term& integer) {
  if (integer.type == bigint_type) return integer.sql;
  const ExactRange range = range_of(integer.type);
  return formatted("({} & {}L)", cast(integer.sql, bigint_type), range.greatest - range.least);
}

// The lowest bits of a BIGINT as that type.
Sql from_bits(const Sql& bits, const Type& type) {
  if (type == tinyint_type) return formatted("({} & 255)", bits);
  const int spare = type == bigint_type ? 0 : type == int_type ? 32 : 48;
  return formatted("shiftright(shiftleft({0}, {1}), {1})", bits, spare);
}

Sql checksum(const Node& node) {
  if (node.meaning().step <= static_cast<int>(node.meaning().parameters.size())) {
    const Type& type = node.type_of(0);
    // The sum of a new identifier is a random number, whatever the rule.
    if (type.id == TypeId::uuid) return node.with("hash(@0)");
    if (type.is_text()) throw node.refusal("of text");
    return type == bigint_type ? from_bits(node.with("(@0 ^ shiftrightunsigned(@0, 32))"), int_type)
                               : node[0];
  }
  Sql sum = "0";
  for (const Term& part : node.arguments) {
    sum = let({sum, part.sql},
              "((shiftleft(@0, 4) | shiftrightunsigned(@0, 28)) ^ nvl(@1, 2147483647))");
  }
  return sum;
}

Sql shifted(const Node& node) {
  const Sql is_left = node.with(node.meaning().name == "LEFT_SHIFT" ? "@1 > 0" : "@1 <= 0");
  const Sql count = node.with("CAST(abs(@1) AS INT)");
  return node.unless_null(choose(
      node.with("@1 >= 64 OR @1 <= -64"), "0",
      from_bits(choose(is_left, formatted("shiftleft({}, {})", cast(node[0], bigint_type), count),
                       formatted("shiftrightunsigned({}, {})", bits_of(node.arguments[0]), count)),
                node.type)));
}

Sql is_numeric(const Node& node) {
  return let(regex_replaced(node[0], R"(^[ \t\n\x0B\f\r]+)", ""), [&](const Sql& text) {
    return formatted("IF({0} = '', trim({1}) <> '', {2} IS NOT NULL OR {3} IS NOT NULL)", text,
                     node[0], read_number(text, float_type),
                     read_number(text, Type::of(TypeId::money)));
  });
}

Sql series(const Node& node) {
  switch (node.meaning().step) {
    case 1:
      return node.or_unusual(
          node.with("CASE WHEN @2 = 0 THEN NULL WHEN @0 <> @1 AND (@0 < @1) <> (@2 > 0) THEN 0L "
                    "WHEN abs(try_divide(try_subtract(@1 * 1BD, @0), @2)) < 1E9 THEN "
                    "(@1 * 1BD - @0) div @2 + 1 END"));
    case 2: return node.with("((@0 + 2047) div 2048)");
    case 3: return node.with("least(@0 - @1 * 2048, 2048L)");
    default:
      if (node.type.scale > 6) throw node.refusal("with more than six digits after the point");
      return node.with("(@0 + @1 * (@2 * 2048 + @3))");
  }
}

constexpr auto formulas = std::to_array<Formula>({
    {"ABS", "", absolute},
    {"SIGN", "",
     [](const Node& n) {
       const Sql sign =
           n.with("CASE WHEN @0 > 0 THEN 1 WHEN @0 < 0 THEN -1 WHEN @0 = 0 THEN 0 END");
       return n.type.is_money() ? formatted("({} * 10000)", sign) : sign;
     }},
    {"FLOOR CEILING", "", floor_or_ceiling},
    {"ROUND", "", rounded},
    {"ACOS ASIN ATAN COS EXP LOG10 SIN SQRT TAN", "", of_float},
    {"COT", "", [](const Node& n) { return finite(n, n.with("try_divide(1D, tan(@0))")); }},
    {"SQUARE", "", [](const Node& n) { return finite(n, n.with("(@0 * @0)")); }},
    {"DEGREES", "", [](const Node& n) { return finite(n, n.with("(@0 * (180D / pi()))")); }},
    {"RADIANS", "", [](const Node& n) { return finite(n, n.with("(@0 * (pi() / 180D))")); }},
    {"POWER", "", [](const Node& n) { return finite(n, n.with("pow(@0, @1)")); }},
    {"LOG", "",
     [](const Node& n) {
       return finite(n, n.with(n.size() == 1 ? "ln(@0)" : "try_divide(ln(@0), ln(@1))"));
     }},
    {"ATN2", "",
     [](const Node& n) {
       return n.or_invalid(n.with("IF(@0 = 0 AND @1 = 0, NULL, atan2(@0, @1))"));
     }},
    {"BIT_COUNT", "",
     [](const Node& n) { return formatted("bit_count({})", bits_of(n.arguments[0])); }},
    {"LEFT_SHIFT RIGHT_SHIFT", "", shifted},
    {"CHECKSUM BINARY_CHECKSUM", "", checksum},
    {"ISNUMERIC", "", is_numeric},
    {"GREATEST LEAST", "", extreme},
    {"GENERATE_SERIES", "", series},
});

}  // namespace

Formulas tsql_number_formulas() { return formulas; }

}  // namespace kontor::engine::spark
