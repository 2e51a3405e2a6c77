// One conversion, operation, key or call on its way to SQL.
//
// Its SQL need not know why a row is wrong. It hands the row's arguments back, and the node's own
// kernel then raises the error, with the number and the words of the embedded engine.
#pragma once

#include <optional>
#include <vector>

#include "engine/spark/site.h"
#include "engine/spark/sql/terms.h"
#include "plan/meaning.h"

namespace kontor::engine::spark {

class Node {
 public:
  // `feature` names the node in a refusal. If it `gives_null`, it does so in place of an error.
  Node(Site& site, const plan::Expression& expression, std::vector<Term> terms, std::string feature,
       bool gives_null);

  std::size_t size() const { return arguments.size(); }
  const Sql& operator[](std::size_t index) const { return arguments.at(index).sql; }
  const Type& type_of(std::size_t index) const { return arguments.at(index).type; }
  // The pattern with the arguments filled in.
  Sql with(std::string_view pattern) const;
  // All the arguments, with commas between them.
  Sql all() const;
  // What the kernel gives for these arguments.
  Value result_for(const Row& values) const;
  // An argument that has to be a constant.
  const Value& known(std::size_t index) const;
  // Of a call.
  const plan::Meaning& meaning() const;

  // For a row on which the kernel raises an error.
  Sql invalid() const;
  // For a row that the SQL cannot compute. Unless the kernel raises an error, it is refused.
  Sql unusual() const;
  // These turn a NULL that no argument explains into one of those two.
  Sql or_invalid(std::string_view attempt) const;
  Sql or_unusual(std::string_view attempt) const;
  // NULL if any argument is.
  Sql unless_null(std::string_view sql) const;

  Error refusal(std::string_view detail = {}) const;

  const std::vector<Term> arguments;
  const Type type;
  const bool is_lenient;

 private:
  Site& site_;
  const plan::Expression& expression_;
  std::string feature_;
  mutable std::optional<Sql> failure_;
};

// Text from which value_from_text() gets the value back, whatever it is.
Sql as_exact_text(const Term& term);
Value value_from_text(std::string_view text, const Type& type);

}  // namespace kontor::engine::spark
