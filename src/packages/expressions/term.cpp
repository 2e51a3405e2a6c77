#include "packages/expressions/term.h"

#include <algorithm>

#include "base/text.h"

namespace kontor::packages::expressions {
namespace {

// A plan writes a shared part once for each use, and the engine limits its depth.
constexpr std::size_t max_native_size = 400;

using OwnStep =
    std::function<Restated(const std::vector<plan::Expr>& values, std::string_view called)>;

Restatement restatement(const Terms& operands, const Reach& reach, const OwnStep& own) {
  return [=](std::span<const plan::Expr> columns, std::string_view called) {
    std::vector<plan::Expr> values;
    std::vector<plan::Expr> faults;
    for (const Term& operand : operands) {
      const auto [value, fault] = operand->restate(columns, "an operator");
      faults.push_back(fault && reach && !values.empty()
                           ? fault_where(reach(values.size(), values), fault)
                           : fault);
      values.push_back(value);
    }
    const Restated result = own(values, called);
    faults.push_back(result.fault);
    return Restated{result.value, first_fault(std::move(faults))};
  };
}

// An engine refuses it by this name.
plan::Expr unknown_step(std::string_view called, const Type& type) {
  const std::string name = formatted("{} on these types in a data flow", called);
  return plan::meant_call({name, {}, true}, {name}, type, {});
}

}  // namespace

std::string& Frame::room() {
  if (rooms_used_ == rooms_.size()) rooms_.emplace_back();
  std::string& room = rooms_[rooms_used_++];
  room.clear();
  return room;
}

Term constant_term(Datum datum, bool is_parameter) {
  DataType type = datum.type.plain();
  if (type.id == Dt::wstr && !datum.value.is_null()) {
    type.length = std::max(type.length, static_cast<int>(utf16_length(datum.value.text())));
  }
  const plan::Expr constant = plan::constant(std::move(datum.value), type.held_as());
  // The constant keeps the text that the scalar points to.
  const auto compute = [constant, scalar = Scalar::of(*constant->constant(), constant->type)](
                           Frame&) { return scalar; };
  return std::make_shared<const TermParts>(TermParts{
      type,
      compute,
      {},
      false,
      is_parameter,
      {constant},
      1,
      [constant](std::span<const plan::Expr>, std::string_view) { return Restated{constant}; }});
}

Term column_term(const Operand& column, std::size_t index) {
  if (const Value* value = column.value->constant()) return constant_term({*value, column.type});
  const auto compute = [index](Frame& frame) { return frame.column(index); };
  return std::make_shared<const TermParts>(
      TermParts{column.type.plain(),
                compute,
                {},
                true,
                false,
                {column.value},
                1,
                [index](std::span<const plan::Expr> columns, std::string_view) {
                  return Restated{columns[index]};
                }});
}

Term make_term(TermParts parts, const Terms& operands, const Lowering& lowering,
               const Reach& reach) {
  parts.restate =
      restatement(operands, reach,
                  [lowering, type = parts.type.held_as()](const std::vector<plan::Expr>& values,
                                                          std::string_view called) {
                    if (!lowering) return Restated{unknown_step(called, type)};
                    const Attempt own = lowering(values);
                    return Restated{own.value, own.fault ? own.fault(own.value) : nullptr};
                  });
  std::vector<plan::Expr> natives;
  for (const Term& operand : operands) {
    parts.risks.can_fail |= operand->risks.can_fail;
    parts.risks.can_truncate |= operand->risks.can_truncate;
    parts.reads_columns |= operand->reads_columns;
    parts.reads_parameters |= operand->reads_parameters;
    parts.native_size += operand->native_size;
    if (operand->is_native()) natives.push_back(operand->native.value);
  }
  // A choice uses its condition twice.
  if (operands.size() == 3) parts.native_size += operands[0]->native_size;
  parts.native_size = std::min(parts.native_size, max_native_size);
  if (!parts.reads_columns) {
    Frame frame;
    const Scalar value = parts.compute(frame);
    if (frame.fault() == Fault::none) {
      return constant_term({value.value(parts.type.held_as()), parts.type}, parts.reads_parameters);
    }
  } else if (lowering && natives.size() == operands.size() && parts.native_size < max_native_size) {
    parts.native = lowering(natives);
  }
  return std::make_shared<const TermParts>(std::move(parts));
}

Term restated_by(const Term& term, const Terms& operands, Risks own, Step step,
                 const Restating& restating) {
  if (!term->reads_columns) return term;
  const Kernel kernel = [step = std::move(step)](std::span<const Vector> given,
                                                 const Vector& result, std::size_t rows) {
    Frame frame;
    for (std::size_t row = 0; row < rows; ++row) {
      Scalars values;
      for (std::size_t i = 0; i < given.size(); ++i) values.at(i) = Scalar::at(given[i], row);
      frame.start(row);
      (std::ranges::any_of(values, &Scalar::is_null) ? null_scalar : step(values, frame))
          .store(result, row);
    }
  };
  TermParts parts = *term;
  parts.restate = restatement(
      operands, {},
      [=, type = term->type.held_as()](const std::vector<plan::Expr>& values,
                                       std::string_view called) {
        const plan::Expr value =
            restating(values, [&](plan::Meaning meaning, std::vector<plan::Expr> inputs) {
              meaning.gives_null = true;
              plan::KernelCall call{
                  formatted("step {} {} {}", called, meaning.name, meaning.keyword), kernel};
              if (!meaning.parameters.empty())
                call.signature += formatted(" {}", meaning.parameters[0].exact());
              return plan::meant_call(std::move(call), std::move(meaning), type, std::move(inputs));
            });
        if (!value) return Restated{unknown_step(called, type)};
        if (!own.can_fail) return Restated{value};
        std::vector<plan::Expr> tests{plan::condition(plan::Op::is_null, {value})};
        for (const plan::Expr& operand : values)
          tests.push_back(
              plan::condition(plan::Op::negation, {plan::condition(plan::Op::is_null, {operand})}));
        return Restated{value, fault_where(plan::condition(plan::Op::all, std::move(tests)),
                                           plan::constant(static_cast<int>(Fault::unconvertible),
                                                          tinyint_type))};
      });
  return std::make_shared<const TermParts>(std::move(parts));
}

Lowering lowered_as(plan::Op op, const DataType& type) {
  return [op, held = type.held_as()](const std::vector<plan::Expr>& operands) {
    return Attempt{plan::operation(op, held, operands)};
  };
}

Term cast(const Term& operand, const DataType& type, const Setting& setting) {
  const DataType from = operand->type;
  if (from == type) return operand;
  const auto conversion = scalar_conversion(from, type, setting.rules);
  if (!conversion) throw mistyped("{} cannot be cast to {}", from.name(), type.name());
  if (conversion->is_identity && from.held_as() == type.held_as()) {
    TermParts same = *operand;
    same.type = type;
    return std::make_shared<const TermParts>(std::move(same));
  }
  // Only a data flow has a disposition for truncations, and a cast drops a fraction of a second as
  // silently as one of a number.
  const bool reports = conversion->can_truncate && setting.in_data_flow && !type.is_temporal();
  const auto convert = [=, apply = conversion->apply, hidden = operand->reads_parameters](
                           const Scalars& values, Frame& frame) {
    Scalar value = values[0];
    const Fault fault = apply(value, frame.room());
    if (is_error(fault) || (fault == Fault::truncated && reports)) {
      frame.report(fault, [&] {
        return formatted("As {}, the value {}{}", type.name(),
                         hidden ? "" : shown(values[0], from) + ' ', describe(fault));
      });
    }
    return is_error(fault) ? null_scalar : value;
  };
  const Lowering lowering = [=, rules = setting.rules](const std::vector<plan::Expr>& operands) {
    return try_convert({operands[0], from}, type, rules);
  };
  const Risks risks{conversion->can_fail, reports};
  if (reports == conversion->can_truncate)
    return strict_term(type, {operand}, risks, convert, lowering);
  return strict_term(type, {operand}, risks, convert, {},
                     [lowering](const std::vector<plan::Expr>& operands, const StepCall&) {
                       return lowering(operands).value;
                     });
}

Term within_text_limit(const Term& text, const Setting& setting) {
  const int length = text->type.length;
  const bool fits = !setting.in_data_flow || (length > 0 && length <= max_flow_text_length) ||
                    (text->known() != nullptr && length == 0);
  return fits ? text : cast(text, {Dt::wstr, max_flow_text_length}, setting);
}

}  // namespace kontor::packages::expressions
