// The runs of packages, laid over the drawing of each.
#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/text.h"
#include "files/location.h"
#include "packages/flow/pipeline.h"
#include "packages/model/layout.h"
#include "packages/model/project.h"
#include "server/http/call.h"
#include "session/package_history.h"
#include "session/runtime.h"

namespace kontor::server::http {
namespace {

using packages::Executable;
using session::PackageHistory;

constexpr std::size_t max_messages = 2'000;

std::optional<std::int64_t> ticks_in(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(value.integer());
}

// A row of sys.package_runs, which decides who sees it.
struct Run {
  explicit Run(const Row& row)
      : id(row[0].integer()),
        package(row[2].text()),
        file(row[3].text()),
        json(Json::object({{"id", id},
                           {"package", package},
                           {"file", file},
                           {"login", row[4].text()},
                           {"status", row[5].text()},
                           {"start", machine_time(ticks_in(row[6]))},
                           {"end", machine_time(ticks_in(row[7]))}})) {}

  std::int64_t id;
  std::string package;
  std::string file;
  Json json;
};

std::vector<Run> visible_runs(Call& call) {
  std::vector<Run> runs;
  call.look([&](session::Runtime& runtime) {
    const auto view = runtime.system_view(runtime.context.database, "sys", "package_runs");
    for (const Row& row : view->rows | std::views::reverse) runs.emplace_back(row);
  });
  return runs;
}

// All the times that one task or container has run.
struct Step {
  std::string kind;
  std::string status;
  int runs = 0;
  std::int64_t ticks = 0;
  std::vector<std::string> errors;
  // By "component: output".
  std::map<std::string, std::int64_t> rows;
};

class History {
 public:
  History(const std::string& folder, std::int64_t run) {
    // Each row starts with its run's login, start and number.
    const auto read = [&](PackageHistory::List list) {
      std::vector<Row> rows = PackageHistory::read(folder, list, run);
      for (Row& row : rows) row.erase(row.begin(), row.begin() + 3);
      return rows;
    };
    std::map<std::int64_t, Step*> numbered;
    for (const Row& row : read(PackageHistory::List::steps)) {
      if (!steps.contains(row[1].text())) paths.push_back(row[1].text());
      Step& step = *(numbered[row[0].integer()] = &steps[row[1].text()]);
      step.kind = ascii_lower(row[2].text());
      // A loop's later rounds do not hide a failure.
      if (step.status != "failed") step.status = row[3].text();
      ++step.runs;
      const std::int64_t start = row[4].integer();
      step.ticks +=
          ticks_in(row[5]).value_or(row[3] == "running" ? current_time().local_ticks() : start) -
          start;
    }
    for (const Row& row : read(PackageHistory::List::counts)) {
      if (Step* step = numbered[row[0].integer()]) step->rows[row[1].text()] += row[2].integer();
    }
    add_messages(read(PackageHistory::List::messages));
  }

  std::map<std::string, Step> steps;
  // In the order in which they first ran.
  std::vector<std::string> paths;
  Json messages = std::vector<Json>();

 private:
  // The first errors, and the last of all.
  void add_messages(const std::vector<Row>& rows) {
    std::size_t errors = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row& row = rows[i];
      const bool is_error = row[3] == "OnError" && ++errors <= max_messages;
      if (is_error) steps[row[2].text()].errors.push_back(row[5].text());
      if (!is_error && i + max_messages < rows.size()) continue;
      messages.add(Json::object({{"time", machine_time(ticks_in(row[1]))},
                                 {"source", row[2].text()},
                                 {"event", row[3].text()},
                                 {"number", row[4].integer()},
                                 {"text", row[5].text()}}));
    }
  }
};

Json box_of(const std::optional<packages::Box>& box) {
  if (!box) return {};
  return Json::object(
      {{"x", box->x}, {"y", box->y}, {"width", box->width}, {"height", box->height}});
}

class Drawing {
 public:
  Drawing(const History& history, const packages::Element& document)
      : history_(history), layout_(document) {}

  Json draw(const Executable& executable, const std::string& path,
            const Executable* container = nullptr) const {
    static const Step never;
    const auto found = history_.steps.find(path);
    const Step& step = found != history_.steps.end() ? found->second : never;
    const auto path_of = [&](const Executable& inner) { return path + "\\" + inner.name; };
    const auto draw_inner = [&](const Executable& inner) {
      return draw(inner, path_of(inner), &executable);
    };
    const Json constraints =
        Json::array(executable.constraints, [&](const packages::Constraint& each) {
          using Test = packages::Constraint::Test;
          constexpr std::array results{"success", "failure", "completion", "completion"};
          return Json::object({{"from", path_of(executable.children[each.from])},
                               {"to", path_of(executable.children[each.to])},
                               {"on", each.test == Test::expression
                                          ? "expression"
                                          : results.at(static_cast<std::size_t>(each.result))},
                               {"expression", each.test == Test::result ? "" : each.expression},
                               {"isOr", !each.is_and}});
        });
    const bool has_flow = executable.kind == "pipeline" && !executable.data.name.empty();
    return Json::object({{"path", path},
                         {"name", executable.name},
                         {"kind", executable.kind},
                         {"disabled", executable.properties.flag("Disabled")},
                         {"box", box_of(layout_.of(executable, container))},
                         {"status", step.runs > 0 ? Json(step.status) : Json()},
                         {"runs", step.runs},
                         {"elapsedMs", step.ticks * 1000 / ticks_per_second},
                         {"error", step.errors.empty() ? "" : step.errors.front()},
                         {"children", Json::array(executable.children, draw_inner)},
                         {"handlers", Json::array(executable.handlers, draw_inner)},
                         {"constraints", constraints},
                         {"flow", has_flow ? draw_flow(executable, step) : Json()}});
  }

 private:
  Json draw_flow(const Executable& task, const Step& step) const {
    namespace flow = packages::flow;
    const flow::Pipeline pipeline = flow::read_pipeline(task.data, {});
    // By the ids of the ports.
    std::map<std::string, std::pair<const flow::Component*, const flow::Port*>> owners;
    Json components = std::vector<Json>();
    for (const flow::Component& component : pipeline.components) {
      for (const auto* ports : {&component.inputs, &component.outputs}) {
        for (const flow::Port& port : *ports) owners[port.id] = {&component, &port};
      }
      const std::string blame = formatted("The component '{}' has failed. ", component.name);
      const auto error = std::ranges::find_if(
          step.errors, [&](const std::string& text) { return text.starts_with(blame); });
      const bool has_failed = error != step.errors.end();
      components.add(Json::object({{"name", component.name},
                                   {"kind", component.kind},
                                   {"box", box_of(layout_.of(task, component.settings))},
                                   {"failed", has_failed},
                                   {"error", has_failed ? error->substr(blame.size()) : ""}}));
    }
    Json paths = std::vector<Json>();
    for (const flow::Path& path : pipeline.paths) {
      if (!owners.contains(path.from) || !owners.contains(path.to)) continue;
      const auto [from, output] = owners[path.from];
      const auto rows = step.rows.find(formatted("{}: {}", from->name, output->name));
      paths.add(Json::object({{"from", from->name},
                              {"to", owners[path.to].first->name},
                              {"output", output->name},
                              {"isError", output->is_error_output},
                              {"rows", rows != step.rows.end() ? Json(rows->second) : Json()}}));
    }
    return Json::object({{"components", components}, {"paths", paths}});
  }

  const History& history_;
  packages::Layout layout_;
};

Json drawn_from_file(const Run& run, const History& history) {
  const packages::Project project(run.file);
  // A run that names no package is recorded under its file's name.
  const std::string name =
      run.file.ends_with("/" + run.package) ? project.entry_point() : run.package;
  const packages::Package package = project.read(name);
  if (!history.paths.empty() && history.paths.front() != package.root.name)
    throw Error(errors::invalid_argument, "The file holds another package now.");
  return Drawing(history, project.document(name)).draw(package.root, package.root.name);
}

Json drawn_from_steps(const Run& run, const History& history) {
  Executable root{.name = history.paths.empty() ? run.package : history.paths.front(),
                  .kind = "package"};
  for (const std::string& path : history.paths) {
    if (!path.starts_with(root.name + "\\")) continue;
    Executable* place = &root;
    for (const std::string_view name :
         files::segments_of(std::string_view(path).substr(root.name.size()), "\\")) {
      const auto found = std::ranges::find(place->children, name, &Executable::name);
      place = found != place->children.end()
                  ? &*found
                  : &place->children.emplace_back(Executable{.name = std::string(name)});
    }
    place->kind = history.steps.at(path).kind;
  }
  return Drawing(history, {}).draw(root, root.name);
}

Response list(Call& call) {
  const std::string_view package = call.request.parameter("package");
  Json all = std::vector<Json>();
  for (const Run& run : visible_runs(call)) {
    if (package.empty() || same_name(package, run.package)) all.add(run.json);
  }
  return Json::object({{"runs", all}});
}

Response details(Call& call) {
  std::vector<Run> runs = visible_runs(call);
  const auto run = std::ranges::find(runs, call.number(0, "run"), &Run::id);
  if (run == runs.end()) throw no_such("run");
  const History history(call.warehouse().folder(), run->id);
  Json root;
  std::string note;
  try {
    root = drawn_from_file(*run, history);
  } catch (const Error& error) {
    note = error.message;
    root = drawn_from_steps(*run, history);
  }
  return std::move(run->json).with(
      {{"root", root}, {"note", note}, {"messages", history.messages}});
}

constexpr Route routes[] = {{"GET", "package-runs", list}, {"GET", "package-runs/*", details}};

}  // namespace

Routes package_routes() { return routes; }

}  // namespace kontor::server::http
