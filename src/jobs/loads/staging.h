// Brings a source's rows into #source, and then into #rows, where they have the target's types.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/loads/loads.h"

namespace kontor::jobs {

using Names = std::vector<std::string>;

// The rows whose `column` is at least the value, or is NULL.
struct Bound {
  std::string column;
  session::TypedValue least;
};

// Returns the names of #source's columns.
Names stage_source(const LoadRun& run, const Source& source,
                   const std::optional<Bound>& bound = {});

// A statement that makes a table with these columns of another, and no identity among them.
std::string copy_of_columns(const Names& columns, const std::string& from, const std::string& into);

// Throws unless each of the names is among the columns. `what` is the setting that gives them.
void require_columns(const Names& columns, const Names& names, std::string_view what);

class Target {
 public:
  // Throws unless it is a table.
  Target(TaskSession& session, const TableName& given);

  // Makes an empty #rows with these of its columns, which it must have.
  void begin_rows(const Names& given);
  // The same, with the rows of #source. Throws if keys that differ there are the same to the
  // target.
  void take_source(const Names& given, const Names& key);
  // Throws if #rows has a key twice.
  void require_unique(const Names& key, std::string_view advice);

  // These are conditions on a row of the target, t, and one of #rows, s. NULL equals NULL.
  static std::string same_key(const Names& key);
  // Text differs in case and in trailing spaces too.
  std::string differs(const Names& among) const;
  static std::string assignments(const Names& among);
  Names columns_but(const Names& left_out) const;

  // Runs an INSERT of the columns, some of which may be an identity.
  std::int64_t insert(const Names& into, const std::string& query,
                      const std::vector<session::TypedValue>& parameters = {});
  // Adds the rows of #rows whose keys are new, and overwrites those that differ and meet
  // `condition`.
  std::int64_t upsert(const Names& key, const std::string& condition = "1 = 1");

  bool is_empty() { return session_.run("SELECT TOP (1) 1 FROM " + name).result_rows == 0; }
  const catalog::Table& table() const { return entry.as<catalog::Table>(); }

  // Quoted.
  const std::string name;
  const catalog::Entry entry;
  // Of its notes.
  const std::string note_prefix;
  // Those of #rows.
  Names columns;

 private:
  TaskSession& session_;
};

}  // namespace kontor::jobs
