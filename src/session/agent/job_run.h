// One run of a job, as its history keeps it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kontor::session::agent {

// The numbers of these two are stored: add only at the end.
enum class Outcome : std::uint8_t { failed, succeeded, retried, cancelled, running, interrupted };
enum class Cause : std::uint8_t { schedule, catch_up, request, server_start, idle };

std::string_view name_of(Outcome outcome);
std::string_view name_of(Cause cause);

// Times are in UTC ticks.
struct JobRun {
  std::int64_t number = 0;
  // The job's uid.
  std::string job;
  Cause cause = Cause::request;
  // The name of the schedule, or of the login that asked.
  std::string started_by;
  std::optional<std::int64_t> due;
  // Of a project: the business time, or the first and the last with " to " between them.
  std::string dates;
  Outcome outcome = Outcome::running;
  std::int64_t start = 0;
  std::optional<std::int64_t> end;
  // The step that is running, or ran last.
  int step = 0;
  std::string message;
};

}  // namespace kontor::session::agent
