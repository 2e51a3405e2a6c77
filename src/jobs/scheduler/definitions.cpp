#include "jobs/scheduler/definitions.h"

#include <filesystem>

#include "files/text_file.h"
#include "jobs/project/dates.h"
#include "jobs/scheduler/cron.h"
#include "session/agent/msdb.h"
#include "session/agent/timetable.h"
#include "session/sharing/commons.h"

namespace kontor::jobs {
namespace {

namespace agent = session::agent;
namespace fs = std::filesystem;
using catalog::Entry;

// A fault may lie in another file than kontor.yml.
constexpr std::chrono::seconds faults_last{5};

Trigger trigger_of(const Entry& entry, const Zone& zone) {
  const auto& schedule = entry.as<catalog::JobSchedule>();
  return {.key = schedule.uid,
          .name = entry.name,
          .timetable = agent::in_words(schedule),
          .version = std::to_string(schedule.version),
          .is_enabled = schedule.enabled,
          .kind = schedule.type == agent::frequency::at_start    ? Trigger::Kind::server_start
                  : schedule.type == agent::frequency::when_idle ? Trigger::Kind::idle
                                                                 : Trigger::Kind::times,
          .next = [schedule, zone](std::int64_t after) {
            return agent::next_due(schedule, zone, after);
          }};
}

std::vector<Trigger> triggers_of(const Project& project) {
  const Zone zone = zone_of(project);
  std::vector<Trigger> triggers;
  triggers.reserve(project.schedules.size());
  for (const Schedule& schedule : project.schedules) {
    triggers.push_back({.key = schedule.name,
                        .name = schedule.name,
                        .timetable = schedule.cron,
                        .version = formatted("{} {}", schedule.cron, project.time_zone),
                        .is_enabled = schedule.is_enabled,
                        .next = [cron = Cron(schedule.cron),
                                 zone](std::int64_t after) { return cron.next(after, zone); },
                        .settings = schedule});
  }
  return triggers;
}

// It changes whenever the file does.
std::string stamp_of(const fs::path& file) {
  std::error_code missing;
  return formatted("{} {}", fs::last_write_time(file, missing).time_since_epoch().count(),
                   fs::file_size(file, missing));
}

}  // namespace

void Definitions::refresh(Reading& reading, const catalog::Job& job, bool is_stale) {
  const fs::path file = fs::path(job.folder) / Project::settings_file;
  const std::string stamp = stamp_of(file);
  const auto now = std::chrono::steady_clock::now();
  if (!is_stale && reading.stamp == stamp && reading.language == job.language &&
      (reading.problem.empty() || now < reading.time + faults_last))
    return;
  reading.stamp = stamp;
  reading.language = job.language;
  reading.time = now;
  try {
    const std::string text = fs::exists(file) ? files::read_text_file(file) : "";
    auto project = std::make_shared<const Project>(read_project(job.folder, job.language, text));
    reading.triggers = triggers_of(*project);
    if (!text.empty()) reading.written_triggers = reading.triggers;
    reading.project = std::move(project);
    reading.problem.clear();
  } catch (const std::exception& fault) {
    // The schedules stay, so that the next run fails and somebody hears of it.
    reading.triggers = reading.written_triggers;
    reading.problem = fault.what();
  }
}

std::map<std::string, std::shared_ptr<const Definition>> Definitions::read(
    const std::string& stale) {
  std::vector<Definition> all;
  warehouse_.commons().catalog.read([&](const catalog::Catalog& catalog) {
    for (const Entry* entry : catalog.children<catalog::Job>(catalog::server)) {
      Definition& definition =
          all.emplace_back(Definition{catalog.share(entry->id), catalog.at(entry->owner).name,
                                      catalog::is_administrator(catalog, {entry->owner})});
      for (const Entry* schedule : agent::schedules_of(catalog, definition.job()))
        definition.triggers.push_back(trigger_of(*schedule, zone_));
    }
  });
  std::map<std::string, std::shared_ptr<const Definition>> definitions;
  for (Definition& definition : all) {
    const catalog::Job& job = definition.job();
    if (definition.is_project()) {
      Reading& reading = readings_[job.uid];
      refresh(reading, job, job.uid == stale);
      definition.triggers = reading.triggers;
      definition.project = reading.project;
      definition.problem = reading.problem;
    }
    for (Trigger& trigger : definition.triggers)
      trigger.is_enabled = trigger.is_enabled && job.enabled && job.has_server;
    definitions.emplace(job.uid, std::make_shared<const Definition>(std::move(definition)));
  }
  std::erase_if(readings_,
                [&](const auto& reading) { return !definitions.contains(reading.first); });
  return definitions;
}

}  // namespace kontor::jobs
