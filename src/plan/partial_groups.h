// Aggregation in two steps: first by finer groups, and then from those.
#pragma once

#include "plan/relation.h"

namespace kontor::plan {

// Whether the call's value for a group can be had from its values for the parts of that group.
bool follows_from_parts(const Call& call);

// A column that no binder has made. `last_id` is the lowest id so far, and is counted down.
Column added_column(const Type& type, int& last_id);

// Computes the calls of `whole` in `finer`, and combines those parts. All of the calls must follow
// from parts, and the keys of `whole` must already read the columns of `finer`.
Rel from_finer_groups(Aggregate whole, Aggregate finer, int& last_id);

}  // namespace kontor::plan
