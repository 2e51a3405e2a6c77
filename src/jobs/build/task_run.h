// One task on one date: its attempts, its records and its checks.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

#include "jobs/build/planner.h"
#include "jobs/build/task_history.h"
#include "jobs/build/task_session.h"

namespace kontor::jobs {

// What all runs of a build share.
struct Site {
  session::Warehouse& warehouse;
  const Setup& setup;
  const Graph& graph;
  const Records& records;
  TaskHistory& history;
  std::string login;
  // For any thread.
  std::function<void(std::string_view)> say;
};

struct Assignment {
  std::size_t task = 0;
  BusinessTime time = 0;
  // Under which its record is kept.
  std::string record_date;
  Action action = Action::run;
  std::int64_t stamp = 0;
  std::string fingerprint;
  std::string checks;
};

class TaskRunner {
 public:
  TaskRunner(const Site& site, Assignment assigned, Standing before)
      : assignment(std::move(assigned)),
        standing(std::move(before)),
        site_(site),
        task_(site.setup.project.tasks[assignment.task]),
        node_(site.graph[assignment.task]),
        date_(business_time_text(assignment.time, site.setup.project.cycle)) {}

  // Throws nothing.
  void run();
  // For any thread, every few moments: stops it if that is asked for, or its time is up.
  void watch(bool is_cancelled);

  const Assignment assignment;
  // As the warehouse has it.
  Standing standing;
  // Of the last attempt.
  TaskRun result;
  std::optional<Error> error;

 private:
  using Clock = std::chrono::steady_clock;

  // Returns whether another attempt would be safe.
  bool attempt(TaskLog& log);
  // Runs `work` in a new session, which watch() can stop.
  void in_session(const session::SessionOptions& options, TaskLog& log,
                  const std::function<void(TaskSession&)>& work);
  void commit_work(TaskSession& session, const Parameters& parameters);
  // Returns whether it may have changed anything.
  bool do_work(TaskSession& session, const Parameters& parameters);
  void run_script(TaskSession& session, const Parameters& parameters) const;
  void run_package(TaskSession& session, const Parameters& parameters) const;
  std::optional<Error> run_checks(const std::vector<std::size_t>& checks,
                                  const Parameters& parameters, TaskLog& log);
  void write(session::Runtime& runtime, const Standing& next) const;
  // By itself, and even if the build is being cancelled.
  void store(const Standing& next);
  Standing after(Record::State state, bool has_changed) const;
  bool pause(std::chrono::seconds time);

  const Site& site_;
  const Task& task_;
  const TaskNode& node_;
  std::string date_;
  bool has_committed_ = false;
  Cancellation stop_;
  std::atomic<bool> is_cancelled_ = false;
  std::atomic<bool> has_timed_out_ = false;
  // Guards these two.
  std::mutex mutex_;
  session::Session* session_ = nullptr;
  std::optional<Clock::time_point> deadline_;
};

}  // namespace kontor::jobs
