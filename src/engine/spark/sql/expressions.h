// Writes the plan's expressions as Spark SQL, each of exactly its spark_type().
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "engine/spark/sql/node.h"
#include "plan/relation.h"

namespace kontor::engine::spark {

class ExpressionWriter {
 public:
  // Writes a SELECT that has the one column, or any columns for no id.
  using SubqueryWriter =
      std::function<std::string(const plan::Rel&, std::optional<plan::ColumnId>)>;

  ExpressionWriter(Site& site, SubqueryWriter subquery_writer)
      : site_(site), subquery_writer_(std::move(subquery_writer)) {}

  Sql write(const plan::Expr& expression);
  // For a place where false and NULL come to the same.
  Sql condition(const plan::Expr& expression, bool is_conjunct = true);
  // Runs `write` for a relation that may read the columns around it.
  std::string correlated(const plan::Rel& relation, const std::function<std::string()>& write);

 private:
  using NodeWriter = std::function<Sql(const Node&)>;

  // Computes each part that occurs several times once, and whether or not it is needed.
  Sql with_shared_parts(const plan::Expr& expression);
  Sql list(std::span<const plan::Expr> expressions, std::string_view separator = ", ");
  Sql operation(plan::Op op, const plan::Expression& expression);
  Sql comparison(plan::Op op, std::span<const plan::Expr> operands);
  Sql key(const plan::Expression& expression, bool meets_ascii);
  Sql computed(const plan::Expression& expression);
  Sql call(const plan::Expression& expression);
  Sql node(const plan::Expression& expression, std::string feature, bool gives_null,
           const NodeWriter& writer);
  Sql subquery(const plan::Subquery& query, const plan::Expression& expression);
  Sql has_match(const plan::Subquery& query, const plan::Expr& operand, std::string_view test);
  std::string rows_of(const plan::Subquery& query);
  void require_near(const std::set<plan::ColumnId>& read) const;

  Site& site_;
  SubqueryWriter subquery_writer_;
  std::size_t nodes_ = 0;
  std::map<const plan::Expression*, Sql> shared_;
  // The columns that the innermost subquery reads from around it.
  std::set<plan::ColumnId> outer_;
};

}  // namespace kontor::engine::spark
