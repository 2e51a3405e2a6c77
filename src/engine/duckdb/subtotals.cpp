#include "engine/duckdb/subtotals.h"

#include <algorithm>
#include <utility>

#include "plan/partial_groups.h"

namespace kontor::engine::duck {

plan::Rel from_finest_groups(const plan::Aggregate& aggregate, int& last_id) {
  // The finest groups are then in the result, so a sum that overflows there is an error anyway.
  const bool has_finest = std::ranges::any_of(aggregate.grouping_sets, [&](const auto& set) {
    return set.size() == aggregate.keys.size();
  });
  // What this returns has an Aggregate as its input, and so is not restated again.
  if (aggregate.grouping_sets.size() < 2 || aggregate.keys.empty() || !has_finest ||
      aggregate.input->get<plan::Aggregate>() != nullptr ||
      !std::ranges::all_of(aggregate.calls, plan::follows_from_parts)) {
    return nullptr;
  }
  const auto column = [&](const Type& type) { return plan::added_column(type, last_id); };
  plan::Aggregate finest{aggregate.input};
  plan::Aggregate all = aggregate;
  for (plan::GroupKey& key : all.keys) {
    const bool is_own_key = key.key == key.value;
    finest.keys.push_back({column(key.key->type), key.key, key.key});
    if (!is_own_key) {
      finest.calls.push_back({column(key.value->type), plan::Function::any_value, {key.value}});
    }
    key.key = plan::reference(finest.keys.back().column);
    key.value = is_own_key ? key.key : plan::reference(finest.calls.back().column);
  }
  return plan::from_finer_groups(std::move(all), std::move(finest), last_id);
}

}  // namespace kontor::engine::duck
