// The Data Flow task: gives each component its turn, in one transaction.
#include <algorithm>

#include "base/text.h"
#include "packages/flow/components.h"

namespace kontor::packages {
namespace flow {
namespace {

struct Kind {
  std::string_view name;
  void (*run)(Step&);
  bool writes_tables = false;
};

constexpr auto kinds = std::to_array<Kind>({
    {"oledbsource", read_database},
    {"datareadersourceadapter", read_database},
    {"ssisodbcsrc", read_database},
    {"flatfilesource", read_flat_file},
    {"rawsource", read_raw_file},
    {"excelsource", read_workbook},
    {"xmlsourceadapter", read_xml},
    {"derivedcolumn", derive_columns},
    {"dataconvert", convert_columns},
    {"copymap", copy_columns},
    {"charactermap", map_characters},
    {"lineage", audit},
    {"conditionalsplit", split},
    {"multicast", multicast},
    {"rowcount", count_rows},
    {"unionall", unite},
    {"sort", sort},
    {"merge", merge},
    {"mergejoin", merge_join},
    {"aggregate", aggregate},
    {"pivot", pivot},
    {"unpivot", unpivot},
    {"lookup", look_up},
    {"scd", route_dimension_rows},
    {"script", run_script, true},
    {"oledbcommand", run_command, true},
    {"oledbdestination", write_table, true},
    {"sqlserverdestination", write_table, true},
    {"adonetdestination", write_table, true},
    {"ssisodbcdst", write_table, true},
    {"flatfiledestination", write_flat_file},
    {"rawdestination", write_raw_file},
    {"exceldestination", write_workbook},
    {"recordsetdestination", write_recordset},
    {"cache", write_cache},
});

const Kind& kind_of(const Component& component) {
  const auto* found = std::ranges::find(kinds, component.kind, &Kind::name);
  if (found != kinds.end()) return *found;
  throw blamed(component, unsupported(formatted("the data flow component {}", component.kind)));
}

class Schedule {
 public:
  explicit Schedule(Run& run) : run_(run) {
    run.before_diagnosis = [this](const Component& failing) { report_failure(&failing); };
  }

  void run() {
    std::vector<const Component*> waiting = live_components();
    for (const Component* component : waiting) {
      if (kind_of(*component).run == write_table) take_turn(*component, lock_table);
    }
    for (const Component* component : waiting) {
      if (component->kind == "lookup") take_turn(*component, fill_lookup_cache);
    }
    while (!waiting.empty()) {
      // All that can be read is read before anything is written.
      const auto next = std::ranges::min_element(waiting, {}, [&](const Component* component) {
        return std::pair(!is_ready(*component), kind_of(*component).writes_tables);
      });
      const Component& component = **next;
      if (!is_ready(component))
        throw blamed(component, Error(errors::bad_package, "Its rows would come from itself."));
      waiting.erase(next);
      order_.push_back(component.name);
      run_component(component);
    }
    for (const auto& finish : run_.at_end) finish();
    run_.drop_storage();
  }

  // Rows go in batches, so those behind the failing component say nothing, and neither does a path
  // that none has reached yet.
  void report_failure(const Component* failing = nullptr) {
    const std::size_t end = failing != nullptr ? counts_before_.at(failing) : counts_.size();
    for (std::size_t i = 0; i < std::min(end, counts_.size()); ++i) {
      if (*counts_[i].second > 0) run_.task.count_rows(counts_[i].first, *counts_[i].second);
    }
    counts_.clear();
  }

  void report() const {
    for (const auto& [name, count] : counts_) run_.task.count_rows(name, *count);
    for (const char* event : {"PipelineExecutionTrees", "PipelineExecutionPlan"})
      run_.task.raise({EventKind::custom, join(order_, " -> "), 0, event});
  }

 private:
  // As in SSIS, a component that no rows can reach is left out.
  std::vector<const Component*> live_components() {
    std::vector<const Component*> live;
    for (bool grows = true; grows;) {
      grows = false;
      for (const Component& component : run_.pipeline.components) {
        const bool is_fed = std::ranges::any_of(
            component.inputs, [&](const Port& input) { return live_inputs_.contains(input.id); });
        if ((!is_fed && !component.inputs.empty()) || std::ranges::count(live, &component) > 0)
          continue;
        live.push_back(&component);
        grows = true;
        for (const Path& path : run_.pipeline.paths) {
          if (std::ranges::count(component.outputs, path.from, &Port::id) > 0)
            live_inputs_.insert(path.to);
        }
      }
    }
    return live;
  }

  bool is_ready(const Component& component) const {
    return std::ranges::all_of(component.inputs, [&](const Port& input) {
      return !live_inputs_.contains(input.id) || arrived_.contains(input.id);
    });
  }

  void take_turn(const Component& component, const std::function<void(Step&)>& work) {
    counts_before_[&component] = counts_.size();
    try {
      Step step(run_, component);
      work(step);
    } catch (const Error& error) {
      throw blamed(component, error);
    }
  }

  void run_component(const Component& component) {
    take_turn(component, [&](Step& step) {
      for (const Port& input : component.inputs) {
        auto found = arrived_.extract(input.id);
        step.inputs.push_back(found ? std::optional(std::move(found.mapped())) : std::nullopt);
      }
      const Kind& kind = kind_of(component);
      for (auto& [input, flow] : arrived_) {
        if (kind.writes_tables && flow.reads_tables) flow = run_.stored(flow);
      }
      kind.run(step);
      for (const Path& path : run_.pipeline.paths) {
        const auto port = std::ranges::find(component.outputs, path.from, &Port::id);
        if (port == component.outputs.end()) continue;
        const auto sent = step.outputs.find(path.from);
        if (sent == step.outputs.end())
          throw Error(errors::bad_package, "It has no rows for its output '{}'.", port->name);
        const Flow& flow = arrived_[path.to] = run_.counted(sent->second);
        counts_.emplace_back(formatted("{}: {}", component.name, port->name), flow.count);
      }
    });
  }

  Run& run_;
  std::set<std::string> live_inputs_;
  // By the id of the input that they wait at.
  std::map<std::string, Flow> arrived_;
  std::vector<std::pair<std::string, std::shared_ptr<Count>>> counts_;
  std::map<const Component*, std::size_t> counts_before_;
  std::vector<std::string> order_;
};

}  // namespace
}  // namespace flow

void run_data_flow(Task& task) {
  const flow::Pipeline pipeline = flow::read_pipeline(task.data(), task.overrides());
  flow::Run run(task, pipeline);
  flow::Schedule schedule(run);
  if (task.is_rehearsal()) return schedule.run();

  session::Transaction& transaction = run.runtime.transaction;
  const bool is_outermost = !transaction.is_open();
  if (is_outermost) transaction.begin("");
  try {
    schedule.run();
    if (is_outermost) transaction.commit();
  } catch (...) {
    if (transaction.is_open()) is_outermost ? transaction.rollback() : transaction.doom();
    schedule.report_failure();
    throw;
  }
  for (const auto& finish : run.after_commit) finish();
  schedule.report();
}

}  // namespace kontor::packages
