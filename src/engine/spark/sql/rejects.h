// Applies a file request's checks to rows that the workers have converted.
//
// The workers mark each row that they cannot take. Only those come to Kontor, whose own rules
// either reject them, with their usual words and places, or read them after all.
#pragma once

#include <functional>
#include <variant>

#include "engine/spark/sql/sources.h"
#include "files/load_progress.h"
#include "types/file_request.h"

namespace kontor::engine::spark {

// What the workers make of a row.
enum class Verdict : std::uint8_t {
  taken,
  // It is no row, as a blank line.
  skipped,
  doubted,
  // It opens a quote that its line does not close.
  unfinished,
};

struct MarkedRows {
  // It has f, b and m as in sources.h, the request's columns c0, c1, ..., and these: the INT
  // `verdict`, the INT `breaks` that counts line ends inside the row, and the BINARY `raw` of a
  // doubted row. It gives the same rows each time it is read.
  std::string relation;
  // The row that `raw` stands for in the file with this index, or why it is rejected.
  std::function<std::variant<Row, files::Reject>(std::size_t file, std::string_view raw)> judge;
  // The text of a rejected row for the file of rejects.
  std::function<std::string(std::string_view raw)> rejected_text;
};

// The rows to load, as scans.h describes them. It records the rejected rows and the progress, and
// throws if there are too many. Empty, and nothing is recorded, if a row is unfinished.
std::string checked_rows(const MarkedRows& rows, const FileRequest& request, SourceFiles files,
                         bool places, Site& site);

// The same for rows of which none can be doubted or skipped.
std::string unchecked_rows(const std::string& relation, const FileRequest& request,
                           SourceFiles files, std::int64_t rows, bool places, Site& site);

}  // namespace kontor::engine::spark
