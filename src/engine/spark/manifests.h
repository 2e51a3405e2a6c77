// Which files each table has, as one connection sees it. A lasting table's manifest is a note of
// the embedded engine, so it commits, rolls back and is isolated with the catalog.
//
// Each table also has a twin in the embedded engine, which stands for it while it has no files. A
// lasting table's twin is empty. A temporary one's keeps rows that came from Kontor's own process,
// such as a script's VALUES, until the cluster writes to the table.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/spark/storage.h"

namespace kontor::engine::spark {

struct Manifest {
  // Of the files, as schema_of() gives it.
  std::string schema;
  // The columns by whose hash rows are gathered in files.
  std::vector<std::string> keys;
  // Above every row id that was ever given out.
  std::int64_t next_id = 0;
  DataFiles files;
};

// Their keys start with this.
inline constexpr std::string_view manifest_notes = "cluster files/";

class Manifests {
 public:
  Manifests(Connection& embedded, SharedStorage& storage);
  Manifests(const Manifests&) = delete;
  Manifests& operator=(const Manifests&) = delete;
  ~Manifests();

  // Nothing for a lake table's listing, which only the embedded engine has.
  std::optional<Manifest> find(catalog::ObjectId id) const;
  // Of all lasting tables.
  DataFiles all_files() const;

  // The rest is for a transaction, which begin() must see before the embedded engine does.
  void begin();
  // Files that are new to the manifest must lie in a work folder.
  void put(catalog::ObjectId id, Manifest manifest);
  void erase(catalog::ObjectId id);
  void rename(catalog::ObjectId from, catalog::ObjectId to);

  enum class Outcome : std::uint8_t { committed, undone, unknown };
  void end(Outcome outcome);

 private:
  using Temporaries = std::map<catalog::ObjectId, std::shared_ptr<const Manifest>>;

  Manifest parsed(const std::string& note) const;
  void store(catalog::ObjectId id, const Manifest* manifest);
  void give_up(const std::string& path);

  Connection& embedded_;
  SharedStorage& storage_;
  Temporaries temporaries_;
  // The rest is of the open transaction.
  std::optional<SharedStorage::Hold> hold_;
  Temporaries temporaries_before_;
  std::set<std::string> made_;
  std::vector<std::string> dropped_;
};

}  // namespace kontor::engine::spark
