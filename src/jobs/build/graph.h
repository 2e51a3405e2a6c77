// The order of a project's tasks, found from what each reads and writes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "jobs/project/project.h"
#include "session/session.h"

namespace kontor::jobs {

class Setup;

// One for each of the project's tasks, in their order. Objects are named database.schema.name, in
// lower case.
struct TaskNode {
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  // The tables that a second run would add the same rows to.
  std::vector<std::string> appends;
  // The tables, schemas and databases that it removes rows from.
  std::vector<std::string> clears;
  std::vector<std::string> drops;
  // Whether it writes a table that holds one date at a time.
  bool replaces = false;
  // Whether it changes rows that other dates' runs read.
  bool updates = false;
  // Whether it only defines objects, in the same way on every date, and so runs once for all.
  bool runs_once = false;

  // Whether it has transactions or TRY/CATCH of its own, and so does not commit as a whole.
  bool runs_as_written = false;
  // Whether it may change anything but the warehouse.
  bool acts_outside = false;
  // Whether another task includes or calls its file, so that it is no task of its own.
  bool is_part = false;
  // Indexes of tasks.
  std::vector<std::size_t> upstream;
  // Indexes of the checks of what it is the last to write, and of what it reads and no task writes.
  std::vector<std::size_t> checks;
  std::vector<std::size_t> prior_checks;
};

using Graph = std::vector<TaskNode>;

// The session's catalog gives the views and procedures that the project does not define. Throws for
// a cycle, which it names, and for a task that cannot be read.
Graph graph_of(const Setup& setup, session::Session& session);
// As an administrator's build without options would find it.
Graph graph_of(const Project& project, session::Session& session);

// Indexes of tasks, each after its upstream. See BuildRequest::select.
std::vector<std::size_t> select_tasks(const Project& project, const Graph& graph,
                                      const std::vector<std::string>& selection);

}  // namespace kontor::jobs
