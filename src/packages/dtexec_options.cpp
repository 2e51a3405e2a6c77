#include "packages/dtexec_options.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "base/error.h"
#include "base/text.h"

namespace kontor::packages {
namespace {

constexpr int max_command_files = 16;

Error wrong(std::string_view option, std::string_view reason) {
  return Error(errors::invalid_argument, "The option /{} {}.", option, reason);
}

std::string unquoted(std::string_view text) {
  for (const std::string_view quote : {"\\\"", "\""}) {
    if (text.size() >= 2 * quote.size() && text.starts_with(quote) && text.ends_with(quote))
      return unquoted(text.substr(quote.size(), text.size() - 2 * quote.size()));
  }
  return std::string(text);
}

// Either side of the semicolon may be in quotes.
std::pair<std::string, std::string> halves(std::string_view option, std::string_view text) {
  const std::size_t split = text.find(';', text.starts_with('"') ? text.find('"', 1) : 0);
  if (split == std::string_view::npos)
    throw wrong(option, "takes two parts with a semicolon between them");
  return {unquoted(text.substr(0, split)), unquoted(text.substr(split + 1))};
}

std::vector<std::string> words_in(std::string_view text) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char each : text) {
    if (each == '"') is_quoted = !is_quoted;
    if (is_quoted || std::string_view(" \t\r\n").find(each) == std::string_view::npos) {
      words.back() += each;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

struct Call {
  Request& request;
  const CommandFiles& read_file;
  std::deque<std::string> words;
  int command_files = 0;
  bool is_project = false;
  bool wants_help = false;
};

using Text = const std::string&;

void set_package_property(Call& call, std::string_view name, std::string value) {
  call.request.settings.emplace_back(formatted("\\Package.Properties[{}]", name), std::move(value));
}

void set_file(Call& call, Text file, bool is_project) {
  if (!call.request.file.empty() && call.is_project != is_project)
    throw wrong("File", "excludes /Project");
  call.request.file = unquoted(file);
  call.is_project = is_project;
}

void set_reporting(Call& call, Text text) {
  const std::string letters = ascii_upper(text);
  if (letters.find(';') != std::string::npos)
    throw wrong("Reporting", "takes no list of exclusions here");
  if (letters.empty() || letters.find_first_not_of("NEWICDPV") != std::string::npos ||
      (letters.size() > 1 && letters.find_first_of("NV") != std::string::npos))
    throw wrong("Reporting", "takes N, V or some of E, W, I, C, D and P");
  call.request.reporting = letters;
}

void set_restart(Call& call, Text mode) {
  static const std::map<std::string, const char*> usages{
      {"deny", "0"}, {"ifpossible", "1"}, {"force", "2"}, {"", "2"}};
  const auto usage = usages.find(ascii_lower(mode));
  if (usage == usages.end()) throw wrong("Restart", "takes deny, force or ifPossible");
  set_package_property(call, "CheckpointUsage", usage->second);
}

void set_checkpointing(Call& call, Text mode) {
  const bool is_on = mode.empty() || same_name(mode, "on");
  if (!is_on && !same_name(mode, "off")) throw wrong("CheckPointing", "takes on or off");
  set_package_property(call, "SaveCheckpoints", is_on ? "True" : "False");
  set_package_property(call, "CheckpointUsage", is_on ? "1" : "0");
}

void add_parameter(Call& call, Text text) {
  auto [name, value] = halves("Parameter", text);
  // The type in Name(Int32) is the parameter's own.
  if (!name.starts_with("$ServerOption::"))
    call.request.values.emplace_back(name.substr(0, name.find('(')), std::move(value));
}

void expect_build(Call& call, Text text) {
  std::string_view rest = text;
  for (const char* property : {"VersionMajor", "VersionMinor", "VersionBuild"}) {
    const std::string_view part = rest.substr(0, rest.find(';'));
    if (!part.empty()) call.request.expected.emplace_back(property, part);
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  }
}

void read_command_file(Call& call, Text file) {
  if (++call.command_files > max_command_files) throw wrong("CommandFile", "is nested too deep");
  const std::vector<std::string> words = words_in(call.read_file(unquoted(file)));
  call.words.insert(call.words.begin(), words.begin(), words.end());
}

// For those that cannot change a result here.
void ignore(Call& /*call*/, Text /*text*/) {}

enum class Takes : std::uint8_t { nothing, value, maybe };

struct Option {
  std::string_view name;
  // How much of the name must be written.
  std::size_t shortest;
  Takes takes;
  // Null for one that is refused.
  void (*apply)(Call& call, Text value);
};

constexpr auto known_options = std::to_array<Option>({
    {"?", 1, Takes::maybe, [](Call& call, Text) { call.wants_help = true; }},
    {"CallerInfo", 2, Takes::maybe, ignore},
    {"CheckFile", 6, Takes::value, [](Call& call, Text file) { call.request.checkpoint_file = unquoted(file); }},
    {"CheckPointing", 6, Takes::maybe, set_checkpointing},
    {"CommandFile", 3, Takes::value, read_command_file},
    {"ConfigFile", 4, Takes::value, [](Call& call, Text file) { call.request.settings.emplace_back("", unquoted(file)); }},
    {"Connection", 4, Takes::value,
     [](Call& call, Text text) {
       auto [name, value] = halves("Connection", text);
       call.request.settings.emplace_back(formatted("\\Package.Connections[{}].ConnectionString", name), std::move(value));
     }},
    {"ConsoleLog", 4, Takes::maybe, [](Call& call, Text) { call.request.reporting = "V"; }},
    {"Decrypt", 2, Takes::value, ignore},
    {"Dts", 1, Takes::value, nullptr},
    {"Dump", 4, Takes::value, ignore},
    {"DumpOnError", 11, Takes::nothing, ignore},
    {"Envreference", 3, Takes::value, nullptr},
    {"File", 1, Takes::value, [](Call& call, Text file) { set_file(call, file, false); }},
    {"Help", 1, Takes::maybe, [](Call& call, Text) { call.wants_help = true; }},
    {"ISServer", 3, Takes::value, nullptr},
    {"Logger", 1, Takes::value,
     [](Call& call, Text text) {
       call.request.loggers.push_back(halves("Logger", text.find(';') == std::string::npos ? text + ';' : text));
     }},
    {"MaxConcurrent", 1, Takes::value, ignore},
    {"Package", 4, Takes::value, [](Call& call, Text name) { call.request.package = unquoted(name); }},
    {"Parameter", 3, Takes::value, add_parameter},
    {"Password", 1, Takes::value, nullptr},
    {"Project", 4, Takes::value, [](Call& call, Text file) { set_file(call, file, true); }},
    {"Rem", 3, Takes::value, ignore},
    {"Reporting", 3, Takes::value, set_reporting},
    {"Restart", 3, Takes::maybe, set_restart},
    {"Server", 3, Takes::value, nullptr},
    {"Set", 3, Takes::value,
     [](Call& call, Text text) {
       if (call.request.settings.emplace_back(halves("Set", text)).first.empty()) throw wrong("Set", "needs a path");
     }},
    {"SQL", 2, Takes::value, nullptr},
    {"Sum", 2, Takes::nothing, ignore},
    {"User", 1, Takes::value, nullptr},
    {"Validate", 2, Takes::nothing, [](Call& call, Text) { call.request.only_rehearses = true; }},
    {"VerifyBuild", 7, Takes::value, expect_build},
    {"VerifyPackageID", 7, Takes::value, [](Call& call, Text id) { call.request.expected.emplace_back("DTSID", unquoted(id)); }},
    {"VerifySigned", 7, Takes::nothing, nullptr},
    {"VerifyVersionID", 7, Takes::value, [](Call& call, Text id) { call.request.expected.emplace_back("VersionGUID", unquoted(id)); }},
    {"VLog", 4, Takes::maybe,
     [](Call& call, Text file) {
       call.request.loggers.emplace_back("LogProviderTextFile", file.empty() ? "dtexec.log" : unquoted(file));
     }},
    {"WarnAsError", 1, Takes::nothing, [](Call& call, Text) { call.request.warnings_are_errors = true; }},
    {"X86", 3, Takes::nothing, ignore},
});

const Option* option_named(std::string_view word) {
  if (!word.starts_with('/') && !word.starts_with('-')) return nullptr;
  const std::string name = ascii_lower(word.substr(1));
  const auto* found = std::ranges::find_if(known_options, [&](const Option& option) {
    return name.size() >= option.shortest && ascii_lower(option.name).starts_with(name);
  });
  return found == known_options.end() ? nullptr : found;
}

void parse(Call& call) {
  const auto take = [&] {
    std::string word = std::move(call.words.front());
    call.words.pop_front();
    return word;
  };
  for (int place = 1; !call.words.empty(); ++place) {
    const Option* option = option_named(take());
    // The word is not quoted, since it may be a piece of a password.
    if (option == nullptr)
      throw Error(errors::invalid_argument, "Option number {} is none of dtexec's.", place);
    if (option->apply == nullptr) throw unsupported(formatted("dtexec's option /{}", option->name));
    if (option->takes == Takes::value && call.words.empty())
      throw wrong(option->name, "needs a value");
    const bool has_value =
        option->takes == Takes::value || (option->takes == Takes::maybe && !call.words.empty() &&
                                          option_named(call.words.front()) == nullptr);
    option->apply(call, has_value ? take() : "");
  }
  if (call.request.file.empty() && !call.wants_help)
    throw wrong("File", "or /Project must name what to run");
}

}  // namespace

bool apply_dtexec_options(std::vector<std::string> words, const CommandFiles& read_file,
                          Request& request) {
  Call call{
      request, read_file, {std::move_iterator(words.begin()), std::move_iterator(words.end())}};
  request.reporting = "EWP";
  parse(call);
  return !call.wants_help;
}

std::string dtexec_help() {
  std::string text = "Usage: kontor dtexec /File PACKAGE [/OPTION VALUE]... See docs/dtexec.md.\n";
  for (const Option& option : known_options) {
    if (option.apply != nullptr) text += formatted("  /{}\n", option.name);
  }
  return text;
}

}  // namespace kontor::packages
