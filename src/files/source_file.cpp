#include "files/source_file.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "files/file_errors.h"

namespace kontor::files {
namespace {

Error system_failure() {
  return {errors::file_unreadable, "The file cannot be read: {}.",
          std::generic_category().message(errno)};
}

Error shrunk() { return {errors::file_unreadable, "The file shrank while it was read."}; }

// Not mapped into memory, where a file that shrinks would end the process with SIGBUS.
class LocalFile final : public FileBytes {
 public:
  // `size` is 0 if it is not known.
  LocalFile(const std::string& path, std::uint64_t size)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) throw system_failure();
    fstat(descriptor_, &first_);
    if (size > 0) first_.st_size = static_cast<off_t>(size);
  }
  LocalFile(const LocalFile&) = delete;
  LocalFile& operator=(const LocalFile&) = delete;
  ~LocalFile() override { close(descriptor_); }

  void read(std::uint64_t offset, std::span<char> buffer) const override {
    while (!buffer.empty()) {
      const ssize_t count =
          pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) throw system_failure();
      if (count == 0) throw shrunk();
      buffer = buffer.subspan(count);
      offset += count;
    }
    struct stat now{};
    if (fstat(descriptor_, &now) != 0) throw system_failure();
    if (now.st_size < first_.st_size) throw shrunk();
    if (now.st_size != first_.st_size || now.st_mtim.tv_sec != first_.st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != first_.st_mtim.tv_nsec)
      throw Error(errors::file_unreadable, "The file changed while it was read.");
  }

 private:
  int descriptor_;
  struct stat first_{};
};

}  // namespace

std::unique_ptr<FileBytes> open_file(const SourceFile& file) {
  if (file.store) return file.store->open(file);
  return std::make_unique<LocalFile>(file.path, file.size);
}

void each_block(const FileBytes& bytes, std::uint64_t size,
                const std::function<void(std::string_view)>& visit, std::size_t block_size) {
  std::string block;
  for (std::uint64_t offset = 0; offset < size; offset += block.size()) {
    block.resize(std::min<std::uint64_t>(size - offset, block_size));
    bytes.read(offset, block);
    visit(block);
  }
}

}  // namespace kontor::files
