// The T-SQL that a script gives to a job's step.
#pragma once

#include <functional>
#include <string>

#include "session/check/scratch.h"
#include "syntax/statement.h"

namespace kontor::session::check {

// If the call is one of sp_add_jobstep that spells its command out, calls `walk` with each batch of
// that, in the step's database.
void walk_job_step(Scratch& scratch, const syntax::Execute& call,
                   const std::function<void(const std::string& batch)>& walk);

}  // namespace kontor::session::check
