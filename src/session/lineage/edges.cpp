#include "session/lineage/edges.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "catalog/description.h"
#include "session/lineage/definitions.h"
#include "session/lineage/feeds.h"
#include "session/lineage/state.h"

namespace kontor::session::lineage {
namespace {

using catalog::Entry;
using catalog::FormerName;
using catalog::Lineage;

constexpr std::string_view dropped_kind = "dropped table";

// Empty for what has no lineage.
std::string_view kind_of(const Entry& object) {
  const auto* table = object.get<catalog::Table>();
  if (table == nullptr) return object.is(catalog::ModuleKind::view) ? "view" : "";
  if (table->lake) return "lake table";
  if (table->foreign) return "foreign table";
  return table->external ? "external table" : "table";
}

std::string key_of(const FormerName& name) {
  return name_key(name.database + '\0' + name.schema + '\0' + name.name);
}

const catalog::Column* column_with_id(const Entry& object, int id) {
  const std::span<const catalog::Column> columns = catalog::columns_of(object);
  const auto found = std::ranges::find(columns, id, &catalog::Column::id);
  return found != columns.end() ? &*found : nullptr;
}

class Survey {
 public:
  explicit Survey(Runtime& runtime) : runtime_(runtime), catalog_(runtime.catalog) {}

  std::vector<Edge> run() {
    const std::vector<const Entry*> databases =
        catalog_.children<catalog::Database>(catalog::server);
    for (const Entry* database : databases) {
      for (const Entry* record : catalog_.children<Lineage>(database->id)) {
        const FormerName& name = *record->as<Lineage>().dropped;
        dropped_by_id_[name.id] = dropped_by_name_[key_of(name)] = &record->as<Lineage>();
      }
    }
    for (const Entry* database : databases) {
      for (const Entry* object : catalog_.schema_contents(database->id)) {
        if (!object->temporary() && !kind_of(*object).empty() && sees(*object)) add_object(*object);
      }
    }
    // A dropped table is of interest only as far as it has fed one that is left.
    while (!pending_.empty()) {
      const Lineage& lineage = *pending_.back();
      pending_.pop_back();
      add_record(lineage, dropped_node(*lineage.dropped), nullptr);
    }
    return std::move(edges_);
  }

 private:
  bool sees(const Entry& object) {
    const auto [known, is_new] = seen_.try_emplace(object.id);
    if (is_new) known->second = catalog::is_visible(catalog_, runtime_.context.actor, object);
    return known->second;
  }

  // The rights on a dropped object have gone with it.
  bool sees_dropped(const FormerName& name) const {
    const Entry* database =
        catalog_.find(catalog::server, catalog::NameSpace::database, name.database);
    const catalog::Actor& actor = runtime_.context.actor;
    return database != nullptr
               ? catalog::is_allowed(catalog_, actor, "VIEW DEFINITION", database->id)
               : catalog::is_administrator(catalog_, actor);
  }

  Node node_of(const Entry& object) const { return {name_of(catalog_, object), kind_of(object)}; }

  static Node dropped_node(FormerName name) {
    name.id = 0;
    return {std::move(name), dropped_kind};
  }

  // Scripts go by names, so one that has been made anew counts before one that has been renamed.
  const Entry* present_self(const FormerName& name) const {
    const Entry* holder = holder_of(catalog_, name);
    return holder != nullptr && !kind_of(*holder).empty() ? holder : catalog_.find(name.id);
  }

  std::optional<Node> dropped_source(const FormerName& name) {
    const auto same = dropped_by_id_.find(name.id);
    const FormerName& last = same != dropped_by_id_.end() ? *same->second->dropped : name;
    if (!sees_dropped(last)) return std::nullopt;
    const auto latest = dropped_by_name_.find(key_of(last));
    if (latest != dropped_by_name_.end() && reached_.insert(latest->second).second)
      pending_.push_back(latest->second);
    return dropped_node(last);
  }

  void add_object(const Entry& object) {
    runtime_.cancellation.throw_if_requested();
    const Edge into{.target = node_of(object)};
    for (const catalog::TableFeed& feed : defined_feeds(runtime_, object))
      add_feed(feed, into, &object);
    if (const Entry* record = record_of(catalog_, object.id))
      add_record(record->as<Lineage>(), into.target, &object);
  }

  // `table` is null if it has been dropped.
  void add_record(const Lineage& lineage, const Node& target, const Entry* table) {
    for (const catalog::Writing& writing : lineage.writings) {
      Edge into{{}, target, writing.writer, writing.noted, &writing == &lineage.writings.back()};
      FormerName& routine = into.writer.routine;
      const Entry* holder = routine.id != 0 ? holder_of(catalog_, routine) : nullptr;
      if (routine.id != 0 && !(holder != nullptr ? sees(*holder) : sees_dropped(routine)))
        routine = {};
      const std::size_t before = edges_.size();
      written_.clear();
      for (const catalog::TableFeed& feed : writing.feeds) {
        const bool is_own = table == nullptr && feed.source.id == lineage.dropped->id;
        is_own ? add_columns(feed, nullptr, with_source(into, target), nullptr)
               : add_feed(feed, into, table);
      }
      if (edges_.size() == before) edges_.push_back(std::move(into));
    }
    written_.clear();
  }

  static Edge with_source(Edge edge, Node source) {
    edge.source = std::move(source);
    return edge;
  }

  void add_feed(const catalog::TableFeed& feed, const Edge& into, const Entry* table) {
    const bool is_own = table != nullptr && feed.source.id == table->id;
    const Entry* source = is_own ? table : present_self(feed.source);
    if (source != nullptr && !sees(*source)) return;
    const std::optional<Node> node =
        source != nullptr ? node_of(*source) : dropped_source(feed.source);
    if (!node) return;
    const Edge edge = with_source(into, *node);
    if (!has_same_names(node->name, into.target.name)) add(edge);
    add_columns(feed, source, edge, table);
  }

  void add_columns(const catalog::TableFeed& feed, const Entry* source, Edge edge,
                   const Entry* table) {
    const bool is_within = has_same_names(edge.source.name, edge.target.name);
    for (const catalog::ColumnFeed& column : feed.columns) {
      const catalog::Column* target =
          table != nullptr ? column_with_id(*table, column.target_id) : nullptr;
      if (table != nullptr && target == nullptr) continue;
      edge.target.column = target != nullptr ? target->name : column.target;
      edge.source.column = source != nullptr ? present_name(feed, column, *source) : column.source;
      if (!is_within || !same_name(edge.source.column, edge.target.column)) add(edge);
    }
  }

  static const std::string& present_name(const catalog::TableFeed& feed,
                                         const catalog::ColumnFeed& column, const Entry& source) {
    for (const catalog::Column& each : catalog::columns_of(source)) {
      if (same_name(each.name, column.source)) return each.name;
    }
    // The ids of a view's columns are only their positions.
    const bool keeps_ids = source.id == feed.source.id && source.get<catalog::Table>() != nullptr;
    const catalog::Column* renamed = keeps_ids ? column_with_id(source, column.source_id) : nullptr;
    return renamed != nullptr ? renamed->name : column.source;
  }

  // Renaming can make two edges one.
  void add(const Edge& edge) {
    if (written_
            .insert(key_of(edge.source.name) + '\0' + edge.source.column + '\0' +
                    key_of(edge.target.name) + '\0' + edge.target.column)
            .second)
      edges_.push_back(edge);
  }

  Runtime& runtime_;
  const catalog::Catalog& catalog_;
  std::map<catalog::ObjectId, bool> seen_;
  std::map<catalog::ObjectId, const Lineage*> dropped_by_id_;
  std::map<std::string, const Lineage*> dropped_by_name_;
  std::set<const Lineage*> reached_;
  std::vector<const Lineage*> pending_;
  // The edges of the writer at hand.
  std::set<std::string> written_;
  std::vector<Edge> edges_;
};

}  // namespace

std::vector<Edge> visible_edges(Runtime& runtime) {
  // A view may itself read the edges.
  if (runtime.lineage->is_surveying) return {};
  return Survey(runtime).run();
}

}  // namespace kontor::session::lineage
