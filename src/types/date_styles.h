// CONVERT's styles for dates and times.
#pragma once

#include <optional>
#include <string>

#include "types/parsing.h"
#include "types/short_text.h"

namespace kontor {

// Writes the values of one type in one style.
class DateWriter {
 public:
  // Without a style it writes as CAST does. Throws for a style that the type lacks.
  DateWriter(const Type& type, std::optional<int> style);

  ShortText write(Int128 held) const;
  // A letter for each field: date_styles.cpp has the list.
  std::string_view pattern() const { return pattern_; }

 private:
  void write_fraction(ShortText& text, char mark, int fraction) const;

  TypeId type_;
  int fraction_digits_;
  std::string pattern_;
};

// How text is read under a style. Throws for a style that does not exist.
DateRules date_rules(std::optional<int> style, DateOrder session_order, const Type& from,
                     const Type& to);

// "+01:00".
ShortText offset_text(int minutes);

}  // namespace kontor
