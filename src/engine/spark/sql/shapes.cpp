#include "engine/spark/sql/shapes.h"

#include <algorithm>

#include "plan/meaning.h"

namespace kontor::engine::spark {
namespace {

using plan::Expr;
using plan::Function;
using plan::Rel;

// Overflow is left out. It is rarely what a join guards against, and almost all arithmetic has it.
bool can_fail(const Expr& value) {
  const auto* operation = value->get<plan::Operation>();
  const auto* call = value->get<plan::KernelCall>();
  const bool converts = value->get<plan::Convert>() != nullptr ||
                        (call != nullptr && call->meaning && call->meaning->name == "cast");
  if (converts ? value->arguments[0]->type.is_text() && !value->type.is_text() : call != nullptr)
    return true;
  return (operation != nullptr &&
          (operation->op == plan::Op::divide || operation->op == plan::Op::modulo)) ||
         std::ranges::any_of(value->arguments, can_fail);
}

bool follows_join(const Rel& relation) {
  if (const auto* compute = relation->get<plan::Compute>()) return follows_join(compute->input);
  if (const auto* filter = relation->get<plan::Filter>())
    return has_subquery(filter->condition) || follows_join(filter->input);
  return relation->get<plan::Join>() != nullptr;
}

}  // namespace

std::set<plan::ColumnId> outer_columns(const plan::Rel& relation) {
  std::set<plan::ColumnId> read;
  plan::collect_references(relation, read);
  plan::for_each_relation(relation, [&](const plan::Relation& part) {
    if (read.empty() || part.get<plan::Filter>() != nullptr || part.get<plan::Join>() != nullptr) {
      return;
    }
    // It points to the part without owning it.
    for (const plan::ColumnId id : plan::columns_of(plan::Rel(plan::Rel(), &part))) read.erase(id);
  });
  return read;
}

bool follows_input_order(const plan::Call& call) {
  return call.order.empty() &&
         (call.function == Function::first || call.function == Function::last ||
          call.function == Function::join_text);
}

bool follows_input_order(const plan::WindowCall& call) {
  const Function function = call.call.function;
  return call.order.empty() && (function == Function::row_number || function >= Function::tile ||
                                (call.frame && call.frame->rows));
}

bool has_subquery(const Expr& expression) {
  return expression->get<plan::Subquery>() != nullptr ||
         std::ranges::any_of(expression->arguments, has_subquery);
}

bool follows_input_order(const Rel& root) {
  bool follows = false;
  const auto any = [&](const auto& calls) {
    follows = follows || std::ranges::any_of(
                             calls, [](const auto& call) { return follows_input_order(call); });
  };
  plan::for_each_relation(root, [&](const plan::Relation& part) {
    if (const auto* window = part.get<plan::Window>()) any(window->calls);
    if (const auto* aggregate = part.get<plan::Aggregate>()) any(aggregate->calls);
  });
  return follows;
}

bool is_local(const Rel& relation) {
  bool local = true;
  std::set<int> defined;
  plan::for_each_relation(relation, [&](const plan::Relation& part) {
    if (const auto* with = part.get<plan::With>()) {
      for (const plan::Shared& shared : with->definitions) defined.insert(shared.number);
    }
    const auto* scan = part.get<plan::Scan>();
    const auto* shared = part.get<plan::SharedScan>();
    local = local && part.get<plan::FileScan>() == nullptr &&
            part.get<plan::LakeScan>() == nullptr && (scan == nullptr || scan->storage.rows) &&
            (shared == nullptr || defined.contains(shared->number));
  });
  return local && outer_columns(relation).empty();
}

std::set<plan::ColumnId> guarded_columns(const Rel& root) {
  std::set<plan::ColumnId> tested;
  std::set<plan::ColumnId> guarded;
  // Each relation comes before its inputs.
  plan::for_each_relation(root, [&](const plan::Relation& part) {
    if (const auto* filter = part.get<plan::Filter>())
      plan::collect_references(filter->condition, tested);
    const auto* compute = part.get<plan::Compute>();
    if (compute == nullptr) return;
    for (const auto& [column, value] : compute->columns) {
      if (!tested.contains(column.id)) continue;
      plan::collect_references(value, tested);
      const auto* call = value->get<plan::KernelCall>();
      // A data flow's steps give faults, and raise nothing.
      if (call != nullptr && call->meaning && (call->meaning->count || call->meaning->attempt))
        continue;
      if (can_fail(value) && follows_join(compute->input)) guarded.insert(column.id);
    }
  });
  return guarded;
}

}  // namespace kontor::engine::spark
