// A new folder among the machine's temporary files, which only its owner can enter.
#pragma once

#include <string>

namespace kontor::session {

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  // Removes it with all that it holds.
  ~TemporaryFolder();

  const std::string path;
};

}  // namespace kontor::session
