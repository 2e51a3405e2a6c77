#include "jobs/project/declarations.h"

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.h"
#include "jobs/project/setting.h"
#include "packages/databases/sql_text.h"
#include "syntax/tsql/parser.h"

namespace kontor::jobs {
namespace {

using Keys = std::vector<Setting::Key>;

TableName table_named(const Setting& setting, const std::string& text) {
  const std::optional<syntax::Name> name = syntax::tsql::parse_object_name(text);
  if (!name || name->parts.size() > 3 || name->last().starts_with('#'))
    throw setting.wrong(formatted("'{}' is not the name of a table.", excerpt(text)));
  return name->parts;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Keys source_keys(Source& source) {
  return {{"connection", [&](const Setting& value) { source.connection = value.text(); }},
          {"table", [&](const Setting& value) { source.table = table_named(value, value.text()); }},
          {"query", [&](const Setting& value) { source.query = trim(value.text(), " \t\r\n;"); }}};
}

void read_with(const Setting& setting, Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  setting.read(keys);
}

void require_one_source(const Setting& setting, const Source& source, std::string_view choices) {
  const int given = (source.table.empty() ? 0 : 1) + (source.query.empty() ? 0 : 1) +
                    (source.files.empty() ? 0 : 1);
  if (given != 1) throw setting.wrong(formatted("'{}' needs one of {}.", setting.key(), choices));
}

void read_format(const Setting& setting, Load& load) {
  for (const Setting& option : setting.members()) {
    const std::string name = ascii_upper(option.key());
    if (name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != std::string::npos)
      throw option.wrong("The names under 'format' are those of COPY INTO's options.");
    std::vector<std::string> values = option.texts();
    for (std::string& value : values) {
      const bool is_number = name.ends_with("ROW") || name == "MAXERRORS";
      if (!is_number || !is_digits(value)) value = packages::quoted_text(value);
    }
    load.format.emplace_back(
        name, option.is_list() || name == "NULL_IF" ? '(' + join(values, ", ") + ')' : values[0]);
  }
}

void read_bounds(const Setting& setting, Check& check) {
  setting.read({{"min", [&](const Setting& value) { check.least = value.number(); }},
                {"max", [&](const Setting& value) { check.most = value.number(); }}});
  if (!check.least && !check.most) throw setting.wrong("Give min, max or both.");
}

// Each of these keys must be there.
void read_all(const Setting& setting, const Keys& keys) {
  setting.read(keys);
  for (const Setting::Key& key : keys) {
    if (std::ranges::count(setting.members(), key.name, &Setting::key) == 0)
      throw setting.wrong(formatted("'{}' needs '{}'.", setting.key(), key.name));
  }
}

void read_rule(const Setting& setting, Check& check) {
  const Setting::Key column{"column",
                            [&](const Setting& value) { check.columns = {value.text()}; }};
  const auto texts_to = [](std::vector<std::string>& list) {
    return [&list](const Setting& value) {
      list = value.texts();
      if (list.empty()) throw value.wrong("The list is empty.");
    };
  };
  switch (check.kind) {
    case CheckKind::not_null:
    case CheckKind::unique: return texts_to(check.columns)(setting);
    case CheckKind::accepted_values:
      return read_all(setting, {column, {"values", texts_to(check.values)}});
    case CheckKind::references:
      read_all(
          setting,
          {{"column", texts_to(check.columns)},
           {"table",
            [&](const Setting& value) { check.referenced = table_named(value, value.text()); }},
           {"to", texts_to(check.referenced_columns)}});
      if (check.columns.size() != check.referenced_columns.size())
        throw setting.wrong("'column' and 'to' must name as many columns.");
      return;
    case CheckKind::row_count:
    case CheckKind::row_count_change: return read_bounds(setting, check);
    case CheckKind::freshness:
      return read_all(
          setting,
          {column, {"max_age", [&](const Setting& value) { check.max_age = value.duration(); }}});
    case CheckKind::sql: check.query = setting.text();
  }
}

Check read_check(const Setting& setting, const TableName& table) {
  // In the order of CheckKind.
  static constexpr auto kinds =
      std::to_array<std::string_view>({"not_null", "unique", "accepted_values", "references",
                                       "row_count", "row_count_change", "freshness", "sql"});
  Check check{.table = table};
  int rules = 0;
  Keys keys;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    keys.push_back({kinds[i], [&, i](const Setting& value) {
                      ++rules;
                      check.kind = static_cast<CheckKind>(i);
                      read_rule(value, check);
                      check.name = kinds[i];
                      if (!check.columns.empty())
                        check.name += '(' + join(check.columns, ", ") + ')';
                    }});
  }
  read_with(setting, keys,
            {{"name", [&](const Setting& value) { check.name = value.text(); }},
             {"where", [&](const Setting& value) { check.condition = value.text(); }},
             {"blocking", [&](const Setting& value) { check.is_blocking = value.flag(); }}});
  if (rules != 1) throw setting.wrong("Each item of the list is one check, such as not_null: id.");
  if (check.kind == CheckKind::sql && !check.condition.empty())
    throw setting.wrong("'where' is not for 'sql'. Put the condition into the query.");
  return check;
}

}  // namespace

Load read_load(const Setting& setting) {
  Load load{.target = table_named(setting, setting.key())};
  const auto read_look_back = [&](const Setting& value) {
    if (load.key.empty())
      throw value.wrong("'look_back' reads rows again, so it needs a 'key' to tell them by.");
    if (is_digits(value.text())) {
      load.look_back_count = value.integer(0, std::numeric_limits<int>::max());
    } else {
      load.look_back_time = value.duration();
    }
  };
  read_with(setting, source_keys(load.source),
            {{"files", [&](const Setting& value) { load.source.files = value.text(); }},
             {"format", [&](const Setting& value) { read_format(value, load); }},
             {"watermark", [&](const Setting& value) { load.watermark = value.text(); }},
             {"key", [&](const Setting& value) { load.key = value.texts(); }},
             {"look_back", read_look_back}});
  require_one_source(setting, load.source, "table, query and files");
  if (load.source.files.empty()) {
    if (load.watermark.empty())
      throw setting.wrong(
          formatted("'{}' needs a watermark: a column that rises with each new or changed row.",
                    setting.key()));
    if (!load.format.empty()) throw setting.wrong("'format' is for files.");
  } else if (!load.watermark.empty() || !load.source.connection.empty() || load.look_back_time ||
             load.look_back_count) {
    throw setting.wrong("A load of files takes no connection, watermark or look_back.");
  }
  return load;
}

Dimension read_dimension(const Setting& setting) {
  Dimension dimension{.target = table_named(setting, setting.key())};
  const auto of_history = [&](const Setting& value) {
    if (!dimension.keeps_history) throw value.wrong(formatted("'{}' is for type 2.", value.key()));
    return value;
  };
  const auto read_deletions = [&](const Setting& value) {
    const bool keeps = value.choice({"keep", dimension.keeps_history ? "close" : "remove"}) == 0;
    if (!keeps)
      dimension.deletions = dimension.keeps_history ? Deletions::close : Deletions::remove;
  };
  read_with(
      setting, source_keys(dimension.source),
      {{"type", [&](const Setting& value) { dimension.keeps_history = value.integer(1, 2) == 2; }},
       {"key", [&](const Setting& value) { dimension.key = value.texts(); }},
       {"surrogate", [&](const Setting& value) { dimension.surrogate = value.text(); }},
       {"deletions", read_deletions},
       {"overwrite",
        [&](const Setting& value) { dimension.overwritten = of_history(value).texts(); }},
       {"valid_from",
        [&](const Setting& value) { dimension.valid_from = of_history(value).text(); }},
       {"valid_to", [&](const Setting& value) { dimension.valid_to = of_history(value).text(); }},
       {"is_current",
        [&](const Setting& value) { dimension.is_current = of_history(value).text(); }}});
  require_one_source(setting, dimension.source, "table and query");
  if (dimension.key.empty() || std::ranges::count(setting.members(), "type", &Setting::key) == 0)
    throw setting.wrong(formatted("'{}' needs a type, 1 or 2, and a key.", setting.key()));
  return dimension;
}

std::vector<Check> read_checks(const Setting& setting) {
  const TableName table = table_named(setting, setting.key());
  std::vector<Check> checks;
  std::multiset<std::string> names;
  for (const Setting& item : setting.items()) {
    Check& check = checks.emplace_back(read_check(item, table));
    names.insert(check.name);
    if (const std::size_t count = names.count(check.name); count > 1)
      check.name += formatted(" {}", count);
  }
  return checks;
}

}  // namespace kontor::jobs
