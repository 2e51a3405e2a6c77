// The order of a project's tasks, found from what each reads and writes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "jobs/project/project.h"
#include "session/session.h"

namespace kontor::jobs {

// One for each of the project's tasks, in their order.
struct TaskNode {
  // Tables, views and routines, as database.schema.name in lower case.
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  // The tables that it adds rows to without first removing any.
  std::vector<std::string> appends;
  // Whether it has transactions or TRY/CATCH of its own, and so does not commit as a whole.
  bool runs_as_written = false;
  // Indexes of tasks, and of the checks of what it writes.
  std::vector<std::size_t> upstream;
  std::vector<std::size_t> checks;
};

using Graph = std::vector<TaskNode>;

// The session's catalog gives the views and procedures that the project does not define. Throws for
// a cycle, which it names, and for a task that cannot be read.
Graph graph_of(const Project& project, session::Session& session);

// Indexes of tasks, each after its upstream. See BuildRequest::select.
std::vector<std::size_t> select_tasks(const Project& project, const Graph& graph,
                                      const std::vector<std::string>& selection);

}  // namespace kontor::jobs
