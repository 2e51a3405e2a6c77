// A lake table's new files, where an engine writes them itself.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "types/lake_table.h"
#include "types/value.h"

namespace kontor::engine {

struct WrittenFile {
  Row keys;
  std::string path;
  std::uint64_t size = 0;
};

// The query has the layout's columns, and then any partition keys.
struct FileOutput {
  const LakeLayout& layout;
  // A local one that does not exist. The caller removes it.
  std::string folder;

  // What the engine has written. Those of one partition follow each other, in the rows' order.
  std::vector<WrittenFile> files;
  std::int64_t rows = 0;
};

}  // namespace kontor::engine
