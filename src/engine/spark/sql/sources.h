// Files as Spark's readers give them, before any value is converted.
//
// Each relation here has the columns f, b and m: the file as a URI, the start of the block in it
// that one task reads, and a number that rises by one from each row of the block to the next.
#pragma once

#include <optional>

#include "engine/spark/site.h"
#include "engine/spark/sql/terms.h"
#include "files/cells/cell.h"
#include "types/text_format.h"

namespace kontor::engine::spark {

using SourceFiles = std::span<const files::SourceFile>;

// What the column f has for the file.
std::string uri_of(const files::SourceFile& file);
// A file that consists of this text.
files::SourceFile file_in_memory(std::string text);

// Regular expressions for the parts of delimited text.
struct Delimiters {
  explicit Delimiters(const DelimitedFormat& format);

  std::string separator;
  // Empty for no quoting.
  std::string quote;
  std::string row_end;
  // From its opening quote to its closing one, and the text up to the next mark.
  std::string quoted;
  std::string plain;
};

// Whether a file can be cut at its row ends without reading it from the start, unless quotes hold
// some of them.
bool has_plain_lines(const DelimitedFormat& format, std::size_t fields);
// Throws for a format that the workers cannot read.
void require_readable(const DelimitedFormat& format);

// With each row's text as `line`. If files are read `whole`, one task reads each.
std::string text_rows(SourceFiles files, const DelimitedFormat& format, bool whole, Site& site);

// A field of Parquet or ORC.
struct StoredField {
  std::string name;
  // What Spark reads it as. Empty if it cannot.
  std::string read_as;
  // What holds every value, and the SQL that makes it from @0.
  Type type;
  std::string pattern = "@0";

  bool operator==(const StoredField&) const = default;
};

struct StoredFile {
  std::vector<StoredField> fields;
  // Unknown for ORC.
  std::optional<std::int64_t> rows;
};

// With `all_digits`, a timestamp of which Spark would drop the seventh digit cannot be read.
StoredFile describe_stored(const files::SourceFile& file, FileKind kind, bool all_digits);

// With the fields as s0, s1, ... Throws for one that Spark cannot read.
std::string stored_rows(SourceFiles files, FileKind kind, std::span<const StoredField> fields,
                        Site& site);

// The cell that Kontor's own reader makes of a stored value. Its text lies in `buffer`.
files::Cell cell_of(const Value& value, const Type& type, std::string& buffer);

}  // namespace kontor::engine::spark
