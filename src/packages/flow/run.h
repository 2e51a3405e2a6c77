// One run of a data flow. Its rows are plans, which are only computed where they are written or
// where several paths need them.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "bind/binder.h"
#include "packages/databases/database.h"
#include "packages/flow/pipeline.h"
#include "packages/task.h"

namespace kontor::packages::flow {

using Count = std::atomic<std::int64_t>;

// The rows on a path, in their order.
struct Flow {
  // Throws if it has none.
  const Operand& at(const std::string& lineage) const;
  const Operand& operator[](const Column& column) const;

  plan::Rel relation;
  // Plain references, by lineage. A component keeps what it needs itself under names with a ?.
  std::map<std::string, Operand> columns;
  // Has their number once they have been computed. Null if nothing counts them yet.
  std::shared_ptr<Count> count;
  // Whether computing them reads tables that a destination may change.
  bool reads_tables = false;
  bool is_stored = false;
};

using Shape = std::vector<std::pair<std::string, DataType>>;
Shape shape_of(std::span<const Column> columns);

// Where a row can fail the data flow. An error inside the engine would take the transaction with it
// and could not say which row it was, so the row is only noted, and looked for afterwards.
struct Guard {
  std::shared_ptr<std::atomic<bool>> has_fired = std::make_shared<std::atomic<bool>>();
  // Throws for the first such row.
  std::function<void()> diagnose;
};

class ReferenceRows;

class Run {
 public:
  static constexpr std::int64_t page_rows = 20'480;
  // The lineage under which numbered() puts a bigint from 1.
  static constexpr const char* row_number = "?row";

  Run(Task& owner, const Pipeline& read);

  bool is_rehearsal() const { return task.is_rehearsal(); }
  // Whether any component reads the column.
  bool is_used(const std::string& lineage) const { return used_lineages_.contains(lineage); }

  // These add to the plan.
  plan::Expr add(Flow& flow, const plan::Expr& value);
  void put(Flow& flow, const std::string& lineage, const Operand& operand);
  Flow filtered(Flow flow, const plan::Expr& condition);
  Flow counted(Flow flow);
  Flow numbered(Flow flow);
  Flow scanned(const plan::Storage& storage, const Shape& shape);
  // The rows of a numbered and stored flow from `first` to `last`.
  static Flow range(Flow flow, std::int64_t first, std::int64_t last);
  plan::Query query(const Flow& flow, std::span<const plan::Expr> values);
  // A kernel with state of its own, which the engine may neither share nor compute ahead.
  plan::Expr call(Kernel kernel, plan::Meaning meaning, const Type& type,
                  std::vector<plan::Expr> arguments, bool is_volatile = false);

  // These compute, and do nothing in a rehearsal. They throw if a row fails.
  void statement(const std::function<void()>& work);
  Flow stored(Flow flow);
  void drain(const Flow& flow);
  void read(const Flow& flow, std::span<const plan::Expr> values, const engine::BatchSink& sink);
  // The engine is free while `take` runs.
  void read_pages(Flow flow, const Shape& shape,
                  const std::function<void(std::vector<Row>&)>& take);

  // In a rehearsal, throws what the engine would refuse to compute.
  void rehearse(const Flow& flow);
  plan::Storage new_storage(std::span<const Type> types);
  void drop_storage();
  void add_guard(Guard guard) { guards_.push_back(std::move(guard)); }
  // As it was when the data flow began.
  Datum variable(std::string_view name);
  // It stays open until the data flow has ended.
  Database& database(const Component& component, const Connection& connection);

  Task& task;
  const Pipeline& pipeline;
  session::Runtime& runtime;
  bind::Binder binder;
  // What lookups have read before anything was written.
  std::map<const Component*, std::shared_ptr<const ReferenceRows>> references;
  // For when all rows have arrived.
  std::vector<std::function<void()>> at_end;
  // Called before rows are computed again, and so counted again, to find the one that has failed.
  std::function<void(const Component&)> before_diagnosis = [](const Component&) {};
  // For when the tables have been committed.
  std::vector<std::function<void()>> after_commit;

 private:
  void throw_failed_row();

  std::set<std::string> used_lineages_;
  std::vector<Guard> guards_;
  std::vector<catalog::ObjectId> storage_;
  std::map<std::string, Datum> variables_;
  std::map<const Component*, std::shared_ptr<Database>> databases_;
};

// Takes rows that come one by one, and keeps few of them in memory.
class RowBuffer {
 public:
  // Unless it `may_spill`, the engine can be busy meanwhile.
  RowBuffer(Run& run, Shape shape, bool may_spill = true);

  void add(Row row);
  Flow finish();

 private:
  void spill();
  plan::Storage in_memory();

  Run& run_;
  Shape shape_;
  bool may_spill_;
  std::vector<Row> rows_;
  std::int64_t count_ = 0;
  std::optional<plan::Storage> storage_;
};

plan::Expr is_null(const plan::Expr& value);
plan::Expr negated(const plan::Expr& condition);
plan::Expr equals(const plan::Expr& value, std::int64_t number);
plan::Expr choose(const plan::Expr& condition, const plan::Expr& then, const plan::Expr& otherwise);

}  // namespace kontor::packages::flow
