#include "cli/lineage_graph.h"

#include <cctype>
#include <deque>

#include "base/format.h"
#include "cli/terminal_text.h"

namespace kontor::cli {
namespace {

// Mermaid reads quotes, brackets, HTML and Markdown in a label, so all punctuation becomes
// entities.
std::string mermaid_label(const std::string& name) {
  std::string label;
  for (const char each : escaped(name, Spacing::escaped)) {
    const auto byte = static_cast<unsigned char>(each);
    const bool is_plain =
        byte >= 0x80 || std::isalnum(byte) != 0 || each == '_' || each == '.' || each == ' ';
    label += is_plain ? std::string(1, each) : formatted("#{};", static_cast<int>(byte));
  }
  return label;
}

}  // namespace

LineageGraph::LineageGraph(std::string start, const std::set<Edge>& all, bool is_downstream,
                           std::optional<int> depth)
    : start_(std::move(start)) {
  std::map<std::string, std::vector<const Edge*>> leaving;
  for (const Edge& edge : all) leaving[is_downstream ? edge.first : edge.second].push_back(&edge);
  nodes_[start_] = {};
  for (std::deque<std::string> pending{start_}; !pending.empty(); pending.pop_front()) {
    Node& node = nodes_.at(pending.front());
    if (node.distance == depth) break;
    for (const Edge* edge : leaving[pending.front()]) {
      const std::string& other = is_downstream ? edge->second : edge->first;
      edges_.push_back(*edge);
      node.next.push_back(other);
      if (nodes_.try_emplace(other, Node{node.distance + 1, pending.front()}).second)
        pending.push_back(other);
    }
  }
}

std::string LineageGraph::tree(const std::map<std::string, std::string>& remarks) const {
  struct Line {
    std::string name;
    // What comes before its name, and before the lines below it.
    std::string branch;
    std::string indent;
    bool is_repeated = false;
  };
  std::string text;
  for (std::vector<Line> pending{{start_}}; !pending.empty();) {
    const Line line = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::string>& next = nodes_.at(line.name).next;
    const auto remark = remarks.find(line.name);
    text += line.branch;
    text += escaped(
        remark == remarks.end() ? line.name : formatted("{}  ({})", line.name, remark->second),
        Spacing::escaped);
    text += line.is_repeated && !next.empty() ? " ...\n" : "\n";
    for (std::size_t i = line.is_repeated ? 0 : next.size(); i-- > 0;) {
      const bool is_last = i + 1 == next.size();
      pending.push_back({next[i], line.indent + (is_last ? "└── " : "├── "),
                         line.indent + (is_last ? "    " : "│   "),
                         nodes_.at(next[i]).parent != line.name});
    }
  }
  return text;
}

std::string LineageGraph::mermaid() const {
  std::string text = "flowchart LR\n";
  std::map<std::string, std::size_t> numbers;
  for (const auto& [name, node] : nodes_) {
    const std::size_t number = numbers.size() + 1;
    numbers[name] = number;
    text += formatted("  n{}[\"{}\"]\n", number, mermaid_label(name));
  }
  for (const auto& [source, target] : edges_)
    text += formatted("  n{} --> n{}\n", numbers.at(source), numbers.at(target));
  return text;
}

}  // namespace kontor::cli
