#include "packages/control/paths.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "files/boundary.h"
#include "files/file_errors.h"
#include "files/location.h"
#include "session/loads/file_options.h"

namespace kontor::packages {
namespace {

namespace fs = std::filesystem;

// What follows the folder in the path, if that starts with it.
std::optional<std::string> below(const std::string& folder, const std::string& path) {
  const std::string start =
      formatted("{}/", trim_right(fs::path(folder).lexically_normal().native(), "/"));
  const std::string whole = fs::path(path).lexically_normal().native() + '/';
  return whole.starts_with(start) ? std::optional(whole.substr(start.size())) : std::nullopt;
}

files::Place place_of(const LoadedPackage& package, std::string_view path) {
  const files::Mounts& mounts = package.run.runtime.mounts;
  files::Place place = mounts.follow(path);
  if (place.is_remote)
    throw Error(errors::file_not_found, "'{}' must be on this machine.",
                files::without_secrets(path));
  if (place.is_mounted) {
    // A session of the command line has no boundary of its own.
    files::Mounts bounded = mounts;
    bounded.barred_folder = package.run.runtime.warehouse.folder();
    return bounded.follow(path);
  }
  std::string slashed(path);
  std::ranges::replace(slashed, '\\', '/');
  const std::string& project = package.project->model.folder;
  std::vector<std::string> folders{project};
  for (const files::Mounts::Mount& mount : mounts.all()) folders.push_back(mount.to);
  for (const std::string& folder : folders) {
    const std::optional<std::string> rest = below(folder, fs::path(project) / slashed);
    if (!rest) continue;
    // A drive's names match without case.
    files::Mounts drive;
    drive.add("A:\\", folder);
    return {.target = drive.resolve("A:\\" + *rest), .boundary = {folder}};
  }
  throw Error(
      errors::file_not_found,
      "'{}' lies outside the project's folder and the mounts. Map it with --mount '{}=DIR'.", path,
      path.substr(0, path.find_last_of("/\\")));
}

}  // namespace

std::string local_path(const LoadedPackage& package, std::string_view path) {
  path = trim(path);
  if (path.empty()) throw Error(errors::file_not_found, "The path of a file is empty.");
  const files::Place place = place_of(package, path);
  files::require_within({place.boundary.inside, package.run.runtime.warehouse.folder()},
                        place.target);
  return place.target;
}

std::string given_path(const Run& run, std::string_view path) {
  if (!run.runtime.mounts.barred_folder.empty())
    session::loads::require_access_for_source(run.runtime, path);
  return run.runtime.mounts.resolve(path);
}

}  // namespace kontor::packages
