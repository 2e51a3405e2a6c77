// kontor build
#pragma once

#include "cli/options.h"
#include "cli/supervisor.h"
#include "jobs/build/build.h"

namespace kontor::cli {

bool build_project(jobs::BuildRequest request, const Options& options, Console& console,
                   Supervisor& supervisor);

}  // namespace kontor::cli
