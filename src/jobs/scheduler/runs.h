// What a run of each kind of job does.
#pragma once

#include <optional>

#include "jobs/build/build.h"
#include "jobs/scheduler/execution.h"

namespace kontor::jobs {

// From that step on, as each one's actions lead.
Verdict run_steps(Execution& execution, int first_step);

// With the retries and the time-out of the schedule that has started it, if one has.
Verdict run_project(Execution& execution, BuildRequest request,
                    const std::optional<Schedule>& schedule);

}  // namespace kontor::jobs
