// The checks that kontor.yml declares of a table's rows.
#pragma once

#include <optional>
#include <string>

#include "jobs/build/records.h"
#include "jobs/build/task_session.h"
#include "jobs/project/parameters.h"

namespace kontor::jobs {

// What is wrong, with the first failing rows; empty if the check passes. The session speaks T-SQL.
std::optional<std::string> run_check(TaskSession& session, const Check& check,
                                     const Parameters& parameters, const RunTime& time,
                                     const Records& records);

// Changes with whatever the check asks.
std::string definition_of(const Check& check);

}  // namespace kontor::jobs
