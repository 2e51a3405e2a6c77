#include "engine/spark/sql/folding.h"

#include <algorithm>
#include <array>

#include <unicode/uchar.h>
#include <unicode/unorm2.h>

#include "types/text_rules.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

using Range = std::pair<char32_t, char32_t>;

// Outside these, which leave out ideographs, syllables and private use, no character folds.
constexpr auto scanned = std::to_array<Range>(
    {{0x80, 0x33FF}, {0xA000, 0xABFF}, {0xF900, 0x1FFFF}, {0x2F800, 0x2FA1F}, {0xE0000, 0xE0FFF}});
// Latin, Greek, Cyrillic, raised and lowered digits, kana, and the full-width and half-width forms.
constexpr auto usual_ranges = std::to_array<Range>({{0x80, 0x24F},
                                                    {0x370, 0x52F},
                                                    {0x1E00, 0x1EFF},
                                                    {0x2070, 0x208E},
                                                    {0x3000, 0x30FF},
                                                    {0xFF00, 0xFF9F}});

// Spark's lower() makes two characters of İ, so it hides behind one that Unicode never assigns.
constexpr char32_t dotted_i = U'İ';
constexpr char32_t stand_in = 0xFDD0;

std::u32string key_of(const TextRules& rules, char32_t character) {
  // Digits join no mark, and keep a space from being trimmed.
  std::string text = "0";
  append_character(text, character);
  std::string key;
  rules.equality_key(text + '0', key);
  return characters_of(std::string_view(key).substr(1, key.size() - 2));
}

// Spark's Unicode may be older than ours.
bool is_new(UChar32 code) {
  std::array<std::uint8_t, U_MAX_VERSION_LENGTH> age{};
  u_charAge(code, age.data());
  return age[0] > 15;
}

void add_change(Substitution& to, char32_t character, const std::u32string& key) {
  key.empty() ? to.dropped.push_back(character) : void(to.changed.emplace(character, key));
}

Folding make_folding(const Type& type) {
  const TextRules rules(type);
  Folding folding{.ignores_case = rules.ignores_case()};
  std::u32string unusual{stand_in};
  std::u32string reordered;
  for (const auto& [first, last] : scanned) {
    for (char32_t character = first; character <= last; ++character) {
      const auto code = static_cast<UChar32>(character);
      const bool is_lowered = folding.ignores_case && character != dotted_i && !is_new(code);
      const char32_t low = is_lowered ? static_cast<char32_t>(u_tolower(code)) : character;
      const std::optional<char32_t> folded = rules.fold(character);
      if (!folded) folding.ignored += character;
      if (folded && folded != character) folding.sources.emplace(*folded, character);
      if (folded != low || (folding.ignores_case && (character == dotted_i || character == U'Σ'))) {
        folding.irregular += character;
      }

      const std::u32string key = key_of(rules, character);
      const char32_t seen = character == dotted_i && folding.ignores_case ? stand_in : character;
      const bool changes = low == character && key != std::u32string{seen};
      const bool is_usual = key.empty() || std::ranges::any_of(usual_ranges, [&](Range range) {
                              return low >= range.first && low <= range.second;
                            });
      if (changes && is_usual) add_change(folding.usual, seen, key);
      if (changes && std::ranges::all_of(key, [](char32_t c) { return c < 0x80; })) {
        add_change(folding.to_ascii, seen, key);
      }
      const bool may_join = u_getIntPropertyValue(code, UCHAR_NFC_QUICK_CHECK) == UNORM_MAYBE;
      const std::u32string reached =
          is_usual || low < 0x80 ? key_of(rules, low) : std::u32string{low};
      if (may_join || key != reached) unusual += character;
      if (!may_join && u_getCombiningClass(code) != 0) {
        (character > 0xFFFF ? unusual : reordered) += character;
      }
    }
  }
  folding.unusual = formatted("[{}]|[{}]{{2}}", class_members(unusual), class_members(reordered));
  return folding;
}

}  // namespace

Sql Substitution::applied_to(const Sql& text) const {
  Sql sql = dropped.empty() ? text : regex_replaced(text, "[" + class_members(dropped) + "]", "");
  std::u32string from;
  std::u32string to;
  for (const auto& [character, key] : changed) {
    if (key.size() > 1) continue;
    from += character;
    to += key;
  }
  if (!from.empty()) {
    sql = formatted("translate({}, {}, {})", sql, quoted_characters(from), quoted_characters(to));
  }
  for (const auto& [character, key] : changed) {
    if (key.size() == 1) continue;
    sql = formatted("replace({}, {}, {})", sql, quoted_characters({&character, 1}),
                    quoted_characters(key));
  }
  return sql;
}

const Folding& folding_of(const Type& text) {
  if (!TextRules(text).has_plain_ascii()) {
    throw not_on_cluster(formatted("the collation {}", text.collation.name()));
  }
  return remembered(text, make_folding);
}

Sql lowered(const Sql& text, const Folding& folding) {
  if (!folding.ignores_case) return text;
  return formatted("lower(replace({}, {}, {}))", text, quoted_characters({&dotted_i, 1}),
                   quoted_characters({&stand_in, 1}));
}

}  // namespace kontor::engine::spark
