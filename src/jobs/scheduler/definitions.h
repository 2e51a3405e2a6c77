// The jobs as the committed catalog and the projects' files describe them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "jobs/project/project.h"
#include "session/warehouse.h"
#include "types/zone.h"

namespace kontor::jobs {

// A schedule of either kind of job.
struct Trigger {
  enum class Kind : std::uint8_t { times, server_start, idle };

  // What it is remembered by, within its job.
  std::string key;
  std::string name;
  std::string timetable;
  // It changes whenever the times do.
  std::string version;
  // Also false if the job does not run by itself.
  bool is_enabled = true;
  Kind kind = Kind::times;
  // The first moment after the given one, in UTC ticks.
  std::function<std::optional<std::int64_t>(std::int64_t)> next;
  // Of a project's.
  std::optional<Schedule> settings;
};

struct Definition {
  const std::string& name() const { return entry->name; }
  const catalog::Job& job() const { return entry->as<catalog::Job>(); }
  bool is_project() const { return !job().folder.empty(); }

  catalog::Catalog::Shared entry;
  std::string owner;
  // Whether that is an administrator.
  bool is_trusted = false;
  std::vector<Trigger> triggers;
  // As it was last read without a fault; null if it never was.
  std::shared_ptr<const Project> project;
  // Why it cannot be read now.
  std::string problem;
};

// For one thread at a time.
class Definitions {
 public:
  explicit Definitions(session::Warehouse& warehouse) : warehouse_(warehouse) {}

  // By uid. A project is read again if its kontor.yml has changed, or its uid is given.
  std::map<std::string, std::shared_ptr<const Definition>> read(const std::string& stale = "");

 private:
  struct Reading {
    // Of kontor.yml.
    std::string stamp;
    Language language = Language::tsql;
    std::chrono::steady_clock::time_point time;
    std::shared_ptr<const Project> project;
    std::vector<Trigger> triggers;
    // The last that a file with any text gave. An editor empties the file before it writes.
    std::vector<Trigger> written_triggers;
    std::string problem;
  };

  static void refresh(Reading& reading, const catalog::Job& job, bool is_stale);

  session::Warehouse& warehouse_;
  Zone zone_ = Zone::of_machine();
  std::map<std::string, Reading> readings_;
};

}  // namespace kontor::jobs
