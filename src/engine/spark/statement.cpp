#include "engine/spark/statement.h"

#include <filesystem>

#include "base/text.h"
#include "engine/memory_rows.h"
#include "engine/spark/arrow_rows.h"
#include "types/file_request.h"

namespace kontor::engine::spark {
namespace {

constexpr std::uint64_t few_bytes = 1 << 20;
constexpr std::int64_t few_rows = 50'000;
// As Parquet. Spark cannot broadcast more than 8 GB in memory.
constexpr std::uint64_t most_replicated_bytes = 256 << 20;

FileSet set_of(const DataFiles& files, const std::string& schema) {
  FileSet set{"parquet", {}, schema};
  for (const DataFile& file : files) set.paths.push_back(file.path);
  return set;
}

}  // namespace

std::string real_path(const std::string& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path);
  std::error_code failure;
  const std::filesystem::path folder = weakly_canonical(whole.parent_path(), failure);
  return failure ? whole : folder / whole.filename();
}

bool reads_files(const plan::Relation& relation) {
  const auto* scan = relation.get<plan::FileScan>();
  return relation.get<plan::LakeScan>() != nullptr ||
         (scan != nullptr && !scan->request->sent_rows);
}

Inputs inputs_of(const plan::Rel& relation, const Manifests& manifests) {
  bool has_files = false;
  bool multiplies = false;
  DataFiles read;
  std::set<catalog::ObjectId> seen;
  plan::for_each_relation(relation, [&](const plan::Relation& part) {
    has_files = has_files || reads_files(part);
    multiplies = multiplies || part.get<plan::Repeat>() != nullptr;
    const auto* scan = part.get<plan::Scan>();
    if (scan == nullptr || scan->storage.rows || !seen.insert(scan->storage.id).second) return;
    for (DataFile& file : manifests.find(scan->storage.id).value_or(Manifest()).files)
      read.push_back(std::move(file));
  });
  return {has_files || !read.empty(),
          !has_files && !multiplies && bytes_in(read) <= few_bytes && rows_in(read) <= few_rows};
}

std::string empty_relation(const Columns& columns) {
  std::vector<std::string> list;
  for (const auto& [name, type] : columns)
    list.push_back(formatted("CAST(NULL AS {}) AS {}", spark_type(type), name));
  return formatted("(SELECT {} WHERE false)", join(list, ", "));
}

Columns numbered_columns(std::span<const Type> types) {
  plan::Storage storage;
  for (const Type& type : types)
    storage.columns.push_back({static_cast<int>(storage.columns.size()), type});
  return columns_of(storage);
}

std::vector<Type> types_of(const plan::Query& query) {
  std::vector<Type> types;
  types.reserve(query.columns.size());
  for (const plan::Column& column : query.columns) types.push_back(column.type);
  return types;
}

plan::Query whole_table(const plan::Storage& storage) {
  std::vector<plan::Column> columns;
  for (const files::OutputColumn& column : columns_of(storage))
    columns.push_back({plan::ColumnId{static_cast<int>(columns.size()) + 1}, column.type});
  return {plan::relation(plan::Scan{storage, {columns.begin(), columns.end() - 1}, columns.back()}),
          columns};
}

Statement::Statement(Workplace& workplace, const Execution& execution, bool is_small)
    : workplace_(workplace), execution_(execution), is_small_(is_small), hold_(workplace.storage) {}

Statement::~Statement() {
  for (const Followed& file : followed_)
    execution_.progress.set_status(file.number, files::FileStatus::aborted);
  if (!folder_.empty()) workplace_.storage.discard_work(folder_, is_writing_);
}

void Statement::finish() {
  for (const std::function<void()>& work : std::exchange(afterwards_, {})) work();
  count_bytes(std::numeric_limits<std::uint64_t>::max());
  for (const Followed& file : std::exchange(followed_, {}))
    execution_.progress.set_status(file.number, files::FileStatus::done);
}

std::string Statement::new_folder() {
  if (folder_.empty()) folder_ = workplace_.storage.new_work_folder();
  return formatted("{}/{}", folder_, ++folders_);
}

std::string Statement::files(const FileSet& files) {
  // Spark makes each a view of the session for a moment, which other statements could see.
  std::string name = "input_" + unique_name();
  std::erase(name, '-');
  FileSet& kept = inputs_[name] = files;
  for (std::string& path : kept.paths) path = real_path(path);
  return name;
}

std::string Statement::relation(const DataFiles& files, const std::string& schema) {
  return this->files(set_of(files, schema));
}

std::string Statement::table(const DataFiles& files, const Columns& columns, bool is_replicated) {
  if (files.empty()) return empty_relation(columns);
  FileSet set = set_of(files, schema_of(columns));
  set.is_table = true;
  std::string name = this->files(set);
  // One partition meets every operator's needs, so nothing is shuffled.
  if (is_small_) return formatted("(SELECT /*+ COALESCE(1) */ * FROM {})", name);
  if (is_replicated && bytes_in(files) <= most_replicated_bytes)
    return formatted("(SELECT /*+ BROADCAST({0}) */ * FROM {0})", name);
  return name;
}

std::string Statement::stored(const plan::Storage& storage) {
  const auto known = tables_.find(storage.id);
  if (!storage.rows && known != tables_.end()) return known->second;
  const Columns columns = columns_of(storage);
  const std::optional<Manifest> manifest =
      storage.rows ? std::nullopt : workplace_.manifests.find(storage.id);
  const std::string text =
      table(manifest && !manifest->files.empty() ? manifest->files
                                                 : write_locally(whole_table(storage), columns),
            columns, storage.distribution == catalog::Distribution::replicate);
  if (!storage.rows) tables_[storage.id] = text;
  return text;
}

std::string Statement::sent(std::span<const Type> types, std::span<const Row> rows) {
  const Columns columns = numbered_columns(types);
  DataWriter writer(new_folder(), columns);
  send_rows(rows, types, std::bind_front(&DataWriter::write, &writer));
  return table(writer.finish(), columns);
}

std::string Statement::sent(std::span<const Type> types, RowSource& rows) {
  const Columns columns = numbered_columns(types);
  DataWriter writer(new_folder(), columns);
  drain(rows, types, std::bind_front(&DataWriter::write, &writer));
  return table(writer.finish(), columns);
}

LakeFiles Statement::lake_files(const plan::Rel& relation) {
  return chosen_files(workplace_.embedded, relation, execution_);
}

std::string Statement::kept(const std::string& sql, const std::string& schema) {
  const Target target{new_folder()};
  write(sql, target);
  return files({"parquet", {target.folder}, schema});
}

std::string Statement::failure(ErrorMaker make, std::string_view detail) {
  return failures_.add(std::move(make), detail);
}

void Statement::follow(std::size_t first, std::span<const files::SourceFile> files) {
  for (const files::SourceFile& file : files) followed_.push_back({first++, file.size});
}

// Spark tells only the sum, which is credited to the files in their order.
void Statement::count_bytes(std::uint64_t bytes) {
  for (Followed& file : followed_) {
    const std::uint64_t read = std::min(bytes, file.size);
    bytes -= read;
    if (read <= file.counted) continue;
    execution_.progress.set_status(file.number, files::FileStatus::processing);
    execution_.progress.add_bytes(file.number, read - std::exchange(file.counted, read));
  }
}

void Statement::run(const std::string& sql, const Target* target,
                    std::function<void(std::string_view)> take_rows) {
  Job job{sql, {}, target, failures_};
  for (const auto& [name, files] : inputs_) {
    if (sql.find(name) != std::string::npos) job.inputs[name] = &files;
  }
  job.poll = [&] {
    execution_.cancellation.throw_if_requested();
    if (workplace_.is_interrupted) throw Error(errors::cancelled, "The request was cancelled.");
  };
  job.take_rows = std::move(take_rows);
  job.take_progress = [&](std::uint64_t bytes) { count_bytes(bytes); };
  const bool had_failed = std::exchange(workplace_.has_failed, true);
  workplace_.client.run(job);
  workplace_.has_failed = had_failed;
}

void Statement::query(const std::string& sql, std::span<const Type> types, const BatchSink& sink) {
  // An error of whoever takes the rows is not the engine's.
  const bool had_failed = workplace_.has_failed;
  run(sql, nullptr, [&](std::string_view stream) {
    workplace_.has_failed = had_failed;
    send_stream(stream, types, sink);
    workplace_.has_failed = true;
  });
}

void Statement::write(const std::string& sql, const Target& target) {
  is_writing_ = true;
  run(sql, &target, nullptr);
  is_writing_ = false;
  if (std::error_code unknown; !std::filesystem::is_directory(target.folder, unknown))
    throw Error(errors::storage,
                "The cluster has written to '{}', and Kontor cannot see it. Both must have the "
                "same storage at the same path.",
                target.folder);
}

DataFiles Statement::write(const std::string& sql) {
  const Target target{new_folder()};
  write(sql, target);
  return files_in(target.folder);
}

DataFiles Statement::write_locally(const plan::Query& query, const Columns& columns,
                                   std::int64_t first_id) {
  DataWriter writer(new_folder(), columns);
  writer.next_id = first_id;
  const BatchSink sink = std::bind_front(&DataWriter::write, &writer);
  if (const std::optional<std::vector<Row>> rows = plan::constant_rows(query)) {
    send_rows(*rows, types_of(query), sink);
  } else {
    workplace_.embedded.query(query, execution_, sink);
  }
  return writer.finish();
}

}  // namespace kontor::engine::spark
