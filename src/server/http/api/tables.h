// The tables and views that a visitor sees, as several families of endpoints name them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/description.h"
#include "jobs/project/project.h"
#include "server/http/call.h"
#include "session/runtime.h"

namespace kontor::server::http {

using Entries = std::vector<const catalog::Entry*>;

bool sees(const session::Runtime& runtime, const catalog::Entry& entry);
bool may(const session::Runtime& runtime, std::string_view permission, catalog::ObjectId securable,
         int column = 0);

// Those that the actor can enter, without tempdb.
Entries open_databases(const session::Runtime& runtime);
// Throws as USE does. An empty name is the session's database.
const catalog::Entry& database_named(const session::Runtime& runtime, std::string_view name);

// The API's Kind. Empty for what is no table or view.
std::string_view kind_of(const catalog::Entry& entry);
// Null unless it is a table or a view that the actor sees, in a database that it can enter.
const catalog::Entry* find_table(const session::Runtime& runtime, std::string_view database,
                                 std::string_view schema, std::string_view name);
// The same, but throws.
const catalog::Entry& table_with_id(const session::Runtime& runtime, std::int64_t id);

// Those that the visitor's projects declare, and then the usual ones.
class Layers {
 public:
  explicit Layers(const Call& call);

  std::string of(const catalog::Catalog& catalog, const catalog::Entry& table) const;
  std::vector<std::string> names() const;

 private:
  std::vector<jobs::Layer> layers_;
};

// The API's Summary.
Json summary(const catalog::Catalog& catalog, const catalog::Entry& table, const Layers& layers);

}  // namespace kontor::server::http
