#include "engine/cluster.h"

#include <cstdlib>
#include <filesystem>

#include <nlohmann/json.hpp>

#include "engine/spark/connection.h"
#include "engine/spark/last_steps.h"
#include "engine/spark/rehearsal.h"
#include "files/boundary.h"
#include "files/location.h"
#include "files/stores/store.h"
#include "files/text_file.h"

namespace kontor::engine {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using files::cluster_folder;
using spark::ClusterConnection;

// In the storage: the id and the folder of the one warehouse that may remove files there.
constexpr const char* owner_file = "kontor-owner.json";

void write_json(const fs::path& path, const Json& json) {
  const std::unique_ptr<files::FileSink> sink = files::replace_file(path);
  sink->write(json.dump(1) + "\n");
  sink->finish();
  files::local_store()->flush(path.parent_path());
}

std::string text_in(const fs::path& file, const char* name) {
  const Json json = Json::parse(files::read_text_file(file), nullptr, false);
  if (!json.is_object() || !json.contains(name) || !json[name].is_string())
    throw Error(errors::storage, "'{}' is damaged: it should be JSON with the text \"{}\".",
                file.native(), name);
  return json[name];
}

spark::Address address_of(const Cluster& cluster) {
  const char* token = std::getenv("KONTOR_CLUSTER_TOKEN");
  return spark::parse_address(cluster.address, token != nullptr ? token : "", cluster.authorities);
}

// A copy of the warehouse's folder would take the original's new files for strays.
void claim(const fs::path& storage, const fs::path& home) {
  const std::string id = text_in(home / cluster_file, "id");
  const fs::path mark = storage / owner_file;
  if (!fs::exists(mark) || text_in(mark, "id") != id)
    throw Error(errors::storage,
                "'{}' does not lead to the warehouse's storage. Mount that, or correct the link.",
                (home / cluster_folder).native());
  const fs::path owner = text_in(mark, "warehouse");
  if (owner == home) return;
  if (storage != home / cluster_folder && fs::exists(owner / cluster_file) &&
      text_in(owner / cluster_file, "id") == id)
    throw Error(errors::storage,
                "The storage '{}' belongs to the warehouse in '{}', of which this is a copy. Copy "
                "a warehouse with kontor move.",
                storage.native(), owner.native());
  write_json(mark, {{"id", id}, {"warehouse", home.native()}});
}

// One row goes through the storage to a worker, and comes back the same way.
void try_storage(const spark::Address& address, const fs::path& folder,
                 const Cancellation& cancellation) {
  const spark::Columns columns{{"row_id", bigint_type}};
  spark::SharedStorage storage(folder);
  const std::string work = storage.new_work_folder();
  spark::DataWriter writer(work + "/sent", columns);
  writer.write({}, 1);
  const spark::FileSet sent{"parquet", {writer.finish().at(0).path}, spark::schema_of(columns)};
  const spark::Target target{work + "/returned"};
  const spark::Failures none;
  spark::Client(address).run({"SELECT row_id FROM sent", {{"sent", &sent}}, &target, none, [&] {
                                cancellation.throw_if_requested();
                              }});
  if (spark::rows_in(spark::files_in(target.folder)) != 1)
    throw Error(errors::storage, "Kontor cannot see what the cluster writes to '{}'.",
                folder.native());
  fs::remove_all(work);
}

class ClusterEngine final : public Engine {
 public:
  ClusterEngine(std::unique_ptr<Engine> embedded, spark::Address address, const fs::path& storage)
      : embedded_(std::move(embedded)), client_(std::move(address)), storage_(storage) {
    const std::unique_ptr<Connection> connection = embedded_->connect();
    connection->records();
    std::set<std::string> live;
    for (const spark::DataFile& file : spark::Manifests(*connection, storage_).all_files())
      live.insert(file.path);
    storage_.keep_only(live);
  }

  std::unique_ptr<Connection> connect() override {
    return std::make_unique<ClusterConnection>(embedded_->connect(), client_, storage_);
  }

  std::optional<Error> breakdown() const override { return embedded_->breakdown(); }
  bool checkpoint() override { return embedded_->checkpoint(); }
  std::uint64_t log_bytes() const override { return embedded_->log_bytes(); }
  void release_memory() override { embedded_->release_memory(); }

 private:
  std::unique_ptr<Engine> embedded_;
  spark::Client client_;
  spark::SharedStorage storage_;
};

}  // namespace

void join_cluster(const std::string& folder, const Cluster& cluster,
                  const Cancellation& cancellation) {
  const spark::Address address = address_of(cluster);
  if (files::kind_of(cluster.storage) == files::LocationKind::url)
    throw unsupported("a cluster's storage that is not a shared file system");
  const fs::path home = fs::canonical(folder);
  const bool is_inside = cluster.storage.empty();
  const fs::path storage =
      is_inside ? home / cluster_folder : fs::weakly_canonical(fs::absolute(cluster.storage));
  if (!is_inside && (storage / "").native().starts_with((home / "").native()))
    throw Error(errors::storage, "Leave --storage out to keep the tables in the warehouse.");
  if (fs::create_directories(storage)) fs::permissions(storage, fs::perms::owner_all);
  if (!fs::is_empty(storage))
    throw Error(errors::storage, "'{}' is not empty. Name a new or empty folder with --storage.",
                storage.native());
  if (!is_inside) {
    fs::create_directory_symlink(storage, home / cluster_folder);
    fs::create_directory(storage / "lake");
    fs::create_directory_symlink(fs::path(cluster_folder) / "lake", home / "lake");
  }
  for (const char* name : {"tables", "work"}) fs::create_directory(storage / name);
  try_storage(address, storage, cancellation);
  const std::string id = spark::unique_name();
  write_json(storage / owner_file, {{"id", id}, {"warehouse", home.native()}});
  write_json(home / cluster_file,
             {{"id", id}, {"address", cluster.address}, {"authorities", cluster.authorities}});
}

void empty_new_storage(const std::string& folder) {
  const auto store = files::local_store();
  const fs::path storage = fs::path(folder) / cluster_folder;
  for (const std::string& name : store->names_in(storage)) store->remove_all(storage / name);
}

std::unique_ptr<Engine> open_cluster(const std::string& folder, const Limits& limits) {
  const fs::path home = fs::canonical(folder);
  const fs::path file = home / cluster_file;
  const Cluster cluster{text_in(file, "address"), "", text_in(file, "authorities")};
  const fs::path storage = fs::weakly_canonical(home / cluster_folder);
  claim(storage, home);
  return std::make_unique<ClusterEngine>(open_embedded(folder, limits), address_of(cluster),
                                         storage);
}

void rehearse_on_cluster(const plan::Query& query, bool is_result, Connection& local,
                         const Execution& execution) {
  // Any table may have rows by the time that the plan runs.
  bool reads_rows = false;
  plan::for_each_relation(query.relation, [&](const plan::Relation& part) {
    const auto* scan = part.get<plan::Scan>();
    reads_rows = reads_rows || spark::reads_files(part) ||
                 (scan != nullptr && !scan->storage.rows && !scan->storage.is_listing);
  });
  if (!reads_rows) return;
  const std::optional<spark::LastSteps> last =
      is_result ? spark::last_steps_of(query, local, execution) : std::nullopt;
  spark::rehearsed(last ? last->remote : query, local, execution);
}

void read_table(Connection& from, const plan::Storage& storage, const Cancellation& cancellation,
                const BatchSink& sink) {
  const files::Mounts mounts;
  files::LoadProgress progress;
  const Execution execution{mounts, progress, cancellation};
  if (auto* cluster = dynamic_cast<ClusterConnection*>(&from))
    return cluster->read_table(storage, execution, sink);
  plan::Query rows = spark::whole_table(storage);
  rows.columns.pop_back();
  from.query(rows, execution, [&](std::span<const Vector> columns, std::size_t count) {
    cancellation.throw_if_requested();
    sink(columns, count);
  });
}

void copy_table(Connection& from, Connection& to, const plan::Storage& storage,
                const Cancellation& cancellation) {
  auto* cluster = dynamic_cast<ClusterConnection*>(&to);
  if (cluster == nullptr) return from.copy_to(to, storage, cancellation);
  files::LoadProgress progress;
  cluster->fill_table(storage, {{}, progress, cancellation}, [&](const BatchSink& sink) {
    read_table(from, storage, cancellation, sink);
  });
}

}  // namespace kontor::engine
