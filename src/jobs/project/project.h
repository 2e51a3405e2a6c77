// A project as its folder describes it: SQL files, packages, and an optional kontor.yml.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/language.h"
#include "jobs/project/declarations.h"

namespace kontor::jobs {

using Pairs = std::vector<std::pair<std::string, std::string>>;

enum class TaskKind : std::uint8_t { sql, package, load, dimension };

struct Task {
  // For a file, its path in the project without the extension, as in "dwd/orders".
  std::string name;
  TaskKind kind = TaskKind::sql;
  // In the project's folder. kontor.yml for a task that is declared there.
  std::string file;
  Language language = Language::tsql;
  // Empty for the project's.
  std::string database;
  std::string layer;
  // The tasks that it waits for beyond those that write what it reads.
  std::vector<std::string> after;
  // Whether it waits for its own success on the business date before.
  bool depends_on_past = false;
  // Whether it runs once for all dates; empty to find that out.
  std::optional<bool> runs_once;
  bool is_enabled = true;
  int retries = 0;
  std::chrono::seconds retry_delay{0};
  std::optional<std::chrono::seconds> timeout;
  // They win over the project's.
  Pairs parameters;
  std::optional<Load> load;
  std::optional<Dimension> dimension;
};

// How far apart a project's business times lie.
enum class Cycle : std::uint8_t { daily, hourly, five_minutes };

struct Schedule {
  std::string name;
  // Five fields.
  std::string cron;
  // As for BuildRequest. Empty for all tasks.
  std::vector<std::string> select;
  bool is_enabled = true;
  // Whether each time that was missed runs, and not only the last.
  bool catches_up = true;
  int retries = 0;
  std::chrono::seconds retry_delay{60};
  std::optional<std::chrono::seconds> timeout;
  // Who hears of a failure.
  std::vector<std::string> mail;
  std::string webhook;
  // In kontor.yml.
  int line = 0;
};

struct Layer {
  std::string name;
  // Of the names of tasks and of tables, with * for any text.
  std::vector<std::string> patterns;
};

struct Project {
  static constexpr const char* settings_file = "kontor.yml";
  static constexpr std::size_t max_tasks = 20'000;

  // Runs are recorded under it. The folder's name, unless kontor.yml gives one.
  std::string name;
  // Absolute.
  std::string folder;
  // Empty for the session's.
  std::string database;
  // An IANA name, for schedules and business dates. Empty for the machine's zone.
  std::string time_zone;
  Cycle cycle = Cycle::daily;
  Pairs parameters;
  Pairs mounts;
  // Their values may name variables of the environment, which are read when a task runs.
  Pairs connections;
  std::vector<Layer> layers;
  // By name.
  std::vector<Task> tasks;
  std::vector<Check> checks;
  std::vector<Schedule> schedules;
};

// `language` is for the .sql files to which kontor.yml gives no dialect. `settings` is read in
// place of kontor.yml, to try a change before it is saved. Errors name the file and the line.
Project read_project(const std::string& folder, Language language = Language::tsql,
                     const std::optional<std::string>& settings = {});

// Without regard to case, and with * for any text.
bool matches(std::string_view pattern, std::string_view name);

// ODS, DIM, DWD, DWM, DWS, ADS and APP, for names that start with one or lie in such a schema.
std::vector<Layer> usual_layers();
// Of a task's name, or a table's with its schema. Empty if it is in none.
std::string layer_of(const std::vector<Layer>& layers, std::string_view name);

}  // namespace kontor::jobs
