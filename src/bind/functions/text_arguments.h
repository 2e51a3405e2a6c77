// How the text functions type their arguments and results.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "bind/functions/function.h"

namespace kontor::bind {

// Above the length of every text type that has one.
inline constexpr std::int64_t longest_text = 8000;

struct Texts {
  std::vector<plan::Expr> values;
  // Varying and unlimited, Unicode if any of the values is, in the collation under which they meet.
  Type type;
};

// The first `count` arguments as text.
Texts text_arguments(const Call& call, std::size_t count);

std::optional<std::int64_t> known_integer(const plan::Expr& expression);

// A varying type like `type` with room for `length`, or unlimited if `source` is.
Type resized(const Type& type, const Type& source, std::int64_t length);

// bigint for unlimited text, otherwise int.
Type position_type(const Type& text);

// The result of a function that may grow its text: cut to the type, as SQL Server cuts it.
std::string_view fitted(std::string_view text, const Type& type);

// Throws if a value of so many bytes is more than an unlimited type holds.
void check_text_size(std::size_t bytes);

// The call, with the type in which it compares text as a part of its meaning.
plan::Expr searching(const plan::Expr& call, const Type& type);

}  // namespace kontor::bind
