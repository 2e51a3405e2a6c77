// Where the designer has put a package's tasks, containers and components.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "packages/model/package.h"

namespace kontor::packages {

// In pixels, from the corner of the diagram, or of the panel below its container's heading.
struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
};

// What it cannot read it leaves out, since no result rests on it.
class Layout {
 public:
  // From a package's whole XML.
  explicit Layout(const Element& document);

  // The container is null for the package itself.
  std::optional<Box> of(const Executable& executable, const Executable* container) const;
  // By the attributes of a component of that data flow.
  std::optional<Box> of(const Executable& task, const Element& component) const;

 private:
  void read(const std::string& text);
  void collect(const Element& element);
  std::optional<Box> find(const std::string& id) const;

  std::map<std::string, Box> boxes_;
};

}  // namespace kontor::packages
