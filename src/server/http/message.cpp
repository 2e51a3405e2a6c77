#include "server/http/message.h"

#include <algorithm>

#include <simdutf.h>

#include "base/text.h"
#include "files/location.h"
#include "types/hex.h"

namespace kontor::server::http {
namespace {

struct Known {
  int number;
  Status status;
};

constexpr Known known_errors[] = {
    {errors::login_failed, Status::unauthorized},
    // Permissions on objects, columns, databases, bulk loads, sessions, the server and jobs.
    {229, Status::forbidden},
    {230, Status::forbidden},
    {262, Status::forbidden},
    {916, Status::forbidden},
    {4834, Status::forbidden},
    {6102, Status::forbidden},
    {15247, Status::forbidden},
    {14525, Status::forbidden},
    // The firewall, and the lack of TLS.
    {40615, Status::forbidden},
    {17835, Status::forbidden},
    // No such principal or job.
    {15151, Status::not_found},
    {14262, Status::not_found},
    // A login that is connected, a request that has ended, and a job in the wrong state.
    {15434, Status::conflict},
    {6106, Status::conflict},
    {22022, Status::conflict},
    {errors::deadlock, Status::conflict},
    {errors::update_conflict, Status::conflict},
    {errors::internal, Status::internal},
    {errors::storage, Status::internal},
};

std::string decoded(std::string_view text, bool plus_is_space) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += plus_is_space && text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const std::string byte = from_hex(text.substr(i + 1, 2)).value_or("");
    if (byte.empty())
      throw refusal(Status::bad_request, "A % in the address lacks its two digits.");
    plain += byte;
    i += 2;
  }
  require_text(plain, "The address");
  return plain;
}

std::string_view value_in(const Texts& texts, std::string_view name) {
  const auto found = texts.find(name);
  return found == texts.end() ? std::string_view() : found->second;
}

std::pair<std::string_view, std::string_view> split_at(std::string_view text, char mark) {
  const std::size_t at = text.find(mark);
  return {text.substr(0, at), at == text.npos ? "" : text.substr(at + 1)};
}

}  // namespace

Error refusal(Status status, std::string_view message) {
  return {errors::internal + static_cast<int>(status), "{}", message};
}

Error no_such(std::string_view what) {
  return refusal(Status::not_found, formatted("There is no such {}.", what));
}

Status status_of(const Error& error) {
  const int own = error.number - errors::internal;
  if (own >= static_cast<int>(Status::bad_request) && own <= static_cast<int>(Status::internal))
    return static_cast<Status>(own);
  const auto* found = std::ranges::find(known_errors, error.number, &Known::number);
  return found == std::end(known_errors) ? Status::bad_request : found->status;
}

Json problem(const Error& error) {
  return Json::object({{"number", error.number},
                       {"message", error.message},
                       {"line", error.position.line},
                       {"column", error.position.column},
                       {"routine", error.routine}});
}

Request::Request(std::string_view verb, std::string_view target) : method(verb) {
  if (!target.starts_with('/')) throw refusal(Status::bad_request, "The target must be a path.");
  const auto [place, query] = split_at(target, '?');
  for (const std::string_view part : files::segments_of(place, "/"))
    path.push_back(decoded(part, false));
  for (const std::string_view pair : files::segments_of(query, "&")) {
    const auto [name, value] = split_at(pair, '=');
    parameters[decoded(name, true)] = decoded(value, true);
  }
}

std::string_view Request::header(std::string_view lower_case_name) const {
  return value_in(headers, lower_case_name);
}

std::string_view Request::parameter(std::string_view name) const {
  return value_in(parameters, name);
}

std::string_view Request::cookie(std::string_view name) const {
  for (const std::string_view pair : files::segments_of(header("cookie"), ";")) {
    if (const auto [key, value] = split_at(trim(pair), '='); key == name) return value;
  }
  return {};
}

Response::Response(const Error& error) : Response(Json::object({{"error", problem(error)}})) {
  status = status_of(error);
}

void require_text(std::string_view bytes, std::string_view what) {
  if (!simdutf::validate_utf8(bytes.data(), bytes.size()) || bytes.find('\0') != bytes.npos)
    throw refusal(Status::bad_request, formatted("{} is not text in UTF-8.", what));
}

}  // namespace kontor::server::http
