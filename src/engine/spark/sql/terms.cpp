#include "engine/spark/sql/terms.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "engine/spark/site.h"
#include "types/display.h"
#include "types/hex.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

// How much longer repeating a value may make an expression.
constexpr std::size_t most_repeated_bytes = 1500;
// Around the name of a value that is yet to be put in. No literal has it, as text_literal() escapes
// it.
constexpr char hole_mark = '\x01';

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != text.npos; at += part.size()) ++count;
  return count;
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(part)) != text.npos;) {
    (result += text.substr(0, at)) += by;
    text.remove_prefix(at + part.size());
  }
  return result += text;
}

bool has(std::string_view sql, std::string_view part) { return sql.find(part) != sql.npos; }

// A literal that looks so is bound without need, and that changes no result.
bool is_random(std::string_view sql) {
  return has(sql, "rand()") || has(sql, "randn()") || has(sql, "uuid()");
}

Sql bound(std::span<const Sql> values, const std::function<Sql(std::span<const Sql>)>& body,
          std::size_t allowance) {
  // Two bindings get one name only if they have the same values.
  const std::string name = formatted("a{:x}", std::hash<std::string>()(join(values, ",")) >> 8);
  std::vector<Sql> holes;
  holes.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    holes.push_back(formatted("{0}{1}.{2}{0}", hole_mark, name, i));
  }
  Sql sql = body(holes);
  std::vector<bool> is_bound(values.size());
  bool has_lambda = has(sql, " -> ");
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t uses = occurrences(sql, holes[i]);
    const bool is_plain = values[i].size() < 40 && !has(values[i], "(");
    is_bound[i] = uses > 1 && !is_plain &&
                  (is_random(values[i]) || values[i].size() * (uses - 1) > allowance);
    has_lambda = has_lambda || is_bound[i];
  }
  std::vector<std::string> members;
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Spark takes no subquery inside a lambda, and would draw a random value for each element.
    if (is_bound[i] || (has_lambda && (has(values[i], "(SELECT ") || is_random(values[i])))) {
      members.push_back(values[i]);
      sql = replaced(sql, holes[i], formatted("{}.col{}", name, members.size()));
    } else {
      sql = replaced(sql, holes[i], values[i]);
    }
  }
  if (members.empty()) return sql;
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i] = formatted("'col{}', {}", i + 1, members[i]);
  }
  return formatted("transform(array(named_struct({})), {} -> {})[0]", join(members, ", "), name,
                   sql);
}

std::string real_text(double real) {
  if (std::isnan(real)) return "NaN";
  if (std::isinf(real)) return real < 0 ? "-Infinity" : "Infinity";
  return formatted("{}", real);
}

void append_to_regex(std::string& regex, char32_t character) {
  if (character < 0x80 && std::isalnum(static_cast<int>(character)) == 0) {
    regex += character < ' ' ? formatted("\\x{:02X}", static_cast<int>(character))
                             : std::string{'\\', static_cast<char>(character)};
  } else {
    append_character(regex, character);
  }
}

}  // namespace

Sql text_literal(std::string_view text) {
  Sql sql = "'";
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < ' ') {
      sql += formatted("\\u{:04X}", static_cast<int>(byte));
      continue;
    }
    if (byte == '\\' || byte == '\'') sql += '\\';
    sql += byte;
  }
  return sql += '\'';
}

Sql quoted_name(std::string_view name) {
  if (std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; })) {
    throw not_on_cluster("reading a field whose name has a control character");
  }
  return "`" + replaced(name, "`", "``") + "`";
}

Sql quoted_characters(std::u32string_view characters) {
  std::string text;
  for (const char32_t character : characters) append_character(text, character);
  return text_literal(text);
}

Sql literal(const Value& value, const Type& type) {
  if (value.is_null()) return cast("NULL", type);
  const std::string held = spark_type(type);
  if (held == "STRING") return text_literal(value.text());
  if (held == "BINARY") {
    return formatted("X'{}'", to_hex(value.is_text() ? value.text() : wide_bytes(value.exact())));
  }
  if (type == bit_type) return value.exact() != 0 ? "true" : "false";
  if (type == date_type) return "DATE" + text_literal(display(value, type));
  if (type.is_float()) return cast(cast(text_literal(real_text(value.real())), float_type), type);
  if (type.id == TypeId::decimal) return cast(text_literal(display(value, type)), type);
  if (held == "BIGINT") return number(value.integer());
  if (held == "INT") return formatted(" {}", value.exact()).substr(value.exact() < 0 ? 0 : 1);
  return cast(formatted("{}", value.exact()), type);
}

// The space keeps a minus from starting a comment with one before it.
Sql number(std::int64_t value) { return formatted("{}{}L", value < 0 ? " " : "", value); }

Sql cast(std::string_view sql, const Type& type) {
  return formatted("CAST({} AS {})", sql, spark_type(type));
}

Sql try_cast(std::string_view sql, const Type& type) { return "TRY_" + cast(sql, type); }

Sql choose(std::string_view condition, std::string_view then, std::string_view otherwise) {
  return formatted("IF({}, {}, {})", condition, then, otherwise);
}

Sql filled(std::string_view pattern, std::span<const Sql> parts) {
  Sql sql;
  for (std::size_t at = 0; (at = pattern.find('@')) != pattern.npos;) {
    const auto index = static_cast<std::size_t>(pattern.at(at + 1) - '0');
    if (index >= parts.size()) throw Error(errors::internal, "A formula lacks an argument.");
    (sql += pattern.substr(0, at)) += parts[index];
    pattern.remove_prefix(at + 2);
  }
  return sql += pattern;
}

Sql filled(std::string_view pattern, std::initializer_list<Sql> parts) {
  return filled(pattern, std::span(parts.begin(), parts.size()));
}

Sql let(const Sql& value, const std::function<Sql(const Sql&)>& body) {
  return let({&value, 1}, [&](std::span<const Sql> names) { return body(names[0]); });
}

Sql let(std::span<const Sql> values, const std::function<Sql(std::span<const Sql>)>& body) {
  return bound(values, body, most_repeated_bytes);
}

Sql let(std::initializer_list<Sql> values, std::string_view pattern) {
  return let(std::span(values.begin(), values.size()),
             [&](std::span<const Sql> names) { return filled(pattern, names); });
}

Sql once(const Sql& value, const std::function<Sql(const Sql&)>& body) {
  return bound({&value, 1}, [&](std::span<const Sql> names) { return body(names[0]); }, 0);
}

std::string regex_for(std::u32string_view characters) {
  std::string regex;
  for (const char32_t character : characters) append_to_regex(regex, character);
  return regex;
}

std::string regex_for(std::string_view text) { return regex_for(characters_of(text)); }

std::string class_members(std::u32string characters) {
  std::ranges::sort(characters);
  std::string members;
  for (std::size_t first = 0, last = 0; first < characters.size(); first = ++last) {
    while (last + 1 < characters.size() && characters[last + 1] <= characters[last] + 1) ++last;
    append_to_regex(members, characters[first]);
    if (characters[last] > characters[first] + 1) members += '-';
    if (characters[last] > characters[first]) append_to_regex(members, characters[last]);
  }
  return members;
}

Sql matches(std::string_view text, std::string_view regex) {
  return formatted("rlike({}, {})", text, text_literal(regex));
}

Sql regex_replaced(std::string_view text, std::string_view regex, std::string_view replacement) {
  return formatted("regexp_replace({}, {}, {})", text, text_literal(regex),
                   text_literal(replacement));
}

Error not_on_cluster(std::string_view feature) {
  return unsupported(formatted("{} on a cluster", feature));
}

}  // namespace kontor::engine::spark
