#include "engine/spark/sql/lines.h"

#include "base/text.h"
#include "engine/spark/sql/conversions.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/readings.h"
#include "files/file_errors.h"
#include "files/lake/writer.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

// As display() has it, except that a float may have other digits for the same number.
std::optional<Sql> displayed(const Term& value) {
  const Type& type = value.type;
  if (type.is_text() || type.id == TypeId::xml) return value.sql;
  if (type.is_binary()) return formatted("concat('0x', hex({}))", value.sql);
  if (type.id == TypeId::uuid) return uuid_text(value.sql);
  if (type == bit_type) return cast(cast(value.sql, int_type), string_type);
  if (type.is_float()) return regex_replaced(cast(value.sql, string_type), R"(\.0\z)", "");
  if (type.is_integer() || type.is_money() || type.id == TypeId::decimal)
    return cast(as_decimal(value).sql, string_type);
  if (!type.is_temporal() || type == instant_type) return std::nullopt;
  return moment_text(value, type.id == TypeId::smalldatetime ? 120 : 121);
}

// As spelled() has it.
std::optional<Sql> spelled(const Term& value, const ValueRules& rules) {
  constexpr Type finest = Type::scaled(TypeId::datetime2, 7);
  const Type& type = value.type;
  if (type == bit_type || (type.is_float() && rules.is_spark()))
    return cast(value.sql, string_type);
  if (type.id == TypeId::datetime2) return timestamp_text({value.sql, finest});
  if (type == instant_type && rules.is_spark())
    return timestamp_text({to_local(value.sql, rules.zone), finest});
  if (type.is_float() || type.is_binary() || type.id == TypeId::uuid || type.id == TypeId::time)
    return std::nullopt;
  return displayed(value);
}

// Where || separates, a| and b would be read as a and |b.
Sql splits(const Sql& text, std::string_view separator) {
  return filled("(instr(concat(@0, @1), @1) <= length(@0))", {text, text_literal(separator)});
}

Sql has_line_break(const Sql& text) { return matches(text, R"([\r\n])"); }

// With `escape` before each of the `marks`.
Sql escaped(const Sql& text, std::string_view marks, char escape) {
  return regex_replaced(text, formatted("[{}]", class_members({marks.begin(), marks.end()})),
                        formatted("\\{}$0", escape));
}

Sql quoted(const Sql& text, char quote, char escape) {
  return filled("concat(@0, @1, @0)",
                {text_literal({&quote, 1}), escaped(text, std::string{quote, escape}, escape)});
}

Sql unwritable(const Sql& text, const LakeColumn& column, std::string_view remedy, Site& site) {
  return site.failure(
      [name = column.name, remedy](std::string_view value) {
        return files::lake::splitting_value(name, value, remedy);
      },
      text);
}

Sql hive_field(const Sql& text, const LakeColumn& column, const LakeText& format, Site& site) {
  const Sql whole =
      format.escape != 0
          ? escaped(text, std::string{format.escape, format.separator[0]}, format.escape)
          : choose(splits(text, format.separator),
                   unwritable(text, column, "Give the table ESCAPED BY", site), text);
  return choose(has_line_break(text), unwritable(text, column, "Replace the line break", site),
                whole);
}

Sql csv_field(const Sql& text, const LakeColumn& column, const LakeText& format, Site& site) {
  const Sql divides = formatted("({} OR {})", has_line_break(text), splits(text, format.separator));
  Sql whole =
      format.quote == 0
          ? choose(divides, unwritable(text, column, "Give the table a quote", site), text)
          : choose(formatted("{} OR {}", divides,
                             matches(text, R"(^\z|^ | \z|)" + regex_for({&format.quote, 1}))),
                   quoted(text, format.quote, format.escape != 0 ? format.escape : format.quote),
                   text);
  if (format.multi_line) return whole;
  return choose(has_line_break(text),
                unwritable(text, column, "Give the table the option multiLine 'true'", site),
                whole);
}

Sql exported_field(const Sql& text, const LakeColumn& column, const DelimitedFormat& format,
                   Site& site) {
  const Sql divides = formatted("({} OR {})", splits(text, format.field_terminator),
                                matches(text, R"([\r\n]|^\uFEFF)"));
  if (format.quote.empty()) {
    const Sql failure = site.failure(
        [name = column.name](std::string_view value) {
          return Error(errors::file_unwritable,
                       "Column {}: '{}' would not read back without a STRING_DELIMITER in the file "
                       "format.",
                       name, excerpt(value));
        },
        text);
    return choose(format.empty_field == EmptyField::null ? formatted("{} OR {} = ''", divides, text)
                                                         : divides,
                  failure, text);
  }
  Sql enclosed = quoted(text, format.quote[0], format.quote[0]);
  if (column.type.is_text()) return enclosed;
  return choose(formatted("{} OR contains({}, {})", divides, text, text_literal(format.quote)),
                enclosed, text);
}

// Of the value's text, which is not NULL.
Sql field_of(const Term& value, const Sql& text, std::string_view null_text,
             const std::function<Sql(const Sql&)>& field) {
  return choose(value.sql + " IS NULL", text_literal(null_text), let(text, field));
}

Sql joined(const std::vector<Sql>& fields, std::string_view separator) {
  return formatted("concat_ws({}, {})", text_literal(separator), join(fields, ", "));
}

}  // namespace

std::optional<Sql> lake_line(std::span<const Term> values, const LakeLayout& layout, Site& site) {
  const LakeText& format = layout.text;
  const bool is_csv = layout.format == LakeFormat::csv;
  if (layout.format == LakeFormat::json || !same_name(format.encoding, "UTF-8") ||
      format.separator.empty() ||
      !is_ascii(format.separator + format.null_text + format.quote + format.escape))
    return std::nullopt;
  std::vector<Sql> fields;
  for (const LakeColumn& column : layout.columns) {
    const Term& value = values[fields.size()];
    const std::optional<Sql> text = spelled(value, layout.rules);
    if (!text) return std::nullopt;
    fields.push_back(field_of(value, *text, format.null_text, [&](const Sql& known) {
      return (is_csv ? csv_field : hive_field)(known, column, format, site);
    }));
  }
  if (!is_csv || fields.size() > 1 || format.quote == 0) return joined(fields, format.separator);
  // A blank line of CSV is no row.
  return let({fields[0], text_literal(std::string(2, format.quote))}, "IF(@0 = '', @1, @0)");
}

std::optional<Sql> exported_line(std::span<const Term> values, const LakeLayout& layout,
                                 const DelimitedFormat& format, Site& site) {
  if (format.encoding != "UTF-8" || format.quote.size() > 1 ||
      !is_ascii(format.field_terminator + format.quote))
    return std::nullopt;
  std::vector<Sql> fields;
  for (const LakeColumn& column : layout.columns) {
    const Term& value = values[fields.size()];
    const std::optional<Sql> text = displayed(value);
    if (!text || (column.type.is_temporal() && !format.date_pattern.empty())) return std::nullopt;
    fields.push_back(field_of(value, *text, "", [&](const Sql& known) {
      return exported_field(known, column, format, site);
    }));
  }
  return joined(fields, format.field_terminator);
}

}  // namespace kontor::engine::spark
