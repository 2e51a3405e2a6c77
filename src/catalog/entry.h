// Everything that the catalog holds is an Entry. The numbers of these enums are stored: add only at
// the end.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/variant.h"
#include "catalog/job.h"
#include "catalog/table.h"

namespace kontor::catalog {

// A child of the server.
struct Database {
  Collation collation;
  // Options that cannot change a result, by their upper-case names.
  std::map<std::string, std::string> options;
};

// A child of a database.
struct Schema {
  // Where its lake tables lie, if not in the warehouse's folder.
  std::string location;
};

enum class ModuleKind : std::uint8_t {
  view,
  procedure,
  scalar_function,
  inline_function,
  table_function,
  trigger,
};

// Code, in a schema. It is kept as it was written and bound at each use. A trigger is attached to
// its table.
struct Module {
  ModuleKind kind = ModuleKind::view;
  std::string definition;
  bool quoted_identifier = true;
  bool ansi_nulls = true;
  bool disabled = false;
  // The result's columns when a view or a table-valued function was made.
  std::vector<Column> columns;
  // The user that it runs as; 0 for its caller.
  ObjectId execute_as = 0;
  // WITH SCHEMABINDING: what it names cannot be dropped, renamed or changed under it.
  bool schema_bound = false;
  Language language = Language::tsql;
  // For a view of Spark SQL or PostgreSQL: the settings under which it was made.
  std::vector<std::string> search_path;
  bool strict = true;
};

struct Sequence {
  Type type = bigint_type;
  Int128 start = 1;
  Int128 step = 1;
  Int128 minimum = 0;
  Int128 maximum = 0;
  bool cycle = false;
};

struct Synonym {
  std::vector<std::string> target;
};

// An alias type or a table type, in a schema.
struct UserType {
  Type type;
  bool nullable = true;
  // Of a table type: the statement that made it, and its columns.
  std::string definition;
  std::vector<Column> columns;
};

// A child of the server.
struct Login {
  // Argon2id, in its standard text form. Empty for a login that cannot sign in.
  std::string password_hash;
  std::string default_database;
  bool disabled = false;
  // What PostgreSQL's SCRAM-SHA-256 needs of the same password, in its text form.
  std::string verifier;
};

// A child of a database.
struct User {
  ObjectId login = 0;
  std::string password_hash;
  std::string default_schema = "dbo";
  std::string verifier;
};

// A child of a database or of the server.
struct Role {
  bool fixed = false;
};

// A child of the member, attached to the role.
struct Membership {};

// A child of the grantee, attached to what it is about (to nothing, for the server).
struct Grant {
  // In upper case: SELECT, CONTROL, CREATE TABLE.
  std::string permission;
  // 0 for the whole object.
  int column = 0;
  bool denied = false;
  bool grantable = false;
  ObjectId grantor = 0;
};

// A child of a database. Binary fields are in hex.
struct MasterKey {
  // The key, sealed under a password and this salt. Both are empty if the key is a file of its own.
  std::string sealed;
  std::string salt;
};

// A child of a database.
struct Credential {
  std::string identity;
  // Sealed under the master key, in hex.
  std::string sealed_secret;
};

// A child of a database.
struct DataSource {
  std::string location;
  // HADOOP, BLOB_STORAGE or empty.
  std::string type;
  ObjectId credential = 0;
};

// A child of a database.
struct FileFormat {
  FileKind kind = FileKind::delimited;
  DelimitedFormat delimited;
  std::string codec;
};

// A child of a database.
struct PartitionFunction {
  Type type;
  bool range_right = false;
  std::vector<std::string> boundaries;
};

// A child of a database.
struct PartitionScheme {
  ObjectId function = 0;
};

// An extended property: a child of what it describes.
struct Property {
  std::string name;
  int column = 0;
  std::optional<std::string> value;
};

// A folder of lake tables. A child of a database.
struct ForeignServer {
  std::map<std::string, std::string> options;
};

// Paths in the warehouse's folder are relative to it.
struct FileMove {
  std::string from;
  std::string to;
  // Of a new file; empty for one on its way to the trash.
  std::optional<std::uint64_t> size;
};

// What a write to a lake table must still do to its folders once it has committed. A child of the
// server, since it outlives a table that is dropped.
struct PendingMoves {
  ObjectId table = 0;
  ObjectId database = 0;
  // The table's root, and the hidden folder that has its staged files and its trash.
  std::string root;
  std::string hidden;
  std::vector<FileMove> moves;
};

// The addresses from which the server takes logins. A child of the server.
struct FirewallRule {
  std::string first;
  std::string last;
};

// An object, with the names that it had at the time.
struct FormerName {
  ObjectId id = 0;
  std::string database;
  std::string schema;
  std::string name;
};

// Columns by their ids, with the names that they had.
struct ColumnFeed {
  int source_id = 0;
  std::string source;
  int target_id = 0;
  std::string target;
};

struct TableFeed {
  FormerName source;
  std::vector<ColumnFeed> columns;
};

// The parts that do not apply are empty.
struct Writer {
  // Of the session's client.
  std::string application;
  std::string library;
  std::string package;
  // The innermost procedure or trigger.
  FormerName routine;
};

// All that one writer has read to write a table.
struct Writing {
  Writer writer;
  // In UTC ticks. A write that changes nothing else here leaves it alone.
  std::int64_t noted = 0;
  std::vector<TableFeed> feeds;
};

// Where a table's rows came from. A child of the table or, once that is dropped, of its database.
struct Lineage {
  // The latest last.
  std::vector<Writing> writings;
  // Whether those rows have all gone, so that the next write starts anew.
  bool is_emptied = false;
  std::optional<FormerName> dropped;
};

KONTOR_VARIANT(Body, Database, Schema, Table, Constraint, Index, Statistics, Counter, Module,
               Sequence, Synonym, UserType, Login, User, Role, Membership, Grant, MasterKey,
               Credential, DataSource, FileFormat, PartitionFunction, PartitionScheme, Property,
               ForeignServer, PendingMoves, FirewallRule, Job, JobSchedule, JobCategory,
               JobOperator, Lineage);

// Names are unique among the children of one parent that share a name space.
enum class NameSpace : std::uint8_t {
  unnamed,
  database,
  schema,
  object,
  index,
  type,
  principal,
  credential,
  data_source,
  file_format,
  partition_function,
  partition_scheme,
  foreign_server,
  firewall_rule,
  job,
  job_category,
  job_operator,
};

// The parent of databases, logins and server roles.
inline constexpr ObjectId server = 0;

struct Entry {
  ObjectId id = 0;
  ObjectId parent = server;
  std::string name;
  Body body;
  // An entry is dropped with its parent, and also with this one.
  ObjectId attached_to = 0;
  // The principal that owns it; 0 for the parent's owner.
  ObjectId owner = 0;
  // What system views show for a database, schema, principal or index, which SQL Server numbers
  // within the parent.
  int number = 0;
  // As datetime values, in local time.
  std::int64_t created = 0;
  std::int64_t modified = 0;

  template <typename T>
  const T* get() const {
    return std::get_if<T>(&body);
  }
  template <typename T>
  const T& as() const {
    return std::get<T>(body);
  }
  template <typename T>
  T& as() {
    return std::get<T>(body);
  }

  bool is(ModuleKind kind) const { return get<Module>() != nullptr && as<Module>().kind == kind; }
  bool temporary() const { return id < 0; }
  NameSpace name_space() const;
  // The type code of sys.objects, such as "U" or "PK"; empty for what is not listed there.
  std::string_view type_code() const;
};

}  // namespace kontor::catalog
