// Starts each task as soon as it may run, on a thread of its own.
//
// Tasks that write one object take turns. A task's dates run in their order, and one that changes
// rows in place waits until the earlier dates have read them.
#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <set>

#include "base/thread.h"
#include "jobs/build/task_run.h"

namespace kontor::jobs {

struct Tally {
  int ran = 0;
  int skipped = 0;
  int failed = 0;
  int blocked = 0;
};

class Dispatcher {
 public:
  // `report` takes what has failed, on the thread of run().
  Dispatcher(const Site& site, Planner& planner, const std::vector<std::size_t>& selected,
             std::function<void(const Error&)> report);

  Tally run(BusinessTime first, BusinessTime last, const Cancellation& cancellation);

 private:
  enum class Progress : std::uint8_t { unselected, waiting, running, succeeded, failed };

  struct Front {
    Day day;
    std::vector<Progress> progress;
    // For each task, how many of its upstream and of its downstream have not ended.
    std::vector<int> upstream_left;
    std::vector<int> downstream_left;
    std::set<std::size_t> ready;
    std::size_t left = 0;
  };
  struct Worker {
    Worker(const Site& site, Front& its_front, Assignment assignment, Standing standing)
        : front(its_front), runner(site, std::move(assignment), std::move(standing)) {}

    Front& front;
    TaskRunner runner;
    bool is_over = false;
    std::optional<DeepThread> thread;
  };

  void open(BusinessTime time);
  bool may_start(const Front& front, std::size_t task) const;
  // Returns whether any task has started or ended.
  bool advance();
  void start(Front& front, std::size_t task);
  void turn_down(Front& front, std::size_t task, const Decision& decision);
  void end(Front& front, std::size_t task, bool has_succeeded);
  void collect(bool is_cancelled);
  void take_result(Worker& worker);
  std::string prefix_of(const Front& front, std::size_t task) const;

  const Site& site_;
  const std::vector<Task>& tasks_;
  Planner& planner_;
  const std::vector<std::size_t>& selected_;
  std::function<void(const Error&)> report_;
  // Among the selected.
  std::vector<std::vector<std::size_t>> downstream_;
  std::deque<Front> fronts_;
  std::set<std::string> being_written_;
  Tally tally_;
  // Guards is_over.
  std::mutex mutex_;
  std::condition_variable has_ended_;
  std::list<Worker> workers_;
};

}  // namespace kontor::jobs
