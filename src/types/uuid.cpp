#include "types/uuid.h"

#include <random>

#include "types/exact.h"
#include "types/hex.h"

namespace kontor {
namespace {

// Positions among the stored bytes, from the most significant in comparisons and in text.
constexpr UuidBytes comparison_order = {10, 11, 12, 13, 14, 15, 8, 9, 6, 7, 4, 5, 0, 1, 2, 3};
constexpr UuidBytes text_order = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr std::array<std::size_t, 4> hyphens = {8, 13, 18, 23};
constexpr std::size_t text_length = 36;
// Flipped, so that signed numbers sort as the unsigned bytes do.
constexpr UInt128 sign_bit = UInt128{1} << 127;

}  // namespace

Int128 random_uuid() {
  std::random_device source;
  UuidBytes bytes;
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(source());
  return uuid_of(bytes);
}

Int128 uuid_of(const UuidBytes& bytes) {
  UInt128 number = 0;
  for (const std::uint8_t position : comparison_order) number = number << 8 | bytes[position];
  return static_cast<Int128>(number ^ sign_bit);
}

UuidBytes uuid_bytes(Int128 uuid) {
  UInt128 number = static_cast<UInt128>(uuid) ^ sign_bit;
  UuidBytes bytes{};
  for (const std::uint8_t position : comparison_order) {
    bytes[position] = static_cast<std::uint8_t>(number >> 120);
    number <<= 8;
  }
  return bytes;
}

std::optional<Int128> parse_uuid(std::string_view text) {
  if (text.size() > text_length + 1 && text.front() == '{' && text[text_length + 1] == '}') {
    text.remove_prefix(1);
  }
  if (text.size() < text_length) return std::nullopt;
  std::string digits;
  std::size_t start = 0;
  for (const std::size_t hyphen : hyphens) {
    if (text[hyphen] != '-') return std::nullopt;
    digits += text.substr(start, hyphen - start);
    start = hyphen + 1;
  }
  digits += text.substr(start, text_length - start);
  const auto written = from_hex(digits);
  if (!written) return std::nullopt;
  UuidBytes bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[text_order[i]] = static_cast<std::uint8_t>((*written)[i]);
  }
  return uuid_of(bytes);
}

std::string uuid_text(Int128 uuid) {
  const UuidBytes bytes = uuid_bytes(uuid);
  std::string written;
  for (const std::uint8_t position : text_order) written += static_cast<char>(bytes[position]);
  std::string text = to_hex(written);
  for (const std::size_t hyphen : hyphens) text.insert(hyphen, 1, '-');
  return text;
}

}  // namespace kontor
