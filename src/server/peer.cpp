#include "server/peer.h"

#include <filesystem>

#include <openssl/crypto.h>

namespace kontor::server {
namespace {

constexpr std::chrono::seconds login_timeout{30};

Error fatal(Error error) {
  error.severity = 21;
  return error;
}

}  // namespace

Peer::Busy::Busy(Peer& peer, std::chrono::milliseconds limit) : peer_(peer) {
  const std::scoped_lock lock(peer_.mutex_);
  peer_.is_busy_ = true;
  peer_.is_cancelled_ = peer_.has_timed_out_ = false;
  peer_.deadline_ = limit.count() > 0 ? std::optional(Clock::now() + limit) : std::nullopt;
}

Peer::Busy::~Busy() {
  const std::scoped_lock lock(peer_.mutex_);
  peer_.is_busy_ = false;
}

Peer::Peer(Socket socket, const Services& shared)
    : services(shared), client{.address = socket.peer_address()}, stream(std::move(socket)) {
  stream.patience = services.options.stall_timeout;
  stream.deadline = Clock::now() + std::min(login_timeout, services.options.stall_timeout);
}

session::SessionOptions Peer::remote(session::SessionOptions options) const {
  // The empty name would be the administrator's.
  if (options.login.empty()) throw Error(errors::login_failed, "Login failed for user ''.");
  options.mounts = services.options.mounts;
  options.mounts.barred_folder = std::filesystem::absolute(services.warehouse.folder());
  options.client = client;
  return options;
}

void Peer::open_session(session::SessionOptions options) {
  options_ = std::move(options);
  reset_session();
  stream.deadline.reset();
  has_signed_in_ = true;
}

void Peer::reset_session() {
  close_session();
  auto opened = std::make_unique<session::Session>(services.warehouse, options_);
  const std::scoped_lock lock(mutex_);
  session_ = std::move(opened);
  if (announced_id_ == 0) announced_id_ = session_->id();
}

void Peer::close_session() {
  std::unique_ptr<session::Session> closing;
  const std::scoped_lock lock(mutex_);
  closing = std::move(session_);
}

void Peer::await_request(std::chrono::milliseconds own_limit) {
  std::optional<Clock::duration> limit;
  if (session_->standing().holds_anything) limit = services.options.idle_transaction_timeout;
  if (own_limit.count() > 0 && session_->in_transaction())
    limit = std::min<Clock::duration>(own_limit, limit.value_or(own_limit));
  if (stream.await(limit)) return;
  throw fatal(
      {idle_transaction,
       "The session is ended and rolled back, because its transaction was idle for {} seconds.",
       std::chrono::duration<double>(*limit).count()});
}

std::optional<Error> Peer::farewell() const {
  if (is_stopping_)
    return fatal({6005, "The server is stopping. What was not committed is rolled back."});
  if (is_killed_)
    return fatal({596,
                  "The session has been killed, or its database paused. What was not committed is "
                  "rolled back."});
  return std::nullopt;
}

void Peer::watch(bool is_stopping) {
  const std::scoped_lock lock(mutex_);
  if (is_stopping) is_stopping_ = true;
  if (session_ && session_->is_killed()) is_killed_ = true;
  if (is_stopping_ || is_killed_) stream.interrupt();
  if (!is_busy_ || !session_) return;
  const std::optional<char> next = stream.look_ahead();
  if (deadline_ && Clock::now() > *deadline_) has_timed_out_ = true;
  is_cancelled_ = is_cancelled_ || has_timed_out_ || stream.is_broken() ||
                  (next && next == cancel_mark) || session_->has_killed_request();
  if (is_cancelled_) session_->cancel();
}

void Peer::cancel(int session_id, std::string_view key) {
  const std::scoped_lock lock(mutex_);
  if (session_ && is_busy_ && !key.empty() && key.size() == cancel_key.size() &&
      announced_id_ == session_id && CRYPTO_memcmp(key.data(), cancel_key.data(), key.size()) == 0)
    is_cancelled_ = true;
}

void Peer::report_progress(int session_id, std::optional<files::LoadTotals>& totals) {
  const std::scoped_lock lock(mutex_);
  if (session_ && announced_id_ == session_id) totals = session_->progress();
}

}  // namespace kontor::server
