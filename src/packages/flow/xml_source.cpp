// XML Source. Each output has a row for each element of its name. The package has kept the columns
// that the schema gives, so the schema is not read.
#include <algorithm>
#include <ranges>

#include <pugixml.hpp>

#include "base/text.h"
#include "base/xml_name.h"
#include "packages/flow/components.h"
#include "packages/flow/database_rows.h"

namespace kontor::packages::flow {
namespace {

class Rowsets final : public pugi::xml_tree_walker {
 public:
  explicit Rowsets(Step& step) {
    for (const Port& port : step.component.outputs) {
      if (port.is_error_output) continue;
      Shape shape;
      while (shape.size() < port.columns.size())
        shape.emplace_back(formatted("?text {}", shape.size()), DataType{Dt::wstr});
      sets.push_back(
          {&port, port.settings.get("RowsetID", port.name), shape, RowBuffer(step.run, shape)});
    }
  }

  bool for_each(pugi::xml_node& node) override {
    if (node.type() != pugi::node_element) return true;
    open_.resize(static_cast<std::size_t>(depth()));
    open_.emplace_back(local_name(node.name()), ++elements_);
    for (Rowset& set : sets) {
      if (set.element != open_.back().first) continue;
      Row row;
      for (const Column& column : set.port->columns) row.push_back(value_of(node, column));
      set.rows.add(std::move(row));
    }
    return true;
  }

  struct Rowset {
    const Port* port;
    std::string element;
    Shape shape;
    RowBuffer rows;
  };
  std::vector<Rowset> sets;

 private:
  Value value_of(const pugi::xml_node& node, const Column& column) const {
    const std::string& name = source_name(column);
    const auto is_named = [&](const auto& each) { return local_name(each.name()) == name; };
    std::string text;
    const std::string_view own = open_.back().first;
    if (const pugi::xml_attribute attribute = node.find_attribute(is_named)) {
      text = attribute.value();
    } else if (const pugi::xml_node child = node.find_child(is_named)) {
      if (child.find_attribute(
              [](auto each) { return local_name(each.name()) == "nil" && each.as_bool(); }))
        return {};
      text = child.text().get();
    } else if (name == own || name == "text" || name == formatted("{}_text", own)) {
      text = node.text().get();
    } else {
      // What ties the rows of nested elements together.
      for (const auto& [element, number] : std::views::reverse(open_)) {
        if (name == formatted("{}_Id", element)) return std::to_string(number);
      }
      return {};
    }
    const Type type = column.type.held_as();
    if (type.is_temporal()) std::ranges::replace(text, 'T', ' ');
    return text.empty() && !type.is_text() ? Value() : Value(text);
  }

  std::vector<std::pair<std::string_view, std::int64_t>> open_;
  std::int64_t elements_ = 0;
};

}  // namespace

void read_xml(Step& step) {
  const std::int64_t mode = step.settings().number("AccessMode");
  const std::string given = step.text("XMLData", "XMLDataVariable", mode != 0);
  Rowsets rowsets(step);
  if (!step.run.is_rehearsal()) {
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        mode == 2 ? document.load_string(given.c_str())
                  : document.load_file(step.run.task.local_path(given).c_str());
    if (!result)
      throw Error(errors::task_failed, "Cannot read the XML of '{}', at byte {}: {}.",
                  mode == 2 ? step.settings().get("XMLDataVariable") : given, result.offset,
                  result.description());
    document.traverse(rowsets);
  }
  for (Rowsets::Rowset& set : rowsets.sets) {
    const auto& ports = step.component.outputs;
    const auto errors = std::ranges::find_if(ports, [&](const Port& port) {
      return port.is_error_output && port.settings.get("RowsetID") == set.element;
    });
    step.errors_to = errors == ports.end() ? nullptr : &*errors;
    const Flow flow = set.rows.finish();
    std::vector<Operand> values;
    for (const auto& [name, type] : set.shape) values.push_back(flow.at(name));
    send_source_rows(step, flow, *set.port, values, codes::source, ConversionRules());
  }
}

}  // namespace kontor::packages::flow
