#include "jobs/project/setting.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include <yaml-cpp/yaml.h>

#include "base/text.h"
#include "bind/names.h"
#include "jobs/errors.h"

namespace kontor::jobs {
namespace {

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

class Setting::Reader {
 public:
  void fill(Setting& setting, const YAML::Node& node, int depth) {
    if (depth > max_depth || ++count_ > max_values)
      throw setting.wrong(
          formatted("The file is nested more than {} deep, or has more than {} values.", max_depth,
                    max_values));
    if (node.IsNull()) return;
    if (node.Tag().size() > 1) throw setting.wrong("Tags are not read. Put the value in quotes.");
    setting.form_ = node.IsScalar() ? Form::text : node.IsMap() ? Form::map : Form::list;
    if (node.IsScalar()) {
      setting.text_ = node.Scalar();
      return;
    }
    std::set<std::string> keys;
    for (const auto& each : node) {
      const YAML::Node start = node.IsMap() ? each.first : YAML::Node(each);
      Setting& child = setting.children_.emplace_back();
      child.file_ = setting.file_;
      child.line_ = start.Mark().line + 1;
      child.key_ = node.IsMap() ? start.Scalar() : setting.key_;
      if (node.IsMap() && !start.IsScalar())
        throw child.wrong("A value that starts with { or [ needs quotes.");
      if (node.IsMap() && !keys.insert(child.key_).second)
        throw child.wrong(formatted("'{}' is given twice.", excerpt(child.key_)));
      fill(child, node.IsMap() ? each.second : start, depth + 1);
    }
  }

 private:
  std::size_t count_ = 0;
};

Setting Setting::parse(const std::string& text, const std::string& file) {
  Setting root;
  root.file_ = root.key_ = file;
  root.line_ = 1;
  if (text.size() > max_bytes)
    throw root.wrong(formatted("The file is larger than {} MB.", max_bytes >> 20U));
  try {
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.size() > 1) throw root.wrong("The file holds several documents. Remove the ---.");
    if (!documents.empty()) Reader().fill(root, documents[0], 0);
  } catch (const YAML::Exception& fault) {
    root.line_ = fault.mark.line + 1;
    throw root.wrong(
        formatted("This is not YAML: {}. Put text with signs such as ${{...}}, * or : "
                  "in quotes, and indent with spaces.",
                  fault.msg));
  }
  return root;
}

Error Setting::wrong(std::string_view what) const {
  return {errors::bad_project, "{}, line {}: {}", file_, line_, what};
}

const std::string& Setting::text() const {
  if (form_ != Form::text) throw wrong(formatted("'{}' takes one value.", excerpt(key_)));
  return text_;
}

bool Setting::flag() const { return choice({"false", "true", "no", "yes", "off", "on"}) % 2 == 1; }

int Setting::integer(int least, int most) const {
  const std::optional<int> found = number_in<int>(text());
  if (!found || *found < least || *found > most)
    throw wrong(formatted("'{}' takes a whole number from {} to {}.", key_, least, most));
  return *found;
}

double Setting::number() const {
  const std::optional<double> found = number_in<double>(text());
  if (!found || !std::isfinite(*found)) throw wrong(formatted("'{}' takes a number.", key_));
  return *found;
}

std::chrono::seconds Setting::duration() const {
  constexpr std::string_view units = "smhd";
  constexpr std::array<std::int64_t, 4> lengths{1, 60, 3'600, 86'400};
  constexpr std::int64_t longest = 3'650 * lengths.back();
  const std::string_view whole = text();
  const std::size_t unit = whole.empty() ? units.size() : units.find(whole.back());
  const std::optional<int> count = number_in<int>(trim(whole.substr(0, whole.size() - 1)));
  if (unit >= units.size() || !count || *count < 0 || *count * lengths[unit] > longest)
    throw wrong(
        formatted("'{}' takes a time such as 90s, 15m, 2h or 3d, of at most ten years.", key_));
  return std::chrono::seconds(*count * lengths[unit]);
}

std::size_t Setting::choice(std::initializer_list<std::string_view> choices) const {
  const auto* found = std::ranges::find(choices, ascii_lower(text()));
  if (found == choices.end())
    throw wrong(formatted("'{}' takes one of: {}.", key_,
                          join(std::vector<std::string>(choices.begin(), choices.end()), ", ")));
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<std::string> Setting::texts() const {
  if (form_ != Form::list) return {text()};
  std::vector<std::string> all;
  all.reserve(children_.size());
  for (const Setting& item : children_) all.push_back(item.text());
  return all;
}

const std::vector<Setting>& Setting::items() const {
  if (form_ != Form::list && form_ != Form::nothing)
    throw wrong(
        formatted("'{}' takes a list, each item of which starts with a dash.", excerpt(key_)));
  return children_;
}

const std::vector<Setting>& Setting::members() const {
  if (form_ != Form::map && form_ != Form::nothing)
    throw wrong(formatted("'{}' takes lines of the form name: value.", excerpt(key_)));
  return children_;
}

void Setting::read(const std::vector<Key>& keys) const {
  for (const Setting& member : members()) {
    if (std::ranges::count(keys, member.key_, &Key::name) > 0) continue;
    std::vector<std::string> names;
    names.reserve(keys.size());
    for (const Key& key : keys) names.emplace_back(key.name);
    const std::string nearest = bind::suggestion(member.key_, names);
    throw member.wrong(
        formatted("There is no setting '{}' here.{}", excerpt(member.key_),
                  nearest.empty() ? " There are: " + join(names, ", ") + '.' : nearest));
  }
  for (const Key& key : keys) {
    const auto found = std::ranges::find(children_, key.name, &Setting::key_);
    if (found != children_.end()) key.read(*found);
  }
}

}  // namespace kontor::jobs
