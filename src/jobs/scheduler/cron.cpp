#include "jobs/scheduler/cron.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <ranges>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "session/agent/wall_clock.h"
#include "types/calendar.h"

namespace kontor::jobs {
namespace {

constexpr int minutes_per_day = 24 * 60;
// Every date falls on every day of the week within this time.
constexpr int days_searched = 41 * 366;

struct Field {
  const char* name;
  int first;
  int last;
  // Three letters for each value from the first on.
  std::string_view names = {};
  bool has_last_day = false;
};

constexpr Field minute_field{"minute", 0, 59};
constexpr Field hour_field{"hour", 0, 23};
constexpr Field day_field{"day of the month", 1, 31, "", true};
constexpr Field month_field{"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"};
constexpr Field weekday_field{"day of the week", 0, 7, "sunmontuewedthufrisat"};

std::optional<int> number_in(std::string_view text) {
  int number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

int value_of(std::string_view text, const Field& field) {
  for (std::size_t at = 0; at < field.names.size(); at += 3) {
    if (field.names.substr(at, 3) == text) return field.first + static_cast<int>(at / 3);
  }
  const std::optional<int> number = number_in(text);
  if (number && *number >= field.first && *number <= field.last) return *number;
  throw Error(errors::invalid_argument, "In the schedule, '{}' is no {}: that goes from {} to {}.",
              excerpt(text), field.name, field.first, field.last);
}

void add_range(std::string_view item, const Field& field, std::bitset<64>& values) {
  const std::string_view range = item.substr(0, item.find('/'));
  const bool has_step = range.size() < item.size();
  const int step = has_step ? number_in(item.substr(range.size() + 1)).value_or(0) : 1;
  if (step < 1 || step > field.last) {
    throw Error(errors::invalid_argument, "In the schedule, the step of '{}' must be from 1 to {}.",
                excerpt(item), field.last);
  }
  int first = field.first;
  int last = field.last;
  if (range != "*" && range != "?") {
    const std::size_t dash = range.find('-');
    first = value_of(range.substr(0, dash), field);
    if (dash != std::string_view::npos) last = value_of(range.substr(dash + 1), field);
    if (dash == std::string_view::npos && !has_step) last = first;
    if (first > 0 && range.ends_with("-sun")) last = field.last;
  }
  if (last < first)
    throw Error(errors::invalid_argument, "In the schedule, '{}' runs backwards.", excerpt(range));
  for (int value = first; value <= last; value += step) values.set(value);
}

std::bitset<64> values_of(std::string_view text, const Field& field) {
  std::bitset<64> values;
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view item(part.begin(), part.end());
    item == "l" && field.has_last_day ? void(values.set(0)) : add_range(item, field, values);
  }
  return values;
}

std::vector<std::string> fields_of(std::string_view text) {
  static const std::map<std::string, std::string> shorthands{
      {"@hourly", "0 * * * *"},  {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
      {"@weekly", "0 0 * * 0"},  {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
      {"@annually", "0 0 1 1 *"}};
  std::string line = ascii_lower(trim(text, " \t\r\n"));
  if (const auto whole = shorthands.find(line); whole != shorthands.end()) line = whole->second;
  std::ranges::replace(line, '\t', ' ');
  std::vector<std::string> fields;
  for (const auto word : std::views::split(line, ' ')) {
    if (!word.empty()) fields.emplace_back(word.begin(), word.end());
  }
  if (fields.size() == 5) return fields;
  throw Error(errors::invalid_argument,
              "The schedule '{}' should have five fields: minute, hour, day of the month, month "
              "and day of the week.",
              excerpt(text));
}

bool is_open(const std::string& field) { return field[0] == '*' || field[0] == '?'; }

}  // namespace

Cron::Cron(std::string_view text) {
  const std::vector<std::string> fields = fields_of(text);
  minutes_ = values_of(fields[0], minute_field);
  hours_ = values_of(fields[1], hour_field);
  days_ = values_of(fields[2], day_field);
  months_ = values_of(fields[3], month_field);
  weekdays_ = values_of(fields[4], weekday_field);
  if (weekdays_[weekday_field.last]) weekdays_.set(0);
  takes_either_day_ = !is_open(fields[2]) && !is_open(fields[4]);
  if (!next_on_clock(ticks_of_day(0)))
    throw Error(errors::invalid_argument, "The schedule '{}' names no day that exists.",
                excerpt(text));
}

bool Cron::has_day(std::int32_t day) const {
  const CivilDate date = civil_date(day);
  const bool by_date =
      days_[date.day] || (days_[0] && date.day == days_in_month(date.year, date.month));
  const bool by_weekday = weekdays_[session::agent::weekday_of(day)];
  return months_[date.month] && (takes_either_day_ ? by_date || by_weekday : by_date && by_weekday);
}

std::optional<int> Cron::first_minute_from(int minute) const {
  for (; minute < minutes_per_day; ++minute) {
    if (hours_[minute / 60] && minutes_[minute % 60]) return minute;
  }
  return std::nullopt;
}

std::optional<std::int64_t> Cron::next_on_clock(std::int64_t local_ticks) const {
  const std::int32_t today = day_of_ticks(local_ticks);
  const std::int32_t last = std::min(today + days_searched, day_of_ticks(last_tick));
  int from = static_cast<int>(local_ticks % ticks_per_day / ticks_per_minute) + 1;
  for (std::int32_t day = today; day <= last; ++day, from = 0) {
    if (const std::optional<int> minute = has_day(day) ? first_minute_from(from) : std::nullopt)
      return ticks_of_day(day) + *minute * ticks_per_minute;
  }
  return std::nullopt;
}

std::optional<std::int64_t> Cron::next(std::int64_t utc_ticks, const Zone& zone) const {
  return session::agent::next_moment([this](std::int64_t local) { return next_on_clock(local); },
                                     hours_.count() == 24, zone, utc_ticks);
}

std::int64_t Cron::first_time_of_day() const {
  return first_minute_from(0).value_or(0) * ticks_per_minute;
}

}  // namespace kontor::jobs
