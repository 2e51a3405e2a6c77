#include "bind/standard/functions/call.h"

#include <algorithm>
#include <array>
#include <variant>
#include <vector>

#include "base/text.h"
#include "bind/expressions.h"
#include "bind/names.h"
#include "bind/select.h"
#include "bind/standard/aggregates.h"
#include "bind/standard/functions/families.h"
#include "bind/standard/generators.h"
#include "bind/user_functions_calls.h"
#include "plan/meaning.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;

constexpr auto families = std::to_array<std::pair<std::string_view, Functions (*)()>>(
    {{"Logic", logic_functions},
     {"Numbers", math_functions},
     {"Text", text_functions},
     {"Patterns", pattern_functions},
     {"Masks and sounds", disguise_functions},
     {"Dates", date_functions},
     {"Times and zones", clock_functions},
     {"Formats", formatting_functions},
     {"Encodings and hashes", encoding_functions},
     {"Arrays", array_functions},
     {"Maps and structs", map_functions},
     {"Lambdas", lambda_functions},
     {"JSON", json_functions},
     {"The session", session_functions},
     {"The catalog", catalog_functions},
     {"Rights", privilege_functions}});

const Function* find_function(Language language, std::string_view name) {
  for (const auto& [title, family] : families) {
    if (const Function* function = find_in(family(), language, name)) return function;
  }
  return nullptr;
}

Error unknown_function(Language language, const std::string& name) {
  std::vector<std::string> names;
  for (const Listed& function : listed_functions()) {
    if (function.in != In::both &&
        (function.in == In::postgres) != (language == Language::postgres))
      continue;
    for (const auto word : std::views::split(function.names, ' '))
      names.push_back(ascii_lower({word.begin(), word.end()}));
  }
  Error error(195, "There is no function '{}', or Kontor lacks it.{}", name,
              suggestion(name, names));
  error.feature = "the function " + name;
  return error;
}

std::vector<Expr> bind_arguments(Binder& binder, const Scope& scope,
                                 const syntax::FunctionCall& call, const std::string& name) {
  std::vector<Expr> arguments;
  if (call.star) {
    const syntax::SelectItem star;
    const Items items = bind_items(binder, scope, {&star, 1});
    for (std::size_t i = 0; i < items.values.size(); ++i) {
      if (name == "STRUCT") arguments.push_back(plan::constant(items.names[i], string_type));
      arguments.push_back(items.values[i]);
    }
  }
  for (const syntax::ExpressionPtr& argument : call.arguments) {
    const bool is_lambda = std::holds_alternative<syntax::Lambda>(argument->node);
    arguments.push_back(is_lambda ? plan::failure({errors::type_mismatch,
                                                   "{} takes no lambda there.", ascii_lower(name)},
                                                  nothing_type)
                                  : bind_expression(binder, scope, *argument));
  }
  return arguments;
}

}  // namespace

Value Lambda::operator()(const Row& arguments, const Row& row, std::size_t first_captured) const {
  const Expr result = plan::rewrite(body, [&](const Expr& part) -> Expr {
    const auto* read = part->get<plan::Reference>();
    if (read == nullptr) return nullptr;
    const auto parameter = std::ranges::find(parameters, read->column, &plan::Column::id);
    if (parameter != parameters.end())
      return plan::constant(arguments[parameter - parameters.begin()], part->type);
    return plan::constant(
        row[first_captured + (std::ranges::find(captured, part) - captured.begin())], part->type);
  });
  if (const auto* failed = result->get<plan::Failure>()) throw Error(*failed->error);
  return *result->constant();
}

Call::Call(Binder& statement, std::string function, std::vector<Expr> values,
           const syntax::FunctionCall* call, const Scope* where)
    : bind::Call(statement.context(), std::move(function),
                 statement.context().settings.rules.strict ? "" : "lenient", std::move(values)),
      binder(statement),
      written_(call),
      scope_(where) {}

Error Call::mismatch() const { return standard::mismatch(context, ascii_lower(name), arguments); }

const Expr& Call::nested(std::size_t index, TypeId kind) const {
  if (type(index).id == kind) return arguments[index];
  if (type(index) != nothing_type) throw mismatch();
  return retyped_.emplace_back(plan::constant(
      {},
      Type::nested(kind, std::vector<Member>(kind == TypeId::map ? 2 : 1, {"", nothing_type}))));
}

std::string Call::known_text(std::size_t index) const {
  const Value* known = type(index).is_text() ? arguments[index]->constant() : nullptr;
  if (known == nullptr || known->is_null())
    throw bad_argument("Argument {} of {} must be constant text.", index + 1, ascii_lower(name));
  return known->text();
}

Expr Call::argument(std::size_t index, const Type& wanted) const {
  const Type& own = type(index);
  if (wanted == bytes_type && own.is_text()) return arguments[index];
  if (wanted == timestamp_type && own.is_text() && is_spark())
    return standard::cast(context, as(index, instant_type), wanted);
  return as(index, wanted);
}

Expr Call::values(const Type& result, std::vector<Expr> inputs,
                  std::function<Value(const Row&)> function, bool strict) const {
  return apply(result, std::move(inputs), valuewise(std::move(function), strict));
}

Expr Call::with_types(Kernel kernel, const std::vector<Type>& types,
                      std::initializer_list<Value> defaults) const {
  std::vector<Expr> inputs;
  for (std::size_t i = 0; i + 1 < types.size(); ++i) {
    const std::size_t from_end = types.size() - 1 - i;
    inputs.push_back(
        i < size()
            ? argument(i, types[i + 1])
            : plan::constant(from_end <= defaults.size() ? *(defaults.end() - from_end) : Value(),
                             types[i + 1]));
  }
  return apply(types[0], std::move(inputs), std::move(kernel));
}

Expr Call::or_null(const Expr& result) const {
  if (rules().strict && !name.starts_with("TRY_")) return result;
  if (const auto* failed = result->get<plan::Failure>()) {
    const bool is_own = std::ranges::none_of(
        arguments, [](const Expr& value) { return value->get<plan::Failure>() != nullptr; });
    return is_own && failed->error->number != errors::limit_exceeded
               ? plan::constant({}, result->type)
               : result;
  }
  const auto* call = result->get<plan::KernelCall>();
  const auto* operation = result->get<plan::Operation>();
  if (call == nullptr && operation == nullptr) return result;
  return plan::with_meaning(
      apply(result->type, result->arguments, null_on_error(plan::kernel_of(*result))),
      [&](plan::Meaning& meaning) {
        if (call != nullptr)
          meaning = call->meaning ? *call->meaning : plan::Meaning{call->signature};
        if (operation != nullptr) meaning = {"arithmetic", {static_cast<int>(operation->op)}};
        meaning.gives_null = true;
      });
}

Lambda Call::lambda(std::size_t index, std::vector<Type> types, std::size_t fewest) const {
  const auto* written = std::get_if<syntax::Lambda>(&written_->arguments[index]->node);
  if (written == nullptr || written->parameters.size() < fewest ||
      written->parameters.size() > types.size()) {
    throw Error(errors::type_mismatch, "Argument {} of {} must be a lambda with {} parameters.",
                index + 1, ascii_lower(name), fewest);
  }
  Lambda result;
  std::vector<Field> fields;
  fields.reserve(written->parameters.size());
  for (const syntax::Identifier& parameter : written->parameters)
    fields.push_back(
        {parameter.text, result.parameters.emplace_back(binder.column(types[fields.size()]))});
  Scope inner = *scope_;
  inner.outer = scope_;
  inner.fields = fields;
  inner.aliases_first = false;
  result.body = bind_expression(binder, inner, *written->body);
  plan::rewrite(result.body, [&](const Expr& part) -> Expr {
    const auto* read = part->get<plan::Reference>();
    if (part->get<plan::Subquery>() != nullptr || is_volatile(part))
      throw unsupported("a subquery or a random value in a lambda");
    if (read != nullptr &&
        std::ranges::count(result.parameters, read->column, &plan::Column::id) == 0)
      result.captured.push_back(part);
    return nullptr;
  });
  return result;
}

Expr call_function(Binder& binder, std::string name, std::vector<Expr> arguments) {
  const Function* function = find_function(binder.context().language(), name);
  if (function == nullptr) throw unknown_function(binder.context().language(), name);
  return function->bind(Call(binder, std::move(name), std::move(arguments)));
}

Expr bind_call(Binder& binder, const Scope& scope, const syntax::FunctionCall& call) {
  const Context& context = binder.context();
  const std::string name = ascii_upper(call.name.dotted());
  if (Expr aggregate = standard::bind_aggregate(binder, scope, call, name)) return aggregate;
  const Function* function = find_function(context.language(), name);
  const bool gives_rows = is_generator(context, name);
  if (function == nullptr && !gives_rows)
    throw unknown_function(context.language(), ascii_lower(name));
  if (call.over || call.distinct || call.filter || call.ignore_nulls ||
      !call.within_group.empty()) {
    throw Error(
        4113, "The function '{}' is no aggregate, and takes no OVER, FILTER, ORDER BY or DISTINCT.",
        ascii_lower(name));
  }
  Scope inner = scope;
  if (gives_rows) inner.generators = nullptr;
  // Two lambdas are never taken for the same.
  const bool has_lambda = std::ranges::any_of(call.arguments, [](const auto& argument) {
    return std::holds_alternative<syntax::Lambda>(argument->node);
  });
  Call bound(binder, name, bind_arguments(binder, inner, call, name), &call, &scope);
  if (has_lambda) bound.keyword = std::to_string(binder.next_number());
  if (!gives_rows) {
    require_arguments(ascii_lower(name), bound.size(), function->fewest_arguments,
                      function->most_arguments);
    return function->bind(bound);
  }
  if (scope.generators == nullptr)
    throw Error(errors::syntax,
                "{} gives rows, so it belongs in a select list, in FROM or in a LATERAL VIEW.",
                ascii_lower(name));
  return plan::reference(scope.generators->emplace_back(bind_generator(bound)).fields[0].column);
}

std::vector<Listed> listed_functions() {
  std::vector<Listed> list;
  for (const auto& [title, family] : families) {
    for (const Function& function : family())
      list.push_back(
          {title, function.in, function.names, formatted("SELECT {}", function.example)});
  }
  list_aggregates(list);
  list_generators(list);
  return list;
}

}  // namespace kontor::bind::standard
