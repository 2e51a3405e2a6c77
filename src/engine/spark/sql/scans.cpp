#include "engine/spark/sql/scans.h"

namespace kontor::engine::spark {

Scanned scanned_files(const plan::FileScan& /*scan*/, Site& /*site*/) {
  throw not_on_cluster("reading files");
}

Scanned scanned_lake(const plan::LakeScan& /*scan*/, const files::lake::Partitions& /*partitions*/,
                     std::span<const std::size_t> /*wanted*/, Site& /*site*/) {
  throw not_on_cluster("reading lake tables");
}

}  // namespace kontor::engine::spark
