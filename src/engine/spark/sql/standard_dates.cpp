// The functions of dates and times of Spark SQL and PostgreSQL. A clock's ticks become a TIMESTAMP
// of the session, which is in UTC.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/spark/sql/conversions.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/moments.h"

namespace kontor::engine::spark {
namespace {

// The binder has given the unit one of Spark's own names.
const std::string& unit_of(const Node& node) { return node.meaning().keyword; }

Sql part_value(const Node& node) {
  if (node.type_of(0).id == TypeId::interval) throw node.refusal("of an interval");
  if (node.type.id == TypeId::decimal) {
    const Sql ticks =
        unit_of(node) == "epoch"
            ? formatted("({} - {})", node[0], number(node.meaning().parameters[0].integer()))
            : formatted("({} % {})", node[0], ticks_per_minute);
    return from_digits(formatted("({} div 10)", ticks), node.type.scale, node.type);
  }
  // Dialects count the days of the week from 0 or from 1.
  const std::string& unit = unit_of(node);
  const Value on_monday = node.result_for({0});
  const int base = unit == "dow"             ? static_cast<int>(on_monday.integer()) - 2
                   : unit == "dayofweek_iso" ? static_cast<int>(on_monday.integer()) - 1
                                             : 0;
  return formatted("(CAST(extract({} FROM {}) AS INT) + {})", unit, as_timestamp(node[0]), base);
}

Sql truncated(const Node& node) {
  if (unit_of(node).empty()) throw node.refusal("with a unit that is unknown or no constant");
  return ticks_of_timestamp(
      formatted("date_trunc('{}', {})", unit_of(node), as_timestamp(node[1])));
}

Sql days_later(const Node& node) {
  if (node.type != date_type) {
    const Zone zone = node.type == instant_type ? node.meaning().rules.zone : Zone();
    const std::string& unit = unit_of(node);
    const bool by_clock =
        std::ranges::count(std::array{"year", "quarter", "month", "week", "day", "doy"}, unit) > 0;
    const Sql count = choose(node.with(by_clock ? "abs(@0 * 1BD) < 40000" : "abs(@0 * 1BD) < 1E9"),
                             cast(node[0], int_type));
    const Sql moved = ticks_of_timestamp(
        formatted("timestampadd({}, {}, {})", unit == "doy" ? "day" : unit, count,
                  as_timestamp(by_clock ? to_local(node[1], zone) : node[1])));
    return node.or_unusual(valid_ticks(by_clock ? to_utc(moved, zone) : moved));
  }
  return node.or_unusual(
      days_after(node[0], node.meaning().name == "DATE_SUB" ? node.with("(0L - @1)") : node[1]));
}

Sql days_between(const Node& node) {
  if (node.type_of(0) == date_type) return node.with("datediff(@0, @1)");
  const std::string& unit = unit_of(node);
  return formatted("timestampdiff({0}, date_trunc('{0}', {2}), date_trunc('{0}', {1}))", unit,
                   as_timestamp(node[0]), as_timestamp(node[1]));
}

std::int64_t ticks_per_count(const Node& node) {
  const std::string& name = node.meaning().name;
  return name.ends_with("MILLIS") ? 10'000 : name.ends_with("MICROS") ? 10 : ticks_per_second;
}

Sql moved(const Node& node) {
  if (node.known(1).is_null()) return "NULL";
  const bool to_clock = node.meaning().name == "FROM_UTC_TIMESTAMP";
  if (node.meaning().step > 1) throw node.refusal("of a number");
  return node.or_unusual(
      valid_ticks((to_clock ? to_local : to_utc)(node[0], Zone::named(node.known(1).text()))));
}

// Java's letters for the parts that no zone or locale changes.
void require_plain_pattern(const Node& node) {
  if (unit_of(node) != "java") throw node.refusal("with a pattern that is not Spark's own");
  bool is_quoted = false;
  for (const char letter : node.known(1).is_null() ? "" : node.known(1).text()) {
    is_quoted = is_quoted != (letter == '\'');
    if (!is_quoted && std::string_view("XxZzOV").find(letter) != std::string_view::npos) {
      throw node.refusal("with a zone in the pattern");
    }
  }
}

Sql written(const Node& node) {
  if (node.type_of(0).is_number()) throw node.refusal("of a number");
  require_plain_pattern(node);
  const Zone zone = node.type_of(0) == instant_type ? node.meaning().rules.zone : Zone();
  return formatted("date_format({}, {})", as_timestamp(to_local(node[0], zone)), node[1]);
}

Sql parsed(const Node& node) {
  require_plain_pattern(node);
  const Sql ticks = ticks_of_timestamp(node.with("try_to_timestamp(@0, @1)"));
  return node.or_invalid(
      valid_ticks(node.type == instant_type ? to_utc(ticks, node.meaning().rules.zone) : ticks));
}

constexpr auto formulas = std::to_array<Formula>({
    {"EXTRACT DATE_PART DATEPART YEAR QUARTER MONTH WEEKOFYEAR DAY DAYOFMONTH DAYOFYEAR DAYOFWEEK "
     "HOUR MINUTE SECOND WEEKDAY",
     "", part_value},
    {"DAYNAME", "dayname(@0)"},
    {"MONTHNAME", "monthname(@0)"},
    {"DATE_TRUNC TRUNC_DATE DATETRUNC", "", truncated},
    {"DATE_ADD DATEADD DATE_SUB TIMESTAMPADD", "", days_later},
    {"DATEDIFF DATE_DIFF", "", days_between},
    {"TIMESTAMPDIFF", "",
     [](const Node& n) {
       return formatted("timestampdiff({}, {}, {})", unit_of(n), as_timestamp(n[0]),
                        as_timestamp(n[1]));
     }},
    {"ADD_MONTHS", "",
     [](const Node& n) { return n.or_unusual(months_after(n[0], cast(n[1], bigint_type))); }},
    {"MONTHS_BETWEEN", "",
     [](const Node& n) {
       return formatted("months_between({}, {}, {})", as_timestamp(n[0]), as_timestamp(n[1]), n[2]);
     }},
    {"LAST_DAY", "last_day(@0)"},
    {"NEXT_DAY", "",
     [](const Node& n) {
       const Sql is_day = matches(
           n[1],
           R"(^(?i:mo|mon|monday|tu|tue|tuesday|we|wed|wednesday|th|thu|thursday|fr|fri|friday|sa|sat|saturday|su|sun|sunday)\z)");
       return n.or_invalid(choose(is_day, valid_date(n.with("next_day(@0, @1)"))));
     }},
    {"MAKE_DATE", "",
     [](const Node& n) {
       return choose(n.with("@0 < 1 OR @0 > 9999"), n.unless_null(n.unusual()),
                     n.or_invalid(date_from_parts(n[0], n[1], n[2])));
     }},
    {"UNIX_DATE", "unix_date(@0)"},
    {"DATE_FROM_UNIX_DATE", "",
     [](const Node& n) { return n.or_unusual(days_after("DATE'1970-01-01'", n[0])); }},
    {"TIMESTAMP_MILLIS TIMESTAMP_MICROS", "",
     [](const Node& n) {
       return n.or_unusual(
           valid_ticks(formatted("try_add(try_multiply({}, {}), {})", n[0],
                                 number(ticks_per_count(n)), number(ticks_of_day(0)))));
     }},
    {"UNIX_SECONDS UNIX_MILLIS UNIX_MICROS", "",
     [](const Node& n) {
       return formatted("({} div {} - {})", n[0], number(ticks_per_count(n)),
                        number(ticks_of_day(0) / ticks_per_count(n)));
     }},
    {"FROM_UTC_TIMESTAMP TO_UTC_TIMESTAMP", "", moved},
    {"DATE_FORMAT FROM_UNIXTIME TO_CHAR TO_VARCHAR", "", written},
    {"UNIX_TIMESTAMP TO_UNIX_TIMESTAMP TO_DATE TRY_TO_DATE TO_TIMESTAMP TRY_TO_TIMESTAMP "
     "TO_TIMESTAMP_LTZ TO_TIMESTAMP_NTZ",
     "", parsed},
});

}  // namespace

Formulas standard_date_formulas() { return formulas; }

}  // namespace kontor::engine::spark
