#include "server/http/dialects.h"

#include "base/text.h"
#include "packages/databases/sql_text.h"
#include "server/http/message.h"
#include "syntax/standard/parser.h"
#include "syntax/standard/quoting.h"
#include "syntax/standard/script.h"
#include "syntax/tsql/parser.h"

namespace kontor::server::http {
namespace {

// In the order of Language.
const Names dialects{"tsql", "spark", "postgres"};

Error not_one() { return refusal(Status::bad_request, "This takes exactly one statement."); }

syntax::Statement only_tsql_statement(std::string_view sql) {
  std::vector<syntax::Statement> statements = syntax::tsql::parse_batch(sql);
  if (statements.size() != 1) throw not_one();
  return std::move(statements[0]);
}

syntax::standard::StatementText only_text(std::string_view sql, Language language) {
  syntax::standard::ScriptCutter cutter(sql, language);
  std::optional<syntax::standard::StatementText> first = cutter.next();
  if (!first || cutter.next()) throw not_one();
  return *std::move(first);
}

}  // namespace

std::string_view dialect_name(Language language) {
  return std::data(dialects)[static_cast<std::size_t>(language)];
}

Language dialect_named(std::string_view name) {
  return name.empty() ? Language::tsql
                      : static_cast<Language>(choice_in(name, "dialect", dialects));
}

std::string sql_name(std::string_view name, Language language) {
  return language == Language::tsql ? packages::quoted_name(name)
                                    : syntax::standard::quoted_name(name, language);
}

std::string sql_names(const std::vector<std::string>& names, Language language) {
  std::string text;
  for (const std::string& name : names)
    text.append(text.empty() ? "" : ", ").append(sql_name(name, language));
  return text;
}

std::string sql_text(std::string_view text, Language language) {
  return language == Language::tsql ? packages::quoted_text(text)
                                    : syntax::standard::quoted_string(text, language);
}

void require_one_statement(std::string_view sql, Language language) {
  language == Language::tsql ? void(only_tsql_statement(sql)) : void(only_text(sql, language));
}

void require_one_query(std::string_view sql, Language language) {
  const auto parse_standard = [&] {
    const syntax::standard::StatementText only = only_text(sql, language);
    return syntax::standard::parse_statement(only.text, language, only.first_line);
  };
  const syntax::Statement statement =
      language == Language::tsql ? only_tsql_statement(sql) : parse_standard();
  const auto* select = std::get_if<syntax::SelectStatement>(&statement.node);
  if (select == nullptr || !select->into.empty())
    throw refusal(Status::bad_request, "This takes a query, which writes nothing.");
}

}  // namespace kontor::server::http
