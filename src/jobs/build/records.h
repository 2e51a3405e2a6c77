// What has been built, as notes in the warehouse: a task's record commits with its writes.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "session/runtime.h"

namespace kontor::jobs {

// Of one task on one date.
struct Record {
  // The numbers are stored.
  enum class State : std::uint8_t {
    // It commits by itself, and may have committed a part.
    begun,
    // Its work has committed, and its checks have not been made.
    written,
    // A blocking check has failed.
    rejected,
    done,
  };

  State state = State::done;
  // Stamps rise with each run in the project. These are of its last one, and of the last that may
  // have changed its result.
  std::int64_t ran = 0;
  std::int64_t changed = 0;
  std::string fingerprint;
  // That of the checks which it has passed.
  std::string checks;
};

// Of one task on all dates.
struct Career {
  // The date of the run that committed last, and the highest stamp.
  std::string last_date;
  std::int64_t stamp = 0;
  // The earliest date that it was due on.
  std::string first_date;
};

class Records {
 public:
  explicit Records(std::string_view project);

  // By the tasks' names. The date is empty for the tasks that run once.
  std::map<std::string, Record> of_date(session::Runtime& runtime, const std::string& date) const;
  std::map<std::string, Career> careers(session::Runtime& runtime) const;

  void put(session::Runtime& runtime, const std::string& date, const std::string& task,
           const Record& record) const;
  void erase(session::Runtime& runtime, const std::string& date, const std::string& task) const;
  void put(session::Runtime& runtime, const std::string& task, const Career& career) const;

  // Under which others keep notes of this project.
  std::string key(std::string_view kind) const;

 private:
  std::string project_;
};

}  // namespace kontor::jobs
