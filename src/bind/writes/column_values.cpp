#include "bind/writes/column_values.h"

#include <algorithm>

#include "bind/coercion.h"
#include "bind/expressions.h"
#include "bind/operators.h"
#include "bind/writes/modification.h"
#include "plan/meaning.h"
#include "types/arithmetic.h"

namespace kontor::bind {
namespace {

using catalog::Entry;
using plan::Expr;

// Cut, never rounded, to the type's precision.
Expr period_time(std::int64_t ticks, const Type& type) {
  return plan::literal(ticks - ticks % power_of_ten(7 - type.scale), type);
}

Expr period_bound(const Context& context, const catalog::Column& column) {
  return column.generated == catalog::Generated::row_start
             ? transaction_time(context, column.type)
             : period_time(ticks_of_day(days_of({9999, 12, 31})) + ticks_per_day - 1, column.type);
}

}  // namespace

Expr transaction_time(const Context& context, const Type& type) {
  return period_time(context.state.transaction_start, type);
}

Expr default_value(Binder& binder, const Entry& table, const catalog::Column& column) {
  for (const Entry* entry : binder.catalog().attachments<catalog::Constraint>(table.id)) {
    const auto& constraint = entry->as<catalog::Constraint>();
    if (constraint.kind == catalog::ConstraintKind::default_value &&
        constraint.columns.at(0) == column.id) {
      return coerce_for_column(binder.inside(table).context(),
                               bind_stored(binder, table, {}, constraint.expression),
                               full_name(binder.catalog(), table), column);
    }
  }
  return plan::constant({}, column.type);
}

Expr assigned_value(Binder& binder, const Scope& scope, const Entry& table,
                    const catalog::Column& column, const syntax::Expression& value) {
  if (std::holds_alternative<syntax::DefaultValue>(value.node)) {
    return default_value(binder, table, column);
  }
  return located(value.position, [&] {
    return coerce_for_column(binder.context(), bind_expression(binder, scope, value),
                             full_name(binder.catalog(), table), column);
  });
}

std::vector<Expr> new_row(Binder& binder, const Entry& table,
                          std::span<const catalog::Column* const> columns,
                          std::span<const Expr> values, bool default_for_null) {
  const std::string name = full_name(binder.catalog(), table);
  std::vector<Expr> row;
  for (const catalog::Column* column : stored_columns(table.as<catalog::Table>())) {
    const auto given = std::ranges::find(columns, column);
    if (column->generated != catalog::Generated::never) {
      row.push_back(period_bound(binder.context(), *column));
    } else if (given == columns.end()) {
      row.push_back(column->identity ? nullptr : default_value(binder, table, *column));
    } else {
      const Expr& value = row.emplace_back(coerce_for_column(
          binder.context(), values[static_cast<std::size_t>(given - columns.begin())], name,
          *column));
      if (!default_for_null || !value->nullable) continue;
      row.back() = plan::operation(plan::Op::coalesce, column->type,
                                   {value, default_value(binder, table, *column)});
    }
  }
  return row;
}

Int128 next_identity(const catalog::Catalog& catalog, const Entry& table) {
  const catalog::Identity& identity = *table.as<catalog::Table>().identity()->identity;
  for (const Entry* entry : catalog.children<catalog::Counter>(table.id)) {
    const auto& counter = entry->as<catalog::Counter>();
    if (counter.next) return *counter.next;
    if (counter.last) return *counter.last + identity.step;
  }
  return identity.seed;
}

Expr identity_value(const Context& context, const Entry& table, const Expr& ordinal) {
  const catalog::Column& column = *table.as<catalog::Table>().identity();
  const Int128 first = next_identity(*context.catalog, table);
  const Kernel number =
      rowwise([first, step = column.identity->step, type = column.type](Int128 nth) {
        Int128 value = 0;
        if (__builtin_mul_overflow(nth - 1, step, &value) ||
            __builtin_add_overflow(value, first, &value) || !fits(value, type)) {
          throw Error(errors::overflow,
                      "Arithmetic overflow error converting IDENTITY to data type {}.",
                      name_of(type.id));
        }
        return value;
      });
  return plan::declared_not_null(plan::meant_call(
      {"IDENTITY", number}, {"identity", {first, column.identity->step}}, column.type, {ordinal}));
}

void set_new_values(Binder& binder, Changes& changes, std::vector<Expr> values) {
  const std::vector<const catalog::Column*> stored = stored_columns(changes.definition());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (changes.has(Action::update) && stored[i]->generated == catalog::Generated::row_start) {
      values[i] = period_bound(binder.context(), *stored[i]);
      changes.assigned.push_back(i);
    }
    if (!values[i])
      values[i] = plan::reference({changes.before[i].id, stored[i]->type, stored[i]->nullable});
  }
  const plan::Query query = select(binder, changes.relation, values);
  changes.relation = query.relation;
  changes.after = query.columns;
}

}  // namespace kontor::bind
