// kontor serve
#pragma once

#include <string>
#include <vector>

#include "cli/options.h"
#include "cli/supervisor.h"
#include "server/options.h"

namespace kontor::cli {

struct Serving {
  server::ServerOptions server;
  session::Sharing sharing;
  // The folders of those that are to be jobs.
  std::vector<std::string> projects;
};

// Until Ctrl-C or SIGTERM.
bool serve(Serving serving, const Options& options, Console& console, const Supervisor& supervisor);

}  // namespace kontor::cli
