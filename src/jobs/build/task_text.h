// What a task runs on one business date, and the session that it runs in.
#pragma once

#include <string>
#include <vector>

#include "jobs/build/build.h"
#include "jobs/project/parameters.h"
#include "packages/request.h"
#include "session/digest.h"
#include "syntax/tsql/script.h"

namespace kontor::jobs {

using session::digest_of;

// What all tasks of a build share.
class Setup {
 public:
  // Throws if the project asks for what an untrusted one may not.
  Setup(const Project& built, session::SessionOptions options, BuildRequest asked);

  session::SessionOptions options_for(const Task& task, const Parameters& parameters) const;
  Parameters parameters_for(const Task& task, BusinessTime time) const;
  std::string path_of(const Task& task) const;
  // Where a connection leads, with the environment's values. Throws if there is none of that name.
  std::string target_of(const std::string& connection) const;
  std::optional<std::string> variable(std::string_view name) const;
  packages::Request request_for(const Task& task, const Parameters& parameters) const;

  const Project& project;
  const BuildRequest request;
  // With the project's mounts and database.
  session::SessionOptions base;

 private:
  std::string with_environment(const std::string& connection, std::string_view target) const;
};

struct Script {
  // The other dialects have one, which the session cuts into statements.
  std::vector<syntax::tsql::Batch> batches;
  // The files that it includes with :r.
  std::vector<std::string> included;
};

// Errors name the file and the line.
Script read_script(const Setup& setup, const Task& task, const Parameters& parameters);
// "dwd/orders.sql:3:8: " and the error's message.
Error placed_in(const syntax::tsql::Batch& batch, Error error);

// Changes with whatever would make the task do something else.
std::string fingerprint_of(const Setup& setup, const Task& task, const Parameters& parameters);

}  // namespace kontor::jobs
