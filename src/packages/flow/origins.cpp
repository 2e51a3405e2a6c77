#include "packages/flow/origins.h"

#include <utility>

namespace kontor::packages::flow {

void set_origins(Flow& flow, std::span<const plan::Expr> columns, plan::Lineage lineage) {
  plan::Query rows{flow.relation};
  for (const plan::Expr& column : columns) {
    // A constant has no column, and so gets an id that no other has.
    const auto* read = column->get<plan::Reference>();
    rows.columns.push_back({read != nullptr ? read->column : plan::ColumnId(), column->type});
  }
  flow.relation = plan::with_lineage(rows, std::move(lineage));
}

void derive_origins(Flow& made, const Flow& given,
                    const std::map<std::string, std::vector<std::string>>& inputs) {
  std::map<std::string, std::size_t> places;
  std::vector<plan::Expr> values;
  for (const auto& [name, operand] : given.columns) {
    places[name] = values.size();
    values.push_back(operand.value);
  }
  const plan::Lineage known = plan::lineage_of(given.relation, values);
  plan::Lineage derived{known.tables};
  std::vector<plan::Expr> columns;
  for (const auto& [name, operand] : made.columns) {
    columns.push_back(operand.value);
    plan::Origins& origins = derived.columns.emplace_back();
    const auto add = [&](const std::string& input) {
      if (const auto place = places.find(input); place != places.end())
        origins.merge(plan::Origins(known.columns[place->second]));
    };
    add(name);
    if (const auto listed = inputs.find(name); listed != inputs.end()) {
      for (const std::string& input : listed->second) add(input);
    }
  }
  set_origins(made, columns, std::move(derived));
}

}  // namespace kontor::packages::flow
