#include "session/lake/partitions.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "bind/tables.h"
#include "files/file_errors.h"
#include "files/lake/folders.h"
#include "files/lake/snapshot.h"
#include "files/lake/source.h"
#include "session/ddl/objects.h"
#include "session/lake/discovery.h"
#include "session/lake/moves.h"
#include "session/lake/places.h"
#include "session/lineage/recording.h"

namespace kontor::session::lake {

namespace {

using catalog::Entry;
using catalog::Table;
using files::lake::below;

const catalog::Lake& lake_of(const Entry& table) { return *table.as<Table>().lake; }

void require_keys(const Entry& table) {
  if (lake_of(table).partition_keys == 0)
    throw Error(errors::invalid_definition, "'{}' is not partitioned.", table.name);
}

Error missing_partition(const Entry& table) {
  return {errors::invalid_definition, "'{}' has no such partition.", table.name};
}

// Where the table lists its files, takes those that the partition's folder has now.
void adopt_files(const LakeTable& table, Partition& partition) {
  partition.files.clear();
  if (!table.lists_files || partition.location) return;
  const std::string folder = below(table.root, partition.folder);
  for (const files::SourceFile& file : files::lake::files_in(table, folder))
    partition.files.push_back({file.location.substr(folder.size() + 1), file.size});
}

void locate(Runtime& runtime, const Entry& entry, const LakeTable& table, const Listing& listing,
            Partition& partition, const std::string& written) {
  const bool is_relative = written.find(':') == std::string::npos && !written.starts_with('/') &&
                           !lake_of(entry).in_warehouse;
  const std::string location =
      admitted_location(runtime, ddl::governing_database(runtime, entry),
                        is_relative ? below(lake_of(entry).location, written) : written);
  const std::string path =
      table_at(runtime, ddl::governing_database(runtime, entry), location).root;
  const std::string folder = is_below(path, table.root) ? path.substr(table.root.size() + 1)
                                                        : listing.name_of(partition.keys);
  for (const auto& [name, other] : listing.partitions()) {
    if (&other != &partition && (other.folder == folder || is_below(other.folder, folder) ||
                                 is_below(folder, other.folder))) {
      throw Error(errors::invalid_definition,
                  "The location '{}' overlaps that of the partition {}.", location, name);
    }
  }
  partition.folder = folder;
  partition.location = is_below(path, table.root) ? std::nullopt : std::optional(location);
  // The table's credential must not be sent there.
  if (partition.location && !table.credential.secret.empty())
    throw unsupported("a partition outside the folder of a table that has a credential");
}

// Removes them from the listing, and the files that the table owns from its folder.
void drop(Runtime& runtime, const Entry& table, Listing& listing, const std::vector<Row>& going) {
  if (going.empty()) return;
  std::optional<FileChanges> changes;
  if (lake_of(table).owned) changes.emplace(runtime, table);
  for (const Row& keys : going) {
    const Partition* partition = listing.find(keys);
    if (changes && partition != nullptr && !partition->location)
      changes->clear(writable_path(changes->table(), *partition));
    listing.remove(keys);
    if (keys.empty()) listing.change(keys);
  }
  listing.store();
  if (changes) changes->record();
}

std::vector<Row> chosen(const Listing& listing,
                        const std::function<bool(const Partition&)>& is_chosen) {
  std::vector<Row> keys;
  for (const auto& [name, partition] : listing.partitions()) {
    if (is_chosen(partition)) keys.push_back(partition.keys);
  }
  return keys;
}

void copy(const files::SourceFile& file, files::FileSink& sink, const Cancellation& cancellation) {
  constexpr std::uint64_t block = 4 << 20;
  const std::unique_ptr<files::FileBytes> bytes = files::open_file(file);
  std::string buffer;
  for (std::uint64_t offset = 0; offset < file.size; offset += block) {
    cancellation.throw_if_requested();
    buffer.resize(std::min(block, file.size - offset));
    bytes->read(offset, buffer);
    sink.write(buffer);
  }
  sink.finish();
}

// Reads every value, so that a bad file fails its load and not each later query.
void require_readable(Runtime& runtime, const Entry& table, LakeTable files) {
  Table shape = table.as<Table>();
  shape.columns.resize(shape.data_columns().size());
  shape.lake->partition_keys = 0;
  shape.rows = std::make_shared<std::vector<Row>>(rows_of({}));
  bind::Binder binder(runtime.context);
  const bind::Bound rows =
      bind::scan_lake(binder, {std::make_shared<const LakeTable>(std::move(files)),
                               plan::storage_of(0, shape), shape.columns});
  runtime.query(rows.query(), [](std::span<const Vector> /*columns*/, std::size_t /*count*/) {});
}
}  // namespace

void start_listing(Runtime& runtime, const Entry& table, bool discovers) {
  if (lake_of(table).partition_keys > 0) {
    if (discovers) change(runtime, table, syntax::standard::RecoverPartitions{});
    return;
  }
  Listing listing(runtime, table);
  listing.change({});
  listing.store();
}

void change(Runtime& runtime, const Entry& table, const syntax::standard::AddPartitions& added) {
  require_keys(table);
  const LakeTable files = table_of(runtime, table);
  Listing listing(runtime, table);
  for (const syntax::standard::AddPartitions::Item& item : added.items) {
    const Row keys = PartitionChoice(runtime, table, item.spec).all_keys();
    if (listing.find(keys) != nullptr) {
      if (added.if_not_exists) continue;
      throw Error(errors::invalid_definition, "'{}' has the partition {} already.", table.name,
                  listing.name_of(keys));
    }
    Partition& partition = listing.change(keys);
    if (item.location) locate(runtime, table, files, listing, partition, *item.location);
    adopt_files(files, partition);
  }
  listing.store();
}

void change(Runtime& runtime, const Entry& table, const syntax::standard::DropPartitions& dropped) {
  require_keys(table);
  Listing listing(runtime, table);
  std::vector<Row> going;
  for (const syntax::standard::PartitionSpec& spec : dropped.specs) {
    for (const syntax::standard::PartitionTerm& term : spec) {
      if (!term.value)
        throw Error(errors::syntax, "DROP PARTITION needs a value for '{}'.", term.key.text)
            .at(term.key.position);
    }
    const PartitionChoice choice(runtime, table, spec);
    const std::vector<Row> found =
        chosen(listing, [&](const Partition& partition) { return choice.matches(partition.keys); });
    if (found.empty() && !dropped.if_exists)
      throw missing_partition(table).at(spec.at(0).key.position);
    going.insert(going.end(), found.begin(), found.end());
  }
  drop(runtime, table, listing, going);
}

void change(Runtime& runtime, const Entry& table,
            const syntax::standard::RenamePartition& renamed) {
  require_keys(table);
  Listing listing(runtime, table);
  const Partition* found = listing.find(PartitionChoice(runtime, table, renamed.from).all_keys());
  if (found == nullptr) throw missing_partition(table);
  const Partition old = *found;
  const Row keys = PartitionChoice(runtime, table, renamed.to).all_keys();
  if (listing.find(keys) != nullptr)
    throw Error(errors::invalid_definition, "'{}' has the partition {} already.", table.name,
                listing.name_of(keys));
  listing.remove(old.keys);
  Partition& partition = listing.change(keys);
  partition.location = old.location;
  partition.files = old.files;
  if (!old.location) {
    // The files move even in an external table, whose folders would otherwise say the old keys.
    FileChanges changes(runtime, table);
    const std::string from = writable_path(changes.table(), old);
    const std::string to = writable_path(changes.table(), partition);
    if (!files::lake::files_in(changes.table(), to).empty())
      throw Error(errors::invalid_definition, "The folder '{}' has files already.", to);
    for (const files::SourceFile& file : files::lake::files_in(changes.table(), from))
      changes.move(file, to + file.location.substr(from.size()));
    changes.record();
  }
  listing.store();
}

void change(Runtime& runtime, const Entry& table, const syntax::standard::SetLocation& moved) {
  if (lake_of(table).owned) throw unsupported("SET LOCATION on a table that is not external");
  if (moved.spec.empty()) {
    // Hive's partitions would stay where they are.
    if (lake_of(table).partition_keys > 0 && !Listing(runtime, table).partitions().empty())
      throw unsupported("SET LOCATION on a table that has partitions");
    const std::string location =
        admitted_location(runtime, ddl::governing_database(runtime, table), moved.location);
    ddl::update<Table>(runtime, table.id, [&](Table& body) {
      body.lake->location = location;
      body.lake->in_warehouse = false;
    });
    return;
  }
  Listing listing(runtime, table);
  const Row keys = PartitionChoice(runtime, table, moved.spec).all_keys();
  if (listing.find(keys) == nullptr) throw missing_partition(table);
  locate(runtime, table, table_of(runtime, table), listing, listing.change(keys), moved.location);
  listing.store();
}

void change(Runtime& runtime, const Entry& table,
            const syntax::standard::RecoverPartitions& recovery) {
  const LakeTable files = table_of(runtime, table);
  Listing listing(runtime, table);
  LakeTable unlisted = files;
  // Folders that were given as locations need not be named after their keys.
  for (const auto& [name, partition] : listing.partitions()) {
    if (partition.folder == name) continue;
    for (const files::SourceFile& file :
         files::lake::files_in(files, below(files.root, partition.folder)))
      unlisted.removed.insert(file.location);
  }
  const auto names = [](const std::vector<ListedFile>& listed) {
    std::map<std::string, std::uint64_t> sizes;
    for (const ListedFile& file : listed) sizes[file.name] = file.size;
    return sizes;
  };
  for (Partition& found : recovery.adds
                              ? find_partitions(files, files::lake::files_in(unlisted, files.root),
                                                table.as<Table>().partition_keys())
                              : std::vector<Partition>()) {
    const Partition* known = listing.find(found.keys);
    if (known != nullptr && known->location) continue;
    if (known != nullptr && known->folder != found.folder)
      throw Error(errors::invalid_definition,
                  "The folders '{}' and '{}' are the same partition of '{}'.", known->folder,
                  found.folder, table.name);
    if (!files.lists_files) found.files.clear();
    if (known != nullptr && names(known->files) == names(found.files)) continue;
    Partition& partition = listing.change(found.keys);
    partition.folder = found.folder;
    partition.files = std::move(found.files);
  }
  const auto is_gone = [&](const Partition& partition) {
    return recovery.drops && !partition.keys.empty() &&
           files::lake::files_in(files, path_of(runtime, files, partition)).empty();
  };
  for (const Row& keys : chosen(listing, is_gone)) listing.remove(keys);
  listing.store();
}

void truncate(Runtime& runtime, const Entry& table, const syntax::standard::PartitionSpec& spec) {
  if (!lake_of(table).owned)
    throw Error(errors::invalid_definition, "'{}' is an external table, which cannot be truncated.",
                table.name);
  const PartitionChoice choice(runtime, table, spec);
  FileChanges changes(runtime, table);
  Listing listing(runtime, table);
  const std::vector<Row> emptied =
      chosen(listing, [&](const Partition& partition) { return choice.matches(partition.keys); });
  if (emptied.empty() && !spec.empty() && choice.keys()) throw missing_partition(table);
  if (spec.empty()) lineage::note_emptied(runtime, table);
  for (const Row& keys : emptied) {
    Partition& partition = listing.change(keys);
    changes.clear(writable_path(changes.table(), partition));
    partition.files.clear();
  }
  listing.store();
  changes.record();
}

void drop_written_before(Runtime& runtime, const Entry& table, std::int64_t moment) {
  Listing listing(runtime, table);
  drop(runtime, table, listing,
       chosen(listing, [&](const Partition& partition) { return partition.written < moment; }));
}

void load_files(Runtime& runtime, const Entry& table, const syntax::standard::LoadData& load) {
  const Row keys = PartitionChoice(runtime, table, load.partition).all_keys();
  const catalog::ObjectId database = ddl::governing_database(runtime, table);
  LakeTable source = table_at(runtime, database, admitted_location(runtime, database, load.path));
  const std::vector<files::SourceFile> given = files::lake::files_in(source, source.root);
  if (given.empty()) throw Error(errors::file_not_found, "There is no file at '{}'.", load.path);
  FileChanges changes(runtime, table);
  source.layout = changes.table().layout;
  require_readable(runtime, table, source);
  Listing listing(runtime, table);
  Partition& partition = listing.change(keys);
  const std::string folder = writable_path(changes.table(), partition);
  if (load.overwrite) {
    changes.clear(folder);
    partition.files.clear();
  }
  for (const files::SourceFile& file : given) {
    const std::string name =
        changes.new_name(std::filesystem::path(file.location).extension().native());
    copy(file, *changes.create(below(folder, name)), runtime.cancellation);
    if (changes.table().lists_files) partition.files.push_back({name, file.size});
  }
  listing.store();
  changes.record();
}

void discard_files(Runtime& runtime, const Entry& table) {
  if (!lake_of(table).owned) return;
  FileChanges changes(runtime, table);
  changes.clear(changes.table().root);
  changes.record();
}

bool has_files(Runtime& runtime, const Entry& table) {
  const LakeTable files = table_of(runtime, table);
  return !files::lake::files_in(files, files.root).empty();
}

void forget_files(Runtime& runtime, const Entry& table) {
  Listing listing(runtime, table);
  for (const Row& keys :
       chosen(listing, [](const Partition& partition) { return !partition.files.empty(); }))
    listing.change(keys).files.clear();
  listing.store();
}

}  // namespace kontor::session::lake
