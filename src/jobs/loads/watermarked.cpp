// Loads of the rows at and above a watermark. Those at the watermark are read again, since more
// with the same value may have been committed since.
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "jobs/errors.h"
#include "jobs/loads/staging.h"
#include "session/notes.h"
#include "types/calendar.h"
#include "types/display.h"

namespace kontor::jobs {
namespace {

using session::TypedValue;
using Json = nlohmann::json;

struct Watermark {
  TypedValue value;
  // How many of the source's rows had that value.
  std::int64_t rows = 0;
};

class WatermarkedLoad {
 public:
  WatermarkedLoad(const LoadRun& run, const Load& load)
      : run_(run),
        session_(run.session),
        load_(load),
        column_(quoted(load.watermark)),
        origin_(name_key(formatted("{}/{}/{}", load.source.connection, join(load.source.table, "."),
                                   load.watermark))) {
    // Another query may have rows below the watermark, which a key makes it safe to look for.
    if (!load.key.empty())
      origin_ += digest_of(run.parameters.filled(join(load.source.table, ".") + load.source.query));
  }

  std::int64_t run() {
    std::optional<Target> target;
    if (session_.table(load_.target)) target.emplace(session_, load_.target);
    const std::optional<Watermark> last = target ? recall(*target) : std::nullopt;
    std::optional<Bound> bound;
    if (last) bound = {load_.watermark, looking_back(last->value)};
    const Names columns = stage_source(run_, load_.source, bound);
    require_columns(columns, {load_.watermark}, "watermark");
    require_columns(columns, load_.key, "key");
    if (!target) {
      session_.run(copy_of_columns(columns, "#source", quoted_table(load_.target)));
      target.emplace(session_, load_.target);
    }
    target->take_source(columns, load_.key);
    const std::int64_t changed = load_.key.empty() ? append(*target, last) : merge(*target);
    remember(*target, last);
    return changed;
  }

 private:
  std::string key_of(const Target& target) const {
    return target.note_prefix + session::note_key({"watermark"});
  }

  Watermark highest_in(const std::string& table) {
    const TypedValue highest = session_.value(formatted("SELECT MAX({}) FROM {}", column_, table));
    return {highest, count_at(table, highest)};
  }
  std::int64_t count_at(const std::string& table, const TypedValue& value) {
    return session_
        .value(formatted("SELECT COUNT_BIG(*) FROM {} WHERE {} = @p1", table, column_), {value})
        .value.integer();
  }

  // A table that has been emptied or made anew starts over.
  std::optional<Watermark> recall(Target& target) {
    if (target.is_empty()) return std::nullopt;
    std::optional<std::string> note;
    session_.work(
        [&](session::Runtime& runtime) { note = session::read_note(runtime, key_of(target)); });
    const Json kept = note ? Json::parse(*note) : Json::object();
    const bool is_its_own = note && kept.at("table") == target.entry.id;
    if (is_its_own && kept.at("origin") == origin_) {
      const Json& parts = kept.at("type");
      const Type type{parts.at(0).get<TypeId>(), parts.at(1), parts.at(2), parts.at(3),
                      Collation::named(parts.at(4).get<std::string>()).value()};
      return Watermark{{from_display(kept.at("value"), type), type}, kept.at("rows")};
    }
    if (!load_.key.empty()) return std::nullopt;
    if (is_its_own)
      throw Error(errors::unsafe_run,
                  "{} was loaded from another source or by another watermark, so it is not known "
                  "which rows it has. Empty it, or give the load a key.",
                  target.name);
    const Watermark found = highest_in(target.name);
    return found.value.value.is_null() ? std::nullopt : std::optional(found);
  }

  void remember(const Target& target, const std::optional<Watermark>& last) {
    Watermark next = highest_in("#source");
    if (next.value.value.is_null()) return;
    // A look_back that does not suit the type must fail the first load, and not only the next.
    looking_back(next.value);
    if (last &&
        session_.value("SELECT IIF(@p1 < @p2, 1, 0)", {next.value, last->value}).value == Value(1))
      return;
    const Type& type = next.value.type;
    const Json kept{
        {"table", target.entry.id},
        {"origin", origin_},
        {"rows", next.rows},
        {"value", display(next.value.value, type)},
        {"type", {type.id, type.precision, type.scale, type.length, type.collation.name()}}};
    session_.work([&](session::Runtime& runtime) {
      session::put_note(runtime, key_of(target), kept.dump());
    });
    session_.log.message(formatted("The watermark is {}.", display(next.value.value, type)));
  }

  TypedValue looking_back(const TypedValue& value) {
    const Type& type = value.type;
    if (load_.look_back_count) {
      if (!type.is_number() && !type.is_binary())
        throw Error(errors::bad_source,
                    "The watermark is of type {}, so give look_back with a unit, as in 2h.",
                    name_of(type));
      // A rowversion is a number in eight bytes.
      return session_.value(
          type.is_binary() ? "SELECT CAST(GREATEST(CAST(@p1 AS bigint) - @p2, 0) AS varbinary(8))"
                           : "SELECT @p1 - @p2",
          {value, {*load_.look_back_count, bigint_type}});
    }
    if (!load_.look_back_time) return value;
    if (!type.is_temporal() || type.id == TypeId::time)
      throw Error(errors::bad_source, "The watermark is of type {}, so look_back cannot be a time.",
                  name_of(type));
    LocalTime time = local_time(value.value.exact(), type.id);
    time.ticks -= load_.look_back_time->count() * ticks_per_second;
    return {held_as(time, type).value_or(value.value.exact()), type};
  }

  std::int64_t merge(Target& target) {
    // Of a key's versions the latest counts, and one that is there twice counts once.
    Names exactly;
    for (const std::string& column : target.columns)
      exactly.push_back(quoted(column) + (target.table().find(column)->type.is_text()
                                              ? " COLLATE " + Collation::exact().name()
                                              : ""));
    const std::string repeated = formatted(
        "SELECT TOP (1) 1 FROM #rows GROUP BY {} HAVING COUNT_BIG(*) > 1", listed(load_.key));
    if (session_.run(repeated).result_rows > 0) {
      session_.run(formatted(
          "WITH v AS (SELECT *, RANK() OVER (PARTITION BY {} ORDER BY {} DESC) AS [?age],"
          " ROW_NUMBER() OVER (PARTITION BY {} ORDER BY (SELECT NULL)) AS [?copy] FROM #rows)"
          " DELETE v WHERE [?age] > 1 OR [?copy] > 1",
          listed(load_.key), column_, join(exactly, ", ")));
      target.require_unique(load_.key, " at one watermark, so it is not known which is the latest");
    }
    return target.upsert(load_.key,
                         formatted("(s.{0} >= t.{0} OR s.{0} IS NULL OR t.{0} IS NULL)", column_));
  }

  std::int64_t append(Target& target, const std::optional<Watermark>& last) {
    if (session_.run(formatted("SELECT TOP (1) 1 FROM #source WHERE {} IS NULL", column_))
            .result_rows > 0)
      throw Error(errors::bad_source,
                  "The source has rows whose watermark, {}, is NULL, so it is not known whether "
                  "they are new. Give the load a key.",
                  load_.watermark);
    const std::string all = listed(target.columns);
    if (!last) return target.insert(target.columns, formatted("SELECT {} FROM #rows", all));
    const std::int64_t late = count_at("#source", last->value) - last->rows;
    if (late > 0) append_late(target, last->value, late);
    return std::max<std::int64_t>(late, 0) +
           target.insert(target.columns,
                         formatted("SELECT {} FROM #source WHERE {} > @p1", all, column_),
                         {last->value});
  }

  // Those at the watermark that the target does not have, or has fewer times.
  void append_late(Target& target, const TypedValue& watermark, std::int64_t expected) {
    const std::string all = listed(target.columns);
    const auto numbered = [&](const std::string& table) {
      return formatted(
          "SELECT {0}, ROW_NUMBER() OVER (PARTITION BY {0} ORDER BY (SELECT NULL)) AS [?copy] FROM "
          "{1} WHERE {2} = @p1",
          all, table, column_);
    };
    const std::int64_t added = target.insert(target.columns,
                                             formatted("SELECT {} FROM ({} EXCEPT {}) AS late", all,
                                                       numbered("#rows"), numbered(target.name)),
                                             {watermark});
    if (added != expected)
      throw Error(errors::unsafe_run,
                  "The source has {} more rows at the watermark {} than before, and it cannot be "
                  "told which they are. Give the load a key.",
                  expected, display(watermark.value, watermark.type));
  }

  const LoadRun& run_;
  TaskSession& session_;
  const Load& load_;
  std::string column_;
  std::string origin_;
};

}  // namespace

std::int64_t load_rows(const LoadRun& run, const Load& load) {
  return WatermarkedLoad(run, load).run();
}

}  // namespace kontor::jobs
