#include "bind/standard/arithmetic.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bind/coercion.h"
#include "bind/standard/date_arithmetic.h"
#include "bind/standard/typing.h"
#include "plan/meaning.h"
#include "types/digits.h"
#include "types/exact.h"
#include "types/type_errors.h"
#include "types/wide_arithmetic.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;
using plan::Op;

std::string symbol_of(Op op) {
  return formatted("The operator {}", "+-*/%&|^"[static_cast<int>(op) - static_cast<int>(Op::add)]);
}

Expr computed(const Context& context, std::string_view name, Kernel kernel, const Type& type,
              std::vector<Expr> operands) {
  const bool strict = context.settings.rules.strict;
  return plan::meant_call(
      {formatted("{} {}", name, strict),
       strict ? std::move(kernel) : null_on_error(std::move(kernel))},
      {.name = std::string(name), .rules = context.settings.rules, .gives_null = !strict}, type,
      std::move(operands));
}

// The plan's own operation, which gives NULL in place of its error under Spark's older rules.
Expr checked(const Context& context, Op op, const Type& type, const Expr& left, const Expr& right) {
  if (context.settings.rules.strict) return plan::operation(op, type, {left, right});
  const auto operation = static_cast<Arithmetic>(static_cast<int>(op) - static_cast<int>(Op::add));
  return plan::with_meaning(
      computed(context, symbol_of(op), arithmetic(operation, left->type, right->type, type), type,
               {left, right}),
      [&](plan::Meaning& meaning) {
        meaning.name = "arithmetic";
        meaning.parameters = {static_cast<int>(op)};
      });
}

Expr wrapping(Op op, const Type& type, const Expr& left, const Expr& right) {
  const int spare = std::countl_zero(static_cast<std::uint64_t>(range_of(type).greatest)) - 1;
  const Kernel kernel = rowwise([op, spare](std::uint64_t a, std::uint64_t b) {
    const std::uint64_t bits = op == Op::add ? a + b : op == Op::subtract ? a - b : a * b;
    return static_cast<std::int64_t>(bits << spare) >> spare;
  });
  return plan::meant_call({symbol_of(op), kernel}, {"wrapping-arithmetic", {static_cast<int>(op)}},
                          type, {left, right});
}

// Spark's floats go on to infinity.
Expr unbounded(const Context& context, Op op, const Type& type, const Expr& left,
               const Expr& right) {
  const Kernel kernel = rowwise(
      [op, strict = context.settings.rules.strict](double a, double b) -> std::optional<double> {
        if (op >= Op::divide && b == 0)
          return strict ? throw division_by_zero_error() : std::nullopt;
        return op == Op::add        ? a + b
               : op == Op::subtract ? a - b
               : op == Op::multiply ? a * b
               : op == Op::divide   ? a / b
                                    : std::fmod(a, b);
      });
  return plan::meant_call(
      {formatted("{} {}", symbol_of(op), context.settings.rules.strict), kernel},
      {"float-arithmetic", {static_cast<int>(op)}, context.settings.rules}, type, {left, right});
}

Type decimal_result(const ValueRules& rules, Op op, const Type& left, const Type& right) {
  const int left_whole = left.precision - left.scale;
  const int right_whole = right.precision - right.scale;
  int scale = std::max(left.scale, right.scale);
  int whole =
      op == Op::modulo ? std::min(left_whole, right_whole) : std::max(left_whole, right_whole) + 1;
  if (op == Op::multiply)
    std::tie(whole, scale) = std::pair(left_whole + right_whole + 1, left.scale + right.scale);
  if (op == Op::divide)
    std::tie(whole, scale) =
        std::pair(left_whole + right.scale, std::max(6, left.scale + right.precision + 1));
  if (whole + scale <= Type::max_precision) return Type::decimal(whole + scale, scale);
  const int least_scale = rules.is_spark() ? 6 : postgres_quotient_type.scale;
  return Type::decimal(Type::max_precision,
                       std::max(Type::max_precision - whole, std::min(scale, least_scale)));
}

// At least sixteen digits, counted as PostgreSQL counts them: in groups of four.
int postgres_scale(Decimal left, Decimal right) {
  const auto leading = [](Decimal number) {
    const Digits digits = Digits::of_exact(number.digits, number.scale);
    const int weight =
        number.digits == 0 ? 0 : static_cast<int>(divide_flooring(digits.point - 1, 4));
    return std::pair(weight, std::string{digits.at(4 * weight + 3), digits.at(4 * weight + 2),
                                         digits.at(4 * weight + 1), digits.at(4 * weight)});
  };
  const auto [left_weight, left_group] = leading(left);
  const auto [right_weight, right_group] = leading(right);
  return std::max({16 - 4 * (left_weight - right_weight - (left_group <= right_group ? 1 : 0)),
                   left.scale, right.scale});
}

Expr calculate_decimal(const Context& context, Op op, Expr left, Expr right) {
  for (Expr* operand : {&left, &right}) {
    const bool is_long = (*operand)->type == bigint_type && (*operand)->constant() == nullptr;
    *operand = standard::cast(context, *operand,
                              is_long ? Type::decimal(20, 0) : decimal_type_of(*operand));
  }
  const ValueRules& rules = context.settings.rules;
  const Type type = decimal_result(rules, op, left->type, right->type);
  if (op == Op::divide)
    return decimal_quotient(context, left, right, rules.is_spark() ? type : postgres_quotient_type);
  const bool cannot_fail = op != Op::modulo && type.precision < Type::max_precision;
  return cannot_fail ? plan::operation(op, type, {left, right})
                     : checked(context, op, type, left, right);
}

// Text and NULL take a type from the other operand.
Expr beside(const Context& context, const Expr& operand, const Expr& other) {
  if (operand->type == nothing_type)
    return plan::constant({}, other->type.is_number() ? other->type : float_type);
  if (!operand->type.is_text()) return operand;
  const bool typed = other->type.is_number() && context.settings.rules.strict;
  return typed ? standard::coerce(context, operand,
                                  standard::common_type(context, std::array{operand, other}))
               : as_number(context, operand);
}

}  // namespace

Expr as_number(const Context& context, const Expr& operand) {
  return operand->type.is_number() ? operand : standard::coerce(context, operand, float_type);
}

Expr decimal_quotient(const Context& context, const Expr& left, const Expr& right,
                      const Type& result) {
  const Kernel kernel =
      rowwise([a = left->type.scale, b = right->type.scale, result,
               postgres = context.settings.rules.is_postgres()](Int128 dividend, Int128 divisor) {
        if (divisor == 0) throw division_by_zero_error();
        const int scale =
            postgres ? std::min<int>(postgres_scale({dividend, a}, {divisor, b}), result.scale)
                     : result.scale;
        const std::optional<Int128> quotient = rounded_quotient({dividend, a}, {divisor, b}, scale);
        if (!quotient ||
            magnitude(*quotient) >= powers_of_ten.at(result.precision - result.scale + scale))
          throw overflow_error(result.id);
        return *quotient * powers_of_ten.at(result.scale - scale);
      });
  return computed(context, "decimal-division", kernel, result, {left, right});
}

Expr calculate(const Context& context, Op op, const Expr& written_left, const Expr& written_right) {
  if (Expr moment = calculate_with_dates(context, op, written_left, written_right)) return moment;
  const ValueRules& rules = context.settings.rules;
  const auto is_operand = [](const Expr& e) {
    return e->type.is_number() || e->type.is_text() || e->type == nothing_type;
  };
  if (!is_operand(written_left) || !is_operand(written_right))
    throw mismatch(context, symbol_of(op), std::array{written_left, written_right});
  const Expr left = beside(context, written_left, written_right);
  const Expr right = beside(context, written_right, written_left);
  Type type = wider_number(context, left->type, right->type);
  if (op >= Op::bit_and && !type.is_integer())
    throw mismatch(context, symbol_of(op), std::array{left, right});
  if (type.id == TypeId::decimal) return calculate_decimal(context, op, left, right);
  if (op == Op::divide && rules.is_spark()) type = float_type;
  const Expr a = standard::cast(context, left, type);
  const Expr b = standard::cast(context, right, type);
  if (op >= Op::bit_and) return plan::operation(op, type, {a, b});
  if (type.is_float() && rules.is_spark()) return unbounded(context, op, type, a, b);
  return !rules.strict && op < Op::divide ? wrapping(op, type, a, b)
                                          : checked(context, op, type, a, b);
}

Expr negated(const Context& context, const Expr& operand) {
  if (operand->type.id == TypeId::interval)
    return standard::cast(
        context, standard::calculate(context, Op::multiply, operand, plan::constant(-1, int_type)),
        operand->type);
  const Expr number = as_number(context, operand);
  const Type& type = number->type;
  if (type.is_float())
    return plan::meant_call({"NEGATED", rowwise([](double real) { return -real; })}, {"negation"},
                            type, {number});
  const Expr zero = plan::constant(0, type);
  return type.is_integer() ? standard::calculate(context, Op::subtract, zero, number)
                           : plan::operation(Op::subtract, type, {zero, number});
}

Expr whole_quotient(const Context& context, const Expr& left, const Expr& right) {
  std::vector<Expr> operands;
  for (const Expr& operand : {left, right}) {
    if (operand->type.is_float()) throw mismatch(context, "DIV", std::array{left, right});
    operands.push_back(operand->type.id == TypeId::decimal
                           ? operand
                           : standard::coerce(context, operand, bigint_type));
  }
  const Kernel kernel = rowwise(
      [a = operands[0]->type.scale, b = operands[1]->type.scale](Int128 dividend, Int128 divisor) {
        if (divisor == 0) throw division_by_zero_error();
        const std::optional<Int128> quotient =
            compute_wide(Arithmetic::divide, {dividend, a}, {divisor, b}, 0);
        if (!quotient || !fits_64_bits(*quotient)) throw overflow_error(TypeId::bigint);
        return *quotient;
      });
  return computed(context, "whole-division", kernel, bigint_type, std::move(operands));
}

}  // namespace kontor::bind::standard
