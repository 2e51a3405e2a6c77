#include "packages/model/element.h"

#include <algorithm>
#include <charconv>

#include <pugixml.hpp>

#include "base/text.h"
#include "base/xml_name.h"
#include "packages/errors.h"
#include "types/unicode.h"

namespace kontor::packages {
namespace {

Element element_of(const pugi::xml_node& node, const std::string& file, int depth) {
  if (depth == Element::max_depth)
    throw Error(errors::bad_package, "'{}' is nested more than {} deep.", file, Element::max_depth);
  Element element{.name = std::string(local_name(node.name()))};
  for (const pugi::xml_attribute& attribute : node.attributes()) {
    if (!std::string_view(attribute.name()).starts_with("xmlns"))
      element.set(local_name(attribute.name()), attribute.value());
  }
  for (const pugi::xml_node& inner : node.children()) {
    if (inner.type() != pugi::node_element) {
      element.text += inner.value();
      continue;
    }
    Element child = element_of(inner, file, depth + 1);
    if (child.name == "Property" && child.children.empty() && !child.get("Name").empty()) {
      element.set(child.get("Name"), child.text);
      // One that says more, such as that it is encrypted, stays a child too.
      if (child.attributes.size() == 1) continue;
    }
    element.children.push_back(std::move(child));
  }
  return element;
}

}  // namespace

Element Element::parse(std::string_view bytes, const std::string& file) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(
      bytes.data(), bytes.size(), (pugi::parse_default | pugi::parse_ws_pcdata_single));
  if (!result)
    throw Error(errors::bad_package, "'{}' is not XML, at byte {}: {}.", file, result.offset,
                result.description());
  return element_of(document.document_element(), file, 0);
}

const std::string* Element::find(std::string_view attribute) const {
  const auto found = attributes.find(ascii_lower(attribute));
  return found == attributes.end() ? nullptr : &found->second;
}

std::string Element::get(std::string_view attribute, std::string_view otherwise) const {
  const std::string* value = find(attribute);
  return value != nullptr ? *value : std::string(otherwise);
}

bool Element::flag(std::string_view attribute, bool otherwise) const {
  const std::string word = ascii_lower(trim(get(attribute)));
  if (word == "true" || word == "false") return word == "true";
  return number(attribute, otherwise ? 1 : 0) != 0;
}

std::int64_t Element::number(std::string_view attribute, std::int64_t otherwise) const {
  const std::string digits(trim(get(attribute), " \r\n\t"));
  const char* end = digits.data() + digits.size();
  if (!digits.empty() && std::from_chars(digits.data(), end, otherwise).ptr != end)
    throw Error(errors::bad_package, "The property {} is '{}', which is no number.", attribute,
                excerpt(digits));
  return otherwise;
}

void Element::set(std::string_view attribute, std::string value) {
  attributes[ascii_lower(attribute)] = std::move(value);
}

const Element& Element::child(std::string_view wanted) const {
  static const Element none;
  for (const Element& each : children) {
    if (each.name == wanted) return each;
  }
  return none;
}

std::vector<const Element*> Element::all(std::string_view wanted) const {
  std::vector<const Element*> found;
  const std::string list = formatted("{}s", wanted);
  for (const Element& each : children) {
    if (each.name == wanted) found.push_back(&each);
    if (each.name == list) std::ranges::copy(each.all(wanted), std::back_inserter(found));
  }
  return found;
}

std::string unescaped(std::string_view text) {
  constexpr std::size_t size = std::string_view("_x0000_").size();
  std::string plain;
  while (!text.empty()) {
    unsigned code = 0;
    const bool is_escape =
        text.size() >= size && text.starts_with("_x") && text[size - 1] == '_' &&
        std::from_chars(text.begin() + 2, text.begin() + size - 1, code, 16).ptr ==
            text.begin() + size - 1;
    is_escape ? append_character(plain, code) : plain.push_back(text[0]);
    text.remove_prefix(is_escape ? size : 1);
  }
  return plain;
}

}  // namespace kontor::packages
