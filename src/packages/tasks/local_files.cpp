#include "packages/tasks/local_files.h"

#include <algorithm>

#include "base/text.h"
#include "files/boundary.h"
#include "types/unicode.h"

namespace kontor::packages {
namespace {

namespace fs = std::filesystem;

bool is_within(const fs::path& inner, const fs::path& outer) {
  const fs::path relative = fs::weakly_canonical(fs::absolute(inner))
                                .lexically_relative(fs::weakly_canonical(fs::absolute(outer)));
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

fs::path usable_path(Task& task, std::string_view path) {
  if (trim(path).empty()) throw Error(errors::task_failed, "The task is given an empty path.");
  fs::path local = task.local_path(path);
  if (!local.has_filename()) local = local.parent_path();
  if (files::is_barred({.outside = task.runtime().warehouse.folder()}, fs::absolute(local)))
    throw Error(errors::task_failed, "'{}' is in the warehouse's folder.", path);
  return local;
}

fs::path usable_tree(Task& task, std::string_view path) {
  fs::path local = usable_path(task, path);
  const fs::path home = task.runtime().warehouse.folder();
  if (is_within(home, local) || is_within(home / files::cluster_folder, local))
    throw Error(errors::task_failed, "'{}' holds the warehouse's folder.", path);
  return local;
}

void with_files(const std::function<void()>& work) {
  try {
    work();
  } catch (const fs::filesystem_error& fault) {
    throw Error(errors::task_failed, "'{}'{}: {}.", fault.path1().string(),
                fault.path2().empty() ? "" : formatted(" to '{}'", fault.path2().string()),
                fault.code().message());
  }
}

std::string_view last_name(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

std::string joined(std::string_view folder, std::string_view name) {
  const bool is_windows = folder.find_first_of("\\:") != std::string_view::npos;
  return formatted("{}{}{}", trim_right(folder, "/\\"), is_windows ? '\\' : '/', name);
}

bool matches_mask(std::string_view name, std::string_view mask) {
  const std::u32string text = characters_of(to_lower(name));
  const std::u32string pattern = characters_of(to_lower(mask == "*.*" ? "*" : mask));
  std::size_t next = 0;
  // Where to go on if the last * has taken too little.
  std::size_t after_star = std::u32string::npos;
  std::size_t taken = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (next < pattern.size() && pattern[next] == '*') {
      after_star = ++next;
      taken = at;
    } else if (next < pattern.size() && (pattern[next] == '?' || pattern[next] == text[at])) {
      ++next;
      ++at;
    } else if (after_star != std::u32string::npos) {
      next = after_star;
      at = ++taken;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', next) == std::u32string::npos;
}

bool is_mask(std::string_view name) { return name.find_first_of("*?") != std::string_view::npos; }

}  // namespace kontor::packages
