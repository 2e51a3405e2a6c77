// What others need to know of a job's steps.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/job.h"
#include "syntax/statement.h"

namespace kontor::session::agent {

// TSQL, SSIS or CmdExec.
std::string_view name_of(catalog::Subsystem subsystem);

// For `kontor check`: the batches of T-SQL that the call spells out as a step's command, if any.
std::vector<std::string> batches_of_step(const syntax::Execute& call);

}  // namespace kontor::session::agent
