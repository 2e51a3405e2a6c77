#include "engine/duckdb/kept_blocks.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "files/checksum.h"

namespace kontor::engine::duck {
namespace {

// DuckDB's file has three headers, which each checkpoint changes, and then its blocks. The copy has
// those headers, each block after its offset, and a checksum of all that.
constexpr std::size_t header_bytes = std::size_t{3} * 4096;
constexpr std::size_t block_bytes = std::size_t{256} << 10;

template <typename Number>
std::string_view bytes_of(const Number& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

bool write_through(int descriptor, std::string_view bytes, std::uint64_t offset) {
  return pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset)) ==
             std::ssize(bytes) &&
         fsync(descriptor) == 0;
}

}  // namespace

KeptBlocks::KeptBlocks(std::string data_file)
    : data_file_(std::move(data_file)), copy_file_(data_file_ + ".kept") {
  restore();
}

KeptBlocks::~KeptBlocks() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string KeptBlocks::read(std::uint64_t offset, std::size_t size) {
  if (descriptor_ < 0) descriptor_ = open(data_file_.c_str(), O_RDWR | O_CLOEXEC);
  std::string bytes(size, '\0');
  if (pread(descriptor_, bytes.data(), size, static_cast<off_t>(offset)) != std::ssize(bytes))
    bytes.clear();
  return bytes;
}

// A copy that is not whole was cut short before any checkpoint could begin.
void KeptBlocks::restore() {
  std::ifstream file(copy_file_, std::ios::binary);
  if (!file) return;
  const std::string copy = (std::ostringstream() << file.rdbuf()).str();
  if (copy.size() < header_bytes + sizeof(std::uint32_t)) return;
  std::string_view rest = std::string_view(copy).substr(0, copy.size() - sizeof(std::uint32_t));
  const std::uint32_t checksum = files::checksum_of(rest);
  if (!copy.ends_with(bytes_of(checksum)) || rest.substr(0, header_bytes) != read(0, header_bytes))
    return;
  std::uint64_t offset = 0;
  for (rest.remove_prefix(header_bytes); rest.size() >= sizeof offset + block_bytes;
       rest.remove_prefix(sizeof offset + block_bytes)) {
    std::memcpy(&offset, rest.data(), sizeof offset);
    const std::string_view block = rest.substr(sizeof offset, block_bytes);
    if (read(offset, block_bytes) != block && !write_through(descriptor_, block, offset)) {
      throw Error(errors::storage, "'{}' cannot be repaired after a crash: {}.", data_file_,
                  std::generic_category().message(errno));
    }
  }
  headers_ = copy.substr(0, header_bytes);
}

bool KeptBlocks::is_current() { return !headers_.empty() && read(0, header_bytes) == headers_; }

void KeptBlocks::keep(std::span<const std::int64_t> blocks) {
  std::string copy = read(0, header_bytes);
  for (const std::int64_t block : blocks) {
    const std::uint64_t offset = header_bytes + static_cast<std::uint64_t>(block) * block_bytes;
    if (const std::string bytes = read(offset, block_bytes); !bytes.empty())
      copy.append(bytes_of(offset)).append(bytes);
  }
  const std::uint32_t checksum = files::checksum_of(copy);
  copy.append(bytes_of(checksum));

  const int file = open(copy_file_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) return;
  if (write_through(file, copy, 0)) headers_ = copy.substr(0, header_bytes);
  close(file);
  const int folder =
      open(std::filesystem::path(copy_file_).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

void KeptBlocks::discard() {
  headers_.clear();
  unlink(copy_file_.c_str());
}

}  // namespace kontor::engine::duck
