// What a session keeps for lineage between statements.
#pragma once

#include <memory>
#include <string>

#include "plan/relation.h"

namespace kontor::session::lineage {

struct State {
  // The innermost package that is running.
  std::string package;
  // See ResultWatch.
  int watches = 0;
  std::shared_ptr<const plan::Lineage> result;
  // Set while views are bound only to see what they read, which must have no effects.
  bool is_surveying = false;
};

}  // namespace kontor::session::lineage
