// A uniqueidentifier as it is held, as its sixteen bytes and as text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/value.h"

namespace kontor {

// As SQL Server stores and sends them: the first three groups are little-endian.
using UuidBytes = std::array<std::uint8_t, 16>;

Int128 uuid_of(const UuidBytes& bytes);
UuidBytes uuid_bytes(Int128 uuid);
Int128 random_uuid();

// Braces are allowed, and what follows the 36 characters is ignored.
std::optional<Int128> parse_uuid(std::string_view text);
// In upper case.
std::string uuid_text(Int128 uuid);

}  // namespace kontor
