// Writes whole plans as Spark SQL.
#pragma once

#include <cstdint>
#include <string>

#include "engine/spark/site.h"

namespace kontor::engine::spark {

enum class RowOrder : std::uint8_t {
  // Only the order that a Sort or a list of values gives.
  stated,
  // Also that of the files or the storage that the rows come from, where the plan passes it on.
  kept,
};

// A SELECT whose columns are o0, o1, ..., each of exactly its spark_type(). Throws unsupported()
// for what Spark cannot compute exactly. File scans are checked here: their rejected rows go to the
// execution's progress, and too many of them are thrown as the embedded reader throws them.
std::string to_sql(const plan::Query& query, Site& site, RowOrder order);

}  // namespace kontor::engine::spark
