// The keys of types/comparison.h. Keys of constants are made while binding, so Spark's must be the
// same bytes.
#pragma once

#include "engine/spark/sql/node.h"

namespace kontor::engine::spark {

// Of the node's argument. With `meets_ascii`, it is only tested for equality with keys of ASCII.
Sql key_of(const Node& node, KeyUse use, bool meets_ascii);

// The text whose bytes are the equality key, or NULL where the tables do not reach.
Sql folded_text(const Term& text);

// NULL where the tables do not reach.
Sql order_key(const Term& text);

// The order keys of letters outside the Latin alphabet sort as the plan's do, but have other bytes.
// Tells whether a constant order key is safe from that.
bool has_latin_weights(std::string_view key);

}  // namespace kontor::engine::spark
