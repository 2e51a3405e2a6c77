// What sessions can ask of the scheduler.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kontor::session::agent {

struct StartRequest {
  std::string login;
  // 0 for the job's own first.
  int step = 0;
  // The rest is for a project, and as for a build.
  std::string from;
  std::string to;
  std::vector<std::string> select;
  bool force = false;
  bool append_again = false;
  std::optional<int> parallel;
  std::optional<int> parallel_dates;
};

struct Outlook {
  // A project's schedules, or why it cannot be read.
  std::string timetable;
  // In UTC ticks.
  std::optional<std::int64_t> next;
};

// Whoever calls has checked the rights. Jobs go by their uid, and must have been committed.
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;

  // Returns the run's number. Throws if the job is running.
  virtual std::int64_t start(const std::string& job, const StartRequest& request) = 0;
  // Throws unless it is running.
  virtual void stop(const std::string& job, const std::string& login) = 0;
  virtual std::map<std::string, Outlook> outlook() = 0;
};

}  // namespace kontor::session::agent
