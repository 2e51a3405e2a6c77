#include "session/backup.h"

#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>

#include "catalog/records.h"
#include "files/lake/snapshot.h"
#include "files/stores/store.h"
#include "files/text_file.h"
#include "session/agent/history.h"
#include "session/lake/places.h"
#include "session/new_folder.h"
#include "session/package_history.h"
#include "session/private_file.h"
#include "session/request_log.h"
#include "session/security/cryptography.h"
#include "session/security/secrets.h"
#include "session/sqlite_file.h"

namespace kontor::session {
namespace {

namespace fs = std::filesystem;
using catalog::Entry;
using Json = nlohmann::json;

// Written last, so a folder without it holds a backup that was cut short.
constexpr const char* manifest_file = "kontor-backup";

std::vector<const Entry*> stored_entries(const catalog::Catalog& catalog) {
  std::vector<const Entry*> entries = catalog.children(catalog::server);
  for (std::size_t i = 0; i < entries.size(); ++i)
    std::ranges::copy(catalog.children(entries[i]->id), std::back_inserter(entries));
  // The files are copied to where the moves would put them.
  std::erase_if(entries, [](const Entry* entry) {
    return entry->temporary() || entry->get<catalog::PendingMoves>() != nullptr;
  });
  return entries;
}

Json sealed_keys(const Runtime& runtime, std::span<const Entry* const> entries,
                 const std::string& password) {
  Json sealed = Json::object();
  for (const Entry* entry : entries) {
    const auto* key = entry->get<catalog::MasterKey>();
    if (key == nullptr) continue;
    const std::string& database = runtime.catalog.at(entry->parent).name;
    if (password.empty() && key->sealed.empty())
      throw Error(errors::storage,
                  "The master key of '{}' has no password, so the backup needs one. Give it in "
                  "KONTOR_BACKUP_PASSWORD.",
                  database);
    const fs::path file = security::key_file(runtime, *entry);
    const std::optional<std::string> bytes =
        password.empty() ? std::nullopt : read_private_file(file);
    if (!bytes) {
      runtime.output->message(
          formatted("The master key of '{}' is backed up under its own password only. After a "
                    "restore, open and regenerate it.",
                    database));
      continue;
    }
    const std::string salt = security::random_salt();
    sealed[file.filename()] = {salt,
                               security::seal(*bytes, security::key_from_password(password, salt))};
  }
  return sealed;
}

void copy_tables(Runtime& runtime, std::span<const Entry* const> entries, const fs::path& folder) {
  const std::unique_ptr<engine::Engine> engine =
      engine::open_embedded(folder, {.memory = std::uint64_t{1} << 30});
  const std::unique_ptr<engine::Connection> copy = engine->connect();
  copy->records();
  copy->begin();
  for (const Entry* entry : entries) {
    copy->put_record(entry->id, catalog::to_record(*entry));
    if (!has_engine_storage(*entry)) continue;
    const plan::Storage storage = plan::storage_of(entry->id, entry->as<catalog::Table>());
    copy->create(storage);
    runtime.engine->copy_to(*copy, storage, runtime.cancellation);
  }
  for (const engine::Note& note : runtime.engine->notes("")) copy->put_note(note.key, note.text);
  copy->commit();
  engine->checkpoint();
}

void copy_lake(Runtime& runtime, std::span<const Entry* const> entries, const fs::path& folder) {
  for (const Entry* entry : entries) {
    const auto* table = entry->get<catalog::Table>();
    if (table == nullptr || !table->lake) continue;
    if (!table->lake->in_warehouse) {
      runtime.output->message(
          formatted("The files of '{}' lie outside the warehouse, in '{}', and are not copied.",
                    runtime.catalog.qualified_name(*entry), table->lake->location));
      continue;
    }
    const LakeTable files = lake::table_of(runtime, *entry);
    for (const files::SourceFile& file : files::lake::files_in(files, files.root))
      pass_through(file, folder / lake::kept_path(runtime, file.location), runtime.cancellation);
  }
}

fs::path listed_path(const std::string& name) {
  const fs::path path = fs::path(name).lexically_normal();
  if (path.is_absolute() || *path.begin() == "..")
    throw Error(errors::storage, "The backup names a file outside itself.");
  return path;
}

}  // namespace

void back_up(Runtime& runtime, const std::string& folder, const std::string& password) try {
  if (!catalog::is_administrator(runtime.catalog, runtime.context.actor))
    throw Error(262, "Only an administrator may back up the warehouse.");
  if (lake::is_below(fs::weakly_canonical(folder).native() + '/',
                     fs::canonical(runtime.warehouse.folder()).native()))
    throw Error(errors::storage, "A backup cannot lie inside the warehouse's folder.");
  NewFolder backup(folder);
  Json manifest{{"format", Warehouse::format_version}};
  runtime.transaction.statement([&] {
    const std::vector<const Entry*> entries = stored_entries(runtime.catalog);
    manifest["keys"] = sealed_keys(runtime, entries, password);
    copy_tables(runtime, entries, backup.path);
    copy_lake(runtime, entries, backup.path);
  });
  runtime.warehouse.requests().copy_to(backup.path);
  PackageHistory::copy(runtime.warehouse.folder(), backup.path);
  agent::History::copy(runtime.warehouse.folder(), backup.path);
  SqliteFile::copy(fs::path(runtime.warehouse.folder()) / task_history_file,
                   backup.path / task_history_file);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(backup.path)) {
    if (entry.is_regular_file())
      manifest["files"][entry.path().lexically_relative(backup.path)] =
          pass_through(local_file(entry), {}, runtime.cancellation);
  }
  backup.keep(manifest_file, manifest.dump(1));
} catch (const fs::filesystem_error& error) {
  throw Error(errors::storage, "Cannot back up to '{}': {}.", error.path1().native(),
              error.code().message());
}

void restore(const std::string& backup, const std::string& folder,
             const std::string& password) try {
  if (!fs::exists(fs::path(backup) / manifest_file))
    throw Error(errors::storage, "'{}' is no backup, or one that was cut short: it has no {} file.",
                backup, manifest_file);
  const Json manifest = Json::parse(files::read_text_file(fs::path(backup) / manifest_file));
  const int format = manifest.at("format");
  if (format > Warehouse::format_version)
    throw Error(errors::storage, "The backup has format {}, which needs a newer Kontor.", format);
  NewFolder warehouse(folder);
  for (const auto& [name, key] : manifest.at("keys").items()) {
    const std::optional<std::string> bytes =
        security::unseal(key.at(1).get<std::string>(),
                         security::key_from_password(password, key.at(0).get<std::string>()));
    if (!bytes)
      throw Error(15313,
                  "The backup's master keys are sealed under a password. Give that one in "
                  "KONTOR_BACKUP_PASSWORD.");
    write_private_file(warehouse.path / listed_path(name), *bytes);
  }
  for (const auto& [name, sum] : manifest.at("files").items()) {
    if (pass_through(local_file(backup / listed_path(name)), warehouse.path / listed_path(name),
                     Cancellation()) != sum.get<std::string>())
      throw Error(errors::storage, "The backup's file '{}' is damaged. Nothing was restored.",
                  name);
  }
  warehouse.keep(Warehouse::format_file, formatted("{}\n", format));
} catch (const fs::filesystem_error& error) {
  throw Error(errors::storage, "Cannot restore '{}': {}.", error.path1().native(),
              error.code().message());
} catch (const Json::exception& error) {
  throw Error(errors::storage, "The backup's file '{}' is damaged: {}", manifest_file,
              error.what());
}

}  // namespace kontor::session
