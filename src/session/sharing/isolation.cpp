#include "session/sharing/isolation.h"

#include "base/text.h"

namespace kontor::session {

using catalog::Entry;
using catalog::NameSpace;

std::vector<std::pair<LockKey, LockMode>> locks_for(const catalog::Catalog& catalog,
                                                    const Entry& entry, bool is_erased) {
  constexpr LockMode exclusive = LockMode::exclusive;
  if (entry.get<catalog::Counter>() != nullptr) return {{{entry.parent}, exclusive}};
  if (const auto* lineage = entry.get<catalog::Lineage>())
    return {{{lineage->dropped ? entry.id : entry.parent}, exclusive}};
  if (const auto* pending = entry.get<catalog::PendingMoves>())
    return {{{pending->table}, exclusive}};

  const NameSpace space = entry.name_space();
  const bool is_in_schema = space == NameSpace::object || space == NameSpace::index;
  const bool is_referred_to = !is_in_schema && space != NameSpace::unnamed &&
                              space != NameSpace::firewall_rule && space != NameSpace::job;
  std::vector<std::pair<LockKey, LockMode>> locks{
      {all_definitions, is_erased && is_referred_to ? exclusive : LockMode::shared}};
  const auto is_object = [&](catalog::ObjectId id) {
    const Entry* found = catalog.find(id);
    return found != nullptr && found->name_space() == NameSpace::object;
  };
  std::vector<catalog::ObjectId> affected{entry.parent, entry.attached_to};
  if (const auto* key = entry.get<catalog::Constraint>()) affected.push_back(key->referenced_table);
  if (const auto* table = entry.get<catalog::Table>()) affected.push_back(table->history_table);
  for (const catalog::ObjectId id : affected) {
    if (is_object(id)) locks.push_back({{id}, exclusive});
  }
  if (!is_in_schema && !is_erased && !is_object(entry.parent))
    locks.emplace_back(administration, exclusive);
  if (space != NameSpace::unnamed)
    locks.push_back(
        {{entry.parent, formatted("{} {}", static_cast<int>(space), name_key(entry.name))},
         exclusive});
  locks.push_back({{entry.id}, exclusive});
  return locks;
}

bool Isolation::lock(const LockKey& key, LockMode mode, int time_limit) {
  const auto acquire = [&](const LockKey& wanted, LockMode how, int limit) {
    if (const auto held = held_.find(wanted); held != held_.end() && held->second >= how) return;
    awaiting(Awaited::lock, limit, [&](const Patience& patience) {
      commons_.locks.acquire(session_, wanted, how, patience);
    });
    held_[wanted] = how;
  };
  // Whoever takes this one alone does so for moments only.
  acquire(all_writes, LockMode::shared, -1);
  acquire(key, mode, time_limit);
  const bool is_exclusive = mode == LockMode::exclusive;
  if (news.has_changed(key) ||
      (key == all_definitions && is_exclusive && news.has_new_definitions()))
    return false;
  if (is_exclusive) written_.insert(key);
  return true;
}

void Isolation::release() {
  leave();
  written_.clear();
  if (!std::exchange(held_, {}).empty()) commons_.locks.release(session_);
}

void Isolation::enter(std::string_view resource_class) {
  const int count = commons_.slots.of_class(resource_class);
  seat.with([&](Presence& presence) {
    presence.slots = count;
    presence.resource_class = resource_class;
  });
  has_slots_ = true;
  awaiting(Awaited::slots, -1,
           [&](const Patience& patience) { commons_.slots.take(session_, count, patience); });
}

void Isolation::leave() {
  if (!std::exchange(has_slots_, false)) return;
  commons_.slots.give_back(session_);
  seat.with([](Presence& presence) { presence.slots = 0; });
}

void Isolation::awaiting(Awaited awaited, int time_limit,
                         const std::function<void(const Patience&)>& work) {
  bool has_waited = false;
  const auto show = [&](Awaited what) {
    if (has_waited) seat.with([&](Presence& presence) { presence.awaited = what; });
  };
  const auto before_waiting = [&] {
    has_waited = true;
    // The holder of the lock may need these slots to get to its end.
    if (awaited == Awaited::lock) leave();
    show(awaited);
  };
  try {
    work({cancellation_,
          time_limit < 0 ? std::nullopt : std::optional(std::chrono::milliseconds(time_limit)),
          before_waiting});
  } catch (...) {
    show(Awaited::nothing);
    throw;
  }
  show(Awaited::nothing);
}

}  // namespace kontor::session
