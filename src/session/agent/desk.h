// How sessions reach the scheduler, which lies in a layer above them and runs only in a server.
#pragma once

#include <functional>
#include <mutex>
#include <shared_mutex>
#include <string>

namespace kontor::session::agent {

// Whoever calls has checked the rights. Jobs go by their uid, and must have been committed.
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;

  // At that step, or for 0 at the job's own first. Throws if the job is running.
  virtual void start(const std::string& job, int step, const std::string& login) = 0;
  // Throws unless it is running.
  virtual void stop(const std::string& job, const std::string& login) = 0;
};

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
