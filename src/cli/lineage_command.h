// kontor lineage: what feeds a table or a column, or what it feeds.
#pragma once

#include <optional>
#include <string>

#include "cli/options.h"
#include "cli/supervisor.h"

namespace kontor::cli {

struct LineageRequest {
  // A table or a view, or a column of one.
  std::string name;
  bool is_downstream = false;
  // The most edges from it; empty for no limit.
  std::optional<int> depth;
  bool as_mermaid = false;
};

bool show_lineage(const LineageRequest& request, const Options& options, Console& console,
                  Supervisor& supervisor);

}  // namespace kontor::cli
