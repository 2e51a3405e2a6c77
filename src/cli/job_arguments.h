// The arguments of `kontor job`, and those of `kontor serve` that are about jobs.
#pragma once

#include "cli/job_command.h"
#include "cli/serve_command.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace kontor::cli {

// Returns the command `job`.
CLI::App* add_job_arguments(CLI::App& program, JobCommand& command);

void add_scheduler_arguments(CLI::App& serve, Serving& serving);

}  // namespace kontor::cli
