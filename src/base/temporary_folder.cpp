#include "base/temporary_folder.h"

#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

namespace kontor {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "kontor-temporary-folder-";

std::string new_folder() {
  std::string path = fs::temp_directory_path() / formatted("{}XXXXXX", prefix);
  if (mkdtemp(path.data()) != nullptr) return path;
  throw Error(errors::storage, "Cannot make the folder '{}': {}.", path,
              std::generic_category().message(errno));
}

int open_folder(const fs::path& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

}  // namespace

TemporaryFolder::TemporaryFolder() : path(new_folder()), descriptor_(open_folder(path)) {
  // Not flock(), which a warehouse in this folder takes.
  struct flock lock{.l_type = F_RDLCK};
  fcntl(descriptor_, F_OFD_SETLK, &lock);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
  close(descriptor_);
}

void TemporaryFolder::remove_abandoned() {
  std::error_code ignored;
  for (const fs::path& found : fs::directory_iterator(fs::temp_directory_path(ignored), ignored)) {
    if (!found.filename().string().starts_with(prefix)) continue;
    const int descriptor = open_folder(found);
    struct stat status{};
    struct flock rival{.l_type = F_WRLCK};
    // An empty one may be so new that its maker has not locked it yet.
    if (fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
        fcntl(descriptor, F_OFD_GETLK, &rival) == 0 && rival.l_type == F_UNLCK &&
        !fs::is_empty(found, ignored))
      fs::remove_all(found, ignored);
    close(descriptor);
  }
}

}  // namespace kontor
