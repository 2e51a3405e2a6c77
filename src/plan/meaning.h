// What a kernel call computes, so that an engine which cannot call the kernel can compute the same
// in its own way. A meaning refers to the call's arguments by their places only, since rewriting
// replaces them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "plan/expression.h"
#include "plan/faults.h"
#include "types/value_rules.h"

namespace kontor::plan {

struct Meaning {
  // A function of the dialect, in upper case as it was called, or else a name in lower case.
  std::string name;
  // What else the kernel depends on. For a function, each of the arguments that the script gave,
  // if it is a constant.
  Row parameters;
  ValueRules rules;

  // For a search: the type whose collation applies.
  Type compared_as;

  // Of a function: its word, such as a date part, and which of its kernels this is, from 1.
  std::string keyword;
  int step = 1;
  int date_first = 7;
  DateOrder date_order = DateOrder::mdy;

  // Whether it gives NULL in place of an error.
  bool gives_null = false;
  // See plan/faults.h.
  std::function<AttemptRules()> attempt;
  // If set, it gives an expression over the arguments that has the same result.
  std::function<Expr(std::span<const Expr> arguments)> restated;

  // For a kernel that counts rows as it goes: the condition on its result that it counts, and who
  // is told the count. Such a call is the whole value of a computed column.
  std::function<Expr(const Expr& result)> counted;
  std::function<void(std::int64_t rows)> count;
};

// As kernel_call().
Expr meant_call(KernelCall call, Meaning meaning, const Type& type, std::vector<Expr> arguments);

// The call with a meaning that `change` has added to. Anything else, such as the constant that a
// call has folded to, is returned as it is.
Expr with_meaning(const Expr& call, const std::function<void(Meaning&)>& change);

}  // namespace kontor::plan
