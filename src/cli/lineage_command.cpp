#include "cli/lineage_command.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/lineage_graph.h"
#include "cli/opening.h"
#include "engine/memory_rows.h"
#include "files/file_errors.h"
#include "packages/databases/sql_text.h"
#include "syntax/tsql/parser.h"

namespace kontor::cli {
namespace {

using packages::quoted_name;
using packages::quoted_text;

// Runs queries through a connection, which may be a server's.
class Asker final : public session::Output {
 public:
  Asker(session::Connection& connection, Supervisor& supervisor)
      : connection_(connection), supervisor_(supervisor) {}

  std::vector<Row> ask(const std::string& sql) {
    if (!supervisor_.watch(connection_, [&] { return connection_.run(sql, *this, 1); }))
      throw Error(failure_.number, "{}", failure_.message);
    return std::exchange(rows_, {});
  }

  void begin_result(Columns /*columns*/) override {}
  void rows(std::span<const Vector> columns, std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i) rows_.push_back(engine::row_of(columns, i));
  }
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view /*text*/) override {}
  void error(const Error& error) override { failure_ = error; }

 private:
  session::Connection& connection_;
  Supervisor& supervisor_;
  std::vector<Row> rows_;
  Error failure_{errors::cancelled, "Cancelled."};
};

// Without its NULLs. Brackets keep a dot in a part from passing for the end of it.
std::string dotted(std::span<const Value> parts) {
  std::vector<std::string> names;
  for (const Value& part : parts) {
    if (part.is_null()) continue;
    const bool is_plain = part.text().find_first_of(".[") == std::string::npos;
    names.push_back(is_plain ? part.text() : quoted_name(part.text()));
  }
  return join(names, ".");
}

// The database, schema and name of a table or a view, and the column if one is asked for. Empty if
// there is no such thing for the user to see.
Row find(Asker& asker, std::span<const std::string> table, const std::string& column) {
  if (table.empty() || table.size() > 3) return {};
  std::vector<std::string> quoted;
  for (const std::string& part : table) quoted.push_back(part.empty() ? "" : quoted_name(part));
  const std::string object = formatted("OBJECT_ID({})", quoted_text(join(quoted, ".")));
  if (asker.ask("SELECT " + object).at(0).at(0).is_null()) return {};
  const bool has_database = table.size() == 3;
  const std::vector<Row> found =
      asker.ask(formatted("SELECT DB_NAME({0}), s.name, o.name, c.name FROM {1}sys.objects o "
                          "JOIN {1}sys.schemas s ON s.schema_id = o.schema_id "
                          "JOIN {1}sys.columns c ON c.object_id = o.object_id "
                          "WHERE o.object_id = {2} AND o.type IN ('U', 'V')",
                          has_database ? formatted("DB_ID({})", quoted_text(table[0])) : "",
                          has_database ? quoted[0] + "." : "", object));
  for (const Row& row : found) {
    if (column.empty()) return {row[0], row[1], row[2]};
    if (same_name(row[3].text(), column)) return row;
  }
  return {};
}

// As a table's name first, and then as a column's.
Row resolve(Asker& asker, const std::string& text) {
  Row found;
  if (const std::optional<syntax::Name> name = syntax::tsql::parse_object_name(text)) {
    const std::span<const std::string> parts = name->parts;
    found = find(asker, parts, "");
    if (found.empty()) found = find(asker, parts.first(parts.size() - 1), name->last());
  }
  if (found.empty()) {
    throw Error(208, "There is no table, view or column '{}', or you may not see it.",
                excerpt(text));
  }
  return found;
}

struct Known {
  std::set<LineageGraph::Edge> edges;
  std::map<std::string, std::string> remarks;
};

Known read_edges(Asker& asker, bool of_columns) {
  const std::vector<Row> rows = asker.ask(
      "SELECT source_database, source_schema, source_name, source_column, source_kind, "
      "target_database, target_schema, target_name, target_column, target_kind, "
      "IIF(library = 'kontor build', 'task ' + application, "
      "COALESCE('package ' + package, routine)), is_last_writer FROM sys.dm_lineage");
  Known known;
  for (const std::span<const Value> row : rows) {
    if (row[8].is_null() == of_columns) continue;
    const std::string source = dotted(row.first(4));
    const std::string target = dotted(row.subspan(5, 4));
    if (!source.empty()) {
      known.edges.emplace(source, target);
      if (row[4].text() != "table") known.remarks.emplace(source, row[4].text());
    }
    const bool is_plain = row[9].text() == "table";
    if (!row[10].is_null() && row[11] == Value(true)) {
      known.remarks[target] =
          formatted("{}by {}", is_plain ? "" : row[9].text() + ", ", row[10].text());
    } else if (!is_plain) {
      known.remarks.emplace(target, row[9].text());
    }
  }
  return known;
}

std::string listed(const LineageGraph& graph, Format format, const Console& console) {
  const std::array<session::ResultColumn, 2> columns{
      {{"source", string_type}, {"target", string_type}}};
  std::string text;
  const std::unique_ptr<ResultWriter> writer =
      format == Format::csv ? csv_writer(columns, console.output_is_terminal(), text)
                            : jsonl_writer(columns);
  for (const auto& [source, target] : graph.edges())
    writer->row(std::array<Cell, 2>{source, target}, text);
  writer->finish(text);
  return text;
}

}  // namespace

bool show_lineage(const LineageRequest& request, const Options& options, Console& console,
                  Supervisor& supervisor) {
  Options in_tsql = options;
  in_tsql.session.language = Language::tsql;
  const OpenSession opened = open_session(in_tsql, console, supervisor);
  Asker asker(*opened.connection, supervisor);
  const Row start = resolve(asker, request.name);
  const Known known = read_edges(asker, start.size() == 4);
  const LineageGraph graph(dotted(start), known.edges, request.is_downstream, request.depth);
  console.write(request.as_mermaid                ? graph.mermaid()
                : options.format == Format::table ? graph.tree(known.remarks)
                                                  : listed(graph, options.format, console));
  if (const std::optional<std::string> failure = console.take_failure())
    throw Error(errors::file_unwritable, "Cannot write the output: {}", *failure);
  return true;
}

}  // namespace kontor::cli
