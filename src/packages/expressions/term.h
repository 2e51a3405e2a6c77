// A typed part of an expression, ready to be computed for one row. A whole expression runs as one
// kernel, so a part that fails is reported exactly if it is reached, and is never written twice
// into a plan. What the engine can do itself is kept as a plan expression too.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "packages/errors.h"
#include "packages/expressions/restating.h"
#include "packages/values/scalar_conversion.h"

namespace kontor::packages::expressions {

inline constexpr Scalar null_scalar{.is_null = true};

// One thread's work on one row after another.
class Frame {
 public:
  explicit Frame(std::span<const Vector> columns = {}, bool wants_reason = false)
      : columns_(columns), wants_reason_(wants_reason) {}

  void start(std::size_t row) {
    row_ = row;
    rooms_used_ = 0;
    fault_ = Fault::none;
  }
  Scalar column(std::size_t index) const { return Scalar::at(columns_[index], row_); }
  // Empty, and left alone until the next row.
  std::string& room();

  // The first error counts, or else the first truncation. Returns NULL.
  template <typename Reason>
  Scalar report(Fault fault, const Reason& reason) {
    if (fault_ == Fault::none || (is_error(fault) && !is_error(fault_))) {
      fault_ = fault;
      if (wants_reason_) reason_ = reason();
    }
    return null_scalar;
  }
  Scalar fail(std::string_view reason, Fault fault = Fault::unconvertible) {
    return report(fault, [&] { return reason; });
  }
  Scalar overflow(const DataType& type) {
    return report(Fault::overflow,
                  [&] { return formatted("The result overflows {}", type.name()); });
  }

  Fault fault() const { return fault_; }
  const std::string& reason() const { return reason_; }

 private:
  std::span<const Vector> columns_;
  bool wants_reason_;
  std::size_t row_ = 0;
  std::deque<std::string> rooms_;
  std::size_t rooms_used_ = 0;
  Fault fault_ = Fault::none;
  std::string reason_;
};

struct Risks {
  bool can_fail = false;
  bool can_truncate = false;
};

inline constexpr Risks fallible{.can_fail = true};

struct TermParts {
  // The length of text is a bound that holds for every row.
  DataType type;
  std::function<Scalar(Frame&)> compute;
  Risks risks;
  bool reads_columns = false;
  // Parameters may be sensitive, so what is made from them is shown in no message.
  bool reads_parameters = false;
  // The same without the expression's kernel; its value is null if there is no such plan.
  Attempt native;
  std::size_t native_size = 1;
  Restatement restate;

  // For a part that cannot fail and that the engine can compute.
  bool is_native() const { return native.value && !native.fault; }
  const Value* known() const { return is_native() ? native.value->constant() : nullptr; }
};

using Term = std::shared_ptr<const TermParts>;
using Terms = std::vector<Term>;
// Builds a plan expression from those of the operands.
using Lowering = std::function<Attempt(const std::vector<plan::Expr>&)>;

// What holds for a whole expression.
struct Setting {
  ConversionRules rules;
  bool in_data_flow = false;
};

Term constant_term(Datum datum, bool is_parameter = false);
Term column_term(const Operand& column, std::size_t index);

using Scalars = std::array<Scalar, 3>;
using Step = std::function<Scalar(const Scalars&, Frame&)>;

// Adds what it inherits from its operands, and computes it at once if no row is needed.
Term make_term(TermParts parts, const Terms& operands, const Lowering& lowering = {},
               const Reach& reach = {});
// For a term that is NULL if any operand is: `step` computes it from their values.
Term restated_by(const Term& term, const Terms& operands, Risks own, Step step,
                 const Restating& restating);

// NULL if any operand is. `function` takes the operands' Scalars and the Frame.
template <typename Function>
Term strict_term(const DataType& type, const Terms& operands, Risks risks, const Function& function,
                 const Lowering& lowering = {}, const Restating& restating = {}) {
  auto compute = [operands, function](Frame& frame) -> Scalar {
    const Scalars values{operands[0]->compute(frame),
                         operands.size() > 1 ? operands[1]->compute(frame) : Scalar(),
                         operands.size() > 2 ? operands[2]->compute(frame) : Scalar()};
    if (values[0].is_null || values[1].is_null || values[2].is_null) return null_scalar;
    return function(values, frame);
  };
  const Term term = make_term({type, std::move(compute), risks}, operands, lowering);
  return restating ? restated_by(term, operands, risks, function, restating) : term;
}

Lowering lowered_as(plan::Op op, const DataType& type);

// Throws if SSIS has no such cast.
Term cast(const Term& operand, const DataType& type, const Setting& setting);

// Text that an expression makes: in a data flow it is cut at 4,000 characters, and elsewhere it is
// an error beyond max_text_size.
inline constexpr std::size_t max_text_size = std::size_t{64} << 20;
inline constexpr int max_flow_text_length = 4000;
Term within_text_limit(const Term& text, const Setting& setting);

// A wrong type. The binder adds the place.
template <typename... Arguments>
Error mistyped(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return Error(errors::type_mismatch, pattern, arguments...);
}

}  // namespace kontor::packages::expressions
