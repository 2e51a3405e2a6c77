#include "engine/spark/sql/formulas.h"

#include <algorithm>

#include "base/text.h"
#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/keys.h"

namespace kontor::engine::spark {
namespace {

const Formula* find_in(std::initializer_list<Formulas> families, std::string_view name) {
  const std::string spaced = formatted(" {} ", name);
  for (const Formulas family : families) {
    for (const Formula& formula : family) {
      if (formatted(" {} ", formula.names).find(spaced) != std::string::npos) return &formula;
    }
  }
  return nullptr;
}

}  // namespace

const Formula* find_formula(const plan::Meaning& meaning) {
  if (const Formula* own =
          find_in({operator_formulas(), package_formulas(), member_formulas()}, meaning.name))
    return own;
  if (meaning.rules.language == Language::tsql) {
    return find_in({tsql_text_formulas(), tsql_date_formulas(), tsql_number_formulas()},
                   meaning.name);
  }
  return find_in({standard_text_formulas(), standard_date_formulas(), standard_number_formulas(),
                  array_formulas()},
                 meaning.name);
}

Sql as_count(const Term& count) {
  constexpr std::int64_t most = 2'000'000'000;
  if (count.known != nullptr && !count.known->is_null()) {
    return std::to_string(std::clamp<std::int64_t>(count.known->integer(), 0, most));
  }
  return let({count.sql, std::to_string(most)},
             "CAST(CASE WHEN @0 < 0 THEN 0 WHEN @0 > @1 THEN @1 ELSE @0 END AS INT)");
}

Sql extreme(const Node& node) {
  if (node.size() == 1) return node[0];
  const bool is_greatest = node.meaning().name == "GREATEST";
  if (!needs_key(node.type))
    return formatted("{}({})", is_greatest ? "greatest" : "least", node.all());
  if (!node.type.is_text()) throw node.refusal(formatted("of {}", name_of(node.type.id)));
  // Of equal values the first is taken.
  std::vector<Sql> ranked;
  for (const Term& value : node.arguments) {
    const auto place = static_cast<int>(ranked.size());
    ranked.push_back(choose(value.sql + " IS NULL", "NULL",
                            formatted("named_struct('k', coalesce({}, {}), 'n', {}, 'v', {})",
                                      order_key({value.sql, node.type}), node.unusual(),
                                      is_greatest ? -place : place, value.sql)));
  }
  return formatted("{}({}).v", is_greatest ? "greatest" : "least", join(ranked, ", "));
}

// Spark changes some characters to several, and Σ by its place in a word.
Sql in_simple_case(const Node& node, std::size_t index, bool upper) {
  const Sql& text = node[index];
  if (!upper)
    return filled("lower(IF(@1, @0, translate(@0, 'Σİ', 'σi')))", {text, is_ascii_text(text)});
  const Sql kept = filled("array_join(transform(split(@0, 'ß'), p -> upper(p)), 'ß')", {text});
  return choose(filled("length(upper(@0)) = length(@0)", {text}), formatted("upper({})", text),
                node.or_unusual(let({kept, text}, "IF(length(@0) = length(@1), @0, NULL)")));
}

}  // namespace kontor::engine::spark
