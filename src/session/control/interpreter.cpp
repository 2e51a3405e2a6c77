#include "session/control/interpreter.h"

#include <algorithm>
#include <new>

#include "base/failure.h"
#include "base/text.h"
#include "base/variant.h"
#include "session/control/commands.h"
#include "session/control/cursors.h"
#include "session/control/errors.h"
#include "session/control/routines.h"
#include "session/control/settings.h"
#include "session/queries.h"
#include "session/requests.h"
#include "syntax/tsql/parser.h"

namespace kontor::session {
namespace {

using syntax::Statement;

enum class Flow : std::uint8_t { onward, leave_loop, repeat_loop, go_to, leave_frame };

// Two errors reach differently in one kind of statement: rows that break a constraint that is being
// added, and an argument of the wrong type, which is not known until the call.
Reach reach_in(const Statement* statement, const Error& error) {
  if (statement == nullptr) return reach_of(error);
  if (error.number == 547 && std::holds_alternative<syntax::AlterTable>(statement->node)) {
    return Reach::transaction;
  }
  if (error.number == 206 && std::holds_alternative<syntax::Execute>(statement->node)) {
    return Reach::statement;
  }
  return reach_of(error);
}

// Whether the statement is SET NOEXEC, or a block that holds one.
bool sets_no_exec(const Statement& statement) {
  if (const auto* block = std::get_if<syntax::Block>(&statement.node)) {
    return std::ranges::any_of(block->statements, sets_no_exec);
  }
  const auto* setting = std::get_if<syntax::SetOption>(&statement.node);
  return setting != nullptr && std::ranges::count(setting->names, "NOEXEC") > 0;
}

class Interpreter {
 public:
  explicit Interpreter(Runtime& runtime)
      : runtime_(runtime), frame_(*runtime.frame), state_(runtime.context.state) {}

  Flow run(std::span<const Statement> statements) {
    for (auto next = statements.begin();;) {
      if (label_ != nullptr) {
        next = std::ranges::find_if(statements, [&](const Statement& s) { return has_label(s); });
        if (next == statements.end()) return Flow::go_to;
      }
      if (next == statements.end()) return Flow::onward;
      const Flow flow = run(*next++);
      if (flow != Flow::onward && flow != Flow::go_to) return flow;
    }
  }

  // Runs one step of a statement, and returns whether it succeeded.
  template <typename Work>
  bool attempt(Position position, const Work& work, Reach least = Reach::statement,
               const Statement* statement = nullptr) {
    frame_.position = position;
    runtime_.context.now = current_time();
    try {
      runtime_.cancellation.throw_if_requested();
      runtime_.refresh();
      work();
      return true;
    } catch (const Unwinding&) {
      throw;
    } catch (const Error& error) {
      raise(runtime_, error, std::max(reach_in(statement, error), least));
    } catch (const std::bad_alloc&) {
      raise(runtime_, {701, "There is not enough memory to run the statement."},
            Reach::transaction);
    } catch (const std::exception& fault) {
      raise(runtime_, as_error(fault), Reach::everything);
    }
    return false;
  }

 private:
  bool has_label(const Statement& statement) const {
    bool found = false;
    for_each_statement(statement, [&](const Statement& inner) {
      const auto* label = std::get_if<syntax::Label>(&inner.node);
      found = found || (label != nullptr && same_name(label->name.text, *label_));
    });
    return found;
  }

  // While label_ is set, a statement is entered only to reach that label inside it.
  Flow run(const Statement& statement) {
    if (runtime_.context.settings.no_exec && !sets_no_exec(statement)) return Flow::onward;
    return match(
        statement.node, [&](const syntax::Block& block) { return run(block.statements); },
        [&](const syntax::If& choice) { return run(choice); },
        [&](const syntax::While& loop) { return run(loop); },
        [&](const syntax::TryCatch& guarded) { return run(guarded); },
        [&](const syntax::Jump& jump) {
          attempt(statement.position, [] {});
          if (runtime_.context.settings.format_only) return Flow::onward;
          if (jump.kind == syntax::JumpKind::break_loop) return Flow::leave_loop;
          if (jump.kind == syntax::JumpKind::continue_loop) return Flow::repeat_loop;
          label_ = &jump.label.text;
          return Flow::go_to;
        },
        [&](const syntax::Label&) {
          label_ = nullptr;
          return Flow::onward;
        },
        [&](const syntax::Return& exit) {
          attempt(statement.position, [&] {
            if (exit.value) frame_.returned = runtime_.evaluate(*exit.value, frame_.return_type);
          });
          return Flow::leave_frame;
        },
        [&](const auto& simple) {
          attempt(
              statement.position, [&] { run_simple(simple, statement); }, Reach::statement,
              &statement);
          return Flow::onward;
        });
  }

  // Empty if the condition fails, which skips its whole statement.
  std::optional<bool> test(const syntax::Expression& condition) {
    Value result;
    if (runtime_.context.settings.no_exec) return {};
    if (!attempt(condition.position, [&] { result = runtime_.evaluate(condition).value; }))
      return {};
    succeeded(0);
    return result == Value(true);
  }

  Flow run(const syntax::If& choice) {
    // As in SQL Server, every branch describes its results.
    if (runtime_.context.settings.format_only && label_ == nullptr) {
      for (const syntax::If::Branch& branch : choice.branches) run(*branch.body);
      if (choice.otherwise) run(*choice.otherwise);
      return Flow::onward;
    }
    for (const syntax::If::Branch& branch : choice.branches) {
      const std::optional<bool> taken =
          label_ != nullptr ? has_label(*branch.body) : test(*branch.condition);
      if (!taken) return Flow::onward;
      if (*taken) return run(*branch.body);
    }
    return choice.otherwise ? run(*choice.otherwise) : Flow::onward;
  }

  Flow run(const syntax::While& loop) {
    if (runtime_.context.settings.format_only && label_ == nullptr) {
      run(*loop.body);
      return Flow::onward;
    }
    while (label_ != nullptr || test(*loop.condition).value_or(false)) {
      const Flow flow = run(*loop.body);
      if (flow == Flow::leave_loop) break;
      if (flow == Flow::go_to || flow == Flow::leave_frame) return flow;
    }
    return Flow::onward;
  }

  Flow run(const syntax::TryCatch& guarded) {
    if (label_ != nullptr) {
      raise(runtime_, {1026, "GOTO cannot be used to jump into a TRY or CATCH scope."},
            Reach::scope);
    }
    std::optional<Error> handled;
    const int tries = frame_.open_tries++;
    try {
      const Flow flow = run(guarded.body);
      frame_.open_tries = tries;
      return flow;
    } catch (const Unwinding& error) {
      frame_.open_tries = tries;
      if (error.catcher != &frame_) throw;
      handled = static_cast<const Error&>(error);
    }
    std::swap(state_.caught, handled);
    try {
      const Flow flow = run(guarded.handler);
      state_.caught = std::move(handled);
      return flow;
    } catch (const Unwinding&) {
      state_.caught = std::move(handled);
      throw;
    }
  }

  void succeeded(std::int64_t rows) {
    state_.last_error = 0;
    state_.row_count = rows;
  }

  void assign(const syntax::Identifier& name, const syntax::Expression& value) {
    if (frame_.cursors.contains(name_key(name.text))) return assign_cursor(runtime_, name, value);

    bind::Variable& variable = frame_.variable(name);
    variable.value = runtime_.evaluate(value, variable.type);
  }

  void run_simple(const syntax::Declare& declaration, const Statement& /*whole*/) {
    bool assigned = false;
    for (const syntax::Declare::Item& item : declaration.variables) {
      frame_.declare(item.name, item.type);
      if (item.value) assign(item.name, *item.value);
      assigned = assigned || item.value;
    }
    if (assigned) succeeded(1);
  }
  void run_simple(const syntax::DeclareTable& declaration, const Statement& /*whole*/) {
    frame_.declare(declaration.name, declaration.definition);
  }
  void run_simple(const syntax::SetVariable& assignment, const Statement& /*whole*/) {
    assign(assignment.name, *assignment.value);
    succeeded(1);
  }
  void run_simple(const syntax::SelectStatement& select, const Statement& whole) {
    if (!assigns_variables(select)) return run_simple<>(select, whole);
    if (runtime_.context.settings.format_only) return;
    std::int64_t rows = 0;
    runtime_.transaction.statement(
        [&] { rows = assign_variables(runtime_, select, frame_.variables); });
    succeeded(rows);
  }
  void run_simple(const syntax::Fetch& statement, const Statement& /*whole*/) {
    if (!runtime_.context.settings.format_only) succeeded(fetch(runtime_, statement) ? 1 : 0);
  }
  // These leave @@ERROR and @@ROWCOUNT to what they run or raise.
  void run_simple(const syntax::Execute& call, const Statement& whole) {
    execute(runtime_, call, &whole);
  }
  void run_simple(const syntax::RaiseError& error, const Statement& /*whole*/) {
    if (!runtime_.context.settings.format_only) raise_error(runtime_, error);
  }

  template <typename Simple>
  void run_simple(const Simple& simple, const Statement& whole) {
    if constexpr (requires { perform(runtime_, simple); }) {
      constexpr bool acts =
          !std::is_same_v<Simple, syntax::SetOption> && !std::is_same_v<Simple, syntax::Use>;
      if (acts && runtime_.context.settings.format_only) return;
      perform(runtime_, simple);
      succeeded(0);
    } else {
      run_request(runtime_, whole);
      state_.last_error = 0;
    }
  }

  Runtime& runtime_;
  Frame& frame_;
  bind::SessionState& state_;
  // The label that a GOTO is on its way to.
  const std::string* label_ = nullptr;
};

}  // namespace

bool run_body(Runtime& runtime, const std::function<std::span<const Statement>()>& statements) {
  Frame& frame = *runtime.frame;
  Interpreter interpreter(runtime);
  try {
    std::span<const Statement> body;
    interpreter.attempt(
        {frame.first_line, 1}, [&] { frame.declare_all(body = statements()); }, Reach::scope);
    interpreter.run(body);
    return true;
  } catch (const Unwinding& error) {
    if (error.last_frame != &frame) throw;
    return false;
  }
}

void run_whole_batch(Runtime& runtime,
                     const std::function<std::span<const Statement>()>& statements) {
  run_body(runtime, statements);
  if (runtime.context.state.doomed) {
    runtime.transaction.rollback();
    raise(runtime,
          {3998,
           "Uncommittable transaction is detected at the end of the batch. The transaction is "
           "rolled back."},
          Reach::nothing);
  }
}

bool run_batch(Runtime& runtime, std::string_view text, int first_line) {
  Frame frame(runtime, FrameKind::batch);
  frame.first_line = first_line;
  std::vector<Statement> statements;
  run_whole_batch(runtime, [&]() -> std::span<const Statement> {
    return statements = syntax::tsql::parse_batch(
               text, {first_line, runtime.context.settings.quoted_identifier});
  });
  return !frame.failed;
}

}  // namespace kontor::session
