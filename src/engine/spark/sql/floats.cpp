#include "engine/spark/sql/floats.h"

#include "engine/spark/sql/decimals.h"
#include "types/exact.h"

namespace kontor::engine::spark {
namespace {

// Spark's own floor gives a BIGINT.
Sql floor_of(const Sql& real) { return let({real}, "IF(rint(@0) > @0, rint(@0) - 1, rint(@0))"); }

// What the DOUBLE product of two DOUBLEs lacks, exactly, by Dekker's method.
Sql product_error(const Sql& left, const Sql& right) {
  constexpr std::string_view high_half = "(@0 * 134217729D - (@0 * 134217729D - @0))";
  return let({left, right, filled(high_half, {left}), filled(high_half, {right})},
             "((@2 * @3 - @0 * @1) + @2 * (@1 - @3) + (@0 - @2) * @3 + (@0 - @2) * (@1 - @3))");
}

// A whole DOUBLE as a decimal with all its digits, or NULL.
Sql exact_whole(const Sql& real) {
  constexpr std::string_view unit = "18446744073709551616";
  return filled(
      "try_add(try_multiply(CAST(TRY_CAST((@0 - @0 % @1D) / @1D AS BIGINT) AS DECIMAL(19,0)), @1BD)"
      ", CAST(CAST((@0 % @1D - @0 % 4D) / 4 AS BIGINT) AS DECIMAL(19,0)) * 4 + CAST(@0 % 4D AS "
      "INT))",
      {real, Sql(unit)});
}

}  // namespace

Sql float_as_exact(const Sql& real, const Type& to) {
  const int scale = scale_of(to);
  const Sql unit = formatted("1E{}D", scale);
  const Sql digits = let(formatted("abs({})", cast(real, float_type)), [&](const Sql& size) {
    const Sql product = formatted("({} * {})", size, unit);
    const Sql error = product_error(size, unit);
    // Below 2^52 the error only decides a tie.
    const Sql small = filled(
        "(floor(@0) + IF(@0 % 1D > 0.5D OR (@0 % 1D = 0.5D AND @1 >= 0), 1, 0))", {product, error});
    if (range_of(to).greatest < Int128{1} << 51) return choose(product + " < 4E15D", small);
    const Sql large = once(error, [&](const Sql& rest) {
      return once(floor_of(rest), [&](const Sql& whole) {
        return formatted("try_add({}, {} + IF({} - {} >= 0.5D, 1, 0))", exact_whole(product),
                         exact_whole(whole), rest, whole);
      });
    });
    return formatted("CASE WHEN {0} < 4503599627370496D THEN {1} WHEN {0} < 1.1E38D THEN {2} END",
                     product, small, large);
  });
  const Sql with_sign = formatted("({} * IF({} < 0, -1, 1))", digits, real);
  return to.is_money() ? held_within(with_sign, to) : from_digits(with_sign, scale, to);
}

// Spark's cast takes 2^63 for the greatest BIGINT.
Sql float_as_integer(const Sql& real, const Type& to) {
  return held_within(filled("IF(@0 < 9223372036854775808D, TRY_CAST(@0 AS BIGINT), NULL)", {real}),
                     to);
}

Sql float_as_real(const Sql& real) {
  return let({real}, "IF(abs(@0) <= 3.4028234663852886E38D, CAST(@0 AS FLOAT), NULL)");
}

Sql whole_float(const Sql& real) {
  return let({real}, "IF(abs(@0 % 1D) = 0.5D, @0 + signum(@0) * 0.5D, rint(@0))");
}

Sql float_text(const Sql& real) {
  const Sql written = once(formatted("abs({})", cast(real, float_type)), [&](const Sql& size) {
    // Java rounds a tie up. Where that is wrong, the float just below it gives the right digits.
    const Sql rounded = once(filled("format_string('%.6e', @0)", {size}), [&](const Sql& seven) {
      const Sql digits = filled("CAST(replace(left(@0, 8), '.', '') AS BIGINT)", {seven});
      const Sql places = filled("(6 - CAST(substring(@0, 10) AS INT))", {seven});
      const Sql excess = once(formatted("pow(10D, greatest({}, 0))", places), [&](const Sql& unit) {
        return filled("IF(@3 < 0, 0D, @0 * @1 - @2 + @4)",
                      {size, unit, digits, places, product_error(size, unit)});
      });
      return once(excess, [&](const Sql& above) {
        return filled(
            "CASE WHEN @1 % 10 <> 5 OR CAST(@2 AS DOUBLE) <> @0 THEN @0 "
            "WHEN @3 > 22 OR @3 < -9 THEN NULL "
            "WHEN @4 < 0 OR (@4 = 0 AND @1 % 20 = 5) THEN @0 * 0.99999999D ELSE @0 END",
            {size, digits, seven, places, above});
      });
    });
    const Sql text = once(rounded, [&](const Sql& chosen) {
      return once(filled("format_string('%.5e', @0)", {chosen}), [&](const Sql& six) {
        const Sql exponent = filled("CAST(substring(@0, 9) AS INT)", {six});
        const Sql plain = filled("CAST(CAST(@0 AS DECIMAL(16,10)) AS STRING)", {six});
        return filled(
            "CASE WHEN @0 IS NULL THEN NULL WHEN @2 >= -4 AND @2 < 6 THEN @3 "
            "ELSE concat(@4, substring(@1, 8, 2), lpad(substring(@1, 10), 3, '0')) END",
            {chosen, six, exponent, regex_replaced(plain, R"(\.?0*\z)", ""),
             regex_replaced(formatted("left({}, 7)", six), R"(\.?0*\z)", "")});
      });
    });
    return filled("concat(IF(startswith(CAST(@0 AS STRING), '-'), '-', ''), @1)", {real, text});
  });
  return choose(real + " IS NULL", "NULL", written);
}

}  // namespace kontor::engine::spark
