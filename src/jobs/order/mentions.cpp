#include "jobs/order/mentions.h"

#include <algorithm>

#include "base/text.h"

namespace kontor::jobs {

void Mentions::with(std::span<const syntax::CommonTable> tables,
                    const std::function<void()>& work) {
  const std::size_t outer = common_.size();
  for (const syntax::CommonTable& table : tables) {
    if (!table.may_read_itself) walk(table.query);
    common_.push_back(name_key(table.name.text));
    if (table.may_read_itself) walk(table.query);
  }
  work();
  common_.resize(outer);
}

void Mentions::walk(const syntax::QueryPtr& query) {
  if (!query) return;
  with(query->with, [&] {
    walk_all(query->order_by, query->offset, query->fetch);
    if (const auto* select = std::get_if<syntax::Select>(&query->body)) {
      walk_all(select->items, select->from, select->where, select->having, select->qualify);
      if (select->top) walk(select->top->count);
    } else if (const auto* set = std::get_if<syntax::SetOperation>(&query->body)) {
      walk(set->operands);
    } else {
      walk(std::get<syntax::Values>(query->body).rows);
    }
  });
}

void Mentions::walk(const syntax::ExpressionPtr& expression) {
  if (!expression) return;
  std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (requires { node.operand; }) walk(node.operand);
        if constexpr (requires { node.operands; }) walk(node.operands);
        if constexpr (requires { node.left; }) walk_all(node.left, node.right);
        if constexpr (requires { node.low; }) walk_all(node.low, node.high);
        if constexpr (requires { node.values; }) walk(node.values);
        if constexpr (requires { node.pattern; }) walk(node.pattern);
        if constexpr (requires { node.query; }) walk(node.query);
        if constexpr (requires { node.branches; }) walk_all(node.branches, node.otherwise);
        if constexpr (requires { node.arguments; }) walk(node.arguments);
        if constexpr (requires { node.object; }) walk(node.object);
        if constexpr (requires { node.sequence; }) on_name(node.sequence);
        if constexpr (std::is_same_v<Node, syntax::FunctionCall>) {
          walk(node.filter);
          // One without a schema is built in.
          if (node.name.parts.size() > 1) on_name(node.name);
        }
      },
      expression->node);
}

void Mentions::walk(const syntax::TablePtr& table) {
  if (!table) return;
  if (const auto* named = std::get_if<syntax::NamedTable>(&table->node)) {
    const syntax::Name& name = named->name;
    if (name.parts.size() > 1 || std::ranges::count(common_, name_key(name.last())) == 0)
      on_name(name);
    return;
  }
  std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (requires { node.query; }) walk(node.query);
        if constexpr (requires { node.left; }) walk_all(node.left, node.right, node.condition);
        if constexpr (requires { node.source; }) walk(node.source);
        if constexpr (requires { node.modification; }) on_modification(*node.modification);
        if constexpr (std::is_same_v<Node, syntax::FunctionTable>) {
          walk(node.arguments);
          on_name(node.name);
        }
      },
      table->node);
}

void Mentions::walk(const syntax::Modification& statement) {
  with(statement.with, [&] {
    std::visit(
        [&](const auto& action) {
          if constexpr (requires { action.query; }) walk(action.query);
          if constexpr (requires { action.assignments; }) walk(action.assignments);
          if constexpr (requires { action.from; }) walk_all(action.from, action.where);
          if constexpr (requires { action.source; })
            walk_all(action.source, action.condition, action.clauses);
        },
        statement.action);
  });
}

}  // namespace kontor::jobs
