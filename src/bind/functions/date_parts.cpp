#include "bind/functions/date_parts.h"

#include <algorithm>

#include "base/text.h"
#include "types/exact.h"

namespace kontor::bind {
namespace {

constexpr int nanoseconds_per_tick = 100;
constexpr int monday = 1;

// From 0. The calendar begins on a Monday.
int days_into_week(std::int32_t day, int date_first) {
  return static_cast<int>((day + days_before_1970 + 8 - date_first) % 7);
}

std::int32_t new_year(std::int32_t day) { return days_of({civil_date(day).year, 1, 1}); }

std::int64_t month_number(CivilDate date) { return date.year * 12 + date.month - 1; }
std::int64_t month_number(std::int64_t ticks) {
  return month_number(civil_date(day_of_ticks(ticks)));
}

std::int64_t day_in_month(std::int64_t number, int day) {
  const auto year = static_cast<int>(number / 12);
  const auto month = static_cast<int>(number % 12) + 1;
  return ticks_of_day(days_of({year, month, std::min(day, days_in_month(year, month))}));
}

}  // namespace

DatePart date_part(const Call& call) {
  if (const std::optional<DatePart> part = find_date_part(call.keyword)) return *part;
  Error error(155, "'{}' is not a recognized {} option.", call.keyword, ascii_lower(call.name));
  error.severity = 15;
  throw Error(error);
}

void require_part(const Call& call, DatePart part, const Type& type, bool allowed) {
  if (type.id == TypeId::date) allowed = allowed && part <= DatePart::day;
  if (type.id == TypeId::time) allowed = allowed && part > DatePart::day;
  if (part == DatePart::offset) allowed = allowed && type.id >= TypeId::datetime2;
  if (allowed) return;
  throw Error(9810, "The datepart {} is not supported by date function {} for data type {}.",
              name_of(part), ascii_lower(call.name), name_of(type.id));
}

plan::Expr moment_argument(const Call& call, std::size_t index, const Type& text_as) {
  if (call.type(index).is_temporal()) return call[index];
  return call.as(index, call.type(index).is_text() ? text_as : datetime_type);
}

int part_value(DatePart part, LocalTime time, int date_first) {
  const std::int32_t day = day_of_ticks(time.ticks);
  switch (part) {
    case DatePart::year: return civil_date(day).year;
    case DatePart::quarter: return (civil_date(day).month + 2) / 3;
    case DatePart::month: return civil_date(day).month;
    case DatePart::week: {
      const std::int32_t first = new_year(day);
      return (day - first + days_into_week(first, date_first)) / 7 + 1;
    }
    case DatePart::iso_week: {
      const std::int32_t thursday = day - days_into_week(day, monday) + 3;
      return (thursday - new_year(thursday)) / 7 + 1;
    }
    case DatePart::day_of_year: return day - new_year(day) + 1;
    case DatePart::weekday: return days_into_week(day, date_first) + 1;
    case DatePart::day: return civil_date(day).day;
    case DatePart::hour: return civil_time(time.ticks).hour;
    case DatePart::minute: return civil_time(time.ticks).minute;
    case DatePart::second: return civil_time(time.ticks).second;
    case DatePart::nanosecond: return civil_time(time.ticks).fraction * nanoseconds_per_tick;
    case DatePart::offset: return time.offset_minutes;
    default: return static_cast<int>(time.ticks % ticks_per_second / ticks_in(part));
  }
}

std::int64_t add_parts(DatePart part, std::int64_t count, std::int64_t ticks) {
  if (const int months = months_in(part); months != 0) {
    const CivilDate date = civil_date(day_of_ticks(ticks));
    const std::int64_t number =
        std::clamp<std::int64_t>(month_number(date) + count * months, 0, 10'000 * 12);
    return day_in_month(number, date.day) + ticks % ticks_per_day;
  }
  const Int128 added = part == DatePart::nanosecond ? divide_rounding(count, nanoseconds_per_tick)
                                                    : Int128{count} * ticks_in(part);
  return static_cast<std::int64_t>(std::clamp<Int128>(ticks + added, -1, last_tick + 1));
}

Int128 parts_between(DatePart part, std::int64_t start, std::int64_t end) {
  if (const int months = months_in(part); months != 0) {
    return month_number(end) / months - month_number(start) / months;
  }
  if (part == DatePart::nanosecond) return Int128{end - start} * nanoseconds_per_tick;
  const std::int64_t shift = part == DatePart::week ? ticks_per_day : 0;
  return (end + shift) / ticks_in(part) - (start + shift) / ticks_in(part);
}

std::int64_t start_of_part(DatePart part, std::int64_t ticks, int date_first) {
  if (const int months = months_in(part); months != 0) {
    return day_in_month(month_number(ticks) / months * months, 1);
  }
  if (part != DatePart::week) return ticks - ticks % ticks_in(part);
  const std::int32_t day = day_of_ticks(ticks);
  return ticks_of_day(day - days_into_week(day, date_first));
}

}  // namespace kontor::bind
