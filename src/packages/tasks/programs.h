// A program of Windows, and its arguments, as they are on this machine.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kontor::packages {

// Says where a path leads, or throws.
using LocalPaths = std::function<std::string(std::string_view path)>;

// As it is called here. Refuses cmd.exe and its batch files.
std::string program_name(std::string_view executable);
// Where its path leads, or else on the PATH. Throws if it is in neither place.
std::string find_program(const std::string& executable, const LocalPaths& local_path);
std::string local_argument(std::string_view argument, const LocalPaths& local_path);

// Bytes that are no UTF-8 become U+FFFD.
std::string output_text(std::string_view bytes);

}  // namespace kontor::packages
