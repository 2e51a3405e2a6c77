#include "jobs/checks/checks.h"

#include "base/text.h"
#include "packages/databases/sql_text.h"
#include "session/notes.h"
#include "types/calendar.h"
#include "types/display.h"

namespace kontor::jobs {
namespace {

std::string each_of(const std::vector<std::string>& columns, std::string_view test,
                    std::string_view link) {
  std::vector<std::string> tests;
  tests.reserve(columns.size());
  for (const std::string& column : columns)
    tests.push_back(formatted("t.{} {}", quoted(column), test));
  return join(tests, link);
}

std::string bounds_of(const Check& check, std::string_view unit) {
  if (check.least && check.most)
    return formatted("from {}{} to {}{}", *check.least, unit, *check.most, unit);
  return check.least ? formatted("at least {}{}", *check.least, unit)
                     : formatted("at most {}{}", *check.most, unit);
}

class Checker {
 public:
  Checker(TaskSession& session, const Check& check, const Parameters& parameters,
          const RunTime& time, const Records& records)
      : session_(session),
        check_(check),
        parameters_(parameters),
        time_(time),
        records_(records),
        rows_(check.condition.empty()
                  ? quoted_table(check.table) + " AS t"
                  : formatted("(SELECT * FROM {} WHERE (\n{}\n)) AS t", quoted_table(check.table),
                              parameters.filled(check.condition))) {}

  std::optional<std::string> run() {
    const std::vector<std::string>& columns = check_.columns;
    switch (check_.kind) {
      case CheckKind::not_null: return rows_where(each_of(columns, "IS NULL", " OR "));
      case CheckKind::unique:
        return failing(
            formatted("SELECT {0}, COUNT_BIG(*) AS times FROM {1} WHERE {2} GROUP BY {0} HAVING "
                      "COUNT_BIG(*) > 1",
                      listed(columns), rows_, each_of(columns, "IS NOT NULL", " OR ")));
      case CheckKind::accepted_values: return accepted_values();
      case CheckKind::references: return references();
      case CheckKind::row_count: return row_count();
      case CheckKind::row_count_change: return row_count_change();
      case CheckKind::freshness: return freshness();
      default: return failing(parameters_.filled(check_.query));
    }
  }

 private:
  std::optional<std::string> failing(const std::string& query) {
    const TaskLog result = session_.run(query);
    if (result.columns.empty())
      throw Error(errors::invalid_argument,
                  "Its SQL gives no result. It must select the failing rows.");
    if (result.result_rows == 0) return std::nullopt;
    return formatted("{} failing row{}:\n{}", result.result_rows,
                     result.result_rows == 1 ? "" : "s", result.shown_result());
  }
  std::optional<std::string> rows_where(const std::string& condition) {
    return failing(formatted("SELECT * FROM {} WHERE {}", rows_, condition));
  }

  std::optional<std::string> accepted_values() {
    std::vector<std::string> values = check_.values;
    for (std::string& value : values) value = packages::quoted_text(value);
    return rows_where(each_of(check_.columns, formatted("NOT IN ({})", join(values, ", ")), ""));
  }

  std::optional<std::string> references() {
    std::vector<std::string> tests;
    tests.reserve(check_.columns.size());
    for (std::size_t i = 0; i < check_.columns.size(); ++i)
      tests.push_back(formatted("r.{} = t.{}", quoted(check_.referenced_columns[i]),
                                quoted(check_.columns[i])));
    return rows_where(formatted("{} AND NOT EXISTS (SELECT * FROM {} AS r WHERE {})",
                                each_of(check_.columns, "IS NOT NULL", " AND "),
                                quoted_table(check_.referenced), join(tests, " AND ")));
  }

  std::int64_t count() {
    return session_.value("SELECT COUNT_BIG(*) FROM " + rows_).value.integer();
  }
  bool is_within(double measure) const {
    return measure >= check_.least.value_or(measure) && measure <= check_.most.value_or(measure);
  }

  std::optional<std::string> row_count() {
    const std::int64_t found = count();
    if (is_within(static_cast<double>(found))) return std::nullopt;
    return formatted("The number of rows is {}, and should be {}.", found, bounds_of(check_, ""));
  }

  // Against the nearest earlier date that was counted, whether or not that one passed.
  std::optional<std::string> row_count_change() {
    const std::int64_t found = count();
    const std::string date = business_time_text(time_.business, time_.cycle);
    const std::string prefix = records_.key("row count") +
                               session::note_key({name_key(join(check_.table, ".")), check_.name});
    std::optional<engine::Note> before;
    session_.work([&](session::Runtime& runtime) {
      const std::string key = prefix + session::note_key({date});
      for (engine::Note& note : session::read_notes(runtime, prefix)) {
        if (note.key < key) before = std::move(note);
      }
      session::put_note(runtime, key, std::to_string(found));
    });
    if (!before) return std::nullopt;
    const std::int64_t baseline = std::stoll(before->text);
    const double change = found == baseline ? 0
                                            : 100 * static_cast<double>(found - baseline) /
                                                  static_cast<double>(baseline);
    if (is_within(change)) return std::nullopt;
    return formatted("The number of rows is {}, against {} on {}. The change should be {}.", found,
                     baseline, session::parts_of_note(before->key).back(), bounds_of(check_, "%"));
  }

  std::optional<std::string> freshness() {
    constexpr Type moment = Type::scaled(TypeId::datetime2, 7);
    const std::int64_t oldest = time_.due - check_.max_age.count() * ticks_per_second;
    const Value newest = session_
                             .value(formatted("SELECT MAX(CAST({} AS datetime2)) FROM {}",
                                              quoted(check_.columns[0]), rows_))
                             .value;
    if (!newest.is_null() && newest.integer() >= oldest) return std::nullopt;
    constexpr Type shown = Type::scaled(TypeId::datetime2, 0);
    return formatted("The newest value is {}, and should be {} or later.",
                     newest.is_null() ? "NULL" : display(newest, moment), display(oldest, shown));
  }

  TaskSession& session_;
  const Check& check_;
  const Parameters& parameters_;
  const RunTime& time_;
  const Records& records_;
  std::string rows_;
};

}  // namespace

std::optional<std::string> run_check(TaskSession& session, const Check& check,
                                     const Parameters& parameters, const RunTime& time,
                                     const Records& records) {
  return Checker(session, check, parameters, time, records).run();
}

std::string definition_of(const Check& check) {
  return formatted("{} {} {}\n{}\n{}\n{} {}\n{} {} {}\n{}\n{}\n", static_cast<int>(check.kind),
                   check.is_blocking, quoted_table(check.table), listed(check.columns),
                   listed(check.values), quoted_table(check.referenced),
                   listed(check.referenced_columns),
                   check.least ? formatted("{}", *check.least) : "",
                   check.most ? formatted("{}", *check.most) : "", check.max_age.count(),
                   check.condition, check.query);
}

}  // namespace kontor::jobs
