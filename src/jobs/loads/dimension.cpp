// Slowly changing dimensions. The source is the whole of what holds on the business date.
#include "base/text.h"
#include "jobs/errors.h"
#include "jobs/loads/staging.h"
#include "types/display.h"

namespace kontor::jobs {
namespace {

class DimensionLoad {
 public:
  DimensionLoad(const LoadRun& run, const Dimension& dimension)
      : run_(run),
        session_(run.session),
        dimension_(dimension),
        from_(quoted(dimension.valid_from)),
        to_(quoted(dimension.valid_to)),
        same_key_(Target::same_key(dimension.key)),
        is_current_(dimension.keeps_history ? formatted("t.{} = 1", quoted(dimension.is_current))
                                            : "1 = 1"),
        now_{{run.time, Type::scaled(TypeId::datetime2, 0)}} {}

  std::int64_t run() {
    const Names columns = stage_source(run_, dimension_.source);
    require_columns(columns, dimension_.key, "key");
    require_columns(columns, dimension_.overwritten, "overwrite");
    if (!session_.table(dimension_.target)) create(columns);
    Target target(session_, dimension_.target);
    target.take_source(columns, dimension_.key);
    target.require_unique(dimension_.key, "");
    const std::int64_t changed =
        dimension_.keeps_history ? close_versions(target) : overwrite(target);
    return changed + add_new(target);
  }

 private:
  void create(const Names& columns) {
    std::string list = listed(columns, "t");
    if (!dimension_.surrogate.empty())
      list = formatted("IDENTITY(bigint, 1, 1) AS {}, {}", quoted(dimension_.surrogate), list);
    if (dimension_.keeps_history)
      list += formatted(", @p1 AS {}, @p1 AS {}, CAST(NULL AS bit) AS {}", from_, to_,
                        quoted(dimension_.is_current));
    session_.run(copy_of_columns(columns, "#source", "#shape"));
    session_.run(
        formatted("SELECT {} INTO {} FROM #shape AS t", list, quoted_table(dimension_.target)),
        now_);
  }

  std::int64_t set(const Target& target, const Names& columns, const std::string& condition) {
    if (columns.empty()) return 0;
    return session_
        .run(formatted("UPDATE t SET {} FROM {} AS t JOIN #rows AS s ON {} WHERE {} AND {}",
                       Target::assignments(columns), target.name, same_key_,
                       target.differs(columns), condition),
             now_)
        .changed_rows;
  }

  std::string is_gone() const {
    return formatted("NOT EXISTS (SELECT * FROM #rows AS s WHERE {})", same_key_);
  }

  std::int64_t overwrite(const Target& target) {
    const std::int64_t changed = set(target, target.columns_but(dimension_.key), "1 = 1");
    if (dimension_.deletions == Deletions::keep) return changed;
    return changed +
           session_.run(formatted("DELETE t FROM {} AS t WHERE {}", target.name, is_gone()))
               .changed_rows;
  }

  std::int64_t close_versions(const Target& target) {
    latest_ =
        session_
            .value(formatted(
                "SELECT MAX(CAST(COALESCE({}, {}) AS datetime2(0))) FROM {} AS t WHERE {} = 0", to_,
                from_, target.name, quoted(dimension_.is_current)))
            .value;
    const Value begun =
        session_
            .value(formatted("SELECT MAX(CAST({} AS datetime2(0))) FROM {}", from_, target.name))
            .value;
    if (latest_.is_null() || begun.integer() > latest_.integer()) latest_ = begun;
    Names untracked = dimension_.key;
    untracked.insert(untracked.end(), dimension_.overwritten.begin(), dimension_.overwritten.end());
    const Names tracked = target.columns_but(untracked);
    std::int64_t changed = set(target, dimension_.overwritten, "1 = 1");
    // A second run for one date corrects that date's version.
    changed += set(target, tracked, formatted("{} AND t.{} = @p1", is_current_, from_));
    const auto close = [&](const std::string& condition) {
      return session_
          .run(formatted("UPDATE t SET {} = @p1, {} = 0 FROM {} AS t WHERE {} AND {}", to_,
                         quoted(dimension_.is_current), target.name, is_current_, condition),
               now_)
          .changed_rows;
    };
    changed += close(formatted("EXISTS (SELECT * FROM #rows AS s WHERE {} AND {})", same_key_,
                               target.differs(tracked)));
    if (dimension_.deletions == Deletions::close) changed += close(is_gone());
    return only_in_order(changed);
  }

  std::int64_t only_in_order(std::int64_t changed) const {
    if (changed == 0 || latest_.is_null() || latest_.integer() <= run_.time) return changed;
    throw Error(errors::unsafe_run,
                "The dimension has versions up to {}, so its history cannot be changed for an "
                "earlier date. Empty it, and build the dates in their order.",
                display(latest_, now_[0].type));
  }

  // In the order of their keys, so that the same source gives the same surrogates.
  std::int64_t add_new(Target& target) {
    Names into = target.columns;
    std::string values = listed(into, "s");
    const std::string order = listed(dimension_.key, "s");
    const catalog::Column* identity = target.table().identity();
    if (!dimension_.surrogate.empty() &&
        (identity == nullptr || !same_name(identity->name, dimension_.surrogate))) {
      into.push_back(dimension_.surrogate);
      values +=
          formatted(", (SELECT GREATEST(MAX({}), 0) FROM {}) + ROW_NUMBER() OVER (ORDER BY {})",
                    quoted(dimension_.surrogate), target.name, order);
    }
    if (dimension_.keeps_history) {
      into.insert(into.end(), {dimension_.valid_from, dimension_.valid_to, dimension_.is_current});
      values += ", @p1, NULL, 1";
    }
    return only_in_order(
        target.insert(into,
                      formatted("SELECT {} FROM #rows AS s WHERE NOT EXISTS (SELECT * FROM {} AS t "
                                "WHERE {} AND {}) ORDER BY {}",
                                values, target.name, same_key_, is_current_, order),
                      now_));
  }

  const LoadRun& run_;
  TaskSession& session_;
  const Dimension& dimension_;
  std::string from_;
  std::string to_;
  std::string same_key_;
  std::string is_current_;
  std::vector<session::TypedValue> now_;
  // The last moment at which a version begins or ends.
  Value latest_;
};

}  // namespace

std::int64_t load_dimension(const LoadRun& run, const Dimension& dimension) {
  return DimensionLoad(run, dimension).run();
}

}  // namespace kontor::jobs
