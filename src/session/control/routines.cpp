#include "session/control/routines.h"

#include "base/text.h"
#include "bind/names.h"
#include "session/agent/call.h"
#include "session/control/arguments.h"
#include "session/control/declared_results.h"
#include "session/control/errors.h"
#include "session/control/functions.h"
#include "session/control/interpreter.h"
#include "session/enclosing_transaction.h"
#include "session/requests.h"
#include "session/system/statements.h"
#include "syntax/tsql/parser.h"

namespace kontor::session {
namespace {

using syntax::Statement;
using Body = std::function<std::span<const Statement>()>;

constexpr Type script_type = Type::nvarchar(Type::unlimited);

// Runs the body in the innermost frame. Returns its status, unless an error ends it.
std::optional<Value> call(Runtime& runtime, std::string_view name,
                          std::span<const syntax::Parameter> parameters,
                          std::span<const Argument> arguments, const Body& body) {
  std::vector<const Argument*> passed;
  try {
    passed = pass_arguments(runtime, name, parameters, arguments);
  } catch (Error& error) {
    // The place is in the routine's text, and the fault is the caller's.
    error.position = {};
    throw;
  }
  if (!run_body(runtime, body)) return std::nullopt;
  Frame& frame = *runtime.frame;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (passed[i] == nullptr || passed[i]->output == nullptr) continue;
    runtime.transaction.forbid_restart();
    const bind::Variable& result = frame.variable(parameters[i].name);
    passed[i]->output->value = Argument{.value = TypedValue{result.value, result.type}}.as(
        runtime.context, passed[i]->output->type);
  }
  return frame.returned && !frame.returned->is_null() ? *frame.returned : Value(0);
}

std::optional<Value> run_dynamic(Runtime& runtime, const std::string& text,
                                 std::span<const syntax::Parameter> parameters,
                                 std::span<const Argument> arguments) {
  const Frame frame(runtime, FrameKind::dynamic);
  std::vector<Statement> statements;
  const bool completed =
      call(runtime, "sp_executesql", parameters, arguments, [&]() -> std::span<const Statement> {
        return statements = syntax::tsql::parse_batch(
                   text, {.quoted_identifier = runtime.context.settings.quoted_identifier});
      }).has_value();
  if (completed && statements.empty()) runtime.context.state.last_error = 0;
  return runtime.context.state.last_error;
}

std::optional<Value> execute_sql(Runtime& runtime, std::span<const Argument> arguments) {
  if (arguments.empty()) throw missing_argument("sp_executesql", "@statement");
  std::array<std::string, 2> texts;
  const std::size_t count = std::min(texts.size(), arguments.size());
  for (std::size_t i = 0; i < count; ++i) {
    if (!arguments[i].value ||
        !(arguments[i].value->type.is_unicode() || arguments[i].is_null_literal)) {
      throw Error(214, "Procedure expects parameter '{}' of type 'ntext/nchar/nvarchar'.",
                  i == 0 ? "@statement" : "@params");
    }
    if (!arguments[i].value->value.is_null()) texts.at(i) = arguments[i].value->value.text();
  }
  return run_dynamic(runtime, texts[0], syntax::tsql::parse_parameters(texts[1]),
                     arguments.subspan(count));
}

void run_system(Runtime& runtime, const system::Procedure& procedure,
                std::span<const Argument> arguments, const Statement* whole) {
  std::vector<std::string> names;
  names.reserve(procedure.parameters.size());
  for (const system::Parameter& parameter : procedure.parameters)
    names.emplace_back(parameter.name);
  const std::vector<const Argument*> matched = match_arguments(procedure.name, names, arguments);
  std::vector<Value> values;
  for (std::size_t i = 0; i < matched.size(); ++i) {
    const system::Parameter& parameter = procedure.parameters[i];
    if (matched[i] == nullptr && !parameter.default_value)
      throw missing_argument(procedure.name, names[i]);
    values.push_back(matched[i] != nullptr ? matched[i]->as(runtime.context, parameter.type)
                                           : *parameter.default_value);
  }
  // Some of them change things, and nothing says which.
  if (runtime.context.settings.format_only) return;
  const auto work = [&] { procedure.run(runtime, values); };
  whole != nullptr ? as_request(runtime, *whole, work) : work();
  runtime.context.state.last_error = 0;
}

std::optional<Value> run_procedure(Runtime& runtime, const catalog::Entry& entry,
                                   std::span<const Argument> arguments) {
  bind::Binder(runtime.context).require("EXECUTE", entry);
  const std::shared_ptr<const Statement> definition = runtime.parsed(entry);
  const auto& procedure = std::get<syntax::CreateRoutine>(definition->node);
  const std::string name = entry.name;
  const Frame frame(runtime, FrameKind::module, &entry);
  return call(runtime, name, procedure.parameters, arguments,
              [&]() -> std::span<const Statement> { return procedure.body; });
}

void run_function(Runtime& runtime, const catalog::Entry& entry, const syntax::Execute& call) {
  const Argument result{
      .value = runtime.functions->execute(entry, evaluate_arguments(runtime, call.arguments))};
  runtime.context.state.last_error = 0;
  if (call.return_variable.text.empty()) return;
  bind::Variable& variable = runtime.frame->variable(call.return_variable);
  variable.value = result.as(runtime.context, variable.type);
}

syntax::Name procedure_name(Runtime& runtime, const syntax::Execute& call) {
  if (call.procedure_variable.text.empty()) return call.procedure;
  const bind::Variable& variable = runtime.frame->variable(call.procedure_variable);
  if (!variable.type.is_text())
    throw Error(8199,
                "In EXECUTE <procname>, procname can only be a literal or variable of type char, "
                "varchar, nchar, or nvarchar.");
  const std::string text = variable.value.is_null() ? "" : variable.value.text();
  if (std::optional<syntax::Name> name = syntax::tsql::parse_object_name(text)) return *name;
  throw Error(203, "The value of {} is not the name of a procedure. To run SQL, write EXEC ({}).",
              call.procedure_variable.text, call.procedure_variable.text);
}

bool is_in_msdb(const Runtime& runtime, const syntax::Name& name) {
  const catalog::Entry* database = bind::database_of(runtime.context, name);
  return database != nullptr && same_name(database->name, agent::msdb);
}

std::optional<Value> run_named(Runtime& runtime, const syntax::Name& name,
                               std::span<const Argument> arguments, const Statement* whole) {
  const std::string key = name_key(name.last());
  const std::string schema =
      name.parts.size() > 1 ? name_key(name.parts[name.parts.size() - 2]) : "";
  const bool may_be_system = (schema.empty() || schema == "sys" || schema == "dbo") &&
                             (key.starts_with("sp_") || key.starts_with("xp_"));
  const system::Procedure* built_in = may_be_system ? system::find_procedure(key) : nullptr;
  if (built_in != nullptr || (may_be_system && key == "sp_executesql")) {
    // It runs in the database that its name is in.
    const bool elsewhere = name.parts.size() > 2 && !name.parts[name.parts.size() - 3].empty();
    std::optional<Frame> frame;
    if (elsewhere) {
      const catalog::ObjectId database =
          bind::resolve_database(runtime.context, name.parts[name.parts.size() - 3]).id;
      frame.emplace(runtime, FrameKind::dynamic);
      runtime.context.database = database;
    }
    if (built_in == nullptr) return execute_sql(runtime, arguments);
    run_system(runtime, *built_in, arguments, whole);
    return 0;
  }
  const agent::Procedure* of_msdb = may_be_system ? agent::find_procedure(key) : nullptr;
  if (of_msdb != nullptr && is_in_msdb(runtime, name))
    return agent::run(runtime, *of_msdb, arguments, whole);
  const catalog::Entry* entry = bind::find_target(runtime.context, name);
  if (entry != nullptr && entry->is(catalog::ModuleKind::procedure)) {
    return run_procedure(runtime, *entry, arguments);
  }
  Error error(2812, "Could not find stored procedure '{}'.", name.dotted());
  if (of_msdb != nullptr) {
    error.message += formatted(" It is in msdb: write msdb.dbo.{}.", key);
  } else if (may_be_system) {
    error.message += " If it is a system procedure, Kontor lacks it.";
    error.feature = "the procedure " + key;
  }
  throw std::move(error).at(name.position);
}

}  // namespace

void execute(Runtime& runtime, const syntax::Execute& call, const Statement* whole) {
  const int transactions = runtime.context.state.transaction_count;
  std::optional<DeclaredResults> results;
  if (call.results) results.emplace(runtime, *call.results);
  std::optional<Value> status;
  if (call.text.empty()) {
    const syntax::Name name = procedure_name(runtime, call);
    const catalog::Entry* entry = bind::find_target(runtime.context, name);
    if (entry != nullptr && entry->is(catalog::ModuleKind::scalar_function)) {
      return run_function(runtime, *entry, call);
    }
    if (runtime.frame->kind == FrameKind::function) {
      throw Error(557, "Only functions can be executed from within a function.");
    }
    status = run_named(runtime, name, evaluate_arguments(runtime, call.arguments), whole);
  } else {
    std::string text;
    for (const syntax::ExpressionPtr& part : call.text) {
      if (const Value value = runtime.evaluate(*part, script_type); !value.is_null())
        text += value.text();
    }
    run_dynamic(runtime, text, {}, {});
  }
  if (results) results->finish();
  if (status && !call.return_variable.text.empty()) {
    bind::Variable& variable = runtime.frame->variable(call.return_variable);
    variable.value = convert(*status, int_type, variable.type);
  }
  if (const int now = runtime.context.state.transaction_count;
      now != transactions && !runtime.context.settings.implicit_transactions &&
      !runtime.frame->is_call) {
    raise(runtime,
          {266,
           "Transaction count after EXECUTE indicates a mismatching number of BEGIN and COMMIT "
           "statements. Previous count = {}, current count = {}.",
           transactions, now},
          Reach::nothing);
  }
}

void fire(Runtime& runtime, const bind::FireTrigger& trigger, std::int64_t rows) {
  const catalog::Entry& entry = runtime.catalog.at(trigger.trigger);
  const std::shared_ptr<const Statement> definition = runtime.parsed(entry);
  Transaction& transaction = runtime.transaction;
  // A trigger always runs in a transaction, which it may roll back.
  in_transaction(transaction, [&] {
    const Frame frame(runtime, FrameKind::module, &entry);
    runtime.context.supplied = trigger.tables;
    runtime.context.updated_columns = trigger.updated_columns;
    runtime.context.event_data = trigger.event_data;
    runtime.context.settings.xact_abort = true;
    runtime.context.state.row_count = rows;
    run_body(runtime, [&]() -> std::span<const Statement> {
      return std::get<syntax::CreateTrigger>(definition->node).body;
    });
    if (!transaction.is_open() || runtime.context.state.doomed) {
      throw Error(3609, "The transaction ended in the trigger. The batch has been aborted.");
    }
  });
}

}  // namespace kontor::session
