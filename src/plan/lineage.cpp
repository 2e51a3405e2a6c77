#include "plan/lineage.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace kontor::plan {

struct Label {
  std::vector<ColumnId> columns;
  // Either an object with the id of each column in it, or else their lineage.
  catalog::ObjectId object = 0;
  std::vector<int> stored;
  Lineage lineage;
  Extent extent = Extent::part;
  // The one that the relation had before.
  std::shared_ptr<const Label> inner;
};

namespace {

bool is_ranking(Function function) {
  return function >= Function::row_number && function <= Function::tile;
}

// Goes through a plan in the order in which its values are computed, so a reference always finds
// its column done.
class Tracer {
 public:
  void trace(const Rel& relation) { trace(*relation, relation->label.get()); }

  void trace(const Relation& relation, const Label* label) {
    if (label == nullptr) return std::visit([&](const auto& node) { step(node); }, relation.node);
    if (label->extent == Extent::part) trace(relation, label->inner.get());
    if (label->object != 0) tables.insert(label->object);
    tables.insert(label->lineage.tables.begin(), label->lineage.tables.end());
    for (std::size_t i = 0; i < label->columns.size(); ++i) {
      define(label->columns[i], label->object != 0 ? Origins{{label->object, label->stored[i]}}
                                                   : label->lineage.columns[i]);
    }
  }

  std::vector<Origins> origins_of(std::span<const Column> columns) const {
    std::vector<Origins> all(columns.size());
    for (std::size_t i = 0; i < columns.size(); ++i) add(columns[i].id, all[i]);
    return all;
  }

  void add(const Expr& value, Origins& origins) {
    if (const auto* read = value->get<Reference>()) add(read->column, origins);
    if (const auto* query = value->get<Subquery>()) {
      trace(query->relation);
      if (query->kind != SubqueryKind::exists) add(query->column, origins);
    }
    for (const Expr& argument : value->arguments) add(argument, origins);
  }

  std::set<catalog::ObjectId> tables;

 private:
  void add(ColumnId column, Origins& origins) const {
    if (const auto found = columns_.find(column); found != columns_.end())
      origins.insert(found->second.begin(), found->second.end());
  }

  Origins origins_of(const Expr& value) {
    Origins origins;
    add(value, origins);
    return origins;
  }

  // For the tables of its subqueries.
  void pass_over(const Expr& value) {
    if (value) origins_of(value);
  }
  void pass_over(std::span<const SortKey> keys) {
    for (const SortKey& key : keys) pass_over(key.value);
  }

  void define(ColumnId column, Origins origins) {
    if (origins.empty()) {
      columns_.erase(column);
    } else {
      columns_[column] = std::move(origins);
    }
  }
  void define(std::span<const Column> columns, std::vector<Origins> origins) {
    for (std::size_t i = 0; i < std::min(columns.size(), origins.size()); ++i)
      define(columns[i].id, std::move(origins[i]));
  }

  // Returns whether any has grown.
  bool unite(const Query& query, std::vector<Origins>& origins) {
    trace(query.relation);
    bool has_grown = false;
    for (std::size_t i = 0; i < origins.size(); ++i) {
      const std::size_t before = origins[i].size();
      add(query.columns[i].id, origins[i]);
      has_grown = has_grown || origins[i].size() > before;
    }
    return has_grown;
  }

  Origins origins_of(const Call& call) {
    pass_over(call.filter);
    pass_over(call.order);
    Origins origins;
    for (const Expr& argument : call.arguments) add(argument, origins);
    return origins;
  }

  void step(const Scan& scan) {
    const Lineage* filling = scan.storage.lineage.get();
    if (filling == nullptr) return;
    tables.insert(filling->tables.begin(), filling->tables.end());
    define(scan.columns, filling->columns);
  }
  void step(const FileScan& /*files*/) {}
  void step(const LakeScan& /*files*/) {}
  void step(const Values& values) {
    std::vector<Origins> origins(values.columns.size());
    for (const std::vector<Expr>& row : values.rows) {
      for (std::size_t i = 0; i < origins.size(); ++i) add(row[i], origins[i]);
    }
    define(values.columns, std::move(origins));
  }
  void step(const Filter& filter) {
    trace(filter.input);
    pass_over(filter.condition);
  }
  void step(const Compute& compute) {
    trace(compute.input);
    for (const Computed& each : compute.columns) define(each.column.id, origins_of(each.value));
  }
  void step(const Join& join) {
    trace(join.left);
    trace(join.right);
    pass_over(join.condition);
  }
  void step(const Aggregate& aggregate) {
    trace(aggregate.input);
    for (const Call& call : aggregate.calls) define(call.column.id, origins_of(call));
    for (const GroupKey& key : aggregate.keys) define(key.column.id, origins_of(key.value));
  }
  void step(const Window& window) {
    trace(window.input);
    for (const WindowCall& each : window.calls) {
      Origins origins = origins_of(each.call);
      for (const Expr& key : each.partition) pass_over(key);
      // A rank has nothing else to be computed from.
      for (const SortKey& key : each.order)
        is_ranking(each.call.function) ? add(key.value, origins) : pass_over(key.value);
      define(each.call.column.id, std::move(origins));
    }
  }
  void step(const Sort& sort) {
    trace(sort.input);
    pass_over(sort.keys);
  }
  void step(const Limit& limit) { trace(limit.input); }
  void step(const Repeat& repeat) {
    trace(repeat.input);
    define(repeat.index.id, origins_of(repeat.count));
  }
  void step(const UnionAll& all) {
    std::vector<Origins> origins(all.columns.size());
    for (const Query& input : all.inputs) unite(input, origins);
    define(all.columns, std::move(origins));
  }
  void step(const With& with) {
    for (const Shared& shared : with.definitions) {
      std::vector<Origins>& origins = shared_[shared.number];
      origins.resize(shared.query.columns.size());
      unite(shared.query, origins);
      // A value may move to another column in each round.
      for (bool goes_on = shared.step.has_value(); goes_on;) goes_on = unite(*shared.step, origins);
    }
    trace(with.input);
  }
  void step(const SharedScan& scan) { define(scan.columns, shared_[scan.number]); }

  // Only those that have any.
  std::unordered_map<ColumnId, Origins> columns_;
  std::map<int, std::vector<Origins>> shared_;
};

Lineage traced(const Query& query, const Label* label) {
  Tracer tracer;
  tracer.trace(*query.relation, label);
  return {std::move(tracer.tables), tracer.origins_of(query.columns)};
}

Rel labelled(const Query& rows, Label label) {
  label.columns.reserve(rows.columns.size());
  for (const Column& column : rows.columns) label.columns.push_back(column.id);
  label.inner = rows.relation->label;
  return std::make_shared<const Relation>(
      Relation{rows.relation->node, std::make_shared<const Label>(std::move(label))});
}

}  // namespace

Lineage lineage_of(const Query& query) { return traced(query, query.relation->label.get()); }

Lineage lineage_of(const Rel& rows, std::span<const Expr> values) {
  Tracer tracer;
  tracer.trace(rows);
  std::vector<Origins> origins(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) tracer.add(values[i], origins[i]);
  return {std::move(tracer.tables), std::move(origins)};
}

Lineage lineage_inside(const Query& query) {
  const Label* own = query.relation->label.get();
  return traced(query, own != nullptr ? own->inner.get() : nullptr);
}

Rel standing_for(const Query& rows, catalog::ObjectId object,
                 std::span<const catalog::Column> columns, Extent extent) {
  Label label{.object = object, .extent = extent};
  label.stored.reserve(rows.columns.size());
  for (const catalog::Column& column : columns) label.stored.push_back(column.id);
  label.stored.resize(rows.columns.size());
  return labelled(rows, std::move(label));
}

Rel with_lineage(const Query& rows, Lineage lineage) {
  lineage.columns.resize(rows.columns.size());
  return labelled(rows, {.lineage = std::move(lineage)});
}

Storage filled_from(Storage storage, const Query& rows) {
  if (Lineage lineage = lineage_of(rows); !lineage.tables.empty())
    storage.lineage = std::make_shared<const Lineage>(std::move(lineage));
  return storage;
}

}  // namespace kontor::plan
