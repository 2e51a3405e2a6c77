// For what makes a whole folder at once: a backup, or a warehouse from another.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/cancellation.h"
#include "files/source_file.h"

namespace kontor::session {

// An empty folder that only its owner can enter. Unless it is kept, it is left as it was found.
class NewFolder {
 public:
  explicit NewFolder(std::filesystem::path folder);
  NewFolder(const NewFolder&) = delete;
  NewFolder& operator=(const NewFolder&) = delete;
  ~NewFolder();

  // Once all else is on the disk, this file makes the folder what it is.
  void keep(const char* last_file, std::string_view contents);

  const std::filesystem::path path;

 private:
  bool is_made_;
  bool is_kept_ = false;
};

// Returns the file's checksum, and writes it to `target` unless that is empty.
std::string pass_through(const files::SourceFile& file, const std::filesystem::path& target,
                         const Cancellation& cancellation);

files::SourceFile local_file(const std::filesystem::path& path);

}  // namespace kontor::session
