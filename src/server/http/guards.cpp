#include "server/http/guards.h"

#include <algorithm>

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include "base/machine.h"
#include "base/text.h"

namespace kontor::server::http {
namespace {

bool is_address(int family, std::string_view text) {
  in6_addr address{};
  return inet_pton(family, std::string(text).c_str(), &address) == 1;
}

std::string_view without_port(std::string_view host) {
  const std::size_t last = host.find_last_not_of("0123456789");
  return last != host.npos && host[last] == ':' ? host.substr(0, last) : host;
}

}  // namespace

void require_own_host(const Request& request, const ServerOptions& options) {
  const std::string host = ascii_lower(without_port(request.header("host")));
  const auto is_it = [&](const std::string& name) {
    return !host.empty() && ascii_lower(name) == host;
  };
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  if (is_bracketed ? is_address(AF_INET6, std::string_view(host).substr(1, host.size() - 2))
                   : is_address(AF_INET, host))
    return;
  if (is_it("localhost") || is_it(options.listen) || is_it(machine_name()) ||
      std::ranges::any_of(options.http_hosts, is_it))
    return;
  throw refusal(Status::misdirected,
                "The header Host does not name this server. --http-host adds a name.");
}

void require_own_page(const Request& request) {
  const std::string_view site = request.header("sec-fetch-site");
  const std::string origin = ascii_lower(request.header("origin"));
  const std::string host = ascii_lower(request.header("host"));
  // Either scheme, since a proxy on this machine may be the one that speaks TLS.
  if ((site.empty() || site == "same-origin" || site == "none") &&
      (!request.headers.contains("origin") || origin == "http://" + host ||
       origin == "https://" + host))
    return;
  throw refusal(Status::forbidden, "The request comes from a page of another site.");
}

bool is_same_secret(std::string_view given, std::string_view wanted) {
  return given.size() == wanted.size() &&
         CRYPTO_memcmp(given.data(), wanted.data(), given.size()) == 0;
}

}  // namespace kontor::server::http
