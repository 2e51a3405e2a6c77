#include "cli/backup_commands.h"

#include <cstdlib>

#include "cli/opening.h"
#include "cli/printer.h"
#include "session/backup.h"

namespace kontor::cli {
namespace {

std::string password() {
  const char* given = std::getenv("KONTOR_BACKUP_PASSWORD");
  return given != nullptr ? given : "";
}

}  // namespace

bool back_up(const std::string& folder, const Options& options, Console& console,
             Supervisor& supervisor) {
  require_warehouse(options);
  Options in_master = options;
  in_master.session.database = "master";
  const OpenSession opened = open_session(in_master, console, supervisor);
  Printer printer(console, Format::table, *opened.connection, nullptr);
  const bool succeeded = supervisor.watch(
      *opened.connection, [&] { return opened.connection->back_up(folder, password(), printer); });
  console.say(succeeded ? formatted("The backup is in '{}'.", folder) : "No backup was made.");
  return succeeded;
}

bool restore(const std::string& folder, const Options& options, Console& console) {
  session::restore(folder, options.warehouse, password());
  console.say(formatted("The warehouse is restored in '{}'.", options.warehouse));
  return true;
}

}  // namespace kontor::cli
