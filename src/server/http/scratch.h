// Files that hold what is too large for memory, for as long as someone needs it.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/temporary_folder.h"
#include "session/digest.h"
#include "session/private_file.h"

namespace kontor::server::http {

using session::digest_of;

// What all scratch files of a server take together.
struct ScratchSpace {
  static constexpr std::uint64_t max_bytes = std::uint64_t{16} << 30;

  std::atomic<std::uint64_t> used = 0;
};

// One thread at a time appends, and any may read what is there. It leaves its name to the caller to
// remove.
class ScratchFile {
 public:
  ScratchFile(ScratchSpace& space, const std::string& path);
  ~ScratchFile() { space_.used -= size_; }

  // Throws if the space or the disk is full.
  void append(std::string_view bytes);
  std::string read(std::uint64_t offset, std::size_t size) const;
  std::uint64_t size() const { return size_; }

 private:
  ScratchSpace& space_;
  session::OpenFile file_;
  std::uint64_t size_ = 0;
};

// Of 256 bits that nobody can guess, in hex.
std::string random_token();

}  // namespace kontor::server::http
