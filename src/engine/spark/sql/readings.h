// Values from text, as types/parsing.h reads them. Each function gives NULL where it finds none.
#pragma once

#include "engine/spark/sql/terms.h"
#include "types/parsing.h"

namespace kontor::engine::spark {

// For bit, the numbers and uniqueidentifier.
Sql read_number(const Sql& text, const Type& type);
Sql read_uuid(const Sql& text);

// It knows the usual spellings, not all.
Sql read_moment(const Sql& text, const Type& type, DateRules rules);
// For text that read_moment() cannot read: whether the plan cannot read it either.
Sql is_no_moment(const Sql& text, const Type& type, DateRules rules);

// What a regular expression has found: the text of each part, which may be empty.
struct MomentParts {
  Sql year;
  // A number or an English name.
  Sql month;
  Sql day;
  Sql hour;
  Sql minute;
  Sql second;
  Sql fraction;
  Sql meridiem;
  Sql offset;
};

// `regex` must match all the text. `parts` has the groups that make each part, as in "$1$4".
Sql read_parts(const Sql& text, std::string_view regex, const MomentParts& parts, const Type& type);

Sql uuid_text(const Sql& uuid);
// The bytes that SQL Server stores, and the way back.
Sql uuid_stored(const Sql& uuid);
Sql uuid_from_stored(const Sql& bytes);

}  // namespace kontor::engine::spark
