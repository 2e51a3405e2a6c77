// The console's own files, which are built into the program.
#pragma once

#include <span>
#include <string_view>

#include "server/http/message.h"

namespace kontor::server::http {

struct ConsoleFile {
  // Below web/dist.
  std::string_view path;
  std::string_view bytes;
};

// Defined by embed.cmake.
std::span<const ConsoleFile> console_files();

// A path that is no file's is one of the page's own, and gives index.html.
Response console_file(const Request& request);

}  // namespace kontor::server::http
