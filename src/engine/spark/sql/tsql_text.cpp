// T-SQL's functions of text, and its hashes.
#include <array>

#include "base/text.h"
#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/readings.h"
#include "engine/spark/sql/searches.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

// The type in which the call compares text.
Type compared_as(const Node& node) { return node.meaning().compared_as; }

Sql data_length(const Node& node) {
  const Term& value = node.arguments[0];
  if (value.type.is_text()) return formatted("length({})", encoded(value));
  // The bytes of other types may have a header, which the kernel leaves out.
  return formatted("(length({}) - {})", value.sql, 4 - node.result_for({"four"}).integer());
}

Sql unless_negative(const Node& node, std::size_t index, const Sql& result) {
  const Value* known = node.arguments[index].known;
  if (known != nullptr && !known->is_null() && known->exact() >= 0) return result;
  return choose(node[index] + " < 0", node.unless_null(node.invalid()), result);
}

Sql one_end(const Node& node) {
  const auto part = node.meaning().name == "LEFT" ? first_of : last_of;
  return unless_negative(node, 1, part(node.arguments[0], as_count(node.arguments[1])));
}

Sql substring(const Node& node) {
  const Term& text = node.arguments[0];
  const Value* start = node.arguments[1].known;
  const Sql count = as_count(node.arguments[2]);
  if (start != nullptr && *start == Value(1))
    return unless_negative(node, 2, first_of(text, count));
  // Places before the first character use up length too.
  const Sql skipped = as_count({node.with("IF(@1 < 1, 0L, @1 - 1)"), bigint_type});
  const Sql kept = as_count({node.with("IF(@1 >= 1, @2, @2 + @1 - 1)"), bigint_type});
  const Sql any = first_of({after_first(text, skipped), text.type}, kept);
  if (start == nullptr || start->is_null() || start->exact() < 1)
    return unless_negative(node, 2, any);
  const Sql plain =
      formatted("substring({}, {}, {})", text.sql, as_count(node.arguments[1]), count);
  if (text.type.is_binary()) return unless_negative(node, 2, plain);
  const Sql before = std::to_string(std::min<std::int64_t>(start->integer() - 1, 2'000'000'000));
  return unless_negative(node, 2,
                         choose(is_ascii_text(text.sql), plain,
                                first_of({after_first(text, before), text.type}, count)));
}

Sql position_after(const Sql& before, const Type& type, const Sql& skipped) {
  return formatted("nvl({} + {} + 1, 0)", skipped, count_of({before, type}));
}

Sql character_index(const Node& node) {
  const Type type = compared_as(node);
  if (node.arguments[2].known != nullptr && node.known(2) == Value(1)) {
    return node.unless_null(
        position_after(before_first(node, node[1], node.arguments[0], type), type, "0"));
  }
  const Sql count = as_count({node.with("IF(@2 < 1, 0L, @2 - 1)"), bigint_type});
  const Sql skipped = count_of({first_of({node[1], type}, count), type});
  return node.unless_null(let(after_first({node[1], type}, count), [&](const Sql& rest) {
    return position_after(before_first(node, rest, node.arguments[0], type), type, skipped);
  }));
}

Sql pattern_index(const Node& node) {
  const Type type = compared_as(node);
  return node.unless_null(position_after(before_pattern(node, node[1], 0, type), type, "0"));
}

Sql trimmed(const Node& node) {
  const std::string& name = node.meaning().name;
  if (node.size() == 1) return formatted("{}({})", ascii_lower(name), node[0]);
  if (node.known(1).is_null()) return "NULL";
  const std::string unwanted = class_of_equals(characters_of(node.known(1).text()), node.type);
  const std::string left = formatted("^(?:{})++", unwanted);
  const std::string right = formatted(R"((?<!{0})(?:{0})++\z)", unwanted);
  return regex_replaced(node[0],
                        name == "LTRIM"   ? left
                        : name == "RTRIM" ? right
                                          : left + "|" + right,
                        "");
}

Sql character_code(const Node& node) {
  const Sql first = node.with("left(@0, 1)");
  Sql code = formatted("ascii({})", first);
  if (node.meaning().name == "ASCII") {
    code =
        choose(is_outside_code_page(first), "63", formatted("ascii({})", windows_as_latin(first)));
  } else if (!node.type_of(0).collation.counts_whole_characters()) {
    code = filled("IF(@0 > 65535, 55232 + shiftright(@0, 10), @0)", {code});
  }
  return choose(node[0] + " <> ''", code);
}

Sql change_case(const Node& node) {
  if (node.type.collation.language() == "tr") throw node.refusal("in Turkish");
  return in_simple_case(node, 0, node.meaning().name == "UPPER");
}

Sql concatenated(const Node& node) {
  const bool has_separator = node.meaning().name == "CONCAT_WS";
  std::vector<Sql> parts{has_separator ? node.with("nvl(@0, '')") : "''"};
  for (std::size_t i = has_separator ? 1 : 0; i < node.size(); ++i) parts.push_back(node[i]);
  return cut_to(formatted("concat_ws({})", join(parts, ", ")), node.type);
}

Sql replaced(const Node& node) {
  return node.unless_null(
      cut_to(formatted("array_join({}, {})",
                       pieces_between(node, node[0], node.arguments[1], node.type), node[2]),
             node.type));
}

Sql translated(const Node& node) {
  if (node.known(1).is_null() || node.known(2).is_null()) return "NULL";
  const std::u32string sought = characters_of(node.known(1).text());
  const std::u32string replacements = characters_of(node.known(2).text());
  if (sought.size() != replacements.size()) return node.unless_null(node.invalid());
  if (sought.empty()) return node[0];
  Sql cases;
  for (std::size_t i = 0; i < sought.size(); ++i) {
    cases += formatted("WHEN c = {} OR {} THEN {} ", quoted_characters({&sought[i], 1}),
                       matches("c", class_of_equals({&sought[i], 1}, node.type)),
                       quoted_characters({&replacements[i], 1}));
  }
  return formatted("array_join(transform(split({}, ''), c -> CASE {}ELSE c END), '')", node[0],
                   cases);
}

Sql stuffed(const Node& node) {
  const Term text{node[0], node.type};
  const Sql before = as_count({node.with("IF(@1 < 1, 0L, @1 - 1)"), bigint_type});
  return let(after_first(text, before), [&](const Sql& rest) {
    const Sql whole = formatted("concat({}, nvl({}, {}), {})", first_of(text, before), node[3],
                                literal("", node.type),
                                after_first({rest, node.type}, as_count(node.arguments[2])));
    return choose(formatted("{} >= 1 AND {} >= 0 AND length({}) > 0", node[1], node[2], rest),
                  cut_to(whole, node.type));
  });
}

// Only whole copies are kept.
Sql repeated(const Node& node) {
  Sql copies = as_count(node.arguments[1]);
  if (node.type.length != Type::unlimited) {
    copies = formatted("CAST(least({}, {} div greatest({}, 1)) AS INT)", copies, node.type.length,
                       count_of({node[0], by_code_units(node.type)}));
  }
  return choose(node[1] + " >= 0", formatted("repeat({}, {})", node[0], copies));
}

Sql bracketed(const Node& node) {
  if (node.known(1).is_null()) return "NULL";
  const Value empty = node.result_for({Value(""), node.known(1)});
  if (empty.is_null()) return "NULL";
  const std::string close = empty.text().substr(1);
  return choose(
      formatted("{} <= 128", count_of({node[0], sysname_type})),
      formatted("concat({}, replace({}, {}, {}), {})", text_literal(empty.text().substr(0, 1)),
                node[0], text_literal(close), text_literal(close + close), text_literal(close)));
}

Sql character(const Node& node) {
  return choose(node.with("@0 >= 0 AND @0 <= 255"), latin_as_windows(node.with("chr(@0)")));
}

Sql unicode_character(const Node& node) {
  const int last = node.type.is_padded() ? 0xFFFF : 0x10FFFF;
  return filled(
      "CASE WHEN @0 >= 55296 AND @0 <= 57343 THEN @2 WHEN @0 = 65279 THEN '\uFEFF' WHEN @0 >= 0 "
      "AND "
      "@0 <= @1 THEN decode(unhex(lpad(hex(@0), 8, '0')), 'UTF-32') END",
      {node[0], std::to_string(last), node.invalid()});
}

Sql name_part(const Node& node) {
  const Sql part = node.with("nullif(try_element_at(split(@0, '[.]'), -@1), '')");
  return choose(formatted("{} OR length({}) > 64", matches(node[0], R"([\[\]"])"), node[0]),
                node.unless_null(node.unusual()),
                choose(node.with("@1 >= 1 AND regexp_count(@0, '[.]') < 4"), part));
}

Sql hash_bytes(const Node& node) {
  if (node.known(0).is_null()) return "NULL";
  const Value empty = node.result_for({node.known(0), Value("")});
  if (empty.is_null()) return "NULL";
  const std::size_t bits = 8 * empty.text().size();
  return formatted("unhex({})", bits == 128   ? node.with("md5(@1)")
                                : bits == 160 ? node.with("sha1(@1)")
                                              : formatted("sha2({}, {})", node[1], bits));
}

constexpr auto formulas = std::to_array<Formula>({
    {"LEN", "", [](const Node& n) { return count_of({n.with("rtrim(@0)"), n.type_of(0)}); }},
    {"DATALENGTH", "", data_length},
    {"LEFT RIGHT", "", one_end},
    {"SUBSTRING", "", substring},
    {"CHARINDEX", "", character_index},
    {"PATINDEX", "", pattern_index},
    {"LTRIM RTRIM TRIM", "", trimmed},
    {"ASCII UNICODE", "", character_code},
    {"UPPER LOWER", "", change_case},
    {"CONCAT CONCAT_WS", "", concatenated},
    {"REPLACE", "", replaced},
    {"TRANSLATE", "", translated},
    {"STUFF", "", stuffed},
    {"REPLICATE SPACE", "", repeated},
    {"REVERSE", "reverse(@0)"},
    {"QUOTENAME", "", bracketed},
    {"CHAR", "", character},
    {"NCHAR", "", unicode_character},
    {"PARSENAME", "", name_part},
    {"HASHBYTES", "", hash_bytes},
    {"NEWID", "", [](const Node&) { return once("uuid()", read_uuid); }},
    {"STRING_SPLIT", "",
     [](const Node& n) {
       const Sql pieces = pieces_between(n, n[0], n.arguments[1], compared_as(n));
       return choose(formatted("{} = 1", count_of({n[1], sysname_type})), pieces,
                     choose(n[0] + " IS NULL", "NULL", n.invalid()));
     },
     true},
});

}  // namespace

Formulas tsql_text_formulas() { return formulas; }

}  // namespace kontor::engine::spark
