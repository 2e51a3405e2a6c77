#include "session/ddl/objects.h"

#include "base/text.h"
#include "bind/names.h"
#include "catalog/built_in.h"
#include "session/agent/msdb.h"

namespace kontor::session::ddl {

bool may(const Runtime& runtime, std::string_view permission, const Entry& entry) {
  return entry.temporary() ||
         catalog::is_allowed(runtime.catalog, runtime.context.actor, permission, entry.id);
}

bool may_see(const Runtime& runtime, const Entry& entry) {
  return entry.temporary() || catalog::is_visible(runtime.catalog, runtime.context.actor, entry);
}

Error not_found(int number, std::string_view verb, std::string_view kind,
                const syntax::Name& name) {
  return Error(number,
               "Cannot {} the {} '{}', because it does not exist or you do not have permission.",
               verb, kind, name.dotted())
      .at(name.position);
}

const Entry& any_table_to_alter(const Runtime& runtime, const syntax::Name& name, int missing) {
  const Entry* entry = bind::find_object(runtime.context, name);
  if (entry == nullptr || !may(runtime, "ALTER", *entry)) {
    throw Error(entry == nullptr ? missing : 1088,
                "Cannot find the object \"{}\" because it does not exist or you do not have "
                "permissions.",
                name.dotted())
        .at(name.position);
  }
  const auto* table = entry->get<catalog::Table>();
  if (table == nullptr) {
    throw Error(missing == 4701 ? 4708 : 4909, "Cannot alter '{}' because it is not a table.",
                name.dotted())
        .at(name.position);
  }
  return *entry;
}

const Entry& table_to_alter(const Runtime& runtime, const syntax::Name& name, int missing) {
  const Entry* entry = &any_table_to_alter(runtime, name, missing);
  const auto* table = entry->get<catalog::Table>();
  if (table->lake || table->foreign)
    throw unsupported(
        table->lake ? "this change to a lake table" : "this change to a foreign table",
        name.position);
  if (table->external) {
    throw Error(46518, "'{}' is an external table, which can only be read or dropped.",
                name.dotted())
        .at(name.position);
  }
  return *entry;
}

const Entry& schema_to_create_in(const Runtime& runtime, const syntax::Name& name,
                                 std::string_view permission) {
  const Entry& schema = bind::schema_for(runtime.context, name);
  if (schema.temporary()) return schema;
  runtime.require(permission, schema.parent);
  if (!may(runtime, "ALTER", schema)) {
    throw Error(2760,
                "The specified schema name \"{}\" either does not exist or you do not have "
                "permission to use it.",
                schema.name)
        .at(name.position);
  }
  return schema;
}

const Entry* find_in_database(const Runtime& runtime, catalog::NameSpace space,
                              std::string_view name) {
  return runtime.catalog.find(runtime.context.database, space, name);
}

const Entry& resolve_in_database(const Runtime& runtime, catalog::NameSpace space,
                                 std::string_view kind, const syntax::Identifier& name) {
  if (const Entry* entry = find_in_database(runtime, space, name.text)) return *entry;
  throw not_found(15151, "find", kind, {{name.text}, name.position});
}

ObjectId governing_database(const Runtime& runtime, const Entry& entry) {
  return entry.temporary() ? runtime.context.database : runtime.catalog.database_of(entry);
}

catalog::Lifetime lifetime_of(const Entry& table) {
  const auto* body = table.get<catalog::Table>();
  return body != nullptr && body->rows ? catalog::Lifetime::lasting
                                       : catalog::Lifetime::transactional;
}

const catalog::Column& named_column(const Entry& table, const syntax::Identifier& name,
                                    int missing) {
  const auto& body = table.as<catalog::Table>();
  if (const catalog::Column* column = body.find(name.text)) return *column;
  std::vector<std::string> names;
  names.reserve(body.columns.size());
  for (const catalog::Column& column : body.columns) names.push_back(column.name);
  throw Error(missing, "Column '{}' does not exist in table '{}'.{}", name.text, table.name,
              bind::suggestion(name.text, names))
      .at(name.position);
}

bool is_system_database(const Entry& database) {
  return database.id == catalog::master_database || database.id == catalog::temp_database ||
         database.number == agent::msdb_number ||
         same_name(database.name, catalog::default_database);
}

}  // namespace kontor::session::ddl
