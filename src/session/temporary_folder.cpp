#include "session/temporary_folder.h"

#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace kontor::session {
namespace {

std::string new_folder() {
  std::string path = std::filesystem::temp_directory_path() / "kontor-XXXXXX";
  if (mkdtemp(path.data()) != nullptr) return path;
  throw Error(errors::storage, "Cannot make the folder '{}': {}.", path,
              std::generic_category().message(errno));
}

}  // namespace

TemporaryFolder::TemporaryFolder() : path(new_folder()) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace kontor::session
