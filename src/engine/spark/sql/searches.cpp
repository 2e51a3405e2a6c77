#include "engine/spark/sql/searches.h"

#include "base/text.h"
#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/folding.h"
#include "types/text_search.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

const Folding& folding_for(const Type& type) {
  static const Folding exact;
  return type.collation.is_binary() ? exact : folding_of(type);
}

std::string ignored_run(const Type& type) {
  const std::u32string& ignored = folding_for(type).ignored;
  return ignored.empty() ? "" : formatted("[{}]*+", class_members(ignored));
}

std::string class_of(std::u32string characters) {
  return characters.empty() ? "(?!)" : "[" + class_members(std::move(characters)) + "]";
}

// The set is put to each character that could be in it.
std::string class_of_set(const Node& node, std::string_view set, const Type& type,
                         std::optional<std::string_view> escape) {
  const LikePattern own(formatted("{}x", set), type, escape);
  const auto accepts = [&](char32_t character) {
    std::string text;
    append_character(text, character);
    return own.matches(text + 'x');
  };
  const bool is_negated = set.starts_with("[^");
  for (const char32_t far : U"\u3400\u9F98\uAC00\uA000\U0001F600\U00020000") {
    if (far != 0 && accepts(far) != is_negated) throw node.refusal("with so wide a range");
  }
  std::u32string members = characters_of(set);
  std::erase_if(members, [&](char32_t character) { return accepts(character) == is_negated; });
  const TextRules rules(type);
  for (const auto& [first, last] : {std::pair<char32_t, char32_t>{0, 0x33FF}, {0xFB00, 0xFFFF}}) {
    for (char32_t character = first; character <= last; ++character) {
      if (rules.fold(character) && accepts(character) != is_negated) members += character;
    }
  }
  if (!is_negated) return class_of(members);
  return members.empty() ? "." : "[^" + class_members(members) + "]";
}

// A regular expression for each part between two % signs.
struct Segments {
  std::vector<std::string> regexes{""};
  // The same for Spark's LIKE, if the pattern has nothing but ASCII and no set.
  std::optional<std::string> plain = "";
};

Segments segments_of(const Node& node, std::string_view pattern, const Type& type,
                     std::optional<std::string_view> escape) {
  const TextRules rules(type);
  const std::string after = ignored_run(type);
  const std::u32string mark = characters_of(escape.value_or(""));
  const std::u32string characters = characters_of(pattern);
  Segments segments;
  if (!is_ascii(pattern)) segments.plain.reset();
  const auto add = [&](const std::string& regex, std::optional<std::string> plain) {
    // A wildcard takes no character that is passed over.
    if (!after.empty() && (regex == "." || regex.starts_with("[^"))) {
      segments.regexes.back() += formatted("(?!{})", class_of(folding_for(type).ignored));
    }
    segments.regexes.back() += regex + after;
    segments.plain =
        segments.plain && plain ? *segments.plain + *plain : std::optional<std::string>();
  };
  for (std::size_t at = 0; at < characters.size(); ++at) {
    const bool escaped = !mark.empty() && characters[at] == mark[0];
    if (escaped && ++at == characters.size()) {
      add("(?!)", {});
    } else if (!escaped && characters[at] == '%') {
      if (segments.regexes.size() == 1 || !segments.regexes.back().empty()) {
        segments.regexes.emplace_back();
      }
      if (segments.plain) *segments.plain += '%';
    } else if (!escaped && characters[at] == '_') {
      add(".", "_");
    } else if (!escaped && characters[at] == '[') {
      std::string set;
      for (; at < characters.size() && (characters[at] != ']' || set.empty()); ++at) {
        append_character(set, characters[at]);
        if (!mark.empty() && characters[at] == mark[0] && at + 1 < characters.size()) {
          append_character(set, characters[++at]);
        }
      }
      add(at < characters.size() ? class_of_set(node, set + ']', type, escape) : "(?!)", {});
    } else if (rules.fold(characters[at])) {
      const char letter = rules.fold_ascii(static_cast<char>(characters[at]));
      const bool is_special = letter == '%' || letter == '_' || letter == '\\';
      add(class_of_equals({&characters[at], 1}, type),
          is_special ? std::string{'\\', letter} : std::string{letter});
    }
  }
  return segments;
}

// From the second segment on. Each takes its leftmost place, so nothing is tried twice.
std::string regex_of_rest(const Segments& segments, std::size_t first, const Type& type) {
  std::string regex;
  for (std::size_t i = first; i < segments.regexes.size(); ++i) {
    const bool is_last = i + 1 == segments.regexes.size();
    regex += is_last ? ".*" + segments.regexes[i] : formatted("(?>.*?{})", segments.regexes[i]);
  }
  return regex +
         (type.is_unicode()
              ? ""
              : formatted("(?:{}{})*+", class_of_equals(U" ", type), ignored_run(type))) +
         R"(\z)";
}

std::string whole_regex(const Segments& segments, const Type& type) {
  return "(?s)^" + ignored_run(type) + segments.regexes[0] + regex_of_rest(segments, 1, type);
}

Sql folded_simply(const Sql& text, const Folding& folding) {
  return folding.ignores_case ? formatted("lower({})", text) : text;
}

// For a search whose subject is no constant: Spark's lower() must fold all of both.
Sql if_regular(const Node& node, const Sql& text, const Sql& subject, const Folding& folding,
               const Sql& result) {
  if (folding.irregular.empty()) return result;
  const Sql both = formatted("concat({}, {})", text, subject);
  return choose(
      formatted("NOT {} AND {}", is_ascii_text(both), matches(both, class_of(folding.irregular))),
      node.unusual(), result);
}

Sql as_regex(const Sql& text) { return regex_replaced(text, R"([\p{Punct}])", R"(\\$0)"); }

std::string regex_of_needle(std::string_view needle, const Type& type) {
  const TextRules rules(type);
  std::string regex;
  for (const char32_t character : characters_of(needle)) {
    if (rules.fold(character)) regex += class_of_equals({&character, 1}, type) + ignored_run(type);
  }
  return regex.empty() ? "(?!)" : regex;
}

}  // namespace

std::string class_of_equals(std::u32string_view characters, const Type& type) {
  const Folding& folding = folding_for(type);
  const TextRules rules(type);
  std::u32string members;
  for (const char32_t character : characters) {
    const std::optional<char32_t> folded = rules.fold(character);
    if (!folded) continue;
    members += *folded;
    if (folding.ignores_case && *folded >= 'a' && *folded <= 'z')
      members += static_cast<char32_t>(*folded - ('a' - 'A'));
    const auto [first, last] = folding.sources.equal_range(*folded);
    for (auto source = first; source != last; ++source) members += source->second;
  }
  return class_of(members);
}

Sql like(const Node& node, const Type& type) {
  const Folding& folding = folding_for(type);
  const Value* pattern = node.arguments[1].known;
  if (pattern == nullptr) {
    if (node.size() > 2) throw node.refusal("with ESCAPE and a pattern that is no constant");
    const Sql regex =
        formatted(R"(concat('(?s)^', replace(replace({}, '\\%', '.*'), '\\_', '.'), '{}\\z'))",
                  as_regex(folded_simply(node[1], folding)), type.is_unicode() ? "" : " *");
    return if_regular(node, node[0], node[1], folding,
                      choose(node.with("contains(@1, '[') AND @0 IS NOT NULL"), node.unusual(),
                             formatted("rlike({}, {})", folded_simply(node[0], folding), regex)));
  }
  if (pattern->is_null() || (node.size() > 2 && node.known(2).is_null())) return "NULL";
  std::optional<std::string_view> escape;
  if (node.size() > 2) escape = node.known(2).text();
  if (escape && characters_of(*escape).size() != 1) return node.unless_null(node.invalid());
  const Segments segments = segments_of(node, pattern->text(), type, escape);
  Sql any = matches(node[0], whole_regex(segments, type));
  if (!segments.plain || (!type.is_unicode() && !segments.plain->ends_with('%')) ||
      segments.plain->ends_with("\\%")) {
    return any;
  }
  return choose(
      is_ascii_text(node[0]),
      formatted("({} LIKE {})", folded_simply(node[0], folding), text_literal(*segments.plain)),
      any);
}

Sql before_pattern(const Node& node, const Sql& text, std::size_t pattern, const Type& type) {
  if (node.known(pattern).is_null()) return cast("NULL", type);
  const Segments segments = segments_of(node, node.known(pattern).text(), type, {});
  const std::vector<std::string>& regexes = segments.regexes;
  const Sql found = matches(text, whole_regex(segments, type));
  if (regexes.size() == 1 || !regexes[0].empty() || regexes[1].empty()) return choose(found, "''");
  const std::string first = formatted("(?s)^(.*?){}{}", regexes[1],
                                      regexes.size() == 2 ? regex_of_rest(segments, 2, type) : "");
  return choose(found, formatted("regexp_extract({}, {}, 1)", text, text_literal(first)));
}

Sql before_first(const Node& node, const Sql& text, const Term& needle, const Type& type) {
  if (needle.known != nullptr && !needle.known->is_null()) {
    const std::string regex = regex_of_needle(needle.known->text(), type);
    return choose(matches(text, regex),
                  formatted("split({}, {}, 2)[0]", text, text_literal(regex)));
  }
  const Folding& folding = folding_for(type);
  return if_regular(node, text, needle.sql, folding,
                    let({text, needle.sql,
                         formatted("instr({}, {})", folded_simply(text, folding),
                                   folded_simply(needle.sql, folding))},
                        "IF(@2 > 0 AND @1 <> '', left(@0, @2 - 1), NULL)"));
}

Sql pieces_between(const Node& node, const Sql& text, const Term& needle, const Type& type) {
  if (needle.known != nullptr && !needle.known->is_null()) {
    return formatted("split({}, {})", text,
                     text_literal(regex_of_needle(needle.known->text(), type)));
  }
  const Folding& folding = folding_for(type);
  // The folded text has the same places as the text itself.
  const Sql pieces = filled(
      "IF(@1 = '', array(@0), aggregate(split(@2, @3), named_struct('at', 1, 'pieces', "
      "CAST(array() AS ARRAY<STRING>)), (s, p) -> named_struct('at', s.at + length(p) + length(@1),"
      " 'pieces', array_append(s.pieces, substring(@0, s.at, length(p)))), s -> s.pieces))",
      {text, needle.sql, folded_simply(text, folding),
       as_regex(folded_simply(needle.sql, folding))});
  return if_regular(node, text, needle.sql, folding, pieces);
}

}  // namespace kontor::engine::spark
