// Which characters a collation takes for the same, as tables for Spark's translate() and for
// regular expressions. They are read off types/text_rules.h, one character at a time.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "engine/spark/sql/terms.h"

namespace kontor::engine::spark {

// Takes text, in lower case where case does not count, to its equality key.
struct Substitution {
  std::map<char32_t, std::u32string> changed;
  std::u32string dropped;

  Sql applied_to(const Sql& text) const;
};

struct Folding {
  bool ignores_case = false;
  // For the usual alphabets.
  Substitution usual;
  // A regular expression for the text that `usual` gets wrong: rare letters, and marks that
  // Unicode's normal form might move or join.
  std::string unusual;
  // All that is needed to tell which texts have a given key of ASCII, if accents count.
  Substitution to_ascii;

  // For searches, which go character by character: the others that fold to a character, those that
  // are passed over, and those that Spark's lower() does not fold.
  std::multimap<char32_t, char32_t> sources;
  std::u32string ignored;
  std::u32string irregular;
};

// Not for a binary collation. Throws for Turkish, whose letter I no table here follows.
const Folding& folding_of(const Type& text);

// In lower case if the folding ignores case, and ready for one of its substitutions.
Sql lowered(const Sql& text, const Folding& folding);

// Makes a collation's table when it is first needed, for any thread.
template <typename Table>
const Table& remembered(const Type& text, Table (*make)(const Type&)) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, bool>, Table> tables;
  const std::scoped_lock lock(mutex);
  const std::pair name(text.collation.name(), text.is_unicode());
  const auto found = tables.find(name);
  return (found != tables.end() ? found : tables.emplace(name, make(text)).first)->second;
}

}  // namespace kontor::engine::spark
