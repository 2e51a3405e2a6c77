// The functions of text of Spark SQL and PostgreSQL. Most of Spark's go back to themselves.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/members.h"

namespace kontor::engine::spark {
namespace {

bool is_spark(const Node& node) { return node.meaning().rules.is_spark(); }

Sql own_function(const Node& node) {
  if (std::ranges::any_of(node.arguments,
                          [](const Term& value) { return value.type.is_nested(); })) {
    throw node.refusal("of arrays, maps or structs");
  }
  return formatted("{}({})", ascii_lower(node.meaning().name), node.all());
}

Sql only_in_spark(const Node& node) {
  return is_spark(node) ? own_function(node) : throw node.refusal();
}

Sql of_text(const Node& node, std::string_view pattern) {
  return node.type.is_binary() ? throw node.refusal("of binary values") : node.with(pattern);
}

Sql substring(const Node& node) {
  if (is_spark(node)) return node.with("substring(@0, @1, @2)");
  return choose(node[2] + " < 0", node.unless_null(node.invalid()),
                node.with("IF(@1 >= 1, substring(@0, @1, @2), substring(@0, 1, "
                          "CAST(greatest(@2 - 1L + @1, 0L) AS INT) + 0 * @1 + 0 * @2))"));
}

Sql one_end(const Node& node) {
  const Sql count = node.with(is_spark(node) ? "@1" : "IF(@1 < 0, length(@0) + @1, @1)");
  return let({node[0], count}, node.meaning().name == "LEFT"
                                   ? "substring(@0, 1, @1)"
                                   : "IF(@1 <= 0, substring(@0, 1, 0), "
                                     "IF(@1 >= length(@0), @0, substring(@0, -@1)))");
}

Sql change_case(const Node& node) {
  const std::string& name = node.meaning().name;
  const bool upper = name.starts_with('U') || name == "TOUPPER";
  return is_spark(node) ? node.with(upper ? "upper(@0)" : "lower(@0)")
                        : in_simple_case(node, 0, upper);
}

Sql trimmed(const Node& node) {
  const std::string& name = node.meaning().name;
  return of_text(node, name == "BTRIM"                             ? "btrim(@0, @1)"
                       : name == "LTRIM" || name == "TRIM_LEADING" ? "trim(LEADING @1 FROM @0)"
                                                                   : "trim(TRAILING @1 FROM @0)");
}

Sql joined(const Node& node) {
  std::vector<Sql> parts;
  if (node.meaning().name == "CONCAT") parts.emplace_back("''");
  for (const Term& part : node.arguments)
    parts.push_back(part.type.is_nested() ? elements_of(part) : part.sql);
  return formatted("concat_ws({})", join(parts, ", "));
}

Sql like(const Node& node) {
  const plan::Meaning& meaning = node.meaning();
  const Collation collation = node.type_of(0).collation;
  const bool folds =
      meaning.name == "ILIKE" || (!collation.is_binary() && !collation.is_case_sensitive());
  const std::string escape = meaning.parameters.size() > 2 ? meaning.parameters[2].text() : "\\";
  if (escape.size() != 1 || (folds && ascii_lower(escape) != ascii_upper(escape))) {
    throw node.refusal("with such an escape character");
  }
  const Sql result =
      formatted("({} LIKE {} ESCAPE {})", folds ? in_simple_case(node, 0, false) : node[0],
                folds ? in_simple_case(node, 1, false) : node[1], text_literal(escape));
  // Spark takes the escape character only before a wildcard or itself.
  const std::string mark = regex_for(escape);
  const Sql is_plain = matches(node[1], formatted(R"((?s)^(?:[^{0}]|{0}[%_{0}])*+\z)", mark));
  return choose("NOT " + is_plain, node.unless_null(node.unusual()), result);
}

// Java and PostgreSQL agree on a pattern of ASCII without letters after a backslash, named classes,
// options or a dollar, once a point matches any character.
Sql postgres_regex(const Node& node, bool ignores_case) {
  if (node.known(1).is_null()) return node[1];
  const std::string& pattern = node.known(1).text();
  std::string regex = ignores_case ? "(?siu)" : "(?s)";
  bool in_class = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::string_view rest = std::string_view(pattern).substr(at);
    const bool is_escape = rest.size() > 1 && rest[0] == '\\';
    if ((is_escape && std::isalnum(static_cast<unsigned char>(rest[1])) != 0) ||
        rest.starts_with("(?") || rest.starts_with("[]") || rest.starts_with("[^]") ||
        (in_class && (rest[0] == '[' || rest.starts_with("&&")))) {
      throw node.refusal("with classes, escapes or options in the pattern");
    }
    in_class = rest[0] == '[' || (in_class && rest[0] != ']');
    regex += rest[0] == '$' && !in_class ? "\\z" : rest.substr(0, is_escape ? 2 : 1);
    if (is_escape) ++at;
  }
  return text_literal(regex);
}

Sql has_match(const Node& node) {
  if (is_spark(node)) return node.with("rlike(@0, @1)");
  return formatted("rlike({}, {})", node[0],
                   postgres_regex(node, node.meaning().name.ends_with('*')));
}

Sql split_part(const Node& node) {
  return choose(node[2] + " = 0", node.unless_null(node.invalid()), own_function(node));
}

Sql chosen(const Node& node) {
  return choose(formatted("{0} < 1 OR {0} >= {1}", node[0], node.size()), node.invalid(),
                own_function(node));
}

Sql bytes_test(const Node& node) {
  const bool is_text = node.type_of(0).is_text() && node.type_of(1).is_text();
  const std::string name =
      node.meaning().name == "STARTS_WITH" ? "STARTSWITH" : node.meaning().name;
  return formatted("{}({}, {})", ascii_lower(name), is_text ? node[0] : cast(node[0], bytes_type),
                   is_text ? node[1] : cast(node[1], bytes_type));
}

constexpr auto formulas = std::to_array<Formula>({
    {"LENGTH CHAR_LENGTH CHARACTER_LENGTH LEN", "length(@0)"},
    {"OCTET_LENGTH LENGTHB", "octet_length(@0)"},
    {"SUBSTRING SUBSTR", "", substring},
    {"LEFT RIGHT", "", one_end},
    {"UPPER UCASE TOUPPER LOWER LCASE TOLOWER", "", change_case},
    {"BTRIM LTRIM RTRIM TRIM_LEADING TRIM_TRAILING", "", trimmed},
    {"CONCAT CONCAT_WS", "", joined},
    {"BIT_LENGTH LPAD RPAD REPEAT SPACE REVERSE REPLACE TRANSLATE SUBSTRING_INDEX FIND_IN_SET "
     "ASCII "
     "MD5 SHA SHA1 CRC32",
     "", own_function},
    {"INITCAP CHR CHAR OVERLAY HEX BASE64 URL_ENCODE SOUNDEX REGEXP_REPLACE REGEXP_EXTRACT "
     "REGEXP_SUBSTR REGEXP_COUNT REGEXP_INSTR GET_JSON_OBJECT FORMAT_NUMBER",
     "", only_in_spark},
    {"SHA2", "", [](const Node& n) { return n.or_unusual(n.with("sha2(@0, @1)")); }},
    {"POSITION LOCATE", "IF(@2 IS NULL, NULL, locate(@0, @1, @2))"},
    {"CONTAINS STARTSWITH STARTS_WITH ENDSWITH", "", bytes_test},
    {"SPLIT_PART", "", split_part},
    {"ELT", "", chosen},
    {"LEVENSHTEIN", "IF(levenshtein(@0, @1) > @2, -1, levenshtein(@0, @1) + 0 * @2)"},
    {"LIKE ILIKE", "", like},
    {"RLIKE REGEXP REGEXP_LIKE ~ ~* !~ !~*", "", has_match},
    {"UUID GEN_RANDOM_UUID", "uuid()"},
});

}  // namespace

Formulas standard_text_formulas() { return formulas; }

}  // namespace kontor::engine::spark
