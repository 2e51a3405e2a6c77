// Holds local paths to a boundary, wherever their links lead.
#pragma once

#include <string>

#include "types/file_boundary.h"

namespace kontor::files {

// In a warehouse's folder: the storage that it shares with its cluster, or a link to that.
inline constexpr const char* cluster_folder = "cluster";

// Throws unless the path, which need not exist, keeps to it.
void require_within(const FileBoundary& boundary, const std::string& path);

// Whether the path is in the folder that none may enter.
bool is_barred(const FileBoundary& boundary, const std::string& path);

}  // namespace kontor::files
