// Tells people what has become of a run: in the server's log, by mail and through webhooks.
#pragma once

#include <optional>

#include "jobs/scheduler/execution.h"

namespace kontor::jobs {

// Throws unless the mail server, its sender and the webhook are well formed. Shows none of them.
void require_valid_targets(const SchedulerOptions& options);

// What cannot be delivered is noted in the run's log and in the server's. A schedule of somebody
// who is no administrator reaches only operators, and no webhook of its own.
void send_notices(Surroundings& shared, const Definition& definition, const JobRun& run,
                  const std::optional<Schedule>& schedule, const Cancellation& cancellation);

// Whether one of a job's levels, such as its mail_level, asks for something after that outcome.
bool level_covers(int level, Outcome outcome);

}  // namespace kontor::jobs
