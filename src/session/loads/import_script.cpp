#include "session/loads/import_script.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "files/location.h"
#include "files/suggest/table_start.h"
#include "syntax/tsql/parser.h"
#include "types/json_text.h"

namespace kontor::session::loads {
namespace {

std::string enclosed(char open, std::string_view text, char close) {
  std::string result(1, open);
  for (const char character : text) result.append(character == close ? 2 : 1, character);
  return result += close;
}

std::string bracketed(std::string_view name) { return enclosed('[', name, ']'); }
std::string quoted(std::string_view text) { return enclosed('\'', text, '\''); }

std::string quoted_mark(std::string_view mark) {
  constexpr std::string_view special = "\t\n\r\\";
  std::string text;
  for (const char character : mark) {
    const std::size_t index = special.find(character);
    text += index == special.npos ? std::string(1, character) : formatted("\\{}", "tnr\\"[index]);
  }
  return quoted(text);
}

// Empty where the columns find their fields without one.
std::string column_list(const FileRequest& request) {
  std::vector<std::string> items;
  bool is_needed = false;
  for (std::size_t i = 0; i < request.columns.size(); ++i) {
    const FileColumn& column = request.columns[i];
    const bool is_renamed = !column.field.empty() && column.field != column.name;
    is_needed = is_needed || column.ignored || is_renamed;
    if (column.ignored) continue;
    items.push_back(bracketed(column.name));
    if (request.match != FieldMatch::name) items.back() += formatted(" {}", i + 1);
    if (!column.field.empty())
      items.back() += " " + quoted(formatted("$.\"{}\"", json_escaped(column.field)));
  }
  return is_needed ? formatted(" ({})", join(items, ", ")) : "";
}

// Those that differ from their defaults.
std::vector<std::string> options_of(const FileRequest& request) {
  // In the order of FileKind and of DateOrder.
  constexpr std::array kinds{"CSV", "PARQUET", "ORC", "JSONL", "XLSX"};
  constexpr std::array orders{"mdy", "dmy", "ymd"};
  const DelimitedFormat& format = request.format;
  const Leniency& leniency = request.leniency;
  std::vector<std::string> options;
  const auto add = [&](bool applies, std::string_view name, const auto& value) {
    if (applies) options.push_back(formatted("{} = {}", name, value));
  };
  const bool is_text = request.kind == FileKind::delimited;
  const bool is_typed = request.kind == FileKind::parquet || request.kind == FileKind::orc;
  std::vector<std::string> nulls(leniency.nulls.size());
  std::ranges::transform(leniency.nulls, nulls.begin(), quoted);
  add(true, "FILE_TYPE", quoted(kinds.at(static_cast<std::size_t>(request.kind))));
  add(is_typed && request.match == FieldMatch::name, "MATCH_BY_COLUMN_NAME", "'ON'");
  add(!request.sheet.empty(), "SHEET", quoted(request.sheet));
  add(format.encoding != "UTF-8", "ENCODING", quoted(format.encoding));
  add(is_text, "FIELDTERMINATOR", quoted_mark(format.field_terminator));
  add(is_text && format.row_terminator != "\n", "ROWTERMINATOR",
      quoted_mark(format.row_terminator));
  add(is_text && format.quote != "\"", "FIELDQUOTE", quoted_mark(format.quote));
  add(format.first_row > 1, "FIRSTROW", format.first_row);
  add(format.last_row > 0, "LASTROW", format.last_row);
  // Even the default, since the session in which the script runs later may have another.
  add(!is_typed &&
          std::ranges::any_of(request.columns, [](const auto& c) { return c.type.is_temporal(); }),
      "DATEFORMAT", quoted(orders.at(static_cast<std::size_t>(format.date_order))));
  add(leniency.numbers.decimal != '.', "DECIMAL_SEPARATOR", "','");
  add(!leniency.numbers.thousands.empty(), "THOUSANDS_SEPARATOR",
      quoted(leniency.numbers.thousands));
  add(!nulls.empty(), "NULL_IF", formatted("({})", join(nulls, ", ")));
  add(leniency.trim_space, "TRIM_SPACE", "'ON'");
  add(leniency.skip_empty_rows, "SKIP_EMPTY_ROWS", "'ON'");
  add(request.rejects.limit > 0, "MAXERRORS", static_cast<std::int64_t>(request.rejects.limit));
  return options;
}

}  // namespace

std::string import_script(std::string_view table, std::string_view location,
                          const FileRequest& request) {
  std::optional<syntax::Name> name = syntax::tsql::parse_object_name(table);
  if (!name) throw Error(errors::syntax, "'{}' is not the name of a table.", excerpt(table));
  for (std::string& part : name->parts) part = part.empty() ? "" : bracketed(part);
  std::vector<std::string> columns;
  for (const FileColumn& column : request.columns) {
    if (column.ignored) continue;
    columns.push_back(formatted("    {} {}", bracketed(column.name), name_of(column.type)));
  }
  return formatted("CREATE TABLE {0} (\n{1}\n);\nCOPY INTO {0}{2}\nFROM {3}\nWITH ({4});\n",
                   join(name->parts, "."), join(columns, ",\n"), column_list(request),
                   quoted(location), join(options_of(request), ", "));
}

std::string import_batch(const std::string& script) {
  return "SET XACT_ABORT ON; BEGIN TRANSACTION; " + script + "COMMIT;";
}

std::string table_named_after(std::string_view location) {
  std::vector<std::string_view> names = files::segments_of(location, "/\\");
  for (; !names.empty(); names.pop_back()) {
    std::string_view name = names.back();
    if (ascii_lower(name).ends_with(".gz")) name.remove_suffix(3);
    name = trim(name.substr(0, name.rfind('.')), "*.#@_- ");
    if (!name.empty()) return bracketed(files::suggest::tidy_name(name));
  }
  return "[imported]";
}

}  // namespace kontor::session::loads
