#include "bind/writes/merge.h"

#include <algorithm>
#include <array>

#include "bind/expressions.h"
#include "bind/from.h"
#include "bind/operators.h"
#include "bind/sequences.h"
#include "bind/windows.h"
#include "bind/writes/column_values.h"
#include "bind/writes/insert.h"
#include "plan/lineage.h"

namespace kontor::bind {
namespace {

using plan::Expr;
using plan::Op;
using syntax::MergeMatch;

struct Clause {
  Action action;
  // Besides that of its kind of match; null for none.
  Expr condition;
  // For each stored column; null where the row keeps its value, or takes the next identity.
  std::vector<Expr> values;
};

Clause bind_clause(Binder& binder, const Scope& scope, WriteTarget& target,
                   const syntax::MergeClause& written) {
  Clause clause{Action::remove};
  if (written.condition) clause.condition = bind_condition(binder, scope, *written.condition);
  if (written.action == syntax::MergeAction::remove) {
    target.allow_removal();
  } else if (written.action == syntax::MergeAction::update) {
    clause.action = Action::update;
    clause.values = bind_assignments(binder, scope, target, written.assignments);
  } else {
    clause.action = Action::insert;
    const auto columns = target.inserted_columns(written.columns, written.values.size());
    std::vector<Expr> given;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      refuse_generated(*columns[i], written.values[i].get());
      given.push_back(
          assigned_value(binder, scope, target.table(), *columns[i], *written.values[i]));
    }
    clause.values = new_row(binder, target.table(), columns, given);
  }
  return clause;
}

plan::JoinKind join_kind(const syntax::Merge& merge) {
  const auto has = [&](MergeMatch match) {
    return std::ranges::find(merge.clauses, match, &syntax::MergeClause::match) !=
           merge.clauses.end();
  };
  if (has(MergeMatch::not_matched_by_source)) {
    return has(MergeMatch::not_matched_by_target) ? plan::JoinKind::full : plan::JoinKind::right;
  }
  return has(MergeMatch::not_matched_by_target) ? plan::JoinKind::left : plan::JoinKind::inner;
}

Expr small(std::size_t number) { return plan::constant(number, tinyint_type); }

Expr add_column(Binder& binder, plan::Rel& rows, const Expr& value) {
  const plan::Computed column = binder.computed(value);
  rows = plan::computed(rows, {column});
  return plan::reference(column.column);
}

// Chooses by the number of the clause that applies.
Expr by_clause(const Expr& chosen, std::span<const Expr> values, const Expr& otherwise) {
  std::vector<Expr> branches;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) continue;
    branches.insert(branches.end(), {plan::condition(Op::equal, {chosen, small(i)}), values[i]});
  }
  branches.push_back(otherwise);
  return plan::operation(Op::choice, otherwise->type, std::move(branches));
}

// Only the rows whose clause draws from a sequence are counted for it.
void number_drawing_rows(Binder& binder, Changes& changes, const Expr& chosen,
                         std::span<const Clause> clauses, std::span<Expr> values) {
  std::vector<Expr> drawing{chosen};
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    if (std::ranges::any_of(clauses[i].values, needs_ordinal)) drawing.push_back(small(i));
  }
  if (drawing.size() == 1) return;
  const Expr ordinal = add_window(binder, changes.relation, plan::Function::row_number,
                                  {plan::condition(Op::in_list, std::move(drawing))});
  for (Expr& value : values) value = with_ordinal(value, ordinal);
}

void set_values(Binder& binder, Changes& changes, const Expr& chosen,
                std::span<const Clause> clauses) {
  std::vector<Expr> values;
  for (std::size_t column = 0; column < changes.before.size(); ++column) {
    std::vector<Expr> candidates;
    for (const Clause& clause : clauses) {
      Expr& value =
          candidates.emplace_back(clause.values.empty() ? nullptr : clause.values[column]);
      if (clause.action == Action::insert && !value) {
        const Expr ordinal =
            add_window(binder, changes.relation, plan::Function::row_number, {chosen});
        value = identity_value(binder.context(), *changes.table, ordinal);
        changes.numbered = true;
      }
      if (clause.action == Action::update && value &&
          (changes.assigned.empty() || changes.assigned.back() != column)) {
        changes.assigned.push_back(column);
      }
    }
    values.push_back(by_clause(chosen, candidates, plan::reference(changes.before[column])));
  }
  number_drawing_rows(binder, changes, chosen, clauses, values);
  set_new_values(binder, changes, std::move(values));
}

}  // namespace

Changes bind_merge(Binder& binder, const Scope& scope, WriteTarget& target, Bound source,
                   const syntax::Merge& merge,
                   const std::function<plan::Rel(const plan::Rel&)>& limited) {
  const Expr no_source = is_null(add_column(binder, source.relation, plan::truth(true)));
  plan::Join join{join_kind(merge), source.relation, target.bound().relation};
  const Bound both = side_by_side(join.kind, source, target.bound());
  join.condition = bind_condition(binder, scope.nested(both.fields), *merge.condition);

  const std::span<const Field> fields = both.fields;
  std::vector<Clause> clauses;
  for (const syntax::MergeClause& clause : merge.clauses) {
    const Scope visible = scope.nested(clause.match == MergeMatch::matched ? fields
                                       : clause.match == MergeMatch::not_matched_by_target
                                           ? fields.first(source.fields.size())
                                           : fields.subspan(source.fields.size()));
    clauses.push_back(
        located(clause.position, [&] { return bind_clause(binder, visible, target, clause); }));
  }

  Changes changes = target.changes({}, plan::relation(std::move(join)));
  changes.row_id->nullable = true;
  changes.others.assign(fields.begin(), fields.begin() + std::ssize(source.fields));
  const Expr row_id = plan::reference(*changes.row_id);
  const Expr matched = negation(plan::condition(Op::any, {no_source, is_null(row_id)}));
  const std::array matches{matched, is_null(row_id), no_source};
  std::vector<Expr> branches;
  std::vector<Expr> actions;
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    // A clause's own condition is evaluated only for its kind of match.
    const Expr& match = matches.at(static_cast<std::size_t>(merge.clauses[i].match));
    branches.push_back(
        clauses[i].condition ? choice(match, clauses[i].condition, plan::truth(false)) : match);
    branches.push_back(small(i));
    actions.push_back(small(static_cast<std::size_t>(clauses[i].action)));
    if (!changes.has(clauses[i].action)) changes.actions.push_back(clauses[i].action);
  }
  const Expr none = plan::constant({}, tinyint_type);
  branches.push_back(none);
  const Expr chosen = add_column(binder, changes.relation,
                                 plan::operation(Op::choice, tinyint_type, std::move(branches)));
  // What chooses the clause joins and filters, and is no source of a value.
  changes.relation = plan::with_lineage(
      {changes.relation, {{chosen->get<plan::Reference>()->column, tinyint_type}}}, {});
  changes.relation = plan::filtered(changes.relation, negation(is_null(chosen)));
  const Expr action = add_column(binder, changes.relation, by_clause(chosen, actions, none));
  changes.action = {action->get<plan::Reference>()->column, tinyint_type};
  if (changes.has(Action::remove)) {
    // Several source rows may remove the same row, which then counts once.
    const Expr copy =
        add_window(binder, changes.relation, plan::Function::row_number, {row_id, action});
    changes.relation = plan::filtered(
        changes.relation,
        plan::condition(Op::any,
                        {negation(changes.is({Action::remove})),
                         plan::condition(Op::equal, {copy, plan::constant(1, bigint_type)})}));
  }
  changes.relation = limited(changes.relation);
  set_values(binder, changes, chosen, clauses);
  return changes;
}

Check changed_twice(Binder& binder, const Changes& changes) {
  const Expr row_id = plan::reference(*changes.row_id);
  const plan::Column count = binder.column(bigint_type);
  const plan::Rel groups =
      plan::relation(plan::Aggregate{plan::filtered(changes.relation, negation(is_null(row_id))),
                                     {{*changes.row_id, row_id, row_id}},
                                     {{count, plan::Function::count}}});
  const Expr several =
      plan::condition(Op::greater, {plan::reference(count), plan::constant(1, bigint_type)});
  return {{plan::relation(plan::Limit{plan::filtered(groups, several), 1}), {count}},
          [](const Row&) {
            return Error(8672,
                         "The MERGE statement attempted to UPDATE or DELETE the same row more than "
                         "once. This happens when a target row matches more than one source row. "
                         "Refine the ON clause, or group the source rows.");
          }};
}

}  // namespace kontor::bind
