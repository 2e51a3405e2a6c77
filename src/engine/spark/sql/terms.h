// The pieces from which Spark SQL is put together. Text reaches Spark only through text_literal(),
// and the name of a field in a file through quoted_name().
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "types/type.h"
#include "types/value.h"

namespace kontor::engine::spark {

// An expression that needs no parentheses to be an operand.
using Sql = std::string;

// It has the spark_type() of its type.
struct Term {
  Sql sql;
  Type type;
  // Set for a constant.
  const Value* known = nullptr;
};

Sql text_literal(std::string_view text);
// Of a field in a file.
Sql quoted_name(std::string_view name);
Sql quoted_characters(std::u32string_view characters);
Sql literal(const Value& value, const Type& type);
// A BIGINT.
Sql number(std::int64_t value);
Sql cast(std::string_view sql, const Type& type);
// NULL where the cast would fail.
Sql try_cast(std::string_view sql, const Type& type);
Sql choose(std::string_view condition, std::string_view then, std::string_view otherwise = "NULL");

// The pattern with each of @0 to @9 replaced by that part.
Sql filled(std::string_view pattern, std::span<const Sql> parts);
Sql filled(std::string_view pattern, std::initializer_list<Sql> parts);

// Lets the body use a value several times. A short one is repeated, which Spark compiles best. A
// long or random one is computed once, and so in any case, as the parameter of a lambda.
Sql let(const Sql& value, const std::function<Sql(const Sql&)>& body);
Sql let(std::span<const Sql> values, const std::function<Sql(std::span<const Sql>)>& body);
// The same with a pattern as the body.
Sql let(std::initializer_list<Sql> values, std::string_view pattern);
// For a value that is too costly to repeat, however short it is.
Sql once(const Sql& value, const std::function<Sql(const Sql&)>& body);

// Java's regular expressions, not yet quoted.
std::string regex_for(std::u32string_view characters);
std::string regex_for(std::string_view text);
// What stands between the brackets of a class of these characters.
std::string class_members(std::u32string characters);
Sql matches(std::string_view text, std::string_view regex);
Sql regex_replaced(std::string_view text, std::string_view regex, std::string_view replacement);

// The refusal of something that the embedded engine can do.
Error not_on_cluster(std::string_view feature);

}  // namespace kontor::engine::spark
