#include "engine/spark/sql/statements.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "engine/spark/sql/calls.h"
#include "engine/spark/sql/scans.h"
#include "engine/spark/sql/shapes.h"
#include "plan/columns.h"
#include "plan/meaning.h"

namespace kontor::engine::spark {
namespace {

using plan::Column;
using plan::Expr;
using plan::Rel;

// More constant rows than this are sent as data.
constexpr std::size_t most_listed_rows = 200;
// Spark keeps the rows of a LIMIT in the memory of each task.
constexpr std::int64_t most_top_rows = 1'000'000;
// Spark's parser cannot be cancelled, and its memory grows with the text.
constexpr std::ptrdiff_t most_parentheses = 40'000;
// Kontor's own limit, MAXRECURSION, is a part of the plan.
constexpr int most_rounds = 1'000'000;

class StatementWriter {
 public:
  StatementWriter(const plan::Query& root, Site& site, RowOrder order)
      : site_(site),
        lake_files_(site.lake_files(root.relation)),
        keeps_order_(order == RowOrder::kept),
        has_places_(keeps_order_ || follows_input_order(root.relation)),
        guarded_(guarded_columns(root.relation)) {
    plan::collect_references(root.relation, used_);
    for (const Column& column : root.columns) used_.insert(column.id);
  }

  std::string statement(const plan::Query& query) {
    Select select = write(query.relation).open();
    select.list = listed(query.columns, "o");
    if (select.is_stated || keeps_order_) select.tail = order_clause(select.order);
    count_afterwards();
    return select.text();
  }

 private:
  bool is_used(plan::ColumnId id) const { return used_.contains(id); }

  static std::string listed(std::span<const Column> columns, std::string_view prefix) {
    std::vector<std::string> list;
    for (const Column& column : columns) {
      list.push_back(formatted("{} AS {}{}", column_name(column.id), prefix, list.size()));
    }
    return list.empty() ? formatted("1 AS {}0", prefix) : join(list, ", ");
  }

  Sql new_name() { return formatted("k{}", ++last_name_); }
  Projection projection(Select input) { return {std::move(input), expressions_, last_name_}; }

  Select write(const Rel& relation) {
    try {
      return std::visit([&](const auto& node) { return write(node); }, relation->node);
    } catch (const Error& error) {
      if (error.number != errors::unsupported || !is_local(relation)) throw;
    }
    return computed_here(relation);
  }

  // The embedded engine has every kernel.
  Select computed_here(const Rel& relation) {
    std::vector<Column> columns = plan::typed_columns_of(relation);
    std::erase_if(columns, [&](const Column& column) { return !is_used(column.id); });
    const Column one{plan::ColumnId{--last_own_column_}, bit_type};
    columns.push_back(one);
    const plan::Query query{plan::computed(relation, {{one, plan::truth(true)}}), columns};
    return sent(columns, site_.is_rehearsal() ? std::vector<Row>()
                                              : site_.local().rows(query, site_.execution()));
  }

  Select sent(std::span<const Column> columns, std::span<const Row> rows) {
    std::vector<Type> types;
    types.reserve(columns.size());
    for (const Column& column : columns) types.push_back(column.type);
    Select select = renamed(site_.sent(types, rows), "c", columns, {{"row_id"}});
    select.is_stated = true;
    return select;
  }

  // The source has the columns under their indexes, and those of its order.
  Select renamed(const std::string& source, std::string_view prefix,
                 std::span<const Column> columns, std::vector<Ordering> order) {
    std::vector<std::string> list;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!is_used(columns[i].id)) continue;
      list.push_back(formatted("{}{} AS {}", prefix, i, column_name(columns[i].id)));
    }
    return selected(source, std::move(list), std::move(order));
  }

  Select selected(const std::string& source, std::vector<std::string> list,
                  std::vector<Ordering> order) {
    for (Ordering& key : order) {
      const Sql name = new_name();
      list.push_back(std::exchange(key.column, name) + " AS " + name);
    }
    if (list.empty()) list.push_back("1 AS " + new_name());
    return {formatted("(SELECT {} FROM {})", join(list, ", "), source), std::move(order)};
  }

  std::vector<Ordering> places(int count = scan_places) const {
    std::vector<Ordering> order;
    for (int i = 0; has_places_ && i < count; ++i) order.push_back({formatted("at{}", i)});
    return order;
  }

  Select write(const plan::Scan& scan) {
    std::vector<std::string> list;
    if (scan.row_id && is_used(scan.row_id->id)) {
      list.push_back("row_id AS " + column_name(scan.row_id->id));
    }
    for (std::size_t i = 0; i < scan.columns.size(); ++i) {
      if (!is_used(scan.columns[i].id)) continue;
      list.push_back(
          formatted("c{} AS {}", scan.storage.columns[i].id, column_name(scan.columns[i].id)));
    }
    return selected(site_.stored(scan.storage), std::move(list),
                    has_places_ ? std::vector<Ordering>{{"row_id"}} : std::vector<Ordering>());
  }

  Select write(const plan::FileScan& scan) {
    // A subquery may be written twice, and its rejected rows count once.
    auto known = scanned_.find(&scan);
    if (known == scanned_.end())
      known = scanned_.emplace(&scan, scanned_files(scan, has_places_, site_)).first;
    return renamed(known->second, "c", scan.columns, places());
  }

  Select write(const plan::LakeScan& scan) {
    std::vector<std::size_t> wanted;
    for (std::size_t i = 0; i < scan.columns.size(); ++i) {
      if (is_used(scan.columns[i].id)) wanted.push_back(i);
    }
    const auto chosen = lake_files_.find(&scan);
    const std::string files = scanned_lake(
        scan, chosen != lake_files_.end() ? *chosen->second : files::lake::Partitions(), wanted,
        has_places_, site_);
    return renamed(files, "c", scan.columns, places());
  }

  // A struct for each row, with its number last.
  Sql structs(const plan::Values& values) {
    std::vector<Sql> rows;
    for (const std::vector<Expr>& row : values.rows) {
      Sql members;
      for (std::size_t i = 0; i < row.size(); ++i) {
        members += formatted("'c{}', {}, ", i, expressions_.write(row[i]));
      }
      rows.push_back(formatted("named_struct({}'row_id', {}L)", members, rows.size()));
    }
    return formatted("array({})", join(rows, ", "));
  }

  // Each row of the input with each of the values, which may read its columns.
  Select with_values(Select input, const plan::Values& values) {
    Projection source = projection(std::move(input));
    const Sql rows = source.new_column(structs(values));
    Select select = std::move(source).finish();
    std::string names;
    for (const Column& column : values.columns) names += column_name(column.id) + ", ";
    select.order.push_back({new_name()});
    select.add(formatted("inline({})", rows),
               formatted("({}{})", names, select.order.back().column));
    return select;
  }

  Select write(const plan::Values& values) {
    if (values.rows.empty() || values.rows.size() > most_listed_rows) {
      if (const auto rows = plan::constant_rows(values)) return sent(values.columns, *rows);
    }
    Select select{formatted("(SELECT 1 AS {})", new_name()), {}, true};
    if (values.rows.size() > 1) return with_values(std::move(select), values);
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      select.add(expressions_.write(values.rows[0][i]), column_name(values.columns[i].id));
    }
    return select;
  }

  Select write(const plan::Filter& filter) {
    Select select = write(filter.input).open();
    select.require(expressions_.condition(filter.condition));
    return select;
  }

  Select write(const plan::Compute& compute) {
    Select select = write(compute.input).open();
    for (const plan::Computed& computed : compute.columns) {
      const auto* call = computed.value->get<plan::KernelCall>();
      if (call != nullptr && call->meaning && call->meaning->count) {
        Select counting = select;
        counting.list = formatted("{} AS n, count_if({})", counts_.size(),
                                  expressions_.write(call->meaning->counted(computed.value)));
        counts_.emplace_back(counting.text(), call->meaning);
      }
      if (!is_used(computed.column.id)) continue;
      const Sql value = expressions_.write(computed.value);
      // Spark moves no condition past a value that it takes to differ from row to row.
      select.add(guarded_.contains(computed.column.id)
                     ? choose("monotonically_increasing_id() >= 0", value)
                     : value,
                 column_name(computed.column.id));
    }
    return select;
  }

  void count_afterwards() {
    if (counts_.empty()) return;
    site_.afterwards([&site = site_, counts = counts_] {
      std::vector<std::string> queries;
      queries.reserve(counts.size());
      for (const auto& [sql, meaning] : counts) queries.push_back(sql);
      site.query(join(queries, " UNION ALL "), std::array{int_type, bigint_type},
                 [&](std::span<const Vector> columns, std::size_t rows) {
                   for (std::size_t row = 0; row < rows; ++row) {
                     counts.at(columns[0].integer(row)).second->count(columns[1].integer(row));
                   }
                 });
    });
  }

  Select write(const plan::Join& join) {
    using enum plan::JoinKind;
    static constexpr std::array kinds{"INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"};
    Select first = write(join.left).bare();
    const bool is_lateral = join.lateral && !outer_columns(join.right).empty();
    const auto* values = join.right->get<plan::Values>();
    if (is_lateral && join.kind == inner && values != nullptr && !values->rows.empty()) {
      Select select = with_values(std::move(first), *values).nested();
      select.require(expressions_.condition(join.condition));
      return select;
    }
    if (is_lateral && join.kind >= semi) {
      const Expr found = plan::subquery(
          {plan::SubqueryKind::exists, plan::filtered(join.right, join.condition)}, bit_type);
      first.require((join.kind == anti ? "NOT " : "") + expressions_.write(found));
      return first;
    }
    Select second;
    if (is_lateral) {
      second.from = "LATERAL " + expressions_.correlated(join.right, [&] {
        second = write(join.right).nested();
        return second.from;
      });
    } else {
      second = write(join.right).bare();
    }
    // Spark takes more kinds of subquery in WHERE than in ON.
    const bool tests_later = join.kind == inner && has_subquery(join.condition);
    const Sql condition = expressions_.condition(join.condition);
    Select select{formatted(
        "{} {} JOIN {} ON {}", first.from, kinds.at(static_cast<int>(join.kind)),
        second.joined ? "(" + second.from + ")" : second.from, tests_later ? "true" : condition)};
    select.joined = true;
    if (tests_later) select.where = condition;
    if (has_places_) select.order = first.order;
    if (has_places_ && join.kind < semi) {
      select.order.insert(select.order.end(), second.order.begin(), second.order.end());
    }
    return select;
  }

  Select write(const plan::Aggregate& aggregate) {
    if (const Rel steps = from_exact_groups(aggregate, last_own_column_)) {
      plan::collect_references(steps, used_);
      return write(steps);
    }
    std::set<plan::ColumnId> used;
    for (const plan::GroupKey& key : aggregate.keys) {
      if (is_used(key.column.id)) used.insert(key.column.id);
    }
    return aggregated(aggregate, projection(write(aggregate.input)), used);
  }

  Select write(const plan::Window& window) {
    return with_windows(window, projection(write(window.input)));
  }

  Select write(const plan::Sort& sort) {
    Projection input = projection(write(sort.input));
    std::vector<Ordering> order = input.order(sort.keys);
    Select select = std::move(input).finish();
    if (keeps_order_) order.insert(order.end(), select.order.begin(), select.order.end());
    select.order = std::move(order);
    select.is_stated = true;
    return select;
  }

  Select write(const plan::Limit& limit) {
    Select select = write(limit.input).open();
    const std::string order = select.is_stated || keeps_order_ ? order_clause(select.order) : "";
    const std::int64_t most = order.empty() ? 1'000'000'000 : most_top_rows;
    if (limit.count && *limit.count <= most && limit.offset <= most) {
      select.tail = formatted("{} LIMIT {}", order, *limit.count);
      if (limit.offset > 0) select.tail += formatted(" OFFSET {}", limit.offset);
      return select;
    }
    if (!limit.count && limit.offset == 0) return select;
    const Sql place = new_name();
    select.add(formatted("row_number() OVER ({})", order.empty() ? "ORDER BY true" : order), place);
    select = select.nested();
    select.require(formatted("{} > {}", place, limit.offset));
    if (limit.count) select.require(formatted("{} - {}L <= {}", place, limit.offset, *limit.count));
    return select;
  }

  Select write(const plan::Repeat& repeat) {
    Projection input = projection(write(repeat.input));
    const Sql count = input.column(repeat.count);
    Select select = std::move(input).finish();
    const Sql index = column_name(repeat.index.id);
    select.add(filled("explode(IF(@0 > 0, sequence(0L, @0 - 1L), NULL))", {count}), index);
    select.order.push_back({index});
    return select;
  }

  // Its columns are u0, u1, ..., and then `extra`.
  static std::string branch(Select select, std::span<const Column> columns,
                            std::string_view extra) {
    select = std::move(select).open();
    select.list = listed(columns, "u") + std::string(extra);
    return select.text();
  }

  Select write(const plan::UnionAll& all) {
    std::vector<Select> inputs;
    std::size_t width = 0;
    for (const plan::Query& input : all.inputs) {
      Select& select = inputs.emplace_back(write(input.relation));
      // The keys of a Sort have types of their own, and its order is not promised here.
      std::erase_if(select.order,
                    [&](const Ordering& key) { return !has_places_ || !key.is_place; });
      width = std::max(width, select.order.size());
    }
    std::vector<std::string> branches;
    for (const Select& select : inputs) {
      std::string extra = has_places_ ? formatted(", {}L AS at0", branches.size()) : "";
      for (std::size_t i = 0; i < width; ++i) {
        extra += formatted(", {} AS at{}", i < select.order.size() ? select.order[i].column : "0L",
                           i + 1);
      }
      branches.push_back("(" + branch(select, all.inputs[branches.size()].columns, extra) + ")");
    }
    return renamed("(" + join(branches, " UNION ALL ") + ")", "u", all.columns,
                   places(static_cast<int>(width) + 1));
  }

  std::string definition(const plan::Shared& shared) {
    const Select first = write(shared.query.relation);
    if (shared.step) {
      const std::string rest = branch(write(shared.step->relation), shared.step->columns, "");
      return formatted("s{} MAX RECURSION LEVEL {} AS (({}) UNION ALL ({}))", shared.number,
                       most_rounds, branch(first, shared.query.columns, ""), rest);
    }
    std::string extra;
    std::vector<Ordering>& order = shared_orders_[shared.number];
    order.clear();
    for (const Ordering& key : has_places_ ? first.order : std::vector<Ordering>()) {
      order.push_back(key);
      order.back().column = formatted("at{}", order.size() - 1);
      extra += formatted(", {} AS {}", key.column, order.back().column);
    }
    return formatted("s{} AS ({})", shared.number, branch(first, shared.query.columns, extra));
  }

  Select write(const plan::With& with) {
    std::vector<std::string> definitions;
    definitions.reserve(with.definitions.size());
    for (const plan::Shared& shared : with.definitions) definitions.push_back(definition(shared));
    const bool recursive = std::ranges::any_of(
        with.definitions, [](const plan::Shared& shared) { return shared.step.has_value(); });
    const Select input = write(with.input);
    Select select = input.nested();
    select.from = formatted("(WITH {}{} {})", recursive ? "RECURSIVE " : "",
                            join(definitions, ", "), input.text());
    return select;
  }

  Select write(const plan::SharedScan& scan) {
    return renamed(formatted("s{}", scan.number), "u", scan.columns, shared_orders_[scan.number]);
  }

  Site& site_;
  LakeFiles lake_files_;
  bool keeps_order_;
  // Whether rows carry the order of their table or files.
  bool has_places_;
  std::set<plan::ColumnId> guarded_;
  std::set<plan::ColumnId> used_;
  int last_name_ = 0;
  int last_own_column_ = 0;
  std::map<const plan::FileScan*, std::string> scanned_;
  std::map<int, std::vector<Ordering>> shared_orders_;
  std::vector<std::pair<std::string, std::shared_ptr<const plan::Meaning>>> counts_;
  ExpressionWriter expressions_{site_,
                                [this](const Rel& relation, std::optional<plan::ColumnId> column) {
                                  Select select = write(relation).open();
                                  select.list = column ? column_name(*column) : "1";
                                  return select.text();
                                }};
};

}  // namespace

std::string to_sql(const plan::Query& query, Site& site, RowOrder order) {
  std::string sql = StatementWriter(query, site, order).statement(query);
  if (std::ranges::count(sql, '(') > most_parentheses) {
    throw Error(errors::limit_exceeded,
                "The statement is too large for the cluster to plan. Split it into several.");
  }
  return sql;
}

}  // namespace kontor::engine::spark
