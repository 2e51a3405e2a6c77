// The dialects as the API names them, and text that is safe to put into each.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/language.h"

namespace kontor::server::http {

std::string_view dialect_name(Language language);
// T-SQL for an empty name. Throws for an unknown one.
Language dialect_named(std::string_view name);

std::string sql_name(std::string_view name, Language language = Language::tsql);
// With commas between them.
std::string sql_names(const std::vector<std::string>& names, Language language = Language::tsql);
std::string sql_text(std::string_view text, Language language = Language::tsql);

// Both throw unless it is so. A query writes nothing.
void require_one_statement(std::string_view sql, Language language);
void require_one_query(std::string_view sql, Language language);

}  // namespace kontor::server::http
