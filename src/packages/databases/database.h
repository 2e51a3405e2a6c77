// What a connection manager of a database leads to: a database of this warehouse or, only if
// --connection says so, one outside.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "packages/task.h"

namespace kontor::packages {

struct SqlParameter {
  // With its @; empty for the next ?.
  std::string name;
  Datum datum;
  bool is_output = false;
  // What the database is told that it is, if not what sql_type_of() gives.
  std::optional<Type> declared;
};

// Takes the results of a statement, as they come.
struct ResultSink {
  // Returns whether it wants this result's rows.
  std::function<bool(std::vector<std::string> names, std::vector<DataType> types)> begin;
  std::function<void(Row row)> row;
  // Optional. After each result that has come whole, wanted or not.
  std::function<void()> end;
  // Optional. Takes PRINT and its like.
  std::function<void(std::string_view text)> message;
  // Optional. Takes the count of each statement that changes rows and gives no result.
  std::function<void(std::int64_t rows)> changed;
};

class Database {
 public:
  virtual ~Database() = default;

  // Its id in the warehouse's catalog; empty for one outside.
  virtual std::optional<catalog::ObjectId> in_warehouse() const = 0;

  // Runs a batch, and throws its first error. Output parameters get their values. In the warehouse
  // it is part of the session's open transaction, if there is one.
  virtual void execute(const std::string& sql, std::span<SqlParameter> parameters,
                       const ResultSink& sink = {}) = 0;
  // In the warehouse, gives the session this connection's database, settings and #tables while
  // `work` runs. For one outside, it only runs it.
  virtual void enter(const std::function<void()>& work) { work(); }
  // Only for one outside. `table` is as the package quotes it, and `columns` are bare names. All
  // the rows of one call are stored, or none.
  virtual void insert(const std::string& table, std::span<const std::string> columns,
                      std::span<const DataType> types, std::span<const Row> rows) = 0;
};

struct Survey;

// One for each run of a package, with those that it calls.
class Databases {
 public:
  explicit Databases(session::Runtime& runtime);
  ~Databases();

  // In a rehearsal: throws if the connection could never be opened, and needs no database. Returns
  // whether it would run T-SQL in the warehouse.
  bool rehearse(const Connection& connection);
  // A fresh connection each time, unless RetainSameConnection is set. A transaction that is open
  // when it closes is rolled back.
  std::shared_ptr<Database> open(const Connection& connection);

  // In a rehearsal: notes that the connection leads outside, to a database or any other server.
  void rehearse_outside(const Connection& connection);
  // Between a rehearsal and a real run: throws if a connection that was rehearsed needs a
  // --connection and has none. That is the caller's fault and not the package's.
  void require_targets() const;
  // Takes the name as a spelling of the local machine, such as that of the package's author.
  void add_local_name(std::string_view computer);
  // In a rehearsal: adds a statement on the connection that was last rehearsed to the survey.
  void note(std::string sql);

  // Null unless one is being made.
  Survey* survey = nullptr;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Whether it is a workbook: EXCEL, or OLEDB with Jet or ACE. If so, gives its path, and whether its
// sheets have a header.
struct Workbook {
  std::string path;
  bool has_header = true;
};
std::optional<Workbook> workbook_of(const Connection& connection);

// With `marker(n)` in place of its nth ?, from 0. Those in strings, names and comments stay.
std::string with_markers(std::string_view sql,
                         const std::function<std::string(std::size_t)>& marker);

}  // namespace kontor::packages
