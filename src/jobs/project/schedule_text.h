// Changes one schedule in the text of kontor.yml. All other lines stay as they are, comments too.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kontor::jobs {

// What is not given stays.
struct ScheduleChange {
  std::string cron;
  std::optional<std::vector<std::string>> select;
  std::optional<bool> is_enabled;
};

// Both throw for a file that is written so that a change of lines would change anything else.
std::string with_schedule(const std::string& text, const std::string& name,
                          const ScheduleChange& change);
std::string without_schedule(const std::string& text, const std::string& name);

}  // namespace kontor::jobs
