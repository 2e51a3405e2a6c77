// Runs one step's command: T-SQL, a package or a program.
#pragma once

#include <string>

#include "jobs/scheduler/transcript.h"

namespace kontor::jobs {

// Returns whether it has succeeded. Errors are thrown or go to the transcript.
bool run_command(Execution& execution, const catalog::JobStep& step, const std::string& command,
                 Transcript& transcript);

}  // namespace kontor::jobs
