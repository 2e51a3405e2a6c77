// What the sessions of one warehouse have in common.
#pragma once

#include <atomic>
#include <mutex>

#include "session/agent/desk.h"
#include "session/sharing/locks.h"
#include "session/sharing/roster.h"
#include "session/sharing/shared_catalog.h"
#include "session/sharing/slots.h"

namespace kontor::session {

struct Commons {
  Commons(std::vector<catalog::Entry> stored, int slot_count)
      : catalog(std::move(stored)), slots(slot_count) {}

  SharedCatalog catalog;
  Locks locks;
  Slots slots;
  Roster roster;
  agent::Desk scheduler;
  // The first session finishes what a crash has left.
  std::once_flag recovery;
  // Those who lock without being a session do so under negative numbers.
  std::atomic<int> last_upkeeper = 0;
  // Set when a database is paused, until its memory is free.
  std::atomic<bool> has_memory_to_free = false;
};

}  // namespace kontor::session
