// The DATE_FORMAT of an external file format, such as dd.MM.yyyy HH:mm:ss.fff.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "types/parsing.h"

namespace kontor::files {

class DatePattern {
 public:
  // Throws for a pattern that cannot be followed.
  explicit DatePattern(std::string_view pattern);

  // `type` is a date or time type. The text may stop after the date, and for a time it may start
  // at the hour, since one pattern serves all the columns of a file.
  Parsed parse(std::string_view text, const Type& type) const;
  // It may lose parts of the value.
  std::string write(const Value& value, const Type& type) const;

  // The order is relied on: the date comes first.
  enum class Part : std::uint8_t {
    year,
    short_year,
    month,
    month_name,
    day,
    hour,
    half_day_hour,
    minute,
    second,
    fraction,
    meridiem,
    offset,
    literal,
  };

  struct Element {
    Part part;
    // What comes before the part, if anything. It is left out with an optional part.
    char character = 0;
  };

  const std::vector<Element>& elements() const { return elements_; }

 private:
  std::vector<Element> elements_;
};

}  // namespace kontor::files
