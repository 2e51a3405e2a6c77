#include "packages/expressions/operators.h"

#include <algorithm>

#include "packages/expressions/promotion.h"
#include "types/comparison.h"
#include "types/text_rules.h"

namespace kontor::packages::expressions {
namespace {

using plan::Expr;
using plan::Op;

constexpr DataType boolean{Dt::boolean};

Error unsuited(std::string_view symbol, const Term& left, const Term& right) {
  return mistyped("The operator {} does not take {} and {}; one of them needs a cast", symbol,
                  left->type.name(), right->type.name());
}

Term bind_unary(char symbol, const Term& operand) {
  const DataType& from = operand->type;
  if (symbol == '!' && from == boolean) {
    return strict_term(
        boolean, {operand}, {}, [](const Scalars& v, Frame&) { return Scalar{1 - v[0].exact}; },
        lowered_as(Op::negation, boolean));
  }
  if (symbol == '~' && from.is_integer()) {
    return strict_term(from, {operand}, {},
                       [ones = from.is_unsigned() ? from.range().greatest : -1](
                           const Scalars& v, Frame&) { return Scalar{v[0].exact ^ ones}; });
  }
  if (symbol == '!' || symbol == '~' || !from.is_number()) {
    throw mistyped("The operator {} does not take {}", symbol, from.name());
  }
  if (symbol == '+') return operand;
  if (from.is_real()) {
    return strict_term(from, {operand}, {},
                       [](const Scalars& v, Frame&) { return Scalar{.real = 0 - v[0].real}; });
  }
  const DataType type = from.is_unsigned() ? *common_type(from, {Dt::i1}) : from;
  return strict_term(type, {operand}, fallible,
                     [type, range = type.range()](const Scalars& v, Frame& frame) {
                       return checked(-v[0].exact, range, type, frame);
                     });
}

// The right side is not reached if the left decides.
Term bind_logic(std::string_view symbol, const Term& left, const Term& right) {
  if (left->type != boolean || right->type != boolean) throw unsuited(symbol, left, right);
  const Int128 decisive = symbol == "||" ? 1 : 0;
  const auto compute = [=](Frame& frame) {
    const Scalar a = left->compute(frame);
    if (!a.is_null && a.exact == decisive) return a;
    const Scalar b = right->compute(frame);
    return a.is_null && (b.is_null || b.exact != decisive) ? a : b;
  };
  return make_term(
      {boolean, compute}, {left, right}, lowered_as(decisive == 1 ? Op::any : Op::all, boolean),
      [=](std::size_t, std::span<const Expr> values) {
        return plan::condition(
            Op::negation,
            {plan::condition(Op::not_distinct, {values[0], plan::truth(decisive == 1)})});
      });
}

Term bind_conditional(const Terms& operands, const Setting& setting) {
  const Term& test = operands[0];
  if (test->type != boolean) {
    throw mistyped("The condition before ? is {}, not DT_BOOL", test->type.name());
  }
  auto type = common_type(operands[1]->type, operands[2]->type);
  if (!type) throw unsuited("? :", operands[1], operands[2]);
  // An empty string has no length, which otherwise means any.
  for (const std::size_t i : {1, 2}) {
    const Value* known = operands[i]->known();
    if (type->id == Dt::wstr && type->length == 0 && known != nullptr && *known == Value("")) {
      type->length = operands[3 - i]->type.length;
    }
  }
  const Term yes = cast(operands[1], *type, setting);
  const Term no = cast(operands[2], *type, setting);
  if (const Value* known = test->known(); known != nullptr && !known->is_null()) {
    return known->exact() != 0 ? yes : no;
  }
  const auto compute = [test, yes, no](Frame& frame) {
    const Scalar choice = test->compute(frame);
    return choice.is_null ? choice : (choice.exact != 0 ? yes : no)->compute(frame);
  };
  return make_term(
      {*type, compute}, {test, yes, no},
      [held = type->held_as()](const std::vector<Expr>& parts) {
        return Attempt{
            plan::operation(Op::choice, held,
                            {parts[0], parts[1], plan::condition(Op::negation, {parts[0]}),
                             parts[2], plan::constant({}, held)})};
      },
      [](std::size_t operand, std::span<const Expr> values) {
        return operand == 1 ? values[0] : plan::condition(Op::negation, {values[0]});
      });
}

Term bind_concatenation(const Term& left, const Term& right, const Setting& setting) {
  const DataType& a = left->type;
  const DataType& b = right->type;
  const bool large = !is_string(a) || !is_string(b);
  DataType type = a == b && large ? a : DataType{large ? Dt::ntext : Dt::wstr};
  const auto bounded = [](const Term& term) {
    return term->type.length > 0 || (term->known() != nullptr && *term->known() == Value(""));
  };
  if (!large && bounded(left) && bounded(right) && a.length < INT32_MAX - b.length) {
    type.length = a.length + b.length;
  }
  const Term whole = strict_term(
      type, {left, right}, {type.length == 0},
      [](const Scalars& v, Frame& frame) {
        if (v[0].text.size() + v[1].text.size() > max_text_size) return frame.overflow({Dt::wstr});
        return Scalar{.text = frame.room().append(v[0].text).append(v[1].text)};
      },
      {},
      [held = type.held_as()](std::vector<Expr> parts, const StepCall&) {
        return plan::operation(Op::concatenate, held, std::move(parts));
      });
  return large ? whole : within_text_limit(whole, setting);
}

struct Comparison {
  std::string_view symbol;
  Op op;
  bool if_less;
  bool if_equal;
  bool if_greater;

  Scalar result(std::weak_ordering order) const {
    return {(order < 0 ? if_less : order > 0 ? if_greater : if_equal) ? 1 : 0};
  }
};

constexpr auto comparisons = std::to_array<Comparison>({
    {"==", Op::equal, false, true, false},
    {"!=", Op::not_equal, true, false, true},
    {"<", Op::less, true, false, false},
    {"<=", Op::less_or_equal, true, true, false},
    {">", Op::greater, false, false, true},
    {">=", Op::greater_or_equal, false, true, true},
});

// As a dictionary does, and not by the characters' numbers: "a" < "B".
Term order_text(const Comparison& comparison, const Terms& operands) {
  const TextRules rules(Type::sized(TypeId::nvarchar, Type::unlimited,
                                    *Collation::named("Latin1_General_100_CS_AS_KS_WS")));
  return strict_term(boolean, operands, {}, [comparison, rules](const Scalars& v, Frame& frame) {
    std::string& a = frame.room();
    std::string& b = frame.room();
    rules.order_key(v[0].text, a);
    rules.order_key(v[1].text, b);
    return comparison.result(a == b ? v[0].text <=> v[1].text : a <=> b);
  });
}

// For exact numbers that no one type holds.
Term compare_wide(const Comparison& comparison, const Terms& operands) {
  const int a = scale_of(operands[0]->type.held_as());
  const int b = scale_of(operands[1]->type.held_as());
  return strict_term(boolean, operands, {}, [comparison, a, b](const Scalars& v, Frame&) {
    const auto parts = [most = std::max(a, b)](Int128 exact, int scale) {
      return std::pair(exact / powers_of_ten[scale],
                       exact % powers_of_ten[scale] * powers_of_ten[most - scale]);
    };
    return comparison.result(parts(v[0].exact, a) <=> parts(v[1].exact, b));
  });
}

Term bind_comparison(const Comparison& comparison, const Term& left, const Term& right,
                     const Setting& setting) {
  const auto type = common_type(left->type, right->type);
  const bool orders = comparison.if_less != comparison.if_greater;
  if (!type || type->id == Dt::text || type->id == Dt::ntext || type->id == Dt::image ||
      (orders && !type->is_number() && !type->is_temporal() && !is_string(*type))) {
    throw unsuited(comparison.symbol, left, right);
  }
  if (type->precision == Type::max_precision ||
      (type->id == Dt::i8 && (left->type.id == Dt::ui8 || right->type.id == Dt::ui8))) {
    return compare_wide(comparison, {left, right});
  }
  const Terms operands{cast(left, *type, setting), cast(right, *type, setting)};
  if (orders && is_string(*type)) return order_text(comparison, operands);
  const Type held = type->held_as();
  const auto compute = [comparison, layout = held.layout(), id = type->id](const Scalars& v,
                                                                           Frame&) {
    if (layout == Layout::text) return comparison.result(v[0].text <=> v[1].text);
    if (id == Dt::r4 || id == Dt::r8)
      return comparison.result(compare_floats(v[0].real, v[1].real));
    if (id != Dt::dbtimestampoffset) return comparison.result(v[0].exact <=> v[1].exact);
    return comparison.result(OffsetTime::unpack(v[0].exact).utc_ticks <=>
                             OffsetTime::unpack(v[1].exact).utc_ticks);
  };
  return strict_term(boolean, operands, {}, compute,
                     needs_key(held) ? Lowering() : lowered_as(comparison.op, boolean));
}

}  // namespace

Term bind_operator(std::string_view symbol, const Terms& operands, const Setting& setting) {
  if (operands.size() == 1) return bind_unary(symbol[0], operands[0]);
  if (operands.size() == 3) return bind_conditional(operands, setting);
  const Term& left = operands[0];
  const Term& right = operands[1];
  if (symbol == "&&" || symbol == "||") return bind_logic(symbol, left, right);
  const auto* comparison = std::ranges::find(comparisons, symbol, &Comparison::symbol);
  if (comparison != comparisons.end()) return bind_comparison(*comparison, left, right, setting);
  if (symbol == "+" && ((left->type.is_text() && right->type.is_text()) ||
                        (left->type.id == Dt::image && right->type.id == Dt::image))) {
    return bind_concatenation(left, right, setting);
  }
  if (!left->type.is_number() || !right->type.is_number()) throw unsuited(symbol, left, right);
  return bind_arithmetic(symbol[0], left, right, setting);
}

}  // namespace kontor::packages::expressions
