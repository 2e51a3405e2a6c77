// Changes a table by writing new files and naming them in its manifest. A row keeps its id for
// life, so only the files that hold changed rows are written again. All of this needs an open
// transaction.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/spark/statement.h"

namespace kontor::engine::spark {

// Without files.
Manifest manifest_for(const plan::Storage& storage);

// Returns the number of rows.
std::int64_t write_table(Workplace& workplace, const plan::Write& write,
                         const Execution& execution);

// Merges the table's small files, if there are enough of them. With `is_thorough`, two are enough.
void compact(Workplace& workplace, catalog::ObjectId table, const Execution& execution,
             bool is_thorough);

}  // namespace kontor::engine::spark
