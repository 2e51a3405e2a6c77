#include "files/lake/writer.h"

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "files/file_errors.h"
#include "types/json_values.h"
#include "types/nested.h"
#include "types/spelling.h"

namespace kontor::files::lake {

namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 20;

class LakeTextWriter final : public Writer {
 public:
  LakeTextWriter(const LakeLayout& layout, FileSink& sink)
      : layout_(layout), format_(layout.text), sink_(sink) {
    if (!same_name(format_.encoding, "UTF-8"))
      throw unsupported("writing a lake table in " + format_.encoding);
    std::vector<std::string> names;
    names.reserve(layout.columns.size());
    for (const LakeColumn& column : layout.columns)
      names.push_back(layout.format == LakeFormat::csv ? csv_field(column.name) : column.name);
    for (std::int64_t line = 0; line < format_.header_lines; ++line)
      text_ += join(names, format_.separator) + '\n';
  }

  void write(std::span<const Vector> columns, std::size_t rows) override {
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<std::string> fields;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        column_ = &layout_.columns[i];
        const Value value = columns[i].value(row);
        if (layout_.format == LakeFormat::hive_text) {
          fields.push_back(hive_field(value, column_->type, 0));
        } else if (layout_.format == LakeFormat::csv) {
          fields.push_back(value.is_null()
                               ? format_.null_text
                               : csv_field(spelled(value, column_->type, layout_.rules)));
        } else if (!value.is_null()) {
          fields.push_back(json_quoted(column_->name) + ':' +
                           json_of(value, column_->type, layout_.rules));
        }
      }
      // A blank line of CSV is no row.
      if (layout_.format == LakeFormat::csv && fields.size() == 1 && fields[0].empty())
        fields[0] = csv_field("");
      text_ += (layout_.format == LakeFormat::json ? "{" + join(fields, ",") + "}"
                                                   : join(fields, format_.separator)) +
               '\n';
      if (text_.size() >= piece_bytes) finish();
    }
  }

  void finish() override {
    sink_.write(layout_.zlib ? gzip_member(text_) : text_);
    text_.clear();
  }

 private:
  Error unwritable(std::string_view text, std::string_view remedy) const {
    return splitting_value(column_ != nullptr ? column_->name : "name", text, remedy);
  }

  bool splits(std::string_view text) const {
    return (std::string(text) + format_.separator).find(format_.separator) < text.size();
  }

  std::string csv_field(const std::string& text) const {
    const bool breaks = text.find_first_of("\r\n") != std::string::npos;
    if (!breaks && !splits(text) && !text.empty() && trim(text) == text &&
        (format_.quote == 0 || text.find(format_.quote) == std::string::npos))
      return text;
    if (breaks && !format_.multi_line)
      throw unwritable(text, "Give the table the option multiLine 'true'");
    if (format_.quote == 0 && (breaks || splits(text)))
      throw unwritable(text, "Give the table a quote");
    if (format_.quote == 0) return text;
    std::string quoted(1, format_.quote);
    for (const char c : text) {
      if (c == format_.quote || c == format_.escape)
        quoted += format_.escape != 0 ? format_.escape : c;
      quoted += c;
    }
    return quoted + format_.quote;
  }

  std::string hive_field(const Value& value, const Type& type, std::size_t level) const {
    if (value.is_null()) return format_.null_text;
    std::string field;
    if (type.is_nested()) {
      const Row members = members_of(value, type);
      const bool is_map = type.id == TypeId::map;
      for (std::size_t i = 0; i < members.size(); ++i) {
        if (i > 0) field += format_.inner_separators.at(level + (is_map ? i % 2 : 0));
        field += hive_field(members[i], type.at(i), level + (is_map ? 2 : 1));
      }
      return field;
    }
    std::string text =
        type.is_binary() ? to_base64(value.text()) : spelled(value, type, layout_.rules);
    if (text.find_first_of("\r\n") != std::string::npos)
      throw unwritable(text, "Replace the line break");
    const std::string marks = format_.inner_separators.substr(0, level);
    if (format_.escape == 0 && (splits(text) || text.find_first_of(marks) != std::string::npos))
      throw unwritable(text, "Give the table ESCAPED BY");
    if (format_.escape == 0) return text;
    for (const char c : text) {
      if (c == format_.escape || c == format_.separator[0] || marks.find(c) != std::string::npos)
        field += format_.escape;
      field += c;
    }
    return field;
  }

  const LakeLayout& layout_;
  const LakeText& format_;
  FileSink& sink_;
  const LakeColumn* column_ = nullptr;
  std::string text_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(const LakeLayout& layout, FileSink& sink) {
  if (layout.format > LakeFormat::orc) return std::make_unique<LakeTextWriter>(layout, sink);
  std::vector<OutputColumn> columns;
  columns.reserve(layout.columns.size());
  for (const LakeColumn& column : layout.columns) columns.push_back({column.name, column.type});
  const Codec codec = layout.zlib ? Codec::zlib : Codec::snappy;
  return layout.format == LakeFormat::orc
             ? orc_writer(codec, std::move(columns), sink, layout.rules.zone)
             : parquet_writer(codec, std::move(columns), sink);
}

Error splitting_value(std::string_view column, std::string_view text, std::string_view remedy) {
  return {errors::file_unwritable,
          "Column {}: '{}' holds a separator or a line break, and would not read back. {}, or "
          "store the table as Parquet or ORC.",
          column, excerpt(text), remedy};
}

std::string extension_of(const LakeLayout& layout) {
  static constexpr std::array extensions{".parquet", ".orc", ".txt", ".csv", ".json"};
  return extensions.at(static_cast<std::size_t>(layout.format)) +
         std::string(layout.zlib && layout.format > LakeFormat::orc ? ".gz" : "");
}

}  // namespace kontor::files::lake
