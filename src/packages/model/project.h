// What packages share: the files beside them in a folder, or those in an .ispac.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "packages/model/package.h"

namespace kontor::packages {

// Of one file, and of all that an .ispac holds together.
inline constexpr std::size_t max_package_bytes = std::size_t{256} << 20;

// The bytes of a package, or of a file that goes with one.
std::string read_definition(const std::string& path);

class Project {
 public:
  // `file` is a .dtsx, a .dtproj or an .ispac.
  explicit Project(const std::string& file);

  // Without regard to case. Throws errors::file_not_found if there is none.
  Package read(std::string_view name) const;
  // The same one's XML, with what only the designer reads.
  Element document(std::string_view name) const;
  // The one that is run if none is named. Throws unless that is clear.
  std::string entry_point() const;

  std::string folder;
  // Those that `file` stands for: a .dtsx only itself.
  std::vector<std::string> packages;
  // Whether a .dtproj or a manifest says what belongs to it.
  bool has_manifest = false;
  std::vector<VariableDefinition> parameters;
  std::vector<ConnectionManager> connections;

 private:
  void unpack(const std::string& file);
  const std::string* name_of(std::string_view name) const;
  const std::string& package_named(std::string_view name) const;
  std::string contents(const std::string& name) const;
  Element manifest_for(const std::string& file) const;

  std::vector<std::string> names_;
  // Empty for a folder.
  std::map<std::string, std::string> members_;
  std::vector<std::string> entry_points_;
};

}  // namespace kontor::packages
