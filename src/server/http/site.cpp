#include "server/http/site.h"

#include <algorithm>
#include <thread>

#include "server/http/visitor.h"
#include "session/sharing/commons.h"

namespace kontor::server::http {
namespace {

constexpr std::chrono::milliseconds tick{20};
constexpr int ticks_between_checks = 10;

}  // namespace

Site::Site(session::Warehouse& warehouse, const ServerOptions& options, int port)
    : warehouse_(warehouse), options_(options), port_(port), watcher_([this] { watch(); }) {}

Site::~Site() { stopping_.request(); }

std::string Site::cookie_name(bool is_encrypted) const {
  return formatted("{}kontor-{}", is_encrypted ? "__Host-" : "", port_);
}

std::string Site::add(const std::shared_ptr<Visitor>& visitor) {
  const std::scoped_lock lock(mutex_);
  std::vector<Visitor*> own;
  for (const auto& [key, other] : visitors_) {
    if (other->principal->id == visitor->principal->id && !other->has_ended())
      own.push_back(other.get());
  }
  if (own.size() >= max_sign_ins) std::ranges::min(own, {}, &Visitor::last_used)->end();
  std::string cookie = random_token();
  visitors_.emplace(digest_of(cookie), visitor);
  return cookie;
}

std::shared_ptr<Visitor> Site::find(std::string_view cookie) {
  const std::scoped_lock lock(mutex_);
  const auto found = visitors_.find(digest_of(cookie));
  return found != visitors_.end() && is_valid(*found->second) ? found->second : nullptr;
}

bool Site::is_valid(const Visitor& visitor) const {
  return warehouse_.commons().catalog.read(
      [&](const catalog::Catalog& committed) { return visitor.is_valid(committed); });
}

void Site::watch() {
  for (int ticks = 0;; ticks = (ticks + 1) % ticks_between_checks) {
    const bool is_stopping = stopping_.requested();
    std::unique_lock lock(mutex_);
    const auto visitors = visitors_;
    lock.unlock();
    if (is_stopping && visitors.empty()) return;
    for (const auto& [key, visitor] : visitors) {
      if (is_stopping || (ticks == 0 && !is_valid(*visitor))) visitor->end();
      if (visitor->watch(options_.idle_transaction_timeout)) continue;
      const std::scoped_lock erasing(mutex_);
      visitors_.erase(key);
    }
    std::this_thread::sleep_for(tick);
  }
}

}  // namespace kontor::server::http
