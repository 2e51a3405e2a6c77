#include "runner/answers.h"

#include <istream>
#include <map>
#include <ostream>

#include "base/text.h"
#include "types/json_text.h"

namespace kontor::testing {
namespace {

std::string answer_of(const Transcript& transcript) {
  std::vector<std::string> rows;
  for (const auto& event : transcript) {
    if (const auto* error = std::get_if<Error>(&event)) {
      return formatted(R"({{"error":{},"message":"{}"}})", error->number,
                       json_escaped(error->message));
    }
    const auto* result = std::get_if<Result>(&event);
    for (std::size_t row = 0; result != nullptr && row < result->rows.size(); ++row) {
      std::vector<std::string> cells;
      for (const std::optional<std::string>& cell : result->rows[row]) {
        cells.push_back(cell ? formatted("\"{}\"", json_escaped(*cell)) : "null");
      }
      rows.push_back(formatted("[{}]", join(cells, ",")));
    }
  }
  return formatted(R"({{"rows":[{}]}})", join(rows, ","));
}

}  // namespace

void answer_requests(Server& server, std::istream& requests, std::ostream& answers) {
  const std::map<std::string, Language> languages{
      {"tsql", Language::tsql}, {"spark", Language::spark}, {"postgres", Language::postgres}};
  std::map<std::string, std::unique_ptr<Connection>> connections;
  for (std::string dialect, batch;
       std::getline(requests, dialect) && std::getline(requests, batch, '\0');) {
    std::unique_ptr<Connection>& connection = connections[dialect];
    if (!connection) connection = server.connect("", "", languages.at(dialect));
    Transcript transcript;
    connection->run(batch, 1, transcript);
    answers << answer_of(transcript) << '\n' << std::flush;
  }
}

}  // namespace kontor::testing
