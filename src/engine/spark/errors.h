// Spark's errors as Kontor's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/spark/site.h"

namespace kontor::engine::spark {

// The messages of an exception and of its causes, the outermost first. Each starts with its class,
// as in "[DIVIDE_BY_ZERO] ...", if it has one.
using Causes = std::vector<std::string>;

// The errors that one statement's SQL can raise.
class Failures {
 public:
  // See Site::failure().
  std::string add(ErrorMaker make, std::string_view detail);
  Error translated(const Causes& causes) const;

 private:
  std::vector<ErrorMaker> makers_;
};

}  // namespace kontor::engine::spark
