// Serves a warehouse over TDS, over PostgreSQL's protocol, over HTTP, and to Kontor's own command
// line. Each connection has a thread.
#pragma once

#include <memory>

#include "server/options.h"

namespace kontor::server {

class Server {
 public:
  // Listens when this returns. The warehouse must be a shared one.
  Server(session::Warehouse& warehouse, ServerOptions options);
  // Cancels what is running, rolls back, and waits for every connection to end.
  ~Server();

  int tds_port() const;
  int pg_port() const;
  int http_port() const;
  const std::string& certificate_file() const;

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace kontor::server
