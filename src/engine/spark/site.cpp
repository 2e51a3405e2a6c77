#include "engine/spark/site.h"

#include <array>

namespace kontor::engine::spark {

std::string spark_type(const Type& type) {
  switch (type.id) {
    case TypeId::bit: return "BOOLEAN";
    case TypeId::byte: return "TINYINT";
    case TypeId::date: return "DATE";
    case TypeId::decimal: return formatted("DECIMAL({},{})", type.precision, type.scale);
    case TypeId::datetimeoffset: return "DECIMAL(38,0)";
    default: break;
  }
  if (type.is_binary() || type.is_nested() || type.id == TypeId::geography) return "BINARY";
  static constexpr std::array by_layout{"SMALLINT", "SMALLINT", "INT",    "BIGINT",
                                        "BINARY",   "FLOAT",    "DOUBLE", "STRING"};
  return by_layout.at(static_cast<std::size_t>(type.layout()));
}

std::string wide_bytes(Int128 number) {
  std::string bytes(sizeof number, '\0');
  for (std::size_t i = bytes.size(); i-- > 0; number >>= 8) bytes[i] = static_cast<char>(number);
  bytes[0] = static_cast<char>(bytes[0] ^ 0x80);
  return bytes;
}

}  // namespace kontor::engine::spark
