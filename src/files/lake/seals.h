// Parquet has checksums, but ORC and text have none. So the name of such a file carries one, where
// only Kontor writes the table.
#pragma once

#include <cstdint>
#include <string>

#include "base/cancellation.h"
#include "files/source_file.h"

namespace kontor::files::lake {

// With the checksum before the extension.
std::string sealed_name(std::string name, std::uint32_t checksum);

// Reads the whole file if its name has a checksum, and throws unless they agree.
void check_seal(const SourceFile& file, const Cancellation& cancellation);

}  // namespace kontor::files::lake
