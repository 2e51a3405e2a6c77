#include "engine/spark/sql/characters.h"

#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

constexpr std::string_view astral = R"([\x{10000}-\x{10FFFF}])";

bool counts_as_spark(const Type& type) {
  return type.is_binary() || type.collation.counts_whole_characters();
}

// How many whole characters lie within so many code units of one end.
Sql characters_within(const Term& text, const Sql& count, std::string_view end) {
  if (counts_as_spark(text.type)) return count;
  return filled("IF(@0, @1, @1 - shiftright(regexp_count(@2(@3, @1), @4) + 1, 1))",
                {is_ascii_text(text.sql), count, Sql(end), regex_replaced(text.sql, astral, "$0$0"),
                 text_literal(astral)});
}

std::pair<Sql, Sql> differences_of_code_pages() {
  std::u32string windows;
  std::u32string latin;
  for (unsigned char byte = 0x80; byte < 0xA0; ++byte) {
    windows += character_of_byte(byte);
    latin += byte;
  }
  return {quoted_characters(windows), quoted_characters(latin)};
}

}  // namespace

Sql is_ascii_text(const Sql& text) { return filled("(octet_length(@0) = length(@0))", {text}); }

Sql count_of(const Term& text) {
  if (counts_as_spark(text.type)) return formatted("length({})", text.sql);
  return let(text.sql, [](const Sql& value) {
    return filled("IF(@1, octet_length(@0), length(@0) + regexp_count(@0, @2))",
                  {value, is_ascii_text(value), text_literal(astral)});
  });
}

Sql first_of(const Term& text, const Sql& count) {
  return let(text.sql, [&](const Sql& value) {
    return formatted("substring({}, 1, {})", value,
                     characters_within({value, text.type}, count, "left"));
  });
}

Sql last_of(const Term& text, const Sql& count) {
  return let(text.sql, [&](const Sql& value) {
    return formatted("right({}, {})", value, characters_within({value, text.type}, count, "right"));
  });
}

Sql after_first(const Term& text, const Sql& count) {
  return let(text.sql, [&](const Sql& value) {
    return formatted("substring({}, {} + 1)", value,
                     characters_within({value, text.type}, count, "left"));
  });
}

Type by_code_units(const Type& type) { return Type::sized(type.id, type.length); }

Sql cut_to(const Sql& text, const Type& type) {
  if (type.length == Type::unlimited) return text;
  const Sql length = std::to_string(type.length);
  return let(text, [&](const Sql& value) {
    return choose(formatted("octet_length({}) <= {}", value, length), value,
                  first_of({value, by_code_units(type)}, length));
  });
}

Sql fitted_to(const Term& text, const Type& type, bool stored) {
  if (type.length == Type::unlimited) return text.sql;
  const Sql length = std::to_string(type.length);
  Sql kept = text.sql;
  if (text.type.length == Type::unlimited || text.type.length > type.length) {
    kept = let(text.sql, [&](const Sql& value) {
      if (!stored) return cut_to(value, type);
      const Sql fits =
          type.is_binary()
              ? matches(formatted("hex(substring({}, {} + 1))", value, length), R"(^0*\z)")
              : formatted("{} <= {}", count_of({"rtrim(" + value + ")", by_code_units(type)}),
                          length);
      return choose(formatted("octet_length({}) <= {}", value, length), value,
                    choose(fits, first_of({value, by_code_units(type)}, length)));
    });
  }
  if (!type.is_padded()) return kept;
  if (type.is_binary()) return formatted("rpad({}, {})", kept, length);
  return let(kept, [&](const Sql& value) {
    return formatted("concat({}, space({} - {}))", value, length,
                     count_of({value, by_code_units(type)}));
  });
}

Sql windows_as_latin(const Sql& text) {
  const auto [windows, latin] = differences_of_code_pages();
  return formatted("translate({}, {}, {})", text, windows, latin);
}

Sql latin_as_windows(const Sql& text) {
  const auto [windows, latin] = differences_of_code_pages();
  return formatted("translate({}, {}, {})", text, latin, windows);
}

Sql is_outside_code_page(const Sql& text) {
  std::u32string all;
  for (int byte = 0; byte <= 0xFF; ++byte) all += character_of_byte(byte);
  return matches(text, formatted("[^{}]", class_members(all)));
}

Sql encoded(const Term& text) {
  if (text.type.is_unicode()) return formatted("encode({}, 'UTF-16LE')", text.sql);
  if (text.type.collation.is_utf8()) return cast(text.sql, bytes_type);
  return let(text.sql, [](const Sql& value) {
    return choose(formatted("{} OR {}", is_ascii_text(value), is_outside_code_page(value)),
                  cast(value, bytes_type),
                  formatted("encode({}, 'ISO-8859-1')", windows_as_latin(value)));
  });
}

Sql decoded(const Sql& bytes, const Type& type) {
  if (type.is_unicode()) {
    return let(bytes, [](const Sql& value) {
      const Sql even = filled("rpad(@0, length(@0) + length(@0) % 2)", {value});
      return choose(
          matches(formatted("hex({})", even), R"(^(?:..(?!D[89A-F])..|..D[89AB]..D[C-F])*+\z)"),
          formatted("decode({}, 'UTF-16LE')", even));
    });
  }
  if (type.collation.is_utf8()) return formatted("try_validate_utf8({})", cast(bytes, type));
  return latin_as_windows(formatted("decode({}, 'ISO-8859-1')", bytes));
}

}  // namespace kontor::engine::spark
