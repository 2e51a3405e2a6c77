// Text as types/unicode.h counts, cuts and encodes it. Spark counts whole characters, where most
// collations count one beyond U+FFFF as two.
#pragma once

#include "engine/spark/sql/terms.h"

namespace kontor::engine::spark {

Sql is_ascii_text(const Sql& text);

// These count as Characters does for the type. A count is an INT that is not negative.
Sql count_of(const Term& text);
Sql first_of(const Term& text, const Sql& count);
Sql last_of(const Term& text, const Sql& count);
Sql after_first(const Term& text, const Sql& count);

// The type that counts as declared lengths do.
Type by_code_units(const Type& type);
// Cut to the type's length.
Sql cut_to(const Sql& text, const Type& type);
// Cut and padded. If the text is `stored`, it is NULL where more than padding would be cut.
Sql fitted_to(const Term& text, const Type& type, bool stored);

// As encode_text() and decode_text(). Decoding gives NULL for bytes that are no text.
Sql encoded(const Term& text);
Sql decoded(const Sql& bytes, const Type& type);
// The characters of code page 1252 as those of ISO 8859-1 with the same bytes, and the way back.
Sql windows_as_latin(const Sql& text);
Sql latin_as_windows(const Sql& text);
Sql is_outside_code_page(const Sql& text);

}  // namespace kontor::engine::spark
