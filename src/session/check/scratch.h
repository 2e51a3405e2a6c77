// The session in which one script's pieces are handed to the real code. It has a catalog of its
// own, but it stores no row, reads no file and enters no procedure, function or trigger. Of all the
// errors that occur it keeps those that no table and no data could prevent.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "session/check/dry_connection.h"
#include "session/runtime.h"

namespace kontor::session::check {

// The name of an object of each kind in the default database, and of a column of each table that
// only stands in for a missing one.
inline constexpr const char* stand_in = "kontor_stand_in";
// The table, which also has an index of that name and the column `other_stand_in`.
syntax::Name stand_in_table();
inline constexpr const char* other_stand_in = "kontor_other";
syntax::ExpressionPtr column_named(std::string name);
// SELECT kontor_stand_in FROM kontor_stand_in
syntax::Query stand_in_query();

// Makes those objects, in a new warehouse.
void add_stand_ins(Warehouse& warehouse);

struct Finding {
  Error error;
  // If set, the finding is void where the scripts themselves define something of this name.
  std::string unless_defined;
};

class Scratch {
 public:
  using Work = std::function<void()>;

  Scratch(Warehouse& warehouse, Engine engine, SessionOptions options = {});

  // Runs `work` as one statement, and returns whether it succeeded.
  bool attempt(const Work& work);
  // The same in the default database, and then undoes it.
  bool trial(const Work& work);
  // For a statement that is only bound: these throw what the engine would refuse.
  void offer(const plan::Query& query);
  void offer(const plan::Write& write);
  void report(Error error, std::string unless_defined = {});
  // For the name of something that was not found: reports it if SQL Server would have supplied it.
  void report_if_built_in(std::string_view kind, const syntax::Name& name);

  // These make what is missing.
  void provide_database(const std::string& name);
  void provide_schema(const syntax::Name& object);
  // Of type int, which converts to most others. A table that the script made is left as it is.
  void provide_columns(const syntax::Name& table, const std::vector<std::string>& columns);
  // Removes the table or view of this name, so that the script can make it.
  void make_room(const syntax::Name& name);

  Runtime runtime;
  std::vector<Finding> findings;
  // Where findings without a place of their own are reported.
  Position place;
  // Inside dynamic SQL, all are reported there.
  int dynamic_depth = 0;
  // Cleared while parts of a statement are left out or guessed, which can make it a syntax error.
  bool is_complete = true;

 private:
  class Silence final : public Output {
    void begin_result(std::span<const ResultColumn> /*columns*/) override {}
    void rows(std::span<const Vector> /*columns*/, std::size_t /*count*/) override {}
    void end_result() override {}
    void row_count(std::int64_t /*count*/) override {}
    void message(std::string_view /*text*/) override {}
    void error(const Error& /*error*/) override {}
  };

  Silence silence_;
};

}  // namespace kontor::session::check
