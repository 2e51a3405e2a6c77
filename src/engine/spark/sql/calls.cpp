#include "engine/spark/sql/calls.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.h"
#include "engine/spark/sql/shapes.h"
#include "plan/partial_groups.h"

namespace kontor::engine::spark {
namespace {

using plan::Expr;
using plan::Function;

constexpr std::int64_t most_rows = std::numeric_limits<std::int32_t>::max();

std::string_view plain_name(Function function) {
  switch (function) {
    case Function::count: return "count";
    case Function::sum: return "sum";
    case Function::minimum: return "min";
    case Function::maximum: return "max";
    case Function::sample_deviation: return "stddev_samp";
    case Function::population_deviation: return "stddev_pop";
    case Function::sample_variance: return "var_samp";
    case Function::population_variance: return "var_pop";
    case Function::sample_covariance: return "covar_samp";
    case Function::population_covariance: return "covar_pop";
    case Function::row_number: return "row_number";
    case Function::rank: return "rank";
    case Function::dense_rank: return "dense_rank";
    case Function::percent_rank: return "percent_rank";
    case Function::cumulative_distribution: return "cume_dist";
    case Function::tile: return "ntile";
    case Function::lag: return "lag";
    case Function::lead: return "lead";
    case Function::first:
    case Function::any_value:
    case Function::first_value: return "first_value";
    case Function::last:
    case Function::last_value: return "last_value";
    case Function::nth_value: return "nth_value";
    default: return {};
  }
}

class CallWriter {
 public:
  // `over` is empty, or the window's clause. `present` is empty, or a column that is NULL in a row
  // that is to be left out.
  CallWriter(const plan::Call& call, Projection& input, std::string over, const Sql& present)
      : call_(call), input_(input), over_(std::move(over)) {
    if (call.filter) filter_ = input.new_column(call.filter);
    if (!present.empty() && filter_.empty()) filter_ = present;
  }

  Sql write() {
    const std::string_view name = plain_name(call_.function);
    switch (call_.function) {
      case Function::count: return count();
      case Function::sum: {
        const bool is_wide =
            call_.column.type.id == TypeId::decimal && call_.arguments[0]->type == bigint_type;
        return applied(name, is_wide ? cast(value(), Type::decimal(20, 0)) : value());
      }
      case Function::minimum:
      case Function::maximum:
        if (call_.arguments.size() == 1) return applied(name, value());
        return applied(formatted("{}_by", name),
                       filled("@0, IF(@0 IS NULL, NULL, @1)", {value(), value(1)}));
      case Function::any_value: return applied(name, value() + ", true");
      case Function::first:
      case Function::last: return at_one_end();
      case Function::join_text: return joined_text();
      case Function::continuous_percentile:
      case Function::discrete_percentile: return percentile();
      case Function::tile: return tile();
      case Function::lag:
      case Function::lead:
      case Function::nth_value:
      case Function::first_value:
      case Function::last_value: return of_other_row();
      default: break;
    }
    std::vector<Sql> arguments;
    while (arguments.size() < call_.arguments.size()) arguments.push_back(value(arguments.size()));
    return applied(name, join(arguments, ", "));
  }

 private:
  // Spark has no FILTER over a window, where a NULL does as well.
  Sql value(std::size_t index = 0) {
    const Sql column = over_.empty() ? input_.shared_column(call_.arguments.at(index))
                                     : input_.column(call_.arguments.at(index));
    return over_.empty() || filter_.empty() ? column : choose(filter_, column);
  }

  Sql applied(std::string_view name, std::string_view arguments,
              std::string_view within = "") const {
    if (call_.distinct && !over_.empty()) throw not_on_cluster("DISTINCT over a window");
    return formatted(
        "{}({}{}){}{}", name, call_.distinct ? "DISTINCT " : "", arguments, within,
        over_.empty() && !filter_.empty() ? formatted(" FILTER (WHERE {})", filter_) : over_);
  }

  Sql count() {
    if (call_.arguments.empty()) {
      return applied("count", over_.empty() || filter_.empty() ? "1" : choose(filter_, "1"));
    }
    if (!call_.distinct || over_.empty()) return applied("count", value());
    return formatted("size(collect_set({}){})", value(), over_);
  }

  std::vector<Ordering> order() {
    return call_.order.empty() ? input_.input().order : input_.order(call_.order);
  }

  Sql at_one_end() {
    if (!over_.empty() && !filter_.empty())
      throw not_on_cluster("FILTER of first or last over a window");
    const std::vector<Ordering> keys = over_.empty() ? order() : std::vector<Ordering>();
    if (keys.empty()) return applied(plain_name(call_.function), value());
    std::vector<Sql> members;
    for (const Ordering& key : keys) {
      if (key.descending != keys[0].descending) {
        if (key.is_place) break;
        throw not_on_cluster("first or last in an order of both directions");
      }
      members.push_back(formatted("{} IS {}NULL", key.column, key.nulls_high ? "" : "NOT "));
      members.push_back(key.column);
    }
    const bool is_least = (call_.function == Function::first) != keys[0].descending;
    return applied(is_least ? "min_by" : "max_by",
                   formatted("{}, struct({})", value(), join(members, ", ")));
  }

  // The values that are not NULL. Spark's own listagg fails beside another aggregate's DISTINCT.
  Sql ordered_values() {
    const std::vector<Ordering> keys =
        call_.distinct && call_.order.empty() ? std::vector<Ordering>() : order();
    const Sql own = value();
    if (keys.empty()) return applied("collect_list", own);
    if (call_.distinct) throw not_on_cluster("joining distinct values in an order");
    std::string members = "'v', " + own;
    std::string cases;
    for (const Ordering& key : keys) {
      const std::string name = formatted("k{}", &key - keys.data());
      members += formatted(", '{0}', struct({1} IS {2}NULL, {1})", name, key.column,
                           key.nulls_high ? "" : "NOT ");
      cases += formatted("WHEN l.{0} < r.{0} THEN {1} WHEN l.{0} > r.{0} THEN {2} ", name,
                         key.descending ? 1 : -1, key.descending ? -1 : 1);
    }
    return formatted(
        "transform(array_sort({}, (l, r) -> CASE {}ELSE 0 END), s -> s.v)",
        applied("collect_list", choose(own + " IS NULL", "NULL", "named_struct(" + members + ")")),
        cases);
  }

  Sql joined_text() {
    const Expr& separator = call_.arguments[1];
    return once(ordered_values(), [&](const Sql& values) {
      return choose(formatted("size({}) > 0", values),
                    formatted("array_join({}, {})", values,
                              literal(*separator->constant(), separator->type)));
    });
  }

  // A negative fraction counts from the greatest value.
  Sql percentile() {
    const double share = call_.arguments[1]->constant()->real();
    const Sql fraction = literal(std::abs(share), float_type);
    const Sql sorted =
        formatted("sort_array({}, {})", applied("collect_list", value()), share >= 0);
    if (call_.function == Function::discrete_percentile) {
      return filled(
          "get(@0, CAST(greatest(size(@0) - floor(size(@0) - size(@0) * @1), 1) AS INT) - 1)",
          {sorted, fraction});
    }
    const Sql place = filled("((size(@0) - 1) * @1)", {sorted, fraction});
    return filled(
        "IF(@1 % 1D = 0, get(@0, CAST(@1 AS INT)), get(@0, CAST(@1 AS INT)) * (1 - @1 % 1D) + "
        "get(@0, CAST(@1 AS INT) + 1) * (@1 % 1D))",
        {sorted, place});
  }

  // Empty for NULL.
  std::optional<std::int64_t> known_count(std::size_t index) const {
    const Value* count = call_.arguments[index]->constant();
    if (const auto* failed = call_.arguments[index]->get<plan::Failure>())
      throw Error(*failed->error);
    if (count == nullptr) {
      throw not_on_cluster(formatted("{} with a number that is no constant",
                                     ascii_upper(plain_name(call_.function))));
    }
    return count->is_null() ? std::nullopt
                            : std::optional(std::clamp(count->integer(), -most_rows, most_rows));
  }

  Sql tile() const {
    const std::optional<std::int64_t> count = known_count(0);
    if (count && *count < 1) {
      throw Error(
          4116,
          "The function 'ntile' takes only a positive int or bigint expression as its input.");
    }
    return count ? applied("ntile", std::to_string(*count)) : "NULL";
  }

  Sql of_other_row() {
    Sql arguments = value();
    if (call_.arguments.size() > 1) {
      const std::optional<std::int64_t> offset = known_count(1);
      if (!offset || (call_.function == Function::nth_value && *offset < 1)) return "NULL";
      arguments += formatted(", {}", *offset);
    }
    if (call_.arguments.size() > 2) arguments += ", " + value(2);
    return applied(plain_name(call_.function), arguments,
                   call_.ignore_nulls ? " IGNORE NULLS" : "");
  }

  const plan::Call& call_;
  Projection& input_;
  std::string over_;
  Sql filter_;
};

std::string frame_bound(std::optional<std::int64_t> offset, std::string_view unbounded, bool rows) {
  if (!offset) return formatted("UNBOUNDED {}", unbounded);
  if (*offset == 0) return "CURRENT ROW";
  return formatted("{} {}", rows ? std::min(std::abs(*offset), most_rows / 2) : std::abs(*offset),
                   *offset < 0 ? "PRECEDING" : "FOLLOWING");
}

std::string over_clause(const plan::WindowCall& call, Projection& input) {
  std::vector<Sql> partition;
  partition.reserve(call.partition.size());
  for (const Expr& key : call.partition) partition.push_back(input.column(key));
  std::vector<Ordering> order = input.order(call.order);
  const Function function = call.call.function;
  const bool has_frame =
      call.frame && (function < Function::row_number || function > Function::lead);
  if (order.empty() && follows_input_order(call)) order = input.input().order;
  const bool by_distance = has_frame && !call.frame->rows && !order.empty() &&
                           (call.frame->start.value_or(0) != 0 || call.frame->end.value_or(0) != 0);
  // Spark adds the distance in the type of the value, which could overflow.
  if (by_distance && call.order[0].value->type.is_integer()) {
    order[0].column = cast(order[0].column, bigint_type);
  }
  if (order.empty() && (function >= Function::row_number && function != Function::first_value &&
                        function != Function::last_value)) {
    order.push_back({"true"});
  }
  std::string over = partition.empty() ? "" : "PARTITION BY " + join(partition, ", ");
  over += order_clause(order);
  if (has_frame && (call.frame->rows || !call.order.empty())) {
    const auto& [rows, start, end] = *call.frame;
    if (start && end && *start > *end) throw not_on_cluster("a frame that ends before it starts");
    over += formatted(" {} BETWEEN {} AND {}", rows ? "ROWS" : "RANGE",
                      frame_bound(start, "PRECEDING", rows), frame_bound(end, "FOLLOWING", rows));
  } else if (call.order.empty() && function > Function::lead) {
    over += " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
  }
  return formatted(" OVER ({})", over);
}

std::string grouping_clause(const plan::Aggregate& aggregate, std::span<const Sql> keys) {
  if (keys.empty() && aggregate.grouping_sets.size() > 1)
    throw not_on_cluster("several empty grouping sets");
  if (keys.empty()) return "";
  std::vector<std::string> sets;
  for (const std::vector<std::size_t>& set : aggregate.grouping_sets) {
    std::vector<Sql> members;
    members.reserve(set.size());
    for (const std::size_t index : set) members.push_back(keys[index]);
    sets.push_back("(" + join(members, ", ") + ")");
  }
  return formatted(" GROUP BY {}{}", join(keys, ", "),
                   sets.empty() ? "" : formatted(" GROUPING SETS ({})", join(sets, ", ")));
}

}  // namespace

Projection::Projection(Select input, ExpressionWriter& expressions, int& last_name)
    : select_(std::move(input).open()), expressions_(expressions), last_name_(last_name) {}

Sql Projection::column(const Expr& value) {
  const auto* read = value->get<plan::Reference>();
  return read != nullptr ? *named_.insert(column_name(read->column)).first : shared_column(value);
}

Sql Projection::shared_column(const Expr& value) {
  const auto found =
      std::ranges::find_if(known_, [&](const auto& known) { return same(known.first, value); });
  if (found != known_.end()) return found->second;
  return known_.emplace_back(value, new_column(value)).second;
}

Sql Projection::new_column(const Expr& value) { return new_column(expressions_.write(value)); }

Sql Projection::new_column(std::string_view value) {
  Sql name = formatted("k{}", ++last_name_);
  select_.add(value, name);
  named_.insert(name);
  return name;
}

std::vector<Ordering> Projection::order(std::span<const plan::SortKey> keys) {
  std::vector<Ordering> order;
  order.reserve(keys.size());
  for (const plan::SortKey& key : keys) {
    order.push_back({column(key.value), key.descending, key.nulls_high, false});
  }
  return order;
}

std::vector<Sql> Projection::named() const {
  std::set<Sql> names = named_;
  for (const Ordering& key : select_.order) names.insert(key.column);
  return {names.begin(), names.end()};
}

Select Projection::finish() && { return std::move(select_).open(); }

Select aggregated(const plan::Aggregate& aggregate, Projection input,
                  const std::set<plan::ColumnId>& used) {
  // Spark has no grand total of no rows, so a row is added that no aggregate sees.
  const bool has_total =
      !aggregate.keys.empty() &&
      std::ranges::any_of(aggregate.grouping_sets, [](const auto& set) { return set.empty(); });
  const Sql present = has_total ? input.new_column("true") : "";
  std::vector<Sql> keys;
  std::vector<Sql> list;
  for (const plan::GroupKey& key : aggregate.keys) {
    Sql value = keys.emplace_back(input.new_column(key.key));
    if (!used.contains(key.column.id)) continue;
    if (key.key != key.value) {
      value = formatted("first({}, true)", input.new_column(key.value));
      if (!aggregate.grouping_sets.empty()) {
        value = choose(formatted("grouping({}) = 0", keys.back()), value);
      }
    }
    list.push_back(value + " AS " + column_name(key.column.id));
  }
  for (const plan::Call& call : aggregate.calls) {
    const Sql value =
        call.function != Function::grouping ? CallWriter(call, input, "", present).write()
        : aggregate.grouping_sets.empty()
            ? "0"
            : formatted("grouping({})", keys.at(call.arguments[0]->constant()->integer()));
    list.push_back(cast(value, call.column.type) + " AS " + column_name(call.column.id));
  }
  const std::vector<Sql> columns = input.named();
  Select select = std::move(input).finish();
  select.order.clear();
  select.is_stated = false;
  select.tail = grouping_clause(aggregate, keys);
  if (has_total) {
    select.from = formatted("(SELECT {} FROM {} UNION ALL SELECT {})", join(columns, ", "),
                            select.from, join(std::vector<Sql>(columns.size(), "NULL"), ", "));
    select.tail += formatted(" HAVING count({}) > 0 OR grouping_id() = {}", present,
                             (std::uint64_t{1} << keys.size()) - 1);
  }
  select.list = list.empty() ? "count(1)" : join(list, ", ");
  return select;
}

Select with_windows(const plan::Window& window, Projection input) {
  std::vector<Sql> values;
  values.reserve(window.calls.size());
  for (const plan::WindowCall& call : window.calls) {
    values.push_back(CallWriter(call.call, input, over_clause(call, input), "").write());
  }
  Select select = std::move(input).finish();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const plan::WindowCall& call = window.calls[i];
    select.add(cast(values[i], call.call.column.type), column_name(call.call.column.id));
    select.is_stated = select.is_stated && call.partition.empty() && call.order.empty();
  }
  return select;
}

plan::Rel from_exact_groups(const plan::Aggregate& aggregate, int& last_id) {
  const auto needs_second_step = [](const plan::GroupKey& key) {
    const auto* read = key.value->get<plan::Reference>();
    const bool is_restated = read != nullptr && static_cast<int>(read->column) < 0;
    return key.key != key.value && key.value->type.is_string() && !is_restated;
  };
  const auto is_key_of_value = [](const plan::GroupKey& key) {
    return key.key == key.value ||
           (key.key->get<plan::Key>() != nullptr && key.key->arguments[0] == key.value);
  };
  if (std::ranges::none_of(aggregate.keys, needs_second_step) ||
      !std::ranges::all_of(aggregate.keys, is_key_of_value) ||
      !std::ranges::all_of(aggregate.calls, plan::follows_from_parts)) {
    return nullptr;
  }
  plan::Aggregate exact{aggregate.input};
  plan::Aggregate all = aggregate;
  for (plan::GroupKey& key : all.keys) {
    const bool is_own_key = key.key == key.value;
    exact.keys.push_back({plan::added_column(key.value->type, last_id), key.value, key.value});
    key.value = plan::reference(exact.keys.back().column);
    key.key = is_own_key ? key.value : plan::key(key.value, key.key->get<plan::Key>()->use);
  }
  return plan::from_finer_groups(std::move(all), std::move(exact), last_id);
}

}  // namespace kontor::engine::spark
