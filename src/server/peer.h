// One client, whatever its protocol: its stream, its session, and what stops its request.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "server/gatekeeper.h"
#include "session/session.h"

namespace kontor::jobs {
class Scheduler;
}  // namespace kontor::jobs

namespace kontor::server {

class Peer;

// The error that ends a session whose transaction has been idle for too long.
inline constexpr int idle_transaction = 140004;

// What every connection of a server works with.
struct Services {
  session::Warehouse& warehouse;
  const ServerOptions& options;
  const Certificate& certificate;
  Gatekeeper& gatekeeper;
  // Calls the function with each client that is connected.
  std::function<void(const std::function<void(Peer&)>&)> for_each_peer;
  jobs::Scheduler& scheduler;
};

class Peer {
 public:
  // The time in which the session works on a request.
  class Busy {
   public:
    // With a limit of 0, it may take any time.
    explicit Busy(Peer& peer, std::chrono::milliseconds limit = {});
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy();

   private:
    Peer& peer_;
  };

  Peer(Socket socket, const Services& shared);

  // For a client on the network, with the server's mounts and held to them.
  session::SessionOptions remote(session::SessionOptions options) const;
  void open_remote_session(session::SessionOptions options) {
    open_session(remote(std::move(options)));
  }
  void open_session(session::SessionOptions options);
  // Rolls back, and opens a new one as the last was opened.
  void reset_session();
  void close_session();
  session::Session& session() { return *session_; }

  // Waits for the next request. Throws for a transaction that stays idle for too long.
  void await_request(std::chrono::milliseconds own_limit = {});
  // Why the connection is being ended, if the server is ending it.
  std::optional<Error> farewell() const;
  bool has_timed_out() const { return has_timed_out_; }

  // The rest is for any thread.

  // Stops the request if anything asks for that. To be called every few moments.
  void watch(bool is_stopping);
  // These do nothing unless it has the session of that number.
  void cancel(int session_id, std::string_view key);
  void report_progress(int session_id, std::optional<files::LoadTotals>& totals);
  bool has_signed_in() const { return has_signed_in_; }

  const Services& services;
  Client client;
  Stream stream;
  // These two are set before the session opens. A frame that starts with this byte cancels the
  // request.
  std::optional<char> cancel_mark;
  // What another connection must show to cancel it.
  std::string cancel_key;

 private:
  session::SessionOptions options_;
  std::mutex mutex_;
  std::unique_ptr<session::Session> session_;
  // That of its first session, which is the one that the client knows.
  int announced_id_ = 0;
  bool is_busy_ = false;
  bool is_cancelled_ = false;
  std::optional<Clock::time_point> deadline_;
  std::atomic<bool> has_timed_out_ = false;
  std::atomic<bool> has_signed_in_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_killed_ = false;
};

}  // namespace kontor::server
