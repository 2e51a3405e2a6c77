#include "session/agent/wall_clock.h"

#include <algorithm>

#include "types/calendar.h"

namespace kontor::session::agent {
namespace {

// The first moment at which the clock shows that time or a later one.
std::int64_t first_reached(const Zone& zone, std::int64_t local) {
  std::int64_t late = zone.to_utc(local);
  std::int64_t early = late - (zone.to_local(late) - local);
  while (late - early > 1) {
    const std::int64_t middle = early + (late - early) / 2;
    (zone.to_local(middle) >= local ? late : early) = middle;
  }
  return late;
}

std::optional<std::int64_t> next_once(const NextOnClock& next, const Zone& zone,
                                      std::int64_t after) {
  for (auto local = next(zone.to_local(after)); local; local = next(*local)) {
    if (const std::int64_t moment = first_reached(zone, *local); moment > after) return moment;
  }
  return std::nullopt;
}

std::optional<std::int64_t> next_shown(const NextOnClock& next, const Zone& zone,
                                       std::int64_t after) {
  Zone second_round = zone;
  second_round.takes_later = true;
  const std::int64_t shown = zone.to_local(after);
  // If the clock is about to be put back, times that it has shown already come again.
  const std::int64_t repeated = second_round.to_utc(shown) - after;
  std::optional<std::int64_t> first;
  for (auto local = next(shown - std::max<std::int64_t>(repeated, 0)); local;
       local = next(*local)) {
    for (const std::int64_t moment : {zone.to_utc(*local), second_round.to_utc(*local)}) {
      if (moment > after && zone.to_local(moment) == *local)
        first = std::min(moment, first.value_or(moment));
    }
    if (first && *local > shown) break;
  }
  return first;
}

}  // namespace

std::optional<std::int64_t> next_moment(const NextOnClock& next, bool runs_every_hour,
                                        const Zone& zone, std::int64_t utc_ticks) {
  return (runs_every_hour ? next_shown : next_once)(next, zone, utc_ticks);
}

int weekday_of(std::int32_t days) { return static_cast<int>((days + days_before_1970 + 1) % 7); }

}  // namespace kontor::session::agent
