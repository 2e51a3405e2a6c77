// How far one job's schedules have been followed, and what is due. Times are in UTC ticks.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "jobs/scheduler/definitions.h"
#include "session/agent/history.h"

namespace kontor::jobs {

// For one thread at a time.
class Agenda {
 public:
  struct Due {
    Trigger trigger;
    std::int64_t time = 0;
  };

  // Goes on from where the history's marks stand.
  Agenda(session::agent::History& history, std::string job);

  // A schedule that is new, enabled again or changed counts from `since`.
  void follow(std::shared_ptr<const Definition> definition, std::int64_t since);
  const std::shared_ptr<const Definition>& definition() const { return definition_; }

  // For any of the schedules, or for one. It lies in the past while the job is behind.
  std::optional<std::int64_t> next() const;
  std::optional<std::int64_t> next(const Trigger& trigger) const;

  // A project gets each business time that it has missed, one for each call, unless its schedule
  // does not catch up. A job of steps gets one run for all.
  std::optional<Due> take_due(std::int64_t now);
  // A project's run counts only now, so that one which the server's end cuts off comes again.
  void complete(const Due& due);
  // For a job of steps that is still running: what is due is left out.
  void pass_over(std::int64_t now);

 private:
  struct Place {
    // Up to here it has been dealt with.
    std::int64_t mark = 0;
    // Of the trigger; empty until that has been seen.
    std::string version;
    std::optional<std::int64_t> next;
    // While a project's file does not have the schedule.
    std::optional<std::int64_t> missing_since;
  };

  void drop_unused(std::int64_t now);
  void move(const Trigger& trigger, std::int64_t mark, bool is_stored);

  session::agent::History& history_;
  std::string job_;
  std::shared_ptr<const Definition> definition_;
  std::map<std::string, Place> places_;
};

}  // namespace kontor::jobs
