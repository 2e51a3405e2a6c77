#include <algorithm>

#include "base/installation.h"
#include "base/text.h"
#include "packages/databases/connection_string.h"
#include "packages/databases/odbc_link.h"
#include "packages/databases/outside.h"
#include "packages/databases/route.h"
#include "packages/databases/sql_text.h"
#include "packages/databases/targets.h"

namespace kontor::packages {
namespace {

std::string insert_into(const std::string& table, std::span<const std::string> columns,
                        std::string_view marks) {
  std::vector<std::string> names;
  for (const std::string& column : columns) names.push_back(quoted_name(column, marks));
  return formatted("INSERT INTO {} ({}) VALUES ", quoted_object(table, marks), join(names, ", "));
}

class OdbcDatabase final : public Database {
 public:
  explicit OdbcDatabase(OdbcLink link) : link_(std::move(link)) {}

  std::optional<catalog::ObjectId> in_warehouse() const override { return {}; }

  void execute(const std::string& sql, std::span<SqlParameter> parameters,
               const ResultSink& sink) override {
    if (std::ranges::any_of(parameters, &SqlParameter::is_output))
      throw unsupported("an output parameter on an ODBC source");
    std::vector<SqlParameter> used;
    const std::string text = with_parameters(sql, parameters, [&](std::size_t index) {
      used.push_back(parameters[index]);
      return "?";
    });
    link_.execute(text, used, sink);
  }

  void insert(const std::string& table, std::span<const std::string> columns,
              std::span<const DataType> types, std::span<const Row> rows) override {
    const std::string quote = link_.quote();
    const std::string sql =
        formatted("{}({})", insert_into(table, columns, quote.empty() ? "\"" : quote),
                  join(std::vector<std::string>(columns.size(), "?"), ", "));
    std::vector<SqlParameter> parameters(columns.size());
    link_.in_transaction([&] {
      for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) parameters[i].datum = {row[i], types[i]};
        link_.execute(sql, parameters, {});
      }
    });
  }

 private:
  OdbcLink link_;
};

// FreeTDS gives output parameters to a call only, and a package has them in any statement. So
// they are variables of a batch around it, which ends by selecting them.
class SqlServerDatabase final : public Database {
 public:
  explicit SqlServerDatabase(OdbcLink link) : link_(std::move(link)) {}

  std::optional<catalog::ObjectId> in_warehouse() const override { return {}; }

  void execute(const std::string& sql, std::span<SqlParameter> parameters,
               const ResultSink& sink) override {
    if (parameters.empty()) return link_.execute(as_tsql(sql, {}), {}, sink);
    std::vector<SqlParameter> sent(parameters.begin(), parameters.end());
    std::string batch;
    std::string arguments;
    std::vector<std::string> declarations;
    std::vector<std::string> outputs;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const std::string type = name_of(sql_type_of(parameters[i]));
      const std::string_view direction = parameters[i].is_output ? " OUTPUT" : "";
      batch += formatted("DECLARE @value{} {} = ?;\n", i, type);
      arguments += formatted(", @value{}{}", i, direction);
      declarations.push_back(formatted("{} {}{}", variable_of(parameters, i), type, direction));
      if (parameters[i].is_output) outputs.push_back(formatted("@value{} AS [{}]", i, output_name));
    }
    for (std::string text : {as_tsql(sql, parameters), join(declarations, ", ")})
      sent.push_back({.datum = {std::move(text), {}}});
    batch += formatted("EXEC sp_executesql ?, ?{};", arguments);
    if (!outputs.empty()) batch += "\nSELECT " + join(outputs, ", ");
    link_.execute(batch, sent, taking_outputs(sink, parameters), true);
  }

  void insert(const std::string& table, std::span<const std::string> columns,
              std::span<const DataType> types, std::span<const Row> rows) override {
    // SQL Server takes 2,100 parameters, and 1,000 rows.
    const std::size_t at_once =
        std::clamp<std::size_t>(2000 / std::max(columns.size(), 1UL), 1, 1000);
    std::vector<std::string> markers;
    for (const DataType& each : types) {
      const Type type = sql_type_of({.datum = {{}, each}});
      markers.push_back(type.is_string() ? "?" : formatted("CAST(? AS {})", name_of(type)));
    }
    const std::string values = formatted("({})", join(markers, ", "));
    link_.execute("BEGIN TRANSACTION", {}, {});
    try {
      while (!rows.empty()) {
        const std::size_t count = std::min(at_once, rows.size());
        std::vector<SqlParameter> parameters;
        for (const Row& row : rows.first(count)) {
          for (std::size_t i = 0; i < row.size(); ++i)
            parameters.push_back({.datum = {row[i], types[i]}});
        }
        link_.execute(insert_into(table, columns, "[]") + join(std::vector(count, values), ", "),
                      parameters, {}, true);
        rows = rows.subspan(count);
      }
    } catch (const Error&) {
      link_.execute("IF @@TRANCOUNT > 0 ROLLBACK", {}, {});
      throw;
    }
    link_.execute("COMMIT", {}, {});
  }

 private:
  static constexpr std::string_view output_name = "Kontor's output parameter";

  ResultSink taking_outputs(const ResultSink& sink, std::span<SqlParameter> parameters) {
    return {.begin =
                [&](std::vector<std::string> names, std::vector<DataType> types) {
                  output_types_.clear();
                  if (names[0] == output_name) output_types_ = types;
                  return !output_types_.empty() ||
                         (sink.begin && sink.begin(std::move(names), std::move(types)));
                },
            .row =
                [&, parameters](Row row) {
                  if (output_types_.empty()) return sink.row(std::move(row));
                  std::size_t column = 0;
                  for (SqlParameter& parameter : parameters) {
                    if (!parameter.is_output) continue;
                    set_output(parameter, row.at(column), output_types_.at(column).held_as());
                    ++column;
                  }
                },
            .end =
                [&] {
                  if (output_types_.empty() && sink.end) sink.end();
                },
            .message = sink.message,
            .changed = sink.changed};
  }

  OdbcLink link_;
  // Not empty while the result is that of the outputs.
  std::vector<DataType> output_types_;
};

// As FreeTDS names it.
std::string encryption_of(const Connection& connection, const TargetUrl& url) {
  for (const std::string_view level : {"off", "request", "require", "strict"}) {
    if (url.query == formatted("encrypt={}", level)) return std::string(level);
  }
  if (url.query.empty()) return "require";
  throw Error(errors::task_failed,
              "The URL of '{}' can only end in ?encrypt= and off, request, require or strict.",
              connection.name);
}

}  // namespace

std::shared_ptr<Database> open_sql_server(const Connection& connection,
                                          const Cancellation& cancellation) {
  const TargetUrl url(connection);
  const std::string user = url.user.empty() ? user_of(connection) : url.user;
  if (user.empty()) {
    throw Error(errors::task_failed,
                "The connection '{}' has no user. Name one, as in sqlserver://USER@HOST/DATABASE.",
                connection.name);
  }
  const std::string password = url.password.empty() ? password_of(connection, user) : url.password;
  if (password.empty()) throw missing_password(connection);
  std::string database = percent_decoded(trim(url.path, "/"));
  if (database.empty()) {
    Connection written = connection;
    written.target.clear();
    database = route_of(written).database;
  }
  const std::string text = formatted(
      "Driver={};Server={};Port={};Database={};UID={};PWD={};Encryption={};TDS_Version={};"
      "ClientCharset=UTF-8;APP=Kontor;TextSize=2147483647",
      installed_file("libtdsodbc.so", KONTOR_TDS_DRIVER), trim(url.host, "[]"),
      url.port.empty() ? "1433" : url.port, braced(database), braced(user), braced(password),
      encryption_of(connection, url), url.query == "encrypt=strict" ? "8.0" : "7.4");
  return std::make_shared<SqlServerDatabase>(
      OdbcLink(connection.name, text, password, cancellation));
}

std::shared_ptr<Database> open_odbc(const Connection& connection,
                                    const Cancellation& cancellation) {
  std::string text(trim_right(connection.target.substr(std::string_view("odbc:").size()), "; "));
  const ConnectionString given(text, true);
  std::string user = given.get({"uid"});
  if (user.empty()) {
    user = user_of(connection);
    if (!user.empty()) text += ";UID=" + braced(user);
  }
  std::string password = given.get({"pwd", "password"});
  if (password.empty()) {
    password = password_of(connection, user);
    if (!password.empty()) text += ";PWD=" + braced(password);
  }
  try {
    return std::make_shared<OdbcDatabase>(OdbcLink(connection.name, text, password, cancellation));
  } catch (Error& error) {
    // The source may have needed none, or hold its own.
    if (password.empty() && !user.empty())
      error.message += ' ' + missing_password(connection).message;
    throw;
  }
}

}  // namespace kontor::packages
