// Loads of the files that have newly arrived. A note for each file commits with its rows.
#include <algorithm>
#include <filesystem>
#include <map>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "files/cells/cell_reader.h"
#include "files/columnar/description.h"
#include "files/file_errors.h"
#include "files/listing.h"
#include "jobs/errors.h"
#include "jobs/loads/staging.h"
#include "packages/databases/sql_text.h"
#include "session/loads/copy_options.h"
#include "session/loads/file_options.h"
#include "session/loads/load.h"
#include "session/notes.h"
#include "syntax/tsql/parser.h"

namespace kontor::jobs {
namespace {

using files::SourceFile;
using Json = nlohmann::json;

// 0 for a file in a store.
std::int64_t time_of(const SourceFile& file) {
  std::error_code gone;
  return file.store ? 0
                    : std::filesystem::last_write_time(file.path, gone).time_since_epoch().count();
}

std::string options_for(const Load& load, const std::string& location) {
  std::map<std::string, std::string> options(load.format.begin(), load.format.end());
  std::string name = ascii_upper(location);
  if (name.ends_with(".GZ")) name.resize(name.size() - 3);
  for (const std::string_view type : {"PARQUET", "ORC", "JSONL", "XLSX"}) {
    if (name.ends_with(formatted(".{}", type)))
      options.try_emplace("FILE_TYPE", formatted("'{}'", type));
  }
  if (name.ends_with(".TSV")) options.try_emplace("FIELDTERMINATOR", "'\\t'");
  const std::string type =
      options.contains("FILE_TYPE") ? ascii_upper(options["FILE_TYPE"]) : "'CSV'";
  const bool is_text = type.ends_with("'CSV'") || type.ends_with("'XLSX'");
  if (is_text) options.try_emplace("SKIP_EMPTY_ROWS", "'ON'");
  // A file without the header that is expected fails, where one read by position would lose a row.
  if (!is_text || options.try_emplace("FIRSTROW", "2").first->second != "1")
    options.try_emplace("MATCH_BY_COLUMN_NAME", "'ON'");
  Names all;
  for (const auto& [option, value] : options) all.push_back(formatted("{} = {}", option, value));
  return join(all, ", ");
}

// Those in its header, if the statement matches them by name.
Names fields_of(session::Runtime& runtime, const SourceFile& file, const std::string& copy) {
  const auto statement = std::get<syntax::CopyInto>(syntax::tsql::parse_batch(copy).at(0).node);
  session::OptionReader options(statement.options, "COPY INTO");
  const FileRequest request = session::loads::take_copy_request(runtime, options, statement.files);
  Names names;
  if (request.match != FieldMatch::name || request.kind == FileKind::json_lines) return names;
  if (request.kind == FileKind::parquet || request.kind == FileKind::orc) {
    for (const FileColumn& column :
         files::describe(std::vector{file}, request.kind, runtime.cancellation))
      names.push_back(column.name);
    return names;
  }
  const std::unique_ptr<files::CellReader> reader =
      files::open_cells(file, request, [](std::size_t) {});
  const files::CellRow* row = reader->next();
  while (row != nullptr && row->number + 1 < request.format.first_row) row = reader->next();
  for (std::size_t i = 0; row != nullptr && i < row->cells.size(); ++i)
    names.emplace_back(trim(row->cells[i].text));
  return names;
}

class FileLoad {
 public:
  FileLoad(const LoadRun& run, const Load& load)
      : session_(run.session),
        load_(load),
        target_(run.session, load.target),
        location_(run.parameters.filled(load.source.files)),
        prefix_(target_.note_prefix + session::note_key({"file"})) {}

  std::int64_t run() {
    const bool is_empty = target_.is_empty();
    std::vector<SourceFile> arrived;
    session_.work([&](session::Runtime& runtime) {
      for (const engine::Note& note : session::read_notes(runtime, prefix_))
        loaded_[note.key] = Json::parse(note.text);
      // A table that has been emptied or made anew starts over.
      if (!loaded_.empty() &&
          (is_empty || loaded_.begin()->second.at("table") != target_.entry.id)) {
        session::erase_notes(runtime, prefix_);
        loaded_.clear();
      }
      arrived = list(runtime);
    });
    Names columns;
    for (const catalog::Column& column : target_.table().columns) {
      if (!column.identity && !session::loads::is_derived(column)) columns.push_back(column.name);
    }
    require_columns(columns, load_.key, "key");
    std::int64_t changed = 0;
    for (const SourceFile& file : arrived) changed += take(file, columns);
    return changed;
  }

 private:
  std::vector<SourceFile> list(const session::Runtime& runtime) const {
    session::loads::require_bulk_rights(runtime, runtime.context.database);
    session::loads::require_access(runtime, location_);
    const files::ListingRules rules{FileSelection::wildcard};
    try {
      return files::list_files(runtime.mounts, location_, rules);
    } catch (const Error& error) {
      const std::size_t star = location_.find('*');
      if (error.number != errors::file_not_found || star == std::string::npos) throw;
      // None has arrived yet, unless the folder itself is missing.
      if (const std::size_t slash = location_.find_last_of("/\\", star); slash != std::string::npos)
        files::list_files(runtime.mounts, location_.substr(0, slash), rules);
      return {};
    }
  }

  std::string digest(const SourceFile& file) const {
    const std::unique_ptr<files::FileBytes> bytes = files::open_file(file);
    std::string sum;
    const auto add = [&](std::string_view block) { sum = digest_of(sum.append(digest_of(block))); };
    // Stored digests depend on the size of the blocks.
    files::in_file(file.location, [&] { files::each_block(*bytes, file.size, add, 4 << 20); });
    return sum;
  }

  // Below the folder that is the same on every date, so that this may move.
  std::string_view name_of(const SourceFile& file) const {
    const std::string& written = load_.source.files;
    const std::size_t varies =
        std::min({written.find('*'), written.find("${"), written.find("{{")});
    const bool is_folder = varies == std::string::npos && file.location.size() > written.size();
    const std::size_t start = is_folder ? written.size() : written.find_last_of("/\\", varies) + 1;
    return trim_left(std::string_view(file.location).substr(std::min(start, file.location.size())),
                     "/\\");
  }

  std::int64_t take(const SourceFile& file, const Names& columns) {
    const std::string key = prefix_ + session::note_key({name_of(file)});
    const std::int64_t time = time_of(file);
    const auto known = loaded_.find(key);
    const bool has_same_size = known != loaded_.end() && known->second.at("size") == file.size;
    if (has_same_size && known->second.at("time") == time) return 0;
    const std::string sum = digest(file);
    std::int64_t changed = 0;
    if (!has_same_size || known->second.at("digest") != sum) {
      if (known != loaded_.end() && load_.key.empty() && known->second.at("size") != 0)
        throw Error(errors::unsafe_run,
                    "{} has changed since it was loaded, and loading it again would repeat its "
                    "rows. Give the load a key, or put the file back as it was.",
                    file.location);
      if (file.size > 0) changed = copy(file, columns);
      if (time_of(file) != time)
        throw Error(errors::file_unreadable,
                    "{} changed while it was read. Have it written under a name that starts with a "
                    "dot, and then renamed.",
                    file.location);
      session_.log.message(
          formatted("{}: {} row{}.", file.location, changed, changed == 1 ? "" : "s"));
    }
    const Json note{
        {"table", target_.entry.id}, {"size", file.size}, {"time", time}, {"digest", sum}};
    session_.work([&](session::Runtime& runtime) { session::put_note(runtime, key, note.dump()); });
    return changed;
  }

  std::int64_t copy(const SourceFile& file, const Names& columns) {
    std::string pattern;
    for (const char c : file.location) pattern += c == '*' ? "\\*" : std::string(1, c);
    if (!load_.key.empty()) target_.begin_rows(columns);
    const std::string statement = formatted(
        "COPY INTO {} ({}) FROM {} WITH ({})", load_.key.empty() ? target_.name : "#rows",
        listed(columns), packages::quoted_text(pattern), options_for(load_, file.location));
    const std::int64_t rows = session_.run(statement).changed_rows;
    // A field that has been renamed would leave its column empty.
    if (std::ranges::count(load_.format, "MATCH_BY_COLUMN_NAME", &Pairs::value_type::first) == 0) {
      session_.work([&](session::Runtime& runtime) {
        for (const std::string& field : fields_of(runtime, file, statement)) {
          if (!field.empty() && target_.table().find(field) == nullptr)
            throw Error(207,
                        "{} has a field '{}', which {} lacks. Add it there, or pass it over with "
                        "match_by_column_name: on.",
                        file.location, excerpt(field), target_.name);
        }
      });
    }
    if (load_.key.empty()) return rows;
    target_.require_unique(load_.key, " in " + file.location);
    return target_.upsert(load_.key);
  }

  TaskSession& session_;
  const Load& load_;
  Target target_;
  std::string location_;
  std::string prefix_;
  std::map<std::string, Json> loaded_;
};

}  // namespace

std::int64_t load_files(const LoadRun& run, const Load& load) { return FileLoad(run, load).run(); }

}  // namespace kontor::jobs
