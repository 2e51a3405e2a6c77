#include "jobs/project/dates.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "jobs/scheduler/cron.h"
#include "types/calendar.h"
#include "types/zone.h"

namespace kontor::jobs {
namespace {

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

// Of up to `most` digits.
std::optional<int> take_number(std::string_view& text, std::size_t most = 5) {
  const std::size_t digits = std::min({text.find_first_not_of("0123456789"), text.size(), most});
  int number = 0;
  if (std::from_chars(text.begin(), text.begin() + digits, number).ec != std::errc()) return {};
  text.remove_prefix(digits);
  return number;
}

std::int64_t checked(std::int64_t ticks) {
  if (ticks < 0 || ticks > last_tick)
    throw Error(errors::invalid_argument, "A date parameter lies outside the years 1 to 9999.");
  return ticks;
}

std::int64_t plus_months(std::int64_t ticks, std::int64_t months) {
  CivilDate date = civil_date(day_of_ticks(ticks));
  const std::int64_t index = date.year * 12 + date.month - 1 + months;
  if (index < 12 || index >= 120'000) return checked(-1);
  date.year = static_cast<int>(index / 12);
  date.month = static_cast<int>(index % 12) + 1;
  date.day = std::min(date.day, days_in_month(date.year, date.month));
  return ticks_of_day(days_of(date)) + ticks % ticks_per_day;
}

enum class Unit : std::uint8_t { year, month, day, hour, minute, second };

std::int64_t shifted(std::int64_t ticks, Unit unit, std::int64_t count) {
  if (std::abs(count) > last_tick / ticks_per_minute) return checked(-1);
  if (unit <= Unit::month) return plus_months(ticks, unit == Unit::year ? count * 12 : count);
  const std::int64_t length = unit == Unit::day    ? ticks_per_day
                              : unit == Unit::hour ? ticks_per_hour
                                                   : ticks_per_minute;
  return checked(std::abs(count) > last_tick / length ? -1 : ticks + count * length);
}

// One of DataWorks's, such as yyyy-mm-dd hh24:mi.
struct Pattern {
  struct Field {
    std::string_view letters;
    Unit unit;
    int width;
  };
  static constexpr auto fields = std::to_array<Field>({{"yyyy", Unit::year, 4},
                                                       {"yy", Unit::year, 2},
                                                       {"mm", Unit::month, 2},
                                                       {"dd", Unit::day, 2},
                                                       {"hh24", Unit::hour, 2},
                                                       {"hh", Unit::hour, 2},
                                                       {"mi", Unit::minute, 2},
                                                       {"ss", Unit::second, 2}});

  static const Field* field_at(std::string_view text) {
    const auto* found = std::ranges::find_if(
        fields, [&](const Field& field) { return text.starts_with(field.letters); });
    return found == fields.end() ? nullptr : found;
  }

  // Takes fields and the signs between them from the start of `rest`.
  explicit Pattern(std::string_view& rest) {
    std::size_t end = 0;
    for (std::size_t at = 0; const Field* field = field_at(rest.substr(at));) {
      finest = std::max(finest, field->unit);
      end = at + field->letters.size();
      at = std::min(rest.find_first_not_of("-/:._ ", end), rest.size());
    }
    text = rest.substr(0, end);
    rest.remove_prefix(end);
  }

  std::string written(std::int64_t ticks) const {
    const CivilDate date = civil_date(day_of_ticks(ticks));
    const CivilTime time = civil_time(ticks);
    const std::array parts{date.year, date.month, date.day, time.hour, time.minute, time.second};
    std::string result;
    for (std::string_view rest = text; !rest.empty();) {
      const Field* field = field_at(rest);
      if (field == nullptr) {
        result += rest[0];
        rest.remove_prefix(1);
        continue;
      }
      int part = parts.at(static_cast<std::size_t>(field->unit));
      if (field->letters == "yy") part %= 100;
      if (field->letters == "hh") part = (part + 11) % 12 + 1;
      result += formatted("{:0{}}", part, field->width);
      rest.remove_prefix(field->letters.size());
    }
    return result;
  }

  std::string_view text;
  Unit finest = Unit::year;
};

std::string written(std::string_view pattern, std::int64_t ticks) {
  return Pattern(pattern).written(ticks);
}

// Terms such as -1, +7*2 or -15/24/60, to the end of the text. Gives their sum times `scale`, and
// nothing unless that is whole.
std::optional<std::int64_t> offset_in(std::string_view text, std::int64_t scale) {
  constexpr std::int64_t largest = std::int64_t{1} << 40;
  std::int64_t sum = 0;
  while (!text.empty()) {
    const bool is_negative = take(text, "-");
    if (!is_negative && !take(text, "+")) return {};
    std::int64_t term = scale;
    for (bool divides = false;; divides = text[0] == '/', text.remove_prefix(1)) {
      const std::optional<int> factor = take_number(text);
      if (!factor || (divides && (*factor == 0 || term % *factor != 0))) return {};
      term = divides ? term / *factor : term * *factor;
      if (term > largest) return {};
      if (!text.starts_with('*') && !text.starts_with('/')) break;
    }
    sum += is_negative ? -term : term;
    if (std::abs(sum) > largest) return {};
  }
  return sum;
}

struct Named {
  std::string_view name;
  std::string_view pattern;
  // What an offset counts.
  Unit unit;
  bool is_padded = true;
};

constexpr auto named_parts = std::to_array<Named>({{"date", "yyyymmdd", Unit::day},
                                                   {"DATE", "yyyy-mm-dd", Unit::day},
                                                   {"day", "dd", Unit::day},
                                                   {"month", "mm", Unit::month},
                                                   {"hour", "hh24", Unit::hour},
                                                   {"HOUR", "hh24", Unit::hour, false},
                                                   {"minute", "mi", Unit::minute},
                                                   {"MINUTE", "mi", Unit::minute, false}});

}  // namespace

Zone zone_of(const Project& project) {
  return project.time_zone.empty() ? Zone::of_machine() : Zone::named(project.time_zone);
}

std::int64_t length_of(Cycle cycle) {
  return cycle == Cycle::daily    ? ticks_per_day
         : cycle == Cycle::hourly ? ticks_per_hour
                                  : 5 * ticks_per_minute;
}

BusinessTime business_time_at(const Project& project, std::int64_t utc_ticks) {
  const std::int64_t length = length_of(project.cycle);
  return (zone_of(project).to_local(utc_ticks) / length - 1) * length;
}

BusinessTime read_business_time(std::string_view text, Cycle cycle, bool as_last) {
  std::string_view rest = trim(text);
  const auto part = [&](std::size_t digits, std::string_view signs) {
    if (!rest.empty() && signs.find(rest[0]) != std::string_view::npos) rest.remove_prefix(1);
    const std::size_t before = rest.size();
    const std::optional<int> number = take_number(rest, digits);
    return before - rest.size() == digits ? *number : -1;
  };
  const CivilDate date{part(4, ""), part(2, "-/"), part(2, "-/")};
  const bool has_time = !rest.empty();
  const int hour = has_time ? part(2, " T") : 0;
  const int minute = rest.empty() ? 0 : part(2, ":");
  const std::int64_t time = hour * ticks_per_hour + minute * ticks_per_minute;
  const std::int64_t length = length_of(cycle);
  if (!is_valid(date) || date.year < 1000 || date.year > 9000 || !rest.empty() || hour < 0 ||
      hour > 23 || minute < 0 || minute > 59 || time % length != 0)
    throw Error(errors::invalid_argument,
                "'{}' is no business date of this project. Write it as {}.", excerpt(text),
                business_time_text(ticks_of_day(days_of({2024, 2, 29})) +
                                       (cycle == Cycle::daily ? 0 : 8 * ticks_per_hour),
                                   cycle));
  return ticks_of_day(days_of(date)) + (as_last && !has_time ? ticks_per_day - length : time);
}

std::string business_time_text(BusinessTime time, Cycle cycle) {
  return written(cycle == Cycle::daily ? "yyyy-mm-dd" : "yyyy-mm-dd hh24:mi", time);
}

RunTime run_time(const Project& project, BusinessTime time) {
  const std::int64_t length = length_of(project.cycle);
  const std::int64_t time_of_day =
      project.schedules.empty() ? 0 : Cron(project.schedules[0].cron).first_time_of_day();
  return {time, project.cycle, time + length + time_of_day % length,
          (zone_of(project).to_utc(time) - ticks_of_day(0)) / ticks_per_second};
}

std::optional<std::string> brace_value(std::string_view inside, const RunTime& time) {
  // To DataWorks, the business date is the day before the one on which a run is due.
  const std::int64_t day_before = time.due - ticks_per_day;
  if (inside == "timestamp") return std::to_string(time.timestamp);
  if (inside == "bizdate") return written("yyyymmdd", day_before);
  if (inside == "gmtdate") return written("yyyymmdd", time.due);
  if (inside == "cyctime") return written("yyyymmddhh24miss", time.due);
  // The month before, unless the business date lies in that one already.
  if (inside == "bizmonth") return written("yyyymm", plus_months(time.due, -1));
  for (const Named& named : named_parts) {
    std::string_view rest = inside;
    const std::optional<std::int64_t> offset =
        take(rest, named.name) ? offset_in(rest, 1) : std::nullopt;
    if (!offset) continue;
    const std::string text = written(named.pattern, shifted(time.business, named.unit, *offset));
    return !named.is_padded && text[0] == '0' ? text.substr(1) : text;
  }
  const Pattern pattern(inside);
  const std::optional<std::int64_t> offset = offset_in(inside, 1);
  if (pattern.text.empty() || pattern.finest > Unit::day || !offset) return {};
  return pattern.written(shifted(day_before, pattern.finest, *offset));
}

std::optional<std::string> bracket_value(std::string_view inside, const RunTime& time) {
  constexpr std::int64_t minutes_per_day = ticks_per_day / ticks_per_minute;
  std::int64_t ticks = time.due;
  const bool adds_months = take(inside, "add_months(");
  const Pattern pattern(inside);
  if (adds_months) {
    const std::size_t close = inside.find(')');
    if (close == std::string_view::npos || !inside.starts_with(',')) return {};
    const std::string_view count = trim(inside.substr(1, close - 1));
    const auto months = offset_in(formatted("{}{}", count.starts_with('-') ? "" : "+", count), 1);
    if (!months) return {};
    ticks = plus_months(ticks, *months);
    inside.remove_prefix(close + 1);
  }
  const std::optional<std::int64_t> minutes = offset_in(inside, minutes_per_day);
  if (pattern.text.empty() || !minutes) return {};
  return pattern.written(shifted(ticks, Unit::minute, *minutes));
}

}  // namespace kontor::jobs
