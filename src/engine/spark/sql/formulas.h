// The SQL for each kernel that has a meaning. A family of them is one file with one table.
#pragma once

#include <span>
#include <string_view>

#include "engine/spark/sql/node.h"

namespace kontor::engine::spark {

struct Formula {
  // As plan::Meaning has them, with spaces between them.
  std::string_view names;
  // Where Spark's own function will do: see filled().
  std::string_view pattern;
  Sql (*write)(const Node& node) = nullptr;
  // Whether the result is one of Spark's arrays, which only other formulas read.
  bool is_opaque = false;
};

using Formulas = std::span<const Formula>;

Formulas tsql_text_formulas();
Formulas tsql_date_formulas();
Formulas tsql_number_formulas();
Formulas standard_text_formulas();
Formulas standard_date_formulas();
Formulas standard_number_formulas();
Formulas array_formulas();
// For the kernels that are no function of a dialect.
Formulas operator_formulas();
Formulas package_formulas();
Formulas member_formulas();

// Null if there is none.
const Formula* find_formula(const plan::Meaning& meaning);

// A BIGINT as an INT from 0 on, with room to add to it.
Sql as_count(const Term& count);

// GREATEST and LEAST, which all dialects have alike.
Sql extreme(const Node& node);
// An argument with each character changed alone, as to_upper() and to_lower() do it.
Sql in_simple_case(const Node& node, std::size_t index, bool upper);

}  // namespace kontor::engine::spark
