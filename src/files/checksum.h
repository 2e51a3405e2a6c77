// CRC-32, by which damage to a file is noticed.
#pragma once

#include <cstdint>
#include <string_view>

namespace kontor::files {

// `before` is that of the bytes that came before these.
std::uint32_t checksum_of(std::string_view bytes, std::uint32_t before = 0);

}  // namespace kontor::files
