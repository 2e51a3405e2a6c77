#include "jobs/project/parameters.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "syntax/lexer.h"
#include "syntax/limits.h"
#include "syntax/standard/quoting.h"
#include "syntax/standard/script.h"

namespace kontor::jobs {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t longest_name = 128;

struct Mark {
  std::string_view name;
  std::size_t length;
};

// The mark that the text starts with, if it starts with one of this form.
std::optional<Mark> mark_at(std::string_view text, std::string_view open, std::string_view close) {
  if (!text.starts_with(open)) return {};
  const std::size_t end = text.substr(0, longest_name).find(close, open.size());
  if (end == npos) return {};
  return Mark{trim(text.substr(open.size(), end - open.size())), end + close.size()};
}

// Other text in braces is an array's, or JSON.
bool may_be_name(std::string_view text) {
  return !text.empty() &&
         (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_') &&
         text.find_first_of(",\"'{}\n") == npos;
}

// Those that the script gives values to with SET.
std::set<std::string, std::less<>> own_variables(std::string_view script) {
  std::set<std::string, std::less<>> names;
  syntax::standard::ScriptCutter cutter(script, Language::spark);
  while (const std::optional<syntax::standard::StatementText> statement = cutter.next()) {
    const std::string_view text = trim(statement->text, " \t\r\n");
    if (!same_name(text.substr(0, 4), "set") || text.find('=') == npos) continue;
    const std::string_view name = trim(text.substr(4, text.find('=') - 4));
    names.emplace(name.substr(name.find(':') + 1));
  }
  return names;
}

}  // namespace

Parameters::Parameters(const Pairs& given, const RunTime& time) : time_(time) {
  for (auto each = given.begin(); each != given.end(); ++each) {
    // One that is given again later is given that value at once, for those that use it.
    const auto last = std::find_if(given.rbegin(), given.rend(),
                                   [&](const auto& other) { return other.first == each->first; });
    if (std::ranges::count(values_, each->first, &Pairs::value_type::first) == 0)
      values_.emplace_back(each->first, evaluated(each->first, last->second));
  }
}

std::optional<std::string> Parameters::value_of(std::string_view name) const {
  const auto found = std::ranges::find(values_, name, &Pairs::value_type::first);
  return found != values_.end() ? found->second : brace_value(name, time_);
}

std::string Parameters::evaluated(const std::string& name, std::string_view value) const {
  if (value.starts_with('$')) {
    if (std::optional<std::string> built_in = brace_value(value.substr(1), time_)) return *built_in;
  }
  std::string result;
  while (!value.empty()) {
    const std::optional<Mark> bracket = mark_at(value, "$[", "]");
    const std::optional<Mark> mark = bracket ? bracket : mark_at(value, "${", "}");
    if (!mark) {
      result += value[0];
      value.remove_prefix(1);
      continue;
    }
    const auto found = bracket ? bracket_value(mark->name, time_) : value_of(mark->name);
    if (!found)
      throw Error(137, "In the parameter '{}', {} is neither a date nor a parameter before it.",
                  name, value.substr(0, mark->length));
    result += *found;
    if (result.size() > syntax::max_batch_size)
      throw Error(errors::limit_exceeded, "The parameter '{}' is too long.", name);
    value.remove_prefix(mark->length);
  }
  return result;
}

std::string Parameters::filled(std::string_view text, Language language) const {
  const bool is_spark = language == Language::spark;
  const auto own = is_spark ? own_variables(text) : std::set<std::string, std::less<>>();
  std::string result;
  std::size_t comment_end = 0;
  std::size_t quotation_end = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (at >= comment_end && at >= quotation_end) {
      if (rest.starts_with("--") || rest.starts_with("/*"))
        comment_end = syntax::end_of_comment(text, at);
      quotation_end =
          syntax::standard::end_of_quotation(text, at, is_spark ? language : Language::postgres);
    }
    const std::optional<Mark> dollar = mark_at(rest, "${", "}");
    const std::optional<Mark> mark = dollar ? dollar : mark_at(rest, "{{", "}}");
    const bool is_ours = mark && at >= comment_end && !(dollar && own.contains(mark->name));
    if (const std::optional<std::string> value = is_ours ? value_of(mark->name) : std::nullopt) {
      result += *value;
      at += mark->length;
      if (result.size() > syntax::max_batch_size + text.size())
        throw Error(errors::limit_exceeded, "With its parameters, the task is too long.");
      continue;
    }
    if (is_ours && may_be_name(mark->name) && !(dollar && is_spark))
      throw Error(137,
                  "{} has no value. Give it one under 'parameters' in kontor.yml, or with --set.",
                  rest.substr(0, mark->length))
          .at({static_cast<int>(std::ranges::count(text.substr(0, at), '\n')) + 1});
    result += text[at++];
  }
  return result;
}

}  // namespace kontor::jobs
