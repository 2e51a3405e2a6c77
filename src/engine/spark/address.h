// Where a Spark Connect server is, and how it is reached.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace kontor::engine::spark {

struct Address {
  // HOST:PORT. The only part that a message may show.
  std::string server;
  bool is_loopback = false;
  bool uses_tls = false;
  // The certificates to trust, in PEM form. Empty for the usual authorities.
  std::string authorities;
  std::string token;
  std::string user = "kontor";
  // Gateways route by these.
  std::map<std::string, std::string> headers;
};

// As Spark's own clients take it: sc://HOST[:PORT][/;NAME=VALUE...]. A `token` that is not empty
// replaces the one in the text. A token for another machine, or any authorities, turn TLS on. No
// error quotes the text.
Address parse_address(std::string_view text, std::string_view token = {},
                      std::string authorities = {});

}  // namespace kontor::engine::spark
