#include "jobs/project/schedule_text.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "jobs/errors.h"
#include "jobs/project/project.h"
#include "jobs/project/setting.h"
#include "types/json_text.h"

namespace kontor::jobs {
namespace {

constexpr const char* section_key = "schedules";

// Each key with its value, as they are written on one line.
using Values = std::map<std::string, std::string>;

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) result += c == '/' ? "/" : json_escaped({&c, 1});
  return result + '"';
}

std::string key_text(const std::string& key) {
  const bool is_plain =
      std::ranges::all_of(key, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return is_plain && !same_name(key, "null") ? key : in_quotes(key);
}

std::string on_one_line(const Setting& setting) {
  std::vector<std::string> parts;
  if (setting.is_map()) {
    for (const Setting& member : setting.members())
      parts.push_back(key_text(member.key()) + ": " + on_one_line(member));
    return "{" + join(parts, ", ") + "}";
  }
  if (!setting.is_list()) return setting.is_nothing() ? "null" : in_quotes(setting.text());
  for (const Setting& item : setting.items()) parts.push_back(on_one_line(item));
  return "[" + join(parts, ", ") + "]";
}

const Setting* member_of(const Setting* map, std::string_view key) {
  if (map == nullptr) return nullptr;
  const auto found = std::ranges::find(map->members(), key, &Setting::key);
  return found == map->members().end() ? nullptr : &*found;
}

Values values_of(const Setting* map) {
  Values values;
  if (map == nullptr) return values;
  for (const Setting& member : map->members()) values[member.key()] = on_one_line(member);
  return values;
}

// All that the file says, apart from one schedule.
std::pair<Values, Values> rest_of(const Setting& root, const std::string& name) {
  std::pair rest(values_of(&root), values_of(member_of(&root, section_key)));
  rest.first.erase(section_key);
  rest.second.erase(name);
  return rest;
}

class Editor {
 public:
  Editor(const std::string& text, const std::string& name)
      : name_(name),
        root_(Setting::parse(text, Project::settings_file)),
        section_(member_of(&root_, section_key)),
        schedule_(member_of(section_, name)),
        line_end_(text.find("\r\n") != std::string::npos ? "\r\n" : "\n") {
    for (std::size_t start = 0; start < text.size(); start += lines_.back().size())
      lines_.push_back(
          text.substr(start, std::min(text.find('\n', start), text.size()) + 1 - start));
    if (!lines_.empty() && !lines_.back().ends_with('\n')) lines_.back() += line_end_;
  }

  bool has_schedule() const { return schedule_ != nullptr; }

  std::string erase() {
    replace(*schedule_, "");
    return checked({});
  }

  std::string set(const Values& changes) {
    const Values old = values_of(schedule_);
    Values wanted = changes;
    wanted.insert(old.begin(), old.end());
    if (schedule_ == nullptr) {
      add(wanted);
    } else if (old.empty() || is_in_braces(*schedule_)) {
      replace(*schedule_, block(indent_of(first_line(*schedule_)), wanted));
    } else {
      change_keys(old, wanted);
    }
    return checked(wanted);
  }

 private:
  static std::size_t first_line(const Setting& setting) { return setting.line() - 1; }
  std::size_t indent_of(std::size_t line) const { return lines_[line].find_first_not_of(' '); }

  bool is_in_braces(const Setting& map) const {
    const std::size_t inner = first_line(map.members().front());
    return inner == first_line(map) || trim_left(lines_[inner]).starts_with('{') ||
           trim_right(lines_[first_line(map)], " \r\n").ends_with('{');
  }

  // The line after its value's last.
  std::size_t end_of(const Setting& setting) const {
    const std::size_t indent = indent_of(first_line(setting));
    std::size_t end = first_line(setting) + 1;
    for (std::size_t line = end; line < lines_.size(); ++line) {
      const std::string_view words = trim(lines_[line], " \t\r\n");
      if (words.empty() || words.starts_with('#')) continue;
      const bool goes_on =
          words.starts_with("- ") || words.starts_with('}') || words.starts_with(']');
      if (indent_of(line) < indent + (goes_on ? 0 : 1)) break;
      end = line + 1;
    }
    return end;
  }

  // The numbers of the lines stay as they were.
  void replace(const Setting& setting, const std::string& text) {
    const std::size_t end = end_of(setting);
    for (std::size_t line = first_line(setting); line < end; ++line) edits_[line] = "";
    edits_[first_line(setting)] = text;
  }
  void append(const Setting& setting, const std::string& text) {
    const std::size_t last = end_of(setting) - 1;
    edits_.try_emplace(last, lines_[last]).first->second += text;
  }

  // In quotes, a truth would be text to other readers of YAML.
  std::string line(std::size_t indent, const std::string& key, std::string_view value) const {
    if (value == R"("true")" || value == R"("false")") value = trim(value, "\"");
    return formatted("{}{}:{}{}{}", std::string(indent, ' '), key_text(key),
                     value.empty() ? "" : " ", value, line_end_);
  }
  std::string block(std::size_t indent, const Values& values) const {
    std::string text = line(indent, name_, "");
    for (const auto& [key, value] : values) text += line(indent + 2, key, value);
    return text;
  }

  void add(const Values& values) {
    const std::string whole = line(0, section_key, "") + block(2, values);
    if (section_ == nullptr) return lines_.push_back(whole);
    if (section_->members().empty()) return replace(*section_, whole);
    append(*section_, block(indent_of(first_line(section_->members().front())), values));
  }

  void change_keys(const Values& old, const Values& wanted) {
    const std::size_t indent = indent_of(first_line(schedule_->members().front()));
    std::string added;
    for (const auto& [key, value] : wanted) {
      if (!old.contains(key)) {
        added += line(indent, key, value);
      } else if (old.at(key) != value) {
        replace(*member_of(schedule_, key), line(indent, key, value));
      }
    }
    append(*schedule_, added);
  }

  // YAML has many forms, so the result is read again and not trusted.
  std::string checked(const Values& wanted) const {
    std::string text;
    for (std::size_t i = 0; i < lines_.size(); ++i)
      text += edits_.contains(i) ? edits_.at(i) : lines_[i];
    try {
      const Setting root = Setting::parse(text, Project::settings_file);
      if (rest_of(root, name_) == rest_of(root_, name_) &&
          values_of(member_of(member_of(&root, section_key), name_)) == wanted)
        return text;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is refused alike.
    }
    throw Error(errors::bad_project,
                "The way kontor.yml is written does not let this schedule be changed by itself. "
                "Edit the file.");
  }

  const std::string& name_;
  const Setting root_;
  const Setting* section_;
  const Setting* schedule_;
  std::string_view line_end_;
  // With their ends.
  std::vector<std::string> lines_;
  std::map<std::size_t, std::string> edits_;
};

}  // namespace

std::string with_schedule(const std::string& text, const std::string& name,
                          const ScheduleChange& change) {
  const Setting root = Setting::parse(text, Project::settings_file);
  const Values old = values_of(member_of(member_of(&root, section_key), name));
  Values values{{"cron", in_quotes(change.cron)}};
  // Defaults are written only over what the file says.
  if (change.select && (!change.select->empty() || old.contains("select"))) {
    std::vector<std::string> items(change.select->size());
    std::ranges::transform(*change.select, items.begin(), in_quotes);
    values["select"] = "[" + join(items, ", ") + "]";
  }
  if (change.is_enabled && (!*change.is_enabled || old.contains("enabled")))
    values["enabled"] = in_quotes(*change.is_enabled ? "true" : "false");
  return Editor(text, name).set(values);
}

std::string without_schedule(const std::string& text, const std::string& name) {
  Editor editor(text, name);
  return editor.has_schedule() ? editor.erase() : text;
}

}  // namespace kontor::jobs
