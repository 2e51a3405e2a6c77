#include "jobs/build/planner.h"

#include <algorithm>
#include <ranges>

#include "jobs/build/task_session.h"
#include "jobs/checks/checks.h"
#include "jobs/order/directory.h"

namespace kontor::jobs {
namespace {

using State = Record::State;

bool covers(const std::vector<std::string>& objects, const std::string& name) {
  return std::ranges::any_of(objects, [&](const std::string& each) {
    return name == each || name.starts_with(each + '.');
  });
}

}  // namespace

Planner::Planner(const Setup& setup, const Graph& graph, const std::vector<std::size_t>& selected,
                 session::Session& session)
    : records(setup.project.name),
      setup_(setup),
      tasks_(setup.project.tasks),
      graph_(graph),
      selected_(selected),
      session_(session) {
  past_.once = read("");
  TaskLog unused;
  session_.work(unused, [&](session::Runtime& runtime) {
    std::map<std::string, Career> careers = records.careers(runtime);
    for (const auto& [name, career] : careers) stamp_ = std::max(stamp_, career.stamp);
    const Directory directory(runtime);
    // Names in parentheses stand for several objects.
    const auto is_missing = [&](const std::string& name) {
      return !name.ends_with(')') && directory.stored(name) == nullptr;
    };
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      held_dates_.push_back(past_.careers.emplace_back(careers[tasks_[i].name]).last_date);
      if (graph_[i].runs_once && !tasks_[i].runs_once &&
          std::ranges::any_of(graph_[i].writes, is_missing))
        past_.undone.insert(i);
    }
  });
}

std::vector<std::optional<Record>> Planner::read(const std::string& date) {
  std::map<std::string, Record> found;
  TaskLog unused;
  session_.work(unused, [&](session::Runtime& runtime) { found = records.of_date(runtime, date); });
  std::vector<std::optional<Record>> all(tasks_.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (const auto record = found.find(tasks_[i].name); record != found.end())
      all[i] = record->second;
  }
  return all;
}

Day Planner::begin(BusinessTime time) {
  const Cycle cycle = setup_.project.cycle;
  Day day{.time = time, .date = business_time_text(time, cycle)};
  day.records = read(day.date);
  day.fingerprints.resize(tasks_.size());
  day.has_run = day.must_restore = std::vector<bool>(tasks_.size());
  const auto remember = [&](BusinessTime when, const std::vector<std::optional<Record>>& found) {
    for (const std::size_t task : selected_) {
      if (tasks_[task].depends_on_past && found[task]) past_.earlier[{when, task}] = *found[task];
    }
  };
  const BusinessTime before = time - length_of(cycle);
  if (!std::exchange(has_begun_, true)) remember(before, read(business_time_text(before, cycle)));
  remember(time, day.records);
  day.was_complete = true;
  for (const std::size_t task : selected_) {
    if (!tasks_[task].is_enabled) continue;
    day.fingerprints[task] =
        fingerprint_of(setup_, tasks_[task], setup_.parameters_for(tasks_[task], time));
    const std::optional<Record>& record = record_of(day, task);
    day.was_complete = day.was_complete && record && record->state == State::done;
  }
  find_restores(day);
  return day;
}

std::vector<Decision> Planner::simulate(Day& day) {
  std::vector<Decision> plan;
  std::vector<bool> has_failed(tasks_.size());
  for (const std::size_t task : selected_) {
    const auto failed = std::ranges::find_if(graph_[task].upstream,
                                             [&](std::size_t above) { return has_failed[above]; });
    const Decision& decision = plan.emplace_back(
        failed != graph_[task].upstream.end()
            ? Decision{Action::block, formatted("it waits for {}", tasks_[*failed].name)}
            : decide(day, task));
    has_failed[task] = decision.action >= Action::refuse;
    if (decision.action == Action::skip || has_failed[task]) continue;
    Standing next = standing(day, task);
    Record record = next.record.value_or(Record());
    record = {State::done, next_stamp(), decision.action == Action::run ? stamp_ : record.changed,
              day.fingerprints[task], digest_of_checks(task)};
    if (decision.runs()) next.career.last_date = day.date;
    if (next.career.first_date.empty()) next.career.first_date = day.date;
    take(day, task, {record, next.career}, decision.runs());
  }
  return plan;
}

void Planner::pretend(Day& day) { day.plan = simulate(day); }

void Planner::find_restores(Day& day) {
  const auto tried = [&] {
    const Past past = past_;
    // Earlier dates that are still under way are expected to succeed.
    for (const std::size_t task : selected_) {
      if (tasks_[task].depends_on_past)
        past_.earlier.try_emplace({day.time - length_of(setup_.project.cycle), task});
    }
    Day trial = day;
    day.plan = simulate(trial);
    past_ = past;
    return trial.has_run;
  };
  std::vector<bool> will_run = tried();
  const std::set<std::size_t> chosen(selected_.begin(), selected_.end());
  bool has_found = false;
  for (const std::size_t task : selected_ | std::views::reverse) {
    for (const std::size_t above :
         will_run[task] ? graph_[task].upstream : std::vector<std::size_t>()) {
      const std::string& held = held_dates_[above];
      if (!graph_[above].replaces || !tasks_[above].is_enabled || held.empty() || held == day.date)
        continue;
      has_found = true;
      if (chosen.contains(above))
        will_run[above] = day.must_restore[above] = true;
      else
        day.misled[task] = above;
    }
  }
  if (has_found) will_run = tried();
  for (const std::size_t task : selected_) {
    if (will_run[task]) held_dates_[task] = day.date;
  }
}

std::string Planner::digest_of_checks(std::size_t task) const {
  std::string all;
  for (const std::size_t check : graph_[task].checks)
    all += definition_of(setup_.project.checks[check]);
  return all.empty() ? "" : digest_of(all);
}

std::optional<Decision> Planner::obstacle(const Day& day, std::size_t task) const {
  for (const std::size_t above : graph_[task].upstream) {
    const std::optional<Record>& record = record_of(day, above);
    if (record && record->state != State::done && tasks_[above].is_enabled)
      return Decision{
          Action::block,
          formatted("{} has {}", tasks_[above].name,
                    record->state == State::begun ? "not finished" : "not passed its checks")};
  }
  if (const auto misled = day.misled.find(task); misled != day.misled.end())
    return Decision{
        Action::refuse,
        formatted("what {0} writes holds another date by now. Select it too, as +{1} does",
                  tasks_[misled->second].name, tasks_[task].name)};
  const std::string& first = past_.careers[task].first_date;
  if (!tasks_[task].depends_on_past || first.empty() || first >= day.date) return std::nullopt;
  const BusinessTime before = day.time - length_of(setup_.project.cycle);
  const auto record = past_.earlier.find({before, task});
  if (record != past_.earlier.end() && record->second.state == State::done) return std::nullopt;
  return Decision{Action::block, formatted("it depends on its past, and has not succeeded for {}",
                                           business_time_text(before, setup_.project.cycle))};
}

std::string Planner::reason_to_run(const Day& day, std::size_t task) const {
  const TaskNode& node = graph_[task];
  const std::optional<Record>& record = record_of(day, task);
  if (!record) return "it has not succeeded yet";
  if (record->state == State::begun) return "it did not finish";
  if (record->fingerprint != day.fingerprints[task]) return "it was edited";
  if (past_.undone.contains(task)) return "what it defines is missing";
  if (setup_.request.force && !node.runs_once) return "it is forced";
  for (const std::size_t above : node.upstream) {
    const std::optional<Record>& other = record_of(day, above);
    const auto is_dropped = [&](const std::string& name) {
      return covers(graph_[above].drops, name);
    };
    if (other && other->changed > record->ran &&
        (!node.runs_once || std::ranges::any_of(node.writes, is_dropped)))
      return formatted("{} was rebuilt", tasks_[above].name);
  }
  const auto before = past_.earlier.find({day.time - length_of(setup_.project.cycle), task});
  if (before != past_.earlier.end() && before->second.changed > record->ran)
    return "its past was rebuilt";
  if (record->state == State::rejected && node.appends.empty()) return "a check has failed";
  const bool is_declared = tasks_[task].load || tasks_[task].dimension;
  if (is_declared && day.was_complete && past_.careers[task].last_date == day.date)
    return "its source may have new rows";
  return "";
}

std::optional<std::string> Planner::repeated_table(const Day& day, std::size_t task) const {
  const std::optional<Record>& record = record_of(day, task);
  if (!record || setup_.request.append_again) return std::nullopt;
  for (const std::string& table : graph_[task].appends) {
    const auto has_cleared = [&](std::size_t above) {
      const std::optional<Record>& other = record_of(day, above);
      return other && other->ran > record->ran && covers(graph_[above].clears, table);
    };
    if (std::ranges::none_of(graph_[task].upstream, has_cleared)) return table;
  }
  return std::nullopt;
}

Decision Planner::decide(const Day& day, std::size_t task) const {
  if (!tasks_[task].is_enabled) return {Action::skip, "it is disabled"};
  const std::optional<Record>& record = record_of(day, task);
  Decision decision{Action::run, reason_to_run(day, task)};
  if (decision.reason.empty() && day.must_restore[task])
    decision = {Action::restore, "what it writes holds another date by now"};
  if (decision.reason.empty()) {
    if (record->state == State::done && record->checks == digest_of_checks(task))
      return {Action::skip, "it has succeeded"};
    return {Action::check, "it has not passed its checks"};
  }
  if (std::optional<Decision> stop = obstacle(day, task)) return *stop;
  const bool is_partial = record && record->state == State::begun;
  if (is_partial && setup_.request.is_automatic)
    return {Action::refuse,
            "it may have committed a part of its work before it failed, so it is run again only by "
            "hand"};
  if (const std::optional<std::string> table = repeated_table(day, task))
    return {
        Action::refuse,
        formatted("{}, but it only appends to {}, and {} done so for this date. Have it delete or "
                  "overwrite its rows, or give --append-again if they are meant to be there twice",
                  decision.reason, *table, is_partial ? "may have" : "has")};
  return decision;
}

void Planner::note_missed(const Day& day, std::size_t task) {
  Career& career = past_.careers[task];
  if (!tasks_[task].depends_on_past || !career.first_date.empty()) return;
  career.first_date = day.date;
  TaskLog unused;
  session_.work(
      unused, [&](session::Runtime& runtime) { records.put(runtime, tasks_[task].name, career); });
}

Standing Planner::standing(const Day& day, std::size_t task) const {
  return {record_of(day, task), past_.careers[task]};
}

void Planner::take(Day& day, std::size_t task, const Standing& standing, bool has_run) {
  (graph_[task].runs_once ? past_.once[task] : day.records[task]) = standing.record;
  past_.careers[task] = standing.career;
  day.has_run[task] = has_run;
  if (has_run) past_.undone.erase(task);
  if (!tasks_[task].depends_on_past) return;
  past_.earlier.erase({day.time - length_of(setup_.project.cycle), task});
  if (standing.record) past_.earlier[{day.time, task}] = *standing.record;
}

}  // namespace kontor::jobs
