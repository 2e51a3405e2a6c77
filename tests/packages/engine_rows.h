// Runs attempts on the real engine, over rows that it cannot compute ahead.
#pragma once

#include "base/temporary_folder.h"
#include "engine/engine.h"
#include "packages/values/conversions.h"

namespace kontor::packages {

class EngineRows {
 public:
  static plan::Column column(std::size_t index, const DataType& type) {
    return {plan::ColumnId{static_cast<int>(index) + 10}, type.held_as()};
  }

  // For each row: the value, the fault and the reason.
  std::vector<Row> run(const std::vector<plan::Column>& columns, const std::vector<Row>& rows,
                       const Attempt& attempt, const plan::Expr& reason = {}) {
    plan::Values values{columns};
    for (const Row& row : rows) {
      auto& constants = values.rows.emplace_back();
      for (std::size_t i = 0; i < row.size(); ++i) {
        constants.push_back(plan::constant(row[i], columns[i].type));
      }
    }
    const plan::Column value{plan::ColumnId{1}, attempt.value->type};
    const plan::Column fault{plan::ColumnId{2}, tinyint_type};
    const plan::Column why{plan::ColumnId{3}, string_type};
    const plan::Rel relation =
        plan::computed(plan::computed(plan::relation(values), {{value, attempt.value}}),
                       {{fault, attempt.fault ? attempt.fault(plan::reference(value))
                                              : plan::constant(0, tinyint_type)},
                        {why, reason ? reason : plan::constant({}, string_type)}});
    // Not rows(), which computes over constants without the engine.
    std::vector<Row> results;
    connection_->query({relation, {value, fault, why}}, {mounts_, progress_, cancellation_},
                       [&](std::span<const Vector> vectors, std::size_t count) {
                         for (std::size_t row = 0; row < count; ++row) {
                           results.push_back({vectors[0].value(row), vectors[1].value(row),
                                              vectors[2].value(row)});
                         }
                       });
    return results;
  }

 private:
  TemporaryFolder folder_;
  files::Mounts mounts_;
  files::LoadProgress progress_;
  Cancellation cancellation_;
  std::unique_ptr<engine::Engine> engine_ = engine::open_embedded(folder_.path, {});
  std::unique_ptr<engine::Connection> connection_ = engine_->connect();
};

}  // namespace kontor::packages
