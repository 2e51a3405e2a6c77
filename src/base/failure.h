// Any exception as the one error type.
#pragma once

#include <exception>
#include <optional>

#include "base/error.h"

namespace kontor {

// What is no Error has escaped from a library, and is reported as a fault of Kontor's.
inline Error as_error(const std::exception& thrown) {
  if (const auto* error = dynamic_cast<const Error*>(&thrown)) return *error;
  return {errors::internal, "Kontor met a fault of its own: {}", thrown.what()};
}

// What the work throws, if anything.
template <typename Work>
std::optional<Error> thrown_by(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const std::exception& thrown) {
    return as_error(thrown);
  }
}

}  // namespace kontor
