// The graph of sys.dm_lineage, or the part of it that a table or a column is joined to.
#include <map>
#include <set>

#include "base/text.h"
#include "server/http/api/tables.h"
#include "session/lineage/edges.h"

namespace kontor::server::http {
namespace {

using catalog::Entry;
using catalog::ObjectId;

constexpr std::size_t max_tables = 2'000;
constexpr std::size_t max_column_edges = 20'000;

// A table has no column's name.
using Node = std::pair<ObjectId, std::string>;
using Edges = std::set<std::pair<Node, Node>>;

// Between tables that still exist, and whose pages the visitor can open.
struct KnownEdges {
  explicit KnownEdges(session::Runtime& runtime) {
    std::set<ObjectId> open;
    for (const Entry* database : open_databases(runtime)) open.insert(database->id);
    const auto is_shown = [&](const session::lineage::Node& node) {
      const Entry* table = runtime.catalog.find(node.name.id);
      return table != nullptr && !kind_of(*table).empty() &&
             open.contains(runtime.catalog.database_of(*table));
    };
    std::vector<session::lineage::Edge> all;
    runtime.transaction.statement([&] { all = session::lineage::visible_edges(runtime); });
    for (const session::lineage::Edge& edge : all) {
      if (!is_shown(edge.source) || !is_shown(edge.target)) continue;
      (edge.source.column.empty() ? tables : columns)
          .emplace(Node(edge.source.name.id, edge.source.column),
                   Node(edge.target.name.id, edge.target.column));
    }
  }

  Edges tables;
  Edges columns;
};

// The nearest come first, so that a graph that is cut keeps them.
class Graph {
 public:
  bool add(ObjectId table) {
    if (tables.size() < max_tables) tables.insert(table);
    is_truncated = is_truncated || !tables.contains(table);
    return tables.contains(table);
  }

  void add(const Node& source, const Node& target) {
    if (!add(source.first) || !add(target.first)) return;
    edges.emplace(source.first, target.first);
    if (source.second.empty()) return;
    is_truncated = is_truncated || column_edges.size() == max_column_edges;
    if (column_edges.size() < max_column_edges) column_edges.emplace(source, target);
  }

  void walk(const Edges& all, const Node& start, bool is_upstream, std::int64_t depth) {
    std::multimap<Node, Node> steps;
    for (const auto& [source, target] : all)
      is_upstream ? steps.emplace(target, source) : steps.emplace(source, target);
    std::set<Node> seen{start};
    for (std::vector<Node> level{start}; !level.empty() && depth-- > 0;) {
      for (const Node& from : std::exchange(level, {})) {
        for (auto [step, end] = steps.equal_range(from); step != end; ++step) {
          const Node& to = step->second;
          is_upstream ? add(to, from) : add(from, to);
          if (tables.contains(to.first) && seen.insert(to).second) level.push_back(to);
        }
      }
    }
  }

  std::set<ObjectId> tables;
  std::set<std::pair<ObjectId, ObjectId>> edges;
  Edges column_edges;
  bool is_truncated = false;
};

Node start_of(const Call& call, const session::Runtime& runtime) {
  const Entry& table = table_with_id(runtime, call.parameter("table", 0, 0, INT64_MAX));
  const std::string_view wanted = call.request.parameter("column");
  if (wanted.empty()) return {table.id, ""};
  for (const catalog::Column& column : catalog::columns_of(table)) {
    if (same_name(column.name, wanted)) return {table.id, column.name};
  }
  throw no_such("column");
}

Graph graph_for(const Call& call, session::Runtime& runtime) {
  const KnownEdges all(runtime);
  Graph graph;
  if (call.request.parameter("table").empty()) {
    const std::string_view name = call.request.parameter("database");
    const ObjectId database = name.empty() ? 0 : database_named(runtime, name).id;
    const auto is_in = [&](const Node& node) {
      return database == 0 ||
             runtime.catalog.database_of(runtime.catalog.at(node.first)) == database;
    };
    for (const auto& [source, target] : all.tables) {
      if (is_in(source) || is_in(target)) graph.add(source, target);
    }
  } else {
    const Node start = start_of(call, runtime);
    const std::string_view side = call.request.parameter("direction");
    if (!side.empty()) choice_in(side, "direction", {"both", "upstream", "downstream"});
    const std::int64_t depth = call.parameter("depth", 100, 0, INT32_MAX);
    const Edges& edges = start.second.empty() ? all.tables : all.columns;
    graph.add(start.first);
    if (side != "downstream") graph.walk(edges, start, true, depth);
    if (side != "upstream") graph.walk(edges, start, false, depth);
    if (!start.second.empty()) return graph;
  }
  if (!call.flag("columns")) return graph;
  for (const auto& [source, target] : all.columns) {
    if (graph.edges.contains({source.first, target.first})) graph.add(source, target);
  }
  return graph;
}

Response lineage(Call& call) {
  const Layers layers(call);
  return call.answer([&](session::Runtime& runtime) {
    const Graph graph = graph_for(call, runtime);
    const Json tables = Json::array(graph.tables, [&](ObjectId id) {
      return summary(runtime.catalog, runtime.catalog.at(id), layers);
    });
    const Json edges = Json::array(graph.edges, [](const auto& edge) {
      return Json::object({{"source", edge.first}, {"target", edge.second}});
    });
    const Json column_edges = Json::array(graph.column_edges, [](const auto& edge) {
      return Json::object({{"source", edge.first.first},
                           {"sourceColumn", edge.first.second},
                           {"target", edge.second.first},
                           {"targetColumn", edge.second.second}});
    });
    return Json::object({{"tables", tables},
                         {"edges", edges},
                         {"columnEdges", column_edges},
                         {"layers", layers.names()},
                         {"truncated", graph.is_truncated}});
  });
}

constexpr Route routes[] = {{"GET", "lineage", lineage}};

}  // namespace

Routes lineage_routes() { return routes; }

}  // namespace kontor::server::http
