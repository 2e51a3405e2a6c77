// Lookup. With a full cache SSIS compares keys by their bytes, and NULL finds NULL. Otherwise the
// database compares them.
#include <algorithm>

#include "base/text.h"
#include "packages/databases/sql_text.h"
#include "packages/flow/components.h"
#include "packages/flow/database_rows.h"
#include "packages/flow/kept_rows.h"
#include "packages/flow/origins.h"
#include "packages/flow/reference_rows.h"

namespace kontor::packages::flow {
namespace {

using plan::Expr;

std::string joined_to(const Column& column) { return column.settings.get("JoinToReferenceColumn"); }
std::string copied_from(const Column& column) {
  return column.settings.get("CopyFromReferenceColumn");
}

bool has_full_cache(const Step& step) { return step.settings().number("CacheType") == 0; }

class Lookup {
 public:
  explicit Lookup(Step& step) : step_(step), run_(step.run) {
    for (const Column& column : step.input().columns) {
      if (!joined_to(column).empty()) keys_.push_back(&column);
      if (!copied_from(column).empty()) copies_.push_back(&column);
    }
    for (const Column& column : step.output().columns) copies_.push_back(&column);
    for (const Column* key : keys_) expected_.emplace_back(joined_to(*key), key->type);
    for (const Column* copy : copies_) expected_.emplace_back(copied_from(*copy), copy->type);
  }

  void fill_cache() {
    const DatabaseRows rows =
        step_.settings().number("ConnectionType") == 1
            ? cached_rows(step_, expected_)
            : query_database(step_, step_.settings().get("SqlCommand"), {}, expected_);
    std::vector<Expr> keys;
    keys.reserve(keys_.size());
    for (const Column* key : keys_) {
      const Operand& stored = rows.column(joined_to(*key));
      keys.push_back(comparable(stored, compared_as(key->type, stored.type)));
    }
    const auto reference =
        std::make_shared<ReferenceRows>(run_, rows.flow, keys, copied(rows), true);
    run_.references[&step_.component] = reference;
    if (!reference->has_duplicates()) return;
    if (step_.settings().flag("TreatDuplicateKeysAsError"))
      throw Error(errors::task_failed, "Its reference rows have a key twice.");
    run_.task.raise(
        {EventKind::warning,
         formatted("The reference rows of '{}' have a key twice. The first row is used.",
                   step_.component.name)});
  }

  void run() {
    Flow flow = step_.take();
    std::vector<Expr> keys;
    std::shared_ptr<const ReferenceRows> reference;
    if (has_full_cache(step_)) {
      reference = run_.references.at(&step_.component);
      for (const Column* key : keys_) keys.push_back(flow[*key].value);
    } else if (const auto whole = plain_query()) {
      reference = read_whole(*whole, flow, keys);
    } else {
      reference = ask_for_each(flow, keys);
    }
    const Expr index = reference->find(run_, flow, keys);
    set_origins(flow, {&index, 1}, {reference->lineage.tables});
    const bool has_no_match_output = step_.settings().number("NoMatchBehavior") == 1;
    if (!has_no_match_output) note_misses(flow, index);
    for (std::size_t i = 0; i < copies_.size(); ++i) {
      const Column& column = *copies_[i];
      Operand found = reference->value(run_, i, index);
      found.value = run_.add(flow, found.value);
      set_origins(flow, {&found.value, 1}, {{}, {reference->lineage.columns[i]}});
      Operand value = step_.convert(flow, found, column, codes::conversion);
      if (!column.is_written) {
        run_.put(flow, column.lineage, value);
        continue;
      }
      value.value = choose(is_null(index), flow[column].value, value.value);
      step_.replace(column, value);
    }
    if (!has_no_match_output) {
      std::vector<Branch> branches;
      for (const Port& port : step_.component.outputs) {
        if (!port.is_error_output)
          branches.push_back({&port, branches.empty() ? nullptr : plan::truth(false)});
      }
      return step_.send(std::move(flow), std::move(branches));
    }
    step_.send(std::move(flow),
               {{&step_.output(0), negated(is_null(index))}, {&step_.output(1), is_null(index)}});
  }

 private:
  std::vector<Operand> copied(const DatabaseRows& rows) const {
    std::vector<Operand> values;
    values.reserve(copies_.size());
    for (const Column* copy : copies_) values.push_back(rows.column(copied_from(*copy)));
    return values;
  }

  void note_misses(const Flow& flow, const Expr& index) {
    const Disposition disposition = step_.output().on_error;
    Hazard miss{fault_if(is_null(index)), disposition, disposition, Codes::only(codes::no_match)};
    miss.reason = plan::constant("Row yielded no match during lookup", string_type);
    for (const Column* key : keys_) miss.shown.emplace_back(key->name, flow[*key]);
    step_.hazards.push_back(std::move(miss));
  }

  // The query whose rows are searched, if the designer's own WHERE is all that is around it. Its
  // rows are then read once and not for each key.
  std::optional<std::string> plain_query() const {
    const std::string sql = step_.settings().get("SqlCommandParam");
    if (trim(sql).empty()) return step_.settings().get("SqlCommand");
    const bool is_local =
        run_.is_rehearsal() || run_.database(step_.component, step_.connection()).in_warehouse();
    const std::string lower = ascii_lower(sql);
    const std::size_t end = lower.rfind(") [reftable]");
    constexpr std::string_view start = "select * from (";
    if (!is_local || end == std::string::npos || !lower.starts_with(start)) return {};
    const auto squeezed = [](std::string text) {
      std::erase_if(text, [](char each) { return each >= 0 && each <= ' '; });
      return text;
    };
    std::string rest = squeezed(lower.substr(end));
    std::string wanted = ")[reftable]where";
    for (const Column* key : keys_) {
      const std::string term =
          squeezed(formatted("[reftable].[{}]=?", ascii_lower(joined_to(*key))));
      const std::size_t at = rest.find(term);
      if (at == std::string::npos) return {};
      rest.erase(at, term.size());
      if (key != keys_.front()) wanted += "and";
    }
    const std::string inner = sql.substr(start.size(), end - start.size());
    return rest == wanted && count_markers(inner) == 0 ? std::optional(inner) : std::nullopt;
  }

  std::shared_ptr<const ReferenceRows> read_whole(const std::string& sql, const Flow& flow,
                                                  std::vector<Expr>& keys) {
    const DatabaseRows rows = query_database(step_, sql, {}, expected_);
    std::vector<Expr> theirs;
    for (const Column* key : keys_) {
      const Collation collation = rows.collation(joined_to(*key));
      const Operand& stored = rows.column(joined_to(*key));
      const DataType type = compared_as(key->type, stored.type);
      theirs.push_back(database_key(stored, type, collation));
      keys.push_back(database_key(flow[*key], type, collation));
    }
    return std::make_shared<ReferenceRows>(run_, rows.flow, theirs, copied(rows), false);
  }

  // "#12;#15;" or "#{path};#{path};"
  std::vector<std::string> parameter_lineages() const {
    const std::string map = step_.settings().get("ParameterMap");
    std::vector<std::string> lineages;
    for (std::string_view rest = trim(map); rest.starts_with('#');) {
      const bool is_path = rest.starts_with("#{");
      const std::size_t end = std::min(rest.find(is_path ? "};" : ";"), rest.size());
      lineages.emplace_back(rest.substr(0, end).substr(is_path ? 2 : 1));
      rest.remove_prefix(std::min(rest.size(), end + (is_path ? 2 : 1)));
    }
    return lineages;
  }

  std::shared_ptr<const ReferenceRows> ask_for_each(Flow& flow, std::vector<Expr>& keys) {
    flow = run_.stored(std::move(flow));
    const std::string sql = step_.settings().get("SqlCommandParam");
    std::vector<SqlParameter> parameters;
    plan::Aggregate distinct{flow.relation};
    Flow asked;
    Shape shape;
    for (const std::string& lineage : parameter_lineages()) {
      const Operand& given = flow.at(lineage);
      keys.push_back(given.value);
      parameters.push_back(parameter_of({{}, given.type}));
      shape.emplace_back(formatted("?key {}", shape.size()), given.type);
      distinct.keys.push_back({run_.binder.column(given.value->type), given.value, given.value});
      asked.columns[shape.back().first] = {plan::reference(distinct.keys.back().column),
                                           given.type};
    }
    asked.relation = plan::relation(std::move(distinct));
    Shape whole = shape;
    // They are fetched without a limit on their length, which the columns' dispositions deal with.
    for (const Column* copy : copies_) {
      whole.emplace_back(formatted("?value {}", whole.size()), copy->type);
      whole.back().second.length = 0;
    }
    RowBuffer found(run_, whole);
    if (run_.is_rehearsal()) rehearse_sql(step_, sql, parameters);
    run_.read_pages(asked, shape, [&](std::vector<Row>& page) {
      for (Row& row : page) {
        for (std::size_t i = 0; i < parameters.size(); ++i) parameters[i].datum.value = row[i];
        if (append_first_row(sql, parameters, whole, row)) found.add(std::move(row));
      }
    });
    const Flow rows = found.finish();
    std::vector<Expr> theirs;
    std::vector<Operand> values;
    for (const auto& [name, type] : whole) {
      theirs.size() < keys.size() ? theirs.push_back(rows.at(name).value)
                                  : values.push_back(rows.at(name));
    }
    return std::make_shared<ReferenceRows>(run_, rows, theirs, values, true);
  }

  bool append_first_row(const std::string& sql, std::span<SqlParameter> parameters,
                        const Shape& whole, Row& row) {
    std::vector<std::string> names;
    std::vector<DataType> types;
    std::optional<Row> first;
    const auto begin = [&](std::vector<std::string> given, std::vector<DataType> their_types) {
      if (!names.empty()) return false;
      names = std::move(given);
      types = std::move(their_types);
      return true;
    };
    const auto take = [&](Row given) {
      if (!first) first = std::move(given);
    };
    run_.database(step_.component, step_.connection()).execute(sql, parameters, {begin, take});
    if (!first) return false;
    for (const Column* copy : copies_) {
      const std::size_t at = index_of_column(names, copied_from(*copy));
      row.push_back(convert({(*first)[at], types[at]}, whole[row.size()].second));
    }
    return true;
  }

  Step& step_;
  Run& run_;
  std::vector<const Column*> keys_;
  std::vector<const Column*> copies_;
  Shape expected_;
};

}  // namespace

void fill_lookup_cache(Step& step) {
  if (has_full_cache(step)) Lookup(step).fill_cache();
}

void look_up(Step& step) { Lookup(step).run(); }

}  // namespace kontor::packages::flow
