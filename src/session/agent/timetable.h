// When a schedule of msdb is due.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "catalog/job.h"
#include "types/zone.h"

namespace kontor::session::agent {

// The values of freq_type.
namespace frequency {
inline constexpr int once = 1;
inline constexpr int daily = 4;
inline constexpr int weekly = 8;
inline constexpr int monthly = 16;
inline constexpr int monthly_relative = 32;
inline constexpr int at_start = 64;
inline constexpr int when_idle = 128;
}  // namespace frequency

// Fills in what was left at 0, and clears what its kind does not use. Throws unless it is valid.
void settle(catalog::JobSchedule& schedule);

// The first moment after this one at which it is due, whether it is enabled or not.
std::optional<std::int64_t> next_due(const catalog::JobSchedule& schedule, const Zone& zone,
                                     std::int64_t utc_ticks);

// As in "every 2 weeks on Monday, Friday at 06:00:00".
std::string in_words(const catalog::JobSchedule& schedule);

// As yyyymmdd and hhmmss.
int date_number(std::int64_t ticks);
int time_number(std::int64_t ticks);

}  // namespace kontor::session::agent
