// The Script Component.
#include <algorithm>

#include "base/text.h"
#include "packages/flow/components.h"
#include "packages/flow/origins.h"
#include "packages/scripts/component_script.h"
#include "plan/meaning.h"

namespace kontor::packages::flow {
namespace {

constexpr const char* directions = "?directions";

// What it changes is seen only after the data flow.
void remember_variables(Step& step) {
  const std::string names = step.settings().get("ReadWriteVariables");
  for (std::string_view rest = names; !trim(rest).empty();) {
    const std::string_view name = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    step.run.variable(trim(name));
  }
}

// What the script does with them is not known, so all that it can set may come from all that it
// reads.
void derive_from_input(const Step& step, const Port& input, const Flow& given, Flow& made) {
  std::vector<std::string> read;
  read.reserve(input.columns.size());
  for (const Column& column : input.columns) read.push_back(column.lineage);
  std::map<std::string, std::vector<std::string>> inputs;
  for (const Column& column : input.columns) {
    if (column.is_written) inputs[column.lineage] = read;
  }
  for (const Port& port : step.component.outputs) {
    for (const Column& column : port.columns) inputs[column.lineage] = read;
  }
  derive_origins(made, given, inputs);
}

void process_input(Step& step, ComponentScript* script, std::size_t index) {
  Run& run = step.run;
  const Port& input = step.input(index);
  const Flow given = step.take(index);
  Shape shape = shape_of(input.columns);
  const std::size_t read = shape.size();
  std::vector<std::size_t> outputs;
  for (std::size_t i = 0; i < step.component.outputs.size(); ++i) {
    if (step.component.outputs[i].synchronous_input != input.id) continue;
    outputs.push_back(i);
    std::ranges::copy(shape_of(step.component.outputs[i].columns), std::back_inserter(shape));
  }
  // The script sees these, and the rest only pass by it.
  const std::size_t seen = shape.size();
  Shape paged(shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(read));
  for (const auto& [lineage, operand] : given.columns) {
    if (outputs.empty() || !run.is_used(lineage) ||
        std::ranges::count(input.columns, lineage, &Column::lineage) > 0)
      continue;
    shape.emplace_back(lineage, operand.type);
    paged.push_back(shape.back());
  }
  shape.emplace_back(directions, DataType{Dt::i8});
  RowBuffer buffer(run, shape);
  run.read_pages(given, paged, [&](std::vector<Row>& page) {
    std::vector<Row> rows;
    rows.reserve(page.size());
    for (const Row& row : page)
      rows.emplace_back(row.begin(), row.begin() + static_cast<std::ptrdiff_t>(read)).resize(seen);
    const std::vector<std::uint64_t> directed = script->process(index, rows);
    for (std::size_t i = 0; i < rows.size() && !outputs.empty(); ++i) {
      std::ranges::move(std::span(page[i]).subspan(read), std::back_inserter(rows[i]));
      rows[i].emplace_back(static_cast<std::int64_t>(directed[i]));
      buffer.add(std::move(rows[i]));
    }
  });
  if (script != nullptr) script->end_input(index);
  Flow flow = buffer.finish();
  derive_from_input(step, input, given, flow);
  std::vector<Branch> branches;
  for (const std::size_t i : outputs) {
    const Port& port = step.component.outputs[i];
    const Kernel has_bit = rowwise([i](std::int64_t bits) { return (bits >> i) & 1; });
    branches.push_back({&port, port.exclusion_group == 0
                                   ? nullptr
                                   : run.call(has_bit, {.name = "bit-of", .parameters = {i}},
                                              bit_type, {flow.at(directions).value})});
  }
  step.send(flow, std::move(branches));
}

}  // namespace

void run_script(Step& step) {
  Run& run = step.run;
  const std::vector<Port>& ports = step.component.outputs;
  std::vector<RowBuffer> added;
  added.reserve(ports.size());
  for (const Port& port : ports) added.emplace_back(run, shape_of(port.columns));
  remember_variables(step);
  std::unique_ptr<ComponentScript> script;
  if (run.is_rehearsal()) {
    ComponentScript::compile(run.task, step.component);
  } else {
    script = std::make_unique<ComponentScript>(
        run.task, run.pipeline, step.component,
        [&](std::size_t output, Row row) { added.at(output).add(std::move(row)); });
  }
  // Only the script directs rows, to an error output too.
  const Port none;
  step.errors_to = &none;
  for (std::size_t i = 0; i < step.inputs.size(); ++i) {
    if (step.inputs[i]) process_input(step, script.get(), i);
  }
  if (script) script->finish();
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (!ports[i].synchronous_input.empty()) continue;
    Flow& made = step.outputs[ports[i].id] = added[i].finish();
    if (!step.inputs.empty() && step.inputs[0])
      derive_from_input(step, step.input(), *step.inputs[0], made);
  }
  step.errors_to = nullptr;
}

}  // namespace kontor::packages::flow
