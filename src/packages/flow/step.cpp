#include "packages/flow/step.h"

#include <algorithm>

#include "base/text.h"
#include "packages/values/conversions.h"
#include "plan/meaning.h"

namespace kontor::packages::flow {
namespace {

using plan::Expr;

constexpr std::int64_t fatal = 1;
constexpr std::string_view blame = "The component '";

// For each hazard, the verdict that each Fault gives.
using Verdicts = std::vector<std::array<std::int64_t, 5>>;

Verdicts verdicts_of(std::span<const Hazard> hazards) {
  Verdicts all;
  for (const Hazard& hazard : hazards) {
    const auto of = [&](Disposition disposition, std::int32_t code) -> std::int64_t {
      if (disposition == Disposition::ignore) return 0;
      return disposition == Disposition::fail ? fatal : verdict_of(code, hazard.column);
    };
    all.push_back({0, of(hazard.on_error, hazard.codes.unconvertible),
                   of(hazard.on_truncation, hazard.codes.truncated),
                   of(hazard.on_error, hazard.codes.sign_mismatch),
                   of(hazard.on_error, hazard.codes.overflow)});
  }
  return all;
}

// The first hazard that is not ignored decides.
Kernel judge(Verdicts verdicts, std::shared_ptr<std::atomic<bool>> has_fired) {
  return [verdicts = std::move(verdicts), has_fired = std::move(has_fired)](
             std::span<const Vector> faults, const Vector& result, std::size_t rows) {
    auto* decided = static_cast<std::int64_t*>(result.values);
    std::fill_n(decided, rows, 0);
    for (std::size_t i = 0; i < verdicts.size(); ++i) {
      const auto* codes = static_cast<const std::uint8_t*>(faults[i].values);
      std::uint8_t any = 0;
      for (std::size_t row = 0; row < (faults[i].constant ? 1 : rows); ++row) any |= codes[row];
      for (std::size_t row = 0; any != 0 && row < rows; ++row) {
        if (decided[row] == 0) decided[row] = verdicts[i].at(faults[i].load<std::uint8_t>(row));
        if (decided[row] == fatal) *has_fired = true;
      }
    }
  };
}

plan::Meaning judging(const Verdicts& verdicts) {
  plan::Meaning meaning{"first-entry"};
  for (const auto& each : verdicts)
    meaning.parameters.insert(meaning.parameters.end(), each.begin(), each.end());
  return meaning;
}

void diagnose(Run& run, const Component& component, Flow flow, std::span<const Hazard> hazards) {
  run.before_diagnosis(component);
  flow = run.numbered(std::move(flow));
  std::vector<Expr> faults;
  std::vector<Expr> values{flow.at(Run::row_number).value};
  for (const Hazard& hazard : hazards) {
    faults.push_back(hazard.fault);
    values.push_back(hazard.fault);
    values.push_back(hazard.reason ? hazard.reason : plan::constant({}, string_type));
    for (const auto& [name, operand] : hazard.shown) values.push_back(operand.value);
  }
  const Verdicts verdicts = verdicts_of(hazards);
  const Expr decided = run.call(judge(verdicts, std::make_shared<std::atomic<bool>>()),
                                judging(verdicts), bigint_type, faults);
  flow = run.filtered(flow, equals(decided, fatal));
  flow.relation = plan::relation(plan::Limit{flow.relation, 1});
  for (const Row& row : run.runtime.rows(run.query(flow, values))) {
    std::size_t at = 1;
    for (std::size_t i = 0; i < hazards.size(); at += 2 + hazards[i++].shown.size()) {
      if (verdicts[i].at(row[at].integer()) != fatal) continue;
      std::vector<std::string> parts;
      for (const auto& [name, operand] : hazards[i].shown)
        parts.push_back(
            formatted("{} = {}", name, shown(row[at + 2 + parts.size()], operand.type)));
      const std::string reason =
          row[at + 1].is_null()
              ? formatted("The value {}", describe(static_cast<Fault>(row[at].integer())))
              : std::string(trim_right(row[at + 1].text(), "."));
      throw blamed(component,
                   Error(errors::task_failed, "Row {}{}: {}{}{}.", row[0].integer(),
                         hazards[i].subject, reason, parts.empty() ? "" : ": ", join(parts, ", ")));
    }
  }
}

void put_error_columns(Run& run, Flow& flow, const Port& errors) {
  const Expr decided = flow.at(verdict).value;
  for (const Column& column : errors.columns) {
    const std::int64_t role = column.settings.number("specialFlags");
    if (role == 0) continue;
    const int shift = role == 1 ? 32 : 0;
    const Kernel part =
        rowwise([shift](std::int64_t both) { return static_cast<std::int32_t>(both >> shift); });
    run.put(flow, column.lineage,
            {run.call(part, {"half", {shift}}, int_type, {decided}), {Dt::i4}});
  }
}

}  // namespace

std::int64_t verdict_of(std::int32_t code, int column) {
  return std::int64_t{code} * (std::int64_t{1} << 32) + column;
}

Expr fault_if(const Expr& condition) {
  return choose(condition, plan::constant(1, tinyint_type), plan::constant(0, tinyint_type));
}

const Port& Step::input(std::size_t index) const {
  if (index >= component.inputs.size()) throw Error(errors::bad_package, "It lacks an input.");
  return component.inputs[index];
}

const Port& Step::output(std::size_t index) const {
  for (const Port& port : component.outputs) {
    if (!port.is_error_output && index-- == 0) return port;
  }
  throw Error(errors::bad_package, "It lacks an output.");
}

const Port* Step::error_output() const {
  const auto found = std::ranges::find(component.outputs, true, &Port::is_error_output);
  return errors_to != nullptr || found == component.outputs.end() ? errors_to : &*found;
}

Flow Step::take(std::size_t index) {
  const Port& port = input(index);
  const std::optional<Flow>& given = inputs.at(index);
  if (!given) throw Error(errors::bad_package, "No path leads to its input '{}'.", port.name);
  return *given;
}

Connection Step::connection() const {
  for (const auto& [name, reference] : component.connections) {
    if (!reference.empty()) return run.task.connection(reference);
  }
  throw Error(errors::bad_package, "It has no connection manager.");
}

ConversionRules Step::rules(const Column* column) const {
  ConversionRules found = run.task.names().rules;
  if (const std::int64_t own = settings().number("localeId"); own > 0)
    found.locale = static_cast<int>(own);
  found.fast_parse = column != nullptr && column->settings.flag("FastParse");
  return found;
}

std::string Step::text(std::string_view property, std::string_view variable,
                       bool is_variable) const {
  if (!is_variable) return settings().get(property);
  const Value value = packages::convert(run.variable(settings().get(variable)), {Dt::wstr});
  return value.is_null() ? "" : value.text();
}

Names Step::names(const Flow& flow) const {
  return {[this](std::string_view name) { return run.variable(name); },
          [this, &flow](std::string_view name, bool is_lineage) {
            for (const Column& column : input().columns) {
              // A name may have that of the column's component before it.
              if (is_lineage ? column.lineage == name
                             : column.name == name || name.ends_with("." + column.name))
                return flow[column];
            }
            throw Error(errors::bad_expression, "It has no input column {}.",
                        name.substr(name.rfind('\\') + 1));
          },
          rules()};
}

Operand Step::attempt(Flow& flow, const Attempt& attempt, const Column& column, const Codes& codes,
                      std::vector<std::pair<std::string, Operand>> shown, Expr reason) {
  const Expr value = run.add(flow, attempt.value);
  if (attempt.fault)
    hazards.push_back({attempt.fault(value), column.on_error, column.on_truncation, codes,
                       column.number,
                       formatted(", column '{}', a {}", column.name, column.type.name()),
                       std::move(reason), std::move(shown)});
  return {value, column.type};
}

Operand Step::convert(Flow& flow, const Operand& from, const Column& to, const Codes& codes,
                      const std::optional<ConversionRules>& how) {
  if (from.type == to.type) return from;
  const Operand given{run.add(flow, from.value), from.type};
  return attempt(flow, try_convert(given, to.type, how ? *how : rules(&to)), to, codes,
                 {{to.name, given}});
}

void Step::replace(const Column& column, Operand value) {
  replaced_.emplace_back(column.lineage, std::move(value));
}

void Step::screen(Flow& flow) {
  std::vector<Hazard> own = std::exchange(hazards, {});
  std::erase_if(own, [](const Hazard& hazard) {
    return hazard.on_error == Disposition::ignore && hazard.on_truncation == Disposition::ignore;
  });
  Expr passed;
  if (!own.empty()) {
    std::vector<Expr> faults;
    bool redirects = false;
    for (Hazard& hazard : own) {
      faults.push_back(hazard.fault);
      redirects |=
          hazard.on_error == Disposition::redirect || hazard.on_truncation == Disposition::redirect;
    }
    const Guard guard{.diagnose = [&whole = run, &failing = component, flow, own] {
      diagnose(whole, failing, flow, own);
    }};
    run.add_guard(guard);
    plan::Meaning meaning = judging(verdicts_of(own));
    meaning.counted = [](const Expr& decided) { return equals(decided, fatal); };
    meaning.count = [has_fired = guard.has_fired](std::int64_t rows) {
      if (rows > 0) *has_fired = true;
    };
    const Expr decided = run.add(flow, run.call(judge(verdicts_of(own), guard.has_fired),
                                                std::move(meaning), bigint_type, faults, true));
    flow = run.filtered(flow, negated(equals(decided, fatal)));
    if (redirects) {
      flow.columns[verdict] = {decided, {Dt::i8}};
      passed = equals(decided, 0);
    }
  }
  for (auto& [lineage, operand] : std::exchange(replaced_, {})) {
    if (passed) operand.value = choose(passed, operand.value, flow.at(lineage).value);
    run.put(flow, lineage, operand);
  }
}

void Step::send(Flow flow, std::vector<Branch> branches) {
  screen(flow);
  run.rehearse(flow);
  const Port* errors = error_output();
  if (flow.columns.contains(verdict)) {
    const Expr passed = equals(flow.at(verdict).value, 0);
    for (Branch& branch : branches)
      branch.condition =
          branch.condition ? plan::condition(plan::Op::all, {passed, branch.condition}) : passed;
    if (errors != nullptr) branches.push_back({errors, negated(passed)});
  } else if (errors != nullptr && errors->is_connected) {
    // No row can get there, so the others need not be stored for it.
    Shape shape = shape_of(errors->columns);
    for (const auto& [lineage, operand] : flow.columns) {
      if (std::ranges::count(errors->columns, lineage, &Column::lineage) == 0)
        shape.emplace_back(lineage, operand.type);
    }
    outputs[errors->id] = RowBuffer(run, shape).finish();
  }
  std::erase_if(branches, [](const Branch& branch) { return !branch.port->is_connected; });
  std::erase_if(flow.columns, [](const auto& each) {
    return each.first.starts_with('?') && each.first != verdict;
  });
  if (branches.empty()) return run.drain(flow);

  const auto place = [](std::size_t index) { return formatted("?branch {}", index); };
  for (std::size_t i = 0; i < branches.size(); ++i) {
    if (branches[i].condition) run.put(flow, place(i), {branches[i].condition, {Dt::boolean}});
  }
  if (branches.size() > 1) flow = run.stored(std::move(flow));
  for (std::size_t i = 0; i < branches.size(); ++i) {
    Flow own = branches[i].condition ? run.filtered(flow, flow.at(place(i)).value) : flow;
    if (branches[i].port == errors) put_error_columns(run, own, *errors);
    std::erase_if(own.columns, [](const auto& each) { return each.first.starts_with('?'); });
    outputs[branches[i].port->id] = std::move(own);
  }
}

bool is_fault_of_row(const Run& run, const Error& error) {
  const bool is_of_statement = error.severity == 15 || error.number == 207 || error.number == 208 ||
                               error.number == 229 || error.number == errors::cancelled ||
                               error.number == errors::lock_timeout;
  return !is_of_statement && error.feature.empty() && run.runtime.transaction.is_open() &&
         !run.runtime.context.state.doomed && !error.message.starts_with(blame);
}

Error blamed(const Component& component, Error error) {
  if (!error.message.starts_with(blame))
    error.message = formatted("{}{}' has failed. {}", blame, component.name, error.message);
  return error;
}

std::string shown(const Value& value, const DataType& type) {
  if (value.is_null()) return "NULL";
  if (type.held_as().is_binary()) return formatted("{} bytes", value.text().size());
  const Value text = type.held_as().is_text() ? value : convert({value, type}, {Dt::wstr});
  return formatted("'{}'", excerpt(text.text()));
}

}  // namespace kontor::packages::flow
