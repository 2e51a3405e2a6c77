// What the writer of Spark SQL needs to know about the shape of a plan.
#pragma once

#include <set>

#include "plan/relation.h"

namespace kontor::engine::spark {

bool has_subquery(const plan::Expr& expression);

// The columns that the relation reads from around it.
std::set<plan::ColumnId> outer_columns(const plan::Rel& relation);

// Whether it reads only what Kontor has in its own memory.
bool is_local(const plan::Rel& relation);

// Whether a result depends on the order of the rows, for want of an order of its own.
bool follows_input_order(const plan::Call& call);
bool follows_input_order(const plan::WindowCall& call);
bool follows_input_order(const plan::Rel& root);

// The computed columns that can fail for a row that a join has left out, and that a condition
// reads. Spark would move that condition below the join, and so compute them for every row.
std::set<plan::ColumnId> guarded_columns(const plan::Rel& root);

}  // namespace kontor::engine::spark
