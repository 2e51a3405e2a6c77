// Files that the workers read.
#pragma once

#include "engine/spark/site.h"
#include "engine/spark/sql/terms.h"
#include "plan/relation.h"

namespace kontor::engine::spark {

// A relation with the columns c0, c1, ... of the scan, and the BIGINTs at0, at1, ..., which sort
// its rows in the order of the files.
struct Scanned {
  std::string from;
  int places = 0;
};

// Checks all rows first, and throws if too many are rejected.
Scanned scanned_files(const plan::FileScan& scan, Site& site);

// It has only the columns that are `wanted`.
Scanned scanned_lake(const plan::LakeScan& scan, const files::lake::Partitions& partitions,
                     std::span<const std::size_t> wanted, Site& site);

}  // namespace kontor::engine::spark
