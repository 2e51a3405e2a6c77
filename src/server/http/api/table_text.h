// The statements that would make a table or a view again.
#pragma once

#include <string>

#include "session/runtime.h"

namespace kontor::server::http {

// That in which it was made, or in which it can be.
Language language_of(const catalog::Entry& entry);

// In that language. The caller has checked the right to read its definition.
std::string table_text(const session::Runtime& runtime, const catalog::Entry& entry);

// "HASH (a, b)", "ROUND_ROBIN" or "REPLICATE".
std::string distribution_text(const catalog::Table& table, bool is_quoted);

}  // namespace kontor::server::http
