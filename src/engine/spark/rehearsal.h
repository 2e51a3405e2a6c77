// Writes a plan's SQL without a cluster and without reading anything.
#pragma once

#include <string>

#include "engine/engine.h"

namespace kontor::engine::spark {

// Throws what the cluster would refuse. The text is for a person to read.
std::string rehearsed(const plan::Query& query, Connection& embedded, const Execution& execution);
bool is_refused(const plan::Query& query, Connection& embedded, const Execution& execution);

}  // namespace kontor::engine::spark
