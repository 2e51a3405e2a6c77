#include "session/lake/writes.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bind/ordering.h"
#include "engine/file_output.h"
#include "engine/memory_rows.h"
#include "files/lake/folders.h"
#include "files/lake/writer.h"
#include "files/location.h"
#include "session/lake/moves.h"
#include "types/widths.h"

namespace kontor::session::lake {

namespace {

// Some rows of a batch, as a batch of their own.
class Slice {
 public:
  Slice(std::span<const Vector> columns, std::size_t first, std::size_t count)
      : vectors(columns.begin(), columns.end()), validity_(first == 0 ? 0 : columns.size()) {
    for (std::size_t i = 0; i < validity_.size(); ++i) {
      Vector& vector = vectors[i];
      if (vector.constant) continue;
      vector.values = static_cast<char*>(vector.values) + first * width_of(vector.layout);
      if (vector.validity == nullptr) continue;
      validity_[i].fill(~std::uint64_t{0});
      vector.validity = validity_[i].data();
      for (std::size_t row = 0; row < count; ++row) {
        if (columns[i].is_null(first + row)) vector.set_null(row);
      }
    }
  }

  std::vector<Vector> vectors;

 private:
  std::vector<std::array<std::uint64_t, vector_capacity / 64>> validity_;
};

// Takes rows that come partition by partition, and so has one file open at a time.
class PartitionWriter {
 public:
  PartitionWriter(Runtime& runtime, const catalog::Entry& table, const Replacement& replacement)
      : table_(table),
        replacement_(replacement),
        changes_(runtime, table),
        listing_(runtime, table) {
    std::vector<Row> emptied;
    for (const auto& [name, partition] : listing_.partitions()) {
      if (replacement.emptied != nullptr && replacement.emptied->matches(partition.keys))
        emptied.push_back(partition.keys);
    }
    for (const Row& keys : emptied) {
      empty(listing_.change(keys));
      if (!replacement.only) listing_.remove(keys);
    }
    if (replacement.only) enter(*replacement.only);
  }

  void add(std::span<const Vector> columns, std::size_t count) {
    require_values(columns, count);
    const std::span<const Vector> data = columns.first(changes_.table().layout.columns.size());
    const std::span<const Vector> keys = columns.subspan(data.size());
    for (std::size_t first = 0, end = count; first < count; first = end) {
      if (!replacement_.only) {
        Row own = engine::row_of(keys, first);
        for (end = first + 1; end < count && has_keys(keys, end, own);) ++end;
        if (partition_ == nullptr || own != keys_) enter(std::move(own));
      }
      if (!writer_) open_file();
      writer_->write(Slice(data, first, end - first).vectors, end - first);
    }
  }

  // Returns the number of rows, unless the engine leaves them to add().
  std::optional<std::int64_t> leave_to_engine(Runtime& runtime, plan::Query rows) {
    const LakeTable& table = changes_.table();
    if (runtime.engine->runs_kernels() || files::kind_of(table.root) != files::LocationKind::local)
      return std::nullopt;
    if (replacement_.only) rows.columns.resize(table.layout.columns.size());
    const auto take = [&](const engine::WrittenFile& file) {
      if (!replacement_.only && (partition_ == nullptr || file.keys != keys_)) enter(file.keys);
      const std::string name = changes_.new_name(files::lake::extension_of(table.layout));
      changes_.take(file.path, files::lake::below(writable_path(table, *partition_), name),
                    file.size);
      if (table.lists_files) partition_->files.push_back({name, file.size});
    };
    engine::FileOutput output{table.layout, take, changes_.workshop()};
    if (!runtime.write_files(without_nulls(std::move(rows)), output)) return std::nullopt;
    return output.rows;
  }

  void finish() {
    close_file();
    listing_.store();
    changes_.record();
  }

 private:
  static bool has_keys(std::span<const Vector> keys, std::size_t row, const Row& wanted) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].value(row) != wanted[i]) return false;
    }
    return true;
  }

  Error null_error(const catalog::Column& column) const {
    return {
        515,
        "Cannot insert the value NULL into column '{}', table '{}'; column does not allow nulls.",
        column.name, table_.name};
  }

  plan::Query without_nulls(plan::Query rows) const {
    std::vector<plan::Computed> checked;
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      const catalog::Column& column = table_.as<catalog::Table>().columns[i];
      plan::Column& value = rows.columns[i];
      if (column.nullable || !value.nullable) continue;
      const plan::Expr refusing =
          plan::operation(plan::Op::coalesce, value.type,
                          {plan::reference(value), plan::failure(null_error(column), value.type)});
      // No binder counts this far.
      value.id = plan::ColumnId{std::numeric_limits<std::int32_t>::max() - static_cast<int>(i)};
      checked.push_back({value, refusing});
    }
    rows.relation = plan::computed(rows.relation, std::move(checked));
    return rows;
  }

  void require_values(std::span<const Vector> columns, std::size_t count) const {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const catalog::Column& column = table_.as<catalog::Table>().columns[i];
      for (std::size_t row = 0; !column.nullable && row < count; ++row) {
        if (columns[i].is_null(row)) throw null_error(column);
      }
    }
  }

  void empty(Partition& partition) {
    if (!emptied_.insert(partition.folder).second) return;
    changes_.clear(writable_path(changes_.table(), partition));
    partition.files.clear();
  }

  void enter(Row keys) {
    close_file();
    const Partition* old = replacement_.keeps_times ? listing_.find(keys) : nullptr;
    const std::int64_t written = old != nullptr ? old->written : 0;
    partition_ = &listing_.change(keys);
    if (old != nullptr) partition_->written = written;
    keys_ = std::move(keys);
    if (replacement_.of_written) empty(*partition_);
    if (listing_.partitions().size() > max_partitions)
      throw Error(errors::limit_exceeded, "'{}' would have more than {} partitions.", table_.name,
                  max_partitions);
  }

  void open_file() {
    const LakeTable& table = changes_.table();
    name_ = changes_.new_name(files::lake::extension_of(table.layout));
    sink_ = changes_.create(files::lake::below(writable_path(table, *partition_), name_));
    writer_ = files::lake::open_writer(table.layout, *sink_);
  }

  void close_file() {
    if (!writer_) return;
    std::exchange(writer_, nullptr)->finish();
    sink_->finish();
    if (!changes_.table().lists_files) return;
    if (changes_.table().layout.format != LakeFormat::parquet) name_ = changes_.seal_last();
    partition_->files.push_back({name_, changes_.last_size()});
  }

  static constexpr std::size_t max_partitions = 1'000'000;

  const catalog::Entry& table_;
  const Replacement& replacement_;
  FileChanges changes_;
  Listing listing_;
  std::set<std::string> emptied_;
  Partition* partition_ = nullptr;
  Row keys_;
  std::string name_;
  std::unique_ptr<files::FileSink> sink_;
  std::unique_ptr<files::Writer> writer_;
};
}  // namespace

std::int64_t write_rows(Runtime& runtime, const catalog::Entry& table, plan::Query rows,
                        const Replacement& replacement) {
  Replacement settled = replacement;
  const std::size_t keys = table.as<catalog::Table>().partition_keys().size();
  if (keys == 0) settled.only.emplace();
  PartitionWriter writer(runtime, table, settled);
  if (const std::optional<std::int64_t> count = writer.leave_to_engine(runtime, rows)) {
    writer.finish();
    return *count;
  }
  if (!settled.only) {
    std::vector<plan::SortKey> order;
    for (const plan::Column& key : std::span(rows.columns).last(keys))
      order.push_back({plan::key(plan::reference(key), KeyUse::order)});
    std::ranges::copy(bind::order_of(rows.relation), std::back_inserter(order));
    rows.relation = plan::relation(plan::Sort{rows.relation, std::move(order)});
  }
  std::int64_t count = 0;
  runtime.query(rows, [&](std::span<const Vector> columns, std::size_t size) {
    runtime.cancellation.throw_if_requested();
    writer.add(columns, size);
    count += static_cast<std::int64_t>(size);
  });
  writer.finish();
  return count;
}

}  // namespace kontor::session::lake
