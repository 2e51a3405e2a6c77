#include "engine/duckdb/errors.h"

#include <algorithm>
#include <array>

namespace kontor::engine::duck {
namespace {

struct Translation {
  // Words of DuckDB's message.
  std::string_view sign;
  int number;
  std::string_view message;
  // Whether DuckDB's own words tell the user something more.
  bool detailed = false;
};

constexpr std::string_view damaged = "A file of the warehouse is damaged. Restore a backup.";

// The plan leaves DuckDB no conversion that can fail in any way but by overflow.
constexpr auto translations = std::to_array<Translation>({
    {"INTERRUPT Error", errors::cancelled, "The request was cancelled."},
    {"More than one row returned by a subquery", 512,
     "Subquery returned more than 1 value. This is not permitted when the subquery follows =, !=, "
     "<, <= , >, >= or when the subquery is used as an expression."},
    {"Argument for ntile must be greater than zero", 4116,
     "The function 'ntile' takes only a positive int or bigint expression as its input."},
    {"Out of Range Error", errors::overflow, "Arithmetic overflow error.", true},
    {"Conversion Error", errors::overflow, "Arithmetic overflow error.", true},
    {"Out of Memory Error", 701,
     "There is not enough memory to run this query. Raise --memory or lower --threads.", true},
    {"Max expression depth", errors::limit_exceeded,
     "The query is nested too deeply. Split it into several statements."},
    {"Corrupt database file", errors::storage, damaged, true},
    {"Corrupt WAL file", errors::storage, damaged, true},
    {"Could not read enough bytes", errors::storage, damaged, true},
    {"IO Error", errors::storage, "The warehouse's files cannot be read or written.", true},
    {"Failed to commit", errors::storage, "The transaction could not be stored.", true},
    {"Not implemented Error", errors::unsupported, "Kontor does not support this query.", true},
});

}  // namespace

// Only its start counts, since the rest may quote users' values. A conflict is found before the
// commit has changed anything.
bool is_breakdown(std::string_view message) {
  const auto has = [&](std::string_view words) {
    return message.find(words) != std::string_view::npos;
  };
  return message.starts_with("FATAL") ||
         (message.starts_with("TransactionContext Error: Failed to commit") && !has("onflict") &&
          !has("another transaction"));
}

Error translated(std::string_view message) {
  if (is_breakdown(message)) {
    std::string_view cause = message;
    for (const std::string_view lead : std::to_array<std::string_view>(
             {"Original error: ", "Original Error: ", "\nError: ", "Failed to commit: ",
              "Failed to create checkpoint because of error: "})) {
      if (const std::size_t at = cause.find(lead); at != std::string_view::npos)
        cause.remove_prefix(at + lead.size());
    }
    cause = cause.substr(0, cause.find('\n'));
    return {errors::storage,
            "The engine has stopped, and Kontor must be started again. Earlier commits are safe. "
            "The cause was: {}{}",
            cause.find(" used)") != std::string_view::npos ? "not enough memory; " : "", cause};
  }
  // Later lines quote the generated SQL, or give advice on DuckDB's settings.
  const std::string_view line = message.substr(0, message.find('\n'));
  const std::string_view detail = line.substr(std::min(line.find(": ") + 2, line.size()));
  for (const Translation& translation : translations) {
    if (line.find(translation.sign) == std::string_view::npos) continue;
    return translation.detailed ? Error(translation.number, "{} {}", translation.message, detail)
                                : Error(translation.number, "{}", translation.message);
  }
  return {errors::internal, "The engine could not run the statement. {}", line};
}

}  // namespace kontor::engine::duck
