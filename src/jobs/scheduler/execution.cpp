#include "jobs/scheduler/execution.h"

#include <filesystem>

#include "base/text.h"
#include "catalog/built_in.h"
#include "types/calendar.h"
#include "types/display.h"

namespace kontor::jobs {
namespace {

// In UTF-16 code units.
constexpr std::size_t longest_entry = 16'000;

JobRun recorded(session::agent::History& history, JobRun run) {
  history.begin(run);
  return run;
}

}  // namespace

std::int64_t Surroundings::now() const {
  return options.clock ? options.clock() : current_time().utc_ticks;
}

Execution::Attempt::Attempt(Execution& execution, std::optional<std::chrono::seconds> limit)
    : execution_(execution) {
  if (limit) deadline_ = execution_.surroundings.now() + limit->count() * ticks_per_second;
  const std::scoped_lock lock(execution_.mutex_);
  execution_.attempt_ = this;
}

Execution::Attempt::~Attempt() {
  const std::scoped_lock lock(execution_.mutex_);
  execution_.attempt_ = nullptr;
}

session::Session& Execution::Attempt::open_session(const std::string& database) {
  auto opened = std::make_unique<session::Session>(execution_.surroundings.warehouse,
                                                   execution_.session_options(database));
  const std::scoped_lock lock(execution_.mutex_);
  session_.swap(opened);
  return *session_;
}

Execution::Execution(Surroundings& shared, std::shared_ptr<const Definition> defined, JobRun begun)
    : surroundings(shared),
      definition(std::move(defined)),
      run(recorded(shared.history, std::move(begun))),
      start_(run.start),
      number_(run.number) {}

session::SessionOptions Execution::session_options(const std::string& database) const {
  // Many disable sa, and leave their jobs to it.
  session::SessionOptions options{
      .database = database,
      .login = definition->owner == catalog::administrator ? "" : definition->owner,
      .mounts = surroundings.options.mounts,
      .client = {.application = formatted("Kontor job {}", definition->name())}};
  if (!definition->is_trusted)
    options.mounts.barred_folder = std::filesystem::absolute(surroundings.warehouse.folder());
  return options;
}

bool Execution::pause(std::chrono::seconds time) {
  std::unique_lock lock(mutex_);
  wakes_at_ = surroundings.now() + time.count() * ticks_per_second;
  changed_.wait(lock, [&] { return stopped_ || surroundings.now() >= *wakes_at_; });
  wakes_at_.reset();
  return !stopped_;
}

void Execution::log(std::string_view text, bool is_error) {
  const std::string stamp = time_text(surroundings.zone.to_local(surroundings.now()));
  std::string line =
      formatted("{}  {}\n", stamp, utf16_prefix(trim_right(text, "\r\n"), longest_entry));
  {
    const std::scoped_lock lock(mutex_);
    if (logged_ > (is_error ? max_log_bytes + max_log_bytes / 2 : max_log_bytes)) return;
    const bool had_room = logged_ <= max_log_bytes;
    logged_ += line.size();
    if (had_room && logged_ > max_log_bytes)
      line += stamp + "  The log is full. Only errors follow.\n";
  }
  surroundings.history.add_to_log(number_, line);
}

void Execution::stop(Verdict reason) {
  const std::scoped_lock lock(mutex_);
  if (!stopped_) stopped_ = std::move(reason);
}

std::optional<Verdict> Execution::stopped() const {
  const std::scoped_lock lock(mutex_);
  return stopped_;
}

void Execution::watch() {
  const std::int64_t now = surroundings.now();
  const int limit = definition->job().timeout_seconds;
  if (limit > 0 && now >= start_ + limit * ticks_per_second)
    stop({Outcome::failed, formatted("It has not ended within its {} seconds.", limit)});
  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
  if (attempt_ == nullptr) return;
  session::Session* session = attempt_->session_.get();
  if (attempt_->deadline_ && now >= *attempt_->deadline_) attempt_->is_late_ = true;
  if (stopped_ || attempt_->is_late_ ||
      (session != nullptr && (session->is_killed() || session->has_killed_request())))
    attempt_->cancellation_.request();
  if (session != nullptr && attempt_->cancellation_.requested()) session->cancel();
}

bool Execution::waits_for_clock() const {
  const std::scoped_lock lock(mutex_);
  return !stopped_ && wakes_at_ && surroundings.now() < *wakes_at_;
}

std::string time_text(std::int64_t ticks) {
  return display(ticks - ticks % ticks_per_second, Type::scaled(TypeId::datetime2, 0));
}

}  // namespace kontor::jobs
