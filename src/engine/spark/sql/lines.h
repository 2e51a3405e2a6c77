// Rows as the lines of a text file, the way that Kontor's own writers spell them.
#pragma once

#include <optional>
#include <span>

#include "engine/spark/site.h"
#include "engine/spark/sql/terms.h"
#include "types/lake_table.h"
#include "types/text_format.h"

namespace kontor::engine::spark {

// Without the line's end. `values` has the layout's columns. A value that would not read back fails
// the statement. Empty if Spark cannot write that format or one of the types.
std::optional<Sql> lake_line(std::span<const Term> values, const LakeLayout& layout, Site& site);
std::optional<Sql> exported_line(std::span<const Term> values, const LakeLayout& layout,
                                 const DelimitedFormat& format, Site& site);

}  // namespace kontor::engine::spark
