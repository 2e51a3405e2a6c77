// Conversions that give a fault where others raise an error, as those of a data flow do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "types/calendar.h"
#include "types/type.h"

namespace kontor::plan {

enum class Fault : std::uint8_t { none, unconvertible, truncated, sign_mismatch, overflow };

// The part of a meaning that says what such a conversion does. Its value is NULL after an error,
// and shortened after a truncation.
struct AttemptRules {
  Type to;
  // Whether the call gives the Fault, and not the value.
  bool gives_fault = false;

  // How text writes numbers and dates. If it `is_fast`, only in ISO's way.
  char point = '.';
  std::string thousands;
  DateOrder order = DateOrder::mdy;
  bool is_fast = false;

  // Of an exact number: its range, and whether it is rounded, halves to even, or else cut.
  Int128 least = 0;
  Int128 greatest = 0;
  bool rounds = false;

  // Of a moment: the earliest ticks, and the unit that it is cut to.
  std::int64_t first = 0;
  std::int64_t unit = 1;
  bool reports_cut = true;

  // Of text: its length or 0, and for a code page the characters of one byte. If it has no others,
  // those that it lacks become question marks, unless the text `is_trusted`.
  int length = 0;
  std::optional<std::u32string> characters;
  bool has_single_bytes = false;
  bool is_trusted = false;
};

}  // namespace kontor::plan
