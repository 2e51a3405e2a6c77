#include "engine/spark/sql/readings.h"

#include <array>

#include "base/text.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/floats.h"
#include "engine/spark/sql/moments.h"
#include "types/exact.h"

namespace kontor::engine::spark {
namespace {

constexpr std::string_view month_names =
    "(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    "sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";

// The spellings of a moment as one regular expression.
class MomentGrammar {
 public:
  MomentGrammar(const Type& type, DateRules rules) {
    static constexpr std::array<std::string_view, 6> orders = {"mdy", "dmy", "ymd",
                                                               "ydm", "myd", "dym"};
    const std::string_view order = orders.at(static_cast<std::size_t>(rules.order));
    const bool month_first = order.find('m') < order.find('d');
    const bool is_old = is_day_count(type.id);
    add(R"(Y-m-d(?:T(?=\d\d?:\d\d?:\d)))");
    for (const char mark : {'-', '/', '.'}) {
      const auto add_three = [&](std::string_view letters) {
        add(formatted("{0}\\{3}{1}\\{3}{2}", letters[0], letters[1], letters[2], mark));
      };
      if (!is_old || rules.year_digits != 2) add_three(month_first || !is_old ? "Ymd" : "Ydm");
      if (rules.year_digits != 2) add_three(month_first ? "mdY" : "dmY");
      if (rules.year_digits != 4) add_three(order);
    }
    for (const std::string_view spelling :
         {"YMD", "ZMD", "Y", "b +d(?:, *| +)Y", "b +d(?:, *| +)y", "d[ -]?b(?:, *|[ -])?Y",
          "d[ -]?b(?:, *|[ -])?y", "b,? +Y", "Y[ -]b[ -]d"}) {
      add(spelling);
    }
    regex = formatted(R"(^[ \t]*+(?:(?:{})(?:(?<=T)|[ \t]++|\z|(?=[Z+])))?)", join(dates_, "|"));
    const std::string hour = group(parts.hour, R"(\d\d?)");
    const std::string minute = group(parts.minute, R"(\d\d?)");
    const std::string second = group(parts.second, R"(\d\d?)");
    const std::string fraction = group(parts.fraction, is_old ? R"(\d{0,3})" : R"(\d*)");
    const std::string thousandths = group(parts.fraction, R"(\d{3})");
    const std::string meridiem = group(parts.meridiem, "[AaPp][Mm](?!Z)");
    const std::string offset = group(parts.offset, is_old ? "Z" : R"(Z|[+-]\d\d?:\d\d?)");
    regex += formatted(R"((?:{}:{}(?::{}(?:\.{}|:{})?)? *{}? *{}?)?[ \t]*\z)", hour, minute, second,
                       fraction, thousandths, meridiem, offset);
  }

  std::string regex;
  MomentParts parts;

 private:
  std::string group(Sql& part, std::string_view pattern) {
    part += formatted("${}", ++groups_);
    return formatted("({})", pattern);
  }

  // Y and Z are a year of four and two digits, M and D have two, and the others one or two.
  void add(std::string_view spelling) {
    std::string& date = dates_.emplace_back();
    for (const char letter : spelling) {
      const char meant = date.ends_with('\\') ? '\0' : letter;
      switch (meant) {
        case 'Y': date += group(parts.year, R"(\d{4})"); break;
        case 'Z': date += group(parts.year, R"(\d\d)"); break;
        case 'y': date += group(parts.year, R"(\d\d?)"); break;
        case 'M': date += group(parts.month, R"(\d\d)"); break;
        case 'm': date += group(parts.month, R"(\d\d?)"); break;
        case 'b': date += group(parts.month, month_names); break;
        case 'D': date += group(parts.day, R"(\d\d)"); break;
        case 'd': date += group(parts.day, R"(\d\d?)"); break;
        default: date += letter;
      }
    }
  }

  std::vector<std::string> dates_;
  int groups_ = 0;
};

Sql integer_or(const Sql& text, int otherwise) {
  return formatted("IF({0} = '', {1}, CAST({0} AS INT))", text, otherwise);
}

Sql moment_of(const MomentParts& found, const Type& type) {
  const Sql year = filled(
      "CASE length(@0) WHEN 0 THEN 1900 WHEN 4 THEN CAST(@0 AS INT) "
      "ELSE (CAST(@0 AS INT) + 50) % 100 + 1950 END",
      {found.year});
  const Sql month = filled(
      "IF(length(@0) > 2, (instr('janfebmaraprmayjunjulaugsepoctnovdec', lower(left(@0, 3))) + 2)"
      " div 3, @1)",
      {found.month, integer_or(found.month, 1)});
  const Sql date = date_from_parts(year, cast(month, int_type), integer_or(found.day, 1));
  const Sql hour = let({integer_or(found.hour, 0), formatted("lower({})", found.meridiem)},
                       "CASE WHEN @0 > 23 THEN NULL WHEN @1 = '' THEN @0 "
                       "WHEN @1 = 'am' THEN IF(@0 > 12, NULL, @0 % 12) "
                       "WHEN @0 > 0 THEN @0 % 12 + 12 END");
  const auto below_60 = [](const Sql& text) {
    return let({integer_or(text, 0)}, "IF(@0 < 60, @0, NULL)");
  };
  const Sql time = formatted(
      "((({} * 60 + {}) * 60 + {}) * {} + (CAST(rpad({}, 9, '0') AS INT) + 50) div 100)", hour,
      below_60(found.minute), below_60(found.second), number(ticks_per_second), found.fraction);
  const Sql offset = filled(
      "IF(length(@0) < 2, 0, transform(array(split(substring(@0, 2), ':')), z -> IF("
      "CAST(z[1] AS INT) < 60 AND CAST(z[0] AS INT) * 60 + CAST(z[1] AS INT) <= 840, "
      "(CAST(z[0] AS INT) * 60 + CAST(z[1] AS INT)) * IF(left(@0, 1) = '-', -1, 1), NULL))[0])",
      {found.offset});
  return let(offset, [&](const Sql& minutes) {
    if (type == date_type) return choose(formatted("({} + {}) IS NOT NULL", time, minutes), date);
    return choose(
        minutes + " IS NOT NULL",
        held_as(let({formatted("({} + {})", ticks_of_date(date), time), number(last_tick)},
                    "IF(@0 > @1, @1, @0)"),
                type, minutes));
  });
}

}  // namespace

Sql read_number(const Sql& text, const Type& type) {
  if (type.is_float()) {
    const Sql real = filled(
        "CASE WHEN @1 THEN CAST(translate(@0, 'dD', 'ee') AS DOUBLE) WHEN trim(@0) = '' THEN 0D "
        "END",
        {text, matches(text, R"(^ *[+-]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][+-]?\d+)? *\z)")});
    return type == float_type ? let({real}, "IF(abs(@0) <= 1.7976931348623157E308D, @0, NULL)")
                              : float_as_real(real);
  }
  if (type == bit_type) {
    return choose(matches(text, R"(^ *(?:(?i:true|false)|[+-]? *\d*) *\z)"),
                  matches(text, "[1-9tT]"));
  }
  if (type.is_money()) {
    const Sql plain = regex_replaced(text, R"([ ,\p{Sc}])", "");
    const Term value{try_cast(regex_replaced(plain, "^([+-]?)", "$10"), Type::decimal(19, 4)),
                     Type::decimal(19, 4)};
    return choose(
        matches(text, R"(^ *(?:[+-] *(?:\p{Sc} *)?|\p{Sc} *(?:[+-] *)?)?[\d,]*(?:\.[\d,]*)? *\z)"),
        exact_as(value, type, false));
  }
  const bool is_decimal = type.id == TypeId::decimal;
  const auto read = [&](const Sql& plain) {
    return is_decimal ? try_cast(plain, type) : held_within(try_cast(plain, bigint_type), type);
  };
  return formatted(
      "CASE WHEN {} THEN {} WHEN {} THEN {} END",
      matches(text, is_decimal ? R"(^-?\d+(?:\.\d+)?\z)" : R"(^-?\d+\z)"), read(text),
      matches(text, is_decimal ? R"(^ *[+-]? *(?:\d+\.?\d*|\.\d+) *\z)" : R"(^ *[+-]? *\d* *\z)"),
      read(regex_replaced(text, "^ *([+-]?) *", "$10")));
}

Sql read_uuid(const Sql& text) {
  // Spark holds the bytes in the order in which they compare.
  constexpr std::string_view groups =
      R"((\p{XDigit}{2})(\p{XDigit}{2})(\p{XDigit}{2})(\p{XDigit}{2})-(\p{XDigit}{2})(\p{XDigit}{2}))"
      R"(-(\p{XDigit}{2})(\p{XDigit}{2})-(\p{XDigit}{4})-(\p{XDigit}{12}))";
  const std::string regex = formatted(R"((?s)^(?:\{{(?=.{{36}}\}}))?{}.*)", groups);
  return choose(matches(text, regex),
                formatted("unhex({})", regex_replaced(text, regex, "$10$9$8$7$6$5$4$3$2$1")));
}

Sql uuid_text(const Sql& uuid) {
  return regex_replaced(formatted("hex({})", uuid), "(.{12})(.{4})(..)(..)(..)(..)(..)(..)(..)(..)",
                        "$10$9$8$7-$6$5-$4$3-$2-$1");
}

Sql uuid_stored(const Sql& uuid) {
  return formatted("unhex({})", regex_replaced(formatted("hex({})", uuid),
                                               "(.{12})(.{4})(.{4})(.{4})(.{8})", "$5$4$3$2$1"));
}

Sql uuid_from_stored(const Sql& bytes) {
  return formatted("unhex({})", regex_replaced(formatted("hex({})", bytes),
                                               "(.{8})(.{4})(.{4})(.{4})(.{12})", "$5$4$3$2$1"));
}

Sql read_parts(const Sql& text, std::string_view regex, const MomentParts& parts,
               const Type& type) {
  const std::array groups{parts.year,   parts.month,    parts.day,      parts.hour,  parts.minute,
                          parts.second, parts.fraction, parts.meridiem, parts.offset};
  const Sql pieces = formatted("split({}, ';')", regex_replaced(text, regex, join(groups, ";")));
  return choose(matches(text, regex), once(pieces, [&](const Sql& found) {
                  const auto at = [&](int index) { return formatted("{}[{}]", found, index); };
                  return moment_of({at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8)},
                                   type);
                }));
}

Sql read_moment(const Sql& text, const Type& type, DateRules rules) {
  const MomentGrammar grammar(type, rules);
  Sql any = read_parts(text, grammar.regex, grammar.parts, type);
  if (is_day_count(type.id)) return any;
  // The most usual spellings need no lambda and no groups.
  if (type == date_type) {
    return choose(matches(text, R"(^(?!0000)\d{4}-\d\d-\d\d\z)"), try_cast(text, type), any);
  }
  const Sql ticks =
      formatted("({} + CAST(rpad(substring({}, 21), 7, '0') AS INT))",
                ticks_of_timestamp(formatted("TRY_CAST(left({}, 19) AS TIMESTAMP)", text)), text);
  return choose(
      matches(text,
              R"(^(?!0000)\d{4}-\d\d-\d\d[ T](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,7})?\z)"),
      held_as(ticks, type), any);
}

Sql is_no_moment(const Sql& text, const Type& type, DateRules rules) {
  std::string foreign = formatted(
      R"([^\dA-Za-z \t:./,+-]|(?<![A-Za-z])(?!(?:{}|(?i:[ap]m)|T|Z)(?![A-Za-z]))[A-Za-z]|)"
      R"(^[ \t]*[+-]?\d*(?:[-/.,]\d*)?[ \t]*\z|^[^\d]*\z|\d{{9}}[-/ ]|^ *\d\d?([-/.])\d\d?\1{} *\z)",
      month_names, rules.year_digits == 2 ? R"(\d{4})" : R"(\d{1,3})");
  if (is_day_count(type.id)) foreign += R"(|:[\d:. ]*[+-] *\d\d?:|:\d\d?:\d\d?\.\d{4})";
  if (is_day_count(type.id) && rules.year_digits == 2)
    foreign += R"(|^ *\d{4}[-/.]\d\d?[-/.][^T]*\z)";
  return formatted("({} OR {})", matches(text, MomentGrammar(type, rules).regex),
                   matches(text, foreign));
}

}  // namespace kontor::engine::spark
