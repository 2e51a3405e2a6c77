#include "session/lineage/definitions.h"

#include <algorithm>

#include "bind/tables.h"
#include "catalog/built_in.h"
#include "catalog/description.h"
#include "session/lineage/state.h"

namespace kontor::session::lineage {
namespace {

class Surveying {
 public:
  explicit Surveying(State& state) : state_(state) { state_.is_surveying = true; }
  Surveying(const Surveying&) = delete;
  Surveying& operator=(const Surveying&) = delete;
  ~Surveying() { state_.is_surveying = false; }

 private:
  State& state_;
};

bool is_computed(const catalog::Column& column) { return !column.computed.empty(); }

plan::Lineage computed_columns(bind::Binder& binder, const catalog::Entry& table) {
  std::vector<catalog::Column> stored = table.as<catalog::Table>().columns;
  std::erase_if(stored, is_computed);
  plan::Values none;
  for (const catalog::Column& column : stored) none.columns.push_back(binder.column(column.type));
  const plan::Rel rows = plan::standing_for({plan::relation(none), none.columns}, table.id, stored);
  return plan::lineage_of(bind::with_table_columns(binder, table, rows, none.columns).query());
}

plan::Lineage behind(bind::Binder& binder, const catalog::Entry& object) {
  const catalog::FormerName name = name_of(binder.catalog(), object);
  return plan::lineage_inside(
      bind::bind_named_table(binder, {}, {{{name.database, name.schema, name.name}}}).query());
}

}  // namespace

Feeds defined_feeds(Runtime& runtime, const catalog::Entry& object) {
  const auto* table = object.get<catalog::Table>();
  const bool is_mapped = table == nullptr || (table->foreign && table->foreign->server == 0);
  if (!is_mapped && std::ranges::none_of(table->columns, is_computed)) return {};
  bind::Context context = runtime.context;
  context.actor = {
      catalog::built_in_principal(runtime.catalog, catalog::server, catalog::administrator).id};
  context.settings.rules.language = Language::tsql;
  bind::Binder binder(context);
  std::vector<const catalog::Column*> columns;
  for (const catalog::Column& column : catalog::columns_of(object)) columns.push_back(&column);
  const Surveying surveying(*runtime.lineage);
  try {
    return feeds_of(runtime.catalog,
                    is_mapped ? behind(binder, object) : computed_columns(binder, object), object,
                    columns);
  } catch (const Error& error) {
    if (error.number == errors::cancelled) throw;
    return {};
  }
}

}  // namespace kontor::session::lineage
