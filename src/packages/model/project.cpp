#include "packages/model/project.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <memory>

#include <zip.h>

#include "base/text.h"
#include "files/file_errors.h"
#include "packages/errors.h"

namespace kontor::packages {
namespace {

namespace fs = std::filesystem;

bool has_extension(std::string_view name, std::string_view extension) {
  return ascii_lower(name).ends_with(extension);
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (; !text.empty(); text.remove_prefix(1)) {
    auto byte = static_cast<unsigned char>(text[0]);
    if (byte == '%' && text.size() > 2 &&
        std::from_chars(text.begin() + 1, text.begin() + 3, byte, 16).ptr == text.begin() + 3)
      text.remove_prefix(2);
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

VariableDefinition read_parameter(const Element& element) {
  // A project has .NET's TypeCode where a package has a VARTYPE.
  static const std::map<std::int64_t, int> types{{3, 11}, {5, 16},  {6, 17},  {7, 2},   {8, 18},
                                                 {9, 3},  {10, 19}, {11, 20}, {12, 21}, {13, 4},
                                                 {14, 5}, {15, 14}, {16, 7},  {18, 8}};
  const Element& properties = element.child("Properties");
  const auto type = types.find(properties.number("DataType"));
  if (type == types.end())
    throw Error(errors::bad_package, "The project's parameter '{}' has no known type.",
                element.get("Name"));
  const bool is_sensitive = properties.flag("Sensitive");
  return {.name = "$Project::" + element.get("Name"),
          .id = properties.get("ID"),
          .type = type->second,
          .text = is_sensitive ? "" : properties.get("Value"),
          .is_read_only = true,
          .is_sensitive = is_sensitive,
          .is_unreadable = is_sensitive};
}

}  // namespace

std::string read_definition(const std::string& path) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path, failure);
  if (failure)
    throw Error(errors::file_not_found, "Cannot read '{}': {}.", path, failure.message());
  if (size > max_package_bytes)
    throw Error(errors::limit_exceeded, "'{}' is larger than {} MiB.", path,
                max_package_bytes >> 20);
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    throw Error(errors::storage, "Cannot read '{}'.", path);
  return bytes;
}

Project::Project(const std::string& file) : folder(fs::absolute(file).parent_path()) {
  std::error_code failure;
  if (!fs::is_regular_file(file, failure))
    throw Error(errors::file_not_found, "There is no file '{}'.", file);
  const std::string own_name = fs::path(file).filename();
  if (has_extension(file, ".ispac")) {
    unpack(file);
  } else {
    names_.push_back(own_name);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
      if (entry.path().filename() != own_name) names_.push_back(entry.path().filename());
    }
    std::ranges::sort(names_);
  }
  const Element manifest = manifest_for(own_name);
  has_manifest = !manifest.name.empty();
  const bool is_whole = has_extension(file, ".ispac") || has_extension(file, ".dtproj");
  for (const Element* each : manifest.all("Package")) {
    if (is_whole && each->flag("EntryPoint")) entry_points_.push_back(each->get("Name"));
  }
  const auto is_listed = [&](std::string_view list, const std::string& name) {
    return !has_manifest || std::ranges::any_of(manifest.all(list), [&](const Element* each) {
      return same_name(each->get("Name"), name);
    });
  };
  for (const std::string& name : names_) {
    if (is_whole ? has_extension(name, ".dtsx") && is_listed("Package", name) : name == own_name)
      packages.push_back(name);
    if (has_extension(name, ".conmgr") && is_listed("ConnectionManager", name))
      connections.push_back(read_connection_manager(Element::parse(contents(name), name)));
  }
  if (const std::string* name = name_of("Project.params")) {
    const Element list = Element::parse(contents(*name), *name);
    for (const Element* each : list.all("Parameter")) parameters.push_back(read_parameter(*each));
  }
}

void Project::unpack(const std::string& file) {
  const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(file.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  const auto damaged = [&] {
    return Error(errors::bad_package, "'{}' is no project's archive, or is damaged.", file);
  };
  if (!archive) throw damaged();
  std::size_t room = max_package_bytes;
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t about;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
        zip_fopen_index(archive.get(), i, 0), zip_fclose);
    if (!member || zip_stat_index(archive.get(), i, 0, &about) != 0) throw damaged();
    if (about.size > room)
      throw Error(errors::limit_exceeded, "'{}' holds more than {} MiB.", file,
                  max_package_bytes >> 20);
    room -= about.size;
    std::string& bytes = members_[names_.emplace_back(percent_decoded(about.name))];
    bytes.resize(about.size);
    if (zip_fread(member.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) throw damaged();
  }
  if (name_of("@Project.manifest") == nullptr) throw damaged();
}

// Empty where no project lists the package, which then has all that lies beside it.
Element Project::manifest_for(const std::string& file) const {
  if (!members_.empty()) {
    Element manifest = Element::parse(contents(*name_of("@Project.manifest")), file);
    if (manifest.name == "EncryptedData") throw unsupported("a wholly encrypted project");
    return manifest;
  }
  for (const std::string& name : names_) {
    if (!has_extension(name, ".dtproj") || (has_extension(file, ".dtproj") && name != file))
      continue;
    const Element project = Element::parse(contents(name), name);
    const Element& manifest =
        project.child("DeploymentModelSpecificContent").child("Manifest").child("Project");
    for (const Element* each : manifest.all("Package")) {
      if (name == file || same_name(each->get("Name"), file)) return manifest;
    }
  }
  return {};
}

const std::string* Project::name_of(std::string_view name) const {
  auto found = std::ranges::find(names_, name);
  if (found == names_.end())
    found = std::ranges::find_if(names_, [&](const auto& each) { return same_name(each, name); });
  return found == names_.end() ? nullptr : &*found;
}

std::string Project::contents(const std::string& name) const {
  return members_.empty() ? read_definition(fs::path(folder) / name) : members_.at(name);
}

const std::string& Project::package_named(std::string_view name) const {
  const std::string* found = name_of(name);
  if (found == nullptr) found = name_of(formatted("{}.dtsx", name));
  if (found == nullptr)
    throw Error(errors::file_not_found, "The project has no package '{}'.", name);
  return *found;
}

Package Project::read(std::string_view name) const {
  const std::string& found = package_named(name);
  return read_package(contents(found), found);
}

Element Project::document(std::string_view name) const {
  const std::string& found = package_named(name);
  return Element::parse(contents(found), found);
}

std::string Project::entry_point() const {
  if (packages.size() == 1) return packages[0];
  if (entry_points_.size() == 1) return entry_points_[0];
  throw Error(errors::file_not_found, "Name one of the project's packages with --package: {}.",
              join(packages, ", "));
}

}  // namespace kontor::packages
