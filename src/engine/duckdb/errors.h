// DuckDB's errors as Kontor's.
#pragma once

#include <string_view>

#include "base/error.h"

namespace kontor::engine::duck {

// `message` starts with the kind of error, as in "Out of Range Error: ...".
Error translated(std::string_view message);

// Whether the engine must not go on after it.
bool is_breakdown(std::string_view message);

}  // namespace kontor::engine::duck
