// `kontor init` and `kontor move`.
#pragma once

#include <optional>
#include <string>

#include "cli/options.h"
#include "cli/supervisor.h"

namespace kontor::cli {

struct ClusterChoice {
  // Without one, the new warehouse is embedded.
  std::optional<std::string> address;
  std::string storage;
  std::string certificate_file;
};

bool init(const ClusterChoice& choice, const Options& options, Console& console,
          const Supervisor& supervisor);
bool move_warehouse(const std::string& folder, const ClusterChoice& choice, const Options& options,
                    Console& console, const Supervisor& supervisor);

}  // namespace kontor::cli
