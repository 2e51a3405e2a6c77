// Finds what an installed Kontor has beside its program.
#pragma once

#include <string>
#include <string_view>

namespace kontor {

// The path of the file or folder of that name, or `built_with` if the program is not installed.
std::string installed_file(std::string_view name, std::string built_with);

}  // namespace kontor
