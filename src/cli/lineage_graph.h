// The part of the lineage that lies on one side of a table or a column, and its forms as text.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kontor::cli {

class LineageGraph {
 public:
  // A source and its target.
  using Edge = std::pair<std::string, std::string>;

  LineageGraph(std::string start, const std::set<Edge>& all, bool is_downstream,
               std::optional<int> depth);

  // The nearest first.
  std::span<const Edge> edges() const { return edges_; }
  // Each node's edges are shown once, where it is nearest to the start. `remarks` follow the names.
  std::string tree(const std::map<std::string, std::string>& remarks) const;
  std::string mermaid() const;

 private:
  struct Node {
    int distance = 0;
    // The one through which it was reached.
    std::string parent;
    std::vector<std::string> next;
  };

  std::string start_;
  std::map<std::string, Node> nodes_;
  std::vector<Edge> edges_;
};

}  // namespace kontor::cli
