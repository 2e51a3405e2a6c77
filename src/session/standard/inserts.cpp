#include "session/standard/inserts.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <variant>
#include <vector>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/common_tables.h"
#include "bind/names.h"
#include "bind/ordering.h"
#include "bind/query.h"
#include "bind/tables.h"
#include "bind/writes/column_values.h"
#include "bind/writes/modification.h"
#include "session/ddl/dependencies.h"
#include "session/ddl/objects.h"
#include "session/lake/writes.h"
#include "session/lineage/recording.h"
#include "session/loads/load.h"
#include "session/standard/settings.h"
#include "session/standard/shuffles.h"
#include "session/writes.h"

namespace kontor::session::standard {

namespace {

using catalog::Column;
using catalog::Entry;
using catalog::Table;
using Target = syntax::standard::InsertRows::Target;

// The rows of one target, with a column of the table for each field.
struct Source {
  bind::Bound rows;
  std::vector<const Column*> columns;
  std::vector<plan::Expr> values;
};

const Entry& table_to_write(const Runtime& runtime, const bind::Binder& binder,
                            const Target& target) {
  const Entry& entry = bind::resolve_object(runtime.context, target.table);
  const auto* table = entry.get<Table>();
  if (table == nullptr || table->external || table->foreign)
    throw Error(4403, "Cannot insert into '{}', which is neither a stored table nor a lake table.",
                target.table.dotted());
  if (ddl::versioned_by(runtime.catalog, entry) != nullptr)
    throw Error(13561, "Cannot change rows in the temporal history table '{}'.", entry.name);
  binder.require("INSERT", entry);
  if (target.overwrite) binder.require("DELETE", entry);
  return entry;
}

// Those that the query's fields go to, in their order.
std::vector<const Column*> filled_columns(const Entry& table, const Target& target,
                                          const bind::Bound& rows,
                                          std::span<const Column* const> fixed) {
  std::vector<syntax::Identifier> names = target.columns;
  for (const bind::Field& field : target.by_name ? rows.fields : std::vector<bind::Field>())
    names.push_back({field.name, target.query->position});
  std::vector<const Column*> columns;
  for (const syntax::Identifier& name : names) {
    const Column* column = &ddl::named_column(table, name, 207);
    if (std::ranges::count(columns, column) + std::ranges::count(fixed, column) > 0)
      throw Error(264, "The column '{}' is given twice.", name.text).at(name.position);
    if (!column->computed.empty() || column->identity ||
        column->generated != catalog::Generated::never)
      throw Error(271, "The table gives the column '{}' its values.", name.text).at(name.position);
    columns.push_back(column);
  }
  for (const Column& column : table.as<Table>().columns) {
    const bool is_free =
        std::ranges::count(columns, &column) + std::ranges::count(fixed, &column) == 0;
    const bool is_dynamic = std::ranges::any_of(
        target.partition, [&](const auto& term) { return same_name(term.key.text, column.name); });
    const bool is_plain = !column.identity && !loads::is_derived(column);
    // Hive lists only the data columns, and the keys of PARTITION follow them.
    if (is_free && is_plain &&
        (names.empty() || (is_dynamic && columns.size() < rows.fields.size())))
      columns.push_back(&column);
  }
  if (columns.size() != rows.fields.size())
    throw Error(213, "'{}' takes {} columns here, but the query gives {}.", target.table.dotted(),
                columns.size(), rows.fields.size());
  return columns;
}

Source source_of(bind::Binder& binder, const Entry& table, const Target& target,
                 std::span<const syntax::CommonTable> with, const lake::PartitionChoice& choice) {
  const bind::WithClause clause(binder, {}, with);
  Source source{bind::bind_query(binder, clause.scope(), *target.query)};
  source.rows.relation =
      bind::within_row_limit(binder.context(), clause.around(source.rows.relation));
  const std::span<const Column> keys = table.as<Table>().partition_keys();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::optional<Value> value = choice.value_of(i);
    if (!value) continue;
    source.columns.push_back(&keys[i]);
    source.values.push_back(plan::constant(*value, keys[i].type));
  }
  std::ranges::copy(filled_columns(table, target, source.rows, std::vector(source.columns)),
                    std::back_inserter(source.columns));
  for (const bind::Field& field : source.rows.fields) source.values.push_back(field.value());
  return source;
}

plan::Query whole_rows(bind::Binder& binder, const Entry& table, const Source& source) {
  return bind::select(binder, source.rows.relation,
                      bind::new_row(binder, table, source.columns, source.values));
}

std::int64_t write_to_lake(Runtime& runtime, bind::Binder& binder, const Entry& table,
                           const Target& target, const Source& source,
                           const lake::PartitionChoice& choice) {
  lake::Replacement replacement{.of_written = target.overwrite, .only = choice.keys()};
  if (target.if_not_exists) {
    if (!replacement.only || replacement.only->empty())
      throw Error(errors::syntax, "IF NOT EXISTS needs a value for each partition key.");
    if (lake::Listing(runtime, table).find(*replacement.only) != nullptr) return 0;
  }
  if (target.overwrite && same_name(setting_of(runtime, overwrite_mode).value_or(""), "static"))
    replacement.emptied = &choice;
  const plan::Query rows = whole_rows(binder, table, source);
  if (target.overwrite && table.as<Table>().partition_keys().empty())
    lineage::note_overwritten(runtime, table, rows.relation);
  lineage::note_rows(runtime, table, rows);
  return lake::write_rows(runtime, table, rows, replacement);
}

// Whether nothing but its columns' types restricts its rows, and nothing follows from a change.
bool is_plain(const Runtime& runtime, const Entry& table) {
  const auto& body = table.as<Table>();
  const auto is_rule = [](const Entry* entry) { return entry->get<catalog::Grant>() == nullptr; };
  return std::ranges::none_of(runtime.catalog.attachments(table.id), is_rule) &&
         runtime.catalog.children<catalog::Index>(table.id).empty() &&
         runtime.catalog.references_to(table.id).empty() && body.history_table == 0 &&
         std::ranges::all_of(body.columns, [](const Column& column) {
           return column.nullable && !column.identity;
         });
}

std::int64_t write_to_storage(Runtime& runtime, bind::Binder& binder, const Entry& table,
                              const Target& target, Source source) {
  if (target.overwrite) lineage::note_overwritten(runtime, table, source.rows.relation);
  if (target.overwrite && is_plain(runtime, table)) {
    const plan::Query rows = whole_rows(binder, table, source);
    lineage::note_rows(runtime, table, rows);
    return runtime.replace_storage(table, rows);
  }
  std::vector<int> ids;
  ids.reserve(source.columns.size());
  for (const Column* column : source.columns) ids.push_back(column->id);
  if (!target.overwrite)
    return run_steps(runtime, bind::bind_load(binder, table, ids, source.rows));
  // The query may read the rows that are about to go.
  bind::SuppliedTable stage{.storage = {runtime.temporary_id()}};
  for (std::size_t i = 0; i < ids.size(); ++i) {
    source.values[i] =
        bind::coerce_for_column(runtime.context, source.values[i], table.name, *source.columns[i]);
    stage.columns.push_back({ids[i], source.columns[i]->name, source.columns[i]->type});
    stage.storage.columns.push_back({ids[i], source.columns[i]->type});
  }
  const plan::Query rows = bind::select(binder, source.rows.relation, source.values);
  stage.storage = plan::filled_from(stage.storage, rows);
  bind::Steps steps{bind::Stage{{stage.storage, rows}}};
  const auto named = std::make_shared<const syntax::TableReference>(
      syntax::TableReference{syntax::NamedTable{target.table}});
  std::ranges::move(
      bind::bind_modification(binder, {.target = named, .action = syntax::Delete{}}).steps,
      std::back_inserter(steps));
  std::ranges::move(bind::bind_load(binder, table, ids, bind::scan_supplied(binder, stage)),
                    std::back_inserter(steps));
  return run_steps(runtime, steps);
}

// The targets are written one after the other, so a later one would see the change.
void refuse_reading(const plan::Rel& rows, const std::set<catalog::ObjectId>& written) {
  plan::for_each_relation(rows, [&](const plan::Relation& relation) {
    const auto* lake = relation.get<plan::LakeScan>();
    const plan::Scan* scan = lake != nullptr ? &lake->listing : relation.get<plan::Scan>();
    if (scan != nullptr && written.contains(scan->storage.id))
      throw unsupported("a multi-insert that reads one of its earlier targets");
  });
}
}  // namespace

void run(Runtime& runtime, const syntax::standard::InsertRows& statement) {
  std::int64_t count = 0;
  std::set<catalog::ObjectId> written;
  for (const Target& target : statement.targets) {
    count += bind::located(target.table.position, [&] {
      bind::Binder binder(runtime.context);
      const Entry& table = table_to_write(runtime, binder, target);
      for (const syntax::standard::PartitionTerm& term : target.partition) {
        if (term.op != syntax::ComparisonOperator::equal)
          throw Error(errors::syntax, "A partition is written to with =.").at(term.key.position);
      }
      const lake::PartitionChoice choice(runtime, table, target.partition);
      Source source = source_of(binder, table, target, statement.with, choice);
      refuse_reading(source.rows.relation, written);
      written.insert(table.id);
      // Checks of constraints may read the rows again.
      const bool is_read_once =
          table.as<Table>().lake ? !target.if_not_exists : is_plain(runtime, table);
      const DealtRows dealt = is_read_once
                                  ? with_dealt_numbers(runtime, binder, source.rows.relation)
                                  : DealtRows{source.rows.relation};

      source.rows.relation = dealt.relation;
      const std::int64_t rows = table.as<Table>().lake
                                    ? write_to_lake(runtime, binder, table, target, source, choice)
                                    : write_to_storage(runtime, binder, table, target, source);
      dealt.confirm(rows);
      return rows;
    });
  }
  runtime.report_rows(count);
}

const Entry* lake_target(const Runtime& runtime, const syntax::Modification& statement) {
  const auto* insert = std::get_if<syntax::Insert>(&statement.action);
  const auto* named = std::get_if<syntax::NamedTable>(&statement.target->node);
  if (insert == nullptr || named == nullptr || !insert->query || insert->on_conflict ||
      statement.top || !statement.outputs.empty())
    return nullptr;
  const Entry* entry = bind::find_target(runtime.context, named->name);
  return entry != nullptr && entry->get<Table>() != nullptr && entry->as<Table>().lake ? entry
                                                                                       : nullptr;
}

bool insert_into_lake(Runtime& runtime, const syntax::Modification& statement) {
  if (lake_target(runtime, statement) == nullptr) return false;
  const auto& insert = std::get<syntax::Insert>(statement.action);
  bind::Binder hints(runtime.context);
  bind::apply_hints(hints, statement.options);
  run(runtime, syntax::standard::InsertRows{
                   statement.with,
                   {{.table = std::get<syntax::NamedTable>(statement.target->node).name,
                     .columns = insert.columns,
                     .query = insert.query}}});
  return true;
}

}  // namespace kontor::session::standard
