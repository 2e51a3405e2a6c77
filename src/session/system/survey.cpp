#include "session/system/survey.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "bind/expressions.h"
#include "bind/tables.h"
#include "catalog/description.h"
#include "plan/meaning.h"
#include "types/display.h"

namespace kontor::session::system {
namespace {

// A modulus of the row's number would follow any period in the data.
std::uint64_t scrambled(std::uint64_t number) {
  number = (number + 1) * 0x9E3779B97F4A7C15U;
  number = (number ^ (number >> 30U)) * 0xBF58476D1CE4E5B9U;
  return (number ^ (number >> 27U)) * 0x94D049BB133111EBU;
}

plan::Expr stored_size(const plan::Expr& value) {
  const Type type = value->type;
  Kernel kernel = rowwise([type](std::string_view text) {
    const bool in_bytes = type.is_binary() || (!type.is_unicode() && type.collation.is_utf8());
    return in_bytes ? text.size() : utf16_length(text) * (type.is_unicode() ? 2 : 1);
  });
  return plan::meant_call({"stored size", std::move(kernel)}, {"stored-size"}, bigint_type,
                          {value});
}

}  // namespace

Survey::Survey(Runtime& runtime, const catalog::Entry& table, std::string_view filter)
    : runtime_(runtime), table_(table.as<catalog::Table>()), binder_(runtime.context) {
  if (table_.is_elsewhere()) {
    rows_ = bind::scan_table(binder_, table);
  } else {
    const plan::Scan scan = bind::scan_of(binder_, plan::storage_of(table.id, table_));
    rows_ = bind::with_table_columns(binder_, table, plan::relation(scan), scan.columns);
    row_id_ = scan.row_id;
  }
  if (filter.empty()) return;
  rows_.relation =
      plan::filtered(rows_.relation, bind::bind_stored(binder_, table, rows_.fields, filter));
}

void Survey::sample(double share) {
  if (!row_id_) {
    row_id_ = binder_.column(bigint_type, false);
    rows_.relation =
        plan::relation(plan::Window{rows_.relation, {{{*row_id_, plan::Function::row_number}}}});
  }
  constexpr unsigned bits = 52;
  const auto limit = static_cast<std::uint64_t>(std::ldexp(share, bits));
  Kernel kernel =
      rowwise([limit](std::uint64_t row) { return scrambled(row) >> (64 - bits) < limit; });
  rows_.relation = plan::filtered(
      rows_.relation, plan::meant_call({formatted("sample {}", limit), std::move(kernel)},
                                       {"sample", {limit}}, bit_type, {plan::reference(*row_id_)}));
}

plan::Expr Survey::value(int column) const {
  const auto index = &table_.column(column) - table_.columns.data();
  return plan::reference(rows_.fields.at(static_cast<std::size_t>(index)).column);
}

std::int64_t Survey::count() { return aggregate(plan::Function::count, {}).integer(); }

Value Survey::aggregate(plan::Function function, std::vector<plan::Expr> arguments) {
  const plan::Column result =
      binder_.column(function == plan::Function::count ? bigint_type : arguments.at(0)->type);
  const plan::Aggregate node{rows_.relation, {}, {{result, function, std::move(arguments)}}};
  return runtime_.rows({plan::relation(node), {result}}).at(0).at(0);
}

void Survey::for_each_group(std::span<const int> columns, bool sorted,
                            const std::function<void(Group)>& visit) {
  plan::Aggregate groups{rows_.relation};
  for (const int column : columns) {
    const plan::Expr read = value(column);
    groups.keys.push_back({binder_.column(read->type), read, plan::key(read, KeyUse::equality)});
  }
  const plan::Column last = groups.keys.back().column;
  plan::Query query{{}, {last, binder_.column(bigint_type)}};
  groups.calls.push_back({query.columns[1], plan::Function::count});
  const bool varies = last.type.layout() == Layout::text;
  if (varies) {
    query.columns.push_back(binder_.column(bigint_type));
    groups.calls.push_back(
        {query.columns[2], plan::Function::sum, {stored_size(groups.keys.back().value)}});
  }
  query.relation = plan::relation(std::move(groups));
  if (sorted) {
    query.relation = plan::relation(
        plan::Sort{query.relation, {{plan::key(plan::reference(last), KeyUse::order)}}});
  }
  const int size = catalog::describe({.type = last.type}).max_length;
  runtime_.engine->query(query, runtime_.execution(),
                         [&](std::span<const Vector> batch, std::size_t count) {
                           for (std::size_t row = 0; row < count; ++row) {
                             Group group{batch[0].value(row), batch[1].integer(row), 0};
                             if (!group.value.is_null()) {
                               group.bytes = varies ? batch[2].integer(row) : group.rows * size;
                             }
                             visit(std::move(group));
                           }
                         });
}

catalog::PartitionFunction partitioning_of(const catalog::Catalog& catalog,
                                           const catalog::Table& table) {
  if (!table.partitioning) return {};
  const catalog::Partitioning& own = *table.partitioning;
  if (own.scheme == 0) return {table.column(own.column).type, own.range_right, own.boundaries};
  return catalog.at(catalog.at(own.scheme).as<catalog::PartitionScheme>().function)
      .as<catalog::PartitionFunction>();
}

std::vector<std::int64_t> rows_by_partition(Runtime& runtime, const catalog::Entry& table,
                                            std::string_view filter) {
  const auto& body = table.as<catalog::Table>();
  const catalog::PartitionFunction function = partitioning_of(runtime.catalog, body);
  Survey rows(runtime, table, filter);
  if (function.boundaries.empty()) return {rows.count()};

  const int column = body.partitioning->column;
  const Type& type = body.column(column).type;
  std::vector<Value> boundaries;
  boundaries.reserve(function.boundaries.size());
  for (const std::string& text : function.boundaries)
    boundaries.push_back(from_display(text, type));
  std::vector<std::int64_t> counts(boundaries.size() + 1);
  rows.for_each_group({&column, 1}, false, [&](const Survey::Group& group) {
    const auto lies_before = [&](const Value& boundary) {
      if (group.value.is_null()) return false;
      const std::weak_ordering order = compare(boundary, group.value, type);
      return order < 0 || (order == 0 && function.range_right);
    };
    const auto index = std::ranges::partition_point(boundaries, lies_before) - boundaries.begin();
    counts[static_cast<std::size_t>(index)] += group.rows;
  });
  return counts;
}

void settle_sizes(Runtime& runtime) {
  if (!runtime.transaction.has_changes()) runtime.warehouse.engine().checkpoint();
}

}  // namespace kontor::session::system
