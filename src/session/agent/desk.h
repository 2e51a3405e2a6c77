// How sessions reach the scheduler, which lies in a layer above them and runs only in a server.
#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>

namespace kontor::session::agent {

class Dispatcher;

class Desk {
 public:
  // Null when the scheduler ends. Waits for the calls that are under way.
  void seat(Dispatcher* dispatcher) {
    const std::unique_lock lock(mutex_);
    dispatcher_ = dispatcher;
  }

  // Returns false if no scheduler runs.
  bool ask(const std::function<void(Dispatcher&)>& use) const {
    const std::shared_lock lock(mutex_);
    if (dispatcher_ != nullptr) use(*dispatcher_);
    return dispatcher_ != nullptr;
  }

 private:
  mutable std::shared_mutex mutex_;
  Dispatcher* dispatcher_ = nullptr;
};

}  // namespace kontor::session::agent
