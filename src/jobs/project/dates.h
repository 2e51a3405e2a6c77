// Business times, and the parameters that DataLeap and DataWorks derive from them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "jobs/project/project.h"
#include "types/zone.h"

namespace kontor::jobs {

// The start of the period whose data a run is about, in ticks of the project's own clock.
using BusinessTime = std::int64_t;

Zone zone_of(const Project& project);
std::int64_t length_of(Cycle cycle);
// Of a run that is due, or is started without a date, at this moment: the period before.
BusinessTime business_time_at(const Project& project, std::int64_t utc_ticks);

// 2024-02-29 or 20240229; for shorter cycles also 2024-02-29 08:00. A day without a time stands for
// its first period, or with `as_last` for its last. Throws.
BusinessTime read_business_time(std::string_view text, Cycle cycle, bool as_last = false);
std::string business_time_text(BusinessTime time, Cycle cycle);

struct RunTime {
  BusinessTime business = 0;
  Cycle cycle = Cycle::daily;
  // When the run is due, which is in the period after the business time.
  std::int64_t due = 0;
  // Of the business time, in seconds from 1970 in UTC.
  std::int64_t timestamp = 0;
};

// A run is due at the same time of day however it was started: that of the project's first
// schedule.
RunTime run_time(const Project& project, BusinessTime time);

// Of what stands in ${...}, such as date, DATE-1, bizdate or yyyy-mm-dd-7. Empty for anything else.
std::optional<std::string> brace_value(std::string_view inside, const RunTime& time);
// Of what stands in $[...], such as yyyymmdd-1, hh24-1/24 or add_months(yyyymmdd,-1).
std::optional<std::string> bracket_value(std::string_view inside, const RunTime& time);

}  // namespace kontor::jobs
