// Turns the times that a schedule names on a zone's clock into moments.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "types/zone.h"

namespace kontor::session::agent {

// The first time of a schedule that is later than the given one, both in local ticks.
using NextOnClock = std::function<std::optional<std::int64_t>(std::int64_t local_ticks)>;

// The first moment after the given one at which the schedule is due, in UTC ticks.
//
// One that runs in every hour of the day keeps its pace when the clock is changed. Any other runs
// once for each of its times: at the change for those that are skipped, and the first time round
// for those that come twice.
std::optional<std::int64_t> next_moment(const NextOnClock& next, bool runs_every_hour,
                                        const Zone& zone, std::int64_t utc_ticks);

// 0 for Sunday.
int weekday_of(std::int32_t days);

}  // namespace kontor::session::agent
