// The names that a query or an expression holds, found without a catalog.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "syntax/dml.h"

namespace kontor::jobs {

class Mentions {
 public:
  // Takes tables, views and functions, but no common table expression.
  std::function<void(const syntax::Name&)> on_name;
  // Takes each statement whose OUTPUT is read as a table.
  std::function<void(const syntax::Modification&)> on_modification = [](const auto&) {};

  void walk(const syntax::QueryPtr& query);
  void walk(const syntax::ExpressionPtr& expression);
  void walk(const syntax::TablePtr& table);
  // All but its target.
  void walk(const syntax::Modification& statement);
  // Walks them, and then runs `work` with their names in scope.
  void with(std::span<const syntax::CommonTable> tables, const std::function<void()>& work);

 private:
  template <typename T>
  void walk(const std::vector<T>& all) {
    for (const T& each : all) walk(each);
  }
  void walk(const syntax::SelectItem& item) { walk(item.value); }
  void walk(const syntax::OrderItem& item) { walk(item.value); }
  void walk(const syntax::Assignment& assignment) { walk(assignment.value); }
  void walk(const syntax::Case::Branch& branch) { walk_all(branch.when, branch.then); }
  void walk(const syntax::MergeClause& clause) {
    walk_all(clause.condition, clause.assignments, clause.values);
  }
  template <typename... Parts>
  void walk_all(const Parts&... parts) {
    (walk(parts), ...);
  }

  std::vector<std::string> common_;
};

}  // namespace kontor::jobs
