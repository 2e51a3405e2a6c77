// The parameters of one run of a task, and its text with their values.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "jobs/project/dates.h"

namespace kontor::jobs {

class Parameters {
 public:
  // Of those with one name, the last holds. A value may use the dates, also in DataWorks's forms
  // $bizdate and $[...], and the parameters before it.
  Parameters(const Pairs& given, const RunTime& time);

  // With each ${name} and {{name}} replaced, in strings too; the author supplies the quotes. Throws
  // for a name without a value, unless it is in a comment or is left to Spark SQL's own variables.
  std::string filled(std::string_view text, Language language = Language::tsql) const;

  const Pairs& values() const { return values_; }

 private:
  std::optional<std::string> value_of(std::string_view name) const;
  std::string evaluated(const std::string& name, std::string_view value) const;

  RunTime time_;
  Pairs values_;
};

}  // namespace kontor::jobs
