// Files in a temporary folder, and ways to drain a row source as an engine would.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/temporary_folder.h"
#include "files/delimited.h"
#include "types/value.h"

namespace kontor::files {

class FolderOfFiles {
 public:
  const std::string& path() const { return folder_.path; }
  // The file's location is its name.
  SourceFile write(const std::string& name, std::string_view content) const;

 private:
  TemporaryFolder folder_;
};

std::string gzipped(std::string_view content);

// The message of the Error that `action` throws, or "".
std::string error_of(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.message;
  }
  return "";
}

struct Schedule {
  std::size_t cursors = 1;
  // Otherwise one thread calls the cursors in an order that the seed decides.
  bool threads = false;
  std::uint32_t seed = 0;
};

struct Load {
  // In the order of their batches. Empty after an error.
  std::vector<Row> rows;
  std::vector<std::size_t> batch_sizes;
  std::vector<std::size_t> vector_sizes;
  std::string error;
  LoadTotals totals;
  std::vector<FileProgress> files;
  std::vector<Reject> rejects;
};

Load load(const DelimitedRequest& request, const Schedule& schedule = {},
          const Cancellation& cancellation = {});

// The same through the reader that goes row by row.
Load load_by_cells(const DelimitedRequest& request);

// Writes the rows in a format, and reads them again.
Load round_trip(const std::vector<Row>& rows, const FileColumn& column, FileKind kind);

// As results show them: "1|NULL|'text'", a line for each row.
std::string shown(const std::vector<Row>& rows, const std::vector<FileColumn>& columns);

}  // namespace kontor::files
