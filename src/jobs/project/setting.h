// A value in kontor.yml. Every error names its line, and no key is passed over.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace kontor::jobs {

class Setting {
 public:
  static constexpr std::size_t max_bytes = 16 << 20;
  // With every alias written out.
  static constexpr std::size_t max_values = 1'000'000;
  static constexpr int max_depth = 16;

  static Setting parse(const std::string& text, const std::string& file);

  // Under which it stands in its map.
  const std::string& key() const { return key_; }
  int line() const { return line_; }
  bool is_map() const { return form_ == Form::map; }
  bool is_list() const { return form_ == Form::list; }
  bool is_nothing() const { return form_ == Form::nothing; }

  // These throw for a value of another form.
  const std::string& text() const;
  bool flag() const;
  int integer(int least, int most) const;
  double number() const;
  // 90s, 15m, 2h or 3d.
  std::chrono::seconds duration() const;
  // The index of its text among the choices.
  std::size_t choice(std::initializer_list<std::string_view> choices) const;
  // One text is a list of one.
  std::vector<std::string> texts() const;
  // Of a list, or of a map in the file's order. A key without a value has none.
  const std::vector<Setting>& items() const;
  const std::vector<Setting>& members() const;

  struct Key {
    std::string_view name;
    std::function<void(const Setting&)> read;
  };
  // Reads the members of a map in the order of the keys, and throws for any other.
  void read(const std::vector<Key>& keys) const;

  Error wrong(std::string_view what) const;

 private:
  enum class Form : std::uint8_t { nothing, text, list, map };
  class Reader;

  std::string file_;
  int line_ = 0;
  std::string key_;
  Form form_ = Form::nothing;
  std::string text_;
  std::vector<Setting> children_;
};

}  // namespace kontor::jobs
