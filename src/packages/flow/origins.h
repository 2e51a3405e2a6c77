// Lineage for the rows of a data flow that have left the plan for a while.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "packages/flow/run.h"
#include "plan/lineage.h"

namespace kontor::packages::flow {

// Gives these columns of the flow, in their order, that lineage.
void set_origins(Flow& flow, std::span<const plan::Expr> columns, plan::Lineage lineage);

// Each column of `made` counts as computed from the same column of `given`, if there is one, and
// from those that `inputs` lists for it.
void derive_origins(Flow& made, const Flow& given,
                    const std::map<std::string, std::vector<std::string>>& inputs = {});

}  // namespace kontor::packages::flow
