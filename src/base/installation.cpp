#include "base/installation.h"

#include <filesystem>

namespace kontor {

std::string installed_file(std::string_view name, std::string built_with) {
  std::error_code failure;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", failure);
  const std::filesystem::path path = program.parent_path() / name;
  if (!failure && std::filesystem::exists(path, failure)) return path;
  return built_with;
}

}  // namespace kontor
