#include "engine/spark/last_steps.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "engine/memory_rows.h"
#include "engine/spark/rehearsal.h"
#include "plan/columns.h"

namespace kontor::engine::spark {
namespace {

using plan::Rel;
using Steps = std::vector<std::vector<plan::Computed>>;

// Takes the computed columns that neither a sort nor a subquery needs out of the plan's top.
Rel without_steps(const Rel& relation, std::set<plan::ColumnId> needed, Steps& steps) {
  if (const auto* limit = relation->get<plan::Limit>()) {
    return plan::relation(
        plan::Limit{without_steps(limit->input, needed, steps), limit->count, limit->offset});
  }
  if (const auto* sort = relation->get<plan::Sort>()) {
    for (const plan::SortKey& key : sort->keys) plan::collect_references(key.value, needed);
    return plan::relation(plan::Sort{without_steps(sort->input, needed, steps), sort->keys});
  }
  if (const auto* with = relation->get<plan::With>())
    return plan::relation(plan::With{with->definitions, without_steps(with->input, needed, steps)});
  const auto* compute = relation->get<plan::Compute>();
  if (compute == nullptr) return relation;
  std::vector<plan::Computed> stay;
  std::vector<plan::Computed> go;
  for (const plan::Computed& computed : compute->columns) {
    bool stays = needed.contains(computed.column.id);
    plan::rewrite(computed.value, [&](const plan::Expr& part) {
      stays = stays || part->get<plan::Subquery>() != nullptr;
      return nullptr;
    });
    (stays ? stay : go).push_back(computed);
    if (stays) plan::collect_references(computed.value, needed);
  }
  const Rel input = without_steps(compute->input, needed, steps);
  if (!go.empty()) steps.push_back(std::move(go));
  return plan::computed(input, std::move(stay));
}

}  // namespace

std::optional<LastSteps> last_steps_of(const plan::Query& query, Connection& embedded,
                                       const Execution& execution) {
  LastSteps last{.columns = query.columns};
  last.remote.relation = without_steps(query.relation, {}, last.steps);
  if (last.steps.empty() || !is_refused(query, embedded, execution)) return std::nullopt;
  std::set<plan::ColumnId> read;
  for (const plan::Column& column : query.columns) read.insert(column.id);
  for (std::vector<plan::Computed>& step : std::views::reverse(last.steps)) {
    std::erase_if(step, [&](const plan::Computed& it) { return !read.contains(it.column.id); });
    for (const plan::Computed& computed : step) plan::collect_references(computed.value, read);
  }
  last.remote.columns = plan::typed_columns_of(last.remote.relation);
  std::erase_if(last.remote.columns, [&](const plan::Column& it) { return !read.contains(it.id); });
  return last;
}

void LastSteps::finish(std::span<const Vector> batch, std::size_t rows, Connection& embedded,
                       const Execution& execution, const BatchSink& sink) const {
  plan::Scan scan{{.rows = std::make_shared<std::vector<Row>>()}, remote.columns};
  for (const plan::Column& column : remote.columns)
    scan.storage.columns.push_back({static_cast<int>(scan.storage.columns.size()), column.type});
  for (std::size_t row = 0; row < rows; ++row) scan.storage.rows->push_back(row_of(batch, row));
  Rel relation = plan::relation(std::move(scan));
  for (const std::vector<plan::Computed>& step : steps) relation = plan::computed(relation, step);
  embedded.query({relation, columns}, execution, sink);
}

}  // namespace kontor::engine::spark
