// A session in the server that has a warehouse.
#pragma once

#include <memory>
#include <string>

#include "jobs/build/build.h"
#include "packages/request.h"
#include "session/session.h"

namespace kontor::server::local {

// Null if the warehouse is not served. Throws if the session cannot be opened. Relative paths in
// its scripts start in this process's folder.
std::unique_ptr<session::Connection> connect(const std::string& folder,
                                             const session::SessionOptions& options);

// In the server, on a connection that connect() has made.
packages::Exit run_package(session::Connection& connection, const packages::Request& request,
                           session::Output& output);
bool build(session::Connection& connection, const session::SessionOptions& options,
           const jobs::BuildRequest& request, session::Output& output);

}  // namespace kontor::server::local
