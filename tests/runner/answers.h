// Runs SQL for another program, which compares the engines.
#pragma once

#include <iosfwd>

#include "runner/connection.h"

namespace kontor::testing {

// Each request is a dialect's name, a line end, a batch and a zero byte. Each answer is a line of
// JSON: {"rows": [[text or null, ...], ...]}, or {"error": number, "message": text}.
void answer_requests(Server& server, std::istream& requests, std::ostream& answers);

}  // namespace kontor::testing
