#include "engine/spark/address.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "types/hex.h"

namespace kontor::engine::spark {
namespace {

constexpr std::string_view scheme = "sc://";
constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyz0123456789-_.";

void require(bool holds, std::string_view cause) {
  if (holds) return;
  throw Error(errors::storage,
              "The cluster's address {}. Write it as sc://HOST:PORT, or with options as in "
              "sc://HOST:PORT/;use_ssl=true.",
              cause);
}

bool consists_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

bool fits_a_header(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += text[i];
      continue;
    }
    const std::optional<std::string> byte = from_hex(text.substr(i + 1, 2));
    require(byte && byte->size() == 1, "has a % without two hexadecimal digits");
    plain += *byte;
    i += 2;
  }
  return plain;
}

void read_server(const std::string& text, Address& address) {
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  const std::string host = text.substr(0, colon);
  require(host.starts_with('[') && host.ends_with(']')
              ? consists_of(host.substr(1, host.size() - 2), "0123456789abcdef:.")
              : consists_of(host, name_letters),
          "has no valid host");
  std::uint16_t port = 15'002;
  if (colon != std::string::npos) {
    const char* end = text.data() + text.size();
    const auto [stop, fault] = std::from_chars(text.data() + colon + 1, end, port);
    require(fault == std::errc() && stop == end && port > 0, "has no valid port");
  }
  address.server = formatted("{}:{}", host, port);
  address.is_loopback = host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

void read_option(std::string_view option, Address& address) {
  const std::size_t equals = option.find('=');
  const std::string name = ascii_lower(option.substr(0, equals));
  require(equals != std::string_view::npos && consists_of(name, name_letters),
          "has an option that is not NAME=VALUE");
  const std::string value = unescaped(option.substr(equals + 1));
  require(fits_a_header(value), "has a value that is not printable ASCII");
  if (name == "use_ssl") {
    require(same_name(value, "true") || same_name(value, "false"),
            "must give use_ssl as true or false");
    address.uses_tls = same_name(value, "true");
  } else if (name == "token") {
    address.token = value;
  } else if (name == "user_id") {
    address.user = value;
  } else {
    // Spark's other options belong to its own clients. Such a slip must not turn TLS off.
    require(name.starts_with("x-"),
            "has an option other than use_ssl, token, user_id and headers that start with x-");
    address.headers[name] = value;
  }
}

}  // namespace

Address parse_address(std::string_view text, std::string_view token, std::string authorities) {
  require(text.starts_with(scheme), "does not start with sc://");
  text.remove_prefix(scheme.size());
  Address address;
  const std::size_t slash = std::min(text.find('/'), text.size());
  read_server(ascii_lower(text.substr(0, slash)), address);
  text.remove_prefix(std::min(slash + 1, text.size()));
  require(text.empty() || text.starts_with(';'), "has a path");
  while (text.size() > 1) {
    const std::size_t end = std::min(text.find(';', 1), text.size());
    read_option(text.substr(1, end - 1), address);
    text.remove_prefix(end);
  }
  require(fits_a_header(token), "comes with a token that is not printable ASCII");
  if (!token.empty()) address.token = token;
  address.authorities = std::move(authorities);
  if (!address.authorities.empty() || (!address.token.empty() && !address.is_loopback))
    address.uses_tls = true;
  return address;
}

}  // namespace kontor::engine::spark
