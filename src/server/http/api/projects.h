// What other families of endpoints need of jobs and projects.
#pragma once

#include <vector>

#include "jobs/scheduler/scheduler.h"
#include "server/http/api/tables.h"

namespace kontor::server::http {

// Throws for a user with a password of its own, who is known to no job.
jobs::Scheduler& scheduler_for(const Call& call);
std::vector<jobs::JobSummary> visible_jobs(const Call& call);
// That of the first argument. Throws unless it is a project.
jobs::JobSummary project_job(const Call& call);
// Whether the visitor may read and write its files.
bool may_edit(Call& call, const jobs::JobSummary& job);

// The API's JobRun.
Json describe(const jobs::JobRun& run, const std::string& job);
// The version of a project's kontor.yml.
std::string settings_version(const jobs::JobSummary& job);

// For a table's page.
Json checks_of(const session::Runtime& runtime, const catalog::Entry& table);
Json last_write_of(const session::Runtime& runtime, const catalog::Entry& table);

}  // namespace kontor::server::http
