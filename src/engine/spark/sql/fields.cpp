#include "engine/spark/sql/fields.h"

#include <algorithm>

#include "base/text.h"
#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/floats.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/readings.h"
#include "files/field_rules.h"

namespace kontor::engine::spark {
namespace {

using Part = files::DatePattern::Part;

Sql read_by_pattern(const Sql& text, const std::string& written, const Type& type) {
  const files::DatePattern pattern(written);
  const std::span<const files::DatePattern::Element> elements = pattern.elements();
  const auto is_of_date = [](const auto& element) { return element.part <= Part::day; };
  if (std::ranges::none_of(elements, is_of_date) && type.id != TypeId::time) return "NULL";
  const bool has_meridiem =
      std::ranges::count(elements, Part::meridiem, &files::DatePattern::Element::part) > 0;
  MomentParts parts;
  int groups = 0;
  const auto group = [&](Sql& part, std::string_view regex) {
    part = formatted("${}", ++groups);
    return formatted("({})", regex);
  };
  const auto regex_of = [&](Part part) -> std::string {
    switch (part) {
      case Part::year: return group(parts.year, R"(\d{4})");
      case Part::short_year: return group(parts.year, R"(\d\d)");
      case Part::month: return group(parts.month, R"(\d\d?+)");
      case Part::month_name:
        return group(parts.month, "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)");
      case Part::day: return group(parts.day, R"(\d\d?+)");
      case Part::hour: return group(parts.hour, R"(\d\d?+)");
      case Part::half_day_hour:
        return group(parts.hour,
                     has_meridiem ? R"((?!1[3-9]|[2-9]\d)\d\d?+)" : R"((?!1[2-9]|[2-9]\d)\d\d?+)");
      case Part::minute: return group(parts.minute, R"(\d\d?+)");
      case Part::second: return group(parts.second, R"(\d\d?+)");
      case Part::fraction: return group(parts.fraction, R"(\d{1,7}+)");
      case Part::meridiem: return group(parts.meridiem, "[AaPp][Mm]");
      case Part::offset: return group(parts.offset, R"(Z|[+-]\d\d:\d\d)") + R"((?= |\z))";
      default: return "";
    }
  };
  std::string regex = "^";
  std::string closing;
  for (auto element = elements.begin(); element != elements.end(); ++element) {
    // The text may stop after the date.
    if (element != elements.begin() && is_of_date(element[-1]) &&
        std::none_of(element, elements.end(), is_of_date)) {
      regex += "(?:";
      closing = ")?";
    }
    const std::string before =
        element->character == 0 ? "" : regex_for(std::string(1, element->character));
    regex += formatted("(?:{}{}){}", before, regex_of(element->part),
                       element->part == Part::fraction ? "?+" : "");
  }
  return read_parts(text, regex + closing + R"(\z)", parts, type);
}

Sql read_marked_number(const Sql& text, const NumberMarks& marks, const Type& type) {
  const std::string group =
      marks.thousands.empty() ? "(?!)" : "[" + regex_for(marks.thousands) + "]";
  const std::string regex = formatted(
      R"(^[+-]?\$?(?:\d+|[1-9]\d{{0,2}}(?:{}\d{{3}})+)(?:\{}\d*)?\z)", group, marks.decimal);
  const Sql plain =
      formatted("translate({}, {}, '.')", text, text_literal(marks.decimal + marks.thousands));
  return choose(matches(text, regex),
                let(plain, [&](const Sql& digits) { return read_number(digits, type); }));
}

// Of text that is trimmed and not empty.
Sql read_trimmed(const Sql& text, const Type& type, const FileRequest& request) {
  if (type.id == TypeId::uuid) return read_uuid(text);
  if (type == bit_type) {
    return filled(
        "CASE lower(@0) WHEN '1' THEN true WHEN 'true' THEN true WHEN '0' THEN false WHEN 'false' "
        "THEN false END",
        {text});
  }
  if (type.layout() == Layout::text) {
    const Sql bytes = formatted("unhex({})", regex_replaced(text, "^0[xX]", ""));
    const std::string regex =
        type.id == TypeId::geography ? R"(^(?:0[xX])?\p{XDigit}{8}0[12](?:\p{XDigit}{2}){2,}+\z)"
        : type.length == Type::unlimited
            ? R"(^(?:0[xX])?(?:\p{XDigit}{2})*+\z)"
            : formatted(R"(^(?:0[xX])?(?:\p{{XDigit}}{{2}}){{0,{}}}+\z)", type.length);
    return choose(matches(text, regex), fitted_to({bytes, type}, type, false));
  }
  const DelimitedFormat& format = request.format;
  if (type.is_temporal() && !format.date_pattern.empty())
    return read_by_pattern(text, format.date_pattern, type);
  if (type.is_temporal()) {
    const Sql moment = read_moment(text, type, {format.date_order});
    return type.id == TypeId::time ? choose(matches(text, R"(\d)"), moment)
                                   : choose(matches(text, R"(^(?!\d\d?:)[\dA-Za-z])"), moment);
  }
  NumberMarks marks = request.leniency.numbers;
  if (type.is_money() && marks.decimal == '.' && marks.thousands.empty()) marks.thousands = ",";
  if (marks.decimal != '.' || !marks.thousands.empty())
    return read_marked_number(text, marks, type);
  // CAST reads a lone sign as 0.
  return choose(filled("@0 IN ('+', '-')", {text}), "NULL", read_number(text, type));
}

FieldReading unless_missing(const Sql& is_missing, const Sql& value, const FileColumn& column,
                            const FileRequest& request) {
  const FieldReading missing = read_missing_field(column, request);
  return {cast(choose(is_missing, missing.value, value), column.type),
          missing.is_null.empty() ? is_missing : "false"};
}

Sql in_nulls(const Sql& text, const FileRequest& request) {
  std::vector<Sql> nulls;
  nulls.reserve(request.leniency.nulls.size());
  for (const std::string& word : request.leniency.nulls) nulls.push_back(text_literal(word));
  return nulls.empty() ? "" : formatted(" OR {} IN ({})", text, join(nulls, ", "));
}

}  // namespace

FieldReading read_missing_field(const FileColumn& column, const FileRequest& request) {
  const files::FieldResult result = files::FieldRules(column, request.format).read(files::Cell());
  const Value* value = std::get_if<Value>(&result);
  return {literal(value != nullptr ? *value : Value(), column.type),
          value != nullptr ? "" : "false"};
}

FieldReading read_text_field(const Sql& text, const Sql& is_missing, const FileColumn& column,
                             const FileRequest& request) {
  const Type& type = column.type;
  if (type.id == TypeId::xml || type.id > TypeId::byte) {
    throw not_on_cluster(formatted("reading {} from text", name_of(type.id)));
  }
  const Sql missing = formatted("({}{}{})", is_missing, in_nulls(text, request),
                                type.is_text() ? "" : formatted(" OR trim({}) = ''", text));
  const Sql value = type.is_text() ? fitted_to({text, string_type}, type, true)
                                   : read_trimmed(formatted("trim({})", text), type, request);
  return unless_missing(missing, value, column, request);
}

Sql stored_as(const Term& stored, const Type& type) {
  const Type& from = stored.type;
  if (from.is_temporal() && (type.is_temporal() || type == instant_type)) {
    if (from == date_type && type.id == TypeId::time) return "";
    if (from == date_type && type == date_type) return valid_date(stored.sql);
    const Sql ticks = local_ticks({from == date_type ? valid_date(stored.sql) : stored.sql, from});
    return type == instant_type ? valid_ticks(ticks) : held_as(ticks, type);
  }
  if (from == bit_type) return type == bit_type ? stored.sql : "";
  if (from.is_integer() && type == bit_type)
    return filled("IF(@0 IN (0, 1), @0 = 1, NULL)", {stored.sql});
  if (!from.is_number() || !type.is_number()) return "";
  if (type.is_float()) {
    const Sql real = cast(stored.sql, float_type);
    return type == float_type ? let({real}, "IF(abs(@0) < DOUBLE('Infinity'), @0, NULL)")
                              : float_as_real(real);
  }
  // A float is read by its shortest digits, as Spark casts it.
  const Type digits = type.id == TypeId::decimal
                          ? type
                          : Type::decimal(Type::max_precision, type.is_money() ? 4 : 0);
  if (from == Type::of(TypeId::real)) return "";
  const Term exact = from.is_float() ? Term{try_cast(stored.sql, digits), digits} : stored;
  const Sql value = exact_as(exact, type, false);
  return type.is_integer() && !from.is_integer() ? choose(stored.sql + " % 1 = 0", value) : value;
}

FieldReading read_stored_field(const Term& stored, const FileColumn& column,
                               const FileRequest& request) {
  const Type& from = stored.type;
  const Type& type = column.type;
  const Sql is_null = formatted("({} IS NULL)", stored.sql);
  const bool keeps_null = read_missing_field(column, request).is_null.empty() &&
                          request.format.empty_field == EmptyField::null;
  const bool is_exact = !from.is_float() && from.is_number() && !type.is_float() &&
                        type.is_number() && always_fits(from, type) &&
                        (from.is_integer() || !type.is_integer());
  if (keeps_null && (is_exact || (from == bit_type && type == bit_type))) {
    return {cast(stored_as(stored, type), type), ""};
  }
  if (from.is_binary() && type.is_binary()) {
    const Sql fits = type.length == Type::unlimited
                         ? "true"
                         : formatted("length({}) <= {}", stored.sql, type.length);
    return unless_missing(is_null, choose(fits, fitted_to({stored.sql, type}, type, false)), column,
                          request);
  }
  const bool is_stored_uuid = from.is_binary() && type.id == TypeId::uuid;
  if (from.is_string() && type.id != TypeId::geography && !is_stored_uuid) {
    const Sql text = cast(stored.sql, string_type);
    FieldReading reading = read_text_field(text, is_null, column, request);
    reading.value = choose(formatted("NOT is_valid_utf8({})", text), "NULL", reading.value);
    return reading;
  }
  Sql value = stored_as(stored, type);
  if (type.is_text() && !from.is_float() && from.id != TypeId::datetime2) {
    value = fitted_to(
        {cast(from == date_type ? valid_date(stored.sql) : stored.sql, string_type), string_type},
        type, true);
  }
  if (value.empty()) {
    throw not_on_cluster(
        formatted("reading a field of {} as {}", name_of(from.id), name_of(type.id)));
  }
  return unless_missing(is_null, value, column, request);
}

}  // namespace kontor::engine::spark
