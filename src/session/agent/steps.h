// What others need to know of a job's steps.
#pragma once

#include <string_view>

#include "catalog/job.h"

namespace kontor::session::agent {

// TSQL, SSIS or CmdExec.
std::string_view name_of(catalog::Subsystem subsystem);

}  // namespace kontor::session::agent
