// Loads of the rows that a client sends: INSERT BULK and COPY ... FROM STDIN.
#include <algorithm>

#include "bind/coercion.h"
#include "bind/names.h"
#include "bind/tables.h"
#include "session/lake/writes.h"
#include "session/lineage/recording.h"
#include "session/loads/load.h"
#include "session/loads/statements.h"
#include "session/options.h"
#include "session/sharing/locks.h"
#include "session/writes.h"

namespace kontor::session::loads {
namespace {

using catalog::Column;
using catalog::Entry;
using catalog::Table;

// No file of the server is read, so this takes no more than an INSERT does.
const Entry& target_named(Runtime& runtime, const syntax::Name& name, std::string_view statement) {
  if (!runtime.output->carries_rows())
    throw unsupported(formatted("{} without a client that sends the rows", statement));
  const Entry& target = bind::resolve_object(runtime.context, name);
  runtime.require("INSERT", target.id);
  const auto* table = target.get<Table>();
  if (table == nullptr || table->external || table->foreign)
    throw Error(4810, "Cannot load into '{}', which is not a stored table.", name.dotted())
        .at(name.position);
  return target;
}

const Column& column_named(const Entry& table, const syntax::Identifier& name) {
  const Column* column = table.as<Table>().find(name.text);
  if (column == nullptr) throw Error(207, "Invalid column name '{}'.", name.text).at(name.position);
  if (is_derived(*column))
    throw Error(271, "The column \"{}\" cannot be modified, because the table computes it.",
                column->name)
        .at(name.position);
  return *column;
}

std::vector<const Column*> columns_named(const Entry& table,
                                         std::span<const syntax::Identifier> names) {
  std::vector<const Column*> columns;
  for (const syntax::Identifier& name : names) {
    const Column* column = &column_named(table, name);
    if (std::ranges::count(columns, column) > 0)
      throw Error(264, "The column name '{}' is specified more than once.", name.text)
          .at(name.position);
    columns.push_back(column);
  }
  for (const Column& column : table.as<Table>().columns) {
    if (names.empty() && !is_derived(column)) columns.push_back(&column);
  }
  return columns;
}

void lock_related(Runtime& runtime, const Entry& table) {
  for (const Entry* entry : runtime.catalog.attachments<catalog::Constraint>(table.id)) {
    const auto& key = entry->as<catalog::Constraint>();
    if (key.referenced_table > 0 && key.enforced)
      runtime.transaction.lock({key.referenced_table}, LockMode::shared);
  }
}
bind::Bound converted_rows(bind::Binder& binder, const Entry& table,
                           std::span<const Column* const> columns, const SentRows& sent) {
  FileRequest request{.sent_rows = sent.source};
  plan::FileScan scan;
  std::vector<plan::Computed> values;
  std::vector<bind::Field> fields;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    request.columns.push_back({columns[i]->name, sent.columns[i].type});
    const plan::Expr given =
        plan::reference(scan.columns.emplace_back(binder.column(sent.columns[i].type)));
    values.push_back(
        binder.computed(bind::coerce_for_column(binder.context(), given, table.name, *columns[i])));
    fields.push_back({columns[i]->name, values.back().column});
  }
  scan.request = std::make_shared<const FileRequest>(std::move(request));
  return {plan::computed(plan::relation(std::move(scan)), std::move(values)), std::move(fields)};
}

std::int64_t append_to_lake(Runtime& runtime, bind::Binder& binder, const Entry& table,
                            std::span<const Column* const> columns, const bind::Bound& rows) {
  plan::Query query{rows.relation};
  for (const Column& column : table.as<Table>().columns) {
    const auto given = std::ranges::find(columns, &column);
    if (given != columns.end()) {
      query.columns.push_back(
          rows.fields[static_cast<std::size_t>(given - columns.begin())].column);
      continue;
    }
    const plan::Computed missing = binder.computed(plan::constant({}, column.type));
    query.relation = plan::computed(query.relation, {missing});
    query.columns.push_back(missing.column);
  }
  lineage::note_rows(runtime, table, query);
  return lake::write_rows(runtime, table, std::move(query), {});
}

void load(Runtime& runtime, const Entry& table, std::span<const syntax::Identifier> names,
          bind::LoadRules rules) {
  std::vector<const Column*> columns = columns_named(table, names);
  // Once the client has been asked for its rows, there is no second try.
  runtime.transaction.lock(table.id);
  lock_related(runtime, table);
  runtime.transaction.forbid_restart();
  std::vector<ResultColumn> wanted;
  wanted.reserve(columns.size());
  for (const Column* column : columns)
    wanted.push_back(
        {column->name, column->type, column->nullable, runtime.context.settings.rules});
  const SentRows sent = runtime.output->receive_rows(wanted);
  if (names.empty() && sent.columns.size() != columns.size()) {
    std::vector<syntax::Identifier> given;
    given.reserve(sent.columns.size());
    for (const ResultColumn& column : sent.columns) given.push_back({column.name});
    columns = columns_named(table, given);
  }
  if (sent.columns.size() != columns.size())
    throw Error(4816, "The client sends {} columns for the {} that the statement names.",
                sent.columns.size(), columns.size());
  // A client leaves out an identity column unless it means its values to be kept.
  rules.keep_identity = std::ranges::any_of(
      columns, [](const Column* column) { return column->identity.has_value(); });
  waive_rules(runtime, table,
              {.keep_identity = rules.keep_identity && runtime.context.is_tsql(),
               .check_constraints = rules.check_constraints,
               .fire_triggers = rules.fire_triggers});

  bind::Binder binder(runtime.context);
  const bind::Bound rows = converted_rows(binder, table, columns, sent);
  if (table.as<Table>().lake)
    return runtime.report_rows(append_to_lake(runtime, binder, table, columns, rows));
  std::vector<int> ids;
  ids.reserve(columns.size());
  for (const Column* column : columns) ids.push_back(column->id);
  runtime.report_rows(run_steps(runtime, bind::bind_load(binder, table, ids, rows, rules)));
}

}  // namespace

void run(Runtime& runtime, const syntax::InsertBulk& statement) {
  OptionReader options(statement.options, "INSERT BULK");
  const bind::LoadRules rules{.default_for_null = !options.flag("KEEP_NULLS"),
                              .check_constraints = options.flag("CHECK_CONSTRAINTS"),
                              .fire_triggers = options.flag("FIRE_TRIGGERS")};
  options.accept({"KEEP_IDENTITY", "KILOBYTES_PER_BATCH", "ORDER", "ROWS_PER_BATCH", "TABLOCK"});
  options.finish();
  load(runtime, target_named(runtime, statement.table, "INSERT BULK"), statement.columns, rules);
}

void copy_from_client(Runtime& runtime, const syntax::Name& table,
                      std::span<const syntax::Identifier> columns) {
  load(runtime, target_named(runtime, table, "COPY"), columns, {});
}

}  // namespace kontor::session::loads
