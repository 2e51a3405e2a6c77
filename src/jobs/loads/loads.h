// The tasks that kontor.yml declares. Each runs in its session's open transaction, and returns how
// many rows it has changed.
#pragma once

#include <cstdint>

#include "jobs/build/task_session.h"
#include "jobs/build/task_text.h"

namespace kontor::jobs {

struct LoadRun {
  TaskSession& session;
  const Setup& setup;
  const Parameters& parameters;
  BusinessTime time;
};

// From a table or a query, by its watermark.
std::int64_t load_rows(const LoadRun& run, const Load& load);
std::int64_t load_files(const LoadRun& run, const Load& load);
std::int64_t load_dimension(const LoadRun& run, const Dimension& dimension);

}  // namespace kontor::jobs
