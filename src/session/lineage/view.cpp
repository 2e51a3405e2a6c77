#include "session/lineage/view.h"

#include <utility>

#include "session/lineage/edges.h"

namespace kontor::session::system {
namespace {

using lineage::Edge;
using lineage::Node;

Items edges(const Viewer& viewer) {
  Items items;
  for (Edge& edge : lineage::visible_edges(viewer.runtime))
    items.push_back({.detail = std::move(edge)});
  return items;
}

template <Node Edge::* end, auto part>
Value name_part(At item) {
  return or_null((item.get<Edge>().*end).name.*part);
}

template <Node Edge::* end, auto part>
Value node_part(At item) {
  return or_null((item.get<Edge>().*end).*part);
}

template <auto part>
Value writer_part(At item) {
  return or_null(item.get<Edge>().writer.*part);
}

Value routine(At item) {
  const catalog::FormerName& name = item.get<Edge>().writer.routine;
  return name.id == 0 ? Value()
                      : Value(formatted("{}.{}.{}", name.database, name.schema, name.name));
}

Value noted_time(At item) {
  const std::int64_t ticks = item.get<Edge>().noted;
  return ticks == 0 ? Value() : Value(ticks);
}

using catalog::FormerName;
using catalog::Writer;

constexpr Columns columns[] = {
    {"source_id", int_type, name_part<&Edge::source, &FormerName::id>},
    {"source_database", sysname_type, name_part<&Edge::source, &FormerName::database>},
    {"source_schema", sysname_type, name_part<&Edge::source, &FormerName::schema>},
    {"source_name", sysname_type, name_part<&Edge::source, &FormerName::name>},
    {"source_column", sysname_type, node_part<&Edge::source, &Node::column>},
    {"source_kind", description_type, node_part<&Edge::source, &Node::kind>},
    {"target_id", int_type, name_part<&Edge::target, &FormerName::id>},
    {"target_database", sysname_type, name_part<&Edge::target, &FormerName::database>},
    {"target_schema", sysname_type, name_part<&Edge::target, &FormerName::schema>},
    {"target_name", sysname_type, name_part<&Edge::target, &FormerName::name>},
    {"target_column", sysname_type, node_part<&Edge::target, &Node::column>},
    {"target_kind", description_type, node_part<&Edge::target, &Node::kind>},
    {"application", long_text_type, writer_part<&Writer::application>},
    {"library", long_text_type, writer_part<&Writer::library>},
    {"package", long_text_type, writer_part<&Writer::package>},
    {"routine", long_text_type, routine},
    {"noted_time", Type::scaled(TypeId::datetime2, 7), noted_time},
    {"is_last_writer", bit_type,
     [](At item) -> Value { return item.get<Edge>().is_of_last_writer; }}};

constexpr View views[] = {{"sys.dm_lineage", edges, columns}};

}  // namespace

std::span<const View> lineage_views() { return views; }

}  // namespace kontor::session::system
