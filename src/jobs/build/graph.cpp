#include "jobs/build/graph.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "base/text.h"
#include "bind/names.h"
#include "jobs/errors.h"
#include "jobs/order/survey.h"

namespace kontor::jobs {
namespace {

using Indexes = std::vector<std::size_t>;

// Of the tasks that use one object, each waits for the writers of an earlier turn.
enum class Turn : std::uint8_t {
  drop,
  define,
  alter,
  need,
  clear,
  replace,
  add,
  update,
  read,
  consume
};

Turn turn_of(const Use& use, bool uses_dates) {
  if (use.defines) return Turn::define;
  if (use.empties && use.reads && !use.adds()) return Turn::consume;
  if (use.drops) return Turn::drop;
  if (!use.changes_rows()) return use.alters ? Turn::alter : use.reads ? Turn::read : Turn::need;
  if (use.empties) return use.adds() ? Turn::replace : Turn::clear;
  if (use.updates) return Turn::update;
  if (use.adds()) return Turn::add;
  // A DELETE of a date makes room for its rows, and any other tidies up what has been loaded.
  return uses_dates && !use.reads ? Turn::clear : Turn::update;
}

// In an order in which each comes after its upstream, and otherwise by name. Those in or behind a
// cycle are left out.
Indexes in_order(const Graph& graph) {
  std::vector<Indexes> downstream(graph.size());
  Indexes waiting(graph.size());
  std::priority_queue<std::size_t, Indexes, std::greater<>> ready;
  for (std::size_t i = 0; i < graph.size(); ++i) {
    for (const std::size_t above : graph[i].upstream) downstream[above].push_back(i);
    waiting[i] = graph[i].upstream.size();
    if (waiting[i] == 0) ready.push(i);
  }
  Indexes order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t below : downstream[order.back()]) {
      if (--waiting[below] == 0) ready.push(below);
    }
  }
  return order;
}

// Adds all that can be reached from those in `found`.
void spread(std::set<std::size_t>& found, const std::function<const Indexes&(std::size_t)>& next) {
  for (Indexes open(found.begin(), found.end()); !open.empty();) {
    const std::size_t task = open.back();
    open.pop_back();
    for (const std::size_t other : next(task)) {
      if (found.insert(other).second) open.push_back(other);
    }
  }
}

class GraphMaker {
 public:
  GraphMaker(const Setup& setup, session::Session& session)
      : setup_(setup),
        tasks_(setup.project.tasks),
        survey_(survey_project(setup, session)),
        graph_(tasks_.size()),
        reasons_(tasks_.size()) {}

  Graph make() && {
    mark_parts();
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      if (!graph_[i].is_part) describe(i);
    }
    mark_definers();
    add_declared_edges();
    add_found_edges();
    const Indexes order = in_order(graph_);
    if (order.size() < graph_.size()) throw cycle(order);
    attach_checks(order);
    for (TaskNode& node : graph_) std::ranges::sort(node.upstream);
    mark_replacers(order);
    return std::move(graph_);
  }

 private:
  void mark_parts() {
    std::set<std::string> parts;
    for (const TaskSurvey& task : survey_.tasks) {
      for (const std::string& file : task.parts) parts.insert(name_key(file));
    }
    for (std::size_t i = 0; i < tasks_.size(); ++i)
      graph_[i].is_part = parts.contains(name_key(setup_.path_of(tasks_[i])));
  }

  void describe(std::size_t index) {
    const TaskSurvey& survey = survey_.tasks[index];
    TaskNode& node = graph_[index];
    std::vector<std::string> logs;

    bool does_more_than_log = false;
    for (const auto& [name, use] : survey.uses) {
      users_[name].emplace_back(turn_of(use, survey.uses_dates), index);
      if (use.reads) node.reads.push_back(name);
      if (use.writes()) node.writes.push_back(name);
      if (use.empties || use.deletes) node.clears.push_back(name);
      // One that reads its target is taken to look for what is there already.
      const bool repeats = !use.empties && !use.deletes && !use.reads && !use.fills;
      if (repeats && (use.appends || use.logs)) (use.appends ? node.appends : logs).push_back(name);
      if (use.drops) node.drops.push_back(name);
      node.updates = node.updates || use.updates || use.empties ||
                     tasks_[index].file == Project::settings_file;

      does_more_than_log = does_more_than_log || (use.changes_rows() && !(repeats && use.logs));
    }
    // Beside other work, a row of VALUES is an entry in a log, which a second run should have too.
    if (!does_more_than_log) node.appends.insert(node.appends.end(), logs.begin(), logs.end());
    node.runs_as_written = survey.runs_as_written;
    node.acts_outside = survey.acts_outside;
  }

  // To drop and make a table on each date would lose its earlier dates, so that is done only for a
  // task that appends to it, and may count on finding it empty.
  void mark_definers() {
    std::set<std::string> appended;
    for (const TaskNode& node : graph_) appended.insert(node.appends.begin(), node.appends.end());
    const auto only_defines = [&](const std::pair<const std::string, Use>& item) {
      const auto& [name, use] = item;
      const bool is_table = !parent_of(parent_of(name)).empty();
      return !use.changes_rows() ||
             (use.drops && use.defines && is_table && !use.adds() && !appended.contains(name));
    };
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      const TaskSurvey& survey = survey_.tasks[i];
      if (tasks_[i].runs_once.value_or(false) && survey.uses_dates)
        throw Error(errors::bad_project, "{} uses the date, so it cannot run once for all dates.",
                    tasks_[i].name);
      graph_[i].runs_once = tasks_[i].runs_once.value_or(
          !graph_[i].writes.empty() && !survey.is_opaque && !survey.uses_dates &&
          std::ranges::all_of(survey.uses, only_defines));
    }
  }

  void add_edge(std::size_t from, std::size_t to, std::string_view object) {
    if (from != to && reasons_[to].emplace(from, object).second)
      graph_[to].upstream.push_back(from);
  }

  void add_declared_edges() {
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      for (const std::string& name : tasks_[i].after) {
        const auto above = std::ranges::lower_bound(tasks_, name, {}, &Task::name);
        add_edge(static_cast<std::size_t>(above - tasks_.begin()), i, "");
      }
    }
  }

  void add_found_edges() {
    // What is declared wins over what is found.
    std::map<std::size_t, std::set<std::size_t>> declared_above;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      if (graph_[i].upstream.empty()) continue;
      spread(declared_above[i] = {i},
             [&](std::size_t task) -> const Indexes& { return graph_[task].upstream; });
    }
    for (auto& [name, users] : users_) {
      // Where no script makes the table, its load does.
      const bool is_defined =
          std::ranges::count(users, Turn::define, &std::pair<Turn, std::size_t>::first) > 0;
      for (auto& [turn, task] : users) {
        if (!is_defined && survey_.tasks[task].uses.at(name).makes_if_missing) turn = Turn::define;
      }
      const bool is_consumed = std::ranges::max(users).first == Turn::consume;
      for (const auto& [turn, writer] : users) {
        if (turn == Turn::need || (turn == Turn::read && !is_consumed)) continue;
        const auto declared = declared_above.find(writer);
        for (const auto& [later, task] : users) {
          if (later > turn &&
              (declared == declared_above.end() || !declared->second.contains(task)))
            add_edge(writer, task, name);
        }
      }
    }
  }

  // A table holds one date at a time if it is emptied, and filled from something that is dated.
  void mark_replacers(const Indexes& order) {
    std::vector<bool> is_dated(graph_.size());
    std::set<std::string> emptied;
    std::set<std::string> dated;
    for (const std::size_t i : order) {
      is_dated[i] = survey_.tasks[i].uses_dates ||
                    std::ranges::any_of(graph_[i].upstream,
                                        [&](std::size_t above) { return is_dated[above]; });
      for (const auto& [name, use] : survey_.tasks[i].uses) {
        if (use.empties && !graph_[i].runs_once) emptied.insert(name);
        if (use.adds() && is_dated[i]) dated.insert(name);
      }
    }
    for (const std::string& name : dated) {
      if (!emptied.contains(name)) continue;
      for (const auto& [turn, task] : users_[name]) {
        if (turn < Turn::read && !graph_[task].runs_once &&
            survey_.tasks[task].uses.at(name).changes_rows())
          graph_[task].replaces = true;
      }
    }
  }

  Error cycle(const Indexes& order) const {
    const std::set<std::size_t> free(order.begin(), order.end());
    const auto is_caught = [&](std::size_t task) { return !free.contains(task); };
    Indexes path{0};
    while (!is_caught(path[0])) ++path[0];
    for (std::set<std::size_t> seen; seen.insert(path.back()).second;)
      path.push_back(*std::ranges::find_if(graph_[path.back()].upstream, is_caught));
    path.erase(path.begin(), std::ranges::find(path, path.back()));
    std::vector<std::string> steps;
    for (std::size_t i = 0; i + 1 < path.size(); ++i) {
      const std::string& object = reasons_[path[i]].at(path[i + 1]);
      steps.push_back(
          formatted("{} waits for {}{}", tasks_[path[i]].name, tasks_[path[i + 1]].name,
                    object.empty() ? ", as kontor.yml says" : ", which writes " + object));
    }
    return {errors::bad_project,
            "The tasks form a cycle: {}. Say which comes first with 'after' in kontor.yml.",
            join(steps, "; ")};
  }

  // A table is checked once all its writers are through, so the last of them waits for the others.
  void attach_checks(const Indexes& order) {
    Indexes place(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) place[order[i]] = i;
    for (std::size_t check = 0; check < survey_.checks.size(); ++check) {
      Indexes writers;
      Indexes readers;
      for (const auto& [name, use] : survey_.checks[check].uses) {
        if (!use.reads) continue;
        for (const auto& [turn, task] : users_[name]) {
          if (turn >= Turn::read)
            readers.push_back(task);
          else if (survey_.tasks[task].uses.at(name).changes_rows())
            writers.push_back(task);
        }
      }
      if (writers.empty() && readers.empty())
        throw Error(errors::bad_project,
                    "kontor.yml has checks of {}, which no task reads or writes.",
                    join(setup_.project.checks[check].table, "."));
      if (writers.empty()) {
        for (const std::size_t task : std::set(readers.begin(), readers.end()))
          graph_[task].prior_checks.push_back(check);
        continue;
      }
      const std::size_t last =
          std::ranges::max(writers, {}, [&](std::size_t task) { return place[task]; });
      for (const std::size_t task : writers) add_edge(task, last, "");
      graph_[last].checks.push_back(check);
    }
  }

  const Setup& setup_;
  const std::vector<Task>& tasks_;
  ProjectSurvey survey_;
  Graph graph_;
  std::map<std::string, std::vector<std::pair<Turn, std::size_t>>> users_;
  // For each task and each of its upstream, the object for which it waits.
  std::vector<std::map<std::size_t, std::string>> reasons_;
};

}  // namespace

Graph graph_of(const Setup& setup, session::Session& session) {
  return GraphMaker(setup, session).make();
}

Graph graph_of(const Project& project, session::Session& session) {
  return graph_of(Setup(project, {}, {.environment = own_environment()}), session);
}

Indexes select_tasks(const Project& project, const Graph& graph,
                     const std::vector<std::string>& selection) {
  std::vector<Indexes> downstream(graph.size());
  for (std::size_t i = 0; i < graph.size(); ++i) {
    for (const std::size_t above : graph[i].upstream) downstream[above].push_back(i);
  }
  std::set<std::size_t> chosen;
  for (const std::string& written : selection) {
    const std::string_view pattern = trim(written, "+ ");
    std::set<std::size_t> named;
    std::vector<std::string> names;
    for (const Task& task : project.tasks) {
      if (matches(pattern, task.name) || matches(pattern, task.file)) named.insert(names.size());
      names.push_back(task.name);
    }
    // A task's name comes before a layer's.
    const bool is_layer = named.empty();
    for (std::size_t i = 0; is_layer && i < graph.size(); ++i) {
      if (!pattern.empty() && same_name(pattern, project.tasks[i].layer)) named.insert(i);
    }
    if (named.empty())
      throw Error(errors::invalid_argument, "No task or layer is named '{}'.{}", excerpt(pattern),
                  bind::suggestion(pattern, names));
    std::set<std::size_t> above = named;
    if (written.starts_with('+'))
      spread(above, [&](std::size_t task) -> const Indexes& { return graph[task].upstream; });
    if (written.ends_with('+'))
      spread(named, [&](std::size_t task) -> const Indexes& { return downstream[task]; });
    chosen.merge(above);
    chosen.merge(named);
  }
  Indexes order = in_order(graph);
  std::erase_if(order, [&](std::size_t task) {
    return graph[task].is_part || (!selection.empty() && !chosen.contains(task));
  });
  return order;
}

}  // namespace kontor::jobs
