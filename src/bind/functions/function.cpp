#include "bind/functions/function.h"

#include "base/text.h"
#include "bind/coercion.h"
#include "plan/meaning.h"
#include "types/display.h"

namespace kontor::bind {
namespace {

plan::Meaning meaning_of(const Call& call, int step) {
  const Settings& settings = call.context.settings;
  plan::Meaning meaning{.name = call.name,
                        .rules = settings.rules,
                        .keyword = call.keyword,
                        .step = step,
                        .date_first = settings.date_first,
                        .date_order = settings.date_order};
  for (const plan::Expr& argument : call.arguments) {
    meaning.parameters.push_back(argument->constant() != nullptr ? *argument->constant() : Value());
  }
  return meaning;
}

}  // namespace

Call::Call(const Context& session, std::string function, std::string word,
           std::vector<plan::Expr> values)
    : context(session),
      name(std::move(function)),
      keyword(std::move(word)),
      arguments(std::move(values)) {}

plan::Expr Call::as(std::size_t index, const Type& type) const {
  return coerce(context, arguments.at(index), type);
}

plan::Expr Call::text(std::size_t index) const { return as_text(context, arguments.at(index)); }

Type Call::text_type(TypeId id, std::int32_t length) const {
  return Type::sized(id, length, context.collation());
}

Error Call::invalid_argument(std::size_t index) const {
  return {8116, "Argument data type {} is invalid for argument {} of {} function.",
          is_null_literal(arguments.at(index)) ? "NULL" : name_of(type(index).id),
          index + (keyword.empty() ? 1 : 2), ascii_lower(name)};
}

plan::Expr Call::apply(const Type& result, std::vector<plan::Expr> inputs, Kernel kernel) const {
  // The signature covers all that a kernel may depend on, so that GROUP BY never takes two
  // different calls for one.
  std::string signature = formatted("{} {} {}", name, keyword, ++kernels_);
  for (const plan::Expr& argument : arguments) {
    const Value* value = argument->constant();
    const bool known = value != nullptr && !value->is_null();
    const std::string text = known ? display(*value, argument->type) : "";
    signature += formatted(" {} {} {}", name_of(argument->type), known ? text.size() + 1 : 0, text);
  }
  return plan::meant_call({std::move(signature), std::move(kernel)}, meaning_of(*this, kernels_),
                          result, std::move(inputs));
}

plan::Expr Call::apply_volatile(const Type& result, std::vector<plan::Expr> inputs,
                                Kernel kernel) const {
  return plan::meant_call({name, std::move(kernel), true}, meaning_of(*this, 1), result,
                          std::move(inputs));
}

}  // namespace kontor::bind
