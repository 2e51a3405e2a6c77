#include "jobs/scheduler/tokens.h"

#include "base/error.h"
#include "base/text.h"

namespace kontor::jobs {
namespace {

constexpr std::string_view opening = "$(";
constexpr std::size_t longest_token = 64;

// For what stands between $( and )), such as ESCAPE_NONE(DATE.
std::string value_of(std::string_view inside, const Tokens& tokens) {
  static const std::map<std::string_view, char> marks{{"ESCAPE_SQUOTE", '\''},
                                                      {"ESCAPE_DQUOTE", '"'},
                                                      {"ESCAPE_RBRACKET", ']'},
                                                      {"ESCAPE_NONE", '\0'}};
  const std::size_t split = inside.find('(');
  const auto mark = marks.find(inside.substr(0, split));
  if (mark == marks.end() || split == std::string_view::npos)
    throw Error(errors::syntax, "'{}' is no escape macro with a token.", excerpt(inside));
  const auto token = tokens.find(inside.substr(split + 1));
  if (token == tokens.end()) throw unsupported(formatted("the token {}", inside.substr(split + 1)));
  return doubling(mark->second, token->second);
}

}  // namespace

std::string with_tokens(std::string_view text, const Tokens& tokens) {
  std::string result;
  for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening)) {
    result += text.substr(0, at);
    text.remove_prefix(at + opening.size());
    const std::string_view near = text.substr(0, longest_token);
    const std::string_view inside = near.substr(0, near.find(')'));
    if (tokens.contains(inside))
      throw Error(errors::syntax,
                  "The token {0} needs an escape macro, as in $(ESCAPE_SQUOTE({0})).", inside);
    if (inside.starts_with("ESCAPE_") && text.substr(inside.size()).starts_with("))")) {
      result += value_of(inside, tokens);
      text.remove_prefix(inside.size() + 2);
    } else {
      result += opening;
    }
  }
  return result += text;
}

std::string doubling(char mark, std::string_view text) {
  std::string result;
  for (const char each : text) result.append(each == mark ? 2 : 1, each);
  return result;
}

}  // namespace kontor::jobs
