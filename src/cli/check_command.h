// kontor check: which scripts will run, and which features stop the rest.
#pragma once

#include <string>
#include <vector>

#include "cli/options.h"
#include "cli/supervisor.h"

namespace kontor::cli {

// A folder stands for the scripts and packages below it. Returns whether all are supported.
bool check_paths(const std::vector<std::string>& paths, bool for_cluster, const Options& options,
                 Console& console, const Supervisor& supervisor);

}  // namespace kontor::cli
