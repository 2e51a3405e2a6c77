// Order keys of text. Each level of the key is one translate() of the folded text, with a table
// that is read off the keys of single characters.
#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include <unicode/uchar.h>

#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/folding.h"
#include "engine/spark/sql/keys.h"
#include "types/text_rules.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

// Of the keys that types/text_rules.cpp makes.
constexpr char low_space = 40;
constexpr char end_of_text = 41;
constexpr char32_t no_weight = 1;
constexpr unsigned char other_symbols = 100;
constexpr unsigned char other_letters = 200;

// Where ICU has weights of several bytes, a character gets its rank from one of these on.
constexpr char32_t first_symbol = 0x100;
constexpr char32_t first_letter = 0x1000;
constexpr char32_t first_after_hangul = 0xE000;
constexpr char32_t first_han = 0x4E00;
constexpr char32_t last_han = 0x9FA5;
constexpr char32_t first_hangul = 0xAC00;

// Latin, Greek, Cyrillic, Hebrew, Arabic, punctuation, currencies and kana.
constexpr auto weighed = std::to_array<std::pair<char32_t, char32_t>>({{0, 0x17F},
                                                                       {0x1A0, 0x1B0},
                                                                       {0x218, 0x21B},
                                                                       {0x384, 0x3CE},
                                                                       {0x400, 0x45F},
                                                                       {0x490, 0x491},
                                                                       {0x5D0, 0x5EA},
                                                                       {0x621, 0x64A},
                                                                       {0x1EA0, 0x1EF9},
                                                                       {0x2010, 0x203A},
                                                                       {0x20A9, 0x20BD},
                                                                       {0x2122, 0x2122},
                                                                       {0x3001, 0x3011},
                                                                       {0x3041, 0x3096},
                                                                       {0x30A1, 0x30FC}});

struct Weights {
  // Empty for a character that only breaks ties.
  std::string first;
  char32_t accent = no_weight;
  char32_t letter_case = no_weight;
};

std::string order_key_of(const TextRules& rules, std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) append_character(text, character);
  std::string key;
  rules.order_key(text, key);
  return key;
}

// Empty if it counts as several characters.
std::optional<Weights> weights_of(const TextRules& rules, char32_t character) {
  if (character == ' ') {
    Weights space = *weights_of(rules, '!');
    space.first = order_key_of(rules, U" !").substr(0, 1);
    return space;
  }
  const std::string key = order_key_of(rules, {&character, 1});
  const auto lead = static_cast<unsigned char>(key[0]);
  const std::size_t size = key[0] == end_of_text                            ? 0
                           : lead == other_symbols || lead == other_letters ? key.find('\0') + 1
                                                                            : 1;
  if (key[size] != end_of_text) return std::nullopt;
  Weights weights{key.substr(0, size > 1 ? size - 1 : size)};
  std::string_view rest = std::string_view(key).substr(size + 1);
  for (char32_t* level : {&weights.accent, &weights.letter_case}) {
    const std::size_t end = rest.empty() ? 0 : rest.find('\0');
    if (end > 1) return std::nullopt;
    if (end == 1) *level = static_cast<unsigned char>(rest[0]);
    rest.remove_prefix(std::min(rest.size(), end + 1));
  }
  return weights;
}

struct Table {
  // The characters that have weights, and the three levels for each.
  std::u32string characters;
  std::u32string firsts;
  std::u32string accents;
  std::u32string cases;
  std::u32string passed_over;
  // Those whose weight starts that of another, so that what follows them would decide.
  std::u32string prefixes;
  // The ideographs that ICU does not sort by their numbers, in its order, and the last one before
  // each that it does.
  std::u32string moved;
  std::u32string anchors;
};

void add_ideographs(Table& table, const TextRules& rules) {
  std::vector<std::pair<std::string, char32_t>> sorted;
  for (char32_t han = first_han; han <= last_han; ++han) {
    sorted.emplace_back(order_key_of(rules, {&han, 1}), han);
  }
  std::ranges::sort(sorted);
  // The longest rising subsequence stays in place.
  std::vector<std::size_t> ends;
  std::vector<std::size_t> before(sorted.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const auto end = std::ranges::lower_bound(ends, sorted[i].second, {},
                                              [&](std::size_t at) { return sorted[at].second; });
    before[i] = end == ends.begin() ? sorted.size() : *(end - 1);
    end == ends.end() ? ends.push_back(i) : void(*end = i);
  }
  std::vector<bool> stays(sorted.size());
  for (std::size_t i = ends.back(); i < sorted.size(); i = before[i]) stays[i] = true;
  char32_t anchor = first_han - 1;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (stays[i]) {
      anchor = sorted[i].second;
    } else {
      table.moved += sorted[i].second;
      table.anchors += anchor;
    }
  }
}

Table make_table(const Type& type) {
  const TextRules rules(type);
  std::map<char32_t, Weights> all;
  std::set<std::string> long_weights;
  for (const auto& [first, last] : weighed) {
    for (char32_t character = first; character <= last; ++character) {
      std::string text = "0";
      append_character(text, character);
      std::string key;
      rules.equality_key(text += '0', key);
      const std::optional<Weights> weights = weights_of(rules, character);
      if (key != text || !weights || u_isdefined(static_cast<UChar32>(character)) == 0) continue;
      all.emplace(character, *weights);
      if (weights->first.size() > 1) long_weights.insert(weights->first);
    }
  }
  const std::string hangul = weights_of(rules, U'ᄀ')->first;
  Table table;
  for (const auto& [character, weights] : all) {
    if (weights.first.empty()) {
      table.passed_over += character;
      continue;
    }
    char32_t first = static_cast<unsigned char>(weights.first[0]);
    if (weights.first.size() > 1) {
      const auto found = long_weights.find(weights.first);
      const auto next = std::next(found);
      if (next != long_weights.end() && next->starts_with(*found)) table.prefixes += character;
      first = static_cast<char32_t>(std::distance(long_weights.begin(), found)) +
              (first == other_symbols   ? first_symbol
               : weights.first < hangul ? first_letter
                                        : first_after_hangul);
    }
    table.characters += character;
    table.firsts += first;
    table.accents += weights.accent;
    table.cases += weights.letter_case;
  }
  add_ideographs(table, rules);
  return table;
}

Sql translated(const Sql& text, std::u32string_view from, std::u32string_view to) {
  return formatted("translate({}, {}, {})", text, quoted_characters(from), quoted_characters(to));
}

// The hex digits of a level after the first. Characters outside the table have the weight of `0`.
Sql later_level(const Sql& counted, const Table& table, const std::u32string& weights) {
  const char32_t usual = weights[table.characters.find('0')];
  std::u32string from;
  std::u32string to;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == usual) continue;
    from += table.characters[i];
    to += weights[i];
  }
  if (from.empty()) return "''";
  std::string filler;
  append_character(filler, usual);
  // Only the characters of `from` are left to be translated, apart from the filler.
  const Sql others = regex_replaced(counted, formatted("[^{}]", class_members(from)), filler);
  return formatted("hex(trim(TRAILING {} FROM {}))", quoted_characters({&no_weight, 1}),
                   translated(others, from, to));
}

Sql first_level(const Sql& counted, const Table& table, bool has_low_spaces) {
  constexpr char32_t before_control = 0xFDD1;
  std::string mark;
  append_character(mark, before_control);
  const Sql marked =
      has_low_spaces ? regex_replaced(counted, R"( (?= *[\x00-\x1F]))", mark) : counted;
  const Sql weights = translated(marked, table.characters + before_control,
                                 table.firsts + static_cast<char32_t>(low_space));
  const Sql runs =
      regex_replaced(regex_replaced(weights, R"([\x{100}-\x{FFF}]+)", std::string("d$0\0", 4)),
                     R"([\x{1000}-\x{FFFF}]+)", std::string("È$0\0", 5));
  const Sql with_ideographs = once(runs, [&](const Sql& all) {
    return filled(
        "IF(@1, array_join(transform(split(@0, ''), c -> IF(ascii(c) < @4 OR ascii(c) > @5, "
        "hex(encode(c, 'UTF-16BE')), transform(array(instr(@2, c)), n -> concat('F000', "
        "hex(ascii(IF(n = 0, c, substring(@3, n, 1)))), hex(4096 + n)))[0])), ''), "
        "hex(encode(@0, 'UTF-16BE')))",
        {all, matches(all, R"([\x{4E00}-\x{9FA5}])"), quoted_characters(table.moved),
         quoted_characters(table.anchors), std::to_string(first_han), std::to_string(last_han)});
  });
  return regex_replaced(with_ideographs, "00(..)|(....)", "$1$2");
}

Sql places_passed_over(const Sql& folded, const Table& table) {
  if (table.passed_over.empty()) return "''";
  const std::string regex = formatted("[{}]", class_members(table.passed_over));
  return choose(matches(folded, regex),
                filled("array_join(transform(split(@0, ''), (c, n) -> IF(rlike(c, @1), concat('01',"
                       " lpad(hex(n - regexp_count(left(@0, n), @1)), 8, '0'), hex(c)), '')), '')",
                       {folded, text_literal(regex)}),
                "''");
}

Sql any_key(const Sql& folded, const Type& type, const Table& table) {
  const bool string_sort = type.collation.is_sql() && !type.is_unicode();
  const Sql counted =
      table.passed_over.empty()
          ? folded
          : regex_replaced(folded, formatted("[{}]", class_members(table.passed_over)), "");
  const bool case_counts = type.collation.is_case_sensitive();
  const Sql passed = places_passed_over(folded, table);
  const Sql later = formatted("concat({}, '00', {}, '00', {}, IF({}, '', concat('00', hex({}))))",
                              later_level(counted, table, table.accents),
                              case_counts ? later_level(counted, table, table.cases) : "''", passed,
                              is_ascii_text(folded), folded);
  const Sql is_plain =
      case_counts ? "false" : formatted("{} AND {} = {}", is_ascii_text(folded), counted, folded);
  std::string beyond = formatted(R"([^{}\x{{4E00}}-\x{{9FA5}}\x{{{:X}}}-\x{{D7A3}}])",
                                 class_members(table.characters + table.passed_over),
                                 static_cast<int>(first_hangul));
  if (!table.prefixes.empty()) {
    beyond += formatted(R"(|[{}]['\-]*[^\x00-\x7F])", class_members(table.prefixes));
  }
  return choose(matches(folded, beyond), "NULL",
                formatted("unhex(concat({}, '29', IF({}, '', {})))",
                          first_level(counted, table, string_sort), is_plain, later));
}

// Text compares as if padded with spaces, so each space is marked by what follows it.
Sql binary_key(const Term& text) {
  Sql characters = formatted("rtrim({})", text.sql);
  const bool by_code_page = !text.type.is_unicode() && !text.type.collation.is_utf8();
  if (by_code_page) characters = windows_as_latin(characters);
  // Each space is doubled, so that the second pass can tell it from its mark.
  const Sql marked = regex_replaced(
      regex_replaced(regex_replaced(characters, " ", "  "), R"(  (?= *[\x00-\x1F]))", " ("), "  ",
      " *");
  const Sql key = cast(formatted("concat({}, ' )')", marked), bytes_type);
  return by_code_page ? choose(is_outside_code_page(text.sql), "NULL", key) : key;
}

}  // namespace

Sql order_key(const Term& text) {
  const Collation collation = text.type.collation;
  if (collation.is_binary()) return binary_key(text);
  if (!collation.language().empty()) {
    throw not_on_cluster(formatted("sorting by the collation {}", collation.name()));
  }
  const Sql folded = folded_text(text);
  const Table& table = remembered(text.type, make_table);
  Sql any = once(folded, [&](const Sql& key) { return any_key(key, text.type, table); });
  if (collation.is_case_sensitive()) return any;
  std::u32string plain;
  std::u32string weights;
  for (char32_t character = ' '; character < 0x7F; ++character) {
    const auto lower = static_cast<char32_t>(u_tolower(static_cast<UChar32>(character)));
    if (const std::size_t at = table.characters.find(lower); at != std::u32string::npos) {
      plain += character;
      weights += table.firsts[at];
    }
  }
  return choose(matches(text.sql, formatted("[^{}]", class_members(plain))), any,
                formatted("encode(concat({}, ')'), 'ISO-8859-1')",
                          translated(formatted("rtrim({})", text.sql), plain, weights)));
}

bool has_latin_weights(std::string_view key) {
  const std::string_view first = key.substr(0, key.find(end_of_text));
  return std::ranges::none_of(first, [](unsigned char weight) {
    return weight == other_symbols || weight == other_letters;
  });
}

}  // namespace kontor::engine::spark
