// A session that outlives the connections that use it. It runs a script on a thread of its own, and
// keeps what that gives until the next one.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/thread.h"
#include "server/http/spool.h"
#include "server/stream.h"
#include "session/load_watcher.h"
#include "session/session.h"

namespace kontor::server::http {

enum class RunMode : std::uint8_t {
  script,
  // T-SQL in which nothing is taken for GO or another command of sqlcmd.
  batch,
  plan,
};

// For any thread.
class Tab final : public session::Output, public session::LoadWatcher {
 public:
  static constexpr std::size_t max_events = 10'000;
  static constexpr std::size_t max_further_errors = 1'000;
  static constexpr std::chrono::hours max_idle{1};

  // `kept` lasts as long as the tab.
  Tab(session::Warehouse& warehouse, session::SessionOptions options, ScratchSpace& space,
      std::shared_ptr<const void> kept = nullptr);

  // Throws if it is running.
  void start(std::string sql, RunMode mode);
  void cancel();
  // The API's Tab. While it runs, this first waits that long for an event from `after` on.
  Json report(std::size_t after, Clock::duration patience = {});
  std::shared_ptr<const Spool> results();

  void close();
  bool is_closed();
  // To be called every few moments. Returns false once it is closed and runs nothing.
  bool watch(Clock::duration idle_transaction_timeout);

  const std::string id = random_token();

 private:
  enum class State : std::uint8_t { idle, running, succeeded, failed, cancelled };

  void run(const std::string& sql, RunMode mode);
  bool run_batches(const std::string& sql);
  void note_load(const files::LoadProgress& progress);
  void add_event(Json event, bool is_error = false);

  void begin_result(std::span<const session::ResultColumn> columns) override;
  void rows(std::span<const Vector> columns, std::size_t count) override;
  void end_result() override { spool_->end(true); }
  void cut_result_short() override { spool_->end(false); }
  void row_count(std::int64_t count) override;
  void message(std::string_view text) override;
  void error(const Error& error) override;
  void request_ended(const files::LoadProgress& load) noexcept override;

  session::Warehouse& warehouse_;
  ScratchSpace& space_;
  std::shared_ptr<const void> kept_;
  const Language language_;
  session::Session session_;
  const session::Runtime* runtime_ = nullptr;

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::idle;
  std::atomic<bool> is_cancelled_ = false;
  bool is_closed_ = false;
  // As the last run has left them, since only that may ask the session.
  std::string database_;
  session::Standing standing_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point ended_ = started_;
  Clock::time_point used_ = started_;
  std::vector<Json> events_;
  std::shared_ptr<Spool> spool_;
  std::int64_t load_request_ = 0;
  files::LoadTotals load_;

  std::optional<DeepThread> thread_;
};

}  // namespace kontor::server::http
