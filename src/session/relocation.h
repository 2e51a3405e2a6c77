// Makes a warehouse on either engine, empty or as a copy of another. The folder must be new or
// empty, and is left so if anything fails.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "engine/cluster.h"
#include "session/warehouse.h"

namespace kontor::session {

void make_warehouse(const std::string& folder, const std::optional<engine::Cluster>& cluster,
                    const Cancellation& cancellation);

// The source must have no session. Each table and each file is read back and compared, and
// `report` gets a line for each table.
void copy_warehouse(Warehouse& source, const std::string& folder,
                    const std::optional<engine::Cluster>& cluster, const engine::Limits& limits,
                    const Cancellation& cancellation,
                    const std::function<void(const std::string&)>& report);

}  // namespace kontor::session
