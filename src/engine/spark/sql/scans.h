// Files that the workers read.
#pragma once

#include "engine/spark/site.h"
#include "engine/spark/sql/terms.h"
#include "plan/relation.h"

namespace kontor::engine::spark {

// A relation with the columns c0, c1, ... of the scan. If it is asked for its `places`, it has the
// BIGINTs at0, at1 and at2 too, which sort its rows in the order of the files.
inline constexpr int scan_places = 3;

// Checks all rows first, and throws if too many are rejected.
std::string scanned_files(const plan::FileScan& scan, bool places, Site& site);

// It has only the columns that are `wanted`.
std::string scanned_lake(const plan::LakeScan& scan, const files::lake::Partitions& partitions,
                         std::span<const std::size_t> wanted, bool places, Site& site);

}  // namespace kontor::engine::spark
