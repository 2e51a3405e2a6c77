#include "server/http/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "server/http/message.h"
#include "types/json_text.h"

namespace kontor::server::http {
namespace {

// No list in a request has a use for more.
constexpr std::size_t max_items = 20'000;

Error wrong(std::string_view name, std::string_view wanted) {
  return refusal(Status::bad_request, formatted("'{}' must be {}.", name, wanted));
}

std::string text_in(std::string_view value, std::string_view name) {
  if (!value.starts_with('"')) throw wrong(name, "text");
  std::string text = json_scalar_text(value);
  if (text.find('\0') != std::string::npos) throw wrong(name, "text without NUL characters");
  return text;
}

}  // namespace

Json::Json(double number) : text_(std::isfinite(number) ? formatted("{}", number) : "null") {}

Json::Json(std::string_view text) : text_('"' + json_escaped(text) + '"') {}

Json::Json(const std::vector<Json>& items) : text_("[]") {
  for (const Json& item : items) add(item);
}

Json::Json(const std::vector<std::string>& items) : text_("[]") {
  for (const std::string& item : items) add(item);
}

Json Json::written(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

Json Json::object(std::initializer_list<JsonField> fields) { return written("{}").with(fields); }

Json Json::with(std::initializer_list<JsonField> fields) && {
  for (const JsonField& field : fields) append(field.name, field.value.text_);
  return std::move(*this);
}

void Json::add(const Json& item) { append("", item.text_); }

void Json::append(std::string_view key, std::string_view value) {
  const char end = text_.back();
  text_.pop_back();
  if (text_.size() > 1) text_ += ',';
  if (!key.empty()) text_.append("\"").append(key).append("\":");
  text_.append(value) += end;
}

Fields::Fields(std::string_view json, Names known) {
  json = trim(json, " \t\r\n");
  if (!json.starts_with('{') || !is_json_document(json))
    throw refusal(Status::bad_request, "The body must be a JSON object.");
  for (const JsonMember& member : json_members(json)) {
    std::string name = json_scalar_text(member.key);
    if (std::ranges::find(known, name) == known.end())
      throw refusal(Status::bad_request, formatted("There is no field '{}'.", excerpt(name)));
    if (member.value != "null") values_[std::move(name)] = member.value;
  }
}

std::string Fields::text(std::string_view name) const {
  std::string value = text(name, "");
  if (value.empty()) throw wrong(name, "given");
  return value;
}

std::string Fields::text(std::string_view name, std::string_view otherwise) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::string(otherwise) : text_in(found->second, name);
}

std::int64_t Fields::number(std::string_view name, std::int64_t otherwise, std::int64_t least,
                            std::int64_t most) const {
  const auto found = values_.find(name);
  return found == values_.end() ? otherwise : number_in(found->second, name, least, most);
}

bool Fields::flag(std::string_view name, bool otherwise) const {
  const auto found = values_.find(name);
  return found == values_.end() ? otherwise
                                : choice_in(found->second, name, {"true", "false"}) == 0;
}

std::size_t Fields::choice(std::string_view name, Names choices) const {
  return choice_in(text(name, *choices.begin()), name, choices);
}

std::vector<std::string_view> Fields::items(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return {};
  if (!found->second.starts_with('[')) throw wrong(name, "a list");
  std::vector<std::string_view> all;
  for (const JsonMember& member : json_members(found->second)) all.push_back(member.value);
  if (all.size() > max_items) throw wrong(name, formatted("a list of at most {}", max_items));
  return all;
}

std::vector<std::string> Fields::texts(std::string_view name) const {
  std::vector<std::string> all;
  for (const std::string_view item : items(name)) all.push_back(text_in(item, name));
  return all;
}

Fields Fields::object(std::string_view name, Names known) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return {"{}", known};
  if (!found->second.starts_with('{')) throw wrong(name, "an object");
  return {found->second, known};
}

std::vector<Fields> Fields::objects(std::string_view name, Names known) const {
  std::vector<Fields> all;
  for (const std::string_view item : items(name)) {
    if (!item.starts_with('{')) throw wrong(name, "a list of objects");
    all.emplace_back(item, known);
  }
  return all;
}

std::int64_t number_in(std::string_view text, std::string_view name, std::int64_t least,
                       std::int64_t most) {
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  if (failure != std::errc() || end != text.end() || number < least || number > most)
    throw wrong(name, formatted("a whole number from {} to {}", least, most));
  return number;
}

std::size_t choice_in(std::string_view text, std::string_view name, Names choices) {
  const auto* found = std::ranges::find(choices, text);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw wrong(name, join(std::vector<std::string>(choices.begin(), choices.end()), " or "));
}

}  // namespace kontor::server::http
