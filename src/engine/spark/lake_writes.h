// Has the workers write a lake table's files.
#pragma once

#include "engine/file_output.h"
#include "engine/spark/statement.h"

namespace kontor::engine::spark {

// Returns false, with nothing done, for rows that come from this process, and where Spark's files
// would not be what Kontor's own writer makes.
bool write_lake_files(Workplace& workplace, const plan::Query& query, FileOutput& output,
                      const Execution& execution);

}  // namespace kontor::engine::spark
