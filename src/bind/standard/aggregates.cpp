#include "bind/standard/aggregates.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/expressions.h"
#include "bind/grouping.h"
#include "bind/operators.h"
#include "bind/standard/arithmetic.h"
#include "bind/standard/collecting.h"
#include "plan/meaning.h"
#include "types/comparison.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;
using plan::Op;
using Planned = plan::Function;

bool is_spark(const Site& site) { return site.binder.context().settings.rules.is_spark(); }

Expr number(const Site& site) {
  if (site.arguments[0]->type.id == TypeId::interval)
    throw unsupported("sums and averages of intervals");
  return as_number(site.binder.context(), site.arguments[0]);
}

Site only_where(Site site, const Expr& condition) {
  site.filter = site.filter ? plan::condition(Op::all, {site.filter, condition}) : condition;
  return site;
}

// An array of the one value is never NULL, so no aggregate skips it.
Expr wrapped(const Site& site, const Expr& value) {
  return call_function(site.binder, "ARRAY", {value});
}

Expr unwrapped(const Expr& array) {
  return plan::meant_call({"ONLY ELEMENT", valuewise([type = array->type](const Row& row) {
                             return members_of(row[0], type)[0];
                           })},
                          {"only-element"}, array->type.at(0), {array});
}

Expr count(const Site& site) {
  if (site.arguments.empty()) return site.emit(Planned::count, bigint_type);
  if (site.arguments.size() == 1)
    return site.emit(Planned::count, bigint_type, {plan::key(site.arguments[0], KeyUse::equality)});
  std::vector<Expr> fields;
  std::vector<Expr> missing;
  for (const Expr& value : site.arguments) {
    fields.insert(fields.end(),
                  {plan::constant("", string_type), plan::key(value, KeyUse::equality)});
    missing.push_back(is_null(value));
  }
  return only_where(site, negation(plan::condition(Op::any, missing)))
      .emit(Planned::count, bigint_type, {call_function(site.binder, "ROW", fields)});
}

Expr wide_sum(const Site& site, const Expr& value) {
  return site.emit(
      Planned::sum,
      value->type.is_float() ? float_type : Type::decimal(Type::max_precision, value->type.scale),
      {value});
}

Expr sum(const Site& site) {
  const Context& context = site.binder.context();
  const Expr value = number(site);
  const Type& type = value->type;
  const bool tries = site.name == "TRY_SUM";
  if (type.is_integer() && context.settings.rules.strict && !tries &&
      (is_spark(site) || type != bigint_type))
    return site.emit(Planned::sum, bigint_type, {value});
  Expr total = wide_sum(site, value);
  if (!is_spark(site)) return type.is_float() ? standard::cast(context, total, type) : total;
  const Type result =
      type.is_float() ? float_type
      : type.is_integer()
          ? bigint_type
          : Type::decimal(std::min(type.precision + 10, Type::max_precision), type.scale);
  return standard::cast(context, total, result, tries ? CastUse::attempt : CastUse::cast);
}

Expr average(const Site& site) {
  const Context& context = site.binder.context();
  const Expr value = number(site);
  const Type& type = value->type;
  const Expr total = wide_sum(site, value);
  const Expr rows = site.emit(Planned::count, bigint_type, {value});
  // With no rows the total is NULL, so nothing is divided by zero.
  if (type.is_float() || (type.is_integer() && is_spark(site)))
    return standard::calculate(context, Op::divide, standard::cast(context, total, float_type),
                               rows);
  const Type result = Type::decimal(std::min(type.precision + 4, Type::max_precision),
                                    std::min(type.scale + 4, Type::max_precision));
  return decimal_quotient(context, total, rows, is_spark(site) ? result : postgres_quotient_type);
}

template <Planned function>
Expr extreme(const Site& site) {
  const Expr value = site.name.starts_with('M') ? site.arguments[0] : site.as(0, bit_type);
  std::vector<Expr> inputs{value};
  if (needs_key(value->type)) inputs.push_back(plan::key(value, KeyUse::order));
  Site all = site;
  all.distinct = false;
  return all.emit(function, value->type, std::move(inputs));
}

template <Planned function>
Expr extreme_by(const Site& site) {
  const Expr value = wrapped(site, site.arguments[0]);
  return unwrapped(
      site.emit(function, value->type, {value, plan::key(site.arguments[1], KeyUse::order)}));
}

template <Planned function>
Expr statistic(const Site& site) {
  std::vector<Expr> inputs(site.arguments.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = site.as(i, float_type);
  return site.emit(function, float_type, std::move(inputs));
}

Expr correlation(const Site& site) {
  const Context& context = site.binder.context();
  const Expr x = site.as(0, float_type);
  const Expr y = site.as(1, float_type);
  const Site pairs = only_where(site, negation(plan::condition(Op::any, {is_null(x), is_null(y)})));
  const Expr spread = call_function(
      site.binder, "SQRT",
      {standard::calculate(context, Op::multiply,
                           pairs.emit(Planned::population_variance, float_type, {x}),
                           pairs.emit(Planned::population_variance, float_type, {y}))});
  return standard::calculate(
      context, Op::divide, pairs.emit(Planned::population_covariance, float_type, {x, y}),
      call_function(site.binder, "NULLIF", {spread, plan::constant(0.0, float_type)}));
}

// first(x, true) says IGNORE NULLS.
template <Planned over_groups, Planned over_frame>
Expr end_value(const Site& written) {
  Site site = written;
  const Expr value = site.arguments[0];
  if (site.arguments.size() == 2) {
    const Expr flag = site.as(1, bit_type);
    site.ignore_nulls = flag->constant() != nullptr
                            ? *flag->constant() == Value(true)
                            : throw bad_argument("The second argument of {} must be a constant.",
                                                 ascii_lower(site.name));
  }
  if (site.windows != nullptr && !site.filter) return site.emit(over_frame, value->type, {value});
  const bool skips = std::exchange(site.ignore_nulls, false) || !is_spark(site);
  return (skips ? only_where(site, negation(is_null(value))) : site)
      .emit(over_groups, value->type, {value}, order_for(site));
}

Expr grouping_flags(const Site& site) {
  if (site.grouping == nullptr) throw Error(4113, "The function '{}' takes no OVER.", site.name);
  std::vector<Expr> keys = site.arguments;
  for (const plan::GroupKey& key :
       site.arguments.empty() ? site.grouping->keys() : std::span<const plan::GroupKey>())
    keys.push_back(key.value);
  const Context& context = site.binder.context();
  Expr flags = plan::constant(0, bigint_type);
  for (const Expr& key : keys) {
    flags = plan::operation(
        Op::add, bigint_type,
        {plan::operation(Op::multiply, bigint_type, {flags, plan::constant(2, bigint_type)}),
         plan::converted(site.grouping->is_rolled_up(key), bigint_type)});
  }
  return standard::cast(context, flags,
                        !is_spark(site)           ? int_type
                        : site.name == "GROUPING" ? Type::of(TypeId::byte)
                                                  : bigint_type);
}

template <Planned function>
Expr over_window(const Site& site) {
  if (site.windows == nullptr || site.filter || site.distinct)
    throw Error(10753, "The function '{}' takes OVER, and no FILTER or DISTINCT.",
                ascii_lower(site.name));
  if (function <= Planned::dense_rank)
    return site.emit(function, is_spark(site) ? int_type : bigint_type);
  if (function <= Planned::cumulative_distribution) return site.emit(function, float_type);
  if (function == Planned::tile) return site.emit(function, int_type, {site.as(0, bigint_type)});
  std::vector<Expr> inputs{site.arguments[0]};
  if (site.arguments.size() > 1) inputs.push_back(site.as(1, bigint_type));
  if (site.arguments.size() > 2) {
    const std::vector<Expr> both =
        is_spark(site) ? std::vector{inputs[0], site.as(2, member_type(inputs[0]->type))}
                       : unified(site.binder.context(), std::array{inputs[0], site.arguments[2]});
    inputs = {standard::cast(site.binder.context(), both[0], both[1]->type), inputs[1], both[1]};
  }
  const Type type = inputs[0]->type;
  return site.emit(function, type, std::move(inputs));
}

using Aggregate = Definition<Expr (*)(const Site&)>;
using enum In;

constexpr auto aggregates = std::to_array<Aggregate>({
    {both, "COUNT", 0, many, count, "count(DISTINCT n)"},
    {spark, "COUNT_IF", 1, 1,
     [](const Site& s) {
       return only_where(s, s.as(0, bit_type)).emit(Planned::count, bigint_type);
     },
     "count_if(n > 1)"},
    // Counting exactly is within any error that this function allows itself.
    {spark, "APPROX_COUNT_DISTINCT", 1, 2,
     [](const Site& s) {
       Site exact = s;
       exact.distinct = true;
       exact.arguments.resize(1);
       return count(exact);
     },
     "approx_count_distinct(n)"},
    {both, "SUM", 1, 1, sum, "sum(n) FILTER (WHERE n > 1)"},
    {spark, "TRY_SUM", 1, 1, sum, "try_sum(9223372036854775800 + n)"},
    {both, "AVG MEAN", 1, 1, average, "round(avg(n), 1)"},
    {both, "MIN", 1, 1, extreme<Planned::minimum>, "min(n)"},
    {both, "MAX", 1, 1, extreme<Planned::maximum>, "max(n)"},
    {both, "BOOL_AND EVERY", 1, 1, extreme<Planned::minimum>, "bool_and(n > 1)"},
    {both, "BOOL_OR ANY SOME", 1, 1, extreme<Planned::maximum>, "bool_or(n > 1)"},
    {spark, "MIN_BY", 2, 2, extreme_by<Planned::minimum>, "min_by(n, -n)"},
    {spark, "MAX_BY", 2, 2, extreme_by<Planned::maximum>, "max_by(n, -n)"},
    {both, "BIT_AND BIT_OR BIT_XOR", 1, 1, combine_bits, "bit_or(n)"},
    {both, "STDDEV STDDEV_SAMP STD", 1, 1, statistic<Planned::sample_deviation>,
     "floor(stddev(n) * 1000)"},
    {both, "STDDEV_POP", 1, 1, statistic<Planned::population_deviation>,
     "floor(stddev_pop(n) * 5)"},
    {both, "VARIANCE VAR_SAMP", 1, 1, statistic<Planned::sample_variance>, "round(variance(n))"},
    {both, "VAR_POP", 1, 1, statistic<Planned::population_variance>, "round(var_pop(n) * 100)"},
    {both, "COVAR_SAMP", 2, 2, statistic<Planned::sample_covariance>, "round(covar_samp(n, -n))"},
    {both, "COVAR_POP", 2, 2, statistic<Planned::population_covariance>,
     "round(covar_pop(n, n) * 100)"},
    {both, "CORR", 2, 2, correlation, "round(corr(n, n * n) * 100)"},
    {spark, "SKEWNESS KURTOSIS", 1, 1, shape_of_values, "round(skewness(n), 3)"},
    {spark, "FIRST ANY_VALUE FIRST_VALUE", 1, 2, end_value<Planned::first, Planned::first_value>,
     "first(n)"},
    {spark, "LAST LAST_VALUE", 1, 2, end_value<Planned::last, Planned::last_value>,
     "last(nullif(n, 5), true)"},
    {postgres, "ANY_VALUE FIRST_VALUE", 1, 1, end_value<Planned::first, Planned::first_value>,
     "first_value(n) OVER (ORDER BY n DESC)"},
    {postgres, "LAST_VALUE", 1, 1, end_value<Planned::last, Planned::last_value>,
     "last_value(n) OVER (ORDER BY n)"},
    {spark, "COLLECT_LIST COLLECT_SET", 1, 1, collect_list, "sort_array(collect_set(n))"},
    {both, "ARRAY_AGG", 1, 1, collect_list, "array_agg(n)"},
    {spark, "STRING_AGG LISTAGG", 1, 2, join_texts,
     "listagg(n, '-') WITHIN GROUP (ORDER BY n DESC)"},
    {postgres, "STRING_AGG", 2, 2, join_texts, "string_agg(n::text, '-' ORDER BY n DESC)"},
    {maxcompute, "WM_CONCAT", 2, 2, join_texts, "wm_concat(',', n)"},
    {postgres, "JSON_AGG JSONB_AGG", 1, 1, collect_json, "jsonb_agg(n ORDER BY n)"},
    {spark, "MEDIAN", 1, 1, percentile, "median(n)"},
    {spark, "PERCENTILE PERCENTILE_APPROX APPROX_PERCENTILE", 2, 3, percentile,
     "percentile(n, array(0.25, 0.75))"},
    {both, "PERCENTILE_CONT PERCENTILE_DISC", 1, 1, percentile,
     "percentile_cont(0.25) WITHIN GROUP (ORDER BY n)"},
    {both, "MODE", 0, 2, most_frequent, "mode() WITHIN GROUP (ORDER BY n)"},
    {both, "GROUPING", 1, 31, grouping_flags, "grouping(n) FROM t GROUP BY ROLLUP (n) ORDER BY 1"},
    {spark, "GROUPING_ID GROUPING__ID", 0, 62, grouping_flags,
     "grouping_id() FROM t GROUP BY n WITH ROLLUP ORDER BY 1"},
    {both, "ROW_NUMBER", 0, 0, over_window<Planned::row_number>, "row_number() OVER (ORDER BY n)"},
    {both, "RANK", 0, many, over_window<Planned::rank>, "rank() OVER (ORDER BY n)"},
    {both, "DENSE_RANK", 0, many, over_window<Planned::dense_rank>,
     "dense_rank() OVER (ORDER BY n)"},
    {both, "PERCENT_RANK", 0, many, over_window<Planned::percent_rank>,
     "floor(percent_rank() OVER (ORDER BY n) * 10)"},
    {both, "CUME_DIST", 0, 0, over_window<Planned::cumulative_distribution>,
     "cume_dist() OVER (ORDER BY n)"},
    {both, "NTILE", 1, 1, over_window<Planned::tile>, "ntile(3) OVER (ORDER BY n)"},
    {both, "LAG", 1, 3, over_window<Planned::lag>, "lag(n) OVER (ORDER BY n)"},
    {both, "LEAD", 1, 3, over_window<Planned::lead>, "lead(n, 1, 9) OVER (ORDER BY n)"},
    {both, "NTH_VALUE", 2, 2, over_window<Planned::nth_value>, "nth_value(n, 2) OVER (ORDER BY n)"},
});

}  // namespace

Expr bind_aggregate(Binder& binder, const Scope& scope, const syntax::FunctionCall& call,
                    const std::string& name) {
  const Aggregate* definition =
      find_in(std::span<const Aggregate>(aggregates), binder.context().language(), name);
  if (definition == nullptr) return nullptr;
  if (call.star != (name == "COUNT" && call.arguments.empty()))
    throw Error(errors::syntax, "Only count takes *, and it needs that or a value.");
  require_arguments(ascii_lower(name), call.arguments.size(), definition->fewest_arguments,
                    definition->most_arguments);
  const Site site(binder, scope, call, name);
  if (site.ignore_nulls && name.find("FIRST") == std::string::npos &&
      name.find("LAST") == std::string::npos && !name.ends_with("VALUE") && name != "LAG" &&
      name != "LEAD") {
    throw Error(16208, "The function '{}' does not take IGNORE NULLS.", ascii_lower(name));
  }
  return definition->bind(site);
}

void list_aggregates(std::vector<Listed>& list) {
  for (const Aggregate& aggregate : aggregates) {
    const bool has_from = aggregate.example.find(" FROM t") != std::string_view::npos;
    list.push_back({"Aggregates and windows", aggregate.in, aggregate.names,
                    formatted("SELECT {}{}", aggregate.example, has_from ? "" : " FROM t")});
  }
}

}  // namespace kontor::bind::standard
