// Finding text under a collation, as types/text_search.h does. A constant becomes a regular
// expression that has a class for each character, and so is exact for all text.
#pragma once

#include "engine/spark/sql/node.h"

namespace kontor::engine::spark {

// T-SQL's LIKE, of the node's text, pattern and perhaps escape character.
Sql like(const Node& node, const Type& type);
// The text before PATINDEX's position, or NULL if the pattern does not match.
Sql before_pattern(const Node& node, const Sql& text, std::size_t pattern, const Type& type);

// The text before the first occurrence, or NULL if there is none.
Sql before_first(const Node& node, const Sql& text, const Term& needle, const Type& type);
// An array of the texts between the occurrences.
Sql pieces_between(const Node& node, const Sql& text, const Term& needle, const Type& type);

// A class of the characters that equal one of these. Characters that are passed over are left out.
std::string class_of_equals(std::u32string_view characters, const Type& type);

}  // namespace kontor::engine::spark
