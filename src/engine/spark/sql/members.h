// The members of arrays and structs, which reach Spark as the bytes of types/nested.h. They are
// taken apart and put together as hex digits.
#pragma once

#include "engine/spark/sql/terms.h"

namespace kontor::engine::spark {

// The digits of one member, with its tag.
Sql member_digits(const Term& value);
// The bytes of the members that these digits spell.
Sql ended(const Sql& digits);

// An array as one of Spark's, and the way back.
Sql elements_of(const Term& array);
Sql array_of(const Sql& elements, const Type& array);

Sql field_of(const Term& record, std::size_t index);

}  // namespace kontor::engine::spark
