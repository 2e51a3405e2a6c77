// Tables and foreign tables that are made from a form. Each becomes the statements that a user
// would write.
#include <algorithm>

#include "base/text.h"
#include "bind/foreign_tables.h"
#include "server/http/api/tables.h"
#include "server/http/dialects.h"

namespace kontor::server::http {
namespace {

struct NewColumn {
  std::string name;
  std::string type;
  bool nullable = true;
  std::string comment;
};

// Words, and lists of them in brackets, which can end neither the column nor the statement.
std::string checked_type(std::string type) {
  int depth = 0;
  const auto fits = [&](char c) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    return depth >= 0 && (std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                          std::string_view("_ ()").find(c) != type.npos || (c == ',' && depth > 0));
  };
  const std::string_view element =
      std::string_view(type).substr(0, type.size() - (type.ends_with("[]") ? 2 : 0));
  if (!std::ranges::all_of(element, fits) || depth != 0)
    throw refusal(Status::bad_request, formatted("'{}' is not a type.", excerpt(type)));
  return type;
}

struct Form {
  explicit Form(const Fields& body)
      : database(body.text("database")),
        schema(body.text("schema", "")),
        name(body.text("name")),
        comment(body.text("comment", "")),
        is_dry(body.flag("dryRun")) {
    if (schema.empty()) schema = "dbo";
    // It would end with the session that makes it.
    if (name.starts_with('#'))
      throw refusal(Status::bad_request, "A form cannot make a temporary table.");
    for (const Fields& column : body.objects("columns", {"name", "type", "nullable", "comment"})) {
      columns.push_back({column.text("name"), checked_type(column.text("type")),
                         column.flag("nullable", true), column.text("comment", "")});
    }
  }

  std::vector<std::string> column_texts(Language language) const {
    if (columns.empty()) throw refusal(Status::bad_request, "A table needs a column.");
    std::vector<std::string> texts;
    texts.reserve(columns.size());
    for (const NewColumn& column : columns) {
      texts.push_back(formatted("{} {}{}", sql_name(column.name, language), column.type,
                                column.nullable ? "" : " NOT NULL"));
    }
    return texts;
  }

  std::string database;
  std::string schema;
  std::string name;
  std::string comment;
  bool is_dry;
  std::vector<NewColumn> columns;
};

Response make(Call& call, const Form& form, const std::string& sql, Language language) {
  Json id;
  if (!form.is_dry) {
    call.enter(form.database, language);
    call.execute(formatted(
        "{};\n{}COMMIT;",
        language == Language::tsql ? "SET XACT_ABORT ON; BEGIN TRANSACTION" : "BEGIN", sql));
    id = call.answer([&](session::Runtime& runtime) {
      const catalog::Entry* made = find_table(runtime, form.database, form.schema, form.name);
      return made != nullptr ? Json(made->id) : Json();
    });
  }
  return Json::object({{"sql", sql}, {"id", id}});
}

std::string distribution_option(const Fields& body) {
  const std::vector<std::string> columns = body.texts("distributionColumns");
  const std::size_t kind = body.choice("distribution", {"round_robin", "replicate", "hash"});
  if ((kind == 2) == columns.empty())
    throw refusal(Status::bad_request,
                  "A distribution has columns if it is by hash, and only then.");
  if (!body.has("distribution")) return "";
  return formatted("\nWITH (DISTRIBUTION = {})", kind == 0   ? "ROUND_ROBIN"
                                                 : kind == 1 ? "REPLICATE"
                                                             : "HASH (" + sql_names(columns) + ")");
}

Response create_table(Call& call) {
  const Fields body = call.body({"database", "schema", "name", "comment", "columns", "primaryKey",
                                 "distribution", "distributionColumns", "dryRun"});
  Form form(body);
  const std::vector<std::string> key = body.texts("primaryKey");
  for (NewColumn& column : form.columns) {
    if (std::ranges::count(key, column.name) > 0) column.nullable = false;
  }
  std::vector<std::string> items = form.column_texts(Language::tsql);
  if (!key.empty()) items.push_back(formatted("PRIMARY KEY NONCLUSTERED ({})", sql_names(key)));
  std::string sql =
      formatted("CREATE TABLE {}.{} (\n    {}\n){};\n", sql_name(form.schema), sql_name(form.name),
                join(items, ",\n    "), distribution_option(body));
  const auto add_comment = [&](const std::string& text, const std::string& column) {
    if (text.empty()) return;
    sql += formatted("EXEC sp_addextendedproperty '{}', {}, 'SCHEMA', {}, 'TABLE', {}{};\n",
                     catalog::comment_property, sql_text(text), sql_text(form.schema),
                     sql_text(form.name), column.empty() ? "" : ", 'COLUMN', " + sql_text(column));
  };
  add_comment(form.comment, "");
  for (const NewColumn& column : form.columns) add_comment(column.comment, column.name);
  return make(call, form, sql, Language::tsql);
}

std::vector<NewColumn> source_columns(Call& call, const Form& form,
                                      const catalog::Foreign& foreign) {
  std::vector<NewColumn> columns;
  call.enter(form.database, Language::postgres);
  call.look([&](session::Runtime& runtime) {
    const catalog::Entry& source = bind::foreign_source(runtime.context, foreign);
    if (!sees(runtime, source)) throw no_such("table");
    for (const catalog::Column& column : catalog::columns_of(source)) {
      columns.push_back({column.name, name_of(bind::foreign_type(column.type), Language::postgres),
                         true,
                         catalog::comment_on(runtime.catalog, source, column.id).value_or("")});
    }
  });
  return columns;
}

Response create_foreign_table(Call& call) {
  constexpr Language language = Language::postgres;
  const Fields body = call.body({"database", "schema", "name", "comment", "columns", "server",
                                 "sourceDatabase", "sourceSchema", "sourceTable", "dryRun"});
  Form form(body);
  const std::string server = body.text("server", "odps_server");
  catalog::Foreign foreign{.options = {{"project_name", body.text("sourceDatabase", "")},
                                       {"schema_name", body.text("sourceSchema", "")},
                                       {"table_name", body.text("sourceTable")}}};
  std::erase_if(foreign.options, [](const auto& option) { return option.second.empty(); });
  if (same_name(server, "odps_server")) {
    foreign.options.emplace("project_name", form.database);
    if (form.columns.empty()) form.columns = source_columns(call, form, foreign);
  }
  std::vector<std::string> options;
  options.reserve(foreign.options.size());
  for (const auto& [name, value] : foreign.options)
    options.push_back(formatted("{} {}", name, sql_text(value, language)));
  const std::string name = sql_name(form.schema, language) + "." + sql_name(form.name, language);
  std::string sql = formatted("CREATE FOREIGN TABLE {} (\n    {}\n)\nSERVER {} OPTIONS ({});\n",
                              name, join(form.column_texts(language), ",\n    "),
                              sql_name(server, language), join(options, ", "));
  if (!form.comment.empty())
    sql +=
        formatted("COMMENT ON FOREIGN TABLE {} IS {};\n", name, sql_text(form.comment, language));
  for (const NewColumn& column : form.columns) {
    if (column.comment.empty()) continue;
    sql += formatted("COMMENT ON COLUMN {}.{} IS {};\n", name, sql_name(column.name, language),
                     sql_text(column.comment, language));
  }
  return make(call, form, sql, language);
}

constexpr Route routes[] = {{"POST", "tables", create_table},
                            {"POST", "foreign-tables", create_foreign_table}};

}  // namespace

Routes form_routes() { return routes; }

}  // namespace kontor::server::http
