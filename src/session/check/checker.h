// Tells what in scripts Kontor cannot run, without running them and without their tables.
//
// It has no list of what is supported. Each piece of a script is handed to the code that would run
// it, in a scratch session, and what that code refuses is collected.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/temporary_folder.h"
#include "session/check/dry_connection.h"
#include "session/session.h"
#include "session/warehouse.h"
#include "syntax/tsql/script.h"

namespace kontor::session::check {

struct Problem {
  // What files are counted by, as in "the type xml".
  std::string feature;
  std::string message;
  // Another than the script's own for a problem in a file that it includes.
  std::string file;
  Position position;
  // If set, the name_key() of something that was taken to be SQL Server's own.
  std::string unless_defined;
};

struct Report {
  std::string file;
  // The first place of each feature.
  std::vector<Problem> problems;
  // Only those of Spark SQL and PostgreSQL are counted.
  int statements = 0;
  int refused_statements = 0;
};

class Scratch;

class Checker {
 public:
  // Makes its scratch warehouse in a temporary folder.
  explicit Checker(Engine engine = Engine::embedded);

  // A script that cannot be read has that as its problem. Needs a stack of 8 MB.
  void check(const std::string& path, const syntax::tsql::ScriptOptions& options);
  // The same for Spark SQL or PostgreSQL. Only the language and the variables of `options` are
  // used.
  void check(const std::string& path, const SessionOptions& options);
  // For files that are no scripts but hold SQL. Syntax errors count only in a batch that is
  // complete.
  std::vector<Problem> problems_in(std::string_view batch, bool is_complete);
  std::unique_ptr<Scratch> scratch();
  void add_report(const std::string& path, std::vector<Problem> problems);

  // One for each script, in their order. A script may use what any other defines.
  std::vector<Report> reports() const;

 private:
  Engine engine_;
  TemporaryFolder folder_;
  Warehouse warehouse_;
  std::vector<Report> reports_;
  std::set<std::string> defined_;
};

}  // namespace kontor::session::check
