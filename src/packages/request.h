// Running a package: what the command line, or a schedule, asks for.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace kontor::session {
class Output;
class Session;
namespace check {
class Checker;
}  // namespace check
}  // namespace kontor::session

namespace kontor::packages {

struct Request {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  // A .dtsx, an .ispac or a .dtproj. A relative path starts at the session's working folder.
  std::string file;
  // Which one of a project's; empty for its only entry point.
  std::string package;
  // --set: parameters, variables and properties. They win over configurations.
  Pairs values;
  // --connection: where connection managers lead.
  Pairs targets;
  // Whether those two may name what the package does not have, since they are for other files too.
  bool shares_names = false;
  // Those that it must have even so.
  std::vector<std::string> own_names;
  // What configurations read.
  Pairs environment;
  std::string registry;

  // dtexec's /Set, /Connection and /ConfigFile in their order, each as a property's path and its
  // value. A file has no path. The package's own configurations win over them.
  Pairs settings;
  // The kind of each further log provider, and what it writes to.
  Pairs loggers;
  // Properties of the package that must have these values.
  Pairs expected;
  std::string checkpoint_file;
  // The letters of dtexec's /Reporting.
  std::string reporting = "EWIP";
  bool only_rehearses = false;
  bool warnings_are_errors = false;
};

// dtexec's codes.
enum class Exit : std::uint8_t {
  success = 0,
  failure = 1,
  cancelled = 3,
  not_found = 4,
  not_loadable = 5,
  wrong_call = 6,
};

// Rehearses it, runs it and records the run. What happens goes to the output as messages and
// errors.
Exit run_package(session::Session& session, const Request& request, session::Output& output);

// What a package would do, as far as its present values show.
struct Survey {
  // The T-SQL for the warehouse, each with its database, which is empty for the session's. A
  // destination is an INSERT.
  Request::Pairs statements;
  // The files of the packages that it calls.
  std::vector<std::string> children;
  // Whether it may change anything but the warehouse.
  bool acts_outside = false;
};

// Only rehearses. Throws if the package cannot be read.
Survey survey_package(session::Session& session, const Request& request, session::Output& output);

// Throws unless the file can be read, and holds the package.
void require_readable(const Request& request);

// Adds one report, of all the packages that the file stands for. Only rehearses.
void check_package(session::check::Checker& checker, const Request& request);

}  // namespace kontor::packages
