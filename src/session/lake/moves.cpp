#include "session/lake/moves.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <functional>
#include <random>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>

#include "base/text.h"
#include "files/boundary.h"
#include "files/checksum.h"
#include "files/file_errors.h"
#include "files/lake/folders.h"
#include "files/lake/seals.h"
#include "files/lake/snapshot.h"
#include "files/location.h"
#include "files/stores/store.h"
#include "session/ddl/objects.h"
#include "session/lake/places.h"

namespace kontor::session::lake {

namespace {

using catalog::Entry;
using catalog::PendingMoves;
using files::lake::below;
using files::lake::folder_of;
using files::lake::store_of;

constexpr std::int64_t seconds_in_trash = 86'400;
// In a staging folder whose moves may have committed.
constexpr const char* ready_mark = "ready";

std::int64_t seconds_of(std::int64_t utc_ticks) {
  return (utc_ticks - ticks_of_day(0)) / ticks_per_second;
}

// Folders of staged files and of trash are named <seconds>-<random>-<warehouse>.
bool is_old(std::string_view name) {
  std::int64_t made = 0;
  return std::from_chars(name.begin(), name.end(), made).ec == std::errc() &&
         made + seconds_in_trash < seconds_of(current_time().utc_ticks);
}

std::string mark_of_warehouse(const Runtime& runtime) {
  return formatted("-{:x}", runtime.catalog.at(catalog::master_database).created);
}

void empty_old_trash(const std::string& hidden, const files::Store& store) {
  for (const std::string& name : store.names_in(below(hidden, "trash"))) {
    if (is_old(name)) store.remove_all(below(hidden, "trash/" + name));
  }
}

void lock(Runtime& runtime, const std::string& hidden) {
  auto& locks = runtime.open_writes->locks;
  if (locks.contains(hidden)) return;
  files::local_store()->make_folders_above(below(hidden, "lock"));
  auto folder = std::make_unique<OpenFile>(hidden, O_RDONLY | O_DIRECTORY);
  constexpr int attempts = 60'000;
  for (int attempt = 1; flock(folder->descriptor(), LOCK_EX | LOCK_NB) != 0; ++attempt) {
    folder->check(errno == EWOULDBLOCK && attempt < attempts, "lock");
    runtime.cancellation.throw_if_requested();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  // With the lock in hand, whatever is staged here was left by a process that has died.
  const auto store = files::local_store();
  const bool has_pending = !runtime.catalog.children<PendingMoves>(catalog::server).empty();
  for (const std::string& name : store->names_in(below(hidden, "staged"))) {
    const std::string staging = below(hidden, "staged/" + name);
    const bool is_ready = store->names_in(staging).contains(ready_mark);
    if (is_ready && !name.ends_with(mark_of_warehouse(runtime))) {
      throw Error(errors::file_unwritable,
                  "Another warehouse stopped while it was writing '{}'. Open that warehouse once "
                  "to finish its work. If it is gone, delete '{}'.",
                  folder_of(hidden), staging);
    }
    if (!is_ready || !has_pending) store->remove_all(staging);
  }
  locks.emplace(hidden, std::move(folder));
}

void make_moves(const Runtime& runtime, const PendingMoves& pending) {
  const std::string root = full_path(runtime, pending.root);
  const std::string hidden = full_path(runtime, pending.hidden);
  const auto store = store_of(root, credential_for(runtime, pending.database, root));
  std::set<std::string, std::greater<>> touched;
  std::set<std::string> staging;
  for (const catalog::FileMove& move : pending.moves) {
    const std::string from = full_path(runtime, move.from);
    const std::string to = full_path(runtime, move.to);
    store->move(from, to);
    if (is_below(from, hidden)) staging.insert(folder_of(from));
    for (const std::string& path : {from, to}) {
      if (is_below(path, hidden)) continue;
      for (std::string folder = folder_of(path);
           (folder == root || is_below(folder, root)) && touched.insert(folder).second;)
        folder = folder_of(folder);
    }
  }
  const bool stays = runtime.catalog.find(pending.table) != nullptr;
  for (const std::string& folder : touched) {
    if (folder != root || !stays) store->remove_folder(folder);
    store->flush(folder);
  }
  store->flush(folder_of(root));
  for (const std::string& folder : staging) store->remove_all(folder);
}

// Returns whether none is left but those of tables that other sessions are writing, which see to
// them.
bool finish_pending(Runtime& runtime) {
  if (runtime.catalog.children<PendingMoves>(catalog::server).empty()) return true;
  try {
    runtime.transaction.statement([&] {
      std::set<catalog::ObjectId> passed;
      for (const Entry* entry : runtime.catalog.children<PendingMoves>(catalog::server)) {
        const auto& pending = entry->as<PendingMoves>();
        if (passed.contains(pending.table) || !runtime.transaction.try_lock(pending.table)) {
          passed.insert(pending.table);
          continue;
        }
        make_moves(runtime, pending);
        runtime.catalog.erase(entry->id);
      }
    });
    return true;
  } catch (const Error& error) {
    if (runtime.output != nullptr)
      runtime.output->message(
          formatted("The change is committed, but other programs cannot see all of it yet. {}",
                    error.message));
    return false;
  }
}
}  // namespace

class FileChanges::StagedSink final : public files::FileSink {
 public:
  StagedSink(FileChanges& changes, const std::string& path)
      : changes_(changes),
        move_{below(changes.staging_, std::to_string(++changes.files_)), path, 0} {
    const auto store = store_of(move_.from, changes.table_.credential);
    if (!std::exchange(changes.has_staging_, true)) store->make_folders_above(move_.from);
    sink_ = store->create(move_.from, path);
  }
  void write(std::string_view bytes) override {
    sink_->write(bytes);
    *move_.size += bytes.size();
    if (changes_.table_.layout.format != LakeFormat::parquet)
      checksum_ = files::checksum_of(bytes, checksum_);
  }
  void finish() override {
    sink_->finish();
    changes_.pending_.moves.push_back(move_);
    changes_.last_checksum_ = checksum_;
  }

 private:
  FileChanges& changes_;
  catalog::FileMove move_;
  std::unique_ptr<FileSink> sink_;
  std::uint32_t checksum_ = 0;
};

FileChanges::FileChanges(Runtime& runtime, const Entry& table)
    : runtime_(runtime), table_(table_of(runtime, table)) {
  runtime.transaction.lock(table.id);
  const catalog::Lake& lake = *table.as<catalog::Table>().lake;
  const std::string home = full_path(runtime, "");
  if (!lake.in_warehouse &&
      (table_.root == home || is_below(table_.root, home) || is_below(home, table_.root))) {
    throw Error(errors::file_unwritable,
                "'{}' cannot be written, because its location overlaps the warehouse's own folder.",
                table.name);
  }
  const std::string hidden =
      below(lake.owned && lake.in_warehouse ? folder_of(table_.root) : table_.root,
            files::lake::hidden_folder);
  pending_ = {table.id, ddl::governing_database(runtime, table), kept_path(runtime, table_.root),
              kept_path(runtime, hidden)};
  std::random_device random;
  // Files are read in the order of their names, which is so the order of their writes.
  const std::int64_t now = current_time().utc_ticks;
  token_ = formatted("{}-{:07}{:08x}", seconds_of(now), now % ticks_per_second, random());
  staging_ = below(hidden, "staged/" + token_ + mark_of_warehouse(runtime));
  if (!lake.in_warehouse && files::kind_of(hidden) == files::LocationKind::local)
    lock(runtime, hidden);
  runtime.open_writes->hidden.emplace(hidden, table_.credential);
  runtime.open_writes->staged.emplace_back(staging_, table_.credential);
}

std::string FileChanges::new_name(std::string_view extension) {
  return formatted("part-{}-{:05}{}", token_, ++files_, extension);
}

std::unique_ptr<files::FileSink> FileChanges::create(const std::string& path) {
  files::require_within(files::lake::boundary_at(table_, folder_of(path)), path);
  return std::make_unique<StagedSink>(*this, path);
}

void FileChanges::take(const std::string& made, const std::string& path, std::uint64_t size) {
  files::require_within(files::lake::boundary_at(table_, folder_of(path)), path);
  const std::string staged = below(staging_, std::to_string(++files_));
  files::local_store()->move(made, staged);
  OpenFile(staged, O_RDONLY).flush();
  has_staging_ = true;
  pending_.moves.push_back({staged, path, size});
}

std::string FileChanges::seal_last() {
  std::string& path = pending_.moves.back().to;
  const std::string folder(folder_of(path));
  std::string name = files::lake::sealed_name(path.substr(folder.size() + 1), last_checksum_);
  path = below(folder, name);
  return name;
}

void FileChanges::move(const files::SourceFile& file, const std::string& path) {
  files::require_within(files::lake::boundary_at(table_, folder_of(path)), path);
  pending_.moves.push_back({file.location, path, file.size});
}

void FileChanges::clear(const std::string& folder) {
  const std::string trash = below(full_path(runtime_, pending_.hidden), "trash/" + token_);
  for (const files::SourceFile& file : files::lake::files_in(table_, folder)) {
    if (file.location == table_.root)
      throw Error(errors::file_unwritable,
                  "'{}' is a file, and a table that is written needs a folder.", folder);
    pending_.moves.push_back({file.location, trash + file.location.substr(table_.root.size())});
  }
}

void FileChanges::record() {
  if (pending_.moves.empty()) return;
  const auto store = store_of(staging_, table_.credential);
  if (has_staging_) {
    if (!runtime_.open_writes->locks.empty())
      store->create(below(staging_, ready_mark), staging_)->finish();
    store->flush(staging_);
    store->flush(folder_of(staging_));
  }
  // A reader from outside may then miss rows for a moment, but never sees old and new ones
  // together.
  std::ranges::stable_partition(pending_.moves,
                                [](const catalog::FileMove& move) { return !move.size; });
  for (catalog::FileMove& move : pending_.moves)
    move = {kept_path(runtime_, move.from), kept_path(runtime_, move.to), move.size};
  runtime_.transaction.before_write();
  runtime_.catalog.add({.body = std::move(pending_)});
}

void settle(Runtime& runtime) {
  if (runtime.open_writes->staged.empty()) return;
  const OpenWrites writes = std::exchange(*runtime.open_writes, {});
  if (!finish_pending(runtime)) return;
  try {
    for (const auto& [folder, credential] : writes.staged)
      store_of(folder, credential)->remove_all(folder);
    for (const auto& [folder, credential] : writes.hidden)
      empty_old_trash(folder, *store_of(folder, credential));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next write tries again.
  }
}

void recover(Runtime& runtime) {
  const std::string hidden = below(full_path(runtime, lake_folder), files::lake::hidden_folder);
  if (finish_pending(runtime)) files::local_store()->remove_all(below(hidden, "staged"));
  empty_old_trash(hidden, *files::local_store());
}

}  // namespace kontor::session::lake
