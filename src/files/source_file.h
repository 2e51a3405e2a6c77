// A file that a load reads, and access to its bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace kontor::files {

class FileBytes;
struct SourceFile;

// Opens the files that it has listed, which are not on this machine or may have moved.
class FileOpener {
 public:
  virtual ~FileOpener() = default;

  virtual std::unique_ptr<FileBytes> open(const SourceFile& file) const = 0;
};

struct SourceFile {
  // As the script names it, without secrets.
  std::string location;
  // Where it lies on this machine, or in its store.
  std::string path;
  // When it was listed. Bytes that are appended later are not read.
  std::uint64_t size = 0;
  // Null for a local file that stays at its path.
  std::shared_ptr<const FileOpener> store;
};

// An open file. Each kind of storage implements this. Errors give the cause and leave the place to
// the caller.
class FileBytes {
 public:
  virtual ~FileBytes() = default;

  // Fills all of `buffer`, or throws. Safe to call from several threads.
  virtual void read(std::uint64_t offset, std::span<char> buffer) const = 0;
};

std::unique_ptr<FileBytes> open_file(const SourceFile& file);

// Reads the first `size` bytes, in blocks of one size but for the last.
void each_block(const FileBytes& bytes, std::uint64_t size,
                const std::function<void(std::string_view)>& visit,
                std::size_t block_size = 1 << 20);

}  // namespace kontor::files
