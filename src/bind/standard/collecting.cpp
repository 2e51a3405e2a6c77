#include "bind/standard/collecting.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <utility>

#include "bind/operators.h"
#include "bind/standard/arithmetic.h"
#include "bind/standard/functions/call.h"
#include "plan/meaning.h"
#include "types/comparison.h"
#include "types/hex.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;

// `finish` is given the values that are not NULL, of which there is at least one.
Expr from_values(const Site& site, const Expr& value, const Type& result,
                 const std::function<Value(Row)>& finish) {
  const Expr all = collected(site, value, false);
  return Call(site.binder, site.name, site.arguments)
      .values(result, {all}, [type = all->type, finish](const Row& row) {
        return finish(members_of(row[0], type));
      });
}

Site unordered(Site site) {
  site.ordered_by.clear();
  site.input_order = {};
  return site;
}

void sort_values(Row& values, const Type& type) {
  std::ranges::sort(values,
                    [&](const Value& a, const Value& b) { return compare(a, b, type) < 0; });
}

Value between_ranks(const Row& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const double lower = std::floor(place);
  const double low = sorted[static_cast<std::size_t>(lower)].real();
  const double high = sorted[static_cast<std::size_t>(std::ceil(place))].real();
  return low == high ? low : (lower + 1 - place) * low + (place - lower) * high;
}

Value at_rank(const Row& sorted, double fraction) {
  return sorted[static_cast<std::size_t>(
                    std::max(std::ceil(fraction * static_cast<double>(sorted.size())), 1.0)) -
                1];
}

}  // namespace

std::vector<plan::SortKey> order_for(const Site& site) {
  std::vector<plan::SortKey> order;
  for (std::size_t i = 0; i < site.ordered_by.size(); ++i) {
    const syntax::OrderItem& item = site.written.within_group[i];
    if (site.ordered_by[i]->constant() == nullptr)
      order.push_back(
          {plan::key(site.ordered_by[i], KeyUse::order), item.descending, item.nulls_high});
  }
  if (site.ordered_by.empty() && site.grouping != nullptr)
    order.assign(site.input_order.begin(), site.input_order.end());
  return order;
}

// The engine joins the packed members as text, which every engine can do.
Expr collected(const Site& site, const Expr& value, bool keeps_nulls) {
  const Type array = Type::array_of(member_type(value->type));
  const Kernel encode = valuewise(
      [type = array.at(0)](const Row& row) {
        std::string bytes;
        append_member(bytes, row[0], type);
        return to_hex(bytes);
      },
      !keeps_nulls);
  Site joining = site;
  const std::vector<plan::SortKey> order = order_for(site);
  joining.distinct = site.distinct && order.empty();
  const Expr joined =
      joining.emit(plan::Function::join_text, string_type,
                   {plan::meant_call({keeps_nulls ? "MEMBER OR NULL" : "MEMBER", encode},
                                     {"collected-value", {keeps_nulls}}, string_type, {value}),
                    plan::constant("", string_type)},
                   order);
  const Expr all = plan::meant_call(
      {"MEMBERS", rowwise([](Text digits) { return from_hex(digits).value() + end_of_members; })},
      {"collected-values"}, array, {joined});
  return site.distinct && !joining.distinct ? call_function(site.binder, "ARRAY_DISTINCT", {all})
                                            : all;
}

Expr collect_list(const Site& site) {
  Site own = site;
  own.distinct = site.distinct || site.name == "COLLECT_SET";
  const bool spark = site.binder.context().settings.rules.is_spark();
  Expr all = collected(own, site.arguments[0], !spark);
  // PostgreSQL sorts the values to find the distinct ones, and scripts have come to rely on that.
  if (own.distinct && site.ordered_by.empty())
    all = call_function(site.binder, "ARRAY_SORT", {all});
  return spark ? plan::operation(plan::Op::coalesce, all->type,
                                 {all, plan::constant(packed({}, all->type), all->type)})
               : all;
}

Expr join_texts(const Site& site) {
  const bool separator_first = site.name == "WM_CONCAT";
  if (site.arguments[separator_first ? 1 : 0]->type.is_binary())
    throw unsupported("joining binary values");
  const Expr value = site.as(separator_first ? 1 : 0, string_type);
  Expr separator = site.arguments.size() > 1 ? site.as(separator_first ? 0 : 1, string_type)
                                             : plan::constant("", string_type);
  if (separator->constant() == nullptr) throw unsupported("a separator that is not constant");
  if (separator->constant()->is_null()) separator = plan::constant("", string_type);
  if (!site.distinct)
    return site.emit(plan::Function::join_text, string_type, {value, separator}, order_for(site));
  Expr all = collected(site, value, false);
  if (site.ordered_by.empty()) all = call_function(site.binder, "ARRAY_SORT", {all});
  return call_function(site.binder, "ARRAY_TO_STRING", {all, separator});
}

Expr collect_json(const Site& site) {
  return call_function(site.binder, site.name == "JSON_AGG" ? "TO_JSON" : "TO_JSONB",
                       {collected(site, site.arguments[0], true)});
}

// An exact percentile is within any error that the approximate ones allow themselves.
Expr percentile(const Site& site) {
  const Context& context = site.binder.context();
  const bool ordered = site.name == "PERCENTILE_CONT" || site.name == "PERCENTILE_DISC";
  if (site.ordered_by.size() != (ordered ? 1U : 0U))
    throw Error(10751, "The function '{}' takes {}.", site.name,
                ordered ? "WITHIN GROUP with one expression" : "no WITHIN GROUP");
  if (site.name == "PERCENTILE" && site.arguments.size() == 3)
    throw unsupported("percentile with frequencies");
  const bool exact =
      site.name == "PERCENTILE" || site.name == "MEDIAN" || site.name == "PERCENTILE_CONT";
  Expr value = ordered ? site.ordered_by[0] : site.arguments[0];
  if (value->type.id == TypeId::interval) throw unsupported("percentiles of intervals");
  if (exact || (context.settings.rules.is_spark() && (ordered || value->type.is_text())))
    value = standard::coerce(context, value, float_type);

  Expr given =
      site.name == "MEDIAN" ? plan::constant(0.5, float_type) : site.arguments[ordered ? 0 : 1];
  const bool several = given->type.id == TypeId::array;
  given = standard::coerce(context, given, several ? Type::array_of(float_type) : float_type);
  const Value* known = given->constant();
  const Row fractions = known == nullptr || known->is_null() ? Row(1)
                        : several                            ? members_of(*known, given->type)
                                                             : Row{*known};
  if (std::ranges::any_of(fractions, [](const Value& f) {
        return f.is_null() || std::isnan(f.real()) || f.real() < 0 || f.real() > 1;
      }))
    throw bad_argument("The fraction of {} must be a constant from 0 to 1.", site.name);

  const Type type = member_type(value->type);
  const Type result = several ? Type::array_of(type) : type;
  return from_values(
      unordered(site), value, result,
      [=, descending = ordered && site.written.within_group[0].descending](Row values) {
        sort_values(values, type);
        if (descending) std::ranges::reverse(values);
        Row found;
        for (const Value& fraction : fractions)
          found.push_back((exact ? between_ranks : at_rank)(values, fraction.real()));
        return several ? Value(packed(found, result)) : found[0];
      });
}

// Of several that are equally frequent it gives the first in order.
Expr most_frequent(const Site& site) {
  if (site.arguments.empty() == site.ordered_by.empty())
    throw bad_argument("mode takes either an argument or WITHIN GROUP.");
  const Expr value = site.arguments.empty() ? site.ordered_by[0] : site.arguments[0];
  const Type type = member_type(value->type);
  const bool descending = site.arguments.empty() && site.written.within_group[0].descending;
  return from_values(unordered(site), value, type, [=](Row values) {
    sort_values(values, type);
    if (descending) std::ranges::reverse(values);
    std::size_t best = 0;
    for (std::size_t start = 0, end = 0, longest = 0; start < values.size(); start = end) {
      while (end < values.size() && values[end] == values[start]) ++end;
      if (end - start > longest) std::tie(best, longest) = std::pair(start, end - start);
    }
    return values[best];
  });
}

Expr combine_bits(const Site& site) {
  const Expr value = site.arguments[0]->type.is_integer()
                         ? site.arguments[0]
                         : throw mismatch(site.binder.context(), site.name, site.arguments);
  return from_values(unordered(site), value, value->type, [name = site.name](const Row& values) {
    Int128 bits = values[0].exact();
    for (const Value& next : std::span(values).subspan(1))
      bits = name == "BIT_AND"  ? bits & next.exact()
             : name == "BIT_OR" ? bits | next.exact()
                                : bits ^ next.exact();
    return bits;
  });
}

// Spark's own updates of the central moments, so that the digits agree.
Expr shape_of_values(const Site& site) {
  return from_values(
      unordered(site), site.as(0, float_type), float_type,
      [is_skewness = site.name == "SKEWNESS"](const Row& values) -> Value {
        double count = 0;
        double mean = 0;
        double second = 0;
        double third = 0;
        double fourth = 0;
        for (const Value& value : values) {
          const double delta = value.real() - mean;
          const double share = delta / ++count;
          mean += share;
          second += delta * (delta - share);
          third = third - 3 * share * second + delta * (delta * delta - share * share);
          fourth = fourth - 4 * share * third - 6 * (share * share) * second +
                   delta * (delta * (delta * delta) - share * (share * share));
        }
        if (second == 0) return {};
        return is_skewness ? std::sqrt(count) * third / std::sqrt(second * second * second)
                           : count * fourth / (second * second) - 3;
      });
}

}  // namespace kontor::bind::standard
