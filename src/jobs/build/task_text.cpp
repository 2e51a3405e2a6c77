#include "jobs/build/task_text.h"

#include <algorithm>
#include <filesystem>

#include <unistd.h>

#include "base/text.h"
#include "files/location.h"
#include "files/text_file.h"
#include "jobs/errors.h"
#include "packages/model/project.h"

namespace kontor::jobs {
namespace {

namespace fs = std::filesystem;

void append(Pairs& pairs, const Pairs& more) {
  pairs.insert(pairs.end(), more.begin(), more.end());
}

std::string described(const Source& source, const Parameters& parameters) {
  return formatted("{}\n{}\n{}\n{}", source.connection, parameters.filled(join(source.table, ".")),
                   parameters.filled(source.query), parameters.filled(source.files));
}

}  // namespace

Pairs own_environment() {
  Pairs environment;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view entry = *each;
    const std::size_t split = entry.find('=');
    if (split != std::string_view::npos)
      environment.emplace_back(entry.substr(0, split), entry.substr(split + 1));
  }
  return environment;
}

Setup::Setup(const Project& built, session::SessionOptions options, BuildRequest asked)
    : project(built), request(std::move(asked)), base(std::move(options)) {
  if (!project.database.empty()) base.database = project.database;
  base.client.application = project.name;
  base.client.library = "kontor build";
  if (!request.is_trusted) {
    if (!project.mounts.empty() || !project.connections.empty())
      throw Error(262, "Only an administrator's project may have mounts and connections.");
    return;
  }
  // Those that the caller has given come last, and so win.
  files::Mounts mounts;
  for (const auto& [from, to] : project.mounts) {
    const bool is_url = files::kind_of(to) == files::LocationKind::url;
    mounts.add(from, is_url ? to : (fs::path(project.folder) / to).lexically_normal().native());
  }
  for (const auto& [from, to] : base.mounts.all()) mounts.add(from, to);
  mounts.reach = base.mounts.reach;
  mounts.barred_folder = base.mounts.barred_folder;
  mounts.working_folder = project.folder;
  base.mounts = std::move(mounts);
}

session::SessionOptions Setup::options_for(const Task& task, const Parameters& parameters) const {
  session::SessionOptions options = base;
  options.language = task.language;
  if (!task.database.empty()) options.database = task.database;
  // PostgreSQL would take them for settings.
  options.variables = task.language == Language::spark ? parameters.values() : Pairs();
  options.client.application += '/' + task.name;
  return options;
}

Parameters Setup::parameters_for(const Task& task, BusinessTime time) const {
  Pairs given = project.parameters;
  append(given, task.parameters);
  append(given, base.variables);
  return {given, run_time(project, time)};
}

std::string Setup::path_of(const Task& task) const { return fs::path(project.folder) / task.file; }

std::optional<std::string> Setup::variable(std::string_view name) const {
  const auto found = std::ranges::find(request.environment, name, &Pairs::value_type::first);
  return found != request.environment.end() ? std::optional(found->second) : std::nullopt;
}

std::string Setup::with_environment(const std::string& connection, std::string_view target) const {
  constexpr std::string_view open = "${env:";
  std::string result;
  for (std::size_t at = target.find(open); at != std::string_view::npos; at = target.find(open)) {
    const std::size_t close = std::min(target.find('}', at), target.size());
    const std::string_view name = target.substr(at + open.size(), close - at - open.size());
    const std::optional<std::string> value = variable(name);
    if (!value)
      throw Error(errors::bad_project, "The connection '{}' needs the environment variable {}.",
                  connection, excerpt(name));
    result.append(target.substr(0, at)).append(*value);
    target.remove_prefix(std::min(close + 1, target.size()));
  }
  return result.append(target);
}

std::string Setup::target_of(const std::string& connection) const {
  const auto is_meant = [&](const auto& pair) { return same_name(pair.first, connection); };
  if (const auto given = std::ranges::find_if(request.connections, is_meant);
      given != request.connections.end())
    return given->second;
  const auto own = std::ranges::find_if(project.connections, is_meant);
  if (own == project.connections.end())
    throw Error(errors::bad_project,
                "There is no connection '{}'. Put it under 'connections' in kontor.yml, or give "
                "--connection.",
                connection);
  return with_environment(connection, own->second);
}

packages::Request Setup::request_for(const Task& task, const Parameters& parameters) const {
  packages::Request asked{.file = path_of(task),
                          .values = parameters.values(),
                          .shares_names = true,
                          .environment = request.environment};
  for (const auto& [name, value] : task.parameters) asked.own_names.push_back(name);
  asked.targets = request.connections;
  for (const auto& [name, target] : project.connections) {
    if (std::ranges::none_of(request.connections,
                             [&](const auto& given) { return same_name(given.first, name); }))
      asked.targets.emplace_back(name, with_environment(name, target));
  }
  return asked;
}

Error placed_in(const syntax::tsql::Batch& batch, Error error) {
  const Position position = std::exchange(error.position, {});
  std::string place = batch.file;
  if (!error.routine.empty()) {
    place += formatted(": in {}, line {}", std::exchange(error.routine, {}), position.line);
  } else if (position.line > 0) {
    const syntax::tsql::ScriptPlace origin = batch.place_of(position.line);
    place = formatted("{}:{}", origin.file, origin.line);
    if (position.column > 0) place += formatted(":{}", position.column);
  }
  error.message = formatted("{}: {}", place, error.message);
  return error;
}

Script read_script(const Setup& setup, const Task& task, const Parameters& parameters) {
  const fs::path folder = setup.project.folder;
  const auto read = [&](const std::string& file) {
    const fs::path inside = fs::weakly_canonical(folder / file).lexically_relative(folder);
    if (!setup.request.is_trusted && *inside.begin() == "..")
      throw Error(262, "'{}' lies outside the project, which only an administrator's may read.",
                  file);
    const std::string text = files::read_text_file(folder / file);
    try {
      return syntax::tsql::ScriptFile{file, parameters.filled(text, task.language)};
    } catch (const Error& error) {
      throw placed_in({.file = file}, error);
    }
  };
  Script script;
  syntax::tsql::ScriptFile file = read(task.file);
  if (task.language != Language::tsql) return {{{.text = std::move(file.text), .file = task.file}}};
  const auto include = [&](const std::string& path, const std::string& from) {
    std::string local =
        setup.base.mounts.follow(path).is_mounted ? setup.base.mounts.resolve(path) : path;
    std::ranges::replace(local, '\\', '/');
    local = (fs::path(from).parent_path() / local).lexically_normal();
    script.included.push_back(folder / local);
    return read(local);
  };
  syntax::tsql::ScriptReader reader(std::move(file), {parameters.values(), include});
  try {
    while (std::optional<syntax::tsql::Batch> batch = reader.next())
      script.batches.push_back(*std::move(batch));
  } catch (const Error& error) {
    throw placed_in({.file = reader.current_file()}, error);
  }
  return script;
}

std::string fingerprint_of(const Setup& setup, const Task& task, const Parameters& parameters) {
  std::string all = formatted("{} {}\n", static_cast<int>(task.language),
                              name_key(setup.options_for(task, parameters).database));
  if (task.kind == TaskKind::sql) {
    for (const syntax::tsql::Batch& batch : read_script(setup, task, parameters).batches)
      all += formatted("{}\n{}\n", batch.count, batch.text);
    // A checkout on Windows changes no meaning.
    std::erase(all, '\r');
    for (const auto& [name, value] : parameters.values()) {
      // Spark SQL reads ${hivevar:name} itself.
      if (all.find(formatted(":{}}}", name)) != std::string::npos)
        all += formatted("{}={}\n", name, value);
    }
  } else if (task.kind == TaskKind::package) {
    all += packages::read_definition(setup.path_of(task));
    for (const auto& [name, value] : parameters.values()) {
      const bool is_own = std::ranges::count(task.parameters, name, &Pairs::value_type::first) > 0;
      if (is_own || all.find(name) != std::string::npos) all += formatted("{}={}\n", name, value);
    }
  } else if (const std::optional<Load>& load = task.load) {
    all += formatted("{}\n{}\n{}\n{} {}\n", described(load->source, parameters), load->watermark,
                     join(load->key, ","), load->look_back_count.value_or(0),
                     load->look_back_time.value_or(std::chrono::seconds()).count());
    for (const auto& [name, value] : load->format) all += formatted("{}={}\n", name, value);
  } else {
    const Dimension& dimension = *task.dimension;
    all += formatted("{}\n{} {}\n{}\n{}", described(dimension.source, parameters),
                     dimension.keeps_history, static_cast<int>(dimension.deletions),
                     join(dimension.key, ","), join(dimension.overwritten, ","));
  }
  return digest_of(all);
}

}  // namespace kontor::jobs
