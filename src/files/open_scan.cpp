#include "files/open_scan.h"

#include <algorithm>

#include "base/text.h"
#include "files/file_errors.h"

namespace kontor::files {

OpenScan::OpenScan(std::shared_ptr<const FileRequest> asked, std::vector<SourceFile> listed,
                   LoadProgress& load, const Cancellation& stop, RejectSink* sink)
    : request(std::move(asked)),
      files(std::move(listed)),
      progress(load),
      cancellation(stop),
      first_file(load.add_files(files)),
      ledger(request->rejects, load, first_file,
             request->kind == FileKind::parquet || request->kind == FileKind::orc ? "row" : "line",
             sink) {}

OpenScan::~OpenScan() {
  for (std::size_t file = 0; file < files.size(); ++file) {
    progress.set_status(first_file + file, FileStatus::aborted);
  }
}

std::vector<std::optional<std::size_t>> match_fields(const FileRequest& request,
                                                     std::span<const std::string> names) {
  const std::size_t count = request.columns.size();
  const bool by_name = request.match == FieldMatch::name;
  if (!by_name &&
      (names.size() < count || (names.size() > count && request.match == FieldMatch::position))) {
    throw Error(errors::bad_row, "The file has {} columns instead of {}.", names.size(), count);
  }
  std::vector<std::optional<std::size_t>> fields(count);
  for (std::size_t i = 0; i < count; ++i) {
    const FileColumn& column = request.columns[i];
    if (column.ignored) continue;
    const std::string& wanted = column.field.empty() ? column.name : column.field;
    auto found = by_name ? std::ranges::find(names, wanted) : names.begin() + std::ptrdiff_t(i);
    if (found == names.end() && column.field.empty()) {
      found = std::ranges::find_if(
          names, [&](const auto& name) { return same_name(trim(name), trim(wanted)); });
    }
    if (found != names.end()) fields[i] = found - names.begin();
  }
  return fields;
}

void require_a_match(std::span<const std::optional<std::size_t>> fields,
                     std::span<const std::string> names) {
  if (std::ranges::any_of(fields, [](auto field) { return field.has_value(); })) return;
  throw Error(errors::bad_row, "No column has the name of a field. The file has: {}.",
              excerpt(join(names, ", ")));
}

}  // namespace kontor::files
