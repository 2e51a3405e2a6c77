#include "bind/ordering.h"

#include <charconv>
#include <cmath>
#include <vector>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/expressions.h"
#include "bind/operators.h"
#include "bind/windows.h"
#include "plan/meaning.h"

namespace kontor::bind {
namespace {

using plan::Expr;
using plan::Op;
using plan::Rel;

Rel sorted(Rel rows, std::vector<plan::SortKey> order) {
  return order.empty() ? rows : plan::relation(plan::Sort{std::move(rows), std::move(order)});
}

Expr checked(const Expr& value, const Expr& is_right, Error error) {
  Expr result = choice(is_right, value, plan::failure(std::move(error), value->type));
  if (const auto* failed = result->get<plan::Failure>()) throw Error(*failed->error);
  return result;
}

Expr row_count(Binder& binder, const Scope& scope, const syntax::Expression& written, int least,
               int error) {
  return located(written.position, [&] {
    const Expr given = bind_expression(binder, scope.nested({}), written);
    if (!given->type.is_integer() && (given->type.id != TypeId::decimal || given->type.scale > 0)) {
      throw Error(1060, "The number of rows provided for TOP, OFFSET or FETCH must be an integer.");
    }
    const Expr count = coerce(binder.context(), given, bigint_type);
    return checked(
        count, plan::condition(Op::greater_or_equal, {count, plan::constant(least, bigint_type)}),
        {error, "The number of rows for TOP, OFFSET or FETCH must be {} or more.", least});
  });
}

// Null for all rows.
Expr percent_count(Binder& binder, const Scope& scope, const syntax::Top& top, Rel& rows) {
  const Context& context = binder.context();
  const Expr given =
      coerce(context, bind_expression(binder, scope.nested({}), *top.count), float_type);
  const Expr all = plan::constant(100.0, float_type);
  if (same(given, all)) return nullptr;
  const Expr in_range = plan::condition(
      Op::all, {plan::condition(Op::greater_or_equal, {given, plan::constant(0.0, float_type)}),
                plan::condition(Op::less_or_equal, {given, all})});
  const Kernel rounded_up = rowwise([](double percent, std::int64_t total) {
    return static_cast<std::int64_t>(std::ceil(percent * static_cast<double>(total) / 100));
  });
  return plan::meant_call(
      {"TOP PERCENT", rounded_up}, {"top-percent"}, bigint_type,
      {checked(given, in_range, {1031, "Percent values must be between 0 and 100."}),
       add_window(binder, rows, plan::Function::count)});
}

}  // namespace

std::optional<std::size_t> result_index(const syntax::Expression& item,
                                        std::span<const std::string> names,
                                        std::span<const Expr> values) {
  if (const auto* literal = std::get_if<syntax::Literal>(&item.node)) {
    if (literal->kind != syntax::LiteralKind::integer) {
      throw Error(408, "A constant expression was encountered in the ORDER BY list.")
          .at(item.position);
    }
    std::size_t position = 0;
    std::from_chars(literal->text.data(), literal->text.data() + literal->text.size(), position);
    if (position >= 1 && position <= names.size()) return position - 1;
    throw Error(108,
                "The ORDER BY position number {} is out of range of the number of items in the "
                "select list.",
                literal->text)
        .at(item.position);
  }
  const auto* column = std::get_if<syntax::ColumnReference>(&item.node);
  if (column == nullptr || column->name.parts.size() != 1) return std::nullopt;
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!same_name(names[i], column->name.last())) continue;
    if (found && !same(values[*found], values[i])) {
      throw Error(209, "Ambiguous column name '{}'.", names[i]).at(item.position);
    }
    found = i;
  }
  return found;
}

Rel sorted_and_limited(Binder& binder, const Scope& scope, Rel rows,
                       std::vector<plan::SortKey> order, const std::optional<syntax::Top>& top,
                       const syntax::ExpressionPtr& offset, const syntax::ExpressionPtr& fetch) {
  if (top && offset) {
    throw Error(10741, "A TOP can not be used in the same query or sub-query as a OFFSET.");
  }
  const Expr skipped =
      offset ? row_count(binder, scope, *offset, 0, 10742) : plan::constant(0, bigint_type);
  Expr count =
      fetch ? row_count(binder, scope, *fetch, binder.context().is_tsql() ? 1 : 0, 10744) : nullptr;
  if (top) {
    count = top->percent ? percent_count(binder, scope, *top, rows)
                         : row_count(binder, scope, *top->count, 0, 1014);
  }
  if (!count && !offset) return sorted(std::move(rows), std::move(order));
  const bool ties = top && top->with_ties;
  if (!ties && skipped->constant() != nullptr && (!count || count->constant() != nullptr)) {
    return plan::relation(
        plan::Limit{sorted(std::move(rows), std::move(order)),
                    count ? std::optional(count->constant()->integer()) : std::nullopt,
                    skipped->constant()->integer()});
  }
  const Expr position = plan::operation(
      Op::subtract, bigint_type,
      {add_window(binder, rows, ties ? plan::Function::rank : plan::Function::row_number, {},
                  order),
       skipped});
  rows = plan::filtered(rows,
                        plan::condition(Op::greater, {position, plan::constant(0, bigint_type)}));
  if (count) rows = plan::filtered(rows, plan::condition(Op::less_or_equal, {position, count}));
  return sorted(std::move(rows), std::move(order));
}

std::vector<plan::SortKey> order_of(const Rel& rows) {
  using Keys = std::vector<plan::SortKey>;
  return match(
      rows->node, [](const plan::Sort& sort) { return sort.keys; },
      [](const plan::Filter& filter) { return order_of(filter.input); },
      [](const plan::Compute& compute) { return order_of(compute.input); },
      [](const plan::Limit& limit) { return order_of(limit.input); },
      [](const plan::With& with) { return order_of(with.input); },
      [](const auto&) { return Keys(); });
}

Rel within_row_limit(const Context& context, Rel rows) {
  const std::int64_t limit = context.settings.row_limit;
  return limit == 0 ? rows : plan::relation(plan::Limit{std::move(rows), limit});
}

}  // namespace kontor::bind
