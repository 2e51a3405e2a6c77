// The functions of numbers of Spark SQL and PostgreSQL.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/formulas.h"

namespace kontor::engine::spark {
namespace {

// PostgreSQL raises an error where Spark gives NULL, NaN or infinity.
Sql of_floats(const Node& node, const Sql& result) {
  if (node.meaning().rules.is_spark()) return result;
  return node.or_unusual(let({result}, "IF(abs(@0) < DOUBLE('Infinity'), @0, NULL)"));
}

Sql own_function(const Node& node) {
  const std::string& name = node.meaning().name;
  const bool is_common = name == "LOG" && node.meaning().rules.is_postgres();
  return of_floats(node, formatted("{}({})", is_common ? "log10" : ascii_lower(name), node.all()));
}

Sql rounded(const Node& node) {
  const plan::Meaning& meaning = node.meaning();
  const std::string& name = meaning.name;
  if (name == "TRUNC" && !node.type.is_number()) throw node.refusal();
  const bool has_places = meaning.parameters.size() > 1;
  if (has_places && meaning.parameters[1].is_text()) throw node.refusal("with places in text");
  const auto places = static_cast<int>(
      has_places ? std::clamp<std::int64_t>(meaning.parameters[1].integer(), -400, 400) : 0);
  const std::string way = name == "TRUNC" ? "cut" : name == "CEILING" ? "ceil" : ascii_lower(name);
  if (!node.type.is_float()) {
    return node.or_invalid(rounded_exact(node.arguments[0], places, way, node.type));
  }
  const Sql real = cast(node[0], float_type);
  if (way == "round" && meaning.rules.is_postgres() && !has_places)
    return filled("(rint(@0) + 0D)", {real});
  if (way == "round" || way == "bround") return formatted("{}({}, {})", way, real, places);
  if (places != 0) throw node.refusal("of a float to places");
  return filled(way == "floor"  ? "IF(rint(@0) > @0, rint(@0) - 1, rint(@0))"
                : way == "ceil" ? "IF(rint(@0) < @0, rint(@0) + 1, rint(@0) + IF(@0 = 0, @0, 0D))"
                                : "IF(abs(@0) < 1E16D AND @0 <> 0, @0 - @0 % 1D, @0)",
                {real});
}

Sql shifted(const Node& node) {
  const std::string& name = node.meaning().name;
  return node.with(name == "<<" || name == "SHIFTLEFT"    ? "shiftleft(@0, @1)"
                   : name == ">>" || name == "SHIFTRIGHT" ? "shiftright(@0, @1)"
                                                          : "shiftrightunsigned(@0, @1)");
}

constexpr auto formulas = std::to_array<Formula>({
    {"ABS", "abs(@0)"},
    {"SIGN SIGNUM", "signum(@0)"},
    {"SQRT CBRT EXP EXPM1 RINT SIN COS TAN COT SEC CSC ASIN ACOS ATAN SINH COSH TANH ATAN2 HYPOT "
     "POWER POW LN LOG LOG10 LOG2 LOG1P",
     "", own_function},
    {"DEGREES", "(@0 * (180D / pi()))"},
    {"RADIANS", "(@0 * (pi() / 180D))"},
    {"ROUND BROUND FLOOR CEIL CEILING TRUNC", "", rounded},
    {"ISNAN", "nvl(isnan(@0), false)"},
    {"GREATEST LEAST", "", extreme},
    {"FACTORIAL", "factorial(@0)"},
    {"WIDTH_BUCKET", "width_bucket(@0, @1, @2, @3)"},
    {"<< >> >>> SHIFTLEFT SHIFTRIGHT SHIFTRIGHTUNSIGNED", "", shifted},
    {"BIT_COUNT", "bit_count(@0)"},
    {"BIN", "bin(@0)"},
    {"CONV", "conv(@0, @1, @2)"},
    {"RANDOM RAND", "rand()"},
    {"RANDN", "randn()"},
    {"RAISE_ERROR ASSERT_TRUE", "", [](const Node& n) { return n.unusual(); }},
});

}  // namespace

Formulas standard_number_formulas() { return formulas; }

}  // namespace kontor::engine::spark
