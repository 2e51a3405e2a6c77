#include "session/ddl/rename.h"

#include <algorithm>

#include "base/text.h"
#include "bind/names.h"
#include "session/ddl/databases.h"
#include "session/ddl/dependencies.h"
#include "session/ddl/statements.h"
#include "session/lineage/recording.h"
#include "syntax/tsql/parser.h"

namespace kontor::session::ddl {
namespace {

using catalog::NameSpace;
using catalog::Table;

Error name_in_use(const std::string& name) {
  return {15335, "The new name '{}' is already in use and would cause a duplicate.", name};
}

Error in_dependency(const std::string& name, std::string_view user) {
  return {15336, "'{}' cannot be renamed because the {} depends on it.", name, user};
}

void set_name(Runtime& runtime, Entry entry, const std::string& name) {
  const Entry* holder = runtime.catalog.find(entry.parent, entry.name_space(), name);
  if (holder != nullptr && holder->id != entry.id) throw name_in_use(name);
  entry.name = name;
  if (entry.get<catalog::Constraint>() != nullptr) {
    entry.as<catalog::Constraint>().system_named = false;
  }
  runtime.catalog.replace(std::move(entry));
}

// A key and its index share their name.
void rename_entry(Runtime& runtime, const Entry& entry, const std::string& name) {
  if (entry.name_space() == NameSpace::object) {
    if (entry.name.starts_with('#') || name.starts_with('#')) {
      throw Error(15224, "An object cannot be renamed from or to a temporary name.");
    }
    if (const Entry* user = bound_user_of(runtime, entry)) {
      throw in_dependency(entry.name, formatted("object '{}'", user->name));
    }
  }
  set_name(runtime, entry, name);
  if (entry.get<Table>() != nullptr) lineage::note_renamed(runtime, runtime.catalog.at(entry.id));
  if (entry.get<catalog::Index>() != nullptr && entry.attached_to != 0) {
    set_name(runtime, runtime.catalog.at(entry.attached_to), name);
  }
  for (const Entry* index : runtime.catalog.attachments<catalog::Index>(entry.id)) {
    set_name(runtime, *index, name);
  }
}

void set_column_name(Runtime& runtime, const Entry& table, const catalog::Column& column,
                     const std::string& name) {
  const catalog::Column* holder = table.as<Table>().find(name);
  if (holder != nullptr && holder->id != column.id) throw name_in_use(name);
  for (const Dependent& dependent : dependents_of(runtime, table, column)) {
    if (dependent.use == ColumnUse::computed || dependent.use == ColumnUse::check ||
        dependent.use == ColumnUse::filter) {
      throw in_dependency(column.name, dependent.description);
    }
  }
  update<Table>(runtime, table.id, [&](Table& body) {
    std::ranges::find(body.columns, column.id, &catalog::Column::id)->name = name;
  });
}

void rename_column(Runtime& runtime, const Entry& table, const catalog::Column& column,
                   const std::string& name) {
  if (table.as<Table>().lake || table.as<Table>().foreign)
    throw unsupported("renaming a column of a lake or foreign table in T-SQL");
  if (versioned_by(runtime.catalog, table) != nullptr) {
    throw Error(13759, "The columns of the history table '{}' cannot be renamed.", table.name);
  }
  set_column_name(runtime, table, column, name);
  if (const Entry* history = runtime.catalog.find(table.as<Table>().history_table)) {
    set_column_name(runtime, *history, *history->as<Table>().find(column.name), name);
  }
}

// Null unless the actor may alter it.
const Entry* find_alterable(const Runtime& runtime, const syntax::Name& name, NameSpace space) {
  const Entry* entry = name.empty() || name.parts.size() > 3
                           ? nullptr
                           : bind::find_object(runtime.context, name, space);
  if (entry == nullptr) return nullptr;
  const Entry& guard = entry->attached_to != 0 ? runtime.catalog.at(entry->attached_to) : *entry;
  return may(runtime, space == NameSpace::type ? "CONTROL" : "ALTER", guard) ? entry : nullptr;
}

// Without a kind, the first that has something of this name is meant.
bool rename_by_kind(Runtime& runtime, const syntax::Name& name, const std::string& new_name,
                    std::string_view kind) {
  const auto may_be = [&](std::string_view candidate) { return kind.empty() || kind == candidate; };
  const Entry* entry =
      may_be("OBJECT") ? find_alterable(runtime, name, NameSpace::object) : nullptr;
  const Entry* table =
      find_alterable(runtime, {{name.parts.begin(), name.parts.end() - 1}}, NameSpace::object);
  if (entry == nullptr && table != nullptr && table->get<Table>() != nullptr) {
    const catalog::Column* column = table->as<Table>().find(name.last());
    if (column != nullptr && may_be("COLUMN")) {
      rename_column(runtime, *table, *column, new_name);
      return true;
    }
    if (may_be("INDEX") || may_be("STATISTICS")) {
      entry = runtime.catalog.find(table->id, NameSpace::index, name.last());
    }
  }
  if (entry == nullptr && may_be("USERDATATYPE")) {
    entry = find_alterable(runtime, name, NameSpace::type);
  }
  if (entry != nullptr) rename_entry(runtime, *entry, new_name);
  return entry != nullptr;
}

}  // namespace

void run(Runtime& runtime, const syntax::Rename& statement) {
  const std::string& new_name = statement.new_name.text;
  if (statement.kind == syntax::ObjectKind::database) {
    return rename_database(runtime, statement.name.dotted(), new_name);
  }
  const Entry* entry = find_alterable(runtime, statement.name, NameSpace::object);
  const bool of_column = !statement.column.text.empty();
  if (entry == nullptr || (of_column && entry->get<Table>() == nullptr)) {
    throw not_found(15248, "rename", "object", statement.name);
  }
  if (!of_column) return rename_entry(runtime, *entry, new_name);
  rename_column(runtime, *entry, named_column(*entry, statement.column, 15248), new_name);
}

void sp_rename(Runtime& runtime, std::span<const Value> arguments) {
  if (arguments[0].is_null() || arguments[1].is_null()) {
    throw Error(15223, "The parameters @objname and @newname are not allowed to be null.");
  }
  const std::string& new_name = arguments[1].text();
  if (trim(new_name).empty()) throw Error(15004, "Name cannot be NULL or empty.");
  const std::string kind = arguments[2].is_null() ? "" : ascii_upper(trim(arguments[2].text()));
  static constexpr std::string_view kinds[] = {"",       "COLUMN",     "DATABASE",    "INDEX",
                                               "OBJECT", "STATISTICS", "USERDATATYPE"};
  if (std::ranges::count(kinds, kind) == 0) {
    throw Error(15249, "Explicit @objtype '{}' is unrecognized.", kind);
  }
  const std::optional<syntax::Name> name = syntax::tsql::parse_object_name(arguments[0].text());
  if (!name) {
    throw Error(15253, "Syntax error parsing SQL identifier '{}'.", excerpt(arguments[0].text()));
  }
  if (kind == "DATABASE") return rename_database(runtime, name->dotted(), new_name);
  if (!rename_by_kind(runtime, *name, new_name, kind)) {
    throw not_found(kind.empty() ? 15225 : 15248, "rename",
                    kind.empty() ? "item" : ascii_lower(kind), {name->parts});
  }
  runtime.output->message(
      "Caution: Changing any part of an object name could break scripts and stored procedures.");
}

}  // namespace kontor::session::ddl
