#include <filesystem>
#include <thread>

#include "base/temporary_folder.h"
#include "runner/recorder.h"
#include "runner/wire_clients.h"
#include "server/local/client.h"
#include "server/server.h"
#include "session/security/cryptography.h"
#include "session/security/scram.h"
#include "session/sharing/commons.h"

namespace kontor::testing {
namespace {

constexpr const char* password = "Every login has this 1";

// The files connect without passwords, and change the real ones.
session::security::Proofs same_for_all(session::Warehouse& /*warehouse*/, std::string_view /*name*/,
                                       std::string_view /*database*/) {
  static const session::security::Proofs proofs{
      session::security::hash_password(password),
      session::security::ScramVerifier::of(password).text()};
  return proofs;
}

class Served final : public Server {
 public:
  Served() {
    std::filesystem::create_directory(data_folder());
    restart();
  }

  std::unique_ptr<Connection> connect(const std::string& login, const std::string& database,
                                      Language language) override {
    // libpq does not wait for the server to close its session.
    while (!warehouse_->commons().roster.all().empty())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::string name = login.empty() ? "sa" : login;
    if (language == Language::tsql)
      return connect_over_tds({server_->tds_port(), name, password, database});
    if (language == Language::postgres)
      return connect_over_postgres({server_->pg_port(), name, password, database});
    return recorded(server::local::connect(
        warehouse_->folder(), {.database = database, .login = login, .language = language}));
  }

  void restart() override {
    server_.reset();
    warehouse_.emplace(scratch_.path + "/warehouse", engine::Limits{}, session::Sharing{});
    server::ServerOptions options{
        .tds_port = 0, .pg_port = 0, .http_port = 0, .proofs = same_for_all};
    for (const std::string_view prefix : mounted_prefixes)
      options.mounts.add(prefix, data_folder());
    server_.emplace(*warehouse_, std::move(options));
  }
  std::string data_folder() const override { return scratch_.path + "/data"; }

 private:
  TemporaryFolder scratch_;
  std::optional<session::Warehouse> warehouse_;
  std::optional<server::Server> server_;
};

}  // namespace

std::unique_ptr<Server> start_served() { return std::make_unique<Served>(); }

}  // namespace kontor::testing
