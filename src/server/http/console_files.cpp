#include "server/http/console_files.h"

#include <algorithm>

#include "base/text.h"

namespace kontor::server::http {
namespace {

const char* media_type(std::string_view path) {
  constexpr std::pair<std::string_view, const char*> types[] = {
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".woff2", "font/woff2"}};
  for (const auto& [ending, type] : types) {
    if (path.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

}  // namespace

Response console_file(const Request& request) {
  if (request.method != "GET" && request.method != "HEAD")
    throw refusal(Status::wrong_method, "The console's files can only be read.");
  const std::span<const ConsoleFile> files = console_files();
  const std::string path = join(request.path, "/");
  // Their names change with their contents.
  const bool is_asset = path.starts_with("assets/");
  auto found = std::ranges::find(files, path, &ConsoleFile::path);
  if (found == files.end() && is_asset) throw no_such("file");
  if (found == files.end()) found = std::ranges::find(files, "index.html", &ConsoleFile::path);
  if (found == files.end())
    throw refusal(Status::not_found, "This program was built without the console. `make` adds it.");
  Response response;
  response.body = found->bytes;
  response.headers = {{"Content-Type", media_type(found->path)},
                      {"Cache-Control", is_asset ? "max-age=31536000, immutable" : "no-cache"}};
  return response;
}

}  // namespace kontor::server::http
