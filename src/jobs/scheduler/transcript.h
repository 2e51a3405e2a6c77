// Takes down what a step or a build says, in the run's log.
#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "jobs/scheduler/execution.h"

namespace kontor::jobs {

class Transcript final : public session::Output {
 public:
  // Of each result, in the log.
  static constexpr std::int64_t max_rows = 20;

  explicit Transcript(Execution& execution) : execution_(execution) {}

  // The file gets all of it, whatever its size. Throws if it cannot be opened.
  void copy_to(const std::string& path, bool appends);

  void begin_result(std::span<const session::ResultColumn> columns) override;
  void rows(std::span<const Vector> columns, std::size_t count) override;
  void end_result() override;
  void row_count(std::int64_t count) override;
  void message(std::string_view text) override;
  void error(const Error& error) override;

  // Other than a cancellation.
  const std::optional<Error>& first_error() const { return first_error_; }
  // The messages and errors on one line. If they are too many for the history, the last ones.
  const std::string& summary() const { return summary_; }

 private:
  void write(std::string_view line, bool is_logged = true, bool is_error = false);
  void remember(std::string_view text);

  Execution& execution_;
  std::ofstream file_;
  std::vector<Type> types_;
  std::int64_t rows_ = 0;
  std::optional<Error> first_error_;
  std::string summary_;
};

}  // namespace kontor::jobs
