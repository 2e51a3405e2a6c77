// Aggregate. Its groups come in the order of their first rows.
#include <cmath>

#include "packages/flow/comparisons.h"
#include "packages/flow/components.h"
#include "plan/meaning.h"

namespace kontor::packages::flow {
namespace {

using plan::Expr;
using plan::Function;

enum class Operation : std::uint8_t {
  group_by,
  count,
  count_all,
  count_distinct,
  sum,
  average,
  minimum,
  maximum
};

// Rounded to this many more digits than the sum has.
Kernel exact_average(int more_digits) {
  return rowwise([more_digits](Int128 sum, std::int64_t count) {
    Int128 whole = sum / count;
    Int128 rest = sum % count;
    for (int digit = 0; digit < more_digits; ++digit) {
      whole = whole * 10 + rest * 10 / count;
      rest = rest * 10 % count;
    }
    return whole + rest * 2 / count;
  });
}

class Grouping {
 public:
  Grouping(Step& step, const Flow& flow) : step_(step), flow_(flow), plan_{flow.relation} {}

  void send(const Port& output) {
    std::vector<Expr> results;
    results.reserve(output.columns.size());
    for (const Column& column : output.columns) results.push_back(result_of(column));
    const Expr first = call(Function::minimum, bigint_type, {flow_.at(Run::row_number).value});
    Flow groups{plan::relation(plan::Sort{plan::relation(plan_), {{first}}})};
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Column& column = output.columns[i];
      const bool is_ready = results[i]->type == column.type.held_as() &&
                            (!results[i]->type.is_integer() || is_taken(column));
      const Operand value =
          is_ready ? Operand{results[i], column.type}
                   : step_.convert(groups, from_sql(results[i]), column, codes::conversion);
      step_.run.put(groups, column.lineage, value);
    }
    step_.screen(groups);
    step_.send(step_.run.stored(std::move(groups)), {{&output}});
  }

 private:
  static Operation operation_of(const Column& column) {
    return static_cast<Operation>(column.settings.number("AggregationType"));
  }
  // Whether its values are among those of the input.
  static bool is_taken(const Column& column) {
    return operation_of(column) == Operation::group_by ||
           operation_of(column) >= Operation::minimum;
  }

  Expr call(Function function, const Type& type, std::vector<Expr> arguments,
            bool distinct = false) {
    plan_.calls.push_back(
        {step_.run.binder.column(type), function, std::move(arguments), distinct});
    return plan::reference(plan_.calls.back().column);
  }

  Expr sum_of(const Expr& value) {
    const Type type = value->type.is_float()
                          ? float_type
                          : Type::decimal(Type::max_precision, scale_of(value->type));
    return call(Function::sum, type, {plan::converted(value, type)});
  }

  Expr average_of(const Expr& value, const Type& wanted) {
    const Expr sum = sum_of(value);
    const Expr count = call(Function::count, bigint_type, {value});
    if (wanted.is_float() || sum->type.is_float()) {
      const Kernel divide = rowwise(
          [](double total, std::int64_t rows) { return total / static_cast<double>(rows); });
      return step_.run.call(divide, {"float-arithmetic", {static_cast<int>(plan::Op::divide)}},
                            float_type, {plan::converted(sum, float_type), count});
    }
    const int scale = std::max<int>(scale_of(wanted), sum->type.scale);
    return step_.run.call(exact_average(scale - sum->type.scale),
                          {.name = "decimal-division", .rules = {Language::spark}},
                          Type::decimal(Type::max_precision, scale), {sum, count});
  }

  Expr result_of(const Column& column) {
    const Operation operation = operation_of(column);
    if (operation == Operation::count_all) return call(Function::count, bigint_type, {});
    const Expr value = flow_.at(column.settings.get("AggregationColumnId")).value;
    const std::int64_t flags = column.settings.number("AggregationComparisonFlags");
    const std::vector<Expr> keys = keys_of(step_, value, flags, KeyUse::equality);
    switch (operation) {
      case Operation::group_by:
        for (const Expr& key : keys)
          plan_.keys.push_back({step_.run.binder.column(key->type), key, key});
        return call(Function::minimum, value->type, {value, flow_.at(Run::row_number).value});
      case Operation::count: return call(Function::count, bigint_type, {value});
      case Operation::count_distinct: return call(Function::count, bigint_type, {keys[0]}, true);
      case Operation::sum: return sum_of(value);
      case Operation::average: return average_of(value, column.type.held_as());
      case Operation::minimum: return call(Function::minimum, value->type, {value});
      case Operation::maximum: return call(Function::maximum, value->type, {value});
      default: throw Error(errors::bad_package, "The column '{}' has no operation.", column.name);
    }
  }

  Step& step_;
  const Flow& flow_;
  plan::Aggregate plan_;
};

}  // namespace

void aggregate(Step& step) {
  Flow flow = step.run.numbered(step.take());
  if (step.component.outputs.size() > 1) flow = step.run.stored(std::move(flow));
  for (const Port& output : step.component.outputs) Grouping(step, flow).send(output);
}

}  // namespace kontor::packages::flow
