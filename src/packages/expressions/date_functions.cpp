#include <algorithm>

#include "base/text.h"
#include "packages/expressions/functions.h"
#include "packages/expressions/operators.h"

namespace kontor::packages::expressions {
namespace {

constexpr DataType timestamp{Dt::dbtimestamp};
constexpr DataType i4{Dt::i4};
constexpr std::int64_t ticks_per_millisecond = 10'000;
constexpr std::int64_t ticks_per_week = 7 * ticks_per_day;

// Ticks start on a Monday, and weeks on a Sunday.
std::int64_t weeks(std::int64_t ticks) { return (ticks + ticks_per_day) / ticks_per_week; }

CivilDate date_at(std::int64_t ticks) { return civil_date(day_of_ticks(ticks)); }

std::int64_t new_year(std::int64_t ticks) {
  return ticks_of_day(days_of({date_at(ticks).year, 1, 1}));
}

struct Part {
  std::array<std::string_view, 3> names;
  // One step of it is so many months, or else so many ticks.
  int months;
  std::int64_t ticks;
  std::int64_t (*of)(std::int64_t ticks);

  // How many of its boundaries lie before the moment.
  std::int64_t boundaries(std::int64_t moment) const {
    if (months == 0) return ticks == ticks_per_week ? weeks(moment) : moment / ticks;
    const CivilDate date = date_at(moment);
    return (date.year * 12 + date.month - 1) / months;
  }

  std::optional<Int128> added(std::int64_t moment, Int128 steps) const {
    if (months == 0) return moment + steps * ticks;
    CivilDate date = date_at(moment);
    const Int128 month = date.year * 12 + date.month - 1 + steps * months;
    if (month < 12 || month >= 120'000) return std::nullopt;
    date.year = static_cast<int>(month) / 12;
    date.month = static_cast<int>(month) % 12 + 1;
    date.day = std::min(date.day, days_in_month(date.year, date.month));
    return ticks_of_day(days_of(date)) + moment % ticks_per_day;
  }
};

using Ticks = std::int64_t;

constexpr auto parts = std::to_array<Part>({
    {{"year", "yy", "yyyy"}, 12, 0, [](Ticks t) -> Ticks { return date_at(t).year; }},
    {{"quarter", "qq", "q"}, 3, 0, [](Ticks t) -> Ticks { return (date_at(t).month + 2) / 3; }},
    {{"month", "mm", "m"}, 1, 0, [](Ticks t) -> Ticks { return date_at(t).month; }},
    {{"day", "dd", "d"}, 0, ticks_per_day, [](Ticks t) -> Ticks { return date_at(t).day; }},
    {{"dayofyear", "dy", "y"},
     0,
     ticks_per_day,
     [](Ticks t) { return (t - new_year(t)) / ticks_per_day + 1; }},
    {{"week", "wk", "ww"},
     0,
     ticks_per_week,
     [](Ticks t) { return weeks(t) - weeks(new_year(t)) + 1; }},
    {{"weekday", "dw", "w"},
     0,
     ticks_per_day,
     [](Ticks t) { return (t / ticks_per_day + 1) % 7 + 1; }},
    {{"hour", "hh", "hh"}, 0, ticks_per_hour, [](Ticks t) { return t / ticks_per_hour % 24; }},
    {{"minute", "mi", "n"}, 0, ticks_per_minute, [](Ticks t) { return t / ticks_per_minute % 60; }},
    {{"second", "ss", "s"}, 0, ticks_per_second, [](Ticks t) { return t / ticks_per_second % 60; }},
    {{"millisecond", "ms", "ms"},
     0,
     ticks_per_millisecond,
     [](Ticks t) { return t / ticks_per_millisecond % 1000; }},
});

const Part& part_named(std::string_view name) {
  for (const Part& part : parts) {
    if (std::ranges::count(part.names, ascii_lower(name)) > 0) return part;
  }
  throw mistyped("'{}' is no part of a date", excerpt(name));
}

const Part& part_named(const Term& name) {
  if (name->known() == nullptr || name->known()->is_null()) {
    throw mistyped("The part of the date must be known before any row is read");
  }
  return part_named(name->known()->text());
}

Ticks ticks_in(const Scalar& value) { return static_cast<Ticks>(value.exact); }

Term extract(const Part& part, const Term& date) {
  return strict_term(
      i4, {date}, {},
      [of = part.of](const Scalars& v, Frame&) { return Scalar{of(ticks_in(v[0]))}; }, {},
      as_function("DATEPART", std::string(part.names[0])));
}

Term date_add(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      timestamp, {a[1], a[2]}, fallible,
      [part = part_named(a[0])](const Scalars& v, Frame& frame) {
        return checked(part.added(ticks_in(v[1]), v[0].exact), {0, last_tick}, timestamp, frame);
      },
      {},
      a[1]->type.held_as().layout() <= Layout::i32
          ? as_function("DATEADD", std::string(part_named(a[0]).names[0]))
          : Restating());
}

Term date_diff(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      i4, {a[1], a[2]}, fallible,
      [part = part_named(a[0])](const Scalars& v, Frame& frame) {
        return checked(part.boundaries(ticks_in(v[1])) - part.boundaries(ticks_in(v[0])),
                       range_of_integer<std::int32_t>, i4, frame);
      },
      {}, as_function("DATEDIFF", std::string(part_named(a[0]).names[0])));
}

Term now(Ticks ticks) { return constant_term({ticks - ticks % ticks_per_millisecond, timestamp}); }

constexpr auto functions = std::to_array<Function>({
    {"DATEADD", "sid", date_add},
    {"DATEDIFF", "sdd", date_diff},
    {"DATEPART", "sd",
     [](const Terms& a, const Setting&) { return extract(part_named(a[0]), a[1]); }},
    {"DAY", "d", [](const Terms& a, const Setting&) { return extract(part_named("day"), a[0]); }},
    {"GETDATE", "", [](const Terms&, const Setting&) { return now(current_time().local_ticks()); }},
    {"GETUTCDATE", "", [](const Terms&, const Setting&) { return now(current_time().utc_ticks); }},
    {"MONTH", "d",
     [](const Terms& a, const Setting&) { return extract(part_named("month"), a[0]); }},
    {"YEAR", "d", [](const Terms& a, const Setting&) { return extract(part_named("year"), a[0]); }},
});

}  // namespace

std::span<const Function> date_functions() { return functions; }

}  // namespace kontor::packages::expressions
