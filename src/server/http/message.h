// A request and its response, apart from how they are sent.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "server/http/json.h"

namespace kontor::server::http {

enum class Status : std::uint16_t {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  conflict = 409,
  too_large = 413,
  misdirected = 421,
  too_many = 429,
  headers_too_large = 431,
  internal = 500,
};

// Its number is 140000 and the status.
Error refusal(Status status, std::string_view message);
// For what does not exist, and alike for what may not be seen.
Error no_such(std::string_view what);
Status status_of(const Error& error);
// The API's Problem.
Json problem(const Error& error);

using Texts = std::map<std::string, std::string, std::less<>>;

struct Request {
  // Throws unless the target is a path whose parts are UTF-8.
  Request(std::string_view verb, std::string_view target);

  // These are empty for one that is not there.
  std::string_view header(std::string_view lower_case_name) const;
  std::string_view parameter(std::string_view name) const;
  std::string_view cookie(std::string_view name) const;

  std::string method;
  // Decoded.
  std::vector<std::string> path;
  Texts parameters;
  Texts headers;
};

using Sink = std::function<void(std::string_view bytes)>;

struct Response {
  Response(const Json& json = Json::object()) : body(json.text()) {}
  explicit Response(const Error& error);

  Status status = Status::ok;
  // Their values never hold a client's words.
  Texts headers{{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}};
  std::string body;
  // In place of a body, for one that is too large to hold.
  std::function<void(const Sink&)> stream;
};

// Throws unless it is UTF-8 without a NUL.
void require_text(std::string_view bytes, std::string_view what);

}  // namespace kontor::server::http
