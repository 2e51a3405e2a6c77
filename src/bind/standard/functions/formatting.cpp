// Dates and numbers to and from text, by a pattern.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "bind/functions/text_arguments.h"
#include "bind/operators.h"
#include "bind/postgres/references.h"
#include "bind/standard/arithmetic.h"
#include "bind/standard/functions/date_patterns.h"
#include "bind/standard/functions/families.h"
#include "bind/standard/functions/regex.h"
#include "plan/meaning.h"
#include "syntax/standard/quoting.h"
#include "types/calendar.h"
#include "types/digits.h"
#include "types/spelling.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;

constexpr const char* usual_pattern = "yyyy-MM-dd HH:mm:ss";

// MaxCompute's mm is the month, where Spark's is the minute.
PatternStyle style_for(Text pattern, bool may_be_maxcompute, const Settings& settings) {
  if (settings.rules.is_postgres()) return PatternStyle::postgres;
  if (may_be_maxcompute && (settings.is_maxcompute || pattern.find("mi") != Text::npos))
    return PatternStyle::maxcompute;
  const std::size_t mark = pattern.find("mm");
  if (may_be_maxcompute && pattern.starts_with("yyyy") && mark <= 5) {
    throw bad_argument(
        "In '{}', mm is the minute for Spark and the month for MaxCompute. Write MM, or first SET "
        "odps.sql.type.system.odps2=true.",
        excerpt(pattern));
  }
  return settings.lenient_dates ? PatternStyle::lenient_java : PatternStyle::java;
}

struct Pattern {
  Expr text;
  Compiled<DatePattern> compiled;
};

Pattern pattern_of(const Call& call) {
  const Expr text =
      call.size() > 1 ? call.as(1, string_type) : plan::constant(usual_pattern, string_type);
  return {text,
          {text, [settings = call.context.settings,
                  shared = call.name == "TO_CHAR" || call.name == "TO_DATE"](Text pattern) {
             return DatePattern(pattern, style_for(pattern, shared, settings));
           }}};
}

// The call, whose meaning says if its pattern is a constant of Spark's own kind.
Expr by_pattern(const Call& call, const Pattern& pattern, const Expr& result) {
  const Value* text = pattern.text->constant();
  const bool shared = call.name == "TO_CHAR" || call.name == "TO_DATE";
  if (text == nullptr || text->is_null() ||
      style_for(text->text(), shared, call.context.settings) != PatternStyle::java)
    return result;
  return plan::with_meaning(result, [](plan::Meaning& meaning) { meaning.keyword = "java"; });
}

Expr written(const Call& call, const Expr& moment) {
  const Pattern pattern = pattern_of(call);
  const bool is_local = moment->type == timestamp_type;
  const Expr result = call.apply(
      string_type,
      {is_local ? moment : standard::coerce(call.context, moment, instant_type), pattern.text},
      rowwise([patterns = pattern.compiled, zone = is_local ? Zone() : call.rules().zone](
                  std::int64_t ticks, Text text) {
        const std::int64_t local = within_calendar(zone.to_local(ticks));
        return patterns(text)->write(local, local - ticks);
      }));
  return by_pattern(call, pattern, result);
}

Expr parsed(const Call& call, const Type& type) {
  const Pattern pattern = pattern_of(call);
  const Expr result = call.or_null(call.apply(
      type, {call.as(0, string_type), pattern.text},
      rowwise([patterns = pattern.compiled, type, zone = call.rules().zone](Text text, Text form) {
        const DatePattern::Reading reading = patterns(form)->read(text);
        return type == timestamp_type
                   ? reading.local_ticks
                   : within_calendar(reading.zone.value_or(zone).to_utc(reading.local_ticks));
      })));
  return by_pattern(call, pattern, result);
}

Expr to_moment(const Call& call) {
  const bool keeps_time =
      call.name == "TO_DATE" && call.is_spark() && call.size() > 1 &&
      call[1]->constant() != nullptr && call.type(1).is_text() &&
      style_for(call.known_text(1), true, call.context.settings) == PatternStyle::maxcompute;
  const Type type = call.name.ends_with("DATE") && !keeps_time ? date_type
                    : call.name.ends_with("NTZ")               ? timestamp_type
                                                               : instant_type;
  if (call.size() == 1 && !call.is_spark())
    return call_function(call.binder, "TIMESTAMP_SECONDS", call.arguments);
  if (call.size() == 1 || is_moment(call.type(0)))
    return standard::cast(call.context, call[0], type,
                          call.name.starts_with("TRY_") ? CastUse::attempt : CastUse::cast);
  return standard::cast(call.context, parsed(call, type == date_type ? instant_type : type), type);
}

Expr unix_timestamp(const Call& call) {
  const Expr moment = call.size() == 0          ? call_function(call.binder, "NOW", {})
                      : is_moment(call.type(0)) ? call[0]
                                                : parsed(call, instant_type);
  return call_function(call.binder, "UNIX_SECONDS", {moment});
}

std::string grouped(const Digits& digits, int whole, int places) {
  std::string text;
  for (int power = std::max(digits.point, whole) - 1; power >= -places; --power) {
    if (power == -1) text += '.';
    text += digits.at(power);
    if (power > 0 && power % 3 == 0) text += ',';
  }
  return text;
}

Expr format_number(const Call& call) {
  if (call.type(1).is_text()) throw unsupported("format_number with a pattern");
  const Expr places = call.as(1, int_type);
  const Expr number = as_number(call.context, call[0]);
  return call.values(string_type, {number, places}, [type = number->type](const Row& row) -> Value {
    const auto count = static_cast<int>(std::min<std::int64_t>(row[1].integer(), 340));
    if (count < 0) return {};
    if (type.is_float() && !std::isfinite(row[0].real()))
      throw unsupported("format_number of what is not finite");
    // Halves go to the even digit, and a float is a half only if its bits say so exactly.
    Digits digits = type.is_float() ? Digits::of_text(formatted("{:.{}f}", row[0].real(), count))
                                    : Digits::of_exact(row[0].exact(), type.scale);
    const bool negative = type.is_float() ? std::signbit(row[0].real()) : digits.negative;
    if (digits.digits.ends_with('5') && std::ssize(digits.digits) == digits.point + count + 1 &&
        digits.at(-count) % 2 == 0)
      digits.digits.back() = '4';
    digits.round(count);
    return (negative ? "-" : "") + grouped(digits, 1, count);
  });
}

// PostgreSQL's 9, 0, point and comma, after an optional FM.
std::string by_picture(Digits digits, Text picture) {
  const bool unpadded = same_name(picture.substr(0, 2), "FM");
  picture.remove_prefix(unpadded ? 2 : 0);
  const Text suffix = picture.substr(trim_right(picture, "% ").size());
  picture.remove_suffix(suffix.size());
  if (picture.find_first_not_of("90.,") != Text::npos)
    throw unsupported("a pattern of numbers with more than FM, 9, 0, a point and commas");
  const auto digit_places = [](Text part) {
    return static_cast<int>(
        std::ranges::count_if(part, [](char c) { return c == '9' || c == '0'; }));
  };
  int power = digit_places(picture.substr(0, picture.find('.')));
  const int places = digit_places(picture) - power;
  digits.round(places);
  const bool overflows = digits.point > power;
  std::string text;
  std::size_t kept = 0;
  for (const char c : picture) {
    if (c == '.' || c == ',') {
      if (c == '.' || !text.empty()) text += c;
      if (c == '.') kept = text.size();
    } else if (--power;
               power < digits.point || c == '0' || !text.empty() || (power == 0 && places == 0)) {
      text += overflows ? '#' : digits.at(power);
      if (power >= 0 || c == '0' || text.back() != '0') kept = text.size();
    }
  }
  text = (digits.negative ? "-" : "") + text.substr(0, unpadded ? kept : text.size());
  return formatted("{:>{}}{}", text, unpadded ? 1 : picture.size() + 1, suffix);
}

Expr to_char(const Call& call) {
  if (is_moment(call.type(0)) || call.type(0).is_text() || call.type(0) == nothing_type)
    return written(call, call[0]);
  if (call.is_spark() || !call.type(0).is_number())
    throw unsupported("to_char of " + name_of(call.type(0), call.context.language()));
  return call.values(
      string_type, {call[0], call.as(1, string_type)}, [type = call.type(0)](const Row& row) {
        if (type.is_float() && !std::isfinite(row[0].real()))
          throw unsupported("to_char of what is not finite");
        return by_picture(type.is_float() ? Digits::of_float(row[0].real(), 15)
                                          : Digits::of_exact(row[0].exact(), type.scale),
                          row[1].text());
      });
}

std::string java_field(char conversion, Text flags, std::optional<int> places, const Value& value,
                       const Type& type, const ValueRules& rules) {
  if (value.is_null()) return "null";
  if (conversion == 's' && !is_moment(type) && !type.is_nested() && !places)
    return spelled(value, type, rules);
  if (conversion == 'x' && type.is_integer() && value.exact() >= 0)
    return formatted("{:x}", value.exact());
  if (!(conversion == 'd' ? type.is_integer()
                          : conversion == 'f' && type.is_number() && !type.is_integer() &&
                                (!type.is_float() || std::isfinite(value.real())))) {
    throw unsupported(
        formatted("%{} of {} in format_string", conversion, name_of(type, rules.language)));
  }
  Digits digits = type.is_float() ? Digits::of_text(formatted("{}", value.real()))
                                  : Digits::of_exact(value.exact(), type.scale);
  const bool negative = digits.negative;
  const int count = conversion == 'd' ? 0 : places.value_or(6);
  digits.round(count);
  std::string text = grouped(digits, 1, count);
  if (flags.find(',') == Text::npos) std::erase(text, ',');
  return (negative ? "-" : flags.find('+') != Text::npos ? "+" : "") + text;
}

std::string postgres_field(char conversion, const Value& value, const Type& type,
                           const ValueRules& rules) {
  if (value.is_null()) return conversion == 'L' ? "NULL" : "";
  const std::string text = spelled(value, type, rules);
  if (conversion == 's') return type == bit_type ? text.substr(0, 1) : text;
  if (conversion != 'L' || text.find('\\') != std::string::npos)
    throw unsupported(formatted("%{} of this value in format", conversion));
  return syntax::standard::quoted_string(text, Language::postgres);
}

Expr format_text(const Call& call) {
  std::vector<Expr> inputs = call.arguments;
  for (Expr& input : inputs) input = postgres::written_out(call.context, input);
  inputs[0] = call.as(0, string_type);
  std::vector<Type> types(inputs.size());
  std::ranges::transform(inputs, types.begin(), [](const Expr& input) { return input->type; });
  const Regex fields(R"(%(?:([1-9]\d?)\$)?([-+,0]*)(\d{1,4})?(?:\.(\d{1,2}))?(.?)|[^%]+)",
                     Language::postgres);
  return call.values(
      string_type, inputs,
      [=, rules = call.rules()](const Row& row) -> Value {
        if (row[0].is_null()) return {};
        std::string result;
        std::size_t next = 0;
        fields.for_each(row[0].text(), [&](const Regex::Match& match) {
          const auto number = [&](std::size_t group) {
            return match[group] ? std::optional(std::stoi(std::string(*match[group])))
                                : std::nullopt;
          };
          if (!match[5] || match[5] == "%") return result += match[5].value_or(*match[0]), true;
          const std::size_t index = match[1] ? *number(1) : ++next;
          if (index >= row.size() || match[5]->empty())
            throw bad_argument("The format '{}' has a field without an argument.",
                               excerpt(row[0].text()));
          std::string field =
              rules.is_spark() ? java_field(match[5]->front(), *match[2], number(4), row[index],
                                            types[index], rules)
                               : postgres_field(match[5]->front(), row[index], types[index], rules);
          const bool zeros = match[2]->find('0') != Text::npos;
          const std::size_t place = match[2]->find('-') != Text::npos ? field.size()
                                    : zeros ? field.find_first_not_of("+-")
                                            : 0;
          result += field.insert(
              place,
              std::max<std::int64_t>(
                  number(3).value_or(0) - static_cast<std::int64_t>(utf16_length(field)), 0),
              zeros ? '0' : ' ');
          return true;
        });
        return result;
      },
      false);
}

using enum In;

constexpr auto functions = std::to_array<Function>({
    {spark, "DATE_FORMAT", 2, 2, [](const Call& c) { return written(c, c[0]); },
     "date_format('2024-02-29 13:30:00', 'EEE d MMM yyyy, h:mm a')"},
    {spark, "FROM_UNIXTIME", 1, 2,
     [](const Call& c) {
       return written(c, call_function(c.binder, "TIMESTAMP_SECONDS", {c.as(0, bigint_type)}));
     },
     "from_unixtime(86400, 'yyyyMMdd')"},
    {spark, "UNIX_TIMESTAMP TO_UNIX_TIMESTAMP", 0, 2, unix_timestamp,
     "unix_timestamp('19700102', 'yyyyMMdd')"},
    {spark, "TO_DATE TRY_TO_DATE", 1, 2, to_moment, "to_date('29/02/2024', 'dd/MM/yyyy')"},
    {spark, "TO_TIMESTAMP TRY_TO_TIMESTAMP TO_TIMESTAMP_LTZ TO_TIMESTAMP_NTZ", 1, 2, to_moment,
     "to_timestamp('2024022913', 'yyyyMMddHH')"},
    {postgres, "TO_DATE", 2, 2, to_moment, "to_date('29 Feb 2024', 'DD Mon YYYY')"},
    {postgres, "TO_TIMESTAMP", 1, 2, to_moment,
     "to_timestamp('2024-02-29 13:30', 'YYYY-MM-DD HH24:MI')"},
    {spark, "TO_CHAR TO_VARCHAR", 2, 2, to_char, "to_char(date '2024-02-29', 'yyyyMMdd')"},
    {postgres, "TO_CHAR", 2, 2, to_char, "to_char(1234.5, 'FM9,999.00')"},
    {spark, "FORMAT_NUMBER", 2, 2, format_number, "format_number(12345.678, 2)"},
    {spark, "FORMAT_STRING PRINTF", 1, many, format_text, "format_string('%s-%03d', 'a', 7)"},
    {postgres, "FORMAT", 1, many, format_text, "format('%s is %L', 'a', 'b')"},
});

}  // namespace

Functions formatting_functions() { return functions; }

}  // namespace kontor::bind::standard
