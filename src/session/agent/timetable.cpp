#include "session/agent/timetable.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "session/agent/wall_clock.h"
#include "types/calendar.h"

namespace kontor::session::agent {
namespace {

using catalog::JobSchedule;

// The values of freq_subday_type.
constexpr int at_one_time = 1;
constexpr int in_seconds = 2;
constexpr int in_minutes = 4;
constexpr int in_hours = 8;

// Those of freq_interval beyond Sunday to Saturday, and the last of freq_relative_interval.
constexpr int any_day = 8;
constexpr int any_weekday = 9;
constexpr int any_weekend_day = 10;
constexpr int last_of_month = 16;

constexpr int least_seconds = 10;
constexpr int longest_period = 10'000;
// Every date comes again within eight years, times the months between two runs.
constexpr int days_searched = 100 * 366;

CivilDate date_of(int number) { return {number / 10'000, number / 100 % 100, number % 100}; }
CivilTime time_of(int number) { return {number / 10'000, number / 100 % 100, number % 100, 0}; }

void require(bool holds, std::string_view parameter, std::string_view valid) {
  if (!holds)
    throw Error(14266, "The specified '{}' is invalid (valid values are: {}).", parameter, valid);
}

void require_range(int value, std::string_view parameter, int least, int most) {
  require(value >= least && value <= most, parameter, formatted("{}..{}", least, most));
}

bool is_one_of_bits(int value, int bits) {
  return std::has_single_bit(static_cast<unsigned>(value)) && (value & bits) != 0;
}

void settle_period(JobSchedule& schedule) {
  if (schedule.start_date == 0) schedule.start_date = date_number(current_time().local_ticks());
  if (schedule.end_date == 0) schedule.end_date = JobSchedule().end_date;
  if (schedule.end_time == 0) schedule.end_time = JobSchedule().end_time;
  for (const auto& [name, date] : {std::pair{"@active_start_date", schedule.start_date},
                                   {"@active_end_date", schedule.end_date}})
    require(date >= 19'900'101 && is_valid(date_of(date)), name, "19900101..99991231");
  for (const auto& [name, number] : {std::pair{"@active_start_time", schedule.start_time},
                                     {"@active_end_time", schedule.end_time}}) {
    const CivilTime time = time_of(number);
    require(number >= 0 && time.hour < 24 && time.minute < 60 && time.second < 60, name,
            "000000..235959");
  }
  if (schedule.end_date < schedule.start_date)
    throw Error(14288, "@active_end_date cannot be before @active_start_date.");
}

void settle_days(JobSchedule& schedule) {
  const int type = schedule.type;
  require_range(schedule.interval, "@freq_interval", 1,
                type == frequency::daily     ? longest_period
                : type == frequency::weekly  ? 127
                : type == frequency::monthly ? 31
                                             : any_weekend_day);
  if (type == frequency::daily) schedule.recurrence = 0;
  if (type != frequency::daily)
    require_range(schedule.recurrence, "@freq_recurrence_factor", 1, 100);
  if (type == frequency::monthly_relative)
    require(is_one_of_bits(schedule.relative_interval, 31), "@freq_relative_interval",
            "1, 2, 4, 8, 16");
}

// Between two runs of a day. 0 for one run.
std::int64_t step_of(const JobSchedule& schedule) {
  switch (schedule.subday_type) {
    case in_seconds: return schedule.subday_interval * ticks_per_second;
    case in_minutes: return schedule.subday_interval * ticks_per_minute;
    case in_hours: return schedule.subday_interval * ticks_per_hour;
    default: return 0;
  }
}

// From a day's first run to the end of its runs, which may lie beyond midnight.
std::int64_t window_of(const JobSchedule& schedule) {
  if (step_of(schedule) == 0) return 0;
  const std::int64_t length =
      ticks_of(time_of(schedule.end_time)) - ticks_of(time_of(schedule.start_time));
  return (length + ticks_per_day) % ticks_per_day;
}

bool is_of_kind(std::int32_t day, int kind) {
  const int weekday = weekday_of(day);
  const bool is_weekend = weekday == 0 || weekday == 6;
  return kind == any_day || kind == weekday + 1 ||
         kind == (is_weekend ? any_weekend_day : any_weekday);
}

bool has_its_place_in_month(const JobSchedule& schedule, std::int32_t day) {
  if (!is_of_kind(day, schedule.interval)) return false;
  const CivilDate date = civil_date(day);
  const bool is_last = schedule.relative_interval == last_of_month;
  // The days after it, or those before it.
  const int count = is_last ? days_in_month(date.year, date.month) - date.day : date.day - 1;
  int others = 0;
  for (int i = 1; i <= count; ++i)
    others += is_of_kind(is_last ? day + i : day - i, schedule.interval) ? 1 : 0;
  return others ==
         (is_last ? 0 : std::countr_zero(static_cast<unsigned>(schedule.relative_interval)));
}

// Days, weeks and months are counted from that of the first date. A week starts on Sunday.
bool has_day(const JobSchedule& schedule, std::int32_t day) {
  const CivilDate start = date_of(schedule.start_date);
  const std::int32_t first = days_of(start);
  if (schedule.type == frequency::once) return day == first;
  if (schedule.type == frequency::daily) return (day - first) % schedule.interval == 0;
  if (schedule.type == frequency::weekly) {
    return (day - first + weekday_of(first)) / 7 % schedule.recurrence == 0 &&
           (schedule.interval >> weekday_of(day) & 1) != 0;
  }
  const CivilDate date = civil_date(day);
  if (((date.year - start.year) * 12 + date.month - start.month) % schedule.recurrence != 0)
    return false;
  return schedule.type == frequency::monthly ? date.day == schedule.interval
                                             : has_its_place_in_month(schedule, day);
}

std::optional<std::int64_t> next_on_clock(const JobSchedule& schedule, std::int64_t after) {
  const std::int32_t start = days_of(date_of(schedule.start_date));
  const std::int32_t first = std::max(start, day_of_ticks(after) - 1);
  const std::int32_t last =
      schedule.type == frequency::once
          ? start
          : std::min(days_of(date_of(schedule.end_date)), first + days_searched);
  const std::int64_t step = step_of(schedule);
  for (std::int32_t day = first; day <= last; ++day) {
    if (!has_day(schedule, day)) continue;
    const std::int64_t opening = ticks_of_day(day) + ticks_of(time_of(schedule.start_time));
    if (opening > after) return opening;
    if (step == 0) continue;
    const std::int64_t elapsed = ((after - opening) / step + 1) * step;
    if (elapsed <= window_of(schedule)) return opening + elapsed;
  }
  return std::nullopt;
}

std::string every(int count, std::string_view unit) {
  return count == 1 ? formatted("every {}", unit) : formatted("every {} {}s", count, unit);
}

std::string_view day_name(int from_sunday) { return weekday_name((from_sunday + 6) % 7 + 1); }

std::string days_in_words(const JobSchedule& schedule) {
  if (schedule.type == frequency::once) {
    const CivilDate date = date_of(schedule.start_date);
    return formatted("on {}-{:02}-{:02}", date.year, date.month, date.day);
  }
  if (schedule.type == frequency::daily) return every(schedule.interval, "day");
  if (schedule.type == frequency::weekly) {
    std::vector<std::string> days;
    for (int day = 0; day < 7; ++day) {
      if ((schedule.interval >> day & 1) != 0) days.emplace_back(day_name(day));
    }
    return formatted("{} on {}", every(schedule.recurrence, "week"), join(days, ", "));
  }
  const std::string months = every(schedule.recurrence, "month");
  if (schedule.type == frequency::monthly)
    return formatted("{} on day {}", months, schedule.interval);
  static constexpr std::array places{"first", "second", "third", "fourth", "last"};
  static constexpr std::array kinds{"day", "weekday", "weekend day"};
  return formatted("{} on the {} {}", months,
                   places.at(std::countr_zero(static_cast<unsigned>(schedule.relative_interval))),
                   schedule.interval < any_day ? day_name(schedule.interval - 1)
                                               : kinds.at(schedule.interval - any_day));
}

std::string time_in_words(int number) {
  const CivilTime time = time_of(number);
  return formatted("{:02}:{:02}:{:02}", time.hour, time.minute, time.second);
}

}  // namespace

void settle(JobSchedule& schedule) {
  require(is_one_of_bits(schedule.type, 253), "@freq_type", "1, 4, 8, 16, 32, 64, 128");
  settle_period(schedule);
  if (schedule.type == frequency::once || schedule.type >= frequency::at_start) {
    schedule.interval = schedule.subday_type = schedule.subday_interval = 0;
    schedule.relative_interval = schedule.recurrence = 0;
    return;
  }
  settle_days(schedule);
  if (schedule.subday_type == 0) schedule.subday_type = at_one_time;
  require(is_one_of_bits(schedule.subday_type, 15), "@freq_subday_type", "1, 2, 4, 8");
  if (schedule.subday_type == at_one_time) return;
  require_range(schedule.subday_interval, "@freq_subday_interval",
                schedule.subday_type == in_seconds ? least_seconds : 1, 86'400);
  require(schedule.start_time != schedule.end_time, "@active_end_time",
          "before or after @active_start_time");
}

std::optional<std::int64_t> next_due(const JobSchedule& schedule, const Zone& zone,
                                     std::int64_t utc_ticks) {
  if (schedule.type >= frequency::at_start) return std::nullopt;
  const bool runs_every_hour =
      step_of(schedule) <= ticks_per_hour && window_of(schedule) >= 23 * ticks_per_hour;
  return next_moment([&](std::int64_t local) { return next_on_clock(schedule, local); },
                     runs_every_hour, zone, utc_ticks);
}

std::string in_words(const JobSchedule& schedule) {
  if (schedule.type == frequency::at_start) return "when the server starts";
  if (schedule.type == frequency::when_idle) return "when the server is idle";
  const std::string start = time_in_words(schedule.start_time);
  if (step_of(schedule) == 0) return formatted("{} at {}", days_in_words(schedule), start);
  const char* unit = schedule.subday_type == in_seconds   ? "second"
                     : schedule.subday_type == in_minutes ? "minute"
                                                          : "hour";
  return formatted("{}, {} from {} to {}", days_in_words(schedule),
                   every(schedule.subday_interval, unit), start, time_in_words(schedule.end_time));
}

int date_number(std::int64_t ticks) {
  const CivilDate date = civil_date(day_of_ticks(ticks));
  return date.year * 10'000 + date.month * 100 + date.day;
}

int time_number(std::int64_t ticks) {
  const CivilTime time = civil_time(ticks);
  return time.hour * 10'000 + time.minute * 100 + time.second;
}

}  // namespace kontor::session::agent
