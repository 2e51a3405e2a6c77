#include "bind/writes/changes.h"

#include <algorithm>
#include <array>

#include "bind/tables.h"
#include "plan/lineage.h"

namespace kontor::bind {
namespace {

// Calls `visit` for each column that staging keeps.
template <typename Visit>
void for_each_column(Changes& changes, const Visit& visit) {
  if (changes.action) visit(*changes.action);
  if (changes.row_id) visit(*changes.row_id);
  std::ranges::for_each(changes.before, visit);
  std::ranges::for_each(changes.after, visit);
  std::ranges::for_each(changes.others, visit, &Field::column);
}

std::optional<std::size_t> known_row_count(const plan::Rel& relation) {
  if (const auto* values = relation->get<plan::Values>()) return values->rows.size();
  if (const auto* compute = relation->get<plan::Compute>()) return known_row_count(compute->input);
  return std::nullopt;
}

}  // namespace

bool Changes::has(Action wanted) const {
  return std::ranges::find(actions, wanted) != actions.end();
}

std::string_view Changes::statement() const {
  static constexpr std::array names{"INSERT", "UPDATE", "DELETE"};
  return action ? "MERGE" : names.at(static_cast<std::size_t>(actions[0]));
}

bool Changes::may_update(int column) const {
  if (!has(Action::update)) return false;
  if (!definition().column(column).computed.empty()) return true;
  const std::vector<const catalog::Column*> stored = stored_columns(definition());
  return std::ranges::any_of(assigned, [&](std::size_t i) { return stored[i]->id == column; });
}

plan::Expr Changes::is(const Actions& wanted) const {
  if (!action) return plan::truth(std::ranges::find(wanted, actions[0]) != wanted.end());
  if (wanted.empty()) return plan::truth(false);
  std::vector<plan::Expr> list{plan::reference(*action)};
  for (const Action one : wanted)
    list.push_back(plan::constant(static_cast<int>(one), tinyint_type));
  return plan::condition(plan::Op::in_list, std::move(list));
}

Bound Changes::new_rows(Binder& binder, const Actions& wanted) const {
  return with_table_columns(binder, *table, plan::filtered(relation, is(wanted)),
                            after.empty() ? before : after);
}

Bound Changes::old_rows(Binder& binder, const Actions& wanted) const {
  return with_table_columns(binder, *table, plan::filtered(relation, is(wanted)),
                            before.empty() ? after : before);
}

StagedChanges::StagedChanges(Binder& binder, Changes changes)
    : changes_(std::move(changes)), one_row_(known_row_count(changes_.relation) == 1) {
  plan::Query rows{changes_.relation};
  for_each_column(changes_, [&](const plan::Column& column) { rows.columns.push_back(column); });
  fill_ = staged(binder, rows, changes_.definition().rows != nullptr);
}

Changes StagedChanges::read(Binder& binder) const {
  const plan::Scan scan = scan_of(binder, fill_.target);
  Changes result = changes_;
  result.relation = plan::relation(scan);
  auto next = scan.columns.begin();
  for_each_column(result, [&](plan::Column& column) { column.id = (next++)->id; });
  return result;
}

plan::Insert staged(Binder& binder, const plan::Query& rows, bool in_memory) {
  plan::Storage storage;
  if (in_memory || known_row_count(rows.relation)) {
    storage.rows = std::make_shared<std::vector<Row>>();
  } else {
    storage.id = binder.context().host->temporary_id();
  }
  for (const plan::Column& column : rows.columns) {
    storage.columns.push_back({static_cast<int>(storage.columns.size()) + 1, column.type});
  }
  return {plan::filled_from(std::move(storage), rows), rows};
}

SuppliedTable supplied(Binder& binder, std::string name, const Bound& rows, bool in_memory,
                       Steps& steps) {
  const plan::Insert fill = staged(binder, rows.query(), in_memory);
  steps.emplace_back(Stage{fill});
  SuppliedTable table{std::move(name), {}, fill.target};
  for (const Field& field : rows.fields) {
    table.columns.push_back({.id = static_cast<int>(table.columns.size()) + 1,
                             .name = field.name,
                             .type = field.column.type,
                             .nullable = field.column.nullable,
                             .hidden = field.hidden});
  }
  return table;
}

std::vector<const catalog::Column*> stored_columns(const catalog::Table& table) {
  std::vector<const catalog::Column*> stored;
  for (const catalog::Column& column : table.columns) {
    if (column.computed.empty()) stored.push_back(&column);
  }
  return stored;
}

std::string full_name(const catalog::Catalog& catalog, const catalog::Entry& table) {
  if (table.name.starts_with('@')) return table.name;
  if (table.temporary()) return "tempdb.dbo." + table.name;
  return catalog.at(catalog.database_of(table)).name + "." + catalog.qualified_name(table);
}

}  // namespace kontor::bind
