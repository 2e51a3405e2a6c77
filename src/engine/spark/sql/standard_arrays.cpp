// The arrays, structs and generators of Spark SQL and PostgreSQL.
#include <array>

#include "base/text.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/members.h"

namespace kontor::engine::spark {
namespace {

// Spark's own function, with each array as one of its own.
Sql on_elements(const Node& node, std::string_view pattern = {}) {
  std::vector<Sql> arguments;
  for (const Term& argument : node.arguments) {
    // The others may be elements that are nested themselves.
    const bool is_list = argument.type.is_nested() && argument.type == node.type_of(0);
    arguments.push_back(is_list ? elements_of(argument) : argument.sql);
  }
  const Sql result =
      pattern.empty()
          ? formatted("{}({})", ascii_lower(node.meaning().name), join(arguments, ", "))
          : let(arguments, [&](std::span<const Sql> names) { return filled(pattern, names); });
  return node.type.id == TypeId::array &&
                 (!node.type_of(0).is_nested() || node.type == node.type_of(0))
             ? array_of(result, node.type)
             : result;
}

Sql in_spark(const Node& node) {
  return node.meaning().rules.is_spark() ? on_elements(node) : throw node.refusal();
}

Sql of_values(const Node& node) {
  std::vector<Sql> parts{"''"};
  for (const Term& value : node.arguments) parts.push_back(member_digits(value));
  return ended(formatted("concat({})", join(parts, ", ")));
}

Sql size(const Node& node) {
  const bool null_is_negative = !node.meaning().rules.strict && node.meaning().name != "ARRAY_SIZE";
  return formatted("nvl(array_size({}), {})", elements_of(node.arguments[0]),
                   null_is_negative ? "-1" : "NULL");
}

Sql element(const Node& node) {
  if (node.size() != 2 || node.type_of(0).id != TypeId::array) throw node.refusal("with a range");
  const plan::Meaning& meaning = node.meaning();
  const bool from_end = meaning.name.ends_with("ELEMENT_AT");
  const bool is_bounded = meaning.rules.is_spark() && meaning.rules.strict &&
                          meaning.name != "GET" && !meaning.name.starts_with("TRY_");
  return once(elements_of(node.arguments[0]), [&](const Sql& elements) {
    const Sql index = filled(from_end                   ? "IF(@1 < 0, size(@0) + @1, @1 - 1)"
                             : meaning.rules.is_spark() ? "@1"
                                                        : "IF(@1 < 1, -1, @1 - 1)",
                             {elements, node[1]});
    const Sql is_wrong = is_bounded ? filled("@1 < 0 OR @1 >= size(@0)", {elements, index})
                         : from_end ? node[1] + " = 0"
                                    : "false";
    return choose(is_wrong, node.unless_null(node.invalid()),
                  formatted("get({}, {})", elements, index));
  });
}

Sql joined(const Node& node) {
  const Type& element = node.type_of(0).at(0);
  if (!element.is_text() && !element.is_integer())
    throw node.refusal(formatted("of {}", name_of(element.id)));
  return formatted("array_join(CAST({} AS ARRAY<STRING>), {}{})", elements_of(node.arguments[0]),
                   node[1], node.meaning().parameters.size() > 2 ? ", " + node[2] : "");
}

// One of Spark's arrays, with a struct for each row.
Sql exploded(const Node& node) {
  const std::string& name = node.meaning().name;
  if (!node.type.is_binary() || (name == "UNNEST" && node.size() > 1)) throw node.refusal();
  const Sql rows =
      formatted("transform({}, (e, n) -> named_struct({}))", elements_of(node.arguments[0]),
                name.starts_with("POS") ? "'c0', n, 'c1', e" : "'c0', e");
  return let({rows}, name.ends_with("_OUTER") ? "IF(size(@0) > 0, @0, array(get(@0, 0)))" : "@0");
}

// In blocks of 65,536 values.
Sql series(const Node& node) {
  if (node.type.is_binary())
    throw node.refusal("of values that are no integers, or in a select list");
  switch (node.meaning().step) {
    case 1: throw node.refusal("with ends that are no constants");
    case 3: return node.with("least(@0 - @1 * 65536, 65536L)");
    default: return node.with("(@0 + @1 * (@2 * 65536 + @3))");
  }
}

constexpr auto functions = std::to_array<Formula>({
    {"ARRAY NAMED_STRUCT STRUCT ROW", "", of_values},
    {".", "",
     [](const Node& n) {
       if (n.type_of(0).id != TypeId::record)
         throw not_on_cluster("a field of each struct in an array");
       const std::vector<Member>& members = *n.type_of(0).members;
       std::size_t index = 0;
       while (!same_name(members.at(index).name, n.meaning().parameters[1].text())) ++index;
       return field_of(n.arguments[0], index);
     }},
    {"SIZE CARDINALITY ARRAY_SIZE", "", size},
    {"[] GET ELEMENT_AT TRY_ELEMENT_AT", "", element},
    {"ARRAY_CONTAINS ARRAY_POSITION SORT_ARRAY ARRAY_MIN ARRAY_MAX ARRAY_UNION ARRAY_INTERSECT "
     "ARRAY_EXCEPT "
     "ARRAYS_OVERLAP ARRAY_REMOVE ARRAY_COMPACT SPLIT REGEXP_EXTRACT_ALL",
     "", in_spark},
    {"ARRAY_DISTINCT", "", [](const Node& n) { return on_elements(n); }},
    {"SORT_NULLS_LAST", "", [](const Node& n) { return on_elements(n, "array_sort(@0)"); }},
    {"ARRAY_REVERSE", "", [](const Node& n) { return on_elements(n, "reverse(@0)"); }},
    {"ARRAY_JOIN ARRAY_TO_STRING", "", joined},
    {"EXPLODE EXPLODE_OUTER POSEXPLODE POSEXPLODE_OUTER UNNEST", "", exploded, true},
    {"RANGE GENERATE_SERIES", "", series},
});

Sql listed_cell(const Node& node) {
  std::vector<Sql> cells{literal({}, node.type)};
  for (const Value& cell : node.meaning().parameters)
    cells.insert(cells.end() - 1, literal(cell, node.type));
  return formatted("get(array({}), CAST({} AS INT))", join(cells, ", "), node[1]);
}

constexpr auto operators = std::to_array<Formula>({
    {"collected-value", "",
     [](const Node& n) {
       const Sql digits = member_digits(n.arguments[0]);
       return n.meaning().parameters[0] == Value(true) ? digits : n.unless_null(digits);
     }},
    {"collected-values", "", [](const Node& n) { return ended(n[0]); }},
    {"only-element", "", [](const Node& n) { return field_of(n.arguments[0], 0); }},
    {"generated-rows", "nvl(array_size(@0), 0)"},
    {"generated-cell", "",
     [](const Node& n) {
       return formatted("get({}, CAST({} AS INT)).c{}", n[0], n[1],
                        n.meaning().parameters[0].integer());
     }},
    {"listed-cell", "", listed_cell},
});

}  // namespace

Formulas array_formulas() { return functions; }
Formulas member_formulas() { return operators; }

}  // namespace kontor::engine::spark
