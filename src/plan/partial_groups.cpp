#include "plan/partial_groups.h"

#include <utility>

namespace kontor::plan {

bool follows_from_parts(const Call& call) {
  switch (call.function) {
    case Function::count:
    case Function::sum: return !call.distinct;
    case Function::minimum:
    case Function::maximum: return call.arguments.size() == 1;
    default: return call.function == Function::grouping;
  }
}

Column added_column(const Type& type, int& last_id) { return {ColumnId{--last_id}, type}; }

Rel from_finer_groups(Aggregate whole, Aggregate finer, int& last_id) {
  std::vector<Computed> counts;
  for (Call& call : whole.calls) {
    if (call.function == Function::grouping) continue;
    const Type type = call.column.type;
    // A part may pass the range of a sum that does not.
    const bool is_widened = call.function == Function::sum && type.is_integer();
    Call& part = finer.calls.emplace_back(call);
    part.column = added_column(is_widened ? bigint_type : type, last_id);
    call = {call.column, call.function, {reference(part.column)}};
    if (call.function != Function::count) continue;
    // The sum of no counts is NULL.
    const Column total = added_column(type, last_id);
    counts.push_back({std::exchange(call.column, total),
                      operation(Op::coalesce, type, {reference(total), constant(0, type)})});
    call.function = Function::sum;
  }
  whole.input = relation(std::move(finer));
  return computed(relation(std::move(whole)), std::move(counts));
}

}  // namespace kontor::plan
