// T-SQL's functions of dates and times.
#include <array>

#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/readings.h"
#include "types/date_units.h"
#include "types/exact.h"

namespace kontor::engine::spark {
namespace {

using enum DatePart;

DatePart part_of(const Node& node) { return find_date_part(node.meaning().keyword).value(); }

Sql date_of(const Term& moment, const Sql& ticks) {
  return moment.type == date_type ? moment.sql : date_of_ticks(ticks);
}

// From 0.
Sql days_into_week(const Sql& date, int date_first) {
  return formatted("((weekday({}) + {}) % 7)", date, 8 - date_first);
}

Sql part_value(const Node& node) {
  const Term& moment = node.arguments[0];
  const DatePart part = part_of(node);
  const int first = node.meaning().date_first;
  Sql ticks = local_ticks(moment);
  if (is_day_count(moment.type.id) && part == millisecond) ticks = to_milliseconds(ticks);
  const Sql date = date_of(moment, ticks);
  switch (part) {
    case year: return formatted("year({})", date);
    case month: return formatted("month({})", date);
    case day: return formatted("day({})", date);
    case quarter: return formatted("quarter({})", date);
    case week:
      return formatted("((dayofyear({}) - 1 + {}) div 7 + 1)", date,
                       days_into_week(formatted("trunc({}, 'YEAR')", date), first));
    case iso_week: return formatted("weekofyear({})", date);
    case day_of_year: return formatted("dayofyear({})", date);
    case weekday: return formatted("({} + 1)", days_into_week(date, first));
    case hour: return part_of_ticks(ticks, ticks_per_hour, ticks_per_day);
    case minute: return part_of_ticks(ticks, ticks_per_minute, ticks_per_hour);
    case second: return part_of_ticks(ticks, ticks_per_second, ticks_per_minute);
    case nanosecond: return formatted("({} * 100)", part_of_ticks(ticks, 1, ticks_per_second));
    case offset: return offset_of(moment);
    default: return part_of_ticks(ticks, ticks_in(part), ticks_per_second);
  }
}

// The kernel itself lists the names.
Sql part_name(const Node& node) {
  if (node.type_of(0) != int_type) return part_value(node);
  if (part_of(node) == offset) return offset_text(node[0]);
  Sql names;
  for (int number = 1; number <= (part_of(node) == month ? 12 : 7); ++number) {
    names += ", " + text_literal(node.result_for({number}).text());
  }
  return formatted("elt({}{})", node[0], names);
}

// NULL if it is far outside the calendar.
Sql add_parts(DatePart part, const Sql& count, const Sql& ticks) {
  if (months_in(part) != 0) {
    const Sql months = formatted("({} * {}L)", count, months_in(part));
    return formatted("({} + {} % {})", ticks_of_date(months_after(date_of_ticks(ticks), months)),
                     ticks, number(ticks_per_day));
  }
  if (part == nanosecond) {
    return formatted("({} + round(CAST({} AS BIGINT), -2) div 100)", ticks, count);
  }
  return formatted("try_add({}, try_multiply({}, {}))", ticks, count, number(ticks_in(part)));
}

Sql added(const Node& node) {
  const DatePart part = part_of(node);
  const Term& moment = node.arguments[1];
  Sql count = node[0];
  if (node.type.id == TypeId::time && part != nanosecond) {
    count = formatted("({} % {})", count, number(ticks_per_day / ticks_in(part)));
  }
  return node.or_invalid(
      held_as(add_parts(part, count, local_ticks(moment)), node.type, offset_of(moment)));
}

// Of the part that the ticks lie in, from the start of the calendar.
Sql number_of_part(DatePart part, const Sql& ticks) {
  if (months_in(part) != 0) {
    return let({date_of_ticks(ticks), std::to_string(months_in(part))},
               "((year(@0) * 12 + month(@0) - 1) div @1)");
  }
  return formatted("(({} + {}) div {})", ticks, number(part == week ? ticks_per_day : 0),
                   number(ticks_in(part)));
}

Sql difference(const Node& node) {
  const DatePart part = part_of(node);
  const Sql start = utc_ticks(node.arguments[0]);
  const Sql end = utc_ticks(node.arguments[1]);
  const Sql count = part == nanosecond ? formatted("try_multiply({} - {}, 100L)", end, start)
                                       : formatted("({} - {})", number_of_part(part, end),
                                                   number_of_part(part, start));
  return part <= hour ? count : node.or_invalid(try_cast(count, node.type));
}

Sql truncated(const Node& node) {
  const DatePart part = part_of(node);
  const Term& moment = node.arguments[0];
  const Sql ticks = local_ticks(moment);
  const Sql date = date_of(moment, ticks);
  Sql start = formatted("({0} - {0} % {1})", ticks, number(ticks_in(part)));
  if (months_in(part) != 0) {
    start = ticks_of_date(formatted("trunc({}, '{}')", date,
                                    part == year      ? "YEAR"
                                    : part == quarter ? "QUARTER"
                                                      : "MONTH"));
  } else if (part == week) {
    start = ticks_of_date(
        formatted("date_sub({}, {})", date, days_into_week(date, node.meaning().date_first)));
  }
  return node.or_invalid(held_as(start, node.type, offset_of(moment)));
}

Sql bucket(const Node& node) {
  const DatePart part = part_of(node);
  const Term& moment = node.arguments[1];
  const Sql time = utc_ticks(moment);
  const Sql origin = utc_ticks(node.arguments[2]);
  // Counting borders overshoots by at most one part.
  const Sql borders =
      formatted("({} - {})", number_of_part(part, time), number_of_part(part, origin));
  const Sql start = let(borders, [&](const Sql& most) {
    const Sql count =
        formatted("({} - IF({} > {}, 1, 0))", most, add_parts(part, most, origin), time);
    return let(let({count, node[0]}, "(@0 - pmod(@0, @1))"),
               [&](const Sql& whole) { return add_parts(part, whole, origin); });
  });
  const Sql local = formatted("({} + {} * {})", start, offset_of(moment), number(ticks_per_minute));
  return node.or_invalid(choose(node[0] + " > 0", held_as(local, node.type, offset_of(moment))));
}

Sql from_parts(const Node& node) {
  std::array<Sql, 9> parts{"1900", "1", "1", "0", "0", "0", "0", "0", "0"};
  for (std::size_t i = 0; i < node.size(); ++i) {
    parts.at(i + (node.type.id == TypeId::time ? 3 : 0)) = node[i];
  }
  const Sql date = date_from_parts(parts[0], parts[1], parts[2]);
  if (node.type == date_type) return node.or_invalid(date);
  const int digits = node.type.id == TypeId::datetime ? 3 : node.type.scale;
  const Sql is_valid =
      filled(
          "@3 >= 0 AND @3 < 24 AND @4 >= 0 AND @4 < 60 AND @5 >= 0 AND @5 < 60 AND @6 >= 0 AND "
          "abs(@8 * 1L) < 60 AND @7 * 1L * @8 >= 0 AND abs(@7 * 60L + @8) <= 840",
          parts) +
      formatted(" AND {} < {}", parts[6], powers_of_ten[digits]);
  const Sql ticks = formatted("({} + {} * {} + {} * {})", ticks_of_date(date),
                              filled("((@3 * 60 + @4) * 60 + @5)", parts), number(ticks_per_second),
                              parts[6], powers_of_ten[7 - digits]);
  return node.or_invalid(
      choose(is_valid, held_as(ticks, node.type, filled("(@7 * 60 + @8)", parts))));
}

Sql with_other_offset(const Node& node) {
  if (node.size() == 1) throw node.refusal("with an offset in text that is no constant");
  const Term& moment = node.arguments[0];
  const Sql ticks =
      node.meaning().name == "SWITCHOFFSET"
          ? formatted("({} + {} * {})", utc_ticks(moment), node[1], number(ticks_per_minute))
          : local_ticks(moment);
  return node.or_invalid(
      choose(node.with("@1 >= -840 AND @1 <= 840"), held_as(ticks, node.type, node[1])));
}

Sql is_date(const Node& node) {
  const DateRules rules{node.meaning().date_order};
  return formatted(
      "CASE WHEN {0} IS NULL OR trim({0}) = '' THEN 0 WHEN {1} IS NOT NULL THEN 1 WHEN {2} THEN 0 "
      "ELSE {3} END",
      node[0], read_moment(node[0], datetime_type, rules),
      is_no_moment(node[0], datetime_type, rules), node.unusual());
}

constexpr auto formulas = std::to_array<Formula>({
    {"DATEPART", "", part_value},
    {"DATENAME", "", part_name},
    {"DATEADD", "", added},
    {"DATEDIFF DATEDIFF_BIG", "", difference},
    {"DATETRUNC", "", truncated},
    {"DATE_BUCKET", "", bucket},
    {"EOMONTH", "",
     [](const Node& n) {
       return n.or_invalid(formatted("last_day({})", months_after(n[0], cast(n[1], bigint_type))));
     }},
    {"DATEFROMPARTS DATETIME2FROMPARTS DATETIMEFROMPARTS DATETIMEOFFSETFROMPARTS "
     "SMALLDATETIMEFROMPARTS TIMEFROMPARTS",
     "", from_parts},
    {"SWITCHOFFSET TODATETIMEOFFSET", "", with_other_offset},
    {"ISDATE", "", is_date},
});

}  // namespace

Formulas tsql_date_formulas() { return formulas; }

}  // namespace kontor::engine::spark
