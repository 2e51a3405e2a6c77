#include "files/boundary.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace kontor::files {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const std::string& path) {
  std::error_code failure;
  const fs::path real = fs::weakly_canonical(path, failure);
  if (failure) throw Error(4834, "'{}' cannot be followed: {}.", path, failure.message());
  return real == "/" ? real : fs::path(trim_right(real.native(), "/"));
}

bool lies_in(const std::string& path, const std::string& folder) {
  const fs::path above = real_path(folder);
  const fs::path whole = real_path(path);
  return std::mismatch(above.begin(), above.end(), whole.begin(), whole.end()).first == above.end();
}

}  // namespace

bool is_barred(const FileBoundary& boundary, const std::string& path) {
  return !boundary.outside.empty() && (lies_in(path, boundary.outside) ||
                                       lies_in(path, boundary.outside + "/" + cluster_folder));
}

void require_within(const FileBoundary& boundary, const std::string& path) {
  if (boundary.inside.empty()) return;
  if (is_barred(boundary, path))
    throw Error(4834, "You do not have permission to use the warehouse's own files.");
  if (!lies_in(path, boundary.inside)) {
    throw Error(4834,
                "You do not have permission to use '{}': a link leads it out of its mount or data "
                "source.",
                fs::path(path).filename().native());
  }
}

}  // namespace kontor::files
