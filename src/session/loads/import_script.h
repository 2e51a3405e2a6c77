// The statements that make a table and load it as a suggestion says.
#pragma once

#include <string>
#include <string_view>

#include "types/file_request.h"

namespace kontor::session::loads {

// `table` may have a schema. Throws if it is no name.
std::string import_script(std::string_view table, std::string_view location,
                          const FileRequest& request);

// The same as a batch that makes both changes or neither.
std::string import_batch(const std::string& script);

// In brackets, after the file or folder.
std::string table_named_after(std::string_view location);

}  // namespace kontor::session::loads
