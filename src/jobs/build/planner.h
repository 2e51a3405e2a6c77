// Decides what becomes of each task on each date, from the records of earlier runs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "jobs/build/graph.h"
#include "jobs/build/records.h"
#include "jobs/build/task_text.h"

namespace kontor::jobs {

enum class Action : std::uint8_t {
  skip,
  run,
  // To bring back this date's rows in a table that holds another's by now.
  restore,
  // Only its checks.
  check,
  // It could duplicate rows or give wrong ones.
  refuse,
  // What it waits for has not succeeded.
  block,
};

struct Decision {
  Action action = Action::skip;
  std::string reason;

  bool runs() const { return action == Action::run || action == Action::restore; }
};

// What a run needs to know to write its records, and what it has written.
struct Standing {
  std::optional<Record> record;
  Career career;
};

// One business date of a build. The vectors have an item for each of the project's tasks.
struct Day {
  BusinessTime time = 0;
  std::string date;
  std::vector<std::optional<Record>> records;
  std::vector<std::string> fingerprints;
  // Whether it has run in this build.
  std::vector<bool> has_run;
  std::vector<bool> must_restore;
  // With the tasks that are not selected and hold another date for them.
  std::map<std::size_t, std::size_t> misled;
  // Whether nothing was left to resume, so that its loads look for new rows.
  bool was_complete = false;
  // What is expected of each selected task, in their order.
  std::vector<Decision> plan;
};

// For one thread at a time.
class Planner {
 public:
  Planner(const Setup& setup, const Graph& graph, const std::vector<std::size_t>& selected,
          session::Session& session);

  // Dates are begun in their order.
  Day begin(BusinessTime time);
  // Once its upstream, and its own run on the date before, have ended.
  Decision decide(const Day& day, std::size_t task) const;

  Standing standing(const Day& day, std::size_t task) const;
  std::int64_t next_stamp() { return ++stamp_; }
  void take(Day& day, std::size_t task, const Standing& standing, bool has_run);
  // It has not succeeded, so if it depends on its past, later dates must not take it for new.
  void note_missed(const Day& day, std::size_t task);
  // As though the day had gone by its plan.
  void pretend(Day& day);

  // The date under which its record is kept.
  std::string date_for(const Day& day, std::size_t task) const {
    return graph_[task].runs_once ? "" : day.date;
  }
  std::string digest_of_checks(std::size_t task) const;

  const Records records;

 private:
  // What holds across dates.
  struct Past {
    std::vector<Career> careers;
    std::vector<std::optional<Record>> once;
    // The tasks that run once and whose objects are not all there.
    std::set<std::size_t> undone;
    // Of the tasks that depend on their past, by date.
    std::map<std::pair<BusinessTime, std::size_t>, Record> earlier;
  };

  const std::optional<Record>& record_of(const Day& day, std::size_t task) const {
    return graph_[task].runs_once ? past_.once[task] : day.records[task];
  }
  std::vector<std::optional<Record>> read(const std::string& date);
  std::optional<Decision> obstacle(const Day& day, std::size_t task) const;
  std::string reason_to_run(const Day& day, std::size_t task) const;
  std::optional<std::string> repeated_table(const Day& day, std::size_t task) const;
  std::vector<Decision> simulate(Day& day);
  void find_restores(Day& day);

  const Setup& setup_;
  const std::vector<Task>& tasks_;
  const Graph& graph_;
  const std::vector<std::size_t>& selected_;
  session::Session& session_;
  Past past_;
  // The date that each task will have run for last, when the days begun so far are through.
  std::vector<std::string> held_dates_;
  std::int64_t stamp_ = 0;
  bool has_begun_ = false;
};

}  // namespace kontor::jobs
