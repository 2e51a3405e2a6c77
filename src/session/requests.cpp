#include "session/requests.h"

#include "base/variant.h"
#include "bind/names.h"
#include "session/control/frame.h"
#include "session/ddl/events.h"
#include "session/ddl/statements.h"
#include "session/load_watcher.h"
#include "session/loads/statements.h"
#include "session/queries.h"
#include "session/request_log.h"
#include "session/security/statements.h"
#include "session/sharing/isolation.h"
#include "session/standard/commands.h"
#include "session/standard/roles.h"
#include "session/system/activity.h"
#include "session/system/statements.h"
#include "session/writes.h"
#include "syntax/standard/script.h"

namespace kontor::session {
namespace {

using syntax::ObjectKind;

std::optional<std::string> label_of(const syntax::Statement& statement) {
  const syntax::Options* hints = match(
      statement.node, [](const syntax::SelectStatement& s) { return &s.options; },
      [](const syntax::Modification& s) { return &s.options; },
      [](const syntax::CreateTable& s) { return &s.query_hints; },
      [](const syntax::CopyInto& s) { return &s.query_hints; },
      [](const auto&) -> const syntax::Options* { return nullptr; });
  const syntax::Option* label = hints != nullptr ? syntax::find_option(*hints, "LABEL") : nullptr;
  if (label == nullptr) return std::nullopt;
  const auto* text = label->value ? std::get_if<syntax::Literal>(&label->value->node) : nullptr;
  if (text == nullptr) throw Error(errors::syntax, "LABEL takes a string.").at(label->position);
  return text->text;
}

// CREATE, ALTER and DROP belong to the family of what they name.
template <typename Statement>
void run_by_kind(Runtime& runtime, const Statement& statement) {
  if (statement.kind == ObjectKind::external_data_source ||
      statement.kind == ObjectKind::external_file_format) {
    loads::run(runtime, statement);
  } else if (statement.kind >= ObjectKind::login && !runtime.context.is_tsql()) {
    standard::change_roles(runtime, statement);
  } else if (statement.kind >= ObjectKind::scoped_credential) {
    security::run(runtime, statement);
  } else {
    ddl::run(runtime, statement);
  }
}

// They are most wanted when the statement has failed, whose own error must not be replaced.
void keep_rejected_rows(Runtime& runtime, files::LoadProgress& load) {
  try {
    load.finish_sinks();
  } catch (const Error& error) {
    runtime.output->message(error.message);
  }
}

// A load accounts for its rows. Those that any statement skipped are never left unmentioned.
void report_rejects(Runtime& runtime, const syntax::Statement& statement,
                    const files::LoadProgress& load) {
  constexpr std::size_t shown = 5;
  const files::LoadTotals totals = load.totals();
  const bool is_load = std::holds_alternative<syntax::CopyInto>(statement.node) ||
                       std::holds_alternative<syntax::BulkInsert>(statement.node);
  if (totals.rows_rejected == 0 && (!is_load || runtime.context.settings.no_count)) return;
  runtime.output->message(formatted("Rows read: {}, loaded: {}, rejected: {}.", totals.rows_read(),
                                    totals.rows_loaded, totals.rows_rejected));
  const std::vector<files::Reject> rejects = load.rejects();
  for (const files::Reject& reject : std::span(rejects).first(std::min(shown, rejects.size()))) {
    runtime.output->message(formatted("{}, line {}{}: {}", reject.location, reject.line,
                                      reject.column.empty() ? "" : ", column " + reject.column,
                                      reject.reason));
  }
  if (rejects.size() > shown) {
    runtime.output->message(formatted("sys.dm_rejected_rows has more, for QID{}.", load.request));
  }
}

// Under IMPLICIT_TRANSACTIONS.
bool opens_transaction(const syntax::Statement& statement) {
  return match(
      statement.node,
      [](const syntax::SelectStatement& s) {
        const auto* select = std::get_if<syntax::Select>(&s.query->body);
        return select == nullptr || !select->from.empty();
      },
      [](const syntax::DefineObject& s) { return s.kind != ObjectKind::database; },
      [](const syntax::Drop& s) { return s.kind != ObjectKind::database; },
      [](const syntax::Dbcc&) { return false; }, [](const syntax::Kill&) { return false; },
      [](const syntax::Checkpoint&) { return false; },
      [](const syntax::ExecuteAs&) { return false; }, [](const syntax::Revert&) { return false; },
      [](const auto&) { return true; });
}

// Under FMTONLY, only what gives rows and changes nothing is run, and no row of it is sent.
bool only_reads(const syntax::Statement& statement) {
  namespace standard = syntax::standard;
  return match(
      statement.node, [](const syntax::SelectStatement& s) { return s.into.empty(); },
      [](const syntax::Explain&) { return true; },
      [](const standard::Command& command) {
        const auto* setting = std::get_if<standard::Setting>(&command);
        return std::holds_alternative<standard::Show>(command) ||
               (setting != nullptr && setting->action == standard::SettingAction::show);
      },
      [](const auto&) { return false; });
}

// The request's entry in the log and in the roster, for as long as it runs.
class OpenRequest {
 public:
  OpenRequest(Runtime& runtime, const syntax::Statement& statement) : runtime_(runtime) {
    const bind::Context& context = runtime.context;
    const catalog::Entry* login = runtime.catalog.find(context.original_login);
    if (login == nullptr)
      throw Error(errors::login_failed, "The session's login has been dropped.");
    load = runtime.warehouse.requests().begin(
        {.session_id = context.state.session_id,
         .login = login->name,
         .database_id = runtime.catalog.at(context.database).number,
         .command = syntax::standard::redact_secrets(statement.source.view(), context.language()),
         .label = label_of(statement),
         .resource_class = security::resource_class(runtime)});
    outer_ = runtime.exchange_progress(load);
    if (!runtime.transaction.is_in_statement()) show(load->request);
  }
  OpenRequest(const OpenRequest&) = delete;
  OpenRequest& operator=(const OpenRequest&) = delete;
  ~OpenRequest() {
    if (auto* watcher = dynamic_cast<LoadWatcher*>(runtime_.output)) watcher->request_ended(*load);
    runtime_.exchange_progress(outer_);
    runtime_.warehouse.requests().end(*load, failure ? &*failure : nullptr);
    if (!runtime_.transaction.is_in_statement()) show(0);
  }

  std::shared_ptr<files::LoadProgress> load;
  std::optional<Error> failure = Error(errors::cancelled, "The request was given up.");

 private:
  void show(std::int64_t request) {
    if (!runtime_.isolation) return;
    runtime_.show_presence(true);
    runtime_.isolation->seat.with([&](Presence& presence) { presence.request = request; });
  }

  Runtime& runtime_;
  std::shared_ptr<files::LoadProgress> outer_;
};

// Another session may have paused the database, or taken away the right to be in it.
void require_database(const Runtime& runtime, const syntax::Statement& statement) {
  if (!runtime.warehouse.is_shared() || std::holds_alternative<syntax::Revert>(statement.node))
    return;
  bind::resolve_database(runtime.context, runtime.catalog.at(runtime.context.database).name);
}

}  // namespace

void dispatch(Runtime& runtime, const syntax::Statement& statement) {
  if (runtime.context.settings.format_only && !only_reads(statement)) {
    if (const auto* change = std::get_if<syntax::Modification>(&statement.node))
      describe(runtime, *change);
    return;
  }
  match(
      statement.node, [&](const syntax::DefineObject& s) { run_by_kind(runtime, s); },
      [&](const syntax::Drop& s) { run_by_kind(runtime, s); },
      [&](const syntax::CreateTable& s) {
        s.external ? loads::run(runtime, s) : ddl::run(runtime, s);
      },
      [&](const syntax::SelectStatement& s) {
        s.into.empty() ? run(runtime, s) : ddl::select_into(runtime, s);
      },
      [&](const syntax::standard::Command& s) { standard::run(runtime, s); },
      [&](const syntax::CreateView& s) {
        runtime.context.is_tsql() ? ddl::run(runtime, s, statement) : standard::run(runtime, s);
      },
      [&](const syntax::Checkpoint&) {
        runtime.require("CHECKPOINT", runtime.context.database);
        if (!runtime.transaction.has_changes()) runtime.warehouse.engine().checkpoint();
      },
      [&](const auto& s) {
        if constexpr (requires { run(runtime, s); }) {
          run(runtime, s);
        } else if constexpr (requires { ddl::run(runtime, s); }) {
          ddl::run(runtime, s);
        } else if constexpr (requires { ddl::run(runtime, s, statement); }) {
          ddl::run(runtime, s, statement);
        } else if constexpr (requires { loads::run(runtime, s); }) {
          loads::run(runtime, s);
        } else if constexpr (requires { security::run(runtime, s); }) {
          security::run(runtime, s);
        } else if constexpr (requires { system::run(runtime, s); }) {
          system::run(runtime, s);
        } else {
          throw Error(errors::internal, "The statement is control flow, and no request.");
        }
      });
}

void as_request(Runtime& runtime, const syntax::Statement& statement,
                const std::function<void()>& work) {
  const bind::Context& context = runtime.context;
  Transaction& transaction = runtime.transaction;
  std::shared_ptr<files::LoadProgress> load;
  {
    OpenRequest request(runtime, statement);
    load = request.load;
    if (context.settings.implicit_transactions && !transaction.is_open() &&
        !transaction.is_in_statement() && opens_transaction(statement))
      transaction.begin({});
    try {
      transaction.statement([&] {
        runtime.reported_rows.reset();
        require_database(runtime, statement);
        context.settings.format_only ? work() : ddl::with_triggers(runtime, statement, work);
        load->finish_sinks();
        // A write that the engine has committed by itself is past cancelling.
        if (transaction.has_changes()) runtime.cancellation.throw_if_requested();
      });
      request.failure.reset();
    } catch (const Error& error) {
      request.failure = error;
      keep_rejected_rows(runtime, *load);
      throw;
    }
  }
  report_rejects(runtime, statement, *load);
  const std::optional<std::int64_t> rows = std::exchange(runtime.reported_rows, std::nullopt);
  runtime.context.state.row_count = rows.value_or(0);
  if (rows && !context.settings.no_count) runtime.output->row_count(*rows);
}

void run_request(Runtime& runtime, const syntax::Statement& statement) {
  const auto work = [&] { dispatch(runtime, statement); };
  if (runtime.frame->kind != FrameKind::function) return as_request(runtime, statement, work);
  // A function's statements are part of the request that calls it.
  runtime.transaction.statement(work);
  runtime.context.state.row_count = std::exchange(runtime.reported_rows, std::nullopt).value_or(0);
}

}  // namespace kontor::session
