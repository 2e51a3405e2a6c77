#include "packages/flow/supplied_rows.h"

#include <algorithm>

#include "base/text.h"
#include "plan/lineage.h"
#include "session/writes.h"
#include "syntax/tsql/parser.h"

namespace kontor::packages::flow {

SuppliedRows::SuppliedRows(Run& run, const Flow& flow, std::span<const plan::Expr> values)
    : run_(run) {
  std::vector<Type> types;
  for (const plan::Expr& value : values) {
    table_.columns.push_back(
        {static_cast<int>(types.size()) + 1, formatted("?{}", types.size()), value->type});
    types.push_back(value->type);
  }
  const plan::Query rows = run.query(flow, values);
  table_.storage = plan::filled_from(run.new_storage(types), rows);
  run.runtime.write(plan::Insert{table_.storage, rows});
}

void SuppliedRows::change(const std::string& sql) const {
  const auto statements = syntax::tsql::parse_batch(sql);
  run_.runtime.context.supplied = {table_};
  session::run(run_.runtime, std::get<syntax::Modification>(statements.at(0).node));
  run_.runtime.context.supplied.clear();
}

bool has_triggers(const catalog::Catalog& catalog, const catalog::Entry& table) {
  return std::ranges::any_of(catalog.attachments(table.id), [](const catalog::Entry* entry) {
    return entry->is(catalog::ModuleKind::trigger) && !entry->as<catalog::Module>().disabled;
  });
}

}  // namespace kontor::packages::flow
