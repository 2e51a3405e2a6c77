#include "session/ddl/row_moves.h"

#include <optional>

#include "base/text.h"
#include "bind/operators.h"
#include "session/ddl/dependencies.h"
#include "session/ddl/partitions.h"
#include "session/ddl/statements.h"
#include "session/lake/partitions.h"
#include "session/lineage/recording.h"
#include "session/writes.h"

namespace kontor::session::ddl {
namespace {

using catalog::Column;
using catalog::Table;

const Column& partitioning_column(const Entry& table) {
  return table.as<Table>().column(table.as<Table>().partitioning->column);
}

// One side of a SWITCH: a partition, or all of a table that has none.
class Side {
 public:
  Side(Runtime& runtime, bind::Binder& binder, const Entry& entry,
       const syntax::ExpressionPtr& number)
      : table(entry), rows(binder, entry), runtime_(runtime) {
    if (!table.as<Table>().partitioning) return;
    if (!number) {
      throw Error(4911,
                  "Cannot specify a partitioned table without partition number in ALTER TABLE "
                  "SWITCH statement. The table '{}' is partitioned.",
                  table.name);
    }
    partition_ = partition_number(runtime, table, *number, 4950);
  }

  // Whether a row of `candidates`, which has this table's columns, belongs here. Null if all do.
  plan::Expr holds(const TableRows& candidates) const {
    if (partition_ == 0) return nullptr;
    return in_partitions(runtime_, table, candidates.value_of(partitioning_column(table)),
                         partition_, partition_);
  }
  plan::Query contents() const { return rows.where(holds(rows)); }

  const Entry& table;
  TableRows rows;

 private:
  Runtime& runtime_;
  std::size_t partition_ = 0;
};

void remove_rows(Runtime& runtime, const Entry& table, const TableRows& rows,
                 const plan::Expr& condition) {
  if (!condition) {
    runtime.replace_storage(table, std::nullopt);
    return;
  }
  runtime.write(
      plan::Delete{rows.scan.storage, {rows.where(condition).relation, {*rows.scan.row_id}}});
}

void require_same_columns(const Entry& source, const Entry& target) {
  const std::vector<Column>& from = source.as<Table>().columns;
  const std::vector<Column>& to = target.as<Table>().columns;
  if (from.size() != to.size()) {
    throw Error(4943,
                "ALTER TABLE SWITCH statement failed because table '{}' has {} columns and table "
                "'{}' has {} columns.",
                source.name, from.size(), target.name, to.size());
  }
  for (std::size_t i = 0; i < from.size(); ++i) {
    const auto differs = [&](bool different, int number, std::string_view what) {
      if (!different) return;
      throw Error(number,
                  "ALTER TABLE SWITCH statement failed because column '{}' of table '{}' differs "
                  "in its {} from column '{}' of table '{}'.",
                  from[i].name, source.name, what, to[i].name, target.name);
    };
    differs(!same_name(from[i].name, to[i].name), 4942, "name");
    differs(from[i].type.collation != to[i].type.collation, 4945, "collation");
    differs(from[i].type != to[i].type, 4944, "data type");
    differs(from[i].computed.empty() != to[i].computed.empty(), 4965, "being computed");
    differs(from[i].nullable != to[i].nullable, 4985, "nullability");
  }
}

void refuse_if_referenced(const Runtime& runtime, const Entry& table) {
  for (const Entry* reference : runtime.catalog.references_to(table.id)) {
    if (!reference->as<catalog::Constraint>().enforced) continue;
    throw Error(4967,
                "ALTER TABLE SWITCH statement failed because table '{}' is referenced by the "
                "foreign key '{}'.",
                table.name, reference->name);
  }
}

void verify_all_rules(Runtime& runtime, const Entry& table) {
  for (const Entry* entry : runtime.catalog.attachments<catalog::Constraint>(table.id)) {
    const auto& rule = entry->as<catalog::Constraint>();
    const bool about_values = rule.kind == catalog::ConstraintKind::check ||
                              rule.kind == catalog::ConstraintKind::foreign_key;
    if (about_values && rule.enforced && rule.trusted) verify(runtime, *entry);
  }
  for (const Entry* entry : runtime.catalog.children<catalog::Index>(table.id)) {
    const auto& index = entry->as<catalog::Index>();
    if (index.unique && !index.disabled) verify(runtime, *entry);
  }
}

void truncate_partitions(Runtime& runtime, const Entry& table, const syntax::Option& list) {
  if (!table.as<Table>().partitioning) {
    throw Error(7729, "Cannot specify partitions, as the table '{}' is not partitioned.",
                table.name);
  }
  bind::Binder binder(runtime.context);
  const TableRows rows(binder, table);
  std::vector<plan::Expr> ranges{plan::truth(false)};
  for (const syntax::Option& range : list.options) {
    const bool single = range.word.empty() && range.options.empty();
    if (!range.value || !range.name.empty() ||
        !(single || (range.word == "TO" && range.options.size() == 1 && range.options[0].value))) {
      throw Error(errors::syntax, "Incorrect syntax in PARTITIONS. Expected n or n TO m.")
          .at(range.position);
    }
    const std::size_t first = partition_number(runtime, table, *range.value, 7722);
    const std::size_t last =
        single ? first : partition_number(runtime, table, *range.options[0].value, 7722);
    if (last < first) throw Error(7728, "Invalid partition range: {} TO {}.", first, last);
    ranges.push_back(
        in_partitions(runtime, table, rows.value_of(partitioning_column(table)), first, last));
  }
  remove_rows(runtime, table, rows, plan::condition(plan::Op::any, std::move(ranges)));
}

}  // namespace

// SQL Server proves from constraints that the rows fit their new place. Looking at the rows accepts
// whatever that proof does.
void switch_partition(Runtime& runtime, const Entry& source, const syntax::SwitchPartition& action,
                      const syntax::Options& options) {
  OptionReader reader(options, "ALTER TABLE SWITCH");
  const bool truncate_target = reader.toggle("TRUNCATE_TARGET").value_or(false);
  reader.accept({"WAIT_AT_LOW_PRIORITY"});
  reader.finish();
  const Entry& target = table_to_alter(runtime, action.target, 1088);
  if (source.id == target.id) {
    throw Error(4955, "ALTER TABLE SWITCH statement failed. The source and target are the same.");
  }
  if (source.as<Table>().history_table != 0 || versioned_by(runtime.catalog, target) != nullptr) {
    throw Error(13546,
                "Rows cannot be switched out of a system-versioned table or into a history.");
  }
  require_same_columns(source, target);
  refuse_if_referenced(runtime, source);
  if (truncate_target) refuse_if_referenced(runtime, target);

  bind::Binder binder(runtime.context);
  const Side from(runtime, binder, source, action.source_partition);
  const Side to(runtime, binder, target, action.target_partition);
  if (!truncate_target && has_rows(runtime, to.contents())) {
    throw Error(target.as<Table>().partitioning ? 4904 : 4905,
                "ALTER TABLE SWITCH statement failed. The target in table '{}' must be empty.",
                runtime.catalog.qualified_name(target));
  }
  const plan::Query moved = from.contents();
  if (const plan::Expr fits = to.holds(from.rows);
      fits &&
      has_rows(runtime, {plan::filtered(moved.relation, bind::negation(fits)), moved.columns})) {
    throw Error(4972,
                "ALTER TABLE SWITCH statement failed. Table '{}' has values that are outside the "
                "range of the target partition of table '{}'.",
                source.name, target.name);
  }
  if (truncate_target) remove_rows(runtime, target, to.rows, to.holds(to.rows));
  std::vector<catalog::Column> stored = source.as<Table>().columns;
  std::erase_if(stored, [](const catalog::Column& column) { return !column.computed.empty(); });
  runtime.write(plan::Insert{to.rows.scan.storage,
                             {plan::standing_for(moved, source.id, stored), moved.columns}});
  remove_rows(runtime, source, from.rows, from.holds(from.rows));
  verify_all_rules(runtime, target);
}

void run(Runtime& runtime, const syntax::Truncate& statement) {
  if (const Entry& any = any_table_to_alter(runtime, statement.table, 4701);
      any.as<Table>().lake && statement.options.empty())
    return lake::truncate(runtime, any, {});
  const Entry& table = table_to_alter(runtime, statement.table, 4701);
  OptionReader reader(statement.options, "TRUNCATE TABLE");
  const syntax::Option* partitions = reader.take("PARTITIONS");
  reader.finish();
  if (outside_reference_to(runtime.catalog, table) != nullptr) {
    throw Error(4712,
                "Cannot truncate table '{}' because it is being referenced by a FOREIGN KEY "
                "constraint.",
                statement.table.dotted());
  }
  if (table.as<Table>().history_table != 0 || versioned_by(runtime.catalog, table) != nullptr) {
    throw Error(13545, "Table '{}' cannot be truncated while SYSTEM_VERSIONING is ON.",
                statement.table.dotted());
  }
  if (partitions != nullptr) return truncate_partitions(runtime, table, *partitions);
  lineage::note_emptied(runtime, table);
  runtime.replace_storage(table, std::nullopt);
  if (table.as<Table>().identity() != nullptr) {
    set_counter(runtime, table.id, {}, catalog::Lifetime::transactional);
  }
}

}  // namespace kontor::session::ddl
