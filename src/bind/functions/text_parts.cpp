// Functions that measure text, search it or take a part of it.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/functions/families.h"
#include "bind/functions/text_arguments.h"
#include "types/text_search.h"
#include "types/unicode.h"

namespace kontor::bind {
namespace {

using plan::Expr;

Expr length(const Call& call) {
  const Expr text = call.text(0);
  return call.apply(position_type(text->type), {text},
                    rowwise([characters = Characters(text->type)](std::string_view value) {
                      return characters.count(trim_right(value));
                    }));
}

Expr data_length(const Call& call) {
  const Type type = call.type(0);
  if (type.is_string()) {
    return call.apply(position_type(type), {call[0]}, rowwise([type](std::string_view value) {
                        if (type.is_unicode()) return 2 * utf16_length(value);
                        return type.is_binary() ? value.size() : encode_text(value, type).size();
                      }));
  }
  // The binary form has bytes for the precision and scale, which are not stored with each value.
  const std::size_t header = type.id == TypeId::decimal ? 3
                             : type.is_temporal() && !is_day_count(type.id) && type != date_type
                                 ? 1
                                 : 0;
  const Expr bytes = plan::converted(call[0], Type::sized(TypeId::varbinary, 20));
  return call.apply(int_type, {bytes},
                    rowwise([header](std::string_view value) { return value.size() - header; }));
}

// A length that is known to be negative has an error of its own, as it has in RIGHT.
class LengthCheck {
 public:
  LengthCheck(const Call& call, const Expr& length)
      : function_(length->constant() != nullptr || call.name == "RIGHT" ? ascii_lower(call.name)
                                                                        : "") {}

  std::size_t operator()(std::int64_t length) const {
    if (length >= 0) return static_cast<std::size_t>(length);
    throw Error(function_.empty() ? 537 : 536,
                "Invalid length parameter passed to the {} function.",
                function_.empty() ? "LEFT or SUBSTRING" : function_);
  }

 private:
  std::string function_;
};

Type part_type(const Type& whole, const Expr& length) {
  return resized(
      whole, whole,
      std::min<std::int64_t>(whole.length, known_integer(length).value_or(whole.length)));
}

Expr left_or_right(const Call& call) {
  const Expr text = call.text(0);
  const Expr count = call.as(1, bigint_type);
  return call.apply(
      part_type(text->type, count), {text, count},
      rowwise([characters = Characters(text->type), checked = LengthCheck(call, count),
               left = call.name == "LEFT"](std::string_view value, std::int64_t n) {
        return left ? characters.first(value, checked(n)) : characters.last(value, checked(n));
      }));
}

Expr substring(const Call& call) {
  const Type& type = call.type(0);
  if (!type.is_string()) throw call.invalid_argument(0);
  const Expr count = call.as(2, bigint_type);
  return call.apply(
      part_type(type, count), {call[0], call.as(1, bigint_type), count},
      rowwise([characters = Characters(type), checked = LengthCheck(call, count)](
                  std::string_view value, std::int64_t start, std::int64_t n) {
        // Places before the first character use up length too.
        const Int128 kept =
            std::max<Int128>(Int128{checked(n)} + std::min<Int128>(start, 1) - 1, 0);
        const auto skipped = static_cast<std::size_t>(std::max<std::int64_t>(start, 1) - 1);
        return characters.first(characters.after(value, skipped), static_cast<std::size_t>(kept));
      }));
}

Expr character_index(const Call& call) {
  Texts texts = text_arguments(call, 2);
  if (call.type(0).is_binary() && call.type(1).is_binary()) {
    texts.type.collation = Collation::named("Latin1_General_BIN2").value();
  }
  const Expr from = call.size() > 2 ? call.as(2, bigint_type) : plan::constant(1, bigint_type);
  const Expr place =
      call.apply(position_type(call.type(1)), {texts.values[0], texts.values[1], from},
                 rowwise([rules = TextRules(texts.type), characters = Characters(texts.type)](
                             std::string_view needle, std::string_view text, std::int64_t start) {
                   const std::string_view rest = characters.after(
                       text, static_cast<std::size_t>(std::max<std::int64_t>(start, 1) - 1));
                   const std::vector<TextRange> found = find_text(rest, needle, rules, 1);
                   if (found.empty()) return std::size_t{0};
                   const std::size_t offset = text.size() - rest.size() + found[0].begin;
                   return characters.count(text.substr(0, offset)) + 1;
                 }));
  return searching(place, texts.type);
}

Expr pattern_index(const Call& call) {
  if (!call.type(1).is_text()) throw call.invalid_argument(1);
  const Texts texts = text_arguments(call, 2);
  return searching(
      call.apply(position_type(call.type(1)), texts.values, pattern_finder(texts.type)),
      texts.type);
}

Expr trimmed(const Call& call) {
  const Texts texts = text_arguments(call, call.size());
  const Type& source = texts.values[0]->type;
  const Type type = resized(texts.type, source, source.length);
  const bool left = call.name != "RTRIM";
  const bool right = call.name != "LTRIM";
  if (call.size() == 1) {
    return call.apply(type, texts.values, rowwise([=](std::string_view text) {
                        if (left) text = trim_left(text);
                        return right ? trim_right(text) : text;
                      }));
  }
  return call.apply(
      type, texts.values,
      rowwise([=, rules = TextRules(texts.type)](std::string_view text, std::string_view unwanted) {
        std::size_t begin = left ? text.size() : 0;
        std::size_t end = right ? 0 : text.size();
        for (std::size_t at = 0; at < text.size();) {
          const std::size_t start = at;
          next_character(text, at);
          if (!find_text(unwanted, text.substr(start, at - start), rules, 1).empty()) continue;
          begin = std::min(begin, start);
          end = std::max(end, at);
        }
        return begin < end ? text.substr(begin, end - begin) : std::string_view();
      }));
}

Expr character_code(const Call& call) {
  const Expr text = call.text(0);
  return call.apply(int_type, {text},
                    rowwise([ascii = call.name == "ASCII",
                             whole = text->type.collation.counts_whole_characters()](
                                std::string_view value) -> std::optional<std::uint32_t> {
                      if (value.empty()) return std::nullopt;
                      std::size_t at = 0;
                      const char32_t character = next_character(value, at);
                      if (ascii) return byte_of_character(character).value_or('?');
                      const std::uint32_t high_surrogate = 0xD7C0 + (character >> 10);
                      return whole || character <= 0xFFFF ? character : high_surrogate;
                    }));
}

// Removes one part of a dotted name, up to the dot after it. Empty if the part is malformed.
std::optional<std::string> take_name_part(std::string_view& name) {
  const bool quoted = name.starts_with('[') || name.starts_with('"');
  if (!quoted) {
    const std::string_view part = name.substr(0, name.find_first_of(".[]\""));
    name.remove_prefix(part.size());
    return std::string(part);
  }
  const char close = name.front() == '[' ? ']' : '"';
  std::string part;
  for (std::size_t at = 1; at < name.size(); ++at) {
    if (name[at] == close && !name.substr(at + 1).starts_with(close)) {
      name.remove_prefix(at + 1);
      return part;
    }
    part += name[at];
    if (name[at] == close) ++at;
  }
  return std::nullopt;
}

Expr name_part(const Call& call) {
  const Type type = call.text_type(TypeId::nvarchar, sysname_type.length);
  return call.apply(
      type, {call.text(0), call.as(1, int_type)},
      rowwise([](std::string_view name, std::int64_t from_end) -> std::optional<std::string> {
        std::vector<std::string> parts;
        for (;; name.remove_prefix(1)) {
          auto part = take_name_part(name);
          if (!part || parts.size() == 4 || utf16_length(*part) > 128) return std::nullopt;
          parts.push_back(std::move(*part));
          if (name.empty()) break;
          if (name.front() != '.') return std::nullopt;
        }
        if (from_end < 1 || from_end > std::ssize(parts)) return std::nullopt;
        const std::string& part = *(parts.end() - from_end);
        return part.empty() ? std::nullopt : std::optional(part);
      }));
}

// The code ends at the first character that is no letter. H and W do not part equal sounds.
Expr soundex(const Call& call) {
  const Expr text = call.text(0);
  return call.apply(Type::sized(TypeId::varchar, 5, text->type.collation), {text},
                    rowwise([](std::string_view value) {
                      constexpr std::string_view sounds = "0123012-02245501262301-202";
                      std::string code;
                      char last = '0';
                      for (const char letter : ascii_upper(value)) {
                        if (letter < 'A' || letter > 'Z') break;
                        const char sound = sounds[static_cast<std::size_t>(letter - 'A')];
                        if (code.empty()) {
                          code = letter;
                        } else if (sound > '0' && sound != last) {
                          code += sound;
                        }
                        if (sound != '-') last = sound;
                      }
                      code.resize(4, '0');
                      return code;
                    }));
}

constexpr auto functions = std::to_array<Function>({
    {"ASCII", 1, 1, character_code, "ASCII('Apple')", "65"},
    {"CHARINDEX", 2, 3, character_index, "CHARINDEX('B', 'abcb', 3)", "4"},
    {"DATALENGTH", 1, 1, data_length, "DATALENGTH(N'ab ')", "6"},
    {"LEFT", 2, 2, left_or_right, "LEFT('Hamburg', 3)", "Ham"},
    {"LEN", 1, 1, length, "LEN('ab ')", "2"},
    {"LTRIM", 1, 2, trimmed, "LTRIM('00420', '0')", "420"},
    {"PARSENAME", 2, 2, name_part, "PARSENAME('sales.[order lines]', 1)", "order lines"},
    {"PATINDEX", 2, 2, pattern_index, "PATINDEX('%[0-9]%', 'pier 17')", "6"},
    {"RIGHT", 2, 2, left_or_right, "RIGHT('Hamburg', 4)", "burg"},
    {"RTRIM", 1, 2, trimmed, "RTRIM('tea  ') + '|'", "tea|"},
    {"SOUNDEX", 1, 1, soundex, "SOUNDEX('Bergen')", "B625"},
    {"SUBSTRING", 3, 3, substring, "SUBSTRING('Hamburg', 4, 3)", "bur"},
    {"TRIM", 1, 2, trimmed, "TRIM('*' FROM '**tea*')", "tea"},
    {"UNICODE", 1, 1, character_code, "UNICODE(N'€')", "8364"},
});

}  // namespace

Family text_part_functions() { return {"Measuring, searching and cutting text", functions}; }

}  // namespace kontor::bind
