#include "packages/tasks/programs.h"

#include <cstdlib>
#include <filesystem>
#include <ranges>

#include <unistd.h>

#include "base/text.h"
#include "packages/tasks/command_line.h"
#include "packages/tasks/local_files.h"
#include "types/unicode.h"

namespace kontor::packages {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::string program_name(std::string_view executable) {
  std::string name(last_name(executable));
  if (ascii_lower(name).ends_with(".exe")) name.resize(name.size() - 4);
  const std::string lower = ascii_lower(name);
  if (lower == "cmd" || lower.ends_with(".bat") || lower.ends_with(".cmd"))
    throw unsupported("cmd.exe and its batch files");
  return lower == "powershell" ? "pwsh" : name;
}

std::string find_program(const std::string& executable, const LocalPaths& local_path) {
  const std::string name = program_name(executable);
  if (executable.starts_with('/') && is_program(executable)) return executable;
  std::vector<fs::path> places;
  try {
    const fs::path mounted = fs::absolute(local_path(executable));
    places = {mounted.parent_path() / name, mounted};
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): few mount the folders of programs.
  }
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  for (const auto folder : std::views::split(std::string_view(path != nullptr ? path : ""), ':')) {
    if (folder.empty()) continue;
    for (const std::string& each : {name, ascii_lower(name)})
      places.push_back(fs::absolute(std::string(folder.begin(), folder.end())) / each);
  }
  for (const fs::path& place : places) {
    if (is_program(place)) return place;
  }
  throw Error(errors::task_failed,
              "The program '{}' is not under a mount, and no '{}' is on the PATH.", executable,
              name);
}

std::string output_text(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size();) append_character(text, next_character(bytes, at));
  return text;
}

std::string local_argument(std::string_view argument, const LocalPaths& local_path) {
  return with_local_paths(argument, [&](std::string_view path) {
    const bool is_folder = last_name(path).empty();
    const std::string local = fs::absolute(local_path(path));
    return is_folder && !local.ends_with('/') ? local + '/' : local;
  });
}

}  // namespace kontor::packages
