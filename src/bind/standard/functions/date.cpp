// The calendar: parts of dates, and steps and distances in it.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "bind/names.h"
#include "bind/standard/arithmetic.h"
#include "bind/standard/functions/families.h"
#include "plan/meaning.h"
#include "types/calendar.h"
#include "types/exact.h"
#include "types/interval.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;
using Int = std::int32_t;

enum class Part : std::uint8_t {
  year,
  quarter,
  month,
  week,
  day,
  hour,
  minute,
  second,
  millisecond,
  microsecond,
  day_of_year,
  iso_year,
  from_sunday,
  from_monday,
  epoch
};

// Each between spaces, in the order of Part.
constexpr auto part_names = std::to_array<Text>(
    {" year years y yr yrs yyyy yy ", " quarter qtr ", " month months mon mons mm ",
     " week weeks w weekofyear ", " day days d dd dayofmonth ", " hour hours h hr hrs hh ",
     " minute minutes m min mins mi ", " second seconds s sec secs ss ",
     " millisecond milliseconds ", " microsecond microseconds ", " doy dayofyear ",
     " isoyear yearofweek ", " dow dayofweek ", " isodow dow_iso dayofweek_iso ", " epoch "});

std::optional<Part> find_part(Text name) {
  const std::string spaced = formatted(" {} ", ascii_lower(name));
  const auto* found = std::ranges::find_if(
      part_names, [&](Text names) { return names.find(spaced) != Text::npos; });
  return found == part_names.end() ? std::nullopt
                                   : std::optional(static_cast<Part>(found - part_names.begin()));
}

Part part_named(Text name, Part last = Part::epoch) {
  const std::optional<Part> part = find_part(name);
  return part && part <= last ? *part
                              : throw unsupported(formatted("the unit '{}' here", excerpt(name)));
}

// The call, with Spark's name for the part as the word of its meaning.
Expr in_unit(const Expr& call, Part part) {
  static constexpr auto names = std::to_array<Text>(
      {"year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond",
       "microsecond", "doy", "yearofweek", "dow", "dayofweek_iso", "epoch"});
  return plan::with_meaning(call, [&](plan::Meaning& meaning) {
    meaning.keyword = names.at(static_cast<std::size_t>(part));
  });
}

// 0 for Monday.
Int weekday_of(Int day) { return static_cast<Int>((day + days_before_1970) % 7); }

Int first_of_year(Int day) { return days_of({civil_date(day).year, 1, 1}); }

Int part_of(Part part, std::int64_t ticks) {
  const Int day = day_of_ticks(ticks);
  const Int thursday = day - weekday_of(day) + 3;
  switch (part) {
    case Part::year: return civil_date(day).year;
    case Part::quarter: return (civil_date(day).month + 2) / 3;
    case Part::month: return civil_date(day).month;
    case Part::week: return (thursday - first_of_year(thursday)) / 7 + 1;
    case Part::day: return civil_date(day).day;
    case Part::hour: return civil_time(ticks).hour;
    case Part::minute: return civil_time(ticks).minute;
    case Part::second: return civil_time(ticks).second;
    case Part::day_of_year: return day - first_of_year(day) + 1;
    case Part::iso_year: return civil_date(thursday).year;
    case Part::from_sunday: return (weekday_of(day) + 1) % 7 + 1;
    default: return weekday_of(day) + 1;
  }
}

// Spark reads text as a date for these, which takes no notice of a time or a zone in it.
Expr clock_for(const Call& call, std::size_t index, Part part) {
  if (call.type(index).id == TypeId::time) return plan::converted(call[index], timestamp_type);
  const bool of_day = part <= Part::day || (part >= Part::day_of_year && part != Part::epoch);
  return of_day && call.type(index).is_text()
             ? standard::cast(call.context, call.as(index, date_type), timestamp_type)
             : call.argument(index, timestamp_type);
}

Expr whole_part(const Call& call, std::size_t index, Part part, Int base = 0) {
  if (call.type(index) == date_type &&
      (part == Part::year || part == Part::month || part == Part::day)) {
    return plan::operation(part == Part::year    ? plan::Op::year
                           : part == Part::month ? plan::Op::month
                                                 : plan::Op::day,
                           int_type, {call[index]});
  }
  return in_unit(
      call.apply(int_type, {clock_for(call, index, part)},
                 rowwise([=](std::int64_t ticks) { return part_of(part, ticks) + base; })),
      part);
}

// In microseconds for the epoch, the second and its parts, and otherwise whole.
Int128 part_of_interval(Part part, const Interval& interval) {
  constexpr std::int64_t per_day = ticks_per_day / ticks_per_microsecond;
  switch (part) {
    case Part::year: return interval.months / 12;
    case Part::month: return interval.months % 12;
    case Part::day: return interval.days;
    case Part::hour: return interval.ticks / ticks_per_hour;
    case Part::minute: return interval.ticks / ticks_per_minute % 60;
    // PostgreSQL counts a year as 365.25 days here.
    case Part::epoch: return interval.microseconds() + interval.months / 12 * (21 * per_day / 4);
    default: return interval.ticks % ticks_per_minute / ticks_per_microsecond;
  }
}

Expr extract(const Call& call) {
  // MaxCompute's datepart has the date first.
  if (call.type(0) != nothing_type && (!call.type(0).is_text() || call[0]->constant() == nullptr ||
                                       (call.name == "DATEPART" && !find_part(call.known_text(0)))))
    return whole_part(call, 0, part_named(call.known_text(1), Part::second));
  const Part part = part_named(call.known_text(0));
  const bool has_fraction =
      (part >= Part::second && part <= Part::microsecond) || part == Part::epoch;
  const int scale = part == Part::millisecond ? 3 : part == Part::microsecond ? 0 : 6;
  const Type type = !has_fraction ? int_type : Type::decimal(part == Part::epoch ? 20 : 8, scale);
  Expr result;
  if (call.type(1).id == TypeId::interval) {
    if (part == Part::quarter || part == Part::week || (part > Part::microsecond && !has_fraction))
      throw call.mismatch();
    result = call.apply(type, {call[1]}, rowwise([part](Int128 packed) {
                          return part_of_interval(part, Interval::unpack(packed));
                        }));
  } else if (has_fraction) {
    const Expr moment =
        part == Part::epoch && call.type(1) == instant_type ? call[1] : clock_for(call, 1, part);
    const std::int64_t origin = ticks_of_day(call.type(1).id == TypeId::time ? day_of_1900 : 0);
    result = call.apply(type, {moment}, rowwise([=](std::int64_t ticks) {
                          return (part == Part::epoch ? ticks - origin : ticks % ticks_per_minute) /
                                 ticks_per_microsecond;
                        }));
    result = plan::with_meaning(in_unit(result, part),
                                [&](plan::Meaning& meaning) { meaning.parameters = {origin}; });
  } else {
    result = whole_part(call, 1, part, part == Part::from_sunday && !call.is_spark() ? -1 : 0);
  }
  return call.is_spark() ? result
                         : standard::cast(call.context, result,
                                          call.name == "DATE_PART" ? float_type
                                          : has_fraction           ? type
                                                                   : Type::decimal(10, 0));
}

constexpr auto part_ticks = std::to_array<std::int64_t>(
    {0, 0, 0, 7 * ticks_per_day, ticks_per_day, ticks_per_hour, ticks_per_minute, ticks_per_second,
     ticks_per_second / 1000, ticks_per_microsecond});
constexpr auto part_months = std::to_array<Int>({12, 3, 1});

std::int64_t start_of(Part part, std::int64_t ticks) {
  const auto index = static_cast<std::size_t>(part);
  // The year 1 starts on a Monday.
  if (part > Part::month) return ticks - ticks % part_ticks.at(index);
  const CivilDate date = civil_date(day_of_ticks(ticks));
  return ticks_of_day(
      days_of({date.year, date.month - (date.month - 1) % part_months.at(index), 1}));
}

Expr truncated(const Call& call) {
  const bool unit_first = call.name == "DATE_TRUNC";
  const bool to_date = call.name == "TRUNC_DATE";
  const std::size_t value = unit_first ? 1 : 0;
  if (call.size() != 2) throw call.mismatch();
  Expr start = call.apply(
      timestamp_type,
      {call.as(1 - value, string_type), clock_for(call, value, to_date ? Part::day : Part::hour)},
      rowwise([to_date, spark = call.is_spark()](Text unit, std::int64_t ticks) {
        const std::optional<Part> part = find_part(unit);
        if (!spark || (part && part <= (to_date ? Part::week : Part::microsecond)))
          return std::optional(start_of(part_named(unit, Part::microsecond), ticks));
        return std::optional<std::int64_t>();
      }));
  const Value* unit = call.type(1 - value).is_text() ? call[1 - value]->constant() : nullptr;
  const std::optional<Part> part =
      unit != nullptr && !unit->is_null() ? find_part(unit->text()) : std::nullopt;
  if (part && part <= (to_date ? Part::week : Part::microsecond)) start = in_unit(start, *part);
  return standard::cast(call.context, start,
                        to_date                                                  ? date_type
                        : call.type(value) == timestamp_type && !call.is_spark() ? timestamp_type
                                                                                 : instant_type);
}

Interval steps_of(Part part, Int128 count) {
  const auto index = static_cast<std::size_t>(part == Part::day_of_year ? Part::day : part);
  if (part <= Part::month) return Interval::of(count * part_months.at(index), 0, 0);
  const std::int64_t size = part_ticks.at(index);
  return size >= ticks_per_day ? Interval::of(0, count * (size / ticks_per_day), 0)
                               : Interval::of(0, 0, count * size);
}

Expr later(const Call& call, Text unit, std::size_t count, std::size_t moment) {
  const Type type = call.type(moment) == timestamp_type ? timestamp_type : instant_type;
  const Part part = part_named(unit, Part::day_of_year);
  return in_unit(
      call.apply(type, {call.as(count, bigint_type), call.as(moment, type)},
                 rowwise([part, zone = type == instant_type ? call.rules().zone : Zone()](
                             Int128 steps, std::int64_t ticks) {
                   return add_interval(ticks, steps_of(part, steps), zone);
                 })),
      part);
}

Expr days_later(const Call& call) {
  if (call.size() == 3) return later(call, call.known_text(2), 1, 0);
  return call.typed([sign = call.name == "DATE_SUB" ? -1 : 1](Day day, Int count) {
    return Day{day_within_calendar(static_cast<Int>(day) + std::int64_t{sign} * count)};
  });
}

std::int64_t months_since_year_1(std::int64_t ticks) {
  return part_of(Part::year, ticks) * 12 + part_of(Part::month, ticks) - 1;
}

// Spark counts the units that have fully passed.
Expr units_between(const Call& call) {
  const Part part = part_named(call.known_text(0), Part::microsecond);
  const Expr count = call.apply(
      bigint_type, {call.argument(1, timestamp_type), call.argument(2, timestamp_type)},
      rowwise([part](std::int64_t start, std::int64_t end) {
        if (part > Part::month)
          return (end - start) / part_ticks.at(static_cast<std::size_t>(part));
        const std::int64_t months = months_since_year_1(end) - months_since_year_1(start);
        const std::int64_t rest =
            (end - start_of(Part::month, end)) - (start - start_of(Part::month, start));
        return (months + (months > 0 && rest < 0   ? -1
                          : months < 0 && rest > 0 ? 1
                                                   : 0)) /
               part_months.at(static_cast<std::size_t>(part));
      }));
  return in_unit(count, part);
}

// With a unit it is MaxCompute's, which counts the borders that are crossed.
Expr days_between(const Call& call) {
  if (call.size() == 2)
    return call.typed(
        [](Day end, Day start) { return static_cast<Int>(end) - static_cast<Int>(start); });
  const Part part = part_named(call.known_text(2), Part::second);
  const Expr count = call.typed([part](Clock last, Clock first) {
    const std::int64_t end = start_of(part, static_cast<std::int64_t>(last));
    const std::int64_t start = start_of(part, static_cast<std::int64_t>(first));
    const auto index = static_cast<std::size_t>(part);
    return part > Part::month
               ? (end - start) / part_ticks.at(index)
               : (months_since_year_1(end) - months_since_year_1(start)) / part_months.at(index);
  });
  return in_unit(count, part);
}

Int last_of_month(Int day) {
  const CivilDate date = civil_date(day);
  return day - date.day + days_in_month(date.year, date.month);
}

double months_between(Clock last, Clock first, bool rounds) {
  const auto end = static_cast<std::int64_t>(last);
  const auto start = static_cast<std::int64_t>(first);
  const auto months = static_cast<double>(months_since_year_1(end) - months_since_year_1(start));
  const auto is_last = [](std::int64_t ticks) {
    return last_of_month(day_of_ticks(ticks)) == day_of_ticks(ticks);
  };
  if (part_of(Part::day, end) == part_of(Part::day, start) || (is_last(end) && is_last(start)))
    return months;
  const std::int64_t seconds = (end - start_of(Part::month, end)) / ticks_per_second -
                               (start - start_of(Part::month, start)) / ticks_per_second;
  const double result = months + static_cast<double>(seconds) / (31 * 86'400);
  return rounds ? std::floor(result * 1e8 + 0.5) / 1e8 : result;
}

Day next_weekday(Day after, Text name) {
  const auto day = static_cast<Int>(after);
  for (Int step = 1; step <= 7; ++step) {
    const Text full = weekday_name(weekday_of(day + step) + 1);
    if (same_name(name, full) || same_name(name, full.substr(0, 3)) ||
        same_name(name, full.substr(0, 2)))
      return Day{day_within_calendar(day + step)};
  }
  throw Error(errors::invalid_value, "'{}' is not a day of the week.", excerpt(name));
}

Expr make_date(const Call& call) {
  return call.or_null(call.typed([](Int year, Int month, Int day) {
    if (year < 1 || year > 9999) within_calendar(-1);
    return is_valid({year, month, day})
               ? Day{days_of({year, month, day})}
               : throw Error(errors::invalid_value, "There is no date {}-{}-{}.", year, month, day);
  }));
}

// Field by field, borrowing from the earlier date's month.
Interval age(std::int64_t end, std::int64_t start) {
  if (end < start) return Interval().plus(age(start, end), -1);
  std::int64_t ticks = end % ticks_per_day - start % ticks_per_day;
  Int days = part_of(Part::day, end) - part_of(Part::day, start) - (ticks < 0 ? 1 : 0);
  const std::int64_t months =
      months_since_year_1(end) - months_since_year_1(start) - (days < 0 ? 1 : 0);
  if (ticks < 0) ticks += ticks_per_day;
  if (days < 0) days += days_in_month(part_of(Part::year, start), part_of(Part::month, start));
  return Interval::of(months, days, ticks);
}

Expr age_of(const Call& call) {
  const Expr end = call.size() == 2 ? call.as(0, timestamp_type)
                                    : standard::cast(call.context,
                                                     call_function(call.binder, "CURRENT_DATE", {}),
                                                     timestamp_type);
  return call.apply(
      interval_type, {end, call.as(call.size() - 1, timestamp_type)},
      rowwise([](std::int64_t last, std::int64_t first) { return age(last, first).pack(); }));
}

// Of the text of a whole interval, or of counts and their units in turn.
Expr interval_literal(const Call& call) {
  std::vector<Expr> parts;
  std::string units;
  for (std::size_t i = 0; i < call.size(); ++i) {
    parts.push_back(call.as(i, string_type));
    if (i % 2 == 1 || call.size() == 1)
      units += (call.size() == 1 ? "" : " 1 ") + call.known_text(i);
  }
  const std::optional<WrittenInterval> shape = read_interval(units);
  if (!shape) throw Error(errors::invalid_value, "'{}' is not a valid interval.", excerpt(units));
  if (call.is_spark() && shape->type.precision <= static_cast<int>(IntervalField::month) &&
      !counts_months(shape->type))
    throw bad_argument("An interval cannot mix years or months with days or less.");
  return call.values(
      call.is_spark() ? shape->type : interval_type, parts,
      [spark = call.is_spark()](const Row& row) {
        std::string text;
        for (const Value& part : row) text += part.text() + ' ';
        const std::optional<WrittenInterval> read = read_interval(text);
        if (!read)
          throw Error(errors::invalid_value, "'{}' is not a valid interval.", excerpt(trim(text)));
        const Interval& value = read->value;
        return (spark && value.months == 0
                    ? Interval::of_ticks(Int128{value.days} * ticks_per_day + value.ticks)
                    : value)
            .pack();
      });
}

using enum In;

constexpr auto functions = std::to_array<Function>({
    {both, "EXTRACT DATE_PART DATEPART", 2, 2, extract, "extract(week FROM date '2024-12-30')"},
    {spark, "YEAR QUARTER MONTH WEEKOFYEAR DAY DAYOFMONTH DAYOFYEAR DAYOFWEEK HOUR MINUTE SECOND",
     1, 1, [](const Call& c) { return whole_part(c, 0, part_named(c.name)); },
     "dayofweek('2024-02-29')"},
    {spark, "WEEKDAY", 1, 1, [](const Call& c) { return whole_part(c, 0, Part::from_monday, -1); },
     "weekday('2024-02-29')"},
    {spark, "DAYNAME", 1, 1,
     [](const Call& c) {
       return c.typed([](Day day) {
         return weekday_name(weekday_of(static_cast<Int>(day)) + 1).substr(0, 3);
       });
     },
     "dayname('2024-02-29')"},
    {spark, "MONTHNAME", 1, 1,
     [](const Call& c) {
       return c.typed([](Day day) {
         return month_name(civil_date(static_cast<Int>(day)).month).substr(0, 3);
       });
     },
     "monthname('2024-02-29')"},
    {both, "DATE_TRUNC TRUNC_DATE", 2, 2, truncated,
     "date_trunc('quarter', timestamp '2024-02-29 13:30:00')"},
    {maxcompute, "DATETRUNC", 2, 2, truncated, "datetrunc(datetime '2024-02-29 13:30:00', 'mm')"},
    {spark, "DATE_ADD DATEADD", 2, 3, days_later, "date_add('2024-02-28', 2)"},
    {spark, "DATE_SUB", 2, 2, days_later, "date_sub('2024-03-01', 1)"},
    {spark, "DATEDIFF DATE_DIFF", 2, 3, days_between, "datediff('2024-03-01', '2024-02-01')"},
    {spark, "TIMESTAMPADD", 3, 3, [](const Call& c) { return later(c, c.known_text(0), 1, 2); },
     "timestampadd(HOUR, 12, timestamp '2024-02-29 13:30:00')"},
    {spark, "TIMESTAMPDIFF", 3, 3, units_between,
     "timestampdiff(MONTH, '2024-01-31', '2024-03-30')"},
    {spark, "ADD_MONTHS", 2, 2,
     [](const Call& c) {
       return c.typed(
           [](Day day, Int count) { return Day{add_months(static_cast<Int>(day), count)}; });
     },
     "add_months('2024-01-31', 1)"},
    {spark, "MONTHS_BETWEEN", 2, 3,
     [](const Call& c) {
       return c.typed([](Clock a, Clock b, bool rounds) { return months_between(a, b, rounds); },
                      {true});
     },
     "months_between('2024-03-15', '2024-01-01')"},
    {spark, "LAST_DAY", 1, 1,
     [](const Call& c) {
       return c.typed([](Day day) { return Day{last_of_month(static_cast<Int>(day))}; });
     },
     "last_day('2024-02-10')"},
    {spark, "NEXT_DAY", 2, 2,
     [](const Call& c) {
       return c.or_null(c.typed([](Day day, Text name) { return next_weekday(day, name); }));
     },
     "next_day('2024-02-29', 'MO')"},
    {both, "MAKE_DATE", 3, 3, make_date, "make_date(2024, 2, 29)"},
    {spark, "UNIX_DATE", 1, 1,
     [](const Call& c) { return c.typed([](Day day) { return static_cast<Int>(day); }); },
     "unix_date(date '1970-01-02')"},
    {spark, "DATE_FROM_UNIX_DATE", 1, 1,
     [](const Call& c) { return c.typed([](Int days) { return Day{day_within_calendar(days)}; }); },
     "date_from_unix_date(1)"},
    {postgres, "AGE", 1, 2, age_of, "age(timestamp '2024-03-01', timestamp '2000-06-15')"},
    {both, "INTERVAL", 1, many, interval_literal,
     "timestamp '2024-02-29 00:00:00' + INTERVAL '36 hours'"},
});

}  // namespace

Functions date_functions() { return functions; }

}  // namespace kontor::bind::standard
