#include "bind/writes/effects.h"

#include <algorithm>
#include <array>

#include "bind/labels.h"
#include "bind/operators.h"
#include "bind/tables.h"
#include "bind/writes/cascades.h"
#include "bind/writes/column_values.h"
#include "bind/writes/constraints.h"
#include "syntax/statement.h"

namespace kontor::bind {
namespace {

using catalog::Entry;
using plan::Expr;
using plan::Op;

Error null_error(const Binder& binder, const Changes& changes, const catalog::Column& column) {
  Error error(515,
              "Cannot insert the value NULL into column '{}', table '{}'; column does not allow "
              "nulls. {} fails.",
              column.name, full_name(binder.catalog(), *changes.table), changes.statement());
  error.state = 2;
  return error;
}

// The indexes of the stored columns that are NOT NULL and may get a NULL.
std::vector<std::size_t> doubtful_columns(const Changes& changes) {
  const std::vector<const catalog::Column*> stored = stored_columns(changes.definition());
  std::vector<std::size_t> doubtful;
  for (std::size_t i = 0; i < changes.after.size(); ++i) {
    if (!stored[i]->nullable && changes.after[i].nullable) doubtful.push_back(i);
  }
  return doubtful;
}

// Makes a NULL fail the query that computes the changes.
void refuse_nulls(Binder& binder, Changes& changes) {
  const std::vector<std::size_t> doubtful = doubtful_columns(changes);
  if (doubtful.empty()) return;
  const std::vector<const catalog::Column*> stored = stored_columns(changes.definition());
  std::vector<Expr> values;
  values.reserve(changes.after.size());
  for (const plan::Column& column : changes.after) values.push_back(plan::reference(column));
  for (const std::size_t i : doubtful) {
    const Type& type = stored[i]->type;
    values[i] = plan::declared_not_null(
        plan::operation(Op::coalesce, type,
                        {values[i], plan::failure(null_error(binder, changes, *stored[i]), type)}));
  }
  const plan::Query query = select(binder, changes.relation, values);
  changes.relation = query.relation;
  changes.after = query.columns;
}

// The same as a step of its own, which leaves an open transaction usable when it fails.
void add_null_check(Binder& binder, const Changes& changes, Steps& steps) {
  const std::vector<const catalog::Column*> stored = stored_columns(changes.definition());
  std::vector<Expr> tests;
  std::vector<Error> errors;
  for (const std::size_t i : doubtful_columns(changes)) {
    tests.push_back(is_null(plan::reference(changes.after[i])));
    errors.push_back(null_error(binder, changes, *stored[i]));
  }
  if (tests.empty()) return;
  const plan::Rel rows = plan::filtered(
      changes.relation, plan::condition(Op::all, {changes.is({Action::insert, Action::update}),
                                                  plan::condition(Op::any, tests)}));
  steps.emplace_back(
      Check{select(binder, plan::relation(plan::Limit{rows, 1}), tests), [errors](const Row& row) {
              return errors.at(
                  static_cast<std::size_t>(std::ranges::find(row, Value(true)) - row.begin()));
            }});
}

plan::Write write_of(const Changes& changes, Action action) {
  const plan::Rel rows = plan::filtered(changes.relation, changes.is({action}));
  if (action == Action::insert) return plan::Insert{changes.storage(), {rows, changes.after}};
  plan::Query source{rows, {*changes.row_id}};
  if (action == Action::remove) return plan::Delete{changes.storage(), source};
  for (const std::size_t i : changes.assigned) source.columns.push_back(changes.after[i]);
  return plan::Update{changes.storage(), changes.assigned, source};
}

bool inserts_identity(const Changes& changes) {
  return changes.has(Action::insert) && changes.definition().identity() != nullptr;
}

// Whether the counter moves on by the number of rows that the statement affects.
bool counts_identity(const Changes& changes) { return changes.numbered && !changes.action; }

plan::Query furthest_identity(Binder& binder, const Changes& changes) {
  const catalog::Column& column = *changes.definition().identity();
  const Bound rows = changes.new_rows(binder, {Action::insert});
  const plan::Column furthest = binder.column(column.type);
  const auto function =
      column.identity->step > 0 ? plan::Function::maximum : plan::Function::minimum;
  return {plan::relation(plan::Aggregate{
              rows.relation,
              {},
              {{furthest, function, values_of(rows, *changes.table, {&column.id, 1})}}}),
          {furthest}};
}

// The rows that stop being current end when the transaction began.
void add_history(Binder& binder, const Changes& changes, Steps& steps) {
  const catalog::Table& table = changes.definition();
  if (table.history_table == 0 || changes.before.empty()) return;
  const Bound rows = labelled(*changes.table, changes.old_rows(binder));
  std::vector<Expr> values;
  values.reserve(rows.fields.size());
  for (const Field& field : rows.fields) values.push_back(field.value());
  const auto end =
      std::ranges::find(table.columns, catalog::Generated::row_end, &catalog::Column::generated);
  values[static_cast<std::size_t>(end - table.columns.begin())] =
      transaction_time(binder.context(), end->type);
  const Entry& history = binder.catalog().at(table.history_table);
  steps.emplace_back(plan::Insert{plan::storage_of(history.id, history.as<catalog::Table>()),
                                  select(binder, rows.relation, values)});
}

void add_triggers(Binder& binder, const StagedChanges& staged, Steps& steps) {
  const Changes& shape = staged.shape();
  for (const Action action : {Action::insert, Action::update, Action::remove}) {
    if (!shape.has(action)) continue;
    const std::vector<const Entry*> triggers = triggers_of(binder.context(), *shape.table, action);
    if (triggers.empty()) continue;
    const auto unless = [&](Action other) { return action == other ? Actions() : Actions{action}; };
    const bool in_memory = staged.is_one_row();
    const auto offer = [&](const char* name, Bound rows) {
      return supplied(binder, name, labelled(*shape.table, std::move(rows)), in_memory, steps);
    };
    FireTrigger fire;
    fire.tables = {offer("inserted", staged.read(binder).new_rows(binder, unless(Action::remove))),
                   offer("deleted", staged.read(binder).old_rows(binder, unless(Action::insert)))};
    for (const catalog::Column& column : shape.definition().columns) {
      if (action == Action::insert ||
          (action == Action::update && column.computed.empty() && shape.may_update(column.id))) {
        fire.updated_columns.push_back(column.name);
      }
    }
    for (const Entry* trigger : triggers) {
      fire.trigger = trigger->id;
      steps.emplace_back(fire);
    }
  }
}

}  // namespace

KONTOR_DEFINE_VARIANT(Step);

std::vector<const Entry*> triggers_of(const Context& context, const Entry& table, Action action) {
  std::vector<const Entry*> triggers = context.catalog->attachments<catalog::Module>(table.id);
  std::erase_if(triggers, [&](const Entry* entry) {
    // A trigger does not fire itself.
    if (entry->as<catalog::Module>().disabled || entry->id == context.module) return true;
    const auto statement = context.host->parsed(*entry);
    const auto& trigger = std::get<syntax::CreateTrigger>(statement->node);
    return !std::array{trigger.on_insert, trigger.on_update, trigger.on_delete}.at(
        static_cast<std::size_t>(action));
  });
  return triggers;
}

void add_steps(Binder& binder, Changes changes, const Effects& effects, Steps& steps) {
  const Context& context = binder.context();
  const bool constant = changes.relation->get<plan::Values>() != nullptr;
  const bool must_survive = context.state.transaction_count > 0 && !context.settings.xact_abort;
  if (!changes.action && (constant || !must_survive)) refuse_nulls(binder, changes);

  const StagedChanges staged(binder, changes);
  Steps checks;
  if (effects.first_check) checks.emplace_back(effects.first_check(staged.read(binder)));
  add_null_check(binder, staged.read(binder), checks);
  Steps consequences;
  add_checks(binder, staged, effects.rules.check_constraints, checks, consequences);
  add_history(binder, staged.read(binder), consequences);
  add_cascades(binder, staged, consequences);
  if (effects.output) effects.output(staged, consequences);
  if (effects.rules.fire_triggers) add_triggers(binder, staged, consequences);

  const bool probes = inserts_identity(changes) && !counts_identity(changes);
  const bool direct = checks.empty() && consequences.empty() && !probes && !changes.action;
  steps.push_back(direct ? Step(write_of(changes, changes.actions[0])) : Step(staged.stage()));
  if (inserts_identity(changes)) {
    steps.emplace_back(AdvanceIdentity{
        changes.table->id,
        probes ? std::optional(furthest_identity(binder, staged.read(binder))) : std::nullopt});
  }
  if (direct) return;
  steps.insert(steps.end(), checks.begin(), checks.end());
  // In this order, row ids in memory stay valid for as long as they are needed.
  for (const Action action : {Action::update, Action::remove, Action::insert}) {
    if (changes.has(action)) steps.emplace_back(write_of(staged.read(binder), action));
  }
  steps.insert(steps.end(), consequences.begin(), consequences.end());
}

}  // namespace kontor::bind
