// The lineage that needs no write: of views, of foreign tables and of computed columns.
#pragma once

#include "session/lineage/feeds.h"
#include "session/runtime.h"

namespace kontor::session::lineage {

// Whatever the actor's rights are. Empty for a definition that can no longer be bound.
Feeds defined_feeds(Runtime& runtime, const catalog::Entry& object);

}  // namespace kontor::session::lineage
