#include "engine/spark/sql/sources.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <arrow/type.h>
#include <unicode/ucnv.h>

#include "base/text.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/statement.h"
#include "files/cells/text_buffer.h"
#include "files/columnar/arrow_values.h"
#include "files/columnar/description.h"
#include "files/columnar/parquet_file.h"
#include "files/delimited/punctuation.h"
#include "files/file_errors.h"
#include "files/lake/piece.h"
#include "files/location.h"
#include "files/text_stream.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

using files::SourceFile;

class MemoryFile final : public files::FileOpener {
 public:
  explicit MemoryFile(std::string text) : text_(std::move(text)) {}

  std::unique_ptr<files::FileBytes> open(const SourceFile& /*file*/) const override {
    return std::make_unique<Bytes>(text_);
  }

 private:
  struct Bytes final : files::FileBytes {
    explicit Bytes(std::string_view all) : text(all) {}
    void read(std::uint64_t offset, std::span<char> buffer) const override {
      text.copy(buffer.data(), buffer.size(), offset);
    }
    std::string_view text;
  };

  std::string text_;
};

bool is_encoding(const DelimitedFormat& format, const char* name) {
  return ucnv_compareNames(format.encoding.c_str(), name) == 0;
}

bool is_wide(const DelimitedFormat& format) {
  return is_encoding(format, "UTF-16") || is_encoding(format, "UTF-16LE") ||
         is_encoding(format, "UTF-16BE");
}

// The character of each byte, or U+FFFD. Empty unless the encoding is ASCII and single bytes.
std::u32string characters_of_bytes(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  if (U_FAILURE(status) || ucnv_getMaxCharSize(converter.getAlias()) != 1) return {};
  std::u32string characters;
  for (char32_t code = 0; code <= 0xFF; ++code) {
    const auto byte = static_cast<char>(code);
    char16_t unit = 0xFFFD;
    status = U_ZERO_ERROR;
    ucnv_toUChars(converter.getAlias(), &unit, 1, &byte, 1, &status);
    if (code >= ' ' && code < 0x7F && char32_t{unit} != code) return {};
    characters += unit;
  }
  return characters;
}

Sql decoded_text(const DelimitedFormat& format, Site& site) {
  if (is_encoding(format, "UTF-8")) return "value";
  if (is_wide(format)) {
    return formatted(
        "IF(hex(substring(CAST(value AS BINARY), 1, 2)) {}, decode(CAST(value AS BINARY), "
        "'UTF-16BE'), decode(CAST(value AS BINARY), 'UTF-16LE'))",
        is_encoding(format, "UTF-16BE") ? "<> 'FFFE'" : "= 'FEFF'");
  }
  std::u32string latin;
  std::u32string own;
  std::u32string undefined;
  const std::u32string characters = characters_of_bytes(format.encoding);
  for (char32_t code = 1; code <= 0xFF; ++code) {
    if (characters[code] == code) continue;
    if (characters[code] == 0xFFFD) undefined += code;
    latin += code;
    own += characters[code];
  }
  const Sql bytes = "decode(CAST(value AS BINARY), 'ISO-8859-1')";
  Sql text =
      formatted("translate({}, {}, {})", bytes, quoted_characters(latin), quoted_characters(own));
  if (undefined.empty()) return text;
  const Sql failure = site.failure(
      [encoding = format.encoding](std::string_view file) {
        return Error(errors::file_unreadable, "{}: The file has a byte that is not valid {}.", file,
                     encoding);
      },
      "_metadata.file_name");
  return choose(matches(bytes, "[" + class_members(undefined) + "]"), failure, text);
}

std::vector<std::string> paths_of(SourceFiles files) {
  std::vector<std::string> paths;
  for (const SourceFile& file : files) {
    if (files::kind_of(file.path) == files::LocationKind::url) {
      throw not_on_cluster("reading files in Azure or S3");
    }
    const std::string name = std::filesystem::path(file.path).filename();
    if (name.starts_with('.') || name.starts_with('_') || name.find(':') != std::string::npos) {
      throw not_on_cluster("reading a file whose name starts with . or _, or has a colon");
    }
    paths.push_back(file.path);
  }
  return paths;
}

// Spark goes by the name alone.
void require_named_compression(const SourceFile& file, const DelimitedFormat& format) {
  static constexpr std::array others{".bz2", ".deflate", ".lz4", ".snappy",
                                     ".zst", ".zstd",    ".gzip"};
  if (files::needs_decoding(file, {.compression = format.compression}) !=
          file.path.ends_with(".gz") ||
      std::ranges::any_of(others, [&](const char* end) { return file.path.ends_with(end); })) {
    throw not_on_cluster("reading a file whose name does not tell its compression");
  }
}

StoredField parquet_field(std::string name, const arrow::DataType& stored, bool is_int96) {
  using Id = arrow::Type;
  StoredField field{std::move(name), "", files::type_of(stored)};
  switch (stored.id()) {
    case Id::INT8: field.read_as = "TINYINT"; break;
    case Id::UINT8: field.type = smallint_type; [[fallthrough]];
    case Id::BOOL:
    case Id::INT16:
    case Id::UINT16:
    case Id::INT32:
    case Id::UINT32:
    case Id::INT64:
    case Id::UINT64:
    case Id::DECIMAL32:
    case Id::DECIMAL64:
    case Id::DECIMAL128:
    case Id::FLOAT:
    case Id::DOUBLE:
    case Id::DATE32:
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::STRING:
    case Id::LARGE_STRING: field.read_as = spark_type(field.type); break;
    case Id::TIMESTAMP: {
      const auto unit = static_cast<const arrow::TimestampType&>(stored).unit();
      field.read_as = is_int96 ? "TIMESTAMP" : "BIGINT";
      const Sql ticks = is_int96                         ? "try_multiply(unix_micros(@0), 10L)"
                        : unit == arrow::TimeUnit::NANO  ? "((@0 - pmod(@0, 100)) div 100)"
                        : unit == arrow::TimeUnit::MICRO ? "try_multiply(@0, 10L)"
                                                         : "try_multiply(@0, 10000L)";
      field.pattern = formatted("IF(@0 IS NULL, NULL, nvl(try_add({}, {}), -1L))", ticks,
                                number(ticks_of_day(0)));
      break;
    }
    default: break;
  }
  return field;
}

StoredFile describe_parquet(const SourceFile& file, bool all_digits) {
  const files::ParquetFile parquet(file);
  StoredFile stored{.rows = 0};
  for (int group = 0; group < parquet.row_groups(); ++group) *stored.rows += parquet.rows_in(group);
  for (std::string& name : parquet.names()) {
    const std::size_t index = stored.fields.size();
    stored.fields.push_back(
        parquet_field(std::move(name), parquet.type_of(index), parquet.is_int96(index)));
    if (all_digits && parquet.is_int96(index) && !parquet.is_from_spark()) {
      stored.fields.back().read_as.clear();
    }
  }
  return stored;
}

// Spark reads ORC's timestamps in the zone of each worker, and its early dates as Julian ones.
StoredFile describe_orc(const SourceFile& file) {
  StoredFile stored;
  for (const auto& [name, type, former_names] : files::lake::orc_schema(file)) {
    StoredField& field = stored.fields.emplace_back(name, spark_type(type), type);
    if (type.is_nested() || type == instant_type || type.id == TypeId::datetime2)
      field.read_as.clear();
  }
  return stored;
}

}  // namespace

std::string uri_of(const SourceFile& file) {
  std::string uri = "file:";
  for (const char byte : real_path(file.path)) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain =
        code > 0x7F || std::isalnum(code) != 0 ||
        std::string_view("/_-!.~'()*,;:$&+=@").find(byte) != std::string_view::npos;
    uri += is_plain ? std::string(1, byte) : formatted("%{:02X}", code);
  }
  return uri;
}

SourceFile file_in_memory(std::string text) {
  const std::size_t size = text.size();
  return {.size = size, .store = std::make_shared<const MemoryFile>(std::move(text))};
}

Delimiters::Delimiters(const DelimitedFormat& format)
    : separator(regex_for(format.field_terminator)), quote(regex_for(format.quote)) {
  std::vector<std::string> ends;
  for (const std::string& end : files::Punctuation(format).row_ends) ends.push_back(regex_for(end));
  row_end = formatted("(?:{})", join(ends, "|"));
  plain = format.field_terminator.size() == 1 ? formatted("[^{}]*+", separator)
                                              : formatted("(?:(?!{}).)*+", separator);
  quoted = quote.empty()              ? "(?!)"
           : format.quote.size() == 1 ? formatted("{0}(?:[^{0}]++|{0}{0})*+{0}", quote)
                                      : formatted("{0}(?:(?!{0}).|{0}{0})*+{0}", quote);
}

bool has_plain_lines(const DelimitedFormat& format, std::size_t fields) {
  const std::string& end = format.row_terminator;
  const bool is_newline = end.empty() || end == "\n" || end == "\r\n";
  return !is_wide(format) &&
         (is_newline || (fields > 1 && is_ascii(end) && end.find('\n') == std::string::npos));
}

void require_readable(const DelimitedFormat& format) {
  if (!is_encoding(format, "UTF-8") && !is_wide(format) &&
      characters_of_bytes(format.encoding).empty()) {
    throw not_on_cluster(formatted("reading the encoding {}", format.encoding));
  }
}

std::string text_rows(SourceFiles files, const DelimitedFormat& format, bool whole, Site& site) {
  for (const SourceFile& file : files) {
    require_named_compression(file, format);
    // For its errors about how the file starts.
    files::in_file(file.location,
                   [&] { return files::open_text(file, format, [](std::size_t) {}); });
  }
  FileSet set{"text", paths_of(files), "value STRING"};
  Sql text = decoded_text(format, site);
  if (!whole) {
    const bool is_newline = format.row_terminator.ends_with('\n');
    if (!format.row_terminator.empty())
      set.options["lineSep"] = is_newline ? "\n" : format.row_terminator;
    if (is_newline) {
      text = let({text}, R"(IF(endswith(@0, '\r'), left(@0, length(@0) - 1), @0))");
    }
    return formatted(
        "(SELECT _metadata.file_path AS f, _metadata.file_block_start AS b, "
        "monotonically_increasing_id() AS m, {} AS line FROM {})",
        text, site.files(set));
  }
  set.options["wholetext"] = "true";
  const Delimiters marks(format);
  const std::string field =
      formatted(R"((?:{}|{}.*+)?+(?:(?!{}|{}).)*+)", marks.quoted,
                marks.quote.empty() ? "(?!)" : marks.quote, marks.separator, marks.row_end);
  // Line ends after the last terminator are no row.
  const std::string row =
      formatted(R"((?s)\G(?:^\uFEFF)?+(?!(?:(?!{1})[\r\n])*+\z)({0}(?:(?!{1}){2}{0})*+)(?:{1}|\z))",
                field, marks.row_end, marks.separator);
  const Sql failure = site.failure(
      [](std::string_view file) {
        return Error(errors::file_unreadable,
                     "{}: The file is not valid UTF-8. Declare its encoding or code page.", file);
      },
      "_metadata.file_name");
  return formatted(
      "(SELECT f, 0L AS b, monotonically_increasing_id() AS m, line FROM (SELECT "
      "_metadata.file_path "
      "AS f, explode(regexp_extract_all({}, {}, 1)) AS line FROM {}))",
      text == "value" ? choose("is_valid_utf8(value)", text, failure) : text, text_literal(row),
      site.files(set));
}

StoredFile describe_stored(const SourceFile& file, FileKind kind, bool all_digits) {
  if (kind == FileKind::orc) return describe_orc(file);
  return files::in_file(file.location, [&] { return describe_parquet(file, all_digits); });
}

std::string stored_rows(SourceFiles files, FileKind kind, std::span<const StoredField> fields,
                        Site& site) {
  const bool is_orc = kind == FileKind::orc;
  std::vector<std::string> schema;
  std::vector<std::string> names;
  std::string list;
  for (const StoredField& field : fields) {
    if (field.read_as.empty()) {
      Error refusal =
          not_on_cluster(formatted("reading some types of {}", is_orc ? "ORC" : "Parquet"));
      refusal.message +=
          formatted(" The field '{}' of '{}' has one.", excerpt(field.name), files[0].location);
      throw Error(refusal);
    }
    const std::string name = quoted_name(field.name);
    if (std::ranges::count(names, name) == 0)
      schema.push_back(formatted("{} {}", name, field.read_as));
    Sql value = filled(field.pattern, {name});
    if (is_orc && field.type == date_type) {
      value = choose(formatted("{} < DATE'1583-01-01'", value), site.failure([](std::string_view) {
        return not_on_cluster("reading a date before 1583 from ORC");
      }),
                     value);
    }
    list += formatted(", {} AS s{}", cast(value, field.type), names.size());
    names.push_back(name);
  }
  // Spark reads a column that no file has as NULL.
  if (schema.empty()) schema.emplace_back("`kontor has no field` INT");
  return formatted("(SELECT _metadata.file_path AS f, {}{} FROM {})",
                   is_orc ? "_metadata.file_block_start AS b, monotonically_increasing_id() AS m"
                          : "0L AS b, _metadata.row_index AS m",
                   list,
                   site.files({is_orc ? "orc" : "parquet", paths_of(files), join(schema, ", ")}));
}

files::Cell cell_of(const Value& value, const Type& type, std::string& buffer) {
  using files::CellKind;
  if (value.is_null()) return {};
  if (type.is_string()) {
    const bool is_text = type.is_text() && files::encoding_fault(value.text()).empty();
    return {is_text ? CellKind::text : CellKind::bytes, value.text()};
  }
  if (type == bit_type) return {CellKind::boolean, value.exact() != 0 ? "true" : "false"};
  if (type.is_float()) return files::float_cell(value.real(), type != float_type, buffer);
  if (type == date_type) return files::date_cell(value.exact(), buffer);
  if (type.is_temporal()) return files::date_time_cell(value.exact() - ticks_of_day(0), buffer);
  return files::exact_cell(value.exact(), type.scale, buffer);
}

}  // namespace kontor::engine::spark
