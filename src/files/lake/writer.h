// Writes one file of a lake table, as Spark and Hive read it.
#pragma once

#include <memory>
#include <string>

#include "base/error.h"
#include "files/writers/writer.h"
#include "types/lake_table.h"

namespace kontor::files::lake {

// The layout and the sink must outlive the writer. One for text throws for a value that would not
// read back, where Hive would write a broken row.
std::unique_ptr<Writer> open_writer(const LakeLayout& layout, FileSink& sink);

// The error for such a value. `remedy` starts a sentence.
Error splitting_value(std::string_view column, std::string_view text, std::string_view remedy);

// With its dot, as in ".parquet".
std::string extension_of(const LakeLayout& layout);

}  // namespace kontor::files::lake
