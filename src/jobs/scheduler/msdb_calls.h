// Changes jobs as a client would, through the procedures of msdb.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "session/session.h"

namespace kontor::jobs {

session::Parameter text_parameter(std::string name, std::string_view value);

// In a session of that login, or with an empty one of the administrator. Throws the first error.
void call_msdb(session::Warehouse& warehouse, const std::string& login, std::string_view procedure,
               std::vector<session::Parameter> parameters);

}  // namespace kontor::jobs
