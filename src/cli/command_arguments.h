// The arguments that belong to one command. Only this and main.cpp include CLI11, which is slow to
// compile.
#pragma once

#include <string>

#include "cli/build_command.h"
#include "cli/cluster_commands.h"
#include "cli/import_command.h"
#include "cli/job_command.h"
#include "cli/lineage_command.h"
#include "cli/serve_command.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace kontor::cli {

// Each returns the command that it adds. Parsing fills in the request.
CLI::App* add_import_arguments(CLI::App& program, Import& request);
CLI::App* add_build_arguments(CLI::App& program, jobs::BuildRequest& request);
CLI::App* add_lineage_arguments(CLI::App& program, LineageRequest& request);
CLI::App* add_serve_arguments(CLI::App& program, Serving& serving);
CLI::App* add_job_arguments(CLI::App& program, JobCommand& command);

// Those that `init` and `move` share.
void add_cluster_arguments(CLI::App& command, ClusterChoice& choice);

// Why the file cannot be read, or nothing.
std::string unreadable(const std::string& path);

}  // namespace kontor::cli
