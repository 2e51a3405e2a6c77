#include "engine/spark/table_writes.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engine/spark/rehearsal.h"
#include "engine/spark/sql/statements.h"

namespace kontor::engine::spark {
namespace {

constexpr std::uint64_t small_file_bytes = 16 << 20;
constexpr std::uint64_t merged_file_bytes = 128 << 20;
constexpr std::size_t enough_small_files = 24;

void remove_from(DataFiles& files, const DataFiles& removed) {
  std::set<std::string> paths;
  for (const DataFile& file : removed) paths.insert(file.path);
  std::erase_if(files, [&](const DataFile& file) { return paths.contains(file.path); });
}

// Its rows come from this process. But a series may be long, so the cluster gets it if it can.
bool is_series_for_cluster(const plan::Query& query, Connection& embedded,
                           const Execution& execution) {
  bool repeats = false;
  plan::for_each_relation(query.relation, [&](const plan::Relation& part) {
    repeats = repeats || part.get<plan::Repeat>() != nullptr;
  });
  return repeats && !is_refused(query, embedded, execution);
}

class TableWrite {
 public:
  TableWrite(Workplace& workplace, const plan::Storage& target, const plan::Query& source,
             Manifest manifest, Inputs inputs, const Execution& execution)
      : workplace_(workplace),
        target_(target),
        source_(source),
        inputs_(inputs),
        manifest_(std::move(manifest)),
        statement_(workplace, execution, inputs.are_few) {
    const Manifest shape = manifest_for(target);
    manifest_.schema = shape.schema;
    manifest_.keys = shape.keys;
    if (target.id < 0 && manifest_.files.empty()) empty_twin();
  }

  std::int64_t run(const plan::Insert& /*insert*/) {
    const bool is_clustered = !manifest_.keys.empty() && !inputs_.are_few;
    const Columns columns = columns_of(target_);
    const std::optional<std::string> rows =
        source_sql(is_clustered ? RowOrder::stated : RowOrder::kept);
    if (!rows) return add(statement_.write_locally(source_, columns, manifest_.next_id));
    std::vector<std::string> list;
    list.reserve(columns.size());
    for (std::size_t i = 0; i < target_.columns.size(); ++i)
      list.push_back(formatted("o{} AS {}", i, columns[i].name));
    std::string sql = formatted("SELECT {} FROM ({})", join(list, ", "), *rows);
    if (is_clustered) sql = formatted("SELECT * FROM ({}) CLUSTER BY {}", sql, keys());
    return add(statement_.write(
        formatted("SELECT *, {}L + monotonically_increasing_id() AS row_id FROM ({})",
                  manifest_.next_id, sql)));
  }

  std::int64_t run(const plan::Update& update) {
    const Changes changes = staged();
    const DataFiles touched = touched_by(changes);
    if (touched.empty()) return add({});
    const Columns columns = columns_of(target_);
    std::vector<std::string> list;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto assigned = std::ranges::find(update.columns, i);
      list.push_back(assigned == update.columns.end()
                         ? "t." + columns[i].name
                         : formatted("if(c.row_id IS NULL, t.{0}, c.n{1}) AS {0}", columns[i].name,
                                     assigned - update.columns.begin()));
    }
    replace(touched, formatted("SELECT {} FROM {} t LEFT JOIN {} c ON t.row_id = c.row_id",
                               join(list, ", "), relation(touched), changes.relation));
    return rows_in(changes.files);
  }

  std::int64_t run(const plan::Delete& /*removal*/) {
    const Changes changes = staged();
    const DataFiles touched = touched_by(changes);
    if (rows_in(touched) == rows_in(changes.files)) {
      remove_from(manifest_.files, touched);
      add({});
    } else {
      replace(
          touched,
          formatted("SELECT t.* EXCEPT (_metadata) FROM {} t ANTI JOIN {} c ON t.row_id = c.row_id",
                    relation(touched), changes.relation));
    }
    return rows_in(changes.files);
  }

 private:
  // With row_id, and the new values n0, n1, ...
  struct Changes {
    DataFiles files;
    std::string relation;
  };

  // The rows keep their ids, which a stage may already name.
  void empty_twin() {
    manifest_.files = statement_.write_locally(whole_table(target_), columns_of(target_));
    if (manifest_.files.empty()) return;
    workplace_.embedded.drop(target_.id);
    workplace_.embedded.create(target_);
    workplace_.manifests.put(target_.id, manifest_);
    manifest_ = workplace_.manifests.find(target_.id).value();
  }

  // Nothing if the rows come from this process.
  std::optional<std::string> source_sql(RowOrder order) {
    if (!inputs_.are_shared) return std::nullopt;
    return to_sql(source_, statement_, order);
  }

  std::string keys() const { return join(manifest_.keys, ", "); }
  std::string relation(const DataFiles& files) {
    return statement_.relation(files, manifest_.schema);
  }

  // They are written first, since the source must be computed only once.
  Changes staged() {
    Columns columns{{"row_id", bigint_type}};
    std::string list = "o0 AS row_id";
    for (std::size_t i = 1; i < source_.columns.size(); ++i) {
      columns.push_back({formatted("n{}", i - 1), source_.columns[i].type});
      list += formatted(", o{} AS {}", i, columns.back().name);
    }
    const std::optional<std::string> rows = source_sql(RowOrder::stated);
    Changes changes{rows ? statement_.write(formatted("SELECT {} FROM ({})", list, *rows))
                         : statement_.write_locally(source_, columns)};
    changes.relation = statement_.relation(changes.files, schema_of(columns));
    return changes;
  }

  DataFiles touched_by(const Changes& changes) {
    DataFiles touched = manifest_.files;
    std::erase_if(touched, [&](const DataFile& file) {
      return std::ranges::none_of(changes.files, [&](const DataFile& change) {
        return change.first_id <= file.last_id && change.last_id >= file.first_id;
      });
    });
    if (touched.size() < 2 || rows_in(touched) == rows_in(changes.files)) return touched;
    std::set<std::string, std::less<>> names;
    statement_.query(
        formatted("SELECT DISTINCT t._metadata.file_name FROM {} t SEMI JOIN {} c ON t.row_id = "
                  "c.row_id",
                  relation(touched), changes.relation),
        std::array{string_type}, [&](std::span<const Vector> columns, std::size_t rows) {
          for (std::size_t row = 0; row < rows; ++row) names.emplace(columns[0].text(row));
        });
    std::erase_if(touched, [&](const DataFile& file) {
      return !names.contains(file.path.substr(file.path.rfind('/') + 1));
    });
    return touched;
  }

  // A large join scatters the rows, so they are gathered again.
  void replace(const DataFiles& touched, const std::string& sql) {
    const bool is_small = bytes_in(touched) <= small_file_bytes;
    const std::string order = manifest_.keys.empty() ? "row_id" : keys();
    const DataFiles written =
        statement_.write(is_small || manifest_.keys.empty()
                             ? formatted("SELECT {}* FROM ({}) SORT BY {}",
                                         is_small ? "/*+ COALESCE(1) */ " : "", sql, order)
                             : formatted("SELECT * FROM ({}) CLUSTER BY {}", sql, order));
    remove_from(manifest_.files, touched);
    add(written);
  }

  std::int64_t add(const DataFiles& files) {
    statement_.finish();
    manifest_.files.insert(manifest_.files.end(), files.begin(), files.end());
    workplace_.manifests.put(target_.id, manifest_);
    return rows_in(files);
  }

  Workplace& workplace_;
  const plan::Storage& target_;
  const plan::Query& source_;
  Inputs inputs_;
  Manifest manifest_;
  Statement statement_;
};

}  // namespace

Manifest manifest_for(const plan::Storage& storage) {
  Manifest manifest{schema_of(columns_of(storage))};
  for (const plan::StoredColumn& column : storage.columns) {
    if (storage.distribution == catalog::Distribution::hash &&
        std::ranges::count(storage.distribution_columns, column.id) > 0)
      manifest.keys.push_back(formatted("c{}", column.id));
  }
  return manifest;
}

std::int64_t write_table(Workplace& workplace, const plan::Write& write,
                         const Execution& execution) {
  return std::visit(
      [&](const auto& change) {
        const plan::Storage& target = change.target;
        Inputs inputs = inputs_of(change.source.relation, workplace.manifests);
        std::optional<Manifest> manifest = workplace.manifests.find(target.id);
        if (!manifest && inputs.are_shared)
          throw Error(errors::internal, "The cluster cannot write a lake table's listing.");
        if (manifest && !inputs.are_shared)
          inputs.are_shared = is_series_for_cluster(change.source, workplace.embedded, execution);
        if (!manifest || (target.id < 0 && manifest->files.empty() && !inputs.are_shared))
          return workplace.embedded.write(write, execution);
        const std::int64_t rows =
            TableWrite(workplace, target, change.source, *std::move(manifest), inputs, execution)
                .run(change);
        compact(workplace, target.id, execution, false);
        return rows;
      },
      write);
}

void compact(Workplace& workplace, catalog::ObjectId table, const Execution& execution,
             bool is_thorough) {
  Manifest manifest = workplace.manifests.find(table).value_or(Manifest());
  DataFiles small = manifest.files;
  std::erase_if(small, [](const DataFile& file) { return file.bytes >= small_file_bytes; });
  // A file waits until the smaller ones have grown to its size, so no row is rewritten often.
  std::ranges::sort(small, {}, &DataFile::bytes);
  while (!is_thorough && !small.empty() && small.back().bytes * 2 > bytes_in(small))
    small.pop_back();
  if (small.size() < (is_thorough ? 2 : enough_small_files)) return;

  Statement statement(workplace, execution, false);
  const std::uint64_t parts = bytes_in(small) / merged_file_bytes + 1;
  const std::string keys = join(manifest.keys, ", ");
  const DataFiles merged = statement.write(
      formatted("SELECT /*+ {} */ * EXCEPT (_metadata) FROM {} SORT BY {}",
                keys.empty() || parts == 1 ? formatted("COALESCE({})", parts)
                                           : formatted("REPARTITION({}, {})", parts, keys),
                statement.relation(small, manifest.schema), keys.empty() ? "row_id" : keys));
  remove_from(manifest.files, small);
  manifest.files.insert(manifest.files.end(), merged.begin(), merged.end());
  workplace.manifests.put(table, std::move(manifest));
}

}  // namespace kontor::engine::spark
