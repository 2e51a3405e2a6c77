// One value. What it means depends on a Type that is kept beside it: see TypeId.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace kontor {

using Int128 = __int128;

class Value {
 public:
  // NULL.
  Value() = default;
  // The conversions are implicit so that a row can be written as a list.
  template <std::integral Integer>
  Value(Integer exact) : held_(static_cast<Int128>(exact)) {}
  Value(double real) : held_(real) {}
  Value(std::string text) : held_(std::move(text)) {}
  Value(std::string_view text) : held_(std::string(text)) {}
  Value(const char* text) : held_(std::string(text)) {}
  template <typename T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  bool is_null() const { return std::holds_alternative<std::monostate>(held_); }
  // Or binary.
  bool is_text() const { return std::holds_alternative<std::string>(held_); }
  // Of every type but the floats, text and binary.
  Int128 exact() const { return std::get<Int128>(held_); }
  std::int64_t integer() const { return static_cast<std::int64_t>(exact()); }
  double real() const { return std::get<double>(held_); }
  // Of text and binary.
  const std::string& text() const { return std::get<std::string>(held_); }

  // Identity, not SQL's equality: NULL equals NULL, and text is compared by its bytes.
  bool operator==(const Value&) const = default;

 private:
  std::variant<std::monostate, Int128, double, std::string> held_;
};

using Row = std::vector<Value>;

}  // namespace kontor
