#include "jobs/build/dispatcher.h"

#include <algorithm>

#include "jobs/errors.h"
#include "types/calendar.h"

namespace kontor::jobs {

Dispatcher::Dispatcher(const Site& site, Planner& planner, const std::vector<std::size_t>& selected,
                       std::function<void(const Error&)> report)
    : site_(site),
      tasks_(site.setup.project.tasks),
      planner_(planner),
      selected_(selected),
      report_(std::move(report)),
      downstream_(tasks_.size()) {
  const std::set<std::size_t> chosen(selected.begin(), selected.end());
  for (const std::size_t task : selected) {
    for (const std::size_t above : site.graph[task].upstream) {
      if (chosen.contains(above)) downstream_[above].push_back(task);
    }
  }
}

Tally Dispatcher::run(BusinessTime first, BusinessTime last, const Cancellation& cancellation) {
  std::optional<Error> fault;
  for (BusinessTime next = first;;) {
    const bool is_stopping = fault || cancellation.requested();
    collect(is_stopping);
    while (!fronts_.empty() && fronts_.front().left == 0) fronts_.pop_front();
    if (workers_.empty() && (is_stopping || (fronts_.empty() && next > last))) break;
    try {
      if (!is_stopping && next <= last &&
          std::ssize(fronts_) < site_.setup.request.parallel_dates) {
        open(std::exchange(next, next + length_of(site_.setup.project.cycle)));
        continue;
      }
      if (!is_stopping && advance()) continue;
    } catch (const Error& error) {
      fault = error;
    }
    std::unique_lock lock(mutex_);
    has_ended_.wait_for(lock, std::chrono::milliseconds(20),
                        [&] { return std::ranges::any_of(workers_, &Worker::is_over); });
  }
  if (fault) throw Error(*fault);
  return tally_;
}

void Dispatcher::open(BusinessTime time) {
  Front& front = fronts_.emplace_back(Front{.day = planner_.begin(time)});
  // A forced run that would be refused half-way is not begun.
  if (site_.setup.request.force &&
      std::ranges::count(front.day.plan, Action::refuse, &Decision::action) > 0) {
    for (std::size_t i = 0; i < selected_.size(); ++i) {
      const Decision& decision = front.day.plan[i];
      ++(decision.action == Action::refuse ? tally_.failed : tally_.blocked);
      if (decision.action == Action::refuse)
        report_({errors::unsafe_run, "{}It is not run: {}.", prefix_of(front, selected_[i]),
                 decision.reason});
    }
    fronts_.pop_back();
    return;
  }
  front.progress.resize(tasks_.size());
  front.upstream_left.resize(tasks_.size());
  front.downstream_left.resize(tasks_.size());
  front.left = selected_.size();
  for (const std::size_t task : selected_) {
    front.progress[task] = Progress::waiting;
    front.downstream_left[task] = static_cast<int>(downstream_[task].size());
    for (const std::size_t below : downstream_[task]) ++front.upstream_left[below];
    if (front.upstream_left[task] == 0) front.ready.insert(task);
  }
}

bool Dispatcher::may_start(const Front& front, std::size_t task) const {
  const TaskNode& node = site_.graph[task];
  if (std::ranges::any_of(node.writes,
                          [&](const std::string& name) { return being_written_.contains(name); }))
    return false;
  if (node.writes.empty() && !tasks_[task].depends_on_past) return true;
  for (auto earlier = fronts_.begin(); &*earlier != &front; ++earlier) {
    if (earlier->progress[task] < Progress::succeeded) return false;
    if ((node.updates || node.replaces) && earlier->downstream_left[task] > 0) return false;
  }
  return true;
}

bool Dispatcher::advance() {
  if (std::ssize(workers_) >= site_.setup.request.parallel) return false;
  for (Front& front : fronts_) {
    const auto found =
        std::ranges::find_if(front.ready, [&](std::size_t task) { return may_start(front, task); });
    if (found == front.ready.end()) continue;
    const std::size_t task = *found;
    front.ready.erase(found);
    start(front, task);
    return true;
  }
  return false;
}

std::string Dispatcher::prefix_of(const Front& front, std::size_t task) const {
  return formatted("{} {}: ", front.day.date, tasks_[task].name);
}

void Dispatcher::start(Front& front, std::size_t task) {
  for (const std::size_t above : site_.graph[task].upstream) {
    if (front.progress[above] == Progress::failed)
      return turn_down(front, task,
                       {Action::block, formatted("it waits for {}", tasks_[above].name)});
  }
  const Decision decision = planner_.decide(front.day, task);
  if (decision.action >= Action::refuse) return turn_down(front, task, decision);
  if (decision.action == Action::skip) {
    ++tally_.skipped;
    return end(front, task, true);
  }
  Worker& worker = workers_.emplace_back(
      site_, front,
      Assignment{task, front.day.time, planner_.date_for(front.day, task), decision.action,
                 planner_.next_stamp(), front.day.fingerprints[task],
                 planner_.digest_of_checks(task)},
      planner_.standing(front.day, task));
  front.progress[task] = Progress::running;
  being_written_.insert(site_.graph[task].writes.begin(), site_.graph[task].writes.end());
  worker.thread.emplace([this, &worker] {
    worker.runner.run();
    const std::scoped_lock lock(mutex_);
    worker.is_over = true;
    has_ended_.notify_one();
  });
}

void Dispatcher::turn_down(Front& front, std::size_t task, const Decision& decision) {
  const bool is_refused = decision.action == Action::refuse;
  TaskRun run{.project = site_.setup.project.name,
              .task = tasks_[task].name,
              .date = front.day.date,
              .login = site_.login,
              .status = is_refused ? TaskStatus::failed : TaskStatus::blocked,
              .start = current_time().utc_ticks,
              .error = formatted("It is not run: {}.", decision.reason)};
  run.end = run.start;
  site_.history.begin(run);
  site_.history.end(run, run.error);
  ++(is_refused ? tally_.failed : tally_.blocked);
  is_refused ? report_({errors::unsafe_run, "{}{}", prefix_of(front, task), run.error})
             : site_.say(prefix_of(front, task) + run.error);
  end(front, task, false);
}

void Dispatcher::end(Front& front, std::size_t task, bool has_succeeded) {
  front.progress[task] = has_succeeded ? Progress::succeeded : Progress::failed;
  --front.left;
  for (const std::size_t above : site_.graph[task].upstream) --front.downstream_left[above];
  for (const std::size_t below : downstream_[task]) {
    if (--front.upstream_left[below] == 0) front.ready.insert(below);
  }
  if (!has_succeeded) planner_.note_missed(front.day, task);
}

void Dispatcher::collect(bool is_cancelled) {
  for (auto worker = workers_.begin(); worker != workers_.end();) {
    std::unique_lock lock(mutex_);
    const bool is_over = worker->is_over;
    lock.unlock();
    if (is_over) {
      take_result(*worker);
      worker = workers_.erase(worker);
    } else {
      worker++->runner.watch(is_cancelled);
    }
  }
}

void Dispatcher::take_result(Worker& worker) {
  const TaskRunner& runner = worker.runner;
  const std::size_t task = runner.assignment.task;
  for (const std::string& name : site_.graph[task].writes) being_written_.erase(name);
  planner_.take(worker.front.day, task, runner.standing, !runner.error);
  const std::string prefix = prefix_of(worker.front, task);
  if (runner.error) {
    ++tally_.failed;
    Error error = *runner.error;
    error.message.insert(0, prefix);
    error.position = {};
    report_(error);
  } else {
    ++tally_.ran;
    const TaskRun& result = runner.result;
    site_.say(formatted(
        "{}{} in {:.2f} s{}.", prefix,
        runner.assignment.action == Action::check ? "Checked" : "Done",
        static_cast<double>(*result.end - result.start) / ticks_per_second,
        result.rows == 0 ? "" : formatted(", {} row{}", result.rows, result.rows == 1 ? "" : "s")));
  }
  end(worker.front, task, !runner.error);
}

}  // namespace kontor::jobs
