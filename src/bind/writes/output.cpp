#include "bind/writes/output.h"

#include <algorithm>
#include <span>

#include "bind/labels.h"
#include "bind/operators.h"
#include "bind/select.h"
#include "bind/sequences.h"
#include "bind/tables.h"

namespace kontor::bind {
namespace {

using plan::Expr;

Expr action_name(const Context& context, const Changes& changes) {
  const Type type = Type::sized(TypeId::nvarchar, 10, context.collation());
  return choice(changes.is({Action::insert}), plan::constant("INSERT", type),
                choice(changes.is({Action::update}), plan::constant("UPDATE", type),
                       plan::constant("DELETE", type)));
}

}  // namespace

Bound bind_output(Binder& binder, const Changes& changes, std::span<const syntax::SelectItem> items,
                  const std::string& target) {
  const catalog::Entry& table = *changes.table;
  plan::Rel rows = changes.relation;
  std::vector<Field> fields = changes.others;
  const auto add_side = [&](const char* name, std::span<const plan::Column> stored, Action absent) {
    if (stored.empty()) return;
    const Bound side =
        labelled(table, with_table_columns(binder, table, rows, stored), plan::Extent::part);
    std::vector<plan::Computed> masked;
    for (std::size_t i = 0; i < side.fields.size(); ++i) {
      Field& field = fields.emplace_back(side.fields[i]);
      field.qualifier = {name};
      field.guard = binder.is_chained(table) ? 0 : table.id;
      field.guarded_column = changes.definition().columns[i].id;
      if (!changes.has(absent)) continue;
      masked.push_back(binder.computed(
          choice(changes.is({absent}), plan::constant({}, field.column.type), field.value())));
      field.column = masked.back().column;
    }
    rows = plan::computed(side.relation, std::move(masked));
  };
  if (binder.context().is_tsql()) {
    add_side("inserted", changes.after, Action::remove);
    add_side("deleted", changes.before, Action::insert);
  } else {
    const bool removes = changes.after.empty();
    add_side(target.c_str(), removes ? changes.before : changes.after,
             removes ? Action::insert : Action::remove);
    std::ranges::rotate(fields, fields.begin() + std::ssize(changes.others));
  }
  if (changes.action) {
    const plan::Computed action = binder.computed(action_name(binder.context(), changes));
    rows = plan::computed(rows, {action});
    fields.push_back({.name = "$action", .column = action.column, .hidden = true});
  }
  const SequenceBan ban(binder, NoSequence::clause);
  return result_of(binder, rows, bind_items(binder, {.fields = fields}, items));
}

}  // namespace kontor::bind
