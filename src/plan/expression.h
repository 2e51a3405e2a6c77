// Typed expressions. Every conversion, collation and check is a node of its own, so an engine needs
// no rule of any dialect. Nodes are immutable and shared; they are made by the functions below,
// which compute at once whatever depends on no row.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/variant.h"
#include "types/comparison.h"
#include "types/conversion.h"

namespace kontor::plan {

struct Expression;
struct Meaning;
struct Relation;
using Expr = std::shared_ptr<const Expression>;
using Rel = std::shared_ptr<const Relation>;

// Unique in one statement, so a reference needs no scope, even from inside a subquery.
enum class ColumnId : std::int32_t {};

struct Column {
  ColumnId id{};
  Type type;
  bool nullable = true;
};

// What every engine can do exactly. Conditions are bits, with NULL for unknown.
enum class Op : std::uint8_t {
  all,  // AND, of any number
  any,  // OR, of any number
  negation,
  is_null,
  // Operands have one type, which needs no key or is a key itself.
  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  not_distinct,
  in_list,
  // These two evaluate no more arguments than they need.
  coalesce,
  choice,  // condition, result, condition, result, ..., otherwise
  // Operands as types/arithmetic.h describes. Overflow and division by zero are errors.
  add,
  subtract,
  multiply,
  divide,
  modulo,
  // Of integers of the result's type.
  bit_and,
  bit_or,
  bit_xor,
  // Of text or binary, never cut.
  concatenate,
  // Of a date.
  year,
  month,
  day,
};

struct Constant {
  Value value;
  // Whether the script spells it out. Dialects type literals by rules of their own.
  bool literal = false;
};

struct Reference {
  ColumnId column;
};

struct Operation {
  Op op;
};

// To the expression's type.
struct Convert {
  Conversion conversion;
};

// What the argument is compared, grouped or sorted by: see types/comparison.h.
struct Key {
  KeyUse use;
};

// A function that Kontor computes itself.
struct KernelCall {
  // Two calls with the same signature and arguments give the same result.
  std::string signature;
  Kernel kernel;
  // Whether each row gets a result of its own, as from NEWID.
  bool is_volatile = false;
  // What it computes, for an engine that cannot call it: see plan/meaning.h. May be null.
  std::shared_ptr<const Meaning> meaning;
};

enum class SubqueryKind : std::uint8_t {
  // More than one row is error 512.
  scalar,
  exists,
  // Whether `comparison` holds between the argument and any row.
  any,
};

struct Subquery {
  SubqueryKind kind;
  Rel relation;
  // Unused by `exists`.
  ColumnId column{};
  Op comparison = Op::equal;
};

// Raises an error for any row that reaches it.
struct Failure {
  std::shared_ptr<const Error> error;
};

// How firmly text holds to its collation when it meets another.
enum class Firmness : std::uint8_t { by_default, of_column, stated };

KONTOR_VARIANT(ExpressionNode, Constant, Reference, Operation, Convert, Key, KernelCall, Subquery,
               Failure);

struct Expression {
  ExpressionNode node;
  Type type;
  std::vector<Expr> arguments;
  // False only where the dialect declares the result NOT NULL, which is never for one that can be.
  bool nullable = true;
  Firmness firmness = Firmness::by_default;

  template <typename T>
  const T* get() const {
    return std::get_if<T>(&node);
  }
  // The value, if the expression is a constant.
  const Value* constant() const {
    return get<Constant>() != nullptr ? &get<Constant>()->value : nullptr;
  }
};

Expr constant(Value value, const Type& type);
Expr literal(Value value, const Type& type);
Expr truth(bool value);
Expr reference(const Column& column);
Expr failure(Error error, const Type& type);
Expr operation(Op op, const Type& type, std::vector<Expr> arguments);
// An operation whose result is a condition.
Expr condition(Op op, std::vector<Expr> arguments);
// Returns the operand itself if there is nothing to do.
Expr converted(Expr operand, const Type& type, const Conversion& conversion = {});
Expr key(Expr operand, KeyUse use);
Expr kernel_call(KernelCall call, const Type& type, std::vector<Expr> arguments);
Expr subquery(Subquery query, const Type& type, std::vector<Expr> arguments = {});
Expr declared_not_null(const Expr& expression);
Expr with_firmness(const Expr& expression, Firmness firmness);

// The kernel that computes an operation, conversion, key or call. Not for conditions, coalesce and
// choice, which every engine has.
Kernel kernel_of(const Expression& expression);

// Whether both always give the same result, as far as their shape shows.
bool same(const Expr& left, const Expr& right);

// Replaces each outermost part for which `replacement` returns an expression. Does not look inside
// the relation of a subquery.
Expr rewrite(const Expr& expression, const std::function<Expr(const Expr&)>& replacement);

}  // namespace kontor::plan
