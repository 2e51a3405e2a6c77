#include "cli/build_command.h"

#include <filesystem>

#include "cli/opening.h"
#include "cli/printer.h"
#include "server/local/client.h"

namespace kontor::cli {

bool build_project(jobs::BuildRequest request, const Options& options, Console& console,
                   Supervisor& supervisor) {
  request.folder = std::filesystem::absolute(request.folder);
  request.connections = options.connections;
  request.environment = jobs::own_environment();
  // The dialect and the variables are for the tasks.
  Options plain = options;
  plain.session.language = Language::tsql;
  plain.session.variables.clear();
  const OpenSession opened = open_session(plain, console, supervisor, session::Sharing());
  session::Connection& connection = *opened.connection;
  Printer printer(console, options.format, connection, nullptr);
  return supervisor.watch(connection, [&] {
    return opened.warehouse ? jobs::build(dynamic_cast<session::Session&>(connection),
                                          options.session, request, printer)
                            : server::local::build(connection, options.session, request, printer);
  });
}

}  // namespace kontor::cli
