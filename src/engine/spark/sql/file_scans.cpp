// The files of a load or an external table.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "engine/spark/sql/fields.h"
#include "engine/spark/sql/node.h"
#include "engine/spark/sql/rejects.h"
#include "engine/spark/sql/scans.h"
#include "files/cells/cell_reader.h"
#include "files/delimited/punctuation.h"
#include "files/field_rules.h"
#include "files/file_errors.h"
#include "files/listing.h"
#include "files/open_scan.h"

namespace kontor::engine::spark {
namespace {

using files::SourceFile;
using Fields = std::vector<std::optional<std::size_t>>;
using Judgement = std::variant<Row, files::Reject>;

constexpr int code_of(Verdict verdict) { return static_cast<int>(verdict); }

// The SELECT list of the values, and the condition that each has been taken.
struct Conversions {
  void add(const FieldReading& reading) {
    const std::string name = formatted("c{}", count++);
    list += formatted(", {} AS {}", reading.value, name);
    names += ", " + name;
    if (!reading.is_null.empty())
      taken += formatted(" AND ({} IS NOT NULL OR {})", name, reading.is_null);
  }

  int count = 0;
  std::string list;
  std::string names;
  std::string taken;
};

FieldReading absent(const FileColumn& column, const FileRequest& request) {
  return column.ignored ? FieldReading{literal({}, column.type), ""}
                        : read_missing_field(column, request);
}

std::string schema_of(const FileRequest& request) {
  std::string schema = "f STRING, b BIGINT, m BIGINT, verdict INT, breaks INT, raw BINARY";
  for (std::size_t i = 0; i < request.columns.size(); ++i) {
    schema += formatted(", c{} {}", i, spark_type(request.columns[i].type));
  }
  return schema;
}

Judgement judged(const FileRequest& request,
                 const std::function<files::Cell(std::size_t column)>& cell_for) {
  Row row;
  for (const FileColumn& column : request.columns) {
    files::FieldResult result =
        files::FieldRules(column, request.format, request.leniency).read(cell_for(row.size()));
    if (auto* fault = std::get_if<files::FieldFault>(&result)) {
      return files::Reject{.column = column.name,
                           .value = std::move(fault->value),
                           .reason = std::move(fault->reason)};
    }
    row.push_back(std::get<Value>(std::move(result)));
  }
  return row;
}

Fields by_position(const FileRequest& request) {
  Fields fields(request.columns.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!request.columns[i].ignored) fields[i] = i;
  }
  return fields;
}

class TextScan {
 public:
  TextScan(const FileRequest& request, SourceFiles files)
      : request_(request),
        format_(request.format),
        marks_(format_),
        fields_(by_position(request)),
        width_(fields_.size()) {
    if (!request.layout.empty())
      throw not_on_cluster("a format file with terminators or widths of its own");
    require_readable(format_);
    if (request.match != FieldMatch::leading && request.match != FieldMatch::name) return;
    std::optional<std::pair<std::size_t, Fields>> common;
    for (const SourceFile& file : files) {
      if (!read_start(file)) continue;
      if (common && *common != std::pair(width_, fields_)) {
        throw not_on_cluster("reading files of text with different fields in one load");
      }
      common = {width_, fields_};
    }
  }

  // `source` is as text_rows() gives it.
  std::string marked(const std::string& source, bool whole) const {
    Conversions values;
    std::string texts;
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const FileColumn& column = request_.columns[i];
      if (!fields_[i]) {
        values.add(absent(column, request_));
        continue;
      }
      const Sql field = formatted("nvl(get(fields, {}), '')", *fields_[i]);
      texts += formatted(", {0} = '' AS e{1}, {2} AS t{1}", trims() ? "trim(" + field + ")" : field,
                         i, unquoted(field));
      values.add(read_text_field(formatted("t{}", i), formatted("e{}", i), column, request_));
    }
    const bool is_ragged = request_.match == FieldMatch::ragged;
    const std::string verdict = formatted(
        "CASE WHEN {} THEN {} WHEN {} THEN {} WHEN is_valid_utf8(line) AND {} AND width {} {}{} "
        "THEN {} ELSE {} END",
        is_skipped(), code_of(Verdict::skipped),
        whole || marks_.quote.empty() ? "false" : is_unfinished(), code_of(Verdict::unfinished),
        is_well_quoted(), is_ragged ? "<=" : "=", width_, values.taken, code_of(Verdict::taken),
        code_of(Verdict::doubted));
    const Sql breaks =
        whole || !format_.row_terminator.ends_with('\n')
            ? formatted("regexp_count(line, {})", text_literal(marks_.row_end + R"(|\n)"))
            : "0";
    return formatted(
        "SELECT f, b, m, verdict, {} AS breaks, IF(verdict = {}, CAST(line AS BINARY), NULL) AS "
        "raw{} FROM ("
        "SELECT *, {} AS verdict FROM (SELECT *{} FROM (SELECT f, b, m, line, size(fields) AS "
        "width{} FROM ("
        "SELECT *, {} AS fields FROM {}))))",
        format_.row_terminator.empty() && !whole ? "0" : breaks, code_of(Verdict::doubted),
        values.names, verdict, values.list, texts, split(), source);
  }

  Judgement judge(std::string_view raw) const {
    FileRequest own = request_;
    own.format.encoding = "UTF-8";
    own.format.compression = Compression::none;
    // After a row of its own, so that it is not taken for the start of a file.
    const SourceFile file = file_in_memory(formatted("first{}{}", row_end(), raw));
    const auto reader = files::delimited_cells(file, own, [](std::size_t) {});
    reader->next();
    const files::CellRow* found = reader->next();
    const files::Cell empty;
    const files::CellRow row = found != nullptr ? *found : files::CellRow{.cells = {&empty, 1}};
    if (!row.fault.empty()) return files::Reject{.reason = row.fault};
    if (row.cells.size() != width_ && request_.match != FieldMatch::ragged) {
      return files::Reject{.reason = files::wrong_field_count(row.cells.size(), width_)};
    }
    if (row.cells.size() > width_)
      throw not_on_cluster("a row of a flat file with quotes and too many fields");
    return judged(request_, [&](std::size_t column) {
      return fields_[column].value_or(width_) < row.cells.size() ? row.cells[*fields_[column]]
                                                                 : empty;
    });
  }

  std::string row_end() const {
    return format_.row_terminator.empty() ? "\n" : files::Punctuation(format_).row_ends.back();
  }
  std::size_t width() const { return width_; }

 private:
  // Takes the fields from the header or the first row, and returns false if there is none.
  bool read_start(const SourceFile& file) {
    const bool by_name = request_.match == FieldMatch::name;
    const auto reader = files::open_cells(file, request_, [](std::size_t) {});
    while (const files::CellRow* row = reader->next()) {
      if (row->number < format_.first_row - (by_name ? 1 : 0)) continue;
      if (!by_name && ((row->is_blank_line && fields_.size() > 1) || !row->fault.empty())) continue;
      width_ = by_name ? row->cells.size() : std::max(row->cells.size(), fields_.size());
      if (!by_name) return true;
      std::vector<std::string> names;
      for (const files::Cell& cell : row->cells) names.emplace_back(cell.text);
      fields_ = files::match_fields(request_, names);
      files::in_file(file.location, [&] { files::require_a_match(fields_, names); });
      return true;
    }
    return false;
  }

  bool trims() const {
    return request_.leniency.trim_space && format_.field_terminator.find(' ') == std::string::npos;
  }
  std::string opening() const { return trims() ? " *+" : ""; }
  Sql has_quote() const { return formatted("contains(line, {})", text_literal(format_.quote)); }

  Sql split() const {
    const bool is_ragged = request_.match == FieldMatch::ragged;
    Sql plain = formatted("split(line, {}, {})", text_literal(marks_.separator),
                          is_ragged ? std::to_string(width_) : "-1");
    if (marks_.quote.empty()) return plain;
    const std::string field = formatted(R"((?s)\G{}((?:{}{})?+{}))", marks_.separator, opening(),
                                        marks_.quoted, marks_.plain);
    return choose(has_quote(),
                  formatted("regexp_extract_all(concat({}, line), {}, 1)",
                            text_literal(format_.field_terminator), text_literal(field)),
                  plain);
  }

  Sql unquoted(const Sql& field) const {
    Sql text = trims() ? formatted("trim({})", field) : field;
    if (marks_.quote.empty()) return text;
    return filled(
        "IF(startswith(@0, @1), replace(substring(@0, length(@1) + 1, length(@0) - 2 * "
        "length(@1)), @2, @1), @0)",
        {text, text_literal(format_.quote), text_literal(format_.quote + format_.quote)});
  }

  // Whether the line has quotes, and some field in it does not match.
  Sql has_other_field(const std::string& field) const {
    return formatted(
        "({} AND NOT {})", has_quote(),
        matches("line", formatted(R"((?s)^(?:{0})(?:{1}(?:{0}))*+\z)", field, marks_.separator)));
  }

  Sql is_unfinished() const {
    return has_other_field(formatted("(?:{0}{1}|(?!{0}{2})){3}", opening(), marks_.quoted,
                                     marks_.quote, marks_.plain));
  }

  Sql is_well_quoted() const {
    if (marks_.quote.empty()) return "true";
    return "NOT " + has_other_field(formatted("{0}{1}{0}|(?!{0}{2}){3}", opening(), marks_.quoted,
                                              marks_.quote, marks_.plain));
  }

  // With one column, a blank line is how a NULL is written.
  Sql is_skipped() const {
    if (request_.leniency.skip_empty_rows) {
      return matches("line", formatted(R"(^{0}(?:{1}{0})*+\z)", opening(), marks_.separator));
    }
    if (width_ == 1 && fields_.size() == 1) return "false";
    return formatted("(trim(LEADING {} FROM line) = '')", text_literal(trims() ? " \r\n" : "\r\n"));
  }

  const FileRequest& request_;
  const DelimitedFormat& format_;
  Delimiters marks_;
  Fields fields_;
  std::size_t width_;
};

std::string no_rows(const FileRequest& request) {
  std::string list = "0L AS at0, 0L AS at1, 0L AS at2";
  for (std::size_t i = 0; i < request.columns.size(); ++i) {
    list += formatted(", {} AS c{}", literal({}, request.columns[i].type), i);
  }
  return formatted("(SELECT {} WHERE false)", list);
}

// The rows are converted once and kept, since they are read for the checks and again for the query.
std::string scanned_text(const FileRequest& request, SourceFiles files, bool places, Site& site) {
  const TextScan scan(request, files);
  if (files.empty()) {
    // For its refusals.
    scan.marked("", false);
    return no_rows(request);
  }
  for (bool whole = !has_plain_lines(request.format, scan.width());; whole = true) {
    const MarkedRows rows{
        site.kept(scan.marked(text_rows(files, request.format, whole, site), whole),
                  schema_of(request)),
        [&](std::size_t, std::string_view raw) { return scan.judge(raw); },
        [](std::string_view raw) { return std::string(raw); }};
    if (std::string sql = checked_rows(rows, request, files, places, site); !sql.empty())
      return sql;
  }
}

// Files whose columns have the same fields.
struct FileGroup {
  std::vector<std::optional<StoredField>> fields;
  std::vector<SourceFile> files;
};

std::string marked_group(const FileGroup& group, const FileRequest& request, bool& can_fail,
                         Site& site) {
  Conversions values;
  std::vector<StoredField> read;
  std::vector<Sql> raw{"''"};
  for (const FileColumn& column : request.columns) {
    const std::optional<StoredField>& field = group.fields[values.count];
    if (!field) {
      values.add(absent(column, request));
      continue;
    }
    const Term stored{formatted("s{}", read.size()), field->type};
    read.push_back(*field);
    raw.insert(raw.end() - 1, as_exact_text(stored));
    values.add(field->read_as.empty() ? FieldReading()
                                      : read_stored_field(stored, column, request));
  }
  can_fail = can_fail || !values.taken.empty();
  return formatted(
      "SELECT f, b, m, IF(true{0}, {1}, {2}) AS verdict, 0 AS breaks, IF(true{0}, NULL, "
      "CAST(concat_ws(';', {3}) AS BINARY)) "
      "AS raw{4} FROM (SELECT *{5} FROM {6})",
      values.taken, code_of(Verdict::taken), code_of(Verdict::doubted), join(raw, ", "),
      values.names, values.list, stored_rows(group.files, request.kind, read, site));
}

std::string scanned_stored(const FileRequest& request, SourceFiles files, bool places, Site& site) {
  if (files.empty()) return no_rows(request);
  std::vector<FileGroup> groups;
  std::vector<std::size_t> group_of;
  std::int64_t rows = 0;
  for (const SourceFile& file : files) {
    const StoredFile stored = describe_stored(file, request.kind, true);
    rows += stored.rows.value_or(0);
    std::vector<std::string> names;
    names.reserve(stored.fields.size());
    for (const StoredField& field : stored.fields) names.push_back(field.name);
    FileGroup own;
    files::in_file(file.location, [&] {
      const Fields fields = files::match_fields(request, names);
      files::require_a_match(fields, names);
      for (const auto& field : fields)
        own.fields.push_back(field ? std::optional(stored.fields[*field]) : std::nullopt);
    });
    group_of.push_back(std::ranges::find(groups, own.fields, &FileGroup::fields) - groups.begin());
    (group_of.back() < groups.size() ? groups[group_of.back()] : groups.emplace_back(own))
        .files.push_back(file);
  }
  const bool is_orc = request.kind == FileKind::orc;
  bool can_fail = is_orc || request.format.first_row > 1 || request.format.last_row > 0;
  std::vector<std::string> parts;
  parts.reserve(groups.size());
  for (const FileGroup& group : groups)
    parts.push_back(marked_group(group, request, can_fail, site));
  const std::string sql = join(parts, " UNION ALL ");
  if (!can_fail) return unchecked_rows("(" + sql + ")", request, files, rows, places, site);
  const auto judge = [&](std::size_t file, std::string_view raw) {
    Value value;
    std::string buffer;
    return judged(request, [&](std::size_t column) {
      const std::optional<StoredField>& field = groups[group_of[file]].fields[column];
      if (!field) return files::Cell();
      const std::string_view text = raw.substr(0, raw.find(';'));
      raw.remove_prefix(text.size() + 1);
      value = value_from_text(text, field->type);
      return cell_of(value, field->type, buffer);
    });
  };
  // ORC's rows have no numbers of their own, so those that they are given must be kept.
  return checked_rows({is_orc ? site.kept(sql, schema_of(request)) : "(" + sql + ")", judge,
                       [](std::string_view) { return std::string(); }},
                      request, files, places, site);
}

}  // namespace

std::string scanned_files(const plan::FileScan& scan, bool places, Site& site) {
  const FileRequest& request = *scan.request;
  if (request.sent_rows) {
    std::vector<Type> types;
    types.reserve(request.columns.size());
    for (const FileColumn& column : request.columns) types.push_back(column.type);
    return formatted("(SELECT *, 0L AS at0, 0L AS at1, row_id AS at2 FROM {})",
                     site.sent(types, *request.sent_rows));
  }
  if (request.kind > FileKind::orc) {
    throw not_on_cluster(request.kind == FileKind::json_lines ? "reading JSON Lines"
                         : request.kind == FileKind::xlsx     ? "reading a workbook"
                                                              : "reading a file as one value");
  }
  const std::vector<SourceFile> files = site.is_rehearsal()
                                            ? std::vector<SourceFile>()
                                            : files::list_files(site.execution().mounts, request);
  return (request.kind == FileKind::delimited ? scanned_text : scanned_stored)(request, files,
                                                                               places, site);
}

}  // namespace kontor::engine::spark
