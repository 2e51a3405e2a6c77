// Gets at a warehouse: through its server if it has one, and otherwise in this process, once no
// other has it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/options.h"
#include "cli/supervisor.h"

namespace kontor::cli {

struct OpenSession {
  // Null if a server has it.
  std::unique_ptr<session::Warehouse> warehouse;
  std::unique_ptr<session::Connection> connection;
};

// Opening would make an empty one, and a mistyped name would give a copy of nothing.
void require_warehouse(const Options& options);

OpenSession open_session(const Options& options, Console& console, const Supervisor& supervisor,
                         std::optional<session::Sharing> sharing = {});

// Throws if it is served already.
std::unique_ptr<session::Warehouse> open_to_serve(const Options& options, session::Sharing sharing,
                                                  Console& console, const Supervisor& supervisor);

// The same, for work that no session may disturb.
std::unique_ptr<session::Warehouse> open_alone(const Options& options, Console& console,
                                               const Supervisor& supervisor);

}  // namespace kontor::cli
