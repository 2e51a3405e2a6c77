#include "bind/aggregates.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "bind/aggregate_site.h"
#include "bind/coercion.h"
#include "bind/expressions.h"
#include "bind/grouping.h"
#include "bind/operators.h"
#include "bind/windows.h"
#include "plan/meaning.h"

namespace kontor::bind {
namespace {

using plan::Expr;
using plan::Function;
using plan::Op;

Error invalid_operand(const Site& site) {
  return {8117, "Operand data type {} is invalid for {} operator.",
          is_null_literal(site.arguments[0]) ? "NULL" : name_of(site.arguments[0]->type.id),
          ascii_lower(site.name)};
}

const Type& number(const Site& site) {
  if (!site.arguments[0]->type.is_number() || is_null_literal(site.arguments[0]))
    throw invalid_operand(site);
  return site.arguments[0]->type;
}

Expr count(const Site& site) {
  std::vector<Expr> counted = site.arguments;
  if (site.written.distinct) counted[0] = plan::key(counted[0], KeyUse::equality);
  return site.emit(Function::count, site.name == "COUNT" ? int_type : bigint_type, counted);
}

Expr sum(const Site& site) {
  const Type& type = number(site);
  const Type total = type.id == TypeId::decimal ? Type::decimal(Type::max_precision, type.scale)
                     : type.is_money()          ? Type::of(TypeId::money)
                     : type.is_float()          ? float_type
                     : type == bigint_type      ? bigint_type
                                                : int_type;
  const Expr result = site.emit(Function::sum, total, site.arguments);
  // An engine's sum of floats goes to infinity, which an addition then reports.
  return type.is_float() ? plan::operation(Op::add, total, {result, plan::constant(0.0, total)})
                         : result;
}

Expr average(const Site& site) {
  const Expr total = sum(site);
  const Expr rows = site.emit(Function::count, bigint_type, site.arguments);
  const bool decimal = total->type.id == TypeId::decimal;
  // With no rows the total is NULL, so nothing is divided by zero.
  return plan::operation(
      Op::divide,
      decimal ? Type::decimal(Type::max_precision, std::max<int>(total->type.scale, 6))
              : total->type,
      {total, plan::converted(rows, decimal ? decimal_type_of(rows) : total->type)});
}

template <Function function>
Expr extreme(const Site& site) {
  const Expr& value = site.arguments[0];
  if (value->type == bit_type || is_null_literal(value)) throw invalid_operand(site);
  std::vector<Expr> inputs{value};
  if (needs_key(value->type)) inputs.push_back(plan::key(value, KeyUse::order));
  return site.emit(function, value->type, std::move(inputs));
}

template <Function function>
Expr statistic(const Site& site) {
  number(site);
  return site.emit(function, float_type, {site.as(0, float_type)});
}

Expr join_text(const Site& site) {
  const Context& context = site.binder.context();
  const Expr value =
      site.arguments[0]->type.is_text() ? site.arguments[0] : site.as(0, Type::nvarchar(4000));
  const Expr separator = as_text(context, site.arguments[1]);
  if (separator->constant() == nullptr) {
    throw Error(8733, "Separator parameter for STRING_AGG must be a string literal or variable.");
  }
  std::vector<plan::SortKey> order;
  for (std::size_t i = 0; i < site.ordered_by.size(); ++i) {
    if (site.ordered_by[i]->constant() != nullptr) continue;
    order.push_back(
        {plan::key(site.ordered_by[i], KeyUse::order), site.written.within_group[i].descending});
  }
  Expr joined = site.emit(
      Function::join_text, varying(value->type, Type::unlimited),
      {value, separator->constant()->is_null() ? plan::constant("", separator->type) : separator},
      std::move(order));
  if (value->type.length == Type::unlimited) return joined;
  const Type type = varying(value->type, 8000);
  const Kernel bounded = rowwise([type](std::string_view text) {
    if (utf16_length(text) <= static_cast<std::size_t>(type.length)) return text;
    throw Error(9829,
                "STRING_AGG aggregation result exceeded the limit of 8000 bytes. Use LOB types to "
                "avoid result truncation.");
  });
  return plan::meant_call({site.name, bounded}, {"bounded-text"}, type, {joined});
}

template <Function function>
Expr percentile(const Site& site) {
  if (site.ordered_by.size() != 1) {
    throw Error(10751, "The function '{}' takes WITHIN GROUP with one expression.", site.name);
  }
  const Expr fraction = site.as(0, float_type);
  const Value* given = fraction->constant();
  if (given == nullptr || given->is_null() || given->real() < 0 || given->real() > 1) {
    throw Error(8727, "Input parameter of {} must be a constant from 0 to 1.", site.name);
  }
  Expr value = site.ordered_by[0];
  if (function == Function::continuous_percentile) {
    value = coerce(site.binder.context(), value, float_type);
  }
  if (needs_key(value->type)) throw unsupported(site.name + " of " + name_of(value->type));
  double share = given->real();
  if (site.written.within_group[0].descending) share = share == 0 ? 1 : -share;
  return site.emit(function, value->type, {value, plan::constant(share, float_type)});
}

Expr grouping_flags(const Site& site) {
  if (site.name == "GROUPING") return site.grouping->is_rolled_up(site.arguments[0]);
  const Context& context = site.binder.context();
  Expr flags = plan::constant(0, int_type);
  for (const Expr& argument : site.arguments) {
    flags = calculate(context, Op::add,
                      calculate(context, Op::multiply, flags, plan::constant(2, int_type)),
                      site.grouping->is_rolled_up(argument));
  }
  return flags;
}

template <Function function>
Expr rank(const Site& site) {
  return site.emit(function, bigint_type);
}

template <Function function>
Expr distribution(const Site& site) {
  return site.emit(function, float_type);
}

Expr tile(const Site& site) {
  return site.emit(Function::tile, bigint_type, {site.as(0, bigint_type)});
}

template <Function function>
Expr neighbour(const Site& site) {
  const Type& type = site.arguments[0]->type;
  std::vector<Expr> inputs{site.arguments[0]};
  if (site.arguments.size() > 1) {
    const Expr offset = site.as(1, bigint_type);
    const Error negative(8730, "Offset parameter for Lag and Lead functions cannot be negative.");
    inputs.push_back(choice(plan::condition(Op::less, {offset, plan::constant(0, bigint_type)}),
                            plan::failure(negative, bigint_type), offset));
  }
  if (site.arguments.size() > 2) inputs.push_back(site.as(2, type));
  return site.emit(function, type, std::move(inputs));
}

enum class Use : std::uint8_t {
  // Over groups, or over a window with any clauses.
  aggregate,
  groups_only,
  // WITHIN GROUP is allowed, over groups.
  ordered_groups,
  // WITHIN GROUP is needed, over a window with no order.
  ordered_partitions,
  // A window with an order and no frame.
  ranking,
  // A window with an order.
  framed,
};

struct Definition {
  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Use use;
  Expr (*bind)(const Site& site);
  Example example;
};

constexpr auto definitions = std::to_array<Definition>({
    {"AVG", 1, 1, Use::aggregate, average, {"SELECT AVG(n) FROM t", "2"}},
    {"COUNT", 1, 1, Use::aggregate, count, {"SELECT COUNT(DISTINCT n) FROM t", "3"}},
    {"COUNT_BIG", 1, 1, Use::aggregate, count, {"SELECT COUNT_BIG(*) FROM t", "4"}},
    {"CUME_DIST",
     0,
     0,
     Use::ranking,
     distribution<Function::cumulative_distribution>,
     {"SELECT CUME_DIST() OVER (ORDER BY n) FROM t", "0.25, 0.75, 0.75, 1"}},
    {"DENSE_RANK",
     0,
     0,
     Use::ranking,
     rank<Function::dense_rank>,
     {"SELECT DENSE_RANK() OVER (ORDER BY n) FROM t", "1, 2, 2, 3"}},
    {"FIRST_VALUE",
     1,
     1,
     Use::framed,
     neighbour<Function::first_value>,
     {"SELECT FIRST_VALUE(n) OVER (ORDER BY n) FROM t", "1, 1, 1, 1"}},
    {"GROUPING",
     1,
     1,
     Use::groups_only,
     grouping_flags,
     {"SELECT GROUPING(n) FROM t GROUP BY ROLLUP (n)", "0, 0, 0, 1"}},
    {"GROUPING_ID",
     1,
     31,
     Use::groups_only,
     grouping_flags,
     {"SELECT GROUPING_ID(n) FROM t GROUP BY ROLLUP (n)", "0, 0, 0, 1"}},
    {"LAG",
     1,
     3,
     Use::ranking,
     neighbour<Function::lag>,
     {"SELECT LAG(n) OVER (ORDER BY n) FROM t", "NULL, 1, 2, 2"}},
    {"LAST_VALUE",
     1,
     1,
     Use::framed,
     neighbour<Function::last_value>,
     {"SELECT LAST_VALUE(n) OVER (ORDER BY n) FROM t", "1, 2, 2, 5"}},
    {"LEAD",
     1,
     3,
     Use::ranking,
     neighbour<Function::lead>,
     {"SELECT LEAD(n, 1, 9) OVER (ORDER BY n) FROM t", "2, 2, 5, 9"}},
    {"MAX", 1, 1, Use::aggregate, extreme<Function::maximum>, {"SELECT MAX(n) FROM t", "5"}},
    {"MIN", 1, 1, Use::aggregate, extreme<Function::minimum>, {"SELECT MIN(n) FROM t", "1"}},
    {"NTILE", 1, 1, Use::ranking, tile, {"SELECT NTILE(3) OVER (ORDER BY n) FROM t", "1, 1, 2, 3"}},
    {"PERCENTILE_CONT",
     1,
     1,
     Use::ordered_partitions,
     percentile<Function::continuous_percentile>,
     {"SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY n) OVER () FROM t",
      "1.75, 1.75, 1.75, 1.75"}},
    {"PERCENTILE_DISC",
     1,
     1,
     Use::ordered_partitions,
     percentile<Function::discrete_percentile>,
     {"SELECT PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY n) OVER () FROM t", "2, 2, 2, 2"}},
    {"PERCENT_RANK",
     0,
     0,
     Use::ranking,
     distribution<Function::percent_rank>,
     {"SELECT ROUND(PERCENT_RANK() OVER (ORDER BY n), 2) FROM t", "0, 0.33, 0.33, 1"}},
    {"RANK",
     0,
     0,
     Use::ranking,
     rank<Function::rank>,
     {"SELECT RANK() OVER (ORDER BY n) FROM t", "1, 2, 2, 4"}},
    {"ROW_NUMBER",
     0,
     0,
     Use::ranking,
     rank<Function::row_number>,
     {"SELECT ROW_NUMBER() OVER (ORDER BY n) FROM t", "1, 2, 3, 4"}},
    {"STDEV",
     1,
     1,
     Use::aggregate,
     statistic<Function::sample_deviation>,
     {"SELECT ROUND(STDEV(n), 3) FROM t", "1.732"}},
    {"STDEVP",
     1,
     1,
     Use::aggregate,
     statistic<Function::population_deviation>,
     {"SELECT ROUND(STDEVP(n), 3) FROM t", "1.5"}},
    {"STRING_AGG",
     2,
     2,
     Use::ordered_groups,
     join_text,
     {"SELECT STRING_AGG(n, '-') WITHIN GROUP (ORDER BY n DESC) FROM t", "5-2-2-1"}},
    {"SUM", 1, 1, Use::aggregate, sum, {"SELECT SUM(n) OVER (ORDER BY n) FROM t", "1, 5, 5, 10"}},
    {"VAR",
     1,
     1,
     Use::aggregate,
     statistic<Function::sample_variance>,
     {"SELECT ROUND(VAR(n), 3) FROM t", "3"}},
    {"VARP",
     1,
     1,
     Use::aggregate,
     statistic<Function::population_variance>,
     {"SELECT ROUND(VARP(n), 3) FROM t", "2.25"}},
    // Counting exactly is within any error that this function allows itself.
    {"APPROX_COUNT_DISTINCT",
     1,
     1,
     Use::groups_only,
     [](const Site& site) {
       return site.grouping->add({site.binder.column(bigint_type, false),
                                  Function::count,
                                  {plan::key(site.arguments[0], KeyUse::equality)},
                                  true});
     },
     {"SELECT APPROX_COUNT_DISTINCT(n) FROM t", "3"}},
});

void check_form(const syntax::FunctionCall& call, const Definition& definition) {
  const std::string_view name = definition.name;
  const Use use = definition.use;
  if (call.star && (!name.starts_with("COUNT") || call.distinct)) {
    throw Error(errors::syntax, "Incorrect syntax near '*'.");
  }
  if (!call.star) {
    require_arguments(name, call.arguments.size(), definition.fewest_arguments,
                      definition.most_arguments);
  }
  if (use >= Use::ordered_partitions && !call.over) {
    throw Error(10753, "The function '{}' must have an OVER clause.", name);
  }
  if ((use == Use::groups_only || use == Use::ordered_groups) && call.over) {
    throw Error(4113, "The function '{}' is not a valid windowing function.", name);
  }
  if (!call.within_group.empty() && use != Use::ordered_groups && use != Use::ordered_partitions) {
    throw Error(10757, "The function '{}' may not have a WITHIN GROUP clause.", name);
  }
  if (call.distinct && (call.over || use != Use::aggregate)) {
    throw Error(10759, "Use of DISTINCT is not allowed with the OVER clause or with '{}'.", name);
  }
  if (call.ignore_nulls && use != Use::framed && name != "LAG" && name != "LEAD") {
    throw Error(16208, "The function '{}' does not support IGNORE NULLS or RESPECT NULLS.", name);
  }
}

void check_window(const syntax::Window& window, const Definition& definition) {
  const Use use = definition.use;
  if (use >= Use::ranking && window.order_by.empty()) {
    throw Error(4112, "The function '{}' must have an OVER clause with ORDER BY.", definition.name);
  }
  if (use == Use::ordered_partitions && !window.order_by.empty()) {
    throw Error(10758, "The function '{}' may not have ORDER BY in its OVER clause.",
                definition.name);
  }
  if (use == Use::ranking && window.frame) {
    throw Error(10752, "The function '{}' may not have a window frame.", definition.name);
  }
}

}  // namespace

Expr bind_aggregate(Binder& binder, const Scope& scope, const syntax::FunctionCall& call,
                    const std::string& name) {
  const auto* definition = std::ranges::find(definitions, name, &Definition::name);
  if (definition == definitions.end()) return nullptr;
  check_form(call, *definition);

  const Site site(binder, scope, call, name);
  if (call.over) check_window(complete_window(scope, *call.over), *definition);
  return definition->bind(site);
}

std::vector<std::string> aggregate_names() {
  std::vector<std::string> names;
  names.reserve(definitions.size());
  for (const Definition& definition : definitions) names.emplace_back(definition.name);
  return names;
}

std::vector<NamedExample> aggregate_examples() {
  std::vector<NamedExample> examples;
  examples.reserve(definitions.size());
  for (const Definition& definition : definitions)
    examples.push_back({definition.name, definition.example});
  return examples;
}

}  // namespace kontor::bind
