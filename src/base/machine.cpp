#include "base/machine.h"

#include <array>

#include <unistd.h>

namespace kontor {

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace kontor
