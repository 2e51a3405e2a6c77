#include "server/http/tab.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "base/text.h"
#include "server/http/dialects.h"
#include "server/http/message.h"
#include "session/runtime.h"
#include "syntax/tsql/script.h"

namespace kontor::server::http {

Tab::Tab(session::Warehouse& warehouse, session::SessionOptions options, ScratchSpace& space,
         std::shared_ptr<const void> kept)
    : warehouse_(warehouse),
      space_(space),
      kept_(std::move(kept)),
      language_(options.language),
      session_(warehouse, std::move(options)),
      database_(session_.database()),
      spool_(std::make_shared<Spool>(space, warehouse.folder())) {
  session_.work(*this, [&](session::Runtime& runtime) { runtime_ = &runtime; });
}

void Tab::start(std::string sql, RunMode mode) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) throw no_such("tab");
  if (state_ == State::running) throw refusal(Status::conflict, "The tab is still running.");
  thread_.reset();
  is_cancelled_ = false;
  events_.clear();
  load_request_ = 0;
  spool_ = std::make_shared<Spool>(space_, warehouse_.folder());
  thread_.emplace([this, mode, text = std::move(sql)] { run(text, mode); });
  state_ = State::running;
  started_ = used_ = Clock::now();
}

void Tab::run(const std::string& sql, RunMode mode) {
  bool has_succeeded = false;
  try {
    if (mode == RunMode::plan) {
      require_one_statement(sql, language_);
      // On a line before the first, so that errors have their places in the user's text.
      has_succeeded = session_.run("EXPLAIN\n" + sql, *this, 0);
    } else {
      has_succeeded = mode == RunMode::script && language_ == Language::tsql
                          ? run_batches(sql)
                          : session_.run(sql, *this, 1);
    }
  } catch (const std::exception& failure) {
    error(as_error(failure));
  }
  const std::scoped_lock lock(mutex_);
  database_ = session_.database();
  standing_ = session_.standing();
  state_ = has_succeeded ? State::succeeded : is_cancelled_ ? State::cancelled : State::failed;
  ended_ = used_ = Clock::now();
  changed_.notify_all();
}

// As in SSMS, a batch runs even if the one before has failed.
bool Tab::run_batches(const std::string& sql) {
  syntax::tsql::ScriptReader reader({"", sql});
  bool has_succeeded = true;
  while (const std::optional<syntax::tsql::Batch> batch = reader.next()) {
    for (int i = 0; i < batch->count; ++i) {
      if (is_cancelled_) return false;
      if (session_.run(batch->text, *this, batch->first_line)) continue;
      if (batch->on_error == syntax::tsql::OnError::exit) return false;
      has_succeeded = false;
    }
  }
  return has_succeeded;
}

// With the mutex held.
void Tab::note_load(const files::LoadProgress& progress) {
  const files::LoadTotals totals = progress.totals();
  if (totals.files == 0 || progress.request == 0) return;
  load_request_ = progress.request;
  load_ = totals;
}

void Tab::request_ended(const files::LoadProgress& load) noexcept {
  const std::scoped_lock lock(mutex_);
  note_load(load);
}

void Tab::add_event(Json event, bool is_error) {
  const std::scoped_lock lock(mutex_);
  if (events_.size() == max_events)
    events_.push_back(Json::object(
        {{"kind", "message"}, {"text", "There are too many messages. Only errors follow."}}));
  if (events_.size() < max_events + (is_error ? max_further_errors : 0))
    events_.push_back(std::move(event));
  changed_.notify_all();
}

void Tab::begin_result(std::span<const session::ResultColumn> columns) {
  if (const std::optional<std::size_t> index = spool_->begin(columns))
    return add_event(Json::object({{"kind", "result"}, {"index", *index}}));
  message(formatted("A result is left out, since a run keeps only {}.", Spool::max_results));
}

void Tab::rows(std::span<const Vector> columns, std::size_t count) { spool_->add(columns, count); }

void Tab::row_count(std::int64_t count) {
  add_event(Json::object({{"kind", "count"}, {"rows", count}}));
}

void Tab::message(std::string_view text) {
  add_event(Json::object({{"kind", "message"}, {"text", shortened(text)}}));
}

void Tab::error(const Error& error) {
  if (error.number == errors::cancelled) is_cancelled_ = true;
  add_event(problem(error).with({{"kind", "error"}}), true);
}

void Tab::cancel() {
  const std::scoped_lock lock(mutex_);
  is_cancelled_ = true;
}

Json Tab::report(std::size_t after, Clock::duration patience) {
  constexpr std::array states{"idle", "running", "succeeded", "failed", "cancelled"};
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience,
                    [&] { return state_ != State::running || events_.size() > after; });
  used_ = Clock::now();
  note_load(*runtime_->progress());
  const auto elapsed = (state_ == State::running ? used_ : ended_) - started_;
  const Json results = Json::array(spool_->results(), [](const Spool::Result& result) {
    return Json::object({{"columns", describe(result.columns)},
                         {"rowCount", result.rows},
                         {"complete", result.is_complete},
                         {"truncated", result.is_truncated}});
  });
  const Json load = Json::object({{"request", load_request_},
                                  {"bytes", load_.length},
                                  {"bytesRead", load_.bytes_read},
                                  {"rowsLoaded", load_.rows_loaded},
                                  {"rowsRejected", load_.rows_rejected}});
  return Json::object(
      {{"id", id},
       {"dialect", dialect_name(language_)},
       {"database", database_},
       {"inTransaction", standing_.in_transaction},
       {"status", states.at(static_cast<std::size_t>(state_))},
       {"elapsedMs", std::chrono::duration_cast<std::chrono::milliseconds>(elapsed).count()},
       {"events",
        Json::array(std::span(events_).subspan(std::min(after, events_.size())), std::identity())},
       {"next", events_.size()},
       {"results", results},
       {"load", load_request_ != 0 ? load : Json()}});
}

std::shared_ptr<const Spool> Tab::results() {
  const std::scoped_lock lock(mutex_);
  used_ = Clock::now();
  return spool_;
}

void Tab::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
}

bool Tab::is_closed() {
  const std::scoped_lock lock(mutex_);
  return is_closed_;
}

bool Tab::watch(Clock::duration idle_transaction_timeout) {
  const std::scoped_lock lock(mutex_);
  if (session_.is_killed()) is_closed_ = true;
  if (state_ == State::running) {
    if (is_closed_ || session_.has_killed_request()) is_cancelled_ = true;
    if (is_cancelled_) session_.cancel();
    return true;
  }
  const Clock::time_point now = Clock::now();
  if (now > used_ + max_idle ||
      (standing_.holds_anything && now > ended_ + idle_transaction_timeout))
    is_closed_ = true;
  return !is_closed_;
}

}  // namespace kontor::server::http
