#include "session/standard/script.h"

#include <algorithm>
#include <optional>
#include <string>
#include <variant>

#include "base/failure.h"
#include "session/control/errors.h"
#include "session/control/frame.h"
#include "session/requests.h"
#include "session/standard/auto_load.h"
#include "session/standard/parameters.h"
#include "session/standard/settings.h"
#include "syntax/standard/parser.h"
#include "syntax/standard/script.h"
#include "syntax/statement.h"

namespace kontor::session::standard {

namespace {

using syntax::TransactionAction;

void control_transaction(Runtime& runtime, TransactionAction action) {
  Transaction& transaction = runtime.transaction;
  Configuration& configuration = runtime.configuration;
  if (transaction.is_open() == (action == TransactionAction::begin)) {
    return runtime.output->message(transaction.is_open() ? "A transaction is open already."
                                                         : "No transaction is open.");
  }
  if (action == TransactionAction::begin) {
    configuration.after_commit = configuration.after_rollback = configuration.values;
    return transaction.begin({});
  }
  const bool commits = action == TransactionAction::commit && !runtime.context.state.doomed;
  if (!commits && action == TransactionAction::commit)
    runtime.output->message("The transaction had failed, and is rolled back.");
  configuration.values = (commits ? configuration.after_commit : configuration.after_rollback)
                             .value_or(configuration.values);
  configuration.after_commit = configuration.after_rollback = std::nullopt;
  commits ? transaction.commit() : transaction.rollback();
  apply_settings(runtime);
}

syntax::Statement parsed(Runtime& runtime, const syntax::standard::StatementText& written) {
  const Language language = runtime.context.language();
  runtime.cancellation.throw_if_requested();
  runtime.refresh();
  runtime.context.now = current_time();
  const std::string text =
      language == Language::spark
          ? syntax::standard::with_variables(
                written, [&](std::string_view name,
                             std::string_view /*following*/) { return setting_of(runtime, name); })
          : written.text;
  return syntax::standard::parse_statement(text, language, written.first_line);
}

void run_statement(Runtime& runtime, const syntax::Statement& statement) {
  runtime.frame->position = statement.position;
  runtime.output->begin_statement(statement);
  if (const auto* control = std::get_if<syntax::Transaction>(&statement.node))
    return control_transaction(runtime, control->action);
  if (runtime.context.state.doomed)
    throw Error(3930, "The transaction has failed, so statements are refused until ROLLBACK.");
  load_all_if_due(runtime);
  run_request(runtime, statement);
}

// Names the setting of Spark under which the statement would have gone on.
void add_hint(const bind::Settings& settings, Error& error) {
  if (!settings.rules.is_spark()) return;
  static constexpr int of_ansi[] = {errors::invalid_value, errors::overflow, errors::divide_by_zero,
                                    errors::missing_element};
  if (error.number == errors::unsafe_assignment && !settings.lenient_assignment) {
    error.message +=
        " SET spark.sql.storeAssignmentPolicy=LEGACY converts it as Hive does, to NULL if need be.";
  } else if (settings.rules.strict && std::ranges::count(of_ansi, error.number) > 0) {
    error.message +=
        " SET spark.sql.ansi.enabled=false gives the older rules, under which this is no error.";
  }
}
}  // namespace

Description describe(Runtime& runtime, std::string_view text,
                     std::span<const Parameter> parameters) {
  const Frame frame(runtime, FrameKind::batch);
  syntax::standard::ScriptCutter cutter(text, runtime.context.language());
  const std::optional<syntax::standard::StatementText> written = cutter.next();
  if (!written) return {};
  if (cutter.next())
    throw Error(errors::syntax, "A prepared statement cannot hold several statements.");
  return describe(runtime, parsed(runtime, *written), parameters);
}

bool run_script(Runtime& runtime, std::string_view text, int first_line,
                std::span<const Parameter> parameters) {
  Frame frame(runtime, FrameKind::batch);
  frame.variables = variables_of(parameters);
  const auto fail = [&](Error error) {
    if (runtime.transaction.is_open()) runtime.transaction.doom();
    add_hint(runtime.context.settings, error.at(frame.position));
    runtime.output->error(error);
    return false;
  };
  try {
    syntax::standard::ScriptCutter cutter(text, runtime.context.language(), first_line);
    while (const std::optional<syntax::standard::StatementText> statement = cutter.next()) {
      frame.position = {statement->first_line, 1};
      run_statement(runtime, parsed(runtime, *statement));
    }
    return !frame.failed;
  } catch (const Unwinding&) {
    // A trigger has failed, and has told the client.
    return false;
  } catch (const Error& error) {
    return fail(error);
  } catch (const std::bad_alloc&) {
    return fail({701, "There is not enough memory to run the statement."});
  } catch (const std::exception& fault) {
    return fail(as_error(fault));
  }
}

}  // namespace kontor::session::standard
