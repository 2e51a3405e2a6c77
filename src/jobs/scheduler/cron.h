// A schedule as cron writes it: minute, hour, day of the month, month and day of the week.
#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>

#include "types/zone.h"

namespace kontor::jobs {

class Cron {
 public:
  // A field has numbers, names, ranges, steps and lists, and the third may have L for the month's
  // last day. @daily and its like stand for all five. Throws, also for a date that never comes.
  explicit Cron(std::string_view text);

  // The first moment after this one at which it is due. See next_moment() for changes of the clock.
  std::optional<std::int64_t> next(std::int64_t utc_ticks, const Zone& zone) const;
  // In ticks from midnight.
  std::int64_t first_time_of_day() const;

 private:
  using Values = std::bitset<64>;

  bool has_day(std::int32_t day) const;
  std::optional<int> first_minute_from(int minute) const;
  std::optional<std::int64_t> next_on_clock(std::int64_t local_ticks) const;

  Values minutes_;
  Values hours_;
  // 0 is the last of the month.
  Values days_;
  Values months_;
  Values weekdays_;
  // As in every cron, one of the two fields for days is enough unless either starts with a star.
  bool takes_either_day_ = false;
};

}  // namespace kontor::jobs
