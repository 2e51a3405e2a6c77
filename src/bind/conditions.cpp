#include "bind/conditions.h"

#include <algorithm>
#include <array>

#include "bind/coercion.h"
#include "bind/expressions.h"
#include "bind/operators.h"
#include "bind/query.h"
#include "plan/meaning.h"
#include "types/text_search.h"

namespace kontor::bind {
namespace {

using plan::Expr;
using plan::Op;
using syntax::ComparisonOperator;

// By ComparisonOperator: the operation, and the one that holds where it is false.
constexpr auto comparisons = std::to_array<std::pair<Op, Op>>({
    {Op::equal, Op::not_equal},
    {Op::not_equal, Op::equal},
    {Op::less, Op::greater_or_equal},
    {Op::less_or_equal, Op::greater},
    {Op::greater, Op::less_or_equal},
    {Op::greater_or_equal, Op::less},
});

bool is_null_constant(const Expr& value) {
  return value->constant() != nullptr && value->constant()->is_null();
}

Expr compared(const Context& context, ComparisonOperator op, const Expr& left, const Expr& right) {
  const bool nulls_are_equal = !context.settings.ansi_nulls &&
                               op <= ComparisonOperator::not_equal &&
                               (is_null_constant(left) || is_null_constant(right));
  if (op < ComparisonOperator::distinct && !nulls_are_equal) {
    return comparison(context, comparisons.at(static_cast<std::size_t>(op)).first, left, right);
  }
  const Expr same = comparison(context, Op::not_distinct, left, right);
  return op == ComparisonOperator::equal || op == ComparisonOperator::not_distinct ? same
                                                                                   : negation(same);
}

}  // namespace

Expr bind_node(Binder& binder, const Scope& scope, const syntax::Comparison& node) {
  const Expr left = bind_expression(binder, scope, *node.left);
  return compared(binder.context(), node.op, left, bind_expression(binder, scope, *node.right));
}

Expr bind_node(Binder& binder, const Scope& scope, const syntax::Logical& node) {
  return plan::condition(node.op == syntax::LogicalOperator::logical_and ? Op::all : Op::any,
                         bind_expressions(binder, scope, node.operands));
}

Expr bind_node(Binder& binder, const Scope& scope, const syntax::IsNull& node) {
  return is_null(bind_expression(binder, scope, *node.operand));
}

Expr bind_node(Binder& binder, const Scope& scope, const syntax::Between& node) {
  const auto parts = bind_expressions(binder, scope, {node.operand, node.low, node.high});
  return plan::condition(Op::all,
                         {comparison(binder.context(), Op::greater_or_equal, parts[0], parts[1]),
                          comparison(binder.context(), Op::less_or_equal, parts[0], parts[2])});
}

// Each value is compared with the operand by itself, as in a run of ORs. Those for which the
// operand takes the same form share one list.
Expr bind_node(Binder& binder, const Scope& scope, const syntax::InList& node) {
  const Context& context = binder.context();
  const Expr operand = bind_expression(binder, scope, *node.operand);
  std::vector<std::vector<Expr>> lists;
  std::vector<Expr> tests;
  for (const Expr& value : bind_expressions(binder, scope, node.values)) {
    if (!context.settings.ansi_nulls && is_null_constant(value)) {
      tests.push_back(is_null(operand));
      continue;
    }
    std::vector<Expr> pair = comparable(context, Op::equal, std::array{operand, value});
    const auto list =
        std::ranges::find_if(lists, [&](const auto& other) { return same(other[0], pair[0]); });
    list == lists.end() ? lists.push_back(std::move(pair)) : list->push_back(pair[1]);
  }
  for (std::vector<Expr>& list : lists) {
    tests.push_back(plan::condition(Op::in_list, std::move(list)));
  }
  return plan::condition(Op::any, std::move(tests));
}

Expr bind_node(Binder& binder, const Scope& scope, const syntax::Like& node) {
  syntax::Expressions written{node.operand, node.pattern};
  if (node.escape) written.push_back(node.escape);
  std::vector<Expr> arguments = bind_expressions(binder, scope, written);
  for (Expr& argument : arguments) argument = as_text(binder.context(), argument);
  const Type type = common_type(arguments);
  return plan::meant_call({"LIKE", like_matcher(type)}, {.name = "like", .compared_as = type},
                          bit_type, std::move(arguments));
}

Expr bind_node(Binder& binder, const Scope& scope, const syntax::Quantified& node) {
  if (node.op >= ComparisonOperator::distinct)
    throw unsupported("IS DISTINCT FROM with ANY or ALL");
  const Expr operand = bind_expression(binder, scope, *node.operand);
  const Bound rows = bind_single_column(binder, scope, *node.query);
  const auto [holds, fails] = comparisons.at(static_cast<std::size_t>(node.op));
  const Op op = node.all ? fails : holds;
  const std::vector<Expr> keys =
      comparable(binder.context(), op, std::array{operand, rows.fields[0].value()});
  const plan::Query query = select(binder, rows.relation, std::span(keys).last(1));
  const Expr any = plan::subquery(
      {plan::SubqueryKind::any, query.relation, query.columns[0].id, op}, bit_type, {keys[0]});
  return node.all ? negation(any) : any;
}

Expr bind_node(Binder& binder, const Scope& scope, const syntax::Exists& node) {
  return plan::subquery(
      {plan::SubqueryKind::exists, bind_subquery(binder, scope, *node.query).relation}, bit_type);
}

}  // namespace kontor::bind
