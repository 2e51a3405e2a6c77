// SQL Server Agent's tokens in a step's command or output file, as in $(ESCAPE_SQUOTE(JOBID)).
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace kontor::jobs {

using Tokens = std::map<std::string, std::string, std::less<>>;

// Throws for a token that has no value, and for one without an escape macro.
std::string with_tokens(std::string_view text, const Tokens& tokens);

// With each of these marks doubled.
std::string doubling(char mark, std::string_view text);

}  // namespace kontor::jobs
