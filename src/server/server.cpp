#include "server/server.h"

#include <algorithm>
#include <list>
#include <thread>

#include <poll.h>

#include "base/thread.h"
#include "jobs/scheduler/scheduler.h"
#include "server/http/connection.h"
#include "server/local/connection.h"
#include "server/peer.h"
#include "server/postgres/connection.h"
#include "server/tds/connection.h"
#include "session/upkeep.h"

namespace kontor::server {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds tick = 20ms;
// The engine's log is moved into its file once it is this long.
constexpr std::uint64_t longest_log = 64 << 20;
// From one address. More would let it take all the connections without a password.
constexpr int max_strangers = 256;

ServerOptions with_certificate(const std::string& folder, ServerOptions options) {
  if (!options.certificate_file.empty()) return options;
  options.certificate_file = folder + "/server.crt";
  options.key_file = folder + "/server.key";
  Certificate::provide(options.certificate_file, options.key_file, options.listen);
  return options;
}

jobs::SchedulerOptions for_scheduler(const ServerOptions& options) {
  jobs::SchedulerOptions scheduler = options.scheduler;
  scheduler.mounts = options.mounts;
  scheduler.log = options.log;
  return scheduler;
}

}  // namespace

class Server::Work {
 public:
  Work(session::Warehouse& warehouse, ServerOptions given)
      : options(with_certificate(warehouse.folder(), std::move(given))),
        doors{{{listen_on(options.listen, options.tds_port), tds::serve},
               {listen_on(options.listen, options.pg_port), postgres::serve},
               {listen_on(options.listen, options.http_port),
                [this](Peer& peer) { http::serve(peer, site_); }},
               {listen_in(warehouse.folder()), local::serve}}},
        certificate_(options.certificate_file, options.key_file),
        gatekeeper_(warehouse, options),
        scheduler_(warehouse, for_scheduler(options)),
        services_{warehouse,
                  options,
                  certificate_,
                  gatekeeper_,
                  [this](const auto& visit) { for_each_peer(visit); },
                  scheduler_},
        site_(warehouse, options, doors[2].listener.port()),
        upkeep_([this] { keep_up(); }),
        doorman_([this] { attend(); }) {}
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work() {
    stop_listening_in(services_.warehouse.folder());
    stopping_.request();
  }

  struct Door {
    Socket listener;
    std::function<void(Peer&)> serve;
  };

  const ServerOptions options;
  const std::array<Door, 4> doors;

 private:
  struct Visit {
    Visit(Socket socket, const Services& services)
        : address(socket.peer_address()), peer(std::move(socket), services) {}

    const std::string address;
    Peer peer;
    std::atomic<bool> is_over = false;
    std::optional<DeepThread> thread;
  };

  void for_each_peer(const std::function<void(Peer&)>& use) {
    const std::scoped_lock lock(mutex_);
    for (Visit& visit : visits_) use(visit.peer);
  }

  void attend() {
    std::array<pollfd, 4> waiting{};
    Clock::time_point next_round = Clock::now();
    while (!stopping_.requested() || !visits_.empty()) {
      for (std::size_t i = 0; i < doors.size(); ++i)
        waiting[i] = {doors[i].listener.descriptor(), POLLIN, 0};
      poll(waiting.data(), stopping_.requested() ? 0 : waiting.size(),
           static_cast<int>(tick.count()));
      for (std::size_t i = 0; i < doors.size(); ++i) {
        if (waiting[i].revents != 0) let_in(doors[i]);
      }
      if (Clock::now() < next_round) continue;
      next_round = Clock::now() + tick / 2;
      const std::scoped_lock lock(mutex_);
      visits_.remove_if([](const Visit& visit) { return visit.is_over.load(); });
      for (Visit& visit : visits_) visit.peer.watch(stopping_.requested());
    }
  }

  // The owner's own commands always get in.
  bool has_room_for(const std::string& address) const {
    const auto is_stranger = [&](const Visit& visit) {
      return visit.address == address && !visit.peer.has_signed_in();
    };
    return address.empty() || (std::ssize(visits_) < options.max_connections &&
                               std::ranges::count_if(visits_, is_stranger) < max_strangers);
  }

  void let_in(const Door& door) {
    std::optional<Socket> socket = accept_from(door.listener);
    // Out of descriptors, the listener would stay ready for ever.
    if (!socket) return std::this_thread::sleep_for(tick);
    const std::scoped_lock lock(mutex_);
    if (const std::string address = socket->peer_address(); !has_room_for(address))
      return options.log(
          formatted("{}: refused, because there are too many connections.", address));
    Visit& visit = visits_.emplace_back(*std::move(socket), services_);
    try {
      visit.thread.emplace([this, &visit, &door] {
        reporting(visit.address, [&] { door.serve(visit.peer); });
        visit.peer.close_session();
        // Closing with unread bytes would reset the connection, and the client would lose the
        // reason.
        visit.peer.stream.end();
        visit.is_over = true;
      });
    } catch (const std::system_error& error) {
      options.log(error.what());
      visit.is_over = true;
    }
  }

  void reporting(const std::string& who, const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      if (error.number != errors::cancelled)
        options.log(formatted("{}: error {}: {}", who.empty() ? "local" : who, error.number,
                              error.message));
    } catch (const std::exception& fault) {
      options.log(formatted("{}: {}", who, fault.what()));
    }
  }

  void keep_up() {
    session::Warehouse& warehouse = services_.warehouse;
    Clock::time_point next_checkpoint = Clock::now();
    Clock::time_point next_retention = Clock::now() + 1h;
    while (!stopping_.requested()) {
      std::this_thread::sleep_for(100ms);
      reporting("upkeep", [&] {
        session::free_paused_memory(warehouse);
        if (Clock::now() >= next_checkpoint && warehouse.engine().log_bytes() > longest_log) {
          // A long load is in the way for minutes, so writers are not held back for it again at
          // once.
          next_checkpoint = Clock::now() + 30s;
          if (session::force_checkpoint(warehouse, 3s, stopping_)) next_checkpoint = Clock::now();
        }
        if (Clock::now() < next_retention) return;
        next_retention = Clock::now() + 1h;
        session::Session(warehouse, {.database = "master", .mounts = options.mounts})
            .delete_expired();
      });
    }
  }

  Certificate certificate_;
  Gatekeeper gatekeeper_;
  jobs::Scheduler scheduler_;
  Services services_;
  http::Site site_;
  Cancellation stopping_;
  std::mutex mutex_;
  // Only the doorman changes the list.
  std::list<Visit> visits_;
  DeepThread upkeep_;
  DeepThread doorman_;
};

Server::Server(session::Warehouse& warehouse, ServerOptions options)
    : work_(std::make_unique<Work>(warehouse, std::move(options))) {}

Server::~Server() = default;

int Server::tds_port() const { return work_->doors[0].listener.port(); }

int Server::pg_port() const { return work_->doors[1].listener.port(); }

int Server::http_port() const { return work_->doors[2].listener.port(); }

const std::string& Server::certificate_file() const { return work_->options.certificate_file; }

}  // namespace kontor::server
