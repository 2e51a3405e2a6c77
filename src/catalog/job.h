// What the scheduler runs, and when. Codes and units are those of SQL Server Agent.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/language.h"
#include "catalog/table.h"

namespace kontor::catalog {

// The numbers are stored: add only at the end.
enum class Subsystem : std::uint8_t { tsql, package, process };

struct JobStep {
  static constexpr int quit_with_success = 1;
  static constexpr int quit_with_failure = 2;
  static constexpr int go_to_next = 3;
  static constexpr int go_to_step = 4;

  std::string name;
  // A uniqueidentifier, as text.
  std::string uid;
  Subsystem subsystem = Subsystem::tsql;
  std::string command;
  std::string database;
  // Whom T-SQL runs as in that database. Empty for the job's owner.
  std::string user;
  int success_action = quit_with_success;
  int success_step = 0;
  int failure_action = quit_with_failure;
  int failure_step = 0;
  int retries = 0;
  int retry_minutes = 0;
  // The exit code of a process that has succeeded.
  int success_code = 0;
  std::string output_file;
  int flags = 0;
  std::string proxy;
};

// A child of the server, owned by a login.
struct Job {
  // The levels at which something is done about a run are sums of these.
  static constexpr int on_success = 1;
  static constexpr int on_failure = 2;

  std::string uid;
  bool enabled = true;
  std::string description;
  std::string category;
  int start_step = 1;
  int log_level = on_failure;
  int mail_level = 0;
  ObjectId mail_operator = 0;
  int page_level = 0;
  ObjectId page_operator = 0;
  int delete_level = 0;
  // 0 for no limit.
  int timeout_seconds = 0;
  // It does not run before sp_add_jobserver.
  bool has_server = false;
  int version = 1;
  std::vector<JobStep> steps;
  std::vector<ObjectId> schedules;
  // Of a job that builds a project, which has neither steps nor schedules here.
  std::string folder;
  Language language = Language::tsql;
  std::string database;
};

// A child of the server, owned by a login. Its name need not be unique. Dates are yyyymmdd, and
// times hhmmss.
struct JobSchedule {
  std::string uid;
  bool enabled = true;
  int type = 0;
  int interval = 0;
  int subday_type = 0;
  int subday_interval = 0;
  int relative_interval = 0;
  int recurrence = 0;
  int start_date = 0;
  int end_date = 99991231;
  int start_time = 0;
  int end_time = 235959;
  int version = 1;
};

// A child of the server.
struct JobCategory {};

// Somebody who gets mail about jobs. A child of the server.
struct JobOperator {
  bool enabled = true;
  // With semicolons between them.
  std::string addresses;
  std::string pager_addresses;
};

}  // namespace kontor::catalog
