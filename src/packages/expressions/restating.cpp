#include "packages/expressions/restating.h"

namespace kontor::packages::expressions {
namespace {

using plan::Expr;
using plan::Op;

Expr code_of(Fault fault) { return plan::constant(static_cast<int>(fault), tinyint_type); }

}  // namespace

Restating as_function(std::string name, std::string keyword) {
  return [name = std::move(name), keyword = std::move(keyword)](std::vector<Expr> operands,
                                                                const StepCall& call) {
    const Type text =
        Type::sized(TypeId::nvarchar, Type::unlimited, *Collation::named("Latin1_General_BIN2"));
    for (Expr& operand : operands) {
      if (operand->type.is_text()) operand = plan::converted(operand, text);
    }
    return call({.name = name, .compared_as = text, .keyword = keyword}, std::move(operands));
  };
}

Restating as_arithmetic(char symbol, const Type& left, const Type& right) {
  const std::size_t index = std::string_view("+-*/%").find(symbol);
  if (index == std::string_view::npos) return {};
  return [=](const std::vector<Expr>& operands, const StepCall& call) {
    return call({"arithmetic", {static_cast<std::size_t>(Op::add) + index}},
                {plan::converted(operands[0], left), plan::converted(operands[1], right)});
  };
}

Expr is_failure(const Expr& fault) {
  return plan::condition(Op::in_list, {fault, code_of(Fault::unconvertible),
                                       code_of(Fault::sign_mismatch), code_of(Fault::overflow)});
}

Expr fault_where(const Expr& condition, const Expr& fault) {
  return plan::operation(Op::choice, tinyint_type, {condition, fault, code_of(Fault::none)});
}

Expr first_fault(std::vector<Expr> faults) {
  std::erase(faults, nullptr);
  if (faults.size() <= 1) return faults.empty() ? nullptr : faults[0];
  std::vector<Expr> branches;
  std::vector<Expr> cuts;
  for (const Expr& fault : faults) {
    branches.insert(branches.end(), {is_failure(fault), fault});
    cuts.push_back(plan::condition(Op::equal, {fault, code_of(Fault::truncated)}));
  }
  branches.push_back(
      fault_where(plan::condition(Op::any, std::move(cuts)), code_of(Fault::truncated)));
  return plan::operation(Op::choice, tinyint_type, std::move(branches));
}

}  // namespace kontor::packages::expressions
