// Uploads, and `kontor import` on them.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "bind/type_names.h"
#include "files/listing.h"
#include "files/scan.h"
#include "files/suggest/suggest.h"
#include "server/http/api/tables.h"
#include "server/http/dialects.h"
#include "server/http/tab.h"
#include "session/loads/import_script.h"
#include "syntax/tsql/parser.h"
#include "types/json_text.h"

namespace kontor::server::http {

struct Upload {
  static constexpr std::uint64_t max_bytes = std::uint64_t{2} << 30;
  // Where sessions find it.
  static constexpr const char* mount = "/upload";

  Upload(ScratchSpace& space, std::string file_name)
      : name(std::move(file_name)), file(space, folder.path + "/" + name) {}

  std::string location() const { return formatted("{}/{}", mount, name); }

  const std::string name;
  const TemporaryFolder folder;
  ScratchFile file;
  std::mutex mutex;
  // The last one, since each reads the whole file.
  std::optional<std::pair<files::suggest::Hints, files::suggest::Suggestion>> suggested;
};

namespace {

using files::suggest::Hints;
using files::suggest::Suggestion;

constexpr std::size_t max_name_bytes = 200;
constexpr std::size_t sample_rows = 20;
constexpr std::size_t max_sample_columns = 1'024;

// Its ending tells the kind, so it is kept, without what a path or a pattern would read.
std::string file_name(std::string_view given) {
  std::string name(given);
  std::ranges::replace_if(
      name,
      [](char c) {
        return static_cast<unsigned char>(c) < ' ' ||
               std::string_view("/\\*?").find(c) != std::string_view::npos;
      },
      '_');
  if (trim(name, ". ").empty() || name.size() > max_name_bytes)
    throw refusal(Status::bad_request,
                  formatted("'name' must be a file's name of at most {} bytes.", max_name_bytes));
  return name;
}

Response upload(Call& call) {
  call.look([](session::Runtime& runtime) {
    const auto may_load = [&](const catalog::Entry* database) {
      return may(runtime, "ADMINISTER DATABASE BULK OPERATIONS", database->id);
    };
    if (std::ranges::none_of(open_databases(runtime), may_load))
      throw refusal(Status::forbidden,
                    "An import takes ADMINISTER DATABASE BULK OPERATIONS in some database.");
  });
  // With no session, the time that it takes to arrive has no limit.
  call.link.close_session();
  const auto made =
      std::make_shared<Upload>(call.link.site.space, file_name(call.request.parameter("name")));
  call.link.wire.read_body(Upload::max_bytes,
                           [&](std::string_view bytes) { made->file.append(bytes); });
  return Json::object(
      {{"id", call.visitor->add(made)}, {"name", made->name}, {"bytes", made->file.size()}});
}

Hints hints_in(const Fields& body) {
  const Fields given =
      body.object("hints", {"separator", "quote", "encoding", "sheet", "headerRow", "firstRow",
                            "lastRow", "dateOrder", "decimal", "nulls", "keepEmptyRows"});
  Hints hints{.quote = given.text("quote", "\""),
              .sheet = given.text("sheet", ""),
              .keep_empty_rows = given.flag("keepEmptyRows"),
              .nulls = given.texts("nulls")};
  if (given.has("separator")) hints.separator = given.text("separator");
  if (given.has("encoding")) hints.encoding = given.text("encoding");
  if (given.has("headerRow")) hints.header_row = given.number("headerRow", 0, 0, INT32_MAX);
  if (given.has("firstRow")) hints.first_row = given.number("firstRow", 0, 1, INT32_MAX);
  if (given.has("lastRow")) hints.last_row = given.number("lastRow", 0, 1, INT32_MAX);
  // In the order of DateOrder.
  if (given.has("dateOrder"))
    hints.date_order = static_cast<DateOrder>(given.choice("dateOrder", {"mdy", "dmy", "ymd"}));
  if (given.has("decimal")) hints.decimal_mark = ".,"[given.choice("decimal", {"point", "comma"})];
  return hints;
}

files::Mounts mounts_of(const Upload& upload) {
  files::Mounts mounts;
  mounts.add(Upload::mount, upload.folder.path);
  return mounts;
}

Suggestion suggestion_for(Call& call, Upload& upload, const Hints& hints) {
  const std::scoped_lock lock(upload.mutex);
  if (upload.suggested && upload.suggested->first == hints) return upload.suggested->second;
  const auto files = files::list_files(mounts_of(upload), upload.location());
  call.look([&](session::Runtime& runtime) {
    upload.suggested.emplace(hints, files::suggest::suggest(files, hints, [&] {
                               runtime.cancellation.throw_if_requested();
                             }));
  });
  return upload.suggested->second;
}

// As the load would read them.
Json sample_of(const Upload& upload, FileRequest request) {
  struct Memory {
    std::array<Int128, vector_capacity> values;
    std::array<std::uint64_t, vector_capacity / 64> validity;
  };
  // No table has room for more, and each takes a whole vector.
  if (request.columns.size() > max_sample_columns) return std::vector<Json>();
  std::vector<Memory> memory(request.columns.size());
  Arena arena;
  std::vector<Vector> vectors;
  for (FileColumn& column : request.columns) {
    if (request.kind == FileKind::json_lines)
      column.field = formatted("$.\"{}\"", json_escaped(column.field));
    Memory& own = memory[vectors.size()];
    vectors.push_back(
        {column.type.layout(), own.values.data(), own.validity.data(), false, &arena});
  }
  request.locations = {upload.location()};
  const auto shared = std::make_shared<const FileRequest>(std::move(request));
  files::LoadProgress progress;
  const Cancellation never;
  const std::unique_ptr<RowSource> source =
      files::Scan(shared, mounts_of(upload)).open(progress, never);
  for (Memory& own : memory) own.validity.fill(UINT64_MAX);
  const std::unique_ptr<RowCursor> cursor = source->cursor();
  const std::size_t count = std::min(cursor->next(vectors), sample_rows);
  Json rows = std::vector<Json>();
  for (std::size_t row = 0; row < count; ++row) {
    Json cells = std::vector<Json>();
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      const FileColumn& column = shared->columns[i];
      if (!column.ignored) cells.add(shortened(text_of(vectors[i], row, {.type = column.type})));
    }
    rows.add(cells);
  }
  return rows;
}

Response suggest(Call& call) {
  const Hints hints = hints_in(call.body({"hints"}));
  const std::shared_ptr<Upload> upload = call.visitor->upload(call.arguments[0]);
  const Suggestion suggestion = suggestion_for(call, *upload, hints);
  Json columns = std::vector<Json>();
  for (const FileColumn& column : suggestion.request.columns) {
    if (!column.ignored)
      columns.add(Json::object({{"name", column.name}, {"type", name_of(column.type)}}));
  }
  const std::string table = session::loads::table_named_after(upload->name);
  return Json::object({{"table", syntax::tsql::parse_object_name(table)->parts.back()},
                       {"columns", columns},
                       {"remarks", suggestion.remarks},
                       {"sample", sample_of(*upload, suggestion.request)}});
}

Type type_named(const bind::Context& context, const std::string& text, const std::string& column) {
  try {
    const std::vector<syntax::Parameter> declared = syntax::tsql::parse_parameters("@c " + text);
    if (declared.size() != 1 || declared[0].default_value || declared[0].output)
      throw Error(errors::syntax, "'{}' is not a type.", excerpt(text));
    return bind::resolve_type(context, declared[0].type).type;
  } catch (const Error& error) {
    throw Error(error.number, "The type of '{}': {}", column, error.message);
  }
}

void change_columns(Call& call, const std::vector<Fields>& wanted, FileRequest& request) {
  if (std::ranges::count(request.columns, false, &FileColumn::ignored) != std::ssize(wanted))
    throw refusal(Status::bad_request, "'columns' must have one for each that is suggested.");
  // Only JSON has paths by which a column of another name finds its field.
  if (request.match == FieldMatch::name && request.kind != FileKind::json_lines) {
    request.match = FieldMatch::position;
    for (FileColumn& column : request.columns) column.field.clear();
  }
  call.look([&](session::Runtime& runtime) {
    auto change = wanted.begin();
    for (FileColumn& column : request.columns) {
      if (column.ignored) continue;
      const Fields& given = *change++;
      column.ignored = given.flag("skip");
      if (column.ignored) continue;
      const std::string name = column.name = given.text("name");
      column.type = type_named(runtime.context, given.text("type"), name);
    }
  });
  if (std::ranges::all_of(request.columns, &FileColumn::ignored))
    throw refusal(Status::bad_request, "A table needs a column.");
}

Response load(Call& call) {
  const Fields body = call.body({"hints", "database", "schema", "table", "columns", "maxRejects"});
  const std::shared_ptr<Upload> upload = call.visitor->upload(call.arguments[0]);
  FileRequest request = suggestion_for(call, *upload, hints_in(body)).request;
  change_columns(call, body.objects("columns", {"name", "type", "skip"}), request);
  request.rejects.limit = static_cast<double>(body.number("maxRejects", 0, 0, INT32_MAX));
  const std::string schema = body.text("schema", "");
  const std::string table =
      (schema.empty() ? "" : sql_name(schema) + ".") + sql_name(body.text("table"));
  const std::string script = session::loads::import_script(table, upload->location(), request);

  session::SessionOptions options = call.options(body.text("database"), Language::tsql);
  options.mounts.add(Upload::mount, upload->folder.path);
  const auto tab =
      std::make_shared<Tab>(call.warehouse(), std::move(options), call.link.site.space, upload);
  call.visitor->add(tab);
  tab->start(session::loads::import_batch(script), RunMode::batch);
  return tab->report(0);
}

Response erase(Call& call) {
  call.visitor->remove_upload(call.arguments[0]);
  return {};
}

constexpr Route routes[] = {{"POST", "uploads", upload},
                            {"POST", "uploads/*/suggestion", suggest},
                            {"POST", "uploads/*/load", load},
                            {"DELETE", "uploads/*", erase}};

}  // namespace

Routes import_routes() { return routes; }

}  // namespace kontor::server::http
