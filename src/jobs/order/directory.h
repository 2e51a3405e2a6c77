// What a project's names stand for before it has run: the warehouse's objects, and over them those
// that its tasks define. Names are database.schema.name, each part as name_key() gives it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "session/runtime.h"
#include "syntax/statement.h"

namespace kontor::jobs {

// Where a script stands, which decides what its short names mean.
struct Standpoint {
  Language language = Language::tsql;
  std::string database;
  // Those that are looked in before dbo.
  std::vector<std::string> schemas;
};

// A view, a routine or a trigger.
struct Code {
  std::shared_ptr<const syntax::Statement> statement;
  Standpoint standpoint;
};

class Directory {
 public:
  explicit Directory(session::Runtime& runtime) : runtime_(runtime) {}

  // Empty for what is temporary or the system's. A new object is never looked for elsewhere.
  std::string object(const syntax::Name& name, const Standpoint& from, bool is_new = false) const;
  // As database.schema. Spark SQL's databases and MaxCompute's projects may be either.
  std::string schema(const std::vector<std::string>& parts, const Standpoint& from) const;
  // What a synonym or a foreign table stands for; empty for anything else.
  std::string original(const std::string& name) const;
  std::optional<Code> code(const std::string& name) const;
  std::vector<Code> triggers(const std::string& table) const;
  // Whether it may come from an IMPORT FOREIGN SCHEMA of all tables.
  bool is_imported(const std::string& name) const;
  std::vector<std::string> defined_in(const std::string& schema) const;
  // Also for a database or a schema. Null if it is not there yet.
  const catalog::Entry* stored(const std::string& name) const;

  void define(const std::string& name) { defined_.insert(name); }
  void define(const std::string& name, Code code) { code_[name] = std::move(code); }
  void define_trigger(const std::string& table, Code code) {
    triggers_[table].push_back(std::move(code));
  }
  void define_alias(const std::string& name, const std::string& original) {
    aliases_[name] = original;
  }
  // Every table of the remote schema, under its own name.
  void define_import(const std::string& schema, const std::string& remote) {
    imports_.emplace(schema, remote);
  }
  // Of a foreign table's options; empty unless it is on this warehouse.
  std::string remote_schema(std::string project, const std::string& schema,
                            const Standpoint& from) const;

 private:
  bool has(const std::string& name) const {
    return defined_.contains(name) || stored(name) != nullptr;
  }
  Code code_of(const catalog::Entry& module) const;

  session::Runtime& runtime_;
  std::set<std::string> defined_;
  std::map<std::string, Code> code_;
  std::map<std::string, std::vector<Code>> triggers_;
  std::map<std::string, std::string> aliases_;
  std::multimap<std::string, std::string> imports_;
};

// The schema of an object, or the database of a schema; empty for a database.
std::string parent_of(const std::string& name);

}  // namespace kontor::jobs
