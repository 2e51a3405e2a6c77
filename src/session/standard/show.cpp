#include "session/standard/show.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fnmatch.h>

#include "base/text.h"
#include "bind/names.h"
#include "bind/query.h"
#include "catalog/built_in.h"
#include "catalog/description.h"
#include "files/location.h"
#include "session/ddl/constraints.h"
#include "session/ddl/objects.h"
#include "session/lake/formats.h"
#include "session/lake/listing.h"
#include "session/lake/places.h"
#include "session/standard/foreign.h"
#include "session/standard/objects.h"
#include "syntax/standard/quoting.h"

namespace kontor::session::standard {

namespace {

using bind::SystemRows;
using catalog::Column;
using catalog::Entry;
using catalog::Table;
using syntax::standard::Show;
using syntax::standard::Shown;

SystemRows texts(std::initializer_list<const char*> names) {
  SystemRows result;
  for (const char* name : names) result.columns.push_back({.name = name, .type = string_type});
  return result;
}

// `*` stands for any characters, and `|` parts alternatives.
bool matches(const std::string& name, const std::optional<std::string>& pattern) {
  return !pattern ||
         std::ranges::any_of(files::segments_of(*pattern, "|"), [&](std::string_view one) {
           return fnmatch(name_key(trim(one)).c_str(), name_key(name).c_str(), 0) == 0;
         });
}

std::string schema_name(const Entry& schema) {
  return same_name(schema.name, "dbo") ? "default" : schema.name;
}
std::string type_name(const Type& type) {
  return name_of(seen_by(Language::spark, type), Language::spark);
}
std::string string_of(std::string_view text) {
  return syntax::standard::quoted_string(text, Language::spark);
}
std::string name_in_sql(std::string_view name) {
  return syntax::standard::quoted_name(name, Language::spark);
}

SystemRows schemas(const Runtime& runtime, const Show& show) {
  const catalog::ObjectId database =
      show.name.empty() ? runtime.context.database
                        : bind::resolve_database(runtime.context, show.name.dotted()).id;
  std::set<std::string> names;
  for (const Entry* schema : runtime.catalog.children<catalog::Schema>(database)) {
    const Entry* namesake =
        runtime.catalog.find(database, catalog::NameSpace::principal, schema->name);
    const bool is_built_in = namesake != nullptr && catalog::is_built_in_principal(*namesake) &&
                             !same_name(schema->name, "dbo");
    if (!is_built_in && matches(schema_name(*schema), show.pattern))
      names.insert(schema_name(*schema));
  }
  SystemRows result = texts({"namespace"});
  for (const std::string& name : names) result.rows.push_back({name});
  return result;
}

SystemRows tables(const Runtime& runtime, const Show& show) {
  SystemRows result = texts({"namespace", show.what == Shown::views ? "viewName" : "tableName"});
  result.columns.push_back({.name = "isTemporary", .type = bit_type});
  for (const Entry* schema : {&resolve_schema(runtime, show.name),
                              &runtime.catalog.at(runtime.context.temporary_scopes.front())}) {
    for (const std::string& name : tables_in(runtime, *schema)) {
      const bool is_view = runtime.catalog.find(schema->id, catalog::NameSpace::object, name)
                               ->is(catalog::ModuleKind::view);
      if ((is_view || show.what == Shown::tables) && matches(name, show.pattern))
        result.rows.push_back(
            {schema->temporary() ? "" : schema_name(*schema), name, schema->temporary()});
    }
  }
  return result;
}

SystemRows partitions(Runtime& runtime, const Entry& entry, const Show& show) {
  const auto* table = entry.get<Table>();
  if (table == nullptr || table->partition_keys().empty())
    throw Error(errors::invalid_definition, "'{}' is not partitioned.", entry.name);
  // The keys are data.
  if (!entry.temporary()) runtime.require("SELECT", entry.id);
  const lake::PartitionChoice choice(runtime, entry, show.partition);
  const lake::Listing listing(runtime, entry);
  SystemRows result = texts({"partition"});
  for (const auto& [name, partition] : listing.partitions()) {
    if (choice.matches(partition.keys)) result.rows.push_back({name});
  }
  return result;
}

SystemRows properties(const Entry& entry, const std::optional<std::string>& key) {
  SystemRows result = texts({"key", "value"});
  for (const auto& [name, value] :
       entry.get<Table>() != nullptr ? entry.as<Table>().properties : lake::Texts()) {
    if (!key || name == *key) result.rows.push_back({name, value});
  }
  if (key && result.rows.empty())
    result.rows.push_back(
        {*key, formatted("Table {} does not have property: {}", entry.name, *key)});
  return result;
}

std::string pairs_of(const lake::Texts& values) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : values)
    pairs.push_back(formatted("\n  {} = {}", string_of(name), string_of(value)));
  return "(" + join(pairs, ",") + ")";
}

std::string definition_of(const Runtime& runtime, const Entry& entry) {
  if (!entry.temporary() &&
      !catalog::may_read_definition(runtime.catalog, runtime.context.actor, entry))
    runtime.require("VIEW DEFINITION", entry.id);
  if (const auto* view = entry.get<catalog::Module>()) return view->definition;
  const auto& table = entry.as<Table>();
  const auto comment = [&](int column, const char* before) {
    const std::optional<std::string> text = catalog::comment_on(runtime.catalog, entry, column);
    return text ? formatted("{}COMMENT {}", before, string_of(*text)) : "";
  };
  std::vector<std::string> columns;
  for (const Column& column : table.columns) {
    const Entry* rule = table.language == Language::spark
                            ? ddl::default_of(runtime.catalog, entry, column.id)
                            : nullptr;
    if (!column.hidden)
      columns.push_back(
          formatted("\n  {} {}{}{}{}", name_in_sql(column.name), type_name(column.type),
                    column.nullable ? "" : " NOT NULL",
                    rule != nullptr ? " DEFAULT " + rule->as<catalog::Constraint>().expression : "",
                    comment(column.id, " ")));
  }
  std::string text = formatted("CREATE TABLE {}.{} ({})",
                               name_in_sql(schema_name(catalog::schema_of(runtime.catalog, entry))),
                               name_in_sql(entry.name), join(columns, ","));
  if (table.lake) {
    text +=
        formatted("\n{} {}", table.lake->format == LakeFormat::hive_text ? "STORED AS" : "USING",
                  lake::name_of(table.lake->format));
    if (!table.lake->options.empty()) text += "\nOPTIONS " + pairs_of(table.lake->options);
    std::vector<std::string> keys;
    for (const Column& key : table.partition_keys()) keys.push_back(name_in_sql(key.name));
    if (!keys.empty()) text += formatted("\nPARTITIONED BY ({})", join(keys, ", "));
    if (!table.lake->owned && !table.lake->in_warehouse)
      text += "\nLOCATION " + string_of(table.lake->location);
  }
  return text + comment(0, "\n") +
         (table.properties.empty() ? "" : "\nTBLPROPERTIES " + pairs_of(table.properties));
}

void add_details(const Runtime& runtime, const Entry& entry, SystemRows& result) {
  const auto add = [&](const char* name, const std::string& value) {
    result.rows.push_back({name, value, ""});
  };
  const auto* table = entry.get<Table>();
  add("", "");
  add("# Detailed Table Information", "");
  add("Catalog", runtime.catalog.at(runtime.catalog.database_of(entry)).name);
  add("Database", schema_name(catalog::schema_of(runtime.catalog, entry)));
  add("Table", entry.name);
  add("Type", table == nullptr                                                ? "VIEW"
              : table->is_elsewhere() && !(table->lake && table->lake->owned) ? "EXTERNAL"
                                                                              : "MANAGED");
  if (const std::optional<std::string> comment = catalog::comment_on(runtime.catalog, entry, 0))
    add("Comment", *comment);
  if (table == nullptr) return;
  std::vector<std::string> pairs;
  pairs.reserve(table->properties.size());
  for (const auto& [name, value] : table->properties)
    pairs.push_back(formatted("{}={}", name, value));
  if (!pairs.empty()) add("Table Properties", "[" + join(pairs, ", ") + "]");
  if (!table->lake) return;
  add("Provider", std::string(lake::name_of(table->lake->format)));
  add("Location", table->lake->in_warehouse ? lake::full_path(runtime, table->lake->location)
                                            : table->lake->location);
}

SystemRows description(const Runtime& runtime, const Entry& entry, bool full) {
  SystemRows result = texts({"col_name", "data_type", "comment"});
  const auto add = [&](std::span<const Column> columns) {
    for (const Column& column : columns) {
      if (!column.hidden)
        result.rows.push_back({column.name, type_name(column.type),
                               catalog::comment_on(runtime.catalog, entry, column.id)});
    }
  };
  add(catalog::columns_of(entry));
  if (const auto* table = entry.get<Table>();
      table != nullptr && !table->partition_keys().empty()) {
    result.rows.push_back({"# Partition Information", "", ""});
    result.rows.push_back({"# col_name", "data_type", "comment"});
    add(table->partition_keys());
  }
  if (full) add_details(runtime, entry, result);
  return result;
}

SystemRows rows_for(Runtime& runtime, const Show& show) {
  if (show.what == Shown::schemas) return schemas(runtime, show);
  if (show.what == Shown::tables || show.what == Shown::views) return tables(runtime, show);
  if (show.query) {
    bind::Binder binder(runtime.context);
    SystemRows result = texts({"col_name", "data_type", "comment"});
    for (const bind::Field& field : bind::bind_query(binder, {}, *show.query).fields)
      result.rows.push_back({field.name, type_name(field.column.type), Value()});
    return result;
  }
  const Entry& entry = bind::resolve_object(runtime.context, show.name);
  if (!ddl::may_see(runtime, entry) ||
      (entry.get<Table>() == nullptr && !entry.is(catalog::ModuleKind::view)))
    throw bind::unknown_object(runtime.context, show.name);
  switch (show.what) {
    case Shown::partitions: return partitions(runtime, entry, show);
    case Shown::properties: return properties(entry, show.pattern);
    case Shown::definition:
      return {texts({"createtab_stmt"}).columns, {{definition_of(runtime, entry)}}};
    case Shown::columns: {
      SystemRows result = texts({"col_name"});
      for (const Column& column : catalog::columns_of(entry)) {
        if (!column.hidden) result.rows.push_back({column.name});
      }
      return result;
    }
    default: return description(runtime, entry, show.what == Shown::full_description);
  }
}
}  // namespace

std::string creation_text(const Runtime& runtime, const Entry& entry) {
  return definition_of(runtime, entry);
}

void run(Runtime& runtime, const Show& statement) { runtime.deliver(rows_for(runtime, statement)); }

}  // namespace kontor::session::standard
