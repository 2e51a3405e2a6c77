#include "session/relocation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <filesystem>

#include <fcntl.h>

#include "catalog/records.h"
#include "files/boundary.h"
#include "session/new_folder.h"
#include "session/private_file.h"
#include "session/request_log.h"
#include "session/runtime.h"
#include "session/sharing/commons.h"

namespace kontor::session {
namespace {

namespace fs = std::filesystem;
using Report = std::function<void(const std::string&)>;

// The starts of the names in a warehouse's folder that are not simply copied.
constexpr std::array own_names{"cluster", "data.duckdb",     "in-use",
                               "spill",   "requests.sqlite", Warehouse::format_file};

// Of a table's rows, in any order.
struct Checksum {
  std::int64_t rows = 0;
  std::uint64_t sum = 0;

  bool operator==(const Checksum&) const = default;
};

Error mismatch(const std::string& name) {
  return {errors::storage, "The copy of '{}' differs from it. Nothing was moved.", name};
}

std::uint64_t hash_of(const Vector& column, std::size_t row) {
  const auto of_bytes = [](const auto& value) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&value), sizeof value});
  };
  if (column.is_null(row)) return 1;
  if (column.layout == Layout::text) return std::hash<std::string_view>()(column.text(row));
  if (column.layout != Layout::f32 && column.layout != Layout::f64)
    return of_bytes(column.exact(row));
  return std::isnan(column.real(row)) ? 2 : of_bytes(column.real(row));
}

Checksum checksum_of(engine::Connection& connection, const plan::Storage& storage,
                     const Cancellation& cancellation) {
  Checksum checksum;
  engine::read_table(connection, storage, cancellation,
                     [&](std::span<const Vector> columns, std::size_t rows) {
                       for (std::size_t row = 0; row < rows; ++row, ++checksum.rows) {
                         std::uint64_t hash = 0;
                         for (const Vector& column : columns)
                           hash = std::rotl((hash ^ hash_of(column, row)) * 0x9e3779b97f4a7c15, 29);
                         checksum.sum += hash;
                       }
                     });
  return checksum;
}

// As the engine's own queries find it, which on a cluster is up to the workers.
std::int64_t count_of(engine::Connection& connection, const plan::Storage& storage,
                      const Cancellation& cancellation) {
  const plan::Column row_id{plan::ColumnId{2}, bigint_type};
  plan::Scan scan{storage, {}, row_id};
  for (const plan::StoredColumn& column : storage.columns)
    scan.columns.push_back({plan::ColumnId{column.id + 2}, column.type});
  const plan::Column count{plan::ColumnId{1}, bigint_type};
  const plan::Rel counted =
      plan::relation(plan::Aggregate{plan::relation(std::move(scan)),
                                     {},
                                     {{count, plan::Function::count, {plan::reference(row_id)}}}});
  files::LoadProgress progress;
  return connection.rows({counted, {count}}, {{}, progress, cancellation}).at(0).at(0).integer();
}

void copy_tables(Warehouse& source, engine::Engine& target, const Cancellation& cancellation,
                 const Report& report) {
  const catalog::Catalog catalog =
      source.commons().catalog.read([](const catalog::Catalog& committed) { return committed; });
  const std::unique_ptr<engine::Connection> from = source.engine().connect();
  const std::unique_ptr<engine::Connection> to = target.connect();
  for (const std::string& record : from->records()) {
    const catalog::Entry entry = catalog::from_record(record);
    if (!has_engine_storage(entry)) continue;
    const auto& table = entry.as<catalog::Table>();
    const plan::Storage storage = plan::storage_of(entry.id, table);
    const std::string name = catalog.qualified_name(entry);
    to->create(storage);
    engine::copy_table(*from, *to, storage, cancellation);
    const Checksum checksum = checksum_of(*from, storage, cancellation);
    if (checksum != checksum_of(*to, storage, cancellation) ||
        checksum.rows != count_of(*to, storage, cancellation))
      throw mismatch(name);
    if (!table.lake) {
      report(formatted("{}: {} rows, checksum {:016x}", name, checksum.rows, checksum.sum));
    } else if (!table.lake->in_warehouse) {
      report(formatted("{}: its files stay in '{}', where both warehouses now have them", name,
                       table.lake->location));
    }
  }
  to->begin();
  for (const std::string& record : from->records())
    to->put_record(catalog::from_record(record).id, record);
  for (const engine::Note& note : from->notes("")) to->put_note(note.key, note.text);
  to->commit();
}

// Lake tables, keys, certificates and histories.
void copy_files(const fs::path& from, const fs::path& to, const Cancellation& cancellation) {
  if (fs::is_directory(from)) {
    fs::create_directories(to);
    for (const fs::directory_entry& entry : fs::directory_iterator(from))
      copy_files(entry, to / entry.path().filename(), cancellation);
    OpenFile(to, O_RDONLY).flush();
  } else if (fs::is_regular_file(from)) {
    const std::string checksum = pass_through(local_file(from), to, cancellation);
    if (checksum != pass_through(local_file(to), {}, cancellation)) throw mismatch(from.native());
  }
}

void make(const std::string& folder, const std::optional<engine::Cluster>& cluster,
          const engine::Limits& limits, const Cancellation& cancellation,
          const std::function<void(engine::Engine&)>& fill) try {
  NewFolder made(folder);
  try {
    if (cluster) engine::join_cluster(folder, *cluster, cancellation);
    {
      const std::unique_ptr<engine::Engine> engine =
          (cluster ? engine::open_cluster : engine::open_embedded)(folder, limits);
      engine->connect()->records();
      fill(*engine);
      engine->checkpoint();
    }
    made.keep(Warehouse::format_file, formatted("{}\n", cluster ? Warehouse::cluster_format_version
                                                                : Warehouse::format_version));
  } catch (...) {
    engine::empty_new_storage(folder);
    throw;
  }
} catch (const fs::filesystem_error& error) {
  throw Error(errors::storage, "Cannot use '{}': {}.", error.path1().native(),
              error.code().message());
}

}  // namespace

void make_warehouse(const std::string& folder, const std::optional<engine::Cluster>& cluster,
                    const Cancellation& cancellation) {
  if (std::error_code unknown; fs::exists(fs::path(folder) / Warehouse::format_file, unknown))
    throw Error(errors::storage,
                "There is a warehouse in '{}' already. kontor move copies one to another engine.",
                folder);
  make(folder, cluster, {}, cancellation, [](engine::Engine& /*engine*/) {});
}

void copy_warehouse(Warehouse& source, const std::string& folder,
                    const std::optional<engine::Cluster>& cluster, const engine::Limits& limits,
                    const Cancellation& cancellation, const Report& report) {
  for (const std::string& place : {folder, cluster ? cluster->storage : ""}) {
    if (!place.empty() && files::is_barred({.outside = source.folder()}, fs::absolute(place)))
      throw Error(errors::storage, "'{}' lies inside the warehouse or its storage.", place);
  }
  make(folder, cluster, limits, cancellation, [&](engine::Engine& target) {
    copy_tables(source, target, cancellation, report);
    source.requests().copy_to(folder);
    for (const fs::directory_entry& entry : fs::directory_iterator(source.folder())) {
      const std::string name = entry.path().filename();
      if (std::ranges::none_of(own_names, [&](const char* own) { return name.starts_with(own); }))
        copy_files(entry, fs::path(folder) / name, cancellation);
    }
  });
}

}  // namespace kontor::session
