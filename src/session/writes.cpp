#include "session/writes.h"

#include <algorithm>

#include "base/variant.h"
#include "bind/names.h"
#include "bind/tables.h"
#include "bind/writes/modification.h"
#include "engine/memory_rows.h"
#include "session/captured_results.h"
#include "session/control/routines.h"
#include "session/enclosing_transaction.h"
#include "session/sharing/locks.h"
#include "session/standard/inserts.h"

namespace kontor::session {
namespace {

bool writes_to_engine(const bind::Step& step) {
  const auto* write = std::get_if<plan::Write>(&step);
  return write != nullptr && std::visit([](const auto& w) { return !w.target.rows; }, *write);
}

// Takes the steps of one statement, and drops what they staged when it ends.
class StepRunner {
 public:
  explicit StepRunner(Runtime& runtime) : runtime_(runtime) {}

  template <typename Work>
  std::int64_t within(const Work& work) {
    try {
      const std::int64_t count = work();
      drop_stages();
      return count;
    } catch (const Error&) {
      // A transaction that is undone takes them with it.
      if (!runtime_.engine->is_broken()) drop_stages();
      throw;
    }
  }

  std::int64_t run(const bind::Steps& steps) {
    if (runtime_.context.state.doomed && std::ranges::any_of(steps, writes_to_engine)) {
      runtime_.transaction.before_write();
    }
    lock_tables(steps);
    std::optional<std::int64_t> affected;
    std::int64_t counted = 0;
    for (const bind::Step& step : steps) {
      match(
          step, [&](const bind::Stage& stage) { counted = fill(stage.fill); },
          [&](const plan::Write& write) { counted = runtime_.write(write); },
          [&](const bind::Check& check) { enforce(runtime_, check); },
          [&](const bind::AdvanceIdentity& advance) { advance_identity(advance, counted); },
          [&](const bind::Deliver& result) { runtime_.deliver(result.rows); },
          [&](const bind::FireTrigger& trigger) { fire(runtime_, trigger, affected.value_or(0)); });
      if (!affected) affected = counted;
    }
    return affected.value_or(0);
  }

 private:
  // All at once and in one order, so that no work is done twice and statements do not deadlock. A
  // table that a constraint reads must stay as it was.
  void lock_tables(const bind::Steps& steps) {
    if (!runtime_.warehouse.is_shared()) return;
    std::map<catalog::ObjectId, LockMode> tables;
    for (const bind::Step& step : steps) {
      if (const auto* write = std::get_if<plan::Write>(&step))
        tables[std::visit([](const auto& w) { return w.target.id; }, *write)] = LockMode::exclusive;
      const auto* check = std::get_if<bind::Check>(&step);
      if (check == nullptr) continue;
      plan::for_each_relation(check->violations.relation, [&](const plan::Relation& relation) {
        if (const auto* scan = relation.get<plan::Scan>())
          tables.emplace(scan->storage.id, LockMode::shared);
      });
    }
    for (const auto& [id, mode] : tables) {
      if (id > 0) runtime_.transaction.lock({id}, mode);
    }
  }

  std::int64_t fill(const plan::Insert& insert) {
    if (!insert.target.rows) {
      runtime_.transaction.before_scratch_write();
      runtime_.engine->create(insert.target);
      stages_.push_back(insert.target.id);
    }
    return runtime_.write(insert);
  }

  void drop_stages() {
    for (const catalog::ObjectId stage : std::exchange(stages_, {})) runtime_.engine->drop(stage);
  }

  void advance_identity(const bind::AdvanceIdentity& advance, std::int64_t rows) {
    if (rows == 0) return;
    const catalog::Entry& table = runtime_.catalog.at(advance.table);
    const Int128 step = table.as<catalog::Table>().identity()->identity->step;
    const Int128 next = bind::next_identity(runtime_.catalog, table);
    const Value last =
        advance.furthest ? runtime_.rows(*advance.furthest).at(0).at(0) : next + (rows - 1) * step;
    if (last.is_null()) return;
    bind::SessionState& state = runtime_.context.state;
    state.last_identity = state.scope_identity = last.exact();
    if (step > 0 ? last.exact() > next - step : last.exact() < next - step) {
      set_counter(runtime_, table.id, {.last = last.exact()}, catalog::Lifetime::lasting);
    }
  }

  Runtime& runtime_;
  std::vector<catalog::ObjectId> stages_;
};

const syntax::Modification* nested_statement(const syntax::Insert& insert) {
  const auto* select = insert.query ? std::get_if<syntax::Select>(&insert.query->body) : nullptr;
  if (select == nullptr || select->from.size() != 1) return nullptr;
  const auto* table = std::get_if<syntax::ModificationTable>(&select->from[0]->node);
  return table != nullptr ? table->modification.get() : nullptr;
}

std::int64_t modify(Runtime& runtime, StepRunner& runner, const syntax::Modification& statement) {
  const auto run_with = [&](const bind::SuppliedTable& rows) {
    bind::Context context = runtime.context;
    context.supplied.push_back(rows);
    bind::Binder binder(context);
    return runner.run(bind::bind_modification(binder, statement).steps);
  };
  const auto* insert = std::get_if<syntax::Insert>(&statement.action);
  if (insert != nullptr && insert->execute) {
    // Before the procedure runs, so that it need not run again.
    if (const auto* named = std::get_if<syntax::NamedTable>(&statement.target->node)) {
      const catalog::Entry* target = bind::find_target(runtime.context, named->name);
      if (target != nullptr && catalog::is_visible(runtime.catalog, runtime.context.actor, *target))
        runtime.transaction.lock(target->id);
    }
    std::vector<bind::SuppliedTable> results;
    in_transaction(runtime.transaction, [&] {
      CapturedResults captured(runtime);
      execute(runtime, *insert->execute, nullptr);
      for (std::size_t i = 0; i < captured.results.size(); ++i) {
        results.push_back(bind::in_memory("", std::move(captured.results[i])));
        results.back().storage.lineage = captured.lineages[i];
      }
    });
    std::int64_t count = 0;
    for (const bind::SuppliedTable& result : results) count += run_with(result);
    return count;
  }
  bind::Binder binder(runtime.context);
  const syntax::Modification* nested = insert != nullptr ? nested_statement(*insert) : nullptr;
  if (nested == nullptr) {
    const bind::Steps steps = bind::bind_modification(binder, statement).steps;
    const auto* only = steps.size() == 1 ? std::get_if<plan::Write>(&steps.front()) : nullptr;
    return only != nullptr ? runtime.write(*only, true) : runner.run(steps);
  }

  // The outer statement is bound afterwards, so that it numbers its rows after the inner one's.
  syntax::Modification inner = *nested;
  inner.with = statement.with;
  const bind::BoundModification bound = bind::bind_modification(binder, inner, true);
  if (!bound.output) {
    throw Error(10716,
                "A nested INSERT, UPDATE, DELETE, or MERGE statement must have an OUTPUT clause.");
  }
  runner.run(bound.steps);
  return run_with(*bound.output);
}

}  // namespace

void run(Runtime& runtime, const syntax::Modification& statement) {
  if (standard::insert_into_lake(runtime, statement)) return;
  StepRunner runner(runtime);
  runtime.report_rows(runner.within([&] { return modify(runtime, runner, statement); }));
}

void describe(Runtime& runtime, const syntax::Modification& statement) {
  const auto* insert = std::get_if<syntax::Insert>(&statement.action);
  if (statement.outputs.empty() &&
      (runtime.context.is_tsql() || standard::lake_target(runtime, statement) != nullptr))
    return;
  if (insert != nullptr && (insert->execute || nested_statement(*insert) != nullptr)) return;
  bind::Binder binder(runtime.context);
  for (const bind::Step& step : bind::bind_modification(binder, statement).steps) {
    if (const auto* result = std::get_if<bind::Deliver>(&step)) runtime.deliver(result->rows);
  }
}

std::int64_t run_steps(Runtime& runtime, const bind::Steps& steps) {
  StepRunner runner(runtime);
  return runner.within([&] { return runner.run(steps); });
}

void enforce(Runtime& runtime, const bind::Check& check) {
  const std::vector<Row> violations = runtime.rows(check.violations);
  if (!violations.empty()) throw check.error(violations[0]);
}

void set_counter(Runtime& runtime, catalog::ObjectId owner, const catalog::Counter& counter,
                 catalog::Lifetime lifetime) {
  const auto existing = runtime.catalog.children<catalog::Counter>(owner);
  if (existing.empty()) {
    runtime.catalog.add({.parent = owner, .body = counter}, lifetime);
    return;
  }
  catalog::Entry entry = *existing[0];
  entry.body = counter;
  runtime.catalog.replace(std::move(entry), lifetime);
}

}  // namespace kontor::session
