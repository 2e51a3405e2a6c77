#include "packages/model/layout.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace kontor::packages {
namespace {

// The older formats measure in hundredths of a millimetre.
constexpr double pixels_per_unit = 96.0 / 2540;
constexpr double max_pixels = 1e6;
constexpr double heading_height = 43;

// Not a number, unless it is a sensible one.
double number_in(std::string_view text) {
  double number = NAN;
  std::from_chars(text.begin(), text.end(), number);
  return std::abs(number) < max_pixels ? number : NAN;
}

std::pair<double, double> pair_in(std::string_view text) {
  return {number_in(text), number_in(text.substr(text.find(',') + 1))};
}

std::string logical_object(const Element& control) {
  for (const Element* property : control.child("layoutobject").child("ddsxmlobj").all("property")) {
    if (property->get("name") == "LogicalObject") return property->get("value");
  }
  return "";
}

}  // namespace

Layout::Layout(const Element& document) {
  read(document.child("DesignTimeProperties").text);
  for (const Element* variable : document.all("PackageVariable"))
    read(variable->get("PackageVariableValue"));
}

void Layout::read(const std::string& text) {
  if (text.empty()) return;
  try {
    collect(Element::parse(text, "the layout"));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is then laid out anew.
  }
}

void Layout::collect(const Element& element) {
  const auto add = [&](const std::string& id, const Box& box) {
    if (!id.empty() && !std::isnan(box.x + box.y + box.width + box.height))
      boxes_[name_key(id)] = box;
  };
  if (element.name == "NodeLayout" || element.name == "ContainerLayout") {
    const auto [x, y] = pair_in(element.get("TopLeft"));
    const auto [width, height] = pair_in(element.get("Size"));
    add(element.get("Id"), {x, y, width, height});
  } else if (element.name == "ddscontrol") {
    const auto pixels = [&](const char* name) {
      return number_in(element.get(name)) * pixels_per_unit;
    };
    add(logical_object(element),
        {pixels("left"), pixels("top"), pixels("width"), pixels("height")});
  }
  for (const Element& child : element.children) collect(child);
}

std::optional<Box> Layout::find(const std::string& id) const {
  const auto found = boxes_.find(name_key(id));
  return found == boxes_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Box> Layout::of(const Executable& executable, const Executable* container) const {
  if (const std::string* id = executable.properties.find("refId")) return find(*id);
  // The older formats measure all from the diagram's corner.
  std::optional<Box> box = find(executable.id);
  if (const std::optional<Box> outer = container != nullptr ? find(container->id) : std::nullopt;
      box && outer) {
    box->x -= outer->x;
    box->y = std::max(box->y - outer->y - heading_height, 0.0);
  }
  return box;
}

std::optional<Box> Layout::of(const Executable& task, const Element& component) const {
  return find(component.get("refId", formatted("{}/components/{}", task.id, component.get("id"))));
}

}  // namespace kontor::packages
