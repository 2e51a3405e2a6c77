#include "jobs/project/project.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/text.h"
#include "bind/names.h"
#include "files/text_file.h"
#include "jobs/errors.h"
#include "jobs/project/setting.h"
#include "jobs/scheduler/cron.h"
#include "session/warehouse.h"

namespace kontor::jobs {
namespace {

namespace fs = std::filesystem;

constexpr int max_retries = 100;

Language language_of(const Setting& setting) {
  constexpr std::array languages{Language::tsql, Language::spark, Language::postgres};
  return languages.at(setting.choice({"tsql", "spark", "postgres"}));
}

void add_pairs(const Setting& setting, Pairs& pairs) {
  for (const Setting& member : setting.members()) pairs.emplace_back(member.key(), member.text());
}

// Visual Studio leaves copies of its packages in bin and obj.
bool holds_no_tasks(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename();
  if (name.starts_with('.') || name.starts_with('_')) return true;
  return entry.is_directory() && (name == "bin" || name == "obj" ||
                                  fs::exists(entry.path() / session::Warehouse::format_file));
}

std::optional<Task> task_in(const fs::path& file, Language language) {
  const std::string extension = ascii_lower(file.extension().native());
  Task task{.name = fs::path(file).replace_extension(), .file = file, .language = language};
  if (extension == ".hql") {
    task.language = Language::spark;
  } else if (extension == ".pgsql" || extension == ".psql") {
    task.language = Language::postgres;
  } else if (extension == ".dtsx" || extension == ".ispac") {
    task.kind = TaskKind::package;
    task.language = Language::tsql;
  } else if (extension != ".sql") {
    return std::nullopt;
  }
  return task;
}

class ProjectReader {
 public:
  ProjectReader(const fs::path& folder, Language language)
      : project_{.name = folder.filename(), .folder = folder, .layers = usual_layers()},
        language_(language) {}

  Project read(const Setting& root) && {
    std::vector<Setting> options;
    std::vector<Setting> schedules;
    const auto each = [](const auto& use) {
      return [use](const Setting& map) { std::ranges::for_each(map.members(), use); };
    };
    root.read({
        {"name", [&](const Setting& value) { project_.name = value.text(); }},
        {"dialect", [&](const Setting& value) { language_ = language_of(value); }},
        {"database", [&](const Setting& value) { project_.database = value.text(); }},
        {"time_zone", [&](const Setting& value) { read_zone(value); }},
        {"cycle",
         [&](const Setting& value) {
           project_.cycle = static_cast<Cycle>(value.choice({"daily", "hourly", "five_minutes"}));
         }},
        {"parameters", [&](const Setting& value) { add_pairs(value, project_.parameters); }},
        {"mounts", [&](const Setting& value) { add_pairs(value, project_.mounts); }},
        {"connections", [&](const Setting& value) { add_pairs(value, project_.connections); }},
        {"layers", [&](const Setting& value) { read_layers(value); }},
        {"ignore", [&](const Setting& value) { ignored_ = value.texts(); }},
        {"loads", each([&](const Setting& value) {
           declare(value, TaskKind::load).load = read_load(value);
         })},
        {"dimensions", each([&](const Setting& value) {
           declare(value, TaskKind::dimension).dimension = read_dimension(value);
         })},
        {"checks", each([&](const Setting& value) {
           std::ranges::move(read_checks(value), std::back_inserter(project_.checks));
         })},
        {"tasks", [&](const Setting& value) { options = value.members(); }},
        {"schedules", [&](const Setting& value) { schedules = value.members(); }},
    });
    add_files();
    sort_tasks();
    for (const Setting& setting : options) {
      for (const std::size_t index : named(setting, setting.key()))
        read_options(setting, project_.tasks[index]);
    }
    for (const Setting& setting : schedules) read_schedule(setting);
    return std::move(project_);
  }

 private:
  void read_zone(const Setting& setting) {
    project_.time_zone = setting.text();
    if (!Zone::find(project_.time_zone))
      throw setting.wrong("'time_zone' takes a name such as Europe/Berlin.");
  }

  void read_layers(const Setting& setting) {
    project_.layers.clear();
    for (const Setting& layer : setting.members())
      project_.layers.push_back({layer.key(), layer.texts()});
  }

  Task& declare(const Setting& setting, TaskKind kind) {
    return project_.tasks.emplace_back(
        Task{.name = setting.key(), .kind = kind, .file = Project::settings_file});
  }

  void add_files() {
    for (auto entry = fs::recursive_directory_iterator(project_.folder); entry != decltype(entry)();
         ++entry) {
      const fs::path file = entry->path().lexically_relative(project_.folder);
      const auto is_meant = [&](const std::string& pattern) {
        return matches(trim_right(pattern, "/"), file.native());
      };
      if (holds_no_tasks(*entry) || std::ranges::any_of(ignored_, is_meant)) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        if (std::optional<Task> task = task_in(file, language_))
          project_.tasks.push_back(*std::move(task));
      }
      if (project_.tasks.size() > Project::max_tasks)
        throw Error(errors::limit_exceeded, "'{}' has more than {} tasks.", project_.folder,
                    Project::max_tasks);
    }
  }

  void sort_tasks() {
    std::ranges::sort(project_.tasks, {}, &Task::name);
    for (Task& task : project_.tasks) {
      task.layer = layer_of(project_.layers, task.name);
      const auto [first, is_new] = indexes_.emplace(name_key(task.name), indexes_.size());
      if (!is_new)
        throw Error(errors::bad_project, "Two tasks are named '{}', in {} and in {}. Rename one.",
                    task.name, project_.tasks[first->second].file, task.file);
    }
  }

  std::vector<std::size_t> named(const Setting& setting, const std::string& pattern) const {
    if (const auto exact = indexes_.find(name_key(pattern)); exact != indexes_.end())
      return {exact->second};
    std::vector<std::size_t> found;
    std::vector<std::string> names;
    for (const Task& task : project_.tasks) {
      if (matches(pattern, task.name) || matches(pattern, task.file)) found.push_back(names.size());
      names.push_back(task.name);
    }
    if (found.empty())
      throw setting.wrong(formatted("No task is named '{}'.{}", excerpt(pattern),
                                    bind::suggestion(pattern, names)));
    return found;
  }

  void read_options(const Setting& setting, Task& task) const {
    const auto read_after = [&](const Setting& value) {
      for (const std::string& pattern : value.texts()) {
        for (const std::size_t index : named(value, pattern)) {
          if (&project_.tasks[index] != &task) task.after.push_back(project_.tasks[index].name);
        }
      }
    };
    const auto read_dialect = [&](const Setting& value) {
      const Language language = language_of(value);
      if (task.kind == TaskKind::sql) task.language = language;
    };
    setting.read({
        {"dialect", read_dialect},
        {"database", [&](const Setting& value) { task.database = value.text(); }},
        {"layer", [&](const Setting& value) { task.layer = value.text(); }},
        {"after", read_after},
        {"depends_on_past", [&](const Setting& value) { task.depends_on_past = value.flag(); }},
        {"once", [&](const Setting& value) { task.runs_once = value.flag(); }},
        {"enabled", [&](const Setting& value) { task.is_enabled = value.flag(); }},
        {"retries", [&](const Setting& value) { task.retries = value.integer(0, max_retries); }},
        {"retry_delay", [&](const Setting& value) { task.retry_delay = value.duration(); }},
        {"timeout", [&](const Setting& value) { task.timeout = value.duration(); }},
        {"parameters", [&](const Setting& value) { add_pairs(value, task.parameters); }},
    });
  }

  void read_schedule(const Setting& setting) {
    Schedule schedule{.name = setting.key(), .line = setting.line()};
    const auto read_cron = [&](const Setting& value) {
      schedule.cron = value.text();
      try {
        const Cron cron(schedule.cron);
      } catch (const Error& error) {
        throw value.wrong(error.message);
      }
    };
    setting.read({
        {"cron", read_cron},
        {"select", [&](const Setting& value) { schedule.select = value.texts(); }},
        {"enabled", [&](const Setting& value) { schedule.is_enabled = value.flag(); }},
        {"catch_up", [&](const Setting& value) { schedule.catches_up = value.flag(); }},
        {"retries",
         [&](const Setting& value) { schedule.retries = value.integer(0, max_retries); }},
        {"retry_delay", [&](const Setting& value) { schedule.retry_delay = value.duration(); }},
        {"timeout", [&](const Setting& value) { schedule.timeout = value.duration(); }},
        {"mail", [&](const Setting& value) { schedule.mail = value.texts(); }},
        {"webhook", [&](const Setting& value) { schedule.webhook = value.text(); }},
    });
    if (schedule.cron.empty())
      throw setting.wrong("A schedule needs 'cron', as in \"30 2 * * *\".");
    project_.schedules.push_back(std::move(schedule));
  }

  Project project_;
  Language language_;
  std::vector<std::string> ignored_;
  // By name_key().
  std::map<std::string, std::size_t> indexes_;
};

}  // namespace

Project read_project(const std::string& folder, Language language,
                     const std::optional<std::string>& settings) try {
  const fs::path root = fs::canonical(folder);
  const fs::path file = root / Project::settings_file;
  if (fs::exists(fs::path(file).replace_extension(".yaml")))
    throw Error(errors::bad_project, "Rename kontor.yaml in '{}' to kontor.yml.", folder);
  const std::string text = settings           ? *settings
                           : fs::exists(file) ? files::read_text_file(file)
                                              : "";
  return ProjectReader(root, language).read(Setting::parse(text, Project::settings_file));
} catch (const fs::filesystem_error& error) {
  throw Error(errors::bad_project, "Cannot read the project in '{}': {}.", folder,
              error.code().message());
}

}  // namespace kontor::jobs
