// An engine that keeps nothing and reads nothing: every table and every file looks empty.
#pragma once

#include <cstdint>
#include <memory>

#include "engine/engine.h"

namespace kontor::session::check {

// Whose refusals count.
enum class Engine : std::uint8_t { embedded, cluster };

std::unique_ptr<engine::Connection> dry_connection(Engine engine);

}  // namespace kontor::session::check
