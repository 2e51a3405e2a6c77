// How a warehouse is served.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "files/mounts.h"
#include "jobs/scheduler/options.h"
#include "session/security/sign_in.h"

namespace kontor::server {

struct ServerOptions {
  std::string listen = "127.0.0.1";
  // 0 is any port that is free.
  int tds_port = 1433;
  int pg_port = 5432;
  int http_port = 8080;
  // The names by which browsers may reach the console, beyond the machine's own.
  std::vector<std::string> http_hosts;
  // In PEM form. Without them, the server makes its own.
  std::string certificate_file;
  std::string key_file;
  // What clients on the network can reach.
  files::Mounts mounts;
  int max_connections = 1024;
  // For a client that neither takes its results nor finishes its request.
  std::chrono::seconds stall_timeout{300};
  // For a transaction that holds a snapshot or locks, and runs nothing.
  std::chrono::seconds idle_transaction_timeout{600};
  // Takes a line for the administrator, from any thread. It may hold a client's own words.
  std::function<void(std::string_view line)> log = [](std::string_view) {};
  std::function<session::security::Proofs(session::Warehouse&, std::string_view name,
                                          std::string_view database)>
      proofs = session::security::proofs_of;
  // Its mounts and its log are the server's.
  jobs::SchedulerOptions scheduler;
};

}  // namespace kontor::server
