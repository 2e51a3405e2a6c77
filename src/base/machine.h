// The machine that this process runs on.
#pragma once

#include <string>

namespace kontor {

std::string machine_name();

}  // namespace kontor
