// A project's tasks in their order, their runs, and builds on request.
#include "server/http/api/projects.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "jobs/build/graph.h"
#include "jobs/build/task_history.h"
#include "jobs/build/task_text.h"
#include "server/http/dialects.h"
#include "session/lineage/feeds.h"
#include "types/zone.h"

namespace kontor::server::http {
namespace {

using jobs::JobSummary;
using jobs::TaskRun;
using session::Runtime;

constexpr int listed_builds = 10;

// Runs are recorded under a name that any project can give itself, so the name alone shows none.
class RunFilter {
 public:
  // For those of one login, unless the actor may watch all.
  RunFilter(const Runtime& runtime, const catalog::Entry* login)
      : sees_all_(may(runtime, "VIEW SERVER STATE", catalog::server)) {
    if (login == nullptr) return;
    login_ = login->name;
    created_ = Zone::of_machine().to_utc(login->created);
  }

  bool admits(const TaskRun& run) const {
    return sees_all_ || (!login_.empty() && same_name(run.login, login_) &&
                         created_ <= round_to_datetime(run.start));
  }
  std::vector<TaskRun> admitted(std::vector<TaskRun> runs) const {
    std::erase_if(runs, [&](const TaskRun& run) { return !admits(run); });
    return runs;
  }

 private:
  bool sees_all_;
  std::string login_;
  std::int64_t created_ = 0;
};

// Whoever sees a job sees what it has run, which is under its owner's name.
RunFilter filter_for(Call& call, const JobSummary& job) {
  std::optional<RunFilter> filter;
  call.look([&](Runtime& runtime) {
    filter.emplace(runtime,
                   runtime.catalog.find(catalog::server, catalog::NameSpace::principal, job.owner));
  });
  return *filter;
}

Json describe_run(const TaskRun& run) {
  return Json::object({{"id", run.number},
                       {"task", run.task},
                       {"date", run.date},
                       {"login", run.login},
                       {"start", utc_time(run.start)},
                       {"end", utc_time(run.end)},
                       {"status", name_of(run.status)},
                       {"rows", run.rows},
                       {"error", run.error}});
}

Response list(Call& call) {
  Json all = std::vector<Json>();
  for (const JobSummary& job : visible_jobs(call)) {
    if (job.folder.empty()) continue;
    all.add(Json::object(
        {{"name", job.name},
         {"folder", job.folder},
         {"owner", job.owner},
         {"running", job.last && job.last->outcome == session::agent::Outcome::running}}));
  }
  return Json::object({{"projects", all}});
}

// With no more trust than its runs have, and no more than the visitor has.
jobs::Graph graph_for(Call& call, const JobSummary& job, const jobs::Project& project) {
  jobs::BuildRequest request{.folder = job.folder, .is_trusted = job.is_trusted};
  if (job.is_trusted) request.environment = jobs::own_environment();
  const jobs::Setup setup(project, call.options(job.database, job.language), std::move(request));
  call.enter(setup.base.database);
  return jobs::graph_of(setup, call.session());
}

Json table_references(const Runtime& runtime, const std::vector<std::string>& names) {
  return Json::array(names, [&](std::string_view name) {
    const std::size_t first = name.find('.');
    const std::size_t second = name.find('.', first + 1);
    const catalog::Entry* table =
        second == name.npos
            ? nullptr
            : find_table(runtime, name.substr(0, first), name.substr(first + 1, second - first - 1),
                         name.substr(second + 1));
    return Json::object({{"name", name}, {"id", table != nullptr ? Json(table->id) : Json()}});
  });
}

Json describe_tasks(const Runtime& runtime, const jobs::Project& project,
                    const jobs::Graph& graph) {
  constexpr std::array kinds{"sql", "package", "load", "dimension"};
  Json all = std::vector<Json>();
  for (std::size_t i = 0; i < graph.size(); ++i) {
    const jobs::Task& task = project.tasks[i];
    const jobs::TaskNode& node = graph[i];
    if (node.is_part) continue;
    all.add(Json::object(
        {{"name", task.name},
         {"kind", kinds.at(static_cast<std::size_t>(task.kind))},
         {"file", task.file},
         {"dialect", dialect_name(task.language)},
         {"layer", task.layer},
         {"enabled", task.is_enabled},
         {"dependsOnPast", task.depends_on_past},
         {"upstream",
          Json::array(node.upstream, [&](std::size_t at) { return project.tasks[at].name; })},
         {"reads", table_references(runtime, node.reads)},
         {"writes", table_references(runtime, node.writes)},
         {"checks",
          Json::array(node.checks, [&](std::size_t at) { return project.checks[at].name; })}}));
  }
  return all;
}

Response details(Call& call) {
  const JobSummary job = project_job(call);
  const bool edits = may_edit(call, job);
  jobs::Project project;
  jobs::Graph graph;
  std::string version;
  Json problem;
  try {
    // Before the file is read, so that a change in between makes it stale, and not the other way.
    if (edits) version = settings_version(job);
    project = jobs::read_project(job.folder, job.language);
    graph = graph_for(call, job, project);
  } catch (const Error& error) {
    // It may quote a file.
    problem = edits ? error.message : "The order of its tasks cannot be read with your rights.";
    graph.resize(project.tasks.size());
  }
  const Json schedules = Json::array(project.schedules, [&](const jobs::Schedule& schedule) {
    const auto timed =
        std::ranges::find(job.schedules, schedule.name, &jobs::ScheduleSummary::name);
    return Json::object({{"name", schedule.name},
                         {"cron", schedule.cron},
                         {"select", schedule.select},
                         {"enabled", schedule.is_enabled},
                         {"next", timed != job.schedules.end() ? utc_time(timed->next) : Json()}});
  });
  return call.answer([&](Runtime& runtime) {
    return Json::object(
        {{"name", job.name},
         {"folder", job.folder},
         {"owner", job.owner},
         {"timeZone", project.time_zone.empty() ? Zone::of_machine().name() : project.time_zone},
         {"layers",
          Json::array(project.layers, [](const jobs::Layer& layer) { return layer.name; })},
         {"tasks", describe_tasks(runtime, project, graph)},
         {"schedules", schedules},
         {"settingsVersion", version},
         {"mayChange", edits},
         {"problem", problem}});
  });
}

Response grid(Call& call) {
  const JobSummary job = project_job(call);
  // The builds come first, so that none is shown as ended with a task that still runs.
  const auto builds = scheduler_for(call).history(call.login(), job.name, listed_builds);
  const auto count = static_cast<int>(call.parameter("dates", 14, 1, 366));
  const std::vector<TaskRun> cells = filter_for(call, job).admitted(
      jobs::TaskHistory(call.warehouse().folder()).grid(job.project, count));
  std::set<std::string> dates;
  for (const TaskRun& cell : cells) dates.insert(cell.date);
  return Json::object({{"dates", Json::array(dates, std::identity())},
                       {"cells", Json::array(cells, describe_run)},
                       {"builds", Json::array(builds, [&](const jobs::JobRun& run) {
                          return describe(run, job.name);
                        })}});
}

Response runs(Call& call) {
  const JobSummary job = project_job(call);
  const std::vector<TaskRun> all =
      jobs::TaskHistory(call.warehouse().folder())
          .runs(job.project, call.request.parameter("task"), call.request.parameter("date"));
  return Json::object({{"runs", Json::array(filter_for(call, job).admitted(all), describe_run)}});
}

Response run_with_log(Call& call) {
  const JobSummary job = project_job(call);
  jobs::TaskHistory history(call.warehouse().folder());
  const std::optional<TaskRun> run = history.run(call.number(1, "run"));
  if (!run || run->project != job.project || !filter_for(call, job).admits(*run))
    throw no_such("run");
  return describe_run(*run).with({{"log", history.log(run->number)}});
}

Response build(Call& call) {
  const Fields body =
      call.body({"from", "to", "select", "force", "appendAgain", "parallel", "parallelDates"});
  jobs::BuildRequest request{.from = body.text("from", ""),
                             .to = body.text("to", ""),
                             .select = body.texts("select"),
                             .force = body.flag("force"),
                             .append_again = body.flag("appendAgain")};
  if (request.from.empty() && !request.to.empty())
    throw refusal(Status::bad_request, "'to' needs 'from'.");
  for (const auto& [name, degree] :
       {std::pair("parallel", &request.parallel), {"parallelDates", &request.parallel_dates}})
    *degree = static_cast<int>(body.number(name, *degree, 1, jobs::BuildRequest::max_parallel));
  return Json::object(
      {{"id", scheduler_for(call).start(call.login(), project_job(call).name, request)}});
}

constexpr Route routes[] = {{"GET", "projects", list},
                            {"GET", "projects/*", details},
                            {"GET", "projects/*/grid", grid},
                            {"GET", "projects/*/runs", runs},
                            {"GET", "projects/*/runs/*", run_with_log},
                            {"POST", "projects/*/build", build}};

RunFilter own_runs(const Runtime& runtime) {
  return {runtime, runtime.catalog.find(runtime.context.actor.login)};
}

}  // namespace

JobSummary project_job(const Call& call) {
  JobSummary job = scheduler_for(call).find(call.login(), call.arguments[0]);
  if (job.folder.empty()) throw no_such("project");
  return job;
}

// What a trusted project's files say runs with an administrator's rights.
bool may_edit(Call& call, const JobSummary& job) {
  bool is_administrator = false;
  call.look([&](Runtime& runtime) {
    is_administrator = catalog::is_administrator(runtime.catalog, runtime.context.actor);
  });
  return job.may_change && (is_administrator || !job.is_trusted);
}

// A finding has rows, which a check's own query may have taken from any table.
Json checks_of(const Runtime& runtime, const catalog::Entry& table) {
  const catalog::Catalog& catalog = runtime.catalog;
  jobs::TaskHistory history(runtime.warehouse.folder());
  const std::string name = name_key(formatted("{}.{}", catalog.at(catalog.database_of(table)).name,
                                              catalog.qualified_name(table)));
  const RunFilter filter = own_runs(runtime);
  return Json::array(history.checks(name), [&](const jobs::CheckResult& check) {
    const bool shows_rows = may(runtime, "SELECT", table.id) &&
                            filter.admits(history.run(check.run).value_or(TaskRun()));
    return Json::object({{"name", check.name},
                         {"date", check.date},
                         {"passed", check.has_passed},
                         {"blocking", check.is_blocking},
                         {"finding", shows_rows ? check.finding : ""}});
  });
}

Json last_write_of(const Runtime& runtime, const catalog::Entry& table) {
  const catalog::Entry* record = session::lineage::record_of(runtime.catalog, table.id);
  if (record == nullptr || record->as<catalog::Lineage>().writings.empty()) return {};
  const catalog::Writer& writer = record->as<catalog::Lineage>().writings.back().writer;
  const std::size_t slash = writer.application.find('/');
  if (writer.library != "kontor build" || slash == std::string::npos) return {};
  const std::string project = writer.application.substr(0, slash);
  jobs::TaskHistory history(runtime.warehouse.folder());
  for (const TaskRun& run : own_runs(runtime).admitted(
           history.runs(project, writer.application.substr(slash + 1), ""))) {
    if (run.status == jobs::TaskStatus::succeeded)
      return describe_run(run).with({{"project", project}});
  }
  return {};
}

Routes project_routes() { return routes; }

}  // namespace kontor::server::http
