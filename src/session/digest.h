// A short text that stands for any bytes.
#pragma once

#include <string>
#include <string_view>

namespace kontor::session {

// SHA-256, in hex. Digests are stored, so this must not change.
std::string digest_of(std::string_view bytes);

}  // namespace kontor::session
