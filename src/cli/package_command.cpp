#include "cli/package_command.h"

#include <filesystem>

#include "cli/printer.h"
#include "files/text_file.h"
#include "jobs/build/build.h"
#include "server/local/client.h"

namespace kontor::cli {
namespace {

// A package has no results.
class Lines final : public session::Output {
 public:
  Lines(std::string file, const std::function<void(std::string_view)>& show)
      : file_(std::move(file)), show_(show) {}

  void begin_result(Columns /*columns*/) override {}
  void rows(std::span<const Vector> /*columns*/, std::size_t /*count*/) override {}
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view text) override { show_(text); }
  void error(const Error& error) override { show_(error_line(error, file_)); }

 private:
  std::string file_;
  const std::function<void(std::string_view)>& show_;
};

}  // namespace

packages::Request request_for(const std::string& file, const Options& options) {
  packages::Request request{.file = file,
                            .package = options.package,
                            .values = options.session.variables,
                            .targets = options.connections,
                            .environment = jobs::own_environment()};
  if (!options.registry.empty()) request.registry = files::read_text_file(options.registry);
  return request;
}

packages::Exit run_package(OpenSession& opened, const packages::Request& request,
                           Supervisor& supervisor,
                           const std::function<void(std::string_view)>& show) {
  Lines lines(std::filesystem::path(request.file).filename(), show);
  session::Connection& connection = *opened.connection;
  packages::Exit exit = packages::Exit::cancelled;
  if (supervisor.stop() != Stop::none) return exit;
  supervisor.watch(connection, [&] {
    exit = opened.warehouse
               ? packages::run_package(dynamic_cast<session::Session&>(connection), request, lines)
               : server::local::run_package(connection, request, lines);
    return exit == packages::Exit::success;
  });
  return exit;
}

}  // namespace kontor::cli
