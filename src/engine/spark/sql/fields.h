// One field of a file as a value of its column, as files/field_rules.h reads it. These take the
// usual values, and leave the others to those rules.
#pragma once

#include "engine/spark/sql/terms.h"
#include "types/file_request.h"

namespace kontor::engine::spark {

struct FieldReading {
  // NULL for a field that is missing, and for one that it does not take.
  Sql value;
  // Whether a NULL is the field's right value. Empty if it always is.
  Sql is_null;
};

// `is_missing` tells an empty field from one that has quotes around nothing.
FieldReading read_text_field(const Sql& text, const Sql& is_missing, const FileColumn& column,
                             const FileRequest& request);
FieldReading read_stored_field(const Term& stored, const FileColumn& column,
                               const FileRequest& request);
FieldReading read_missing_field(const FileColumn& column, const FileRequest& request);

// A stored value that is no text as a number, a date or a time of that type, or NULL. Empty for
// types that Kontor converts by way of text.
Sql stored_as(const Term& stored, const Type& type);

}  // namespace kontor::engine::spark
