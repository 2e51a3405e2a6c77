#include "jobs/scheduler/agenda.h"

#include <algorithm>

#include "jobs/project/dates.h"
#include "types/calendar.h"

namespace kontor::jobs {
namespace {

// An editor or a checkout may leave kontor.yml empty for a moment, which must not lose the dates
// that a schedule has yet to catch up.
constexpr std::int64_t absence_borne = ticks_per_minute;

bool is_followed(const Trigger& trigger) {
  return trigger.is_enabled && trigger.kind == Trigger::Kind::times;
}

bool has_come(std::optional<std::int64_t> time, std::int64_t now) { return time && *time <= now; }

// It is looked for from the present backwards, since there may be millions before it.
std::int64_t last_due(const Trigger& trigger, std::int64_t first, std::int64_t now) {
  std::int64_t last = first;
  for (std::int64_t span = ticks_per_minute; last == first && now - span > first; span *= 4) {
    if (const auto time = trigger.next(now - span); has_come(time, now)) last = *time;
  }
  for (auto time = trigger.next(last); has_come(time, now); time = trigger.next(last)) last = *time;
  return last;
}

std::int64_t last_for_same_date(const Project& project, const Trigger& trigger, std::int64_t due,
                                std::int64_t now) {
  const BusinessTime date = business_time_at(project, due);
  for (auto time = trigger.next(due);
       has_come(time, now) && business_time_at(project, *time) == date; time = trigger.next(due))
    due = *time;
  return due;
}

}  // namespace

Agenda::Agenda(session::agent::History& history, std::string job)
    : history_(history), job_(std::move(job)) {
  for (const auto& [key, mark] : history_.marks(job_)) places_[key].mark = mark;
}

void Agenda::follow(std::shared_ptr<const Definition> definition, std::int64_t since) {
  definition_ = std::move(definition);
  // It catches up once it has been mended.
  if (definition_->is_project() && !definition_->project) return;
  drop_unused(since);
  for (const Trigger& trigger : definition_->triggers) {
    if (!is_followed(trigger)) continue;
    const auto [found, is_new] = places_.try_emplace(trigger.key);
    Place& place = found->second;
    if (place.version == trigger.version) continue;
    const bool starts_anew = is_new || (!place.version.empty() && !has_come(place.next, since));
    place.version = trigger.version;
    move(trigger, starts_anew ? std::max(since, place.mark) : place.mark, starts_anew);
  }
}

void Agenda::drop_unused(std::int64_t now) {
  const std::vector<Trigger>& triggers = definition_->triggers;
  for (auto each = places_.begin(); each != places_.end();) {
    auto& [key, place] = *each;
    const auto trigger = std::ranges::find(triggers, key, &Trigger::key);
    const bool is_missing = trigger == triggers.end();
    place.missing_since =
        is_missing ? std::optional(place.missing_since.value_or(now)) : std::nullopt;
    const bool stays = is_missing
                           ? definition_->is_project() && now - *place.missing_since < absence_borne
                           : is_followed(*trigger);
    if (!stays) history_.set_mark(job_, key, std::nullopt);
    each = stays ? std::next(each) : places_.erase(each);
  }
}

void Agenda::move(const Trigger& trigger, std::int64_t mark, bool is_stored) {
  Place& place = places_[trigger.key];
  place.mark = mark;
  place.next = trigger.next(mark);
  if (is_stored) history_.set_mark(job_, trigger.key, mark);
}

std::optional<std::int64_t> Agenda::next(const Trigger& trigger) const {
  const auto place = places_.find(trigger.key);
  return place != places_.end() ? place->second.next : std::nullopt;
}

std::optional<std::int64_t> Agenda::next() const {
  std::optional<std::int64_t> first;
  for (const auto& [key, place] : places_) {
    if (place.next && !place.missing_since && !has_come(first, *place.next)) first = place.next;
  }
  return first;
}

std::optional<Agenda::Due> Agenda::take_due(std::int64_t now) {
  const std::optional<std::int64_t> first = next();
  if (!has_come(first, now)) return std::nullopt;
  const Trigger& trigger = *std::ranges::find(definition_->triggers, first,
                                              [&](const Trigger& each) { return next(each); });
  Due due{trigger, trigger.settings && trigger.settings->catches_up
                       ? last_for_same_date(*definition_->project, trigger, *first, now)
                       : last_due(trigger, *first, now)};
  trigger.settings ? move(trigger, due.time, false) : pass_over(now);
  return due;
}

void Agenda::complete(const Due& due) {
  const auto place = places_.find(due.trigger.key);
  if (due.trigger.settings && place != places_.end())
    history_.set_mark(job_, place->first, place->second.mark);
}

void Agenda::pass_over(std::int64_t now) {
  for (const Trigger& trigger : definition_->triggers) {
    if (has_come(next(trigger), now)) move(trigger, now, true);
  }
}

}  // namespace kontor::jobs
