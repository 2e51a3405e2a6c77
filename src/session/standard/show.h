// SHOW and DESCRIBE, with Spark's columns.
#pragma once

#include "session/runtime.h"
#include "syntax/standard/commands.h"

namespace kontor::session::standard {

void run(Runtime& runtime, const syntax::standard::Show& statement);

// What SHOW CREATE TABLE gives.
std::string creation_text(const Runtime& runtime, const catalog::Entry& entry);

}  // namespace kontor::session::standard
