#include "packages/values/conversions.h"

#include "packages/errors.h"
#include "packages/values/quick_kernels.h"
#include "packages/values/scalar_conversion.h"
#include "plan/meaning.h"

namespace kontor::packages {
namespace {

using plan::Expr;
using plan::Op;

ScalarConversion conversion_between(const DataType& from, const DataType& to,
                                    const ConversionRules& rules) {
  if (auto conversion = scalar_conversion(from.plain(), to.plain(), rules)) return *conversion;
  throw Error(errors::bad_package, "SSIS cannot convert {} to {}.", from.name(), to.name());
}

Expr code_of(Fault fault) { return plan::constant(static_cast<int>(fault), tinyint_type); }

Kernel fault_kernel(const ScalarConversion& conversion) {
  return [conversion](std::span<const Vector> arguments, const Vector& result, std::size_t rows) {
    std::string room;
    for (std::size_t row = 0; row < rows; ++row) {
      Scalar value = Scalar::at(arguments[0], row);
      result.set(row,
                 static_cast<int>(value.is_null ? Fault::none : conversion.apply(value, room)));
    }
  };
}

// Text that fits is passed on without a copy. It then equals its source by its address, which the
// engine sees without reading it.
Attempt fitted_text(const Operand& from, const DataType& to, const std::string& signature,
                    const Expr& cut) {
  const Expr source = from.value;
  Expr value = cut;
  if (source->get<plan::Reference>() != nullptr) {
    const Expr may_change = plan::meant_call(
        {"test of " + signature, may_change_kernel(from.type.plain(), to.plain())},
        {.restated = [](std::span<const Expr>) { return plan::truth(true); }}, bit_type, {source});
    value = plan::operation(Op::choice, cut->type, {may_change, cut, source});
  }
  return {value, [source](const Expr& result) {
            return plan::operation(Op::choice, tinyint_type,
                                   {plan::condition(Op::not_equal, {result, source}),
                                    code_of(Fault::truncated), code_of(Fault::none)});
          }};
}

}  // namespace

bool is_convertible(const DataType& from, const DataType& to) {
  return scalar_conversion(from.plain(), to.plain(), {}).has_value();
}

std::string_view describe(Fault fault) {
  switch (fault) {
    case Fault::none: return "fits";
    case Fault::unconvertible: return "cannot be converted";
    case Fault::truncated: return "would be truncated, or has a character outside the code page";
    case Fault::sign_mismatch: return "is negative";
    case Fault::overflow: return "overflows";
  }
  return {};
}

Attempt try_convert(const Operand& from, const DataType& to, const ConversionRules& rules) {
  const ScalarConversion conversion = conversion_between(from.type, to, rules);
  const Type held = to.held_as();
  const Expr source = from.value;
  // In T-SQL money is no whole number, although it is held as one.
  if (conversion.is_identity && held.is_money() == source->type.is_money()) {
    return {plan::converted(source, held)};
  }
  const std::string signature = formatted("{} as {} in {}{}", from.type.name(), to.name(),
                                          rules.locale, rules.fast_parse ? " fast" : "");
  const auto meaning = [&](bool gives_fault) {
    return plan::Meaning{.name = "data-flow-conversion", .attempt = [=, source_type = from.type] {
                           plan::AttemptRules described =
                               attempt_rules(source_type.plain(), to.plain(), rules);
                           described.gives_fault = gives_fault;
                           return described;
                         }};
  };
  const Expr value = plan::meant_call(
      {signature, conversion_kernel(from.type.plain(), to.plain(), rules, conversion)},
      meaning(false), held, {source});
  if (!conversion.can_fail && !conversion.can_truncate) return {value};
  if (from.type.is_text() && to.is_text()) return fitted_text(from, to, signature, value);
  const Expr fault = plan::meant_call({"fault of " + signature, fault_kernel(conversion)},
                                      meaning(true), tinyint_type, {source});
  if (conversion.can_truncate) return {value, [fault](const Expr&) { return Expr(fault); }};
  return {
      value, [fault, source](const Expr& result) {
        Expr suspect = plan::condition(Op::is_null, {result});
        if (source->get<plan::Reference>() != nullptr) {
          const Expr is_empty = plan::condition(Op::is_null, {source});
          suspect = plan::condition(Op::all, {suspect, plan::condition(Op::negation, {is_empty})});
        }
        return plan::operation(Op::choice, tinyint_type, {suspect, fault, code_of(Fault::none)});
      }};
}

Value convert(const Datum& from, const DataType& to, const ConversionRules& rules) {
  const ScalarConversion conversion = conversion_between(from.type, to, rules);
  if (from.value.is_null()) return {};
  const Scalar original = Scalar::of(from.value, from.type.held_as());
  Scalar value = original;
  // Outside a data flow it is .NET that reads a GUID, and it needs no braces.
  std::string braced;
  if (from.type.is_text() && to.id == Dt::guid && !value.text.starts_with('{')) {
    value.text = braced = formatted("{{{}}}", value.text);
  }
  std::string room;
  if (const Fault fault = conversion.apply(value, room); fault != Fault::none) {
    throw Error(errors::invalid_value, "As {}, the value {} {}.", to.name(),
                shown(original, from.type), describe(fault));
  }
  return value.value(to.held_as());
}

Operand from_sql(const Expr& value) {
  const DataType type = DataType::of(value->type);
  const Type held = type.held_as();
  if (value->type.id == TypeId::datetime) {
    const Kernel rounding =
        rowwise([](std::int64_t ticks) { return round_to_milliseconds(ticks); });
    return {plan::meant_call({"datetime as DT_DBTIMESTAMP", rounding}, {"to-milliseconds"}, held,
                             {value}),
            type};
  }
  if (value->type.id == TypeId::nothing) return {plan::constant({}, held), type};
  if (value->type.id > TypeId::geography && value->type.id != TypeId::byte) {
    throw unsupported(formatted("A value of type {} in a package", name_of(value->type)));
  }
  return {plan::converted(value, held), type};
}

Datum from_sql(const Value& value, const Type& type) {
  const Operand operand = from_sql(plan::constant(value, type));
  if (const auto* failed = operand.value->get<plan::Failure>()) throw Error(*failed->error);
  return {*operand.value->constant(), operand.type};
}

Expr to_sql(const Operand& operand, Collation collation) {
  const DataType type = operand.type.plain();
  if (!type.is_text() && !type.is_binary()) return operand.value;
  const TypeId id = type.is_binary()      ? TypeId::varbinary
                    : type.code_page == 0 ? TypeId::nvarchar
                                          : TypeId::varchar;
  // No length, so that nothing is cut and the engine need not look.
  return plan::converted(
      operand.value, Type::sized(id, Type::unlimited, type.is_text() ? collation : Collation()));
}

}  // namespace kontor::packages
