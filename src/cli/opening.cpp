#include "cli/opening.h"

#include <chrono>
#include <filesystem>
#include <thread>

#include "server/local/client.h"
#include "server/sockets.h"

namespace kontor::cli {
namespace {

// Tries again for as long as the warehouse is in use, and says for whom it waits.
void persist(Console& console, const Supervisor& supervisor, const std::function<void()>& attempt) {
  // The command before this one may only be closing.
  constexpr int silent_tries = 10;
  std::string said;
  for (int tries = 1;; ++tries) {
    try {
      return attempt();
    } catch (const Error& error) {
      if (error.number != errors::in_use) throw;
      if (tries > silent_tries && std::exchange(said, error.message) != error.message)
        console.say(said + " Waiting for it; Ctrl-C gives up.");
    }
    if (supervisor.stop() != Stop::none) throw Error(errors::cancelled, "Cancelled.");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

std::unique_ptr<session::Warehouse> open_unserved(const Options& options,
                                                  std::optional<session::Sharing> sharing,
                                                  std::string_view complaint, Console& console,
                                                  const Supervisor& supervisor) {
  std::unique_ptr<session::Warehouse> warehouse;
  persist(console, supervisor, [&] {
    if (server::connect_in(options.warehouse))
      throw Error(errors::storage, "The warehouse in '{}' {}.", options.warehouse, complaint);
    warehouse = std::make_unique<session::Warehouse>(options.warehouse, options.limits, sharing,
                                                     options.purpose);
  });
  return warehouse;
}

}  // namespace

void require_warehouse(const Options& options) {
  if (!std::filesystem::exists(std::filesystem::path(options.warehouse) /
                               session::Warehouse::format_file))
    throw Error(errors::storage, "There is no warehouse in '{}'. Name it with --warehouse.",
                options.warehouse);
}

OpenSession open_session(const Options& options, Console& console, const Supervisor& supervisor,
                         std::optional<session::Sharing> sharing) {
  OpenSession opened;
  persist(console, supervisor, [&] {
    opened.connection = server::local::connect(options.warehouse, options.session);
    if (opened.connection) return;
    opened.warehouse = std::make_unique<session::Warehouse>(options.warehouse, options.limits,
                                                            sharing, options.purpose);
    opened.connection = std::make_unique<session::Session>(*opened.warehouse, options.session);
  });
  if (!opened.warehouse && (options.limits.memory || options.limits.threads))
    console.say("The warehouse is served, so the server's --memory and --threads hold.");
  return opened;
}

std::unique_ptr<session::Warehouse> open_to_serve(const Options& options, session::Sharing sharing,
                                                  Console& console, const Supervisor& supervisor) {
  return open_unserved(options, sharing, "is served already", console, supervisor);
}

std::unique_ptr<session::Warehouse> open_alone(const Options& options, Console& console,
                                               const Supervisor& supervisor) {
  return open_unserved(options, std::nullopt, "is served. Stop its server first", console,
                       supervisor);
}

}  // namespace kontor::cli
