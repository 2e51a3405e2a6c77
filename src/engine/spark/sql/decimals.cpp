#include "engine/spark/sql/decimals.h"

#include <algorithm>
#include <array>

#include "engine/spark/sql/moments.h"
#include "types/exact.h"

namespace kontor::engine::spark {
namespace {

using plan::Op;

constexpr int most_digits = Type::max_precision;
constexpr Type all_digits = Type::decimal(most_digits, 0);
constexpr Type money_digits = Type::decimal(19, money_scale);

int whole_digits(const Type& decimal) { return decimal.precision - decimal.scale; }

Type decimal_for(const Type& type) {
  if (type.id == TypeId::decimal) return type;
  int digits = 1;
  while (powers_of_ten[digits] <= range_of(type).greatest) ++digits;
  return Type::decimal(digits, scale_of(type));
}

// The type that Spark gives to a result.
struct Native {
  Type type;
  // Whether it has all the digits before the point, and after it, that the result can have.
  bool holds_whole = true;
  bool holds_fraction = true;
};

Native native_result(Op op, const Type& left, const Type& right) {
  int whole = std::max(whole_digits(left), whole_digits(right)) + 1;
  int scale = std::max(left.scale, right.scale);
  if (op == Op::modulo) whole = std::min(whole_digits(left), whole_digits(right));
  if (op == Op::multiply) {
    whole = whole_digits(left) + whole_digits(right) + 1;
    scale = left.scale + right.scale;
  }
  if (op == Op::divide) {
    whole = whole_digits(left) + right.scale;
    scale = std::max(6, left.scale + right.precision + 1);
  }
  if (whole + scale <= most_digits) return {Type::decimal(whole + scale, scale)};
  const int kept = std::max(most_digits - whole, std::min(scale, 6));
  return {Type::decimal(most_digits, kept), whole + kept <= most_digits, kept == scale};
}

Sql applied(Op op, std::string_view left, std::string_view right, bool gives_null) {
  static constexpr std::array names{"add", "subtract", "multiply", "divide", "mod"};
  const auto index = static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::add);
  return gives_null ? formatted("try_{}({}, {})", names.at(index), left, right)
                    : formatted("({} {} {})", left, "+-*/%"[index], right);
}

// One digit at a time, for a dividend or a quotient that Spark's decimals cannot hold.
Sql long_division(const Term& dividend, const Sql& divisor, int shift) {
  const std::string zeros(static_cast<std::size_t>(std::max(shift, 0)), '0');
  return filled(
      "aggregate(split(concat(translate(CAST(@0 AS STRING), '-.', ''), '@2'), ''), "
      "named_struct('q', '0', 'r', CAST(0 AS DECIMAL(38,0))), (s, d) -> transform("
      "array(try_add(try_multiply(s.r, 10), CAST(d AS INT))), n -> named_struct("
      "'q', concat(s.q, CAST(abs(n div @1) AS STRING)), 'r', CAST(n % @1 AS DECIMAL(38,0))))[0], "
      "s -> concat(IF((@0 < 0) = (@1 < 0), '0', '-0'), left(s.q, length(s.q) - @3)))",
      {dividend.sql, divisor, zeros, std::to_string(std::max(-shift, 0))});
}

// The text of the quotient's digits up to that scale, without a point.
Sql quotient_digits(const Term& dividend, const Term& divisor, int scale) {
  const int shift = scale + divisor.type.scale - dividend.type.scale;
  return let(digits_of(divisor, divisor.type.scale), [&](const Sql& below) {
    const Sql slow = long_division(dividend, below, shift);
    if (shift < 0) return choose(below + " <> 0", slow);
    const Sql quick = let(digits_of(dividend, scale + divisor.type.scale), [&](const Sql& above) {
      return cast(cast(filled("try_divide(@0 - @0 % @1, @1)", {above, below}), all_digits),
                  string_type);
    });
    // Spark's quotient has six digits after the point, and so 32 before it.
    const bool suffices = dividend.type.precision + shift <= most_digits - 6;
    return choose(below + " <> 0", suffices ? quick : formatted("coalesce({}, {})", quick, slow));
  });
}

Sql decimal_result(const Node& node, Op op) {
  const Term& left = node.arguments[0];
  const Term& right = node.arguments[1];
  const Type& type = node.type;
  if (op == Op::divide) {
    const Sql result = quotient(left, right, type, false);
    return node.is_lenient ? choose(right.sql + " = 0", "NULL", node.or_unusual(result))
                           : node.or_unusual(result);
  }
  const Native native = native_result(op, left.type, right.type);
  if (native.type.scale == type.scale || (native.holds_fraction && native.holds_whole)) {
    const Term result{applied(op, left.sql, right.sql, node.is_lenient), native.type};
    const Sql fitted = exact_as(result, type, false);
    return always_fits(native.type, type) ? fitted : node.or_invalid(fitted);
  }
  if (native.holds_fraction) {
    return node.or_unusual(try_cast(applied(op, left.sql, right.sql, true), type));
  }
  const int common = std::max(left.type.scale, right.type.scale);
  const bool is_product = op == Op::multiply;
  return node.or_unusual(
      from_digits(applied(op, digits_of(left, is_product ? left.type.scale : common),
                          digits_of(right, is_product ? right.type.scale : common), true),
                  is_product ? left.type.scale + right.type.scale : common, type));
}

Sql money_result(const Node& node, Op op) {
  const Sql left = cast(node[0], Type::decimal(19, 0));
  // Only a result that is too large for a BIGINT is kept from `div`, which would wrap around.
  const Sql result =
      op == Op::multiply
          ? try_cast(formatted("round({} * {}, -4) / 10000", left, node[1]), bigint_type)
          : try_cast(
                filled("try_divide(@0 * 10000 - try_mod(@0 * 10000, @1), @1)", {left, node[1]}),
                bigint_type);
  return node.or_invalid(held_within(result, node.type));
}

Sql integer_result(const Node& node, Op op) {
  const Type& type = node.type;
  if (op == Op::divide) {
    const Sql result =
        node.is_lenient
            ? node.with("IF(@1 = 0 OR (@1 = -1 AND @0 = -9223372036854775808L), NULL, @0 div @1)")
            : node.with("(@0 div @1)");
    return type == bigint_type ? result
           : node.is_lenient   ? held_within(result, type)
                               : cast(result, type);
  }
  if (type.layout() == Layout::i32 || type.layout() == Layout::i64) {
    return applied(op, node[0], node[1], node.is_lenient);
  }
  return node.or_invalid(
      held_within(applied(op, cast(node[0], int_type), node[1], node.is_lenient), type));
}

Sql float_result(const Node& node, Op op) {
  const Sql result =
      applied(op, cast(node[0], float_type), node[1], node.is_lenient && op == Op::divide);
  return let(result, [&](const Sql& real) {
    return cast(choose(formatted("abs({0}) > {1} AND NOT isnan({0})", real,
                                 node.type == float_type ? "1.7976931348623157E308D"
                                                         : "3.4028234663852886E38D"),
                       node.invalid(), real),
                node.type);
  });
}

}  // namespace

Term as_decimal(const Term& exact) {
  const Type type = decimal_for(exact.type);
  if (exact.type == type) return exact;
  if (!exact.type.is_money()) return {cast(exact.sql, type), type};
  return {cast(cast(exact.sql, Type::decimal(19, 0)) + " * 0.0001BD", type), type};
}

bool always_fits(const Type& from, const Type& to) {
  if (from.id != TypeId::decimal && to.id != TypeId::decimal && scale_of(from) == scale_of(to)) {
    return range_of(to).contains(range_of(from).least) &&
           range_of(to).contains(range_of(from).greatest);
  }
  const int spare = whole_digits(decimal_for(to)) - whole_digits(decimal_for(from));
  // Rounding can add a digit, and only a decimal has room for all values of its digits.
  return spare >= (scale_of(to) < scale_of(from) || to.id != TypeId::decimal ? 1 : 0);
}

Sql held_within(const Sql& whole, const Type& type) {
  if (type.id != TypeId::tinyint) return try_cast(whole, type);
  return cast(let({whole}, "IF(@0 >= 0 AND @0 <= 255, @0, NULL)"), type);
}

Sql exact_as(const Term& exact, const Type& to, bool cuts) {
  const Type& from = exact.type;
  if (to == bit_type) return from == bit_type ? exact.sql : formatted("({} <> 0)", exact.sql);
  const bool fits = always_fits(from, to);
  if (to.id == TypeId::decimal) {
    const Sql value = from.is_money() ? as_decimal(exact).sql : exact.sql;
    return fits ? cast(value, to) : try_cast(value, to);
  }
  Sql whole = from == bit_type ? cast(exact.sql, int_type) : exact.sql;
  if (to.is_money() && !from.is_money()) {
    whole = formatted("({} * 10000)", try_cast(whole, money_digits));
  } else if (!to.is_money() && scale_of(from) > 0) {
    whole = as_decimal(exact).sql;
    whole = cuts ? try_cast(whole, bigint_type) : try_cast(whole, all_digits);
  }
  return fits ? cast(whole, to) : held_within(whole, to);
}

Sql digits_of(const Term& decimal, int scale) {
  if (scale == 0) return cast(decimal.sql, all_digits);
  if (decimal.type.precision + scale + 2 <= most_digits) {
    return cast(formatted("{} * 1{}BD", decimal.sql, std::string(scale, '0')), all_digits);
  }
  return try_cast(formatted("concat(CAST({} AS STRING), 'E{}')", decimal.sql, scale), all_digits);
}

Sql from_digits(const Sql& digits, int scale, const Type& to) {
  return try_cast(formatted("concat(CAST({} AS STRING), 'E-{}')", digits, scale), to);
}

Sql quotient(const Term& dividend, const Term& divisor, const Type& result, bool rounds) {
  // The first digit that is left out decides the rounding.
  const int scale = result.scale + (rounds ? 1 : 0);
  return from_digits(quotient_digits(dividend, divisor, scale), scale, result);
}

Sql calculated(const Node& node, Op op) {
  const Type& type = node.type;
  if (type.is_float()) return float_result(node, op);
  if (type.id == TypeId::decimal) return decimal_result(node, op);
  if (type.is_temporal()) {
    return node.or_invalid(
        held_as(formatted("({} {} ({} - {}))", node[0], op == Op::add ? '+' : '-', node[1],
                          number(ticks_of_day(day_of_1900))),
                type));
  }
  const bool is_scaled = type.is_money() && (op == Op::multiply || op == Op::divide);
  return is_scaled ? money_result(node, op) : integer_result(node, op);
}

Sql rounded_quotient(const Node& node) {
  const Term left = as_decimal(node.arguments[0]);
  const Term right = as_decimal(node.arguments[1]);
  const Type native = native_result(Op::divide, left.type, right.type).type;
  if (native == node.type) return applied(Op::divide, left.sql, right.sql, node.is_lenient);
  // Spark rounds its own quotient once, so that is right whenever it has the same scale.
  const Sql result =
      node.or_unusual(native.scale == node.type.scale
                          ? try_cast(applied(Op::divide, left.sql, right.sql, true), node.type)
                          : quotient(left, right, node.type, true));
  return node.is_lenient ? choose(right.sql + " = 0", "NULL", result) : result;
}

// At least sixteen digits, counted as PostgreSQL counts them: in groups of four.
Sql postgres_quotient(const Node& node) {
  const Term left = as_decimal(node.arguments[0]);
  const Term right = as_decimal(node.arguments[1]);
  const auto leading = [](const Term& value) {
    const Sql digits =
        filled("trim(LEADING '0' FROM translate(CAST(@0 AS STRING), '-.', ''))", {value.sql});
    return let({digits, std::to_string(value.type.scale + 1)},
               "IF(@0 = '', array(0, 0), array(shiftright(length(@0) - @1, 2), "
               "CAST(rpad(@0, pmod(length(@0) - @1, 4) + 1, '0') AS INT)))");
  };
  const Sql places = let(
      {leading(left), leading(right), std::to_string(std::max(left.type.scale, right.type.scale)),
       std::to_string(node.type.scale)},
      "least(greatest(16 - 4 * (@0[0] - @1[0] - IF(@0[1] <= @1[1], 1, 0)), @2), @3)");
  // Cut after one more digit than the type has, it is rounded at any place by moving the point.
  const Sql digits = quotient_digits(left, right, node.type.scale + 1);
  return node.or_unusual(let(places, [&](const Sql& kept) {
    const Sql whole = try_cast(
        formatted("concat({}, 'E', {} - {})", digits, kept, node.type.scale + 1), all_digits);
    return try_cast(formatted("concat({}, 'E-', {})", cast(whole, string_type), kept), node.type);
  }));
}

Sql rounded_exact(const Term& exact, int places, std::string_view way, const Type& to) {
  const Term value = as_decimal(exact);
  if (places >= value.type.scale) return exact_as(value, to, false);
  // Spark's own functions have no room for a digit more than 38.
  if (places < -whole_digits(value.type) && way != "floor" && way != "ceil") {
    return cast(formatted("({} * 0)", value.sql), to);
  }
  const Sql rounded = way == "cut" ? filled("IF(@0 < 0, ceil(@0, @1), floor(@0, @1))",
                                            {value.sql, std::to_string(places)})
                                   : formatted("{}({}, {})", way, value.sql, places);
  const int scale = std::max(places, 0);
  return exact_as({rounded, Type::decimal(most_digits, scale)}, to, false);
}

}  // namespace kontor::engine::spark
