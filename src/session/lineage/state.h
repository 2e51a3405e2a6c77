// What a session keeps for lineage between statements.
#pragma once

#include <string>

namespace kontor::session::lineage {

struct State {
  // The innermost package that is running.
  std::string package;
};

}  // namespace kontor::session::lineage
