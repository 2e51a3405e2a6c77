#include "session/loads/external_tables.h"

#include <fcntl.h>

#include "engine/file_output.h"
#include "files/file_errors.h"
#include "files/source_file.h"
#include "files/writers/writer.h"
#include "session/lineage/recording.h"
#include "session/loads/file_options.h"
#include "session/private_file.h"

namespace kontor::session::loads {
namespace {

bool has_zlib(const catalog::FileFormat& format) {
  if (format.kind == FileKind::delimited) return format.delimited.compression == Compression::gzip;
  return !format.codec.empty() && !format.codec.ends_with("SnappyCodec");
}

std::unique_ptr<files::Writer> open_writer(const catalog::FileFormat& format,
                                           const catalog::Table& table, files::FileSink& sink) {
  std::vector<files::OutputColumn> columns;
  columns.reserve(table.columns.size());
  for (const catalog::Column& column : table.columns) columns.push_back({column.name, column.type});
  if (format.kind == FileKind::delimited) {
    return files::text_writer(format.delimited, std::move(columns), sink);
  }
  const files::Codec codec = has_zlib(format) ? files::Codec::zlib : files::Codec::snappy;
  return format.kind == FileKind::orc ? files::orc_writer(codec, std::move(columns), sink)
                                      : files::parquet_writer(codec, std::move(columns), sink);
}

std::string_view extension_of(const catalog::FileFormat& format) {
  if (format.kind != FileKind::delimited) return format.kind == FileKind::orc ? "orc" : "parquet";
  return has_zlib(format) ? "txt.gz" : "txt";
}

// Returns the number of rows, unless the engine leaves the writing to its caller.
std::optional<std::int64_t> leave_to_engine(Runtime& runtime, const plan::Query& rows,
                                            const catalog::Table& table,
                                            const catalog::FileFormat& format,
                                            std::function<void(const engine::WrittenFile&)> take) {
  LakeLayout layout{.format = format.kind == FileKind::orc ? LakeFormat::orc : LakeFormat::parquet,
                    .zlib = has_zlib(format)};
  for (const catalog::Column& column : table.columns)
    layout.columns.push_back({column.name, column.type});
  engine::FileOutput output{layout, std::move(take)};
  if (format.kind == FileKind::delimited) output.delimited = &format.delimited;
  return runtime.write_files(rows, output) ? std::optional(output.rows) : std::nullopt;
}

// Returns the number of rows. Without `rows`, the file has none.
std::int64_t write_file(Runtime& runtime, const plan::Query* rows, const catalog::Table& table,
                        const catalog::FileFormat& format, files::FileSink& sink) {
  const std::unique_ptr<files::Writer> writer = open_writer(format, table, sink);
  std::int64_t count = 0;
  if (rows != nullptr) {
    runtime.query(*rows, [&](std::span<const Vector> vectors, std::size_t size) {
      writer->write(vectors, size);
      count += static_cast<std::int64_t>(size);
    });
  }
  writer->finish();
  runtime.cancellation.throw_if_requested();
  sink.finish();
  return count;
}

}  // namespace

FileRequest request_for(Runtime& runtime, const catalog::Entry& external_table) {
  const auto& table = external_table.as<catalog::Table>();
  const catalog::ExternalFiles& files = *table.external;
  const auto& format = runtime.catalog.at(files.file_format).as<catalog::FileFormat>();
  const catalog::Entry& source = runtime.catalog.at(files.data_source);
  const Reached place = reach(runtime, source, files.location);
  // Synapse's native tables go by name, and those of PolyBase by position.
  const bool by_name =
      format.kind != FileKind::delimited && source.as<catalog::DataSource>().type != "HADOOP";
  const bool is_wild = files.location.find('*') != std::string::npos;
  FileRequest request{.locations = {place.location},
                      .selection = is_wild ? FileSelection::wildcard : FileSelection::folder,
                      .credential = place.credential,
                      .kind = format.kind,
                      .format = format.delimited,
                      .match = by_name ? FieldMatch::name : FieldMatch::position,
                      .rejects = files.rejects};
  if (!files.rejected_location.empty()) {
    request.rejected_rows = {reach(runtime, source, files.rejected_location).location,
                             place.credential};
  }
  for (const catalog::Column& column : table.columns) {
    request.columns.push_back({column.name, column.type, column.nullable});
  }
  return request;
}

std::int64_t export_rows(Runtime& runtime, const catalog::Entry& external_table,
                         const plan::Query& rows) {
  lineage::note_rows(runtime, external_table, rows);
  const auto& table = external_table.as<catalog::Table>();
  const catalog::ExternalFiles& files = *table.external;
  const auto& format = runtime.catalog.at(files.file_format).as<catalog::FileFormat>();
  const Reached place = reach(runtime, runtime.catalog.at(files.data_source), files.location);
  files::Destination destination(runtime.mounts, place.credential);
  const files::Presence presence = destination.presence_of(place.location);
  if (presence == files::Presence::file || presence == files::Presence::folder ||
      files.location.find('*') != std::string::npos) {
    throw Error(errors::file_unwritable,
                "Cannot export to '{}'. The location must be a new or empty folder.",
                place.location);
  }
  int written = 0;
  const auto next_location = [&] {
    return formatted("{}{}QID{}_{}_{}.{}", place.location, place.location.ends_with('/') ? "" : "/",
                     runtime.progress()->request, files::time_stamp(runtime.context.now), written++,
                     extension_of(format));
  };
  const std::optional<std::int64_t> by_engine =
      leave_to_engine(runtime, rows, table, format, [&](const engine::WrittenFile& file) {
        OpenFile(file.path, O_RDONLY).flush();
        destination.take({file.path, file.path, file.size}, next_location());
      });
  // Even no rows have a file.
  const std::int64_t count = by_engine > 0
                                 ? *by_engine
                                 : write_file(runtime, by_engine ? nullptr : &rows, table, format,
                                              *destination.create(next_location()));
  destination.keep();
  return count;
}

}  // namespace kontor::session::loads
