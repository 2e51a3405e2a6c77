// `kontor job`, which calls the procedures of msdb.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/options.h"
#include "cli/supervisor.h"

namespace kontor::cli {

struct JobCommand {
  enum class Verb : std::uint8_t { list, start, stop, enable, disable, history, log, add, remove };

  Verb verb = Verb::list;
  // Empty for `list`, and for `add` if the project's own name is to be the job's.
  std::string name;
  std::string folder;
  std::string owner;
  std::optional<std::int64_t> run;
  int count = 20;

  // For `start`.
  bool waits = false;
  std::string step;
  std::string from;
  std::string to;
  std::vector<std::string> select;
  bool force = false;
  bool append_again = false;
  std::optional<int> parallel;
  std::optional<int> parallel_dates;
};

bool run_job_command(const JobCommand& command, const Options& options, Console& console,
                     Supervisor& supervisor);

}  // namespace kontor::cli
