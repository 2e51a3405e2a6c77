#include "session/standard/tables.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/names.h"
#include "bind/postgres/references.h"
#include "bind/query.h"
#include "bind/standard/type_names.h"
#include "catalog/description.h"
#include "session/ddl/columns.h"
#include "session/ddl/constraints.h"
#include "session/ddl/statements.h"
#include "session/lake/discovery.h"
#include "session/lake/partitions.h"
#include "session/lake/places.h"
#include "session/lake/writes.h"
#include "session/lineage/recording.h"
#include "session/standard/foreign.h"
#include "session/standard/objects.h"
#include "session/standard/properties.h"
#include "syntax/standard/parser.h"
#include "syntax/standard/quoting.h"
#include "types/exact.h"

namespace kontor::session::standard {

namespace {

using catalog::Column;
using catalog::Entry;
using catalog::Table;
using syntax::standard::DefineTable;

syntax::StoredExpression stored(std::string text, Language language) {
  syntax::ExpressionPtr expression = syntax::standard::parse_expression(text, language);
  return {std::move(expression), std::move(text)};
}

void widen_plain_decimals(syntax::TableDefinition& definition) {
  constexpr Type wide = bind::standard::maxcompute_decimal;
  for (syntax::ColumnDefinition& column : definition.columns) {
    if (column.type.name.last() == "decimal" && column.type.arguments.empty())
      column.type.arguments = {wide.precision, wide.scale};
  }
}

bool speaks_of_files(const DefineTable& statement) {
  const syntax::standard::StorageClauses& storage = statement.storage;
  return statement.external || statement.lifecycle_days != 0 || !statement.partition_keys.empty() ||
         storage.location || !storage.format.empty() || !storage.serde.empty() ||
         !storage.options.empty();
}

// All but its columns and, unless the statement names one, its location.
catalog::Lake lake_for(const Runtime& runtime, const DefineTable& statement,
                       catalog::ObjectId home) {
  catalog::Lake lake{.format = lake::format_of(statement.storage),
                     .options = lake::options_of(statement.storage)};
  std::optional<std::string> location = statement.storage.location;
  if (auto path = lake.options.extract("path")) location = std::move(path.mapped());
  // Files of these formats hold the time on a clock, whose zone must stay the same for every
  // reader.
  const bool is_hive = lake.format == LakeFormat::orc || lake.format == LakeFormat::hive_text;
  if (lake.format != LakeFormat::parquet)
    lake.options.try_emplace(
        "timezone", (is_hive ? Zone::of_machine() : runtime.context.settings.rules.zone).name());
  lake::layout_of(lake.format, lake.options);
  lake.owned = !location && !statement.external;
  if (statement.temporary && !location)
    throw unsupported("a temporary table with files of its own");
  if (location)
    lake.location = lake::admitted_location(
        runtime, statement.temporary ? runtime.context.database : runtime.catalog.at(home).parent,
        *location);
  return lake;
}

void append(Table& table, Column column) {
  if (table.find(column.name) != nullptr)
    throw Error(2705, "The table would have two columns named '{}'.", column.name);
  table.columns.push_back({.id = ++table.last_column_id,
                           .name = std::move(column.name),
                           .type = column.type == nothing_type ? string_type : column.type,
                           .nullable = column.nullable});
}

// Moves the keys to the end, as Spark does.
void take_partition_keys(Runtime& runtime, Entry& table,
                         const std::vector<syntax::ColumnDefinition>& keys) {
  auto& body = table.as<Table>();
  for (const syntax::ColumnDefinition& key : keys) {
    if (!key.type.name.empty()) ddl::append_columns(runtime, table, {{key}});
    const auto place =
        std::ranges::find(body.columns, ddl::named_column(table, key.name, 207).id, &Column::id);
    if (body.columns.end() - place <= static_cast<std::ptrdiff_t>(body.lake->partition_keys) &&
        key.type.name.empty())
      throw Error(264, "The partition key '{}' is given twice.", key.name.text)
          .at(key.name.position);
    std::rotate(place, place + 1, body.columns.end());
    ++body.lake->partition_keys;
  }
}

// A table over a folder may leave its columns, or only its keys, to what is there.
void take_from_folder(Runtime& runtime, Entry& table) {
  auto& body = table.as<Table>();
  const LakeTable files = lake::table_of(runtime, table);
  const lake::FoundColumns found = lake::find_columns(files, body.columns, body.columns.empty());
  body.columns.clear();
  body.last_column_id = 0;
  for (const Column& column : found.columns) append(body, column);
  body.lake->partition_keys = found.partition_keys;
}

std::int64_t fill(Runtime& runtime, const Entry& table, const bind::Bound& rows,
                  bind::Binder& binder) {
  const auto& body = table.as<Table>();
  std::vector<plan::Expr> values;
  values.reserve(body.columns.size());
  for (const Column& column : body.columns)
    values.push_back(bind::coerce_for_column(runtime.context,
                                             plan::reference(rows.fields.at(column.id - 1).column),
                                             table.name, column));
  const plan::Query query = bind::select(binder, rows.relation, values);
  if (!body.lake) return runtime.write(plan::Insert{plan::storage_of(table.id, body), query});
  if (!body.lake->owned && lake::has_files(runtime, table))
    throw Error(errors::invalid_definition, "The location '{}' has files already.",
                body.lake->location);
  lineage::note_rows(runtime, table, query);
  return lake::write_rows(runtime, table, query);
}

void copy_shape(Runtime& runtime, Entry& table, const DefineTable& statement) {
  const Entry& model = bind::resolve_object(runtime.context, statement.like);
  if (!ddl::may_see(runtime, model)) throw bind::unknown_object(runtime.context, statement.like);
  auto& body = table.as<Table>();
  for (const Column& column : catalog::columns_of(model)) {
    if (!column.hidden) append(body, column);
  }
  const auto* source = model.get<Table>();
  if (source == nullptr || !source->lake || runtime.context.settings.rules.is_postgres()) return;
  if (!body.lake) body.lake = lake_for(runtime, statement, table.parent);
  body.lake->partition_keys = source->lake->partition_keys;
  if (!statement.storage.format.empty() || !statement.storage.serde.empty()) return;
  body.lake->format = source->lake->format;
  body.lake->options = source->lake->options;
}

// Returns whether the statement goes on.
bool make_room(Runtime& runtime, const DefineTable& statement, catalog::ObjectId home) {
  const Entry* old = runtime.catalog.find(home, catalog::NameSpace::object, statement.name.last());
  if (old == nullptr) return true;
  if (statement.if_not_exists) return false;
  if (!statement.replace || old->get<Table>() == nullptr)
    throw Error(2714, "There is already an object named '{}'.", statement.name.dotted())
        .at(statement.name.position);
  return true;
}

// The table that CREATE OR REPLACE sets aside may be read by the query, so it goes last.
std::optional<syntax::Name> set_aside(Runtime& runtime, catalog::ObjectId home,
                                      const std::string& name) {
  const Entry* old = runtime.catalog.find(home, catalog::NameSpace::object, name);
  if (old == nullptr) return std::nullopt;
  Entry renamed = *old;
  renamed.name = formatted("kontor_replaced_{}", old->id);
  runtime.catalog.replace(renamed);
  if (old->temporary()) return syntax::Name{{renamed.name}};
  const Entry& schema = runtime.catalog.at(home);
  return syntax::Name{{runtime.catalog.at(schema.parent).name, schema.name, renamed.name}};
}
}  // namespace

syntax::TableDefinition prepared(const Runtime& runtime, syntax::TableDefinition definition) {
  const Language language = runtime.context.language();
  for (syntax::ColumnDefinition& column : definition.columns) {
    if (bind::standard::is_serial(column.type)) column.nullable = false;
    if (!column.computed) continue;
    column.computed = stored(
        formatted("CAST(({}) AS {})", column.computed->text,
                  name_of(bind::standard::resolve_type(runtime.context, column.type), language)),
        language);
    column.persisted = true;
  }
  return definition;
}

syntax::TableDefinition complete_columns(Runtime& runtime, catalog::ObjectId id,
                                         const syntax::TableDefinition& definition) {
  syntax::TableDefinition defaults;
  for (const syntax::ColumnDefinition& given : definition.columns) {
    const Entry& table = runtime.catalog.at(id);
    const Column column = ddl::named_column(table, given.name, 207);
    if (given.comment) set_comment(runtime, id, column.id, given.comment);
    if (given.type.name.empty() || !bind::standard::is_serial(given.type)) continue;
    if (table.temporary())
      throw unsupported("a serial column in a temporary table", given.name.position);
    const std::string stem = formatted("{}_{}_seq", table.name, column.name);
    std::string name = stem;
    for (int copy = 1;
         runtime.catalog.find(table.parent, catalog::NameSpace::object, name) != nullptr; ++copy)
      name = stem + std::to_string(copy);
    runtime.catalog.add({.parent = table.parent,
                         .name = name,
                         .body = catalog::Sequence{.type = column.type,
                                                   .minimum = 1,
                                                   .maximum = range_of(column.type).greatest},
                         .attached_to = id});
    const auto quoted = [](const std::string& part) {
      return syntax::standard::quoted_name(part, Language::postgres);
    };
    const std::string text = syntax::standard::quoted_string(
        quoted(runtime.catalog.at(table.parent).name) + "." + quoted(name), Language::postgres);
    defaults.constraints.push_back(
        {.kind = syntax::ConstraintKind::default_value,
         .columns = {{given.name}},
         .expression = stored(formatted("nextval({})", text), Language::postgres),
         .with_values = true});
    ddl::update<Table>(runtime, id, [&](Table& body) {
      std::ranges::find(body.columns, column.id, &Column::id)->type_name = "serial";
    });
  }
  return defaults;
}

void check_for_lake(const syntax::TableDefinition& definition) {
  for (const syntax::Constraint& constraint : definition.constraints) {
    if (constraint.kind != syntax::ConstraintKind::default_value && constraint.enforced)
      throw unsupported("an enforced constraint on a lake table", constraint.position);
  }
  for (const syntax::ColumnDefinition& column : definition.columns) {
    if (column.computed || column.identity)
      throw unsupported("a generated column in a lake table", column.name.position);
  }
}

void check_lake_columns(const Entry& table) {
  const auto& body = table.as<Table>();
  if (body.data_columns().empty())
    throw Error(errors::invalid_definition, "'{}' needs a column that is not a partition key.",
                table.name);
  for (const Column& key : body.partition_keys()) {
    if (key.type.is_nested() || key.type.is_binary() || key.type.id == TypeId::json)
      throw Error(errors::invalid_definition, "The partition key '{}' cannot be of the type {}.",
                  key.name, name_of(key.type, Language::spark));
  }
  for (const Column& column : body.data_columns()) {
    if (column.type != seen_by(Language::spark, column.type) || column.type == interval_type ||
        (column.type.is_nested() && body.lake->format == LakeFormat::csv)) {
      throw unsupported(formatted("a column of the type {} in {} files",
                                  name_of(column.type, Language::spark),
                                  lake::name_of(body.lake->format)));
    }
  }
}

void run(Runtime& runtime, const DefineTable& statement) {
  const catalog::ObjectId home =
      home_of(runtime, statement.name, statement.temporary, "CREATE TABLE");
  if (!make_room(runtime, statement, home)) return;
  if (!statement.server.text.empty()) return define_foreign_table(runtime, home, statement);
  syntax::TableDefinition definition = prepared(runtime, statement.definition);
  // Only MaxCompute has these two clauses.
  if (statement.storage.format == "aliorc" || statement.lifecycle_days != 0)
    widen_plain_decimals(definition);
  Entry table{.id = runtime.temporary_id(),
              .parent = home,
              .name = statement.name.last(),
              .body = Table{.language = runtime.context.language()}};
  auto& body = table.as<Table>();
  if (speaks_of_files(statement)) {
    check_for_lake(definition);
    body.lake = lake_for(runtime, statement, home);
  }
  bind::Binder binder(runtime.context);
  bind::Bound rows;
  if (statement.query) {
    if (!definition.columns.empty())
      throw Error(errors::syntax, "A table that is made from a query takes its columns from there.")
          .at(statement.name.position);
    rows = bind::bind_query(binder, {}, *statement.query);
    bind::postgres::write_out(binder, rows);
    if (!statement.query_columns.empty())
      bind::rename(rows, {table.name, statement.name.position}, statement.query_columns,
                   body.language);
    for (const Column& column : bind::columns_of(rows))
      append(body, {.name = column.name, .type = column.type});
    if (std::ranges::any_of(statement.partition_keys,
                            [](const auto& key) { return !key.type.name.empty(); }))
      throw Error(errors::syntax,
                  "With AS SELECT, PARTITIONED BY names columns of the query, without types.");
  } else if (!statement.like.empty()) {
    copy_shape(runtime, table, statement);
  } else if (!definition.columns.empty()) {
    ddl::append_columns(runtime, table, definition);
  }
  const bool has_folder = body.lake && !body.lake->location.empty();
  if (body.columns.empty() && !has_folder)
    throw Error(errors::invalid_definition, "'{}' needs columns, a query or a location.",
                table.name);
  // Spark's own tables find the partitions of their folders. Hive's wait for MSCK REPAIR TABLE.
  const bool discovers =
      has_folder && !statement.query && statement.like.empty() &&
      statement.partition_keys.empty() &&
      (body.columns.empty() || (!statement.external && definition.constraints.empty()));
  if (discovers) take_from_folder(runtime, table);
  if (body.lake) {
    take_partition_keys(runtime, table, statement.partition_keys);
    for (Column& column : body.columns) column.type = seen_by(Language::spark, column.type);
    body.lake->first_columns = body.data_columns().size();
    check_lake_columns(table);
  }
  ddl::check_columns(table);
  for (const syntax::Identifier& name : statement.clustering) ddl::named_column(table, name, 207);
  const std::optional<syntax::Name> replaced = set_aside(runtime, home, table.name);
  table = runtime.catalog.add(std::move(table));
  const catalog::ObjectId id = table.id;
  if (table.as<Table>().lake && !has_folder) {
    lake::place_in_schema(runtime, table);
    runtime.catalog.replace(table);
  }
  ddl::add_rules(runtime, id, complete_columns(runtime, id, definition));
  complete_columns(runtime, id, {statement.partition_keys});
  ddl::add_rules(runtime, id, definition);
  set_comment(runtime, id, 0, statement.comment);
  runtime.create_storage(runtime.catalog.at(id));
  if (table.as<Table>().lake) lake::start_listing(runtime, runtime.catalog.at(id), discovers);
  syntax::standard::SetProperties properties{statement.properties};
  if (statement.lifecycle_days != 0)
    properties.properties.push_back({"lifecycle", std::to_string(statement.lifecycle_days)});
  // A time to live adds a column, which the query does not have.
  const bool fills_first = statement.query && !table.as<Table>().lake;
  if (!fills_first) set_properties(runtime, id, properties, true);
  if (statement.query) runtime.report_rows(fill(runtime, runtime.catalog.at(id), rows, binder));
  if (fills_first) set_properties(runtime, id, properties, true);
  if (!replaced) return;
  lineage::note_replacement(runtime, runtime.catalog.at(id),
                            bind::resolve_object(runtime.context, *replaced).id);
  ddl::run(runtime, syntax::Drop{syntax::ObjectKind::table, false, {*replaced}});
}

}  // namespace kontor::session::standard
