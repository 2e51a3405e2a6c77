// Slowly Changing Dimension. It only routes rows, against the dimension as it was before them.
#include <algorithm>

#include "base/text.h"
#include "packages/databases/sql_text.h"
#include "packages/flow/comparisons.h"
#include "packages/flow/components.h"
#include "packages/flow/database_rows.h"
#include "packages/flow/reference_rows.h"

namespace kontor::packages::flow {
namespace {

using plan::Expr;
using plan::Op;

enum class Role : std::uint8_t { other, key, changing, historical, fixed };
// In the order that every package has them.
enum Output : std::uint8_t { unchanged, fresh, fixed, changing, historical, inferred };

Role role_of(const Column& column) {
  return static_cast<Role>(column.settings.number("ColumnType"));
}

std::string current_rows(const Element& settings) {
  std::string sql = settings.get("SqlCommand");
  if (count_markers(sql) > 0) sql.resize(std::min(sql.size(), ascii_lower(sql).rfind("where")));
  const std::string condition = settings.get("CurrentRowWhere");
  return trim(condition).empty() ? sql : formatted("{} WHERE {}", sql, condition);
}

Expr both(const Expr& left, const Expr& right) { return plan::condition(Op::all, {left, right}); }

class Dimension {
 public:
  explicit Dimension(Step& step) : step_(step), run_(step.run), flow_(step.take()) {}

  void run() {
    const Element& settings = step_.settings();
    look_up(settings.flag("EnableInferredMember") ? settings.get("InferredMemberIndicator") : "");
    const bool detects = settings.number("IncomingRowChangeType", 1) == 1;
    const Expr is_new = detects ? is_null(index_) : plan::truth(true);
    if (settings.flag("FailOnLookupFailure"))
      fail_if(is_null(index_), "The business key is not in the dimension");
    const Expr is_known = run_.add(flow_, both(negated(is_new), negated(is_inferred_)));
    const Expr breaks_fixed = run_.add(flow_, both(is_known, differs(Role::fixed)));
    if (settings.flag("FailOnFixedAttributeChange"))
      fail_if(breaks_fixed, "A fixed attribute has changed");
    const Expr is_open = both(is_known, negated(breaks_fixed));
    const Expr has_history = run_.add(flow_, both(is_open, differs(Role::historical)));
    const Expr has_change = run_.add(flow_, both(is_open, differs(Role::changing)));
    // The new row of a type 2 change has the other changes in it already.
    const Expr is_updated = settings.flag("UpdateChangingAttributeHistory")
                                ? has_change
                                : both(has_change, negated(has_history));
    step_.send(flow_, {{&step_.output(unchanged),
                        both(is_open, both(negated(has_history), negated(has_change)))},
                       {&step_.output(fresh), is_new},
                       {&step_.output(fixed), breaks_fixed},
                       {&step_.output(changing), is_updated},
                       {&step_.output(historical), has_history},
                       {&step_.output(inferred), both(negated(is_new), is_inferred_)}});
  }

 private:
  void look_up(const std::string& indicator) {
    Shape expected;
    for (const Column& column : step_.input().columns) {
      if (role_of(column) != Role::other) expected.emplace_back(source_name(column), column.type);
    }
    if (!indicator.empty()) expected.emplace_back(indicator, DataType{Dt::boolean});
    const DatabaseRows rows = query_database(step_, current_rows(step_.settings()), {}, expected);
    std::vector<Expr> theirs;
    std::vector<Expr> ours;
    std::vector<Expr> is_missing;
    std::vector<Operand> values;
    for (const Column& column : step_.input().columns) {
      if (role_of(column) == Role::other) continue;
      const Operand& stored = rows.column(source_name(column));
      if (role_of(column) != Role::key) {
        attributes_.push_back(&column);
        values.push_back(stored);
        continue;
      }
      const Collation collation = rows.collation(source_name(column));
      const DataType type = compared_as(column.type, stored.type);
      theirs.push_back(database_key(stored, type, collation));
      ours.push_back(database_key(flow_[column], type, collation));
      is_missing.push_back(is_null(flow_[column].value));
    }
    if (!indicator.empty()) values.push_back(rows.column(indicator));
    reference_ = std::make_shared<ReferenceRows>(run_, rows.flow, theirs, values, false);
    index_ = reference_->find(run_, flow_, ours);
    fail_if(plan::condition(Op::any, is_missing), "A business key is NULL");
    if (indicator.empty()) return;
    const Expr flag =
        comparable(reference_->value(run_, attributes_.size(), index_), {Dt::boolean});
    is_inferred_ =
        run_.add(flow_, plan::operation(Op::coalesce, bit_type, {flag, plan::truth(false)}));
  }

  Expr differs(Role role) {
    std::vector<Expr> same{plan::truth(true)};
    for (std::size_t i = 0; i < attributes_.size(); ++i) {
      const Column& column = *attributes_[i];
      if (role_of(column) != role) continue;
      const Operand old = reference_->value(run_, i, index_);
      const DataType type = compared_as(column.type, old.type);
      const Expr given = comparable(flow_[column], type);
      const Expr stored = run_.add(flow_, plan::converted(comparable(old, type), given->type));
      const std::int64_t flags = column.settings.number("comparisonFlags");
      const auto ours = keys_of(step_, given, flags, KeyUse::equality);
      const auto theirs = keys_of(step_, stored, flags, KeyUse::equality);
      for (std::size_t part = 0; part < ours.size(); ++part)
        same.push_back(plan::condition(Op::not_distinct, {ours[part], theirs[part]}));
    }
    return negated(plan::condition(Op::all, same));
  }

  void fail_if(const Expr& condition, const char* reason) {
    Hazard hazard{.fault = fault_if(condition), .reason = plan::constant(reason, string_type)};
    for (const Column& column : step_.input().columns) {
      if (role_of(column) == Role::key) hazard.shown.emplace_back(column.name, flow_[column]);
    }
    step_.hazards.push_back(std::move(hazard));
  }

  Step& step_;
  Run& run_;
  Flow flow_;
  std::vector<const Column*> attributes_;
  std::shared_ptr<const ReferenceRows> reference_;
  Expr index_;
  Expr is_inferred_ = plan::truth(false);
};

}  // namespace

void route_dimension_rows(Step& step) { Dimension(step).run(); }

}  // namespace kontor::packages::flow
