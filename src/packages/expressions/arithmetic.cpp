#include <cmath>

#include "packages/expressions/operators.h"
#include "packages/expressions/promotion.h"
#include "packages/values/numerals.h"
#include "types/wide_arithmetic.h"

namespace kontor::packages::expressions {
namespace {

constexpr std::string_view by_zero = "The divisor is zero";

std::optional<Int128> integer_result(char symbol, Int128 a, Int128 b) {
  Int128 product = 0;
  switch (symbol) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return __builtin_mul_overflow(a, b, &product) ? std::nullopt : std::optional(product);
    case '/': return b < 0 ? -divide_truncating(a, -b) : divide_truncating(a, b);
    case '%': return a - divide_truncating(a, magnitude(b)) * magnitude(b);
    case '&': return a & b;
    case '|': return a | b;
    default: return a ^ b;
  }
}

Term integer_arithmetic(char symbol, const Terms& operands, const DataType& type) {
  const bool divides = symbol == '/' || symbol == '%';
  return strict_term(
      type, operands, fallible,
      [=, range = type.range()](const Scalars& v, Frame& frame) {
        if (divides && v[1].exact == 0) return frame.fail(by_zero);
        return checked(integer_result(symbol, v[0].exact, v[1].exact), range, type, frame);
      },
      {},
      type.id == Dt::i2 || type.id == Dt::i4 || type.id == Dt::i8
          ? as_arithmetic(symbol, type.held_as(), type.held_as())
          : Restating());
}

Term real_arithmetic(char symbol, const Terms& operands, const DataType& type) {
  return strict_term(
      type, operands, fallible,
      [=](const Scalars& v, Frame& frame) {
        const double a = v[0].real;
        const double b = v[1].real;
        if (symbol == '/' && b == 0) return frame.fail(by_zero);
        return checked(symbol == '+'   ? a + b
                       : symbol == '-' ? a - b
                       : symbol == '*' ? a * b
                                       : a / b,
                       type, frame);
      },
      {}, as_arithmetic(symbol, type.held_as(), type.held_as()));
}

// SQL Server's rules, which the types that the designer stores in packages agree with.
DataType numeric_result(char symbol, const DataType& a, const DataType& b) {
  const int a_whole = a.precision - a.scale;
  const int b_whole = b.precision - b.scale;
  if (symbol == '*') return numeric_of(a_whole + b_whole + 1, a.scale + b.scale, 6);
  if (symbol == '/')
    return numeric_of(a_whole + b.scale, std::max(6, a.scale + b.precision + 1), 6);
  const int whole = std::max(a_whole, b_whole);
  const int scale = std::max(a.scale, b.scale);
  return numeric_of(whole + scale < Type::max_precision ? whole + 1 : whole, scale);
}

std::optional<Int128> decimal_result(char symbol, Decimal a, Decimal b, int scale) {
  const bool small = fits_64_bits(a.digits) && fits_64_bits(b.digits);
  if (small && symbol == '*' && scale == a.scale + b.scale) return a.digits * b.digits;
  if (small && (symbol == '+' || symbol == '-') && scale <= 18 &&
      scale >= std::max(a.scale, b.scale)) {
    return integer_result(symbol, a.digits * powers_of_ten[scale - a.scale],
                          b.digits * powers_of_ten[scale - b.scale]);
  }
  return compute_wide(symbol == '+'   ? Arithmetic::add
                      : symbol == '-' ? Arithmetic::subtract
                      : symbol == '*' ? Arithmetic::multiply
                                      : Arithmetic::divide,
                      a, b, scale);
}

Term decimal_arithmetic(char symbol, const Term& left, const Term& right) {
  const DataType a = as_numeric(left->type);
  const DataType b = as_numeric(right->type);
  const bool money = left->type.id == Dt::cy && right->type.id == Dt::cy;
  const DataType type = money ? left->type : numeric_result(symbol, a, b);
  const int scale = scale_of(type.held_as());
  return strict_term(
      type, {left, right}, fallible,
      [=, range = type.range()](const Scalars& v, Frame& frame) {
        if (symbol == '/' && v[1].exact == 0) return frame.fail(by_zero);
        const Decimal x{v[0].exact, a.scale};
        const Decimal y{v[1].exact, b.scale};
        return checked(money && symbol == '/' ? rounded_quotient(x, y, scale)
                                              : decimal_result(symbol, x, y, scale),
                       range, type, frame);
      },
      {}, money ? Restating() : as_arithmetic(symbol, a.held_as(), b.held_as()));
}

}  // namespace

Scalar checked(std::optional<Int128> exact, const ExactRange& range, const DataType& type,
               Frame& frame) {
  return exact && range.contains(*exact) ? Scalar{*exact} : frame.overflow(type);
}

Scalar checked(double real, const DataType& type, Frame& frame) {
  if (type.id == Dt::r4) real = static_cast<float>(real);
  return std::isfinite(real) ? Scalar{.real = real} : frame.overflow(type);
}

Term bind_arithmetic(char symbol, const Term& left, const Term& right, const Setting& setting) {
  const DataType type = *common_type(left->type, right->type);
  if (type.is_integer()) return integer_arithmetic(symbol, {left, right}, type);
  if (std::string_view("+-*/").find(symbol) == std::string_view::npos) {
    throw mistyped("The operator {} needs integers, not {} and {}", symbol, left->type.name(),
                   right->type.name());
  }
  if (!type.is_real()) return decimal_arithmetic(symbol, left, right);
  return real_arithmetic(symbol, {cast(left, type, setting), cast(right, type, setting)}, type);
}

}  // namespace kontor::packages::expressions
