// A new folder among the machine's temporary files, which only its owner can enter.
#pragma once

#include <string>

namespace kontor {

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  // Removes it with all that it holds.
  ~TemporaryFolder();

  // Removes those that this user's killed processes have left.
  static void remove_abandoned();

  const std::string path;

 private:
  // Holds a lock for as long as the folder is in use.
  int descriptor_;
};

}  // namespace kontor
