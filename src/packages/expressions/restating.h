// An expression step by step as a plan, for an engine that cannot call its kernel.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "packages/values/conversions.h"
#include "plan/meaning.h"

namespace kontor::packages::expressions {

struct Restated {
  // It means nothing after an error.
  plan::Expr value;
  // A Fault. Null if there can be none.
  plan::Expr fault;
};

// `called` names the outermost step in a refusal.
using Restatement =
    std::function<Restated(std::span<const plan::Expr> columns, std::string_view called)>;

// Makes a call of one step's kernel that gives NULL where the step fails.
using StepCall = std::function<plan::Expr(plan::Meaning meaning, std::vector<plan::Expr> operands)>;
// A step's value from those of its operands. Null if it has no form that an engine knows.
using Restating = std::function<plan::Expr(std::vector<plan::Expr> operands, const StepCall& call)>;
// Whether an operand is computed at all, given the values of those before it.
using Reach = std::function<plan::Expr(std::size_t operand, std::span<const plan::Expr> values)>;

// T-SQL's function, on text that compares by its bytes and counts as SSIS does.
Restating as_function(std::string name, std::string keyword = {});
// The plan's operation, on operands of these types.
Restating as_arithmetic(char symbol, const Type& left, const Type& right);

// The first error, or else the first truncation. Null if all are.
plan::Expr first_fault(std::vector<plan::Expr> faults);
plan::Expr is_failure(const plan::Expr& fault);
plan::Expr fault_where(const plan::Expr& condition, const plan::Expr& fault);

}  // namespace kontor::packages::expressions
