// Which layer of the warehouse a task or a table is in.
#include <algorithm>
#include <cctype>

#include <fnmatch.h>

#include "base/text.h"
#include "jobs/project/project.h"

namespace kontor::jobs {

bool matches(std::string_view pattern, std::string_view name) {
  std::string plain;
  for (const char c : name_key(pattern)) {
    if (c == '\\' || c == '[' || c == '?') plain += '\\';
    plain += c;
  }
  return fnmatch(plain.c_str(), name_key(name).c_str(), 0) == 0;
}

std::vector<Layer> usual_layers() {
  std::vector<Layer> layers;
  for (const std::string name : {"ODS", "DIM", "DWD", "DWM", "DWS", "ADS", "APP"})
    layers.push_back({name, {name, name + "_*", name + ".*", name + "/*"}});
  return layers;
}

std::string layer_of(const std::vector<Layer>& layers, std::string_view name) {
  // The last part of a name says more than its schema or folder.
  for (const std::string_view part : {name.substr(name.find_last_of("./") + 1), name}) {
    const std::string key = name_key(part);
    // The first letter settles most, which counts where the console asks about every table.
    const auto fits = [&](const std::string& pattern) {
      const auto first = static_cast<unsigned char>(pattern[0]);
      return (first > 127 || std::isalpha(first) == 0 || std::tolower(first) == key[0]) &&
             matches(pattern, key);
    };
    for (const Layer& layer : layers) {
      if (std::ranges::any_of(layer.patterns, fits)) return layer.name;
    }
  }
  return "";
}

}  // namespace kontor::jobs
