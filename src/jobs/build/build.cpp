#include "jobs/build/build.h"

#include <array>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>

#include "base/text.h"
#include "catalog/built_in.h"
#include "engine/memory_rows.h"
#include "jobs/build/dispatcher.h"
#include "jobs/errors.h"
#include "session/notes.h"
#include "session/private_file.h"
#include "types/calendar.h"

namespace kontor::jobs {
namespace {

// One build of a project runs at a time, since each decides by the records that it has read.
class ProjectLock {
 public:
  ProjectLock(const session::Warehouse& warehouse, const Project& project, session::Output& output,
              const Cancellation& cancellation)
      : file_(formatted("{}/build-{}", warehouse.folder(), digest_of(name_key(project.name))),
              O_RDONLY | O_CREAT) {
    for (bool has_said = false; flock(file_.descriptor(), LOCK_EX | LOCK_NB) != 0;
         has_said = true) {
      file_.check(errno == EWOULDBLOCK, "lock");
      if (!has_said) output.message(formatted("Waiting for another build of {}.", project.name));
      cancellation.throw_if_requested();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }

 private:
  session::OpenFile file_;
};

// Whoever edits kontor.yml chooses the name, and with it whose records the build would change.
void claim_name(const Setup& setup, session::Session& session, session::Output& output) {
  const Project& project = setup.project;
  const std::string key = Records(project.name).key("project");
  session.work(output, [&](session::Runtime& runtime) {
    const std::optional<std::string> folder = session::read_note(runtime, key);
    if (folder == project.folder) return;
    if (folder && !setup.request.is_trusted)
      throw Error(262,
                  "A project in another folder is named {}. Give this one another name, or have an "
                  "administrator build it once.",
                  project.name);
    session::put_note(runtime, key, project.folder);
  });
}

std::pair<BusinessTime, BusinessTime> times_of(const Project& project,
                                               const BuildRequest& request) {
  if (request.parallel < 1 || request.parallel > BuildRequest::max_parallel ||
      request.parallel_dates < 1 || request.parallel_dates > BuildRequest::max_parallel)
    throw Error(errors::limit_exceeded, "From 1 to {} tasks and dates can run at once.",
                BuildRequest::max_parallel);
  if (request.from.empty() && request.to.empty()) {
    const BusinessTime now = business_time_at(project, current_time().utc_ticks);
    return {now, now};
  }
  const BusinessTime first = read_business_time(request.from, project.cycle);
  const BusinessTime last =
      read_business_time(request.to.empty() ? request.from : request.to, project.cycle, true);
  if (last < first) throw Error(errors::invalid_argument, "The last date lies before the first.");
  if ((last - first) / length_of(project.cycle) >= BuildRequest::max_times)
    throw Error(errors::limit_exceeded, "One build covers at most {} business dates.",
                BuildRequest::max_times);
  return {first, last};
}

void show_plan(const Project& project, const Graph& graph, const std::vector<std::size_t>& selected,
               Planner& planner, std::pair<BusinessTime, BusinessTime> times,
               session::Output& output, const Cancellation& cancellation) {
  // In the order of Action.
  static constexpr auto actions =
      std::to_array<std::string_view>({"skip", "run", "run", "check", "refuse", "block"});
  std::vector<session::ResultColumn> columns;
  for (const char* name : {"date", "task", "layer", "action", "reason", "after"})
    columns.push_back({name, string_type});
  const std::vector<Type> types(columns.size(), string_type);
  output.begin_result(columns);
  for (BusinessTime time = times.first; time <= times.second && !cancellation.requested();
       time += length_of(project.cycle)) {
    Day day = planner.begin(time);
    planner.pretend(day);
    std::vector<Row> rows;
    for (const std::size_t task : selected) {
      std::vector<std::string> after;
      for (const std::size_t above : graph[task].upstream)
        after.push_back(project.tasks[above].name);
      const Decision& decision = day.plan[rows.size()];
      rows.push_back({day.date, project.tasks[task].name, project.tasks[task].layer,
                      actions.at(static_cast<std::size_t>(decision.action)), decision.reason,
                      join(after, ", ")});
    }
    engine::send_rows(rows, types, [&](std::span<const Vector> vectors, std::size_t count) {
      output.rows(vectors, count);
    });
  }
  output.end_result();
}

}  // namespace

bool build(session::Warehouse& warehouse, const session::SessionOptions& options,
           const BuildRequest& request, session::Output& output,
           const Cancellation& cancellation) try {
  const Project project = read_project(request.folder, options.language);
  if (project.tasks.empty())
    throw Error(errors::bad_project,
                "'{}' has no tasks: no .sql, .hql, .pgsql, .dtsx or .ispac file, and no load in "
                "kontor.yml.",
                request.folder);
  const Setup setup(project, options, request);
  const auto times = times_of(project, request);
  std::optional<ProjectLock> lock;
  if (!request.only_plans) lock.emplace(warehouse, project, output, cancellation);
  session::Session session(warehouse, {.database = options.database,
                                       .login = options.login,
                                       .mounts = setup.base.mounts,
                                       .client = setup.base.client});
  const Graph graph = graph_of(setup, session);
  const std::vector<std::size_t> selected = select_tasks(project, graph, request.select);
  Planner planner(setup, graph, selected, session);
  if (request.only_plans) {
    show_plan(project, graph, selected, planner, times, output, cancellation);
    cancellation.throw_if_requested();
    return true;
  }

  claim_name(setup, session, output);
  TaskHistory history(warehouse.folder());
  history.fail_unfinished(project.name);
  std::mutex saying;
  const auto say = [&](std::string_view line) {
    const std::scoped_lock held(saying);
    output.message(line);
  };
  const auto report = [&](const Error& error) {
    const std::scoped_lock held(saying);
    output.error(error);
  };
  const Site site{
      warehouse, setup,
      graph,     planner.records,
      history,   options.login.empty() ? std::string(catalog::administrator) : options.login,
      say};
  const Tally tally =
      Dispatcher(site, planner, selected, report).run(times.first, times.second, cancellation);
  output.message(formatted("{} succeeded, {} skipped, {} failed, {} not run.", tally.ran,
                           tally.skipped, tally.failed, tally.blocked));
  cancellation.throw_if_requested();
  return tally.failed == 0 && tally.blocked == 0;
} catch (const Error& error) {
  output.error(error);
  return false;
}

bool build(session::Session& session, const session::SessionOptions& options,
           const BuildRequest& request, session::Output& output) {
  bool has_succeeded = false;
  session.work(output, [&](session::Runtime& runtime) {
    has_succeeded = build(runtime.warehouse, options, request, output, runtime.cancellation);
  });
  return has_succeeded;
}

}  // namespace kontor::jobs
