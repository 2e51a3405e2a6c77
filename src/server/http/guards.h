// Keeps other sites' pages from using a browser's way to the server, or its cookie.
#pragma once

#include "server/http/message.h"
#include "server/options.h"

namespace kontor::server::http {

// Against DNS rebinding: a stranger's name can be made to lead here, but not an address.
void require_own_host(const Request& request, const ServerOptions& options);

// Browsers say which page has made a request. Other clients have no cookie to lose.
void require_own_page(const Request& request);

// In a time that does not tell how much of it was right.
bool is_same_secret(std::string_view given, std::string_view wanted);

}  // namespace kontor::server::http
