// Moments as text, for tests of schedules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/calendar.h"
#include "types/display.h"
#include "types/zone.h"

namespace kontor::testing {

using Texts = std::vector<std::string>;

inline constexpr Type to_the_second = Type::scaled(TypeId::datetime2, 0);

// Of text such as "2024-03-31 01:00" in UTC.
inline std::int64_t utc(const std::string& text) {
  return from_display(text + ":00", to_the_second).integer();
}

// As in "03-31 03:00 +02:00".
inline std::string on_clock(const Zone& zone, std::int64_t moment) {
  const std::int64_t local = zone.to_local(moment);
  return display(local, to_the_second).substr(5, 11) + ' ' + zone_offset_text(local - moment);
}

}  // namespace kontor::testing
