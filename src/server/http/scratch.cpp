#include "server/http/scratch.h"

#include <fcntl.h>
#include <unistd.h>

#include "server/http/message.h"
#include "session/security/cryptography.h"
#include "types/hex.h"

namespace kontor::server::http {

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

}  // namespace kontor::server::http
