#include "jobs/build/task_run.h"

#include <algorithm>
#include <thread>

#include "base/failure.h"
#include "base/text.h"
#include "jobs/checks/checks.h"
#include "jobs/errors.h"
#include "jobs/loads/loads.h"
#include "session/enclosing_transaction.h"
#include "types/calendar.h"

namespace kontor::jobs {
namespace {

using State = Record::State;

// A task that meets another session's writes starts again so often, beyond its own retries.
constexpr int max_conflicts = 10;

std::uint64_t commits_of(session::Session& session) {
  std::uint64_t commits = 0;
  TaskLog unused;
  session.work(unused, [&](session::Runtime& runtime) { commits = runtime.transaction.commits(); });
  return commits;
}

}  // namespace

void TaskRunner::watch(bool is_cancelled) {
  const std::scoped_lock lock(mutex_);
  if (is_cancelled ||
      (session_ != nullptr && (session_->is_killed() || session_->has_killed_request())))
    is_cancelled_ = true;
  if (deadline_ && Clock::now() > *deadline_) has_timed_out_ = true;
  if (!is_cancelled_ && !has_timed_out_) return;
  stop_.request();
  if (session_ != nullptr) session_->cancel();
}

bool TaskRunner::pause(std::chrono::seconds time) {
  for (const Clock::time_point end = Clock::now() + time; !is_cancelled_ && Clock::now() < end;)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return !is_cancelled_;
}

void TaskRunner::run() {
  const std::string prefix = formatted("{} {}: ", date_, task_.name);
  for (int retries = 0, conflicts = 0;;) {
    result = {.project = site_.setup.project.name,
              .task = task_.name,
              .date = date_,
              .login = site_.login,
              .start = current_time().utc_ticks};
    site_.history.begin(result);
    TaskLog log;
    if (task_.kind != TaskKind::package)
      log.echo = [&](std::string_view line) { site_.say(prefix + std::string(line)); };
    const bool may_repeat = attempt(log);
    if (error && !log.first_error) log.error(*error);
    result.status = !error          ? TaskStatus::succeeded
                    : is_cancelled_ ? TaskStatus::cancelled
                                    : TaskStatus::failed;
    result.end = current_time().utc_ticks;
    result.error = error ? error->message : "";
    site_.history.end(result, log.text);
    if (result.status != TaskStatus::failed || !may_repeat) return;
    const bool is_conflict =
        error->number == errors::update_conflict || error->number == errors::deadlock;
    if (is_conflict && conflicts++ < max_conflicts) continue;
    if (retries++ == task_.retries) return;
    site_.say(formatted("{}{}\nIt is tried again in {} s.", prefix, error->message,
                        task_.retry_delay.count()));
    if (!pause(task_.retry_delay)) return;
  }
}

bool TaskRunner::attempt(TaskLog& log) {
  {
    const std::scoped_lock lock(mutex_);
    has_timed_out_ = false;
    stop_.reset();
    if (task_.timeout) deadline_ = Clock::now() + *task_.timeout;
  }
  const Standing before = standing;
  bool is_checking = false;
  error = thrown_by([&] {
    const Parameters parameters = site_.setup.parameters_for(task_, assignment.time);
    if (assignment.action != Action::check) {
      if (std::optional<Error> finding = run_checks(node_.prior_checks, parameters, log))
        throw Error(*finding);
      // What it commits by itself must not be taken for nothing if the process dies.
      if (node_.runs_as_written) store(after(State::begun, assignment.action != Action::restore));
      in_session(site_.setup.options_for(task_, parameters), log,
                 [&](TaskSession& session) { commit_work(session, parameters); });
    }
    is_checking = true;
    if (standing.record->state == State::done && standing.record->checks == assignment.checks)
      return;
    const std::optional<Error> finding = run_checks(node_.checks, parameters, log);
    Standing next = standing;
    next.record->state = finding ? State::rejected : State::done;
    next.record->checks = assignment.checks;
    store(next);
    if (finding) throw Error(*finding);
  });
  {
    const std::scoped_lock lock(mutex_);
    deadline_.reset();
  }
  if (!error || is_checking) return false;
  if (has_timed_out_)
    error = Error(errors::task_timeout, "It was stopped at its time-out of {} s.",
                  task_.timeout->count());
  const bool has_begun = standing.record && standing.record->ran == assignment.stamp;
  if (has_committed_ || (has_begun && node_.acts_outside)) {
    if (task_.retries > 0)
      error->message += " It is not tried again, since it may have committed a part of its work.";
    return false;
  }
  return !has_begun || !thrown_by([&] { store(before); });
}

void TaskRunner::in_session(const session::SessionOptions& options, TaskLog& log,
                            const std::function<void(TaskSession&)>& work) {
  session::Session opened(site_.warehouse, options);
  const auto show = [&](session::Session* session) {
    const std::scoped_lock lock(mutex_);
    session_ = session;
  };
  const std::uint64_t commits = commits_of(opened);
  TaskSession session(opened, log, stop_);
  show(&opened);
  const std::optional<Error> failure = thrown_by([&] { work(session); });
  show(nullptr);
  has_committed_ = commits_of(opened) > commits;
  if (failure) throw Error(*failure);
}

Standing TaskRunner::after(State state, bool has_changed) const {
  const std::int64_t changed =
      has_changed || !standing.record ? assignment.stamp : standing.record->changed;
  const std::string& first = standing.career.first_date;
  return {Record{state, assignment.stamp, changed, assignment.fingerprint,
                 state == State::done ? assignment.checks : ""},
          {date_, assignment.stamp, first.empty() ? date_ : std::min(first, date_)}};
}

void TaskRunner::write(session::Runtime& runtime, const Standing& next) const {
  session::in_transaction(runtime.transaction, [&] {
    next.record ? site_.records.put(runtime, assignment.record_date, task_.name, *next.record)
                : site_.records.erase(runtime, assignment.record_date, task_.name);
    site_.records.put(runtime, task_.name, next.career);
  });
}

void TaskRunner::store(const Standing& next) {
  TaskLog unused;
  session::Session(site_.warehouse, {.database = "master"})
      .work(unused, [&](session::Runtime& runtime) { write(runtime, next); });
  standing = next;
}

void TaskRunner::commit_work(TaskSession& session, const Parameters& parameters) {
  const bool is_atomic = !node_.runs_as_written;
  if (is_atomic) session.work([](session::Runtime& runtime) { runtime.transaction.begin(""); });
  const bool has_changed = do_work(session, parameters) && assignment.action != Action::restore;
  const Standing next = after(node_.checks.empty() ? State::done : State::written, has_changed);
  session.work([&](session::Runtime& runtime) {
    if (runtime.context.state.transaction_count != (is_atomic ? 1 : 0))
      throw Error(266, "{}",
                  is_atomic ? "Dynamic SQL has begun or ended a transaction. Put a BEGIN "
                              "TRANSACTION and a COMMIT of the task's own around it."
                            : "A transaction was still open at the end, and is rolled back.");
    write(runtime, next);
    if (is_atomic) runtime.transaction.commit();
  });
  standing = next;
}

bool TaskRunner::do_work(TaskSession& session, const Parameters& parameters) {
  if (task_.load || task_.dimension) {
    const LoadRun run{session, site_.setup, parameters, assignment.time};
    result.rows = task_.dimension                    ? load_dimension(run, *task_.dimension)
                  : task_.load->source.files.empty() ? load_rows(run, *task_.load)
                                                     : load_files(run, *task_.load);
    return result.rows > 0;
  }
  task_.kind == TaskKind::package ? run_package(session, parameters)
                                  : run_script(session, parameters);
  result.rows = session.log.changed_rows;
  return true;
}

void TaskRunner::run_script(TaskSession& session, const Parameters& parameters) const {
  TaskLog& log = session.log;
  const Script script = read_script(site_.setup, task_, parameters);
  for (const syntax::tsql::Batch& batch : script.batches) {
    log.place = [places = syntax::tsql::Batch{.file = batch.file, .pieces = batch.pieces}](
                    const Error& found) { return placed_in(places, found); };
    for (int i = 0; i < batch.count; ++i) {
      stop_.throw_if_requested();
      const bool has_succeeded = session.session.run(batch.text, log, batch.first_line);
      if (!has_succeeded && batch.on_error != syntax::tsql::OnError::ignore)
        throw log.first_error.value_or(Error(errors::cancelled, "It was cancelled."));
    }
  }
  if (log.first_error) throw Error(*log.first_error);
}

void TaskRunner::run_package(TaskSession& session, const Parameters& parameters) const {
  const packages::Exit exit = packages::run_package(
      session.session, site_.setup.request_for(task_, parameters), session.log);
  if (exit == packages::Exit::success) return;
  constexpr std::size_t shown_bytes = 2'000;
  const std::string_view text = trim_right(session.log.text, "\n");
  const std::size_t start =
      text.size() > shown_bytes ? text.find('\n', text.size() - shown_bytes) + 1 : 0;
  throw Error(exit == packages::Exit::cancelled ? errors::cancelled : errors::failed_package,
              "{} has failed:\n{}", task_.file, text.substr(start));
}

std::optional<Error> TaskRunner::run_checks(const std::vector<std::size_t>& checks,
                                            const Parameters& parameters, TaskLog& log) {
  if (checks.empty()) return std::nullopt;
  const Setup& setup = site_.setup;
  std::vector<std::string> findings;
  in_session(setup.options_for({.name = task_.name}, parameters), log, [&](TaskSession& session) {
    for (const std::size_t index : checks) {
      const Check& check = setup.project.checks[index];
      std::optional<std::string> finding;
      if (const auto failure = thrown_by([&] {
            finding = run_check(session, check, parameters,
                                run_time(setup.project, assignment.time), site_.records);
          })) {
        stop_.throw_if_requested();
        finding = "It cannot be made: " + failure->message;
      }
      const std::optional<catalog::Entry> table = session.table(check.table);
      site_.history.add({result.number, check.name, table ? session.full_name(*table) : "", date_,
                         !finding, check.is_blocking, finding.value_or("")});
      if (!finding) continue;
      const std::string text = formatted("The check {} of {} has failed. {}", check.name,
                                         join(check.table, "."), *finding);
      check.is_blocking ? findings.push_back(text) : log.message("Warning: " + text);
    }
  });
  has_committed_ = false;
  if (findings.empty()) return std::nullopt;
  return Error(errors::failed_check, "{}", join(findings, "\n"));
}

}  // namespace kontor::jobs
