#include "plan/relation.h"

#include <algorithm>
#include <map>

#include "base/variant.h"
#include "plan/columns.h"

namespace kontor::plan {
namespace {

// Reaches every relation, and every reference to a column, below a starting point.
class Walk {
 public:
  std::function<void(const Relation&)> on_relation = [](const Relation&) {};
  std::function<void(ColumnId)> on_reference = [](ColumnId) {};
  std::function<void(const Expr&)> on_expression = [](const Expr&) {};

  void operator()(const Rel& relation) const {
    on_relation(*relation);
    match(
        relation->node, [&](const Values& v) { each(v.rows); },
        [&](const Filter& f) { each(f.input, f.condition); },
        [&](const Compute& c) { each(c.input, c.columns); },
        [&](const Join& j) { each(j.left, j.right, j.condition); },
        [&](const Aggregate& a) { each(a.input, a.keys, a.calls); },
        [&](const Window& w) { each(w.input, w.calls); },
        [&](const Sort& s) { each(s.input, s.keys); }, [&](const Limit& l) { each(l.input); },
        [&](const Repeat& r) { each(r.input, r.count); },
        [&](const UnionAll& u) { each(u.inputs); },
        [&](const With& w) { each(w.definitions, w.input); }, [](const Scan&) {},
        [](const FileScan&) {}, [](const LakeScan&) {}, [](const SharedScan&) {});
  }

  void operator()(const Expr& expression) const {
    on_expression(expression);
    descend(expression);
  }

 private:
  void descend(const Expr& expression) const {
    if (const auto* read = expression->get<Reference>()) on_reference(read->column);
    if (const auto* query = expression->get<Subquery>()) {
      each(query->relation);
      if (query->kind != SubqueryKind::exists) on_reference(query->column);
    }
    for (const Expr& argument : expression->arguments) descend(argument);
  }
  template <typename... Parts>
  void each(const Parts&... parts) const {
    ((*this)(parts), ...);
  }
  template <typename T>
  void operator()(const std::vector<T>& parts) const {
    for (const T& part : parts) (*this)(part);
  }
  void operator()(const Computed& column) const { each(column.value); }
  void operator()(const SortKey& key) const { each(key.value); }
  void operator()(const GroupKey& key) const { each(key.value, key.key); }
  void operator()(const Call& call) const {
    each(call.arguments, call.order);
    if (call.filter) each(call.filter);
  }
  void operator()(const WindowCall& call) const { each(call.call, call.partition, call.order); }
  void operator()(const Query& query) const {
    each(query.relation);
    for (const Column& column : query.columns) on_reference(column.id);
  }
  void operator()(const Shared& shared) const {
    each(shared.query);
    if (shared.step) each(*shared.step);
  }
};

}  // namespace

KONTOR_DEFINE_VARIANT(RelationNode);

Storage storage_of(catalog::ObjectId id, const catalog::Table& table) {
  Storage storage{id, {}, table.rows};
  if (table.lake) {
    storage.is_listing = true;
    for (const Type& type : {string_type, string_type, string_type, bigint_type, bigint_type}) {
      storage.columns.push_back({static_cast<int>(storage.columns.size()) + 1, type});
    }
    for (const catalog::Column& key : table.partition_keys()) {
      storage.columns.push_back({static_cast<int>(storage.columns.size()) + 1, key.type});
    }
    return storage;
  }
  storage.distribution = table.distribution;
  storage.distribution_columns = table.distribution_columns;
  for (const catalog::Column& column : table.columns) {
    if (column.computed.empty()) storage.columns.push_back({column.id, column.type});
  }
  return storage;
}

Rel relation(RelationNode node) {
  return std::make_shared<const Relation>(Relation{std::move(node)});
}

Rel one_row() { return relation(Values{{}, {std::vector<Expr>()}}); }

Rel filtered(Rel input, Expr condition) {
  if (condition->constant() != nullptr && *condition->constant() == Value(true)) return input;
  return relation(Filter{std::move(input), std::move(condition)});
}

Rel computed(Rel input, std::vector<Computed> columns) {
  return columns.empty() ? input : relation(Compute{std::move(input), std::move(columns)});
}

std::set<ColumnId> columns_of(const Rel& relation) {
  std::set<ColumnId> ids;
  for (const Column& column : typed_columns_of(relation)) ids.insert(column.id);
  return ids;
}

std::vector<Column> typed_columns_of(const Rel& relation) {
  std::vector<Column> all;
  const auto add = [&](const auto& items, auto column) {
    for (const auto& item : items) all.push_back(std::invoke(column, item));
  };
  for (std::vector<const Relation*> pending{relation.get()}; !pending.empty();) {
    const Relation* next = pending.back();
    pending.pop_back();
    std::visit(
        [&](const auto& node) {
          if constexpr (requires { node.columns[0].id; }) add(node.columns, std::identity());
          if constexpr (requires { node.input; }) {
            if (next->get<Aggregate>() == nullptr) pending.push_back(node.input.get());
          }
        },
        next->node);
    match(
        next->node,
        [&](const Scan& scan) {
          if (scan.row_id) all.push_back(*scan.row_id);
        },
        [&](const Compute& compute) { add(compute.columns, &Computed::column); },
        [&](const Join& join) {
          pending.push_back(join.left.get());
          if (join.kind < JoinKind::semi) pending.push_back(join.right.get());
        },
        [&](const Aggregate& aggregate) {
          add(aggregate.keys, &GroupKey::column);
          add(aggregate.calls, &Call::column);
        },
        [&](const Window& window) {
          add(window.calls, [](const WindowCall& call) { return call.call.column; });
        },
        [&](const Repeat& repeat) { all.push_back(repeat.index); }, [](const auto&) {});
  }
  return all;
}

std::optional<Values> substituted(const Rel& relation, std::span<const Expr> values,
                                  const std::vector<Column>& columns) {
  const auto* source = relation->get<Values>();
  if (source == nullptr) return std::nullopt;
  bool possible = true;
  if (!source->columns.empty()) {
    const Walk finder{.on_relation = [&](const Relation&) { possible = false; }};
    for (const Expr& value : values) finder(value);
  }
  std::map<ColumnId, std::size_t> indexes;
  for (const Column& column : source->columns) indexes.emplace(column.id, indexes.size());
  Values result{columns};
  for (const std::vector<Expr>& row : source->rows) {
    if (!possible) break;
    std::vector<Expr>& computed = result.rows.emplace_back();
    for (const Expr& value : values) {
      computed.push_back(rewrite(value, [&](const Expr& part) {
        const auto* read = part->get<Reference>();
        const auto found = read != nullptr ? indexes.find(read->column) : indexes.end();
        if (found == indexes.end()) return Expr();
        const Expr& cell = row[found->second];
        possible = possible && (cell->constant() != nullptr || cell->get<Failure>() != nullptr);
        return cell;
      }));
    }
  }
  return possible ? std::optional(std::move(result)) : std::nullopt;
}

std::optional<std::vector<Row>> constant_rows(const Values& values) {
  std::vector<Row> rows;
  rows.reserve(values.rows.size());
  for (const std::vector<Expr>& expressions : values.rows) {
    Row& row = rows.emplace_back();
    for (const Expr& expression : expressions) {
      if (expression->constant() == nullptr) return std::nullopt;
      row.push_back(*expression->constant());
    }
  }
  return rows;
}

std::optional<std::vector<Row>> constant_rows(const Query& query) {
  const auto* values = query.relation->get<Values>();
  if (values == nullptr ||
      !std::ranges::equal(values->columns, query.columns, {}, &Column::id, &Column::id)) {
    return std::nullopt;
  }
  for (const std::vector<Expr>& row : values->rows) {
    for (const Expr& value : row) {
      if (const auto* failed = value->get<Failure>()) throw Error(*failed->error);
    }
  }
  return constant_rows(*values);
}

void collect_references(const Rel& relation, std::set<ColumnId>& columns) {
  Walk{.on_reference = [&](ColumnId id) { columns.insert(id); }}(relation);
}

void collect_references(const Expr& expression, std::set<ColumnId>& columns) {
  Walk{.on_reference = [&](ColumnId id) { columns.insert(id); }}(expression);
}

void for_each_relation(const Rel& relation, const std::function<void(const Relation&)>& visit) {
  Walk{.on_relation = visit}(relation);
}

void for_each_expression(const Rel& relation, const std::function<void(const Expr&)>& visit) {
  Walk{.on_expression = visit}(relation);
}

}  // namespace kontor::plan
