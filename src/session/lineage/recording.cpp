#include "session/lineage/recording.h"

#include <algorithm>
#include <utility>

#include "bind/writes/changes.h"
#include "session/control/frame.h"
#include "session/lineage/feeds.h"
#include "session/lineage/state.h"

namespace kontor::session::lineage {
namespace {

using catalog::Entry;
using catalog::Lineage;
using catalog::TableFeed;
using catalog::Writing;

constexpr std::size_t most_writers = 32;
constexpr std::size_t most_dropped_tables = 1000;
// Writers that take turns faster than this would store the record with every row.
constexpr std::int64_t least_turn = ticks_per_second;

// No rollback undoes the rows of a table variable.
catalog::Lifetime lifetime_of(const Entry& table) {
  return table.as<catalog::Table>().rows ? catalog::Lifetime::lasting
                                         : catalog::Lifetime::transactional;
}

// As a new entry, whose id is above all that it names. Ids above the highest stored one are given
// out again after a restart, and a dropped source would then pass for a renamed one.
void store(Runtime& runtime, const Entry& table, Lineage lineage) {
  if (const Entry* old = record_of(runtime.catalog, table.id))
    runtime.catalog.erase(old->id, lifetime_of(table));
  runtime.catalog.add({.parent = table.id, .body = std::move(lineage)}, lifetime_of(table));
}

catalog::Writer writer_of(const Runtime& runtime) {
  catalog::Writer writer{runtime.client.application, runtime.client.library,
                         runtime.lineage->package};
  for (const Frame* frame = runtime.frame; frame != nullptr; frame = frame->caller) {
    const Entry* routine =
        frame->routine_id > 0 ? runtime.catalog.find(frame->routine_id) : nullptr;
    if (routine == nullptr || routine->parent == runtime.catalog.database_of(*routine)) continue;
    writer.routine = name_of(runtime.catalog, *routine);
    break;
  }
  return writer;
}

bool is_same(const catalog::Writer& left, const catalog::Writer& right) {
  return left.application == right.application && left.library == right.library &&
         left.package == right.package &&
         (left.routine.id == right.routine.id || has_same_names(left.routine, right.routine));
}

bool is_up_to_date(const Lineage& lineage, const Writing& writing) {
  const auto known = std::ranges::find_if(
      lineage.writings, [&](const Writing& each) { return is_same(each.writer, writing.writer); });
  return !lineage.is_emptied && known != lineage.writings.end() &&
         (known + 1 == lineage.writings.end() || writing.noted - known->noted < least_turn) &&
         std::ranges::all_of(writing.feeds,
                             [&](const TableFeed& feed) { return contains(known->feeds, feed); });
}

void absorb(Writing& later, Writing earlier) {
  for (const TableFeed& feed : later.feeds) add(earlier.feeds, feed);
  later.feeds = std::move(earlier.feeds);
}

void append(std::vector<Writing>& writings, Writing writing) {
  const auto known = std::ranges::find_if(
      writings, [&](const Writing& each) { return is_same(each.writer, writing.writer); });
  if (known != writings.end()) {
    absorb(writing, std::move(*known));
    writings.erase(known);
  } else if (writings.size() == most_writers) {
    // The two oldest become one that has their edges, and no name.
    absorb(writings[1], std::move(writings[0]));
    writings[1].writer = {};
    writings.erase(writings.begin());
  }
  writings.push_back(std::move(writing));
}

void note(Runtime& runtime, const Entry& table, std::span<const catalog::Column* const> columns,
          const plan::Lineage& lineage) {
  if (table.temporary() && lineage.tables.empty()) return;
  // A function's variables end in no table, and it may run on any thread.
  if (runtime.frame != nullptr && runtime.frame->kind == FrameKind::function) return;
  const catalog::Catalog& catalog = runtime.catalog;
  Writing writing{.feeds = feeds_of(catalog, lineage, table, columns)};
  for (const catalog::ObjectId id : lineage.tables) {
    if (id < 0) writing.feeds = followed_through(writing.feeds, id, record_of(catalog, id), {});
  }
  if (!table.temporary()) {
    writing.writer = writer_of(runtime);
    writing.noted = runtime.context.state.transaction_start;
  }
  const Entry* record = record_of(catalog, table.id);
  if (record != nullptr && is_up_to_date(record->as<Lineage>(), writing)) return;
  Lineage kept;
  // Its old rows may be coming back by way of a temporary table.
  const bool feeds_itself = std::ranges::any_of(
      writing.feeds, [&](const TableFeed& feed) { return feed.source.id == table.id; });
  if (record != nullptr && (feeds_itself || !record->as<Lineage>().is_emptied))
    kept.writings = record->as<Lineage>().writings;
  append(kept.writings, std::move(writing));
  store(runtime, table, std::move(kept));
}

// Returns whether any of its edges came from there.
bool follow_through(Lineage& lineage, catalog::ObjectId passed, const Entry* record,
                    const catalog::FormerName& own) {
  bool has_changed = false;
  for (Writing& writing : lineage.writings) {
    if (std::ranges::none_of(writing.feeds,
                             [&](const TableFeed& feed) { return feed.source.id == passed; }))
      continue;
    writing.feeds = followed_through(writing.feeds, passed, record, own);
    has_changed = true;
  }
  return has_changed;
}

// Of a table that may have been dropped.
const Entry* any_record_of(const catalog::Catalog& catalog, catalog::ObjectId database,
                           catalog::ObjectId table) {
  if (catalog.find(table) != nullptr) return record_of(catalog, table);
  for (const Entry* record : catalog.children<Lineage>(database)) {
    if (record->as<Lineage>().dropped->id == table) return record;
  }
  return nullptr;
}

}  // namespace

void note_write(Runtime& runtime, const plan::Write& write) {
  const auto* update = std::get_if<plan::Update>(&write);
  const auto* insert = std::get_if<plan::Insert>(&write);
  if (update == nullptr && insert == nullptr) return;
  const Entry* table =
      runtime.catalog.find((update != nullptr ? update->target : insert->target).id);
  if (table == nullptr || table->as<catalog::Table>().lake) return;
  if (insert != nullptr) return note_rows(runtime, *table, insert->source);
  const std::vector<const catalog::Column*> stored =
      bind::stored_columns(table->as<catalog::Table>());
  std::vector<const catalog::Column*> assigned;
  assigned.reserve(update->columns.size());
  for (const std::size_t index : update->columns) assigned.push_back(stored[index]);
  plan::Lineage lineage = plan::lineage_of(update->source);
  lineage.columns.erase(lineage.columns.begin());
  runtime.transaction.lock(table->id);
  note(runtime, *table, assigned, lineage);
}

void note_rows(Runtime& runtime, const Entry& table, const plan::Query& rows) {
  runtime.transaction.lock(table.id);
  note(runtime, table, bind::stored_columns(table.as<catalog::Table>()), plan::lineage_of(rows));
}

void note_emptied(Runtime& runtime, const Entry& table) {
  runtime.transaction.lock(table.id);
  const Entry* record = record_of(runtime.catalog, table.id);
  if (record == nullptr || record->as<Lineage>().is_emptied) return;
  if (table.temporary()) {
    runtime.catalog.erase(record->id, lifetime_of(table));
    return;
  }
  Entry marked = *record;
  marked.as<Lineage>().is_emptied = true;
  runtime.catalog.replace(std::move(marked));
}

void note_overwritten(Runtime& runtime, const Entry& table, const plan::Rel& rows) {
  if (!plan::lineage_of({rows}).tables.contains(table.id)) note_emptied(runtime, table);
}

void note_renamed(Runtime& runtime, const Entry& table) {
  const Entry* record = record_of(runtime.catalog, table.id);
  if (record == nullptr) return;
  const catalog::FormerName own = name_of(runtime.catalog, table);
  for (const Writing& writing : record->as<Lineage>().writings) {
    for (const TableFeed& feed : writing.feeds) {
      if (feed.source.id != table.id && has_same_names(feed.source, own))
        note_replacement(runtime, table, feed.source.id);
    }
  }
}

void note_replacement(Runtime& runtime, const Entry& table, catalog::ObjectId replaced) {
  const catalog::Catalog& catalog = runtime.catalog;
  const Entry* record = record_of(catalog, table.id);
  if (record == nullptr) return;
  Lineage lineage = record->as<Lineage>();
  if (follow_through(lineage, replaced,
                     any_record_of(catalog, catalog.database_of(table), replaced),
                     name_of(catalog, table)))
    store(runtime, table, std::move(lineage));
}

void note_dropped(Runtime& runtime, const Entry& table) {
  if (table.temporary()) return;
  runtime.transaction.lock(table.id);
  catalog::Catalog& catalog = runtime.catalog;
  const Entry* record = record_of(catalog, table.id);
  if (record == nullptr) return;
  Lineage lineage = record->as<Lineage>();
  if (std::ranges::all_of(lineage.writings, [](const Writing& each) { return each.feeds.empty(); }))
    return;
  lineage.dropped = name_of(catalog, table);
  const catalog::ObjectId database = catalog.database_of(table);
  const std::vector<const Entry*> others = catalog.children<Lineage>(database);
  for (std::size_t i = 0; i < others.size(); ++i) {
    const catalog::FormerName& other = *others[i]->as<Lineage>().dropped;
    const bool is_namesake = has_same_names(other, *lineage.dropped);
    if (is_namesake) follow_through(lineage, other.id, others[i], *lineage.dropped);
    // One that another transaction is busy with is left for the next time.
    if ((is_namesake || others.size() - i >= most_dropped_tables) &&
        runtime.transaction.try_lock(others[i]->id))
      catalog.erase(others[i]->id);
  }
  catalog.add({.parent = database, .body = std::move(lineage)});
}

ResultWatch::ResultWatch(Runtime& runtime) : state_(*runtime.lineage) { ++state_.watches; }

ResultWatch::~ResultWatch() {
  --state_.watches;
  state_.result = nullptr;
}

std::shared_ptr<const plan::Lineage> ResultWatch::take() const {
  return std::exchange(state_.result, nullptr);
}

void note_result(Runtime& runtime, const bind::Bound& result) {
  if (runtime.lineage->watches == 0) return;
  plan::Lineage lineage = plan::lineage_of(result.query());
  while (!lineage.tables.empty() && *lineage.tables.begin() < 0) {
    const catalog::ObjectId temporary = lineage.tables.extract(lineage.tables.begin()).value();
    const Entry* record = record_of(runtime.catalog, temporary);
    if (record == nullptr) continue;
    for (const TableFeed& feed : record->as<Lineage>().writings.at(0).feeds) {
      lineage.tables.insert(feed.source.id);
      for (const catalog::ColumnFeed& column : feed.columns) {
        for (plan::Origins& origins : lineage.columns) {
          if (origins.contains({temporary, column.target_id}))
            origins.insert({feed.source.id, column.source_id});
        }
      }
    }
  }
  runtime.lineage->result = std::make_shared<const plan::Lineage>(std::move(lineage));
}

}  // namespace kontor::session::lineage
