// The name of an element or an attribute of XML.
#pragma once

#include <string_view>

namespace kontor {

// Without its prefix.
inline std::string_view local_name(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

}  // namespace kontor
