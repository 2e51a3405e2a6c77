#include "engine/spark/sql/keys.h"

#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/folding.h"
#include "engine/spark/sql/moments.h"

namespace kontor::engine::spark {
namespace {

Sql by_tables(const Sql& text, const Folding& folding, const Sql& other) {
  const Sql plain = filled(folding.ignores_case ? "lower(rtrim(@0))" : "rtrim(@0)", {text});
  return choose(is_ascii_text(text), plain, other);
}

Sql substituted(const Sql& text, const Folding& folding, const Substitution& substitution) {
  return formatted("rtrim({})", substitution.applied_to(lowered(text, folding)));
}

Sql equality_key(const Node& node, bool meets_ascii) {
  const Type& type = node.type_of(0);
  if (type.collation.is_binary()) return node.with("rtrim(@0)");
  const Folding& folding = folding_of(type);
  if (meets_ascii && type.collation.is_accent_sensitive()) {
    return by_tables(node[0], folding, substituted(node[0], folding, folding.to_ascii));
  }
  return by_tables(node[0], folding,
                   choose(matches(node[0], folding.unusual), node.unusual(),
                          substituted(node[0], folding, folding.usual)));
}

}  // namespace

Sql folded_text(const Term& text) {
  const Folding& folding = folding_of(text.type);
  return by_tables(text.sql, folding,
                   choose(matches(text.sql, folding.unusual), "NULL",
                          substituted(text.sql, folding, folding.usual)));
}

Sql key_of(const Node& node, KeyUse use, bool meets_ascii) {
  const Term& value = node.arguments[0];
  if (value.type.id == TypeId::datetimeoffset) return utc_ticks(value);
  if (value.type.is_binary()) {
    return formatted("unhex({})", regex_replaced(node.with("hex(@0)"), R"((?:00)+\z)", ""));
  }
  if (!value.type.is_text()) throw node.refusal();
  return use == KeyUse::order ? node.or_unusual(order_key(value)) : equality_key(node, meets_ascii);
}

}  // namespace kontor::engine::spark
