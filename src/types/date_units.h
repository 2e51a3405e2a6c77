// The parts of dates that T-SQL's functions name, and their lengths.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kontor {

// From the coarsest to the finest, but for the offset.
enum class DatePart : std::uint8_t {
  year,
  quarter,
  month,
  week,
  iso_week,
  day_of_year,
  weekday,
  day,
  hour,
  minute,
  second,
  millisecond,
  microsecond,
  nanosecond,
  offset,
};

// By any of its names, in lower case.
std::optional<DatePart> find_date_part(std::string_view name);
std::string_view name_of(DatePart part);

// Its length in one of the two units, or 0.
int months_in(DatePart part);
std::int64_t ticks_in(DatePart part);

}  // namespace kontor
