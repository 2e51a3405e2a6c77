#include "packages/expressions/functions.h"

#include "base/text.h"
#include "packages/expressions/promotion.h"

namespace kontor::packages::expressions {
namespace {

Term is_null(const Terms& arguments, const Setting& /*setting*/) {
  const auto compute = [operand = arguments[0]](Frame& frame) {
    return Scalar{operand->compute(frame).is_null ? 1 : 0};
  };
  return make_term({{Dt::boolean}, compute}, arguments,
                   lowered_as(plan::Op::is_null, {Dt::boolean}));
}

Term replace_null(const Terms& arguments, const Setting& setting) {
  DataType type = arguments[0]->type;
  const DataType& other = arguments[1]->type;
  for (const Dt id : {type.id, other.id}) {
    if (id == Dt::text || id == Dt::ntext || id == Dt::image) {
      throw mistyped("REPLACENULL does not take {}", DataType{id}.name());
    }
  }
  if (is_string(type)) {
    const bool empty = arguments[1]->known() != nullptr && *arguments[1]->known() == Value("");
    type = empty ? DataType{Dt::wstr, type.length}
                 : *common_type(type, {Dt::wstr, is_string(other) ? other.length : 0});
  }
  const Term first = cast(arguments[0], type, setting);
  const Term second = cast(arguments[1], type, setting);
  const auto compute = [first, second](Frame& frame) {
    const Scalar value = first->compute(frame);
    return value.is_null ? second->compute(frame) : value;
  };
  return make_term({type, compute}, {first, second}, lowered_as(plan::Op::coalesce, type),
                   [](std::size_t, std::span<const plan::Expr> values) {
                     return plan::condition(plan::Op::is_null, {values[0]});
                   });
}

constexpr auto null_functions = std::to_array<Function>({
    {"ISNULL", "*", is_null},
    {"REPLACENULL", "**", replace_null},
});

const Function& function_named(std::string_view name) {
  std::vector<std::string> names;
  for (const auto family : {std::span<const Function>(null_functions), text_functions(),
                            number_functions(), date_functions()}) {
    for (const Function& function : family) {
      if (function.name == name) return function;
      names.emplace_back(function.name);
    }
  }
  const std::string nearest = nearest_name(name, names);
  throw mistyped("There is no function {}{}", excerpt(name),
                 nearest.empty() ? "" : formatted(" (there is {})", nearest));
}

// What the argument should have been; empty if it suits.
std::string_view wanted(char parameter, const DataType& type) {
  switch (parameter) {
    case 's': return is_string(type) ? "" : "a string";
    case 'i': return type.is_integer() ? "" : "an integer";
    case 'n':
    case 'r': return type.is_number() ? "" : "a number";
    case 'd': return type.is_temporal() || is_string(type) ? "" : "a date";
    default: return "";
  }
}

}  // namespace

Term bind_call(std::string_view name, Terms arguments, const Setting& setting) {
  const Function& function = function_named(name);
  if (arguments.size() != function.parameters.size()) {
    throw mistyped("{} takes {} argument{}, not {}", name, function.parameters.size(),
                   function.parameters.size() == 1 ? "" : "s", arguments.size());
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const char parameter = function.parameters[i];
    if (const std::string_view kind = wanted(parameter, arguments[i]->type); !kind.empty()) {
      throw mistyped("Argument {} of {} must be {}, not {}", i + 1, name, kind,
                     arguments[i]->type.name());
    }
    if (parameter == 'r') arguments[i] = cast(arguments[i], {Dt::r8}, setting);
    if (parameter == 'd') arguments[i] = cast(arguments[i], {Dt::dbtimestamp2, 0, 0, 7}, setting);
  }
  TermParts parts = *function.bind(arguments, setting);
  parts.restate = [inner = parts.restate, name = function.name](std::span<const plan::Expr> columns,
                                                                std::string_view) {
    return inner(columns, name);
  };
  return std::make_shared<const TermParts>(std::move(parts));
}

}  // namespace kontor::packages::expressions
