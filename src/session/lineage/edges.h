// The lineage of the whole warehouse, under the names that things have now.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "session/runtime.h"

namespace kontor::session::lineage {

// Its id is 0 if it has been dropped.
struct Node {
  catalog::FormerName name;
  std::string_view kind;
  // Empty in an edge between tables.
  std::string column;
};

struct Edge {
  // Empty where a writer has read no table that the actor sees.
  Node source;
  Node target;
  // Empty, and 0, for an edge that follows from a definition.
  catalog::Writer writer;
  std::int64_t noted = 0;
  bool is_of_last_writer = false;
};

// Those of which the actor sees both ends.
std::vector<Edge> visible_edges(Runtime& runtime);

}  // namespace kontor::session::lineage
