#include "engine/spark/sql/members.h"

#include <algorithm>

#include "engine/spark/site.h"
#include "engine/spark/sql/decimals.h"
#include "types/comparison.h"
#include "types/widths.h"

namespace kontor::engine::spark {
namespace {

int digits_in(const Type& type) {
  return 2 *
         static_cast<int>(type.is_float() ? 8 : std::max<std::size_t>(width_of(type.layout()), 2));
}

std::string value_regex(const Type& type);

std::string member_regex(const Type& type) { return formatted("(?:01|02{})", value_regex(type)); }

std::string value_regex(const Type& type) {
  if (!type.is_nested()) {
    return type.layout() == Layout::text ? "(?:(?!0000)..)*+0000"
                                         : formatted(".{{{}}}", digits_in(type));
  }
  std::string members;
  for (const Member& member : *type.members) members += member_regex(member.type);
  return formatted("(?:{})*+00", members);
}

Sql flipped(const Sql& bits) { return formatted("({} ^ shiftleft(1L, 63))", bits); }
Sql digits_of_long(const Sql& bits) { return formatted("lpad(hex({}), 16, '0')", bits); }
Sql long_of(const Sql& digits) { return formatted("CAST(conv({}, 16, -10) AS BIGINT)", digits); }

// Java writes a float's bits as in 0x1.8p3, and reads them so.
Sql ordered_bits(const Sql& real) {
  const Sql size = let(
      {filled("format_string('%a', abs(@0))", {real})},
      "CASE @0 WHEN 'NaN' THEN shiftleft(4095L, 51) WHEN 'Infinity' THEN shiftleft(2047L, 52) ELSE "
      "shiftleft(IF(startswith(@0, '0x0'), 0L, CAST(substring_index(@0, 'p', -1) AS BIGINT) + "
      "1023), 52) + "
      "CAST(conv(rpad(substring(substring_index(@0, 'p', 1), 5), 13, '0'), 16, 10) AS BIGINT) END");
  return formatted("({} ^ IF({} < 0, -1L, 0L))", size, real);
}

Sql real_of(const Sql& ordered) {
  return let(
      {ordered},
      "IF(@0 < 0, -1D, 1D) * transform(array(@0 ^ shiftright(@0, 63)), n -> CASE "
      "WHEN n > shiftleft(2047L, 52) THEN DOUBLE('NaN') ELSE CAST(format_string('0x%d.%013xp%d', "
      "IF(n < shiftleft(1L, 52), 0, 1), n % shiftleft(1L, 52), greatest(shiftright(n, 52), 1L) - "
      "1023) AS DOUBLE) END)[0]");
}

Sql value_digits(const Term& value) {
  const Type& type = value.type;
  Sql digits = formatted("hex({})", value.sql);
  if (type.is_nested() || (type.layout() == Layout::i128 && spark_type(type) == "BINARY"))
    return digits;
  if (type.layout() == Layout::text) {
    return formatted("concat({}, '0000')", regex_replaced(digits, R"(\G(?:(?!00)..)*+00)", "$0FF"));
  }
  if (type.is_float()) return digits_of_long(flipped(ordered_bits(cast(value.sql, float_type))));
  const Sql number = type == date_type            ? formatted("unix_date({})", value.sql)
                     : type.id == TypeId::decimal ? digits_of(value, type.scale)
                                                  : value.sql;
  if (type.layout() == Layout::i128) {
    return let({number},
               "concat(lpad(hex(((@0 - pmod(@0, 18446744073709551616BD)) div "
               "18446744073709551616BD) ^ shiftleft(1L, 63)), 16, '0'), "
               "lpad(conv(CAST(pmod(@0, 18446744073709551616BD) AS STRING), 10, 16), 16, '0'))");
  }
  const int count = digits_in(type);
  return formatted("left({}, {})",
                   digits_of_long(flipped(
                       formatted("shiftleft({}, {})", cast(number, bigint_type), 64 - 4 * count))),
                   count);
}

Sql value_of(const Sql& digits, const Type& type) {
  if (type.is_nested() || (type.layout() == Layout::i128 && spark_type(type) == "BINARY"))
    return formatted("unhex({})", digits);
  if (type.layout() == Layout::text) {
    const Sql own = filled("left(@0, length(@0) - 4)", {digits});
    return formatted("unhex({})", regex_replaced(own, R"(\G((?:(?!00)..)*+00)FF)", "$1"));
  }
  Sql number = flipped(long_of(formatted("left(rpad({}, 16, '0'), 16)", digits)));
  if (type.is_float()) return real_of(number);
  number = type.layout() == Layout::i128
               ? formatted(
                     "(CAST({} AS DECIMAL(19,0)) * 18446744073709551616BD + "
                     "CAST(conv(substring({}, 17), 16, 10) AS DECIMAL(20,0)))",
                     number, digits)
               : formatted("shiftright({}, {})", number, 64 - 4 * digits_in(type));
  if (type == date_type) return formatted("date_from_unix_date(CAST({} AS INT))", number);
  return type.id == TypeId::decimal ? from_digits(number, type.scale, type) : number;
}

Sql member_of(const Sql& digits, const Type& type) {
  return choose(formatted("startswith({}, '02')", digits),
                cast(value_of(formatted("substring({}, 3)", digits), type), type));
}

}  // namespace

Sql member_digits(const Term& value) {
  return let(value.sql, [&](const Sql& given) {
    return choose(given + " IS NULL", "'01'",
                  formatted("concat('02', {})", value_digits({given, value.type})));
  });
}

Sql ended(const Sql& digits) { return formatted("unhex(concat({}, '00'))", digits); }

Sql elements_of(const Term& array) {
  const Type& element = array.type.at(0);
  if (array.type.id != TypeId::array) throw not_on_cluster("a function of a map");
  if (needs_key(element))
    throw not_on_cluster(formatted("a function of an array of {} with a collation or an offset",
                                   name_of(element.id)));
  return formatted("transform(regexp_extract_all(hex({}), {}, 0), e -> {})", array.sql,
                   text_literal(R"(\G)" + member_regex(element)), member_of("e", element));
}

Sql array_of(const Sql& elements, const Type& array) {
  return ended(formatted("array_join(transform({}, e -> {}), '')", elements,
                         member_digits({"e", array.at(0)})));
}

Sql field_of(const Term& record, std::size_t index) {
  std::string regex = "^";
  for (std::size_t i = 0; i < index; ++i) regex += member_regex(record.type.at(i));
  const Type& type = record.type.at(index);
  regex += formatted("({})", member_regex(type));
  return once(formatted("regexp_extract(hex({}), {}, 1)", record.sql, text_literal(regex)),
              [&](const Sql& digits) { return member_of(digits, type); });
}

}  // namespace kontor::engine::spark
