// The files of a lake table. A value that the workers cannot take fails the statement. Kontor then
// reads that one file itself, to say what is wrong with it and where.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/spark/data_files.h"
#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/conversions.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/fields.h"
#include "engine/spark/sql/scans.h"
#include "engine/spark/sql/sources.h"
#include "files/file_errors.h"
#include "files/lake/text_lines.h"

namespace kontor::engine::spark {
namespace {

using files::SourceFile;
using files::lake::Partitions;

// Files that one of Spark's readers can take together.
struct FileGroup {
  // Of Parquet and ORC, for each column that is read.
  std::vector<std::optional<StoredField>> fields;
  // Of text.
  std::size_t width = 0;
  std::vector<SourceFile> files;
};

class LakeWriter {
 public:
  LakeWriter(const plan::LakeScan& scan, const Partitions& partitions,
             std::span<const std::size_t> wanted, Site& site)
      : table_(scan.table),
        layout_(table_->layout),
        text_(layout_.text),
        scan_(scan),
        partitions_(partitions),
        site_(site) {
    for (const std::size_t index : wanted)
      (index < layout_.columns.size() ? stored_ : keys_).push_back(index);
    for (const auto& partition : partitions)
      all_.insert(all_.end(), partition.files.begin(), partition.files.end());
    if (layout_.format == LakeFormat::json) throw not_on_cluster("reading a table of JSON");
    if (is_text() && text_.multi_line)
      throw not_on_cluster("reading a table with the option multiLine");
    if (is_text()) require_readable({.encoding = text_.encoding});
    if (is_text() && !has_plain_lines({.encoding = text_.encoding}, 1))
      throw not_on_cluster("reading a table of UTF-16");
    for (const std::size_t index : stored_) {
      const Type& type = layout_.columns[index].type;
      if (type.is_nested() || type.id == TypeId::interval || type.id == TypeId::json ||
          (type.is_binary() && is_text())) {
        throw not_on_cluster(formatted("reading {} from a lake table", name_of(type.id)));
      }
    }
  }

  std::string write(bool places) {
    if (all_.empty()) return no_rows();
    site_.follow(site_.execution().progress.add_files(all_), all_);
    failure_ = site_.failure(
        [table = table_, all = all_, columns = stored_, execution = site_.execution()](
            std::string_view uri) { return diagnosis(table, all, columns, execution, uri); },
        "f");
    std::vector<std::string> parts;
    for (const FileGroup& group : groups())
      parts.push_back(is_text() ? text_part(group) : stored_part(group));
    const std::string rows = "(" + join(parts, " UNION ALL ") + ")";
    std::string list = "*, b AS at1, m AS at2";
    if ((keys_.empty() || partitions_.size() == 1) && (!places || all_.size() == 1)) {
      for (const std::size_t index : keys_) {
        list += formatted(", {} AS c{}",
                          literal(key_of(partitions_[0], index), scan_.columns[index].type), index);
      }
      return formatted("(SELECT {}, 0L AS at0 FROM {})", list, rows);
    }
    return formatted(
        "(SELECT /*+ BROADCAST(listed) */ {} FROM {} LEFT JOIN {} AS listed ON uri = f WHERE {})",
        list, rows, listing(), choose("uri IS NULL", cast(failure_, bit_type), "true"));
  }

 private:
  bool is_text() const { return layout_.format > LakeFormat::orc; }
  FileKind kind() const {
    return layout_.format == LakeFormat::orc ? FileKind::orc : FileKind::parquet;
  }

  const Value& key_of(const files::lake::Partition& partition, std::size_t index) const {
    return partition.keys.at(index - layout_.columns.size());
  }

  static Error diagnosis(const std::shared_ptr<const LakeTable>& table,
                         const std::vector<SourceFile>& all, std::span<const std::size_t> columns,
                         const Execution& execution, std::string_view uri) {
    const auto file = std::ranges::find(all, uri, uri_of);
    if (file == all.end()) return not_on_cluster("reading a file with such characters in its path");
    std::vector<Type> types;
    for (const std::size_t index : columns) types.push_back(table->layout.columns[index].type);
    files::LoadProgress progress;
    try {
      const auto one = std::make_shared<const Partitions>(Partitions{{{}, {*file}}});
      drain(*files::lake::open_source(table, one, columns, progress, execution.cancellation), types,
            [](std::span<const Vector>, std::size_t) {});
    } catch (const Error& error) {
      return error;
    }
    Error refusal = not_on_cluster("reading unusual spellings from a lake table");
    refusal.message += formatted(" '{}' has some.", file->location);
    return refusal;
  }

  std::string no_rows() const {
    std::string list = "0L AS at0, 0L AS at1, 0L AS at2";
    for (std::size_t i = 0; i < scan_.columns.size(); ++i)
      list += formatted(", {} AS c{}", literal({}, scan_.columns[i].type), i);
    return formatted("(SELECT {} WHERE false)", list);
  }

  // A row for each file, with its number and the keys of its partition.
  std::string listing() {
    std::vector<Type> types{string_type};
    std::string list = "c0 AS uri, row_id AS at0";
    for (const std::size_t index : keys_) {
      list += formatted(", c{} AS c{}", types.size(), index);
      types.push_back(scan_.columns[index].type);
    }
    std::vector<Row> rows;
    for (const auto& partition : partitions_) {
      for (const SourceFile& file : partition.files) {
        Row& row = rows.emplace_back(Row{uri_of(file)});
        for (const std::size_t index : keys_) row.push_back(key_of(partition, index));
      }
    }
    return formatted("(SELECT {} FROM {})", list, site_.sent(types, rows));
  }

  FileGroup shape_of(const SourceFile& file) const {
    const files::lake::Piece piece{layout_, file, stored_};
    FileGroup shape{.width = layout_.first_columns};
    if (is_text()) {
      // The first row tells how many fields all must have.
      files::lake::TextLines lines(piece);
      bool has_row = lines.next();
      while (has_row && lines.is_blank() && skips_blank_lines()) has_row = lines.next();
      if (has_row && !text_.permissive) shape.width = std::max(shape.width, lines.fields().size());
      return shape;
    }
    const StoredFile stored = describe_stored(file, kind(), false);
    std::vector<std::string> names;
    names.reserve(stored.fields.size());
    for (const StoredField& field : stored.fields) names.push_back(field.name);
    shape.fields.resize(stored_.size());
    if (names.empty()) return shape;
    const auto fields =
        files::in_file(file.location, [&] { return files::lake::fields_for(piece, names); });
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i]) shape.fields[i] = stored.fields[*fields[i]];
    }
    return shape;
  }

  std::vector<FileGroup> groups() const {
    std::vector<FileGroup> groups;
    for (const SourceFile& file : all_) {
      site_.execution().cancellation.throw_if_requested();
      const FileGroup shape = shape_of(file);
      const auto found = std::ranges::find_if(groups, [&](const FileGroup& group) {
        return group.fields == shape.fields && group.width == shape.width;
      });
      (found != groups.end() ? *found : groups.emplace_back(shape)).files.push_back(file);
    }
    return groups;
  }

  Sql or_failure(const Sql& value, const Sql& is_null) const {
    return formatted("coalesce({}, {})", value, choose(is_null, "NULL", failure_));
  }

  Sql from_text(const Sql& text, const Type& type, const ValueRules& rules,
                bool is_permissive) const {
    if (type.is_text() && type.length == Type::unlimited) return text;
    const Sql value =
        type.is_text() ? standard_fitted(text, type, true) : standard_reading(text, type, rules);
    Sql is_null = text + " IS NULL";
    if (is_permissive)
      is_null += " OR " + (type.is_text() ? "true" : is_no_standard_value(text, type, rules));
    return or_failure(value, is_null);
  }

  Sql from_stored(const Term& stored, const Type& type) const {
    const Type& from = stored.type;
    if (from.is_text() && !type.is_binary())
      return from_text(stored.sql, type, {Language::spark}, false);
    // Left as it is, Spark can skip the parts of a file that a condition rules out.
    if (from == type || (from.is_string() && type.is_binary()) ||
        (from.is_float() && type == float_type))
      return stored.sql;
    if (from.is_binary() && type.is_text()) {
      return from_text(or_failure(formatted("try_validate_utf8({})", cast(stored.sql, type)),
                                  stored.sql + " IS NULL"),
                       type, {}, false);
    }
    const bool is_exact =
        !from.is_float() && from.is_number() && !type.is_float() && type.is_number();
    if (is_exact && always_fits(from, type) && (from.is_integer() || !type.is_integer()))
      return exact_as(stored, type, false);
    const bool is_moment =
        from.id == TypeId::datetime2 && (type == instant_type || type == timestamp_type);
    const bool becomes_float = from.is_number() && !from.is_float() && type == float_type;
    const bool keeps_fraction = is_exact && (from.scale == 0 || !type.is_integer());
    if (!is_moment && !becomes_float && !keeps_fraction) {
      throw not_on_cluster(
          formatted("reading a field of {} as {}", name_of(from.id), name_of(type.id)));
    }
    return or_failure(stored_as({is_moment ? formatted("({} div 10 * 10 - IF({} < 0, 10, 0))",
                                                       stored.sql, stored.sql)
                                           : stored.sql,
                                 from},
                                type),
                      stored.sql + " IS NULL");
  }

  std::string stored_part(const FileGroup& group) {
    std::vector<StoredField> read;
    std::string list = "f, b, m";
    for (std::size_t i = 0; i < stored_.size(); ++i) {
      const Type& type = layout_.columns[stored_[i]].type;
      const std::optional<StoredField>& field = group.fields[i];
      const bool is_read = field && !field->read_as.empty();
      const Sql value =
          is_read ? from_stored({formatted("s{}", read.size()), field->type}, type) : "NULL";
      if (field) read.push_back(*field);
      list += formatted(", {} AS c{}", cast(value, type), stored_[i]);
    }
    return formatted("SELECT {} FROM {}", list, stored_rows(group.files, kind(), read, site_));
  }

  // In Hive's text of one column, that is how an empty value is written.
  bool skips_blank_lines() const {
    return layout_.format != LakeFormat::hive_text || layout_.first_columns > 1;
  }

  // Regular expressions for a field in quotes and for one without.
  std::pair<std::string, std::string> field_regexes() const {
    const std::string separator = regex_for(text_.separator);
    const std::string escape = regex_for(std::string(1, text_.escape));
    if (text_.quote == 0) {
      return {"(?!)",
              formatted("(?:{}(?!{}).)*+", text_.escape == 0 ? "" : escape + ".|", separator)};
    }
    const std::string quote = regex_for(std::string(1, text_.quote));
    return {formatted("{0}(?:{1}{0}{0}|[^{0}])*+{0}", quote,
                      text_.escape == 0 ? "" : formatted("{0}[{0}{1}]|", escape, quote)),
            formatted("(?!{})(?:(?!{}).)*+", quote, separator)};
  }

  // Without its quotes and escapes, or NULL.
  Sql field_text(const Sql& field) const {
    const std::string escape = regex_for(std::string(1, text_.escape));
    const Sql null_text = text_literal(text_.null_text);
    if (text_.quote == 0) {
      const Sql text = formatted("nullif({}, {})", field, null_text);
      const bool unescapes = text_.escape != 0 && layout_.format == LakeFormat::hive_text;
      return unescapes ? regex_replaced(text, "(?s)" + escape + "(.)", "$1") : text;
    }
    const std::string quote = regex_for(std::string(1, text_.quote));
    const Sql inner =
        formatted("nullif(substring({0}, 2, length({0}) - 2), {1})", field, null_text);
    return choose(
        formatted("startswith({}, {})", field, text_literal(std::string(1, text_.quote))),
        regex_replaced(
            inner, formatted("{0}({0})|{1}([{0}{1}])", quote, text_.escape == 0 ? quote : escape),
            "$1$2"),
        formatted("nullif({}, {})", field, null_text));
  }

  std::string text_part(const FileGroup& group) {
    std::string rows = text_rows(group.files, {.encoding = text_.encoding}, false, site_);
    if (text_.header_lines > 0) {
      rows = formatted(
          "(SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY f, b ORDER BY m) AS n FROM "
          "{}) WHERE b > 0 OR n > {})",
          rows, text_.header_lines);
    }
    const auto [in_quotes, plain] = field_regexes();
    const std::string separator = regex_for(text_.separator);
    const char special = text_.quote != 0 ? text_.quote : text_.escape;
    Sql fields = formatted("split(line, {})", text_literal(separator));
    if (special != 0) {
      const Sql all =
          formatted("regexp_extract_all(concat({}, line), {}, 1)", text_literal(text_.separator),
                    text_literal(formatted(R"((?s)\G{}({}|{}))", separator, in_quotes, plain)));
      const Sql is_whole = matches("line", formatted(R"((?s)^(?:{0}|{1})(?:{2}(?:{0}|{1}))*+\z)",
                                                     in_quotes, plain, separator));
      fields = choose(formatted("contains(line, {})", text_literal(std::string(1, special))),
                      choose(is_whole, all), fields);
    }
    std::string texts = "f, b, m";
    std::string list = "f, b, m";
    for (const std::size_t index : stored_) {
      const Type& type = layout_.columns[index].type;
      const Sql text = field_text(formatted("get(fields, {})", index));
      texts += formatted(", {} AS t{}",
                         type.is_text() ? text : let({text}, "IF(trim(@0) = '', NULL, @0)"), index);
      list += formatted(
          ", {} AS c{}",
          cast(from_text(formatted("t{}", index), type, layout_.rules, text_.permissive), type),
          index);
    }
    const Sql is_row =
        text_.permissive ? "fields IS NOT NULL" : formatted("size(fields) = {}", group.width);
    return formatted(
        "SELECT {} FROM (SELECT {} FROM (SELECT *, {} AS fields FROM {}) WHERE CASE WHEN {} THEN "
        "false WHEN is_valid_utf8(line) AND {} THEN true ELSE {} END)",
        list, texts, fields, rows, skips_blank_lines() ? "line = ''" : "false", is_row, failure_);
  }

  std::shared_ptr<const LakeTable> table_;
  const LakeLayout& layout_;
  const LakeText& text_;
  const plan::LakeScan& scan_;
  const Partitions& partitions_;
  Site& site_;
  std::vector<std::size_t> stored_;
  std::vector<std::size_t> keys_;
  std::vector<SourceFile> all_;
  Sql failure_;
};

}  // namespace

std::string scanned_lake(const plan::LakeScan& scan, const Partitions& partitions,
                         std::span<const std::size_t> wanted, bool places, Site& site) {
  return LakeWriter(scan, partitions, wanted, site).write(places);
}

}  // namespace kontor::engine::spark
