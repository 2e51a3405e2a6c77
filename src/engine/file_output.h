// The new files of a lake table or an export, where an engine writes them itself.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "types/lake_table.h"
#include "types/text_format.h"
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
  // Gets each file that has rows, and must move or copy it. Those of one partition follow each
  // other, in the rows' order.
  std::function<void(const WrittenFile&)> take;
  // Where to write: a local folder that does not exist, which the caller removes. Empty leaves the
  // choice to the engine.
  std::string folder;
  // For an export as text, in place of the layout's format.
  const DelimitedFormat* delimited = nullptr;

  // How many the engine has written.
  std::int64_t rows = 0;
};

}  // namespace kontor::engine
