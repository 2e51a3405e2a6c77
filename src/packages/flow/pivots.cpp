// Pivot and Unpivot.
#include <algorithm>

#include "base/text.h"
#include "packages/flow/components.h"
#include "packages/flow/origins.h"
#include "plan/meaning.h"

namespace kontor::packages::flow {
namespace {

using plan::Expr;

enum class Usage : std::uint8_t { passed, set_key, pivot_key, value };

Usage usage_of(const Column& column) {
  return static_cast<Usage>(column.settings.number("PivotUsage"));
}

Value key_value(const Step& step, const Column& owner, const DataType& type) {
  return convert({owner.settings.get("PivotKeyValue"), {Dt::wstr}}, type, step.rules());
}

// As in SSIS, only rows that follow one another make one row.
class Pivot {
 public:
  explicit Pivot(Step& step)
      : step_(step),
        inputs_(step.input().columns),
        rows_(step.run, shape_of(step.output().columns)) {
    const auto key = std::ranges::find(inputs_, Usage::pivot_key, usage_of);
    if (key == inputs_.end()) throw Error(errors::bad_package, "It has no pivot key.");
    key_ = static_cast<std::size_t>(key - inputs_.begin());
    for (const Column& column : step.output().columns) {
      const auto source =
          std::ranges::find(inputs_, column.settings.get("SourceColumn"), &Column::lineage);
      if (source == inputs_.end() || source->type.held_as() != column.type.held_as())
        throw Error(errors::bad_package, "Its column '{}' has no source of its type.", column.name);
      Target& target = targets_.emplace_back(source - inputs_.begin());
      if (usage_of(*source) == Usage::value) target.key = key_value(step, column, key->type);
    }
  }

  void run() {
    Flow flow = step_.take();
    const Column& key = inputs_[key_];
    const Kernel is_unknown = valuewise(
        [targets = targets_](const Row& given) {
          return Value(
              std::ranges::none_of(targets, [&](auto& each) { return each.key == given[0]; }));
        },
        false);
    const auto restated = [targets = targets_](std::span<const Expr> given) {
      std::vector<Expr> known;
      known.reserve(targets.size());
      for (const auto& each : targets)
        known.push_back(plan::condition(plan::Op::not_distinct,
                                        {given[0], plan::constant(each.key, given[0]->type)}));
      return negated(plan::condition(plan::Op::any, known));
    };
    const Disposition disposition =
        step_.settings().flag("PassThroughUnmatchedPivotKeys") ? Disposition::ignore : key.on_error;
    step_.hazards.push_back(
        {fault_if(step_.run.call(is_unknown, {.restated = restated}, bit_type, {flow[key].value})),
         disposition,
         disposition,
         Codes::only(codes::bad_pivot_key),
         key.number,
         "",
         plan::constant("No column is for this pivot key", string_type),
         {{key.name, flow[key]}}});
    const Port good{.id = "?good", .is_connected = true};
    step_.send(std::move(flow), {{&good}});
    step_.run.read_pages(step_.outputs.at(good.id), shape_of(inputs_), [&](std::vector<Row>& page) {
      for (const Row& row : page) add(row);
    });
    if (!first_.empty()) rows_.add(std::move(current_));
    Flow pivoted = rows_.finish();
    std::map<std::string, std::vector<std::string>> sources;
    for (std::size_t i = 0; i < targets_.size(); ++i)
      sources[step_.output().columns[i].lineage] = {inputs_[targets_[i].source].lineage};
    derive_origins(pivoted, step_.outputs.at(good.id), sources);
    step_.outputs[step_.output().id] = std::move(pivoted);
    if (!step_.output().is_connected) step_.outputs.erase(step_.output().id);
  }

 private:
  struct Target {
    std::size_t source = 0;
    std::optional<Value> key;
  };

  void add(const Row& row) {
    ++number_;
    bool is_new = first_.empty();
    for (std::size_t i = 0; i < inputs_.size() && !is_new; ++i)
      is_new = usage_of(inputs_[i]) == Usage::set_key && row[i] != first_[i];
    if (is_new) {
      if (!first_.empty()) rows_.add(std::move(current_));
      first_ = row;
      current_ = Row(targets_.size());
      filled_.assign(targets_.size(), false);
    }
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      if (targets_[i].key ? targets_[i].key != row[key_] : !is_new) continue;
      if (filled_[i])
        throw Error(errors::task_failed, "Row {}: The pivot key {} comes twice for one set key.",
                    number_, shown(row[key_], inputs_[key_].type));
      filled_[i] = true;
      current_[i] = row[targets_[i].source];
    }
  }

  Step& step_;
  const std::vector<Column>& inputs_;
  std::size_t key_ = 0;
  std::vector<Target> targets_;
  RowBuffer rows_;
  Row first_;
  Row current_;
  std::vector<bool> filled_;
  std::int64_t number_ = 0;
};

}  // namespace

void pivot(Step& step) { Pivot(step).run(); }

void unpivot(Step& step) {
  Run& run = step.run;
  Flow flow = run.numbered(step.take());
  const std::vector<Column>& inputs = step.input().columns;
  const auto key_of = [](const Column& column) { return column.settings.get("PivotKeyValue"); };
  std::vector<std::string> keys;
  for (const Column& column : inputs) {
    if (!key_of(column).empty() && std::ranges::count(keys, key_of(column)) == 0)
      keys.push_back(key_of(column));
  }
  if (keys.empty()) throw Error(errors::bad_package, "It has no column to unpivot.");
  const plan::Column copy = run.binder.column(bigint_type, false);
  const Expr index = plan::reference(copy);
  flow.relation = plan::relation(plan::Sort{
      plan::relation(plan::Repeat{flow.relation, plan::constant(keys.size(), bigint_type), copy}),
      {{flow.at(Run::row_number).value}, {index}}});
  std::vector<Expr> has_value;
  for (const Column& column : step.output().columns) {
    const Type type = column.type.held_as();
    const bool is_key = column.settings.flag("PivotKey");
    Expr value = plan::constant({}, type);
    for (const Column& from : inputs) {
      const bool is_pivoted = !key_of(from).empty();
      if (is_key ? !is_pivoted : from.settings.get("DestinationColumn") != column.lineage) continue;
      const Expr own = is_key ? plan::constant(key_value(step, from, column.type), type)
                              : step.convert(flow, flow[from], column, codes::conversion).value;
      const Expr is_its = equals(index, std::ranges::find(keys, key_of(from)) - keys.begin());
      value = is_pivoted ? choose(is_its, own, value) : own;
      if (is_pivoted && !is_key)
        has_value.push_back(plan::condition(plan::Op::all, {is_its, negated(is_null(own))}));
    }
    run.put(flow, column.lineage, {value, column.type});
  }
  step.screen(flow);
  step.send(run.stored(run.filtered(flow, plan::condition(plan::Op::any, has_value))));
}

}  // namespace kontor::packages::flow
