#include "packages/expressions/expression.h"

#include <algorithm>

#include "base/text.h"
#include "packages/expressions/functions.h"
#include "packages/expressions/lexer.h"
#include "packages/expressions/operators.h"
#include "packages/expressions/syntax.h"

namespace kontor::packages {
namespace expressions {
namespace {

using plan::Expr;
using Kind = Syntax::Kind;

class Binder {
 public:
  Binder(std::string_view text, const Names& names, bool in_data_flow)
      : text_(text), names_(names), setting_{names.rules, in_data_flow} {}

  Term whole(const std::optional<DataType>& result) {
    const Syntax syntax = parse(text_);
    const Term term = bind(syntax, nullptr);
    const bool stays =
        term->type.id != Dt::str || syntax.kind == Kind::cast || syntax.kind == Kind::null;
    const DataType type = result  ? result->plain()
                          : stays ? term->type
                                  : DataType{Dt::wstr, term->type.length};
    return placed(syntax, [&] { return cast(term, type, setting_); });
  }

  const std::vector<Expr>& columns() const { return columns_; }

 private:
  template <typename Work>
  Term placed(const Syntax& syntax, const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      if (error.number != errors::type_mismatch) throw;
      throw invalid(text_, syntax.offset, error.message);
    }
  }

  Term bind(const Syntax& syntax, const Syntax* parent) {
    Terms operands;
    operands.reserve(syntax.operands.size());
    for (const Syntax& operand : syntax.operands) operands.push_back(bind(operand, &syntax));
    return placed(syntax, [&] { return combine(syntax, parent, operands); });
  }

  // Not inlined, so that its locals are not on the stack once for each level.
  [[gnu::noinline]] Term combine(const Syntax& syntax, const Syntax* parent,
                                 const Terms& operands) {
    const DataType& type = syntax.datum.type;
    // DT_STR exists at the root alone.
    const bool inner_str = type.id == Dt::str && parent != nullptr;
    switch (syntax.kind) {
      case Kind::null:
        if (inner_str && parent->kind != Kind::cast) {
          throw mistyped("Inside an expression, NULL(DT_STR) needs a cast; use NULL(DT_WSTR)");
        }
        [[fallthrough]];
      case Kind::literal: return constant_term(syntax.datum);
      case Kind::variable:
        if (!names_.variable) throw mistyped("There is no variable {}", excerpt(syntax.name));
        return constant_term(names_.variable(syntax.name), syntax.name.starts_with('$'));
      case Kind::column:
      case Kind::lineage_id: return column(syntax);
      case Kind::cast:
        return cast(operands[0], inner_str ? DataType{Dt::wstr, type.length} : type, setting_);
      case Kind::call: return bind_call(syntax.name, operands, setting_);
      case Kind::operation: break;
    }
    if ((syntax.name == "/" || syntax.name == "%") && syntax.operands[1].kind == Kind::literal &&
        (syntax.operands[1].datum.value == Value(0) ||
         syntax.operands[1].datum.value == Value(0.0))) {
      throw mistyped("The divisor is zero");
    }
    return bind_operator(syntax.name, operands, setting_);
  }

  Term column(const Syntax& syntax) {
    if (!names_.column) {
      throw mistyped("There is no column {} here; a variable's name starts with @",
                     excerpt(syntax.name));
    }
    const Operand operand = names_.column(syntax.name, syntax.kind == Kind::lineage_id);
    const auto found = std::ranges::find_if(
        columns_, [&](const Expr& known) { return plan::same(known, operand.value); });
    const auto index = static_cast<std::size_t>(found - columns_.begin());
    if (found == columns_.end()) columns_.push_back(operand.value);
    return column_term(operand, index);
  }

  std::string_view text_;
  const Names& names_;
  Setting setting_;
  std::vector<Expr> columns_;
};

enum class Wanted : std::uint8_t { value, fault, reason };

template <Wanted What>
Expr call_of(const Term& term, const std::vector<Expr>& columns) {
  const Kernel kernel = [term](std::span<const Vector> arguments, const Vector& result,
                               std::size_t rows) {
    Frame frame(arguments, What == Wanted::reason);
    for (std::size_t row = 0; row < rows; ++row) {
      frame.start(row);
      const Scalar value = term->compute(frame);
      if constexpr (What == Wanted::value) {
        (is_error(frame.fault()) ? null_scalar : value).store(result, row);
      } else if constexpr (What == Wanted::fault) {
        result.set(row, static_cast<int>(frame.fault()));
      } else {
        frame.fault() == Fault::none ? result.set_null(row) : result.set(row, frame.reason() + '.');
      }
    }
  };
  // The kernel keeps the term, so no other has its address. The text would not tell two values of a
  // variable apart.
  const std::string signature =
      formatted("expression {} {}", static_cast<const void*>(term.get()), static_cast<int>(What));
  const auto restated = [term](std::span<const Expr> given) {
    if (What == Wanted::reason) return plan::constant({}, string_type);
    const auto [value, fault] = term->restate(given, "an operator");
    if (What == Wanted::fault) return fault ? fault : plan::constant(0, tinyint_type);
    return !fault ? value
                  : plan::operation(plan::Op::choice, value->type,
                                    {is_failure(fault), plan::constant({}, value->type), value});
  };
  return plan::meant_call({signature, kernel}, {.restated = restated},
                          What == Wanted::value   ? term->type.held_as()
                          : What == Wanted::fault ? tinyint_type
                                                  : string_type,
                          term->reads_columns ? columns : std::vector<Expr>());
}

Attempt attempt_of(const Term& term, const std::vector<Expr>& columns) {
  if (term->native.value) return term->native;
  Attempt attempt{call_of<Wanted::value>(term, columns)};
  if (!term->risks.can_fail && !term->risks.can_truncate) return attempt;
  attempt.fault = [fault = call_of<Wanted::fault>(term, columns),
                   always = term->risks.can_truncate](const Expr& value) {
    return always ? fault
                  : plan::operation(plan::Op::choice, tinyint_type,
                                    {plan::condition(plan::Op::is_null, {value}), fault,
                                     plan::constant(0, tinyint_type)});
  };
  return attempt;
}

}  // namespace
}  // namespace expressions

BoundExpression bind_expression(std::string_view text, const Names& names,
                                const std::optional<DataType>& result) {
  using namespace expressions;
  Binder binder(text, names, true);
  const Term term = binder.whole(result);
  BoundExpression bound{result.value_or(term->type), attempt_of(term, binder.columns())};
  if (bound.attempt.fault) bound.reason = call_of<Wanted::reason>(term, binder.columns());
  return bound;
}

Datum evaluate(std::string_view text, const Names& names) {
  using namespace expressions;
  const Names without_columns{names.variable, {}, names.rules};
  const Term term = Binder(text, without_columns, false).whole({});
  Frame frame({}, true);
  const Scalar value = term->compute(frame);
  if (frame.fault() != Fault::none) throw Error(errors::bad_expression, "{}.", frame.reason());
  return {value.value(term->type.held_as()), term->type};
}

DataType type_of_expression(std::string_view text, const Names& names) {
  return expressions::Binder(text, names, static_cast<bool>(names.column)).whole({})->type;
}

std::optional<std::pair<std::string, std::string>> split_assignment(std::string_view text) {
  using expressions::Token;
  expressions::Lexer lexer(text);
  const Token target = lexer.next();
  if (target.kind != Token::Kind::variable) return std::nullopt;
  Token sign = lexer.next();
  // Packages from the previews of SQL Server 2012 write :=.
  if (sign.is(":")) sign = lexer.next();
  if (!sign.is("=")) return std::nullopt;
  return std::pair(target.text, std::string(trim(text.substr(sign.offset + 1), " \t\r\n")));
}

}  // namespace kontor::packages
