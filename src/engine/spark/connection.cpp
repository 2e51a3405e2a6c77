#include "engine/spark/connection.h"

#include "engine/memory_rows.h"
#include "engine/spark/lake_writes.h"
#include "engine/spark/last_steps.h"
#include "engine/spark/rehearsal.h"
#include "engine/spark/sql/statements.h"
#include "engine/spark/table_writes.h"
#include "types/file_request.h"

namespace kontor::engine::spark {

namespace {

using Outcome = Manifests::Outcome;

// The table, if the query only counts its rows, as system views do for each one.
const plan::Scan* counted_by(const plan::Query& query) {
  const auto* total = query.relation->get<plan::Aggregate>();
  if (total == nullptr || !total->keys.empty() || !total->grouping_sets.empty() ||
      total->calls.size() != 1 || types_of(query) != std::vector{bigint_type})
    return nullptr;
  const plan::Call& call = total->calls[0];
  return call.function == plan::Function::count && call.arguments.empty() && !call.filter
             ? total->input->get<plan::Scan>()
             : nullptr;
}

}  // namespace

ClusterConnection::ClusterConnection(std::unique_ptr<Connection> embedded, Client& client,
                                     SharedStorage& storage)
    : embedded_(std::move(embedded)),
      workplace_{client, storage, *embedded_, Manifests(*embedded_, storage)} {}

void ClusterConnection::begin() {
  workplace_.manifests.begin();
  workplace_.has_failed = false;
  in_transaction_ = true;
  embedded_->begin();
}

void ClusterConnection::begin_snapshot() {
  workplace_.manifests.begin();
  workplace_.has_failed = false;
  in_transaction_ = true;
  embedded_->begin_snapshot();
}

void ClusterConnection::commit() {
  if (is_broken()) throw Error(errors::internal, "The transaction has failed and cannot commit.");
  in_transaction_ = false;
  try {
    embedded_->commit();
  } catch (...) {
    workplace_.manifests.end(Outcome::unknown);
    throw;
  }
  workplace_.manifests.end(Outcome::committed);
}

void ClusterConnection::rollback() {
  in_transaction_ = false;
  workplace_.manifests.end(Outcome::undone);
  embedded_->rollback();
}

bool ClusterConnection::is_broken() const {
  return (in_transaction_ && workplace_.has_failed) || embedded_->is_broken();
}

void ClusterConnection::start_call() { workplace_.is_interrupted = false; }

void ClusterConnection::changing(const std::function<void()>& work) {
  start_call();
  const bool is_own = !in_transaction_;
  if (is_own) begin();
  try {
    work();
    if (is_own) commit();
  } catch (...) {
    if (is_own) rollback();
    throw;
  }
}

void ClusterConnection::query(const plan::Query& query, const Execution& execution,
                              const BatchSink& sink) {
  start_call();
  const Inputs inputs = inputs_of(query.relation, workplace_.manifests);
  if (!inputs.are_shared) return embedded_->query(query, execution, sink);
  if (const plan::Scan* table = counted_by(query)) {
    const Row count{rows_in(workplace_.manifests.find(table->storage.id).value().files)};
    return send_rows({&count, 1}, types_of(query), sink);
  }
  const std::optional<LastSteps> last = last_steps_of(query, *embedded_, execution);
  const plan::Query& remote = last ? last->remote : query;
  Statement statement(workplace_, execution, inputs.are_few);
  // No order is promised, but that of the embedded engine costs nothing in a single task.
  statement.query(to_sql(remote, statement, inputs.are_few ? RowOrder::kept : RowOrder::stated),
                  types_of(remote), [&](std::span<const Vector> columns, std::size_t rows) {
                    last ? last->finish(columns, rows, *embedded_, execution, sink)
                         : sink(columns, rows);
                  });
  statement.finish();
}

bool ClusterConnection::write_files(const plan::Query& query, FileOutput& output,
                                    const Execution& execution) {
  start_call();
  return write_lake_files(workplace_, query, output, execution);
}

std::string ClusterConnection::explain(const plan::Query& query, const Execution& execution) {
  if (!inputs_of(query.relation, workplace_.manifests).are_shared)
    return embedded_->explain(query, execution);
  const std::optional<LastSteps> last = last_steps_of(query, *embedded_, execution);
  return rehearsed(last ? last->remote : query, *embedded_, execution);
}

std::int64_t ClusterConnection::write_stored(const plan::Write& write, const Execution& execution) {
  std::int64_t rows = 0;
  changing([&] { rows = write_table(workplace_, write, execution); });
  return rows;
}

void ClusterConnection::create(const plan::Storage& storage) {
  changing([&] {
    embedded_->create(storage);
    if (!storage.is_listing) workplace_.manifests.put(storage.id, manifest_for(storage));
  });
}

void ClusterConnection::drop(catalog::ObjectId storage) {
  changing([&] {
    embedded_->drop(storage);
    workplace_.manifests.erase(storage);
  });
}

void ClusterConnection::rename(catalog::ObjectId from, catalog::ObjectId to) {
  changing([&] {
    embedded_->rename(from, to);
    workplace_.manifests.rename(from, to);
  });
}

void ClusterConnection::rewrite(catalog::ObjectId storage) {
  changing([&] {
    embedded_->rewrite(storage);
    files::LoadProgress progress;
    if (storage != 0) compact(workplace_, storage, {{}, progress, Cancellation()}, true);
  });
}

// Files may interleave, so the embedded engine sorts the rows by their ids.
void ClusterConnection::copy_to(Connection& other, const plan::Storage& storage,
                                const Cancellation& cancellation) {
  const DataFiles files = workplace_.manifests.find(storage.id).value_or(Manifest()).files;
  if (files.empty()) return embedded_->copy_to(other, storage, cancellation);
  const Columns columns = columns_of(storage);
  FileRequest request{.sent_rows = read_files(files, columns, cancellation)};
  for (const auto& [name, type] : columns) request.columns.push_back({name, type});
  plan::Query rows = whole_table(storage);
  const plan::Rel scan = plan::relation(
      plan::FileScan{std::make_shared<const FileRequest>(std::move(request)), rows.columns});
  rows.relation = plan::relation(plan::Sort{scan, {{plan::reference(rows.columns.back())}}});
  rows.columns.pop_back();
  files::LoadProgress progress;
  other.write(plan::Insert{storage, rows}, {{}, progress, cancellation});
}

void ClusterConnection::read_table(const plan::Storage& storage, const Execution& execution,
                                   const BatchSink& sink) {
  plan::Query rows = whole_table(storage);
  rows.columns.pop_back();
  const DataFiles files = workplace_.manifests.find(storage.id).value_or(Manifest()).files;
  if (files.empty()) return embedded_->query(rows, execution, sink);
  drain(*read_files(files, columns_of(storage), execution.cancellation), types_of(rows), sink);
}

void ClusterConnection::fill_table(const plan::Storage& storage, const Execution& execution,
                                   const std::function<void(const BatchSink&)>& produce) {
  if (storage.is_listing) {
    plan::Query rows = whole_table(storage);
    rows.columns.pop_back();
    plan::Storage memory{0, storage.columns, std::make_shared<std::vector<Row>>()};
    produce([&](std::span<const Vector> columns, std::size_t count) {
      for (std::size_t row = 0; row < count; ++row) memory.rows->push_back(row_of(columns, row));
    });
    rows.relation = whole_table(memory).relation;
    embedded_->write(plan::Insert{storage, rows}, execution);
    return;
  }
  changing([&] {
    Manifest manifest = workplace_.manifests.find(storage.id).value();
    Statement statement(workplace_, execution, false);
    DataWriter writer(statement.new_folder(), columns_of(storage));
    writer.next_id = manifest.next_id;
    produce(std::bind_front(&DataWriter::write, &writer));
    for (DataFile& file : writer.finish()) manifest.files.push_back(std::move(file));
    workplace_.manifests.put(storage.id, std::move(manifest));
  });
}

SpaceUse ClusterConnection::space(catalog::ObjectId storage) {
  SpaceUse use = embedded_->space(storage);
  const Manifests& manifests = workplace_.manifests;
  // Views count whole pages.
  constexpr std::uint64_t page = 8192;
  for (const DataFile& file :
       storage == 0 ? manifests.all_files() : manifests.find(storage).value_or(Manifest()).files) {
    const std::uint64_t bytes = (file.bytes + page - 1) / page * page;
    use.reserved_bytes += bytes;
    use.used_bytes += bytes;
  }
  return use;
}

std::vector<Note> ClusterConnection::notes(std::string_view prefix) {
  std::vector<Note> found = embedded_->notes(prefix);
  std::erase_if(found, [](const Note& note) { return note.key.starts_with(manifest_notes); });
  return found;
}

void ClusterConnection::interrupt() {
  workplace_.is_interrupted = true;
  embedded_->interrupt();
}

}  // namespace kontor::engine::spark
