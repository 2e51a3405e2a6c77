// The API's JSON: values that are written as they are built, and the fields of a request.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kontor::server::http {

struct JsonField;

// The conversions are implicit so that an object can be written as a list.
class Json {
 public:
  Json() = default;
  Json(bool truth) : text_(truth ? "true" : "false") {}
  template <std::integral Integer>
  Json(Integer number) : text_(std::to_string(number)) {}
  Json(double number);
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::vector<Json>& items);
  Json(const std::vector<std::string>& items);
  template <typename T>
  Json(const std::optional<T>& maybe) : Json(maybe ? Json(*maybe) : Json()) {}

  // What text() once gave.
  static Json written(std::string text);
  static Json object(std::initializer_list<JsonField> fields = {});
  template <typename Range, typename Make>
  static Json array(const Range& items, const Make& make) {
    Json result = std::vector<Json>();
    for (const auto& item : items) result.add(make(item));
    return result;
  }

  // Of an object, and of an array.
  Json with(std::initializer_list<JsonField> fields) &&;
  void add(const Json& item);

  const std::string& text() const { return text_; }

 private:
  void append(std::string_view key, std::string_view value);

  std::string text_ = "null";
};

struct JsonField {
  std::string_view name;
  Json value;
};

using Names = std::initializer_list<std::string_view>;

// Every function throws, naming the field, for a value of the wrong kind. Null counts as left out.
class Fields {
 public:
  // Throws unless the text is an object with no other fields than these.
  Fields(std::string_view json, Names known);

  bool has(std::string_view name) const { return values_.contains(name); }
  // Without a default it must be there, and may not be empty.
  std::string text(std::string_view name) const;
  std::string text(std::string_view name, std::string_view otherwise) const;
  std::int64_t number(std::string_view name, std::int64_t otherwise, std::int64_t least,
                      std::int64_t most) const;
  bool flag(std::string_view name, bool otherwise = false) const;
  // The index of its text among these, of which the first is the default.
  std::size_t choice(std::string_view name, Names choices) const;
  std::vector<std::string> texts(std::string_view name) const;
  Fields object(std::string_view name, Names known) const;
  std::vector<Fields> objects(std::string_view name, Names known) const;

 private:
  std::vector<std::string_view> items(std::string_view name) const;

  std::map<std::string, std::string, std::less<>> values_;
};

// For a field or a parameter of that name.
std::int64_t number_in(std::string_view text, std::string_view name, std::int64_t least,
                       std::int64_t most);
std::size_t choice_in(std::string_view text, std::string_view name, Names choices);

}  // namespace kontor::server::http
