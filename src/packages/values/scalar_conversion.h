// The rules of every conversion, for one value at a time.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "packages/values/code_page.h"
#include "packages/values/conversions.h"
#include "packages/values/scalar.h"

namespace kontor::packages {

struct ScalarConversion {
  // Changes a value that is not NULL. After an error the value means nothing. New text is kept in
  // `room`, in which the value's own text must not lie.
  std::function<Fault(Scalar& value, std::string& room)> apply;
  bool can_fail = false;
  bool can_truncate = false;
  // Whether every value stays as it is held.
  bool is_identity = false;
};

// The types are plain(). Empty if SSIS has no such conversion.
std::optional<ScalarConversion> scalar_conversion(const DataType& from, const DataType& to,
                                                  const ConversionRules& rules);

constexpr bool is_error(Fault fault) { return fault != Fault::none && fault != Fault::truncated; }

// A value that is not NULL, for a message.
std::string shown(const Scalar& value, const DataType& type);

// The same conversion, for an engine that cannot call it.
plan::AttemptRules attempt_rules(const DataType& from, const DataType& to,
                                 const ConversionRules& rules);

}  // namespace kontor::packages
