// One run of a job while it is under way: its log, its waits, and what stops it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "jobs/scheduler/definitions.h"
#include "jobs/scheduler/options.h"
#include "session/agent/history.h"
#include "session/session.h"

namespace kontor::jobs {

using session::agent::Cause;
using session::agent::JobRun;
using session::agent::Outcome;

// What all runs work with.
struct Surroundings {
  // In UTC ticks.
  std::int64_t now() const;

  session::Warehouse& warehouse;
  const SchedulerOptions options;
  session::agent::History history;
  const Zone zone = Zone::of_machine();
};

struct Verdict {
  Outcome outcome = Outcome::failed;
  std::string message;
};

class Execution {
 public:
  // Beyond them, errors have half as many again.
  static constexpr std::size_t max_log_bytes = 256 << 10;

  // One try at a step or a build. It is cancelled when the run is stopped, or its own time is up.
  class Attempt {
   public:
    Attempt(Execution& execution, std::optional<std::chrono::seconds> limit);
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;
    ~Attempt();

    // One of the job's owner, which is cancelled with the attempt. Throws if it cannot be opened.
    session::Session& open_session(const std::string& database);
    const Cancellation& cancellation() const { return cancellation_; }
    bool is_late() const { return is_late_; }

   private:
    friend class Execution;

    Execution& execution_;
    std::optional<std::int64_t> deadline_;
    std::atomic<bool> is_late_ = false;
    Cancellation cancellation_;
    std::unique_ptr<session::Session> session_;
  };

  // Records that it has begun.
  Execution(Surroundings& shared, std::shared_ptr<const Definition> defined, JobRun begun);

  session::SessionOptions session_options(const std::string& database) const;
  // Waits by the scheduler's clock. Returns false if the run is stopped meanwhile.
  bool pause(std::chrono::seconds time);

  // The rest is for any thread.

  void log(std::string_view text, bool is_error = false);
  // The first reason holds.
  void stop(Verdict reason);
  std::optional<Verdict> stopped() const;
  // Stops what is late, and cancels what has been stopped. To be called every few moments.
  void watch();
  bool waits_for_clock() const;

  Surroundings& surroundings;
  const std::shared_ptr<const Definition> definition;
  // The run's own thread keeps it up to date.
  JobRun run;

 private:
  const std::int64_t start_;
  const std::int64_t number_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Verdict> stopped_;
  std::optional<std::int64_t> wakes_at_;
  Attempt* attempt_ = nullptr;
  std::size_t logged_ = 0;
};

// As in 2024-02-29 13:30:00.
std::string time_text(std::int64_t ticks);

}  // namespace kontor::jobs
