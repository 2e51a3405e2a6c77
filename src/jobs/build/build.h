// Builds a project: its tasks in their order, for one business time or a range of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "session/session.h"

namespace kontor::jobs {

struct BuildRequest {
  static constexpr int max_parallel = 64;
  static constexpr int max_times = 100'000;

  std::string folder;
  // Business times, both included. Without them, that of the present moment.
  std::string from;
  std::string to;
  // Names of tasks or layers, with * for any text. +name adds what is upstream, and name+ what is
  // downstream. Empty for all.
  std::vector<std::string> select;
  // Whether tasks that have succeeded run again.
  bool force = false;
  // Whether a task that only appends may then do so a second time.
  bool append_again = false;
  // Whether nobody has asked for it, as for a schedule's run. A task that has failed after
  // committing a part of its work is then not run again.
  bool is_automatic = false;
  // How many tasks run at once, and over how many business times.
  int parallel = 4;
  int parallel_dates = 1;
  // Gives the tasks in their order, and what would become of each, as a result.
  bool only_plans = false;
  // They win over the project's.
  std::vector<std::pair<std::string, std::string>> connections;
  // What they and packages' configurations read.
  std::vector<std::pair<std::string, std::string>> environment;
  // Whether packages may run processes and scripts, and the project may mount folders, name outside
  // connections and read the environment.
  bool is_trusted = true;
};

// That of this process.
std::vector<std::pair<std::string, std::string>> own_environment();

// Each task has a session with these options, whose language is that of .sql files and whose
// variables win over the project's parameters. The warehouse must be a shared one. The output is
// called by one thread at a time. Returns whether all succeeded; errors go to the output.
bool build(session::Warehouse& warehouse, const session::SessionOptions& options,
           const BuildRequest& request, session::Output& output, const Cancellation& cancellation);
// The same as a request of this session, which is cancelled with it.
bool build(session::Session& session, const session::SessionOptions& options,
           const BuildRequest& request, session::Output& output);

}  // namespace kontor::jobs
