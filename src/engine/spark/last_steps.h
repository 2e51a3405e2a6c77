// A result's rows come to this process in any case. So what Spark cannot compute of a select list,
// such as FORMAT or a user's function, can be computed here without moving any other row.
#pragma once

#include <optional>
#include <vector>

#include "engine/engine.h"

namespace kontor::engine::spark {

struct LastSteps {
  // What is left for the cluster. It has the same rows in the same order.
  plan::Query remote;
  // Each may read those before it.
  std::vector<std::vector<plan::Computed>> steps;
  std::vector<plan::Column> columns;

  // Takes a batch of the remote query.
  void finish(std::span<const Vector> batch, std::size_t rows, Connection& embedded,
              const Execution& execution, const BatchSink& sink) const;
};

// Nothing if the cluster can compute the whole query, or if no step can be taken from it.
std::optional<LastSteps> last_steps_of(const plan::Query& query, Connection& embedded,
                                       const Execution& execution);

}  // namespace kontor::engine::spark
