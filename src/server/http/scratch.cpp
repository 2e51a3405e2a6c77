#include "server/http/scratch.h"

#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <openssl/sha.h>
#include <unistd.h>

#include "server/http/message.h"
#include "session/security/cryptography.h"
#include "types/hex.h"

namespace kontor::server::http {
namespace {

std::string new_folder() {
  std::string path = std::filesystem::temp_directory_path() / "kontor-console-XXXXXX";
  if (mkdtemp(path.data()) == nullptr)
    throw Error(errors::storage, "Cannot make a temporary folder: {}.",
                std::generic_category().message(errno));
  return path;
}

}  // namespace

TemporaryFolder::TemporaryFolder() : path(new_folder()) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

ScratchFile::ScratchFile(ScratchSpace& space, const std::string& path)
    : space_(space), file_(path, O_RDWR | O_CREAT | O_EXCL) {}

void ScratchFile::append(std::string_view bytes) {
  if (space_.used + bytes.size() > ScratchSpace::max_bytes)
    throw refusal(Status::too_large,
                  formatted("The console's results and uploads take {} GiB already.",
                            ScratchSpace::max_bytes >> 30));
  while (!bytes.empty()) {
    const ssize_t written = write(file_.descriptor(), bytes.data(), bytes.size());
    file_.check(written > 0, "write");
    size_ += written;
    space_.used += written;
    bytes.remove_prefix(written);
  }
}

std::string ScratchFile::read(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  file_.check(pread(file_.descriptor(), bytes.data(), size, static_cast<off_t>(offset)) ==
                  std::ssize(bytes),
              "read");
  return bytes;
}

std::string random_token() { return to_hex(session::security::random_key()); }

std::string digest_of(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return to_hex(digest);
}

}  // namespace kontor::server::http
