// What a user says about files where the files themselves leave it open. Messages name each hint by
// its option of `kontor import`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "types/calendar.h"

namespace kontor::files::suggest {

struct Hints {
  std::optional<std::string> separator;
  // Empty for no quoting.
  std::string quote = "\"";
  std::optional<std::string> encoding;
  std::string sheet;
  // Rows count from 1 in each file, as a spreadsheet numbers them. A header row of 0 means none.
  std::optional<std::int64_t> header_row;
  std::optional<std::int64_t> first_row;
  std::optional<std::int64_t> last_row;
  bool keep_empty_rows = false;
  std::vector<std::string> nulls;
  std::optional<DateOrder> date_order;
  // A point or a comma.
  std::optional<char> decimal_mark;

  bool operator==(const Hints&) const = default;
};

}  // namespace kontor::files::suggest
