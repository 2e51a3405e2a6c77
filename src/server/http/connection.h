// Serves the web console and its API. See docs/api.md.
#pragma once

#include "server/http/site.h"
#include "server/peer.h"

namespace kontor::server::http {

// Returns, or throws, when the connection has ended.
void serve(Peer& peer, Site& site);

}  // namespace kontor::server::http
