#include "bind/standard/generators.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/expressions.h"
#include "bind/operators.h"
#include "bind/packed_rows.h"
#include "bind/postgres/references.h"
#include "plan/meaning.h"
#include "types/json_text.h"
#include "types/json_values.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;

struct Rows {
  std::vector<Member> columns;
  std::vector<Expr> inputs;
  // It is called for NULLs too.
  std::function<std::vector<Row>(const Row&)> produce;
};

// Each element is a row, and so is each entry of a map.
Rows elements(const Expr& collection, std::vector<std::string> names) {
  Rows rows{.inputs = {collection}};
  for (std::string& name : names)
    rows.columns.push_back({std::move(name), collection->type.at(rows.columns.size())});
  rows.produce = [type = collection->type, width = std::ssize(names)](const Row& input) {
    const Row members = input[0].is_null() ? Row() : members_of(input[0], type);
    std::vector<Row> result;
    for (auto next = members.begin(); next != members.end(); next += width)
      result.emplace_back(next, next + width);
    return result;
  };
  return rows;
}

Rows numbered(Rows rows, Member column, int first, bool leading) {
  rows.columns.insert(leading ? rows.columns.begin() : rows.columns.end(), std::move(column));
  rows.produce = [produce = rows.produce, first, leading](const Row& input) {
    std::vector<Row> result = produce(input);
    int number = first;
    for (Row& row : result) row.insert(leading ? row.begin() : row.end(), number++);
    return result;
  };
  return rows;
}

Rows explode(const Call& call) {
  const Rows rows = call.type(0).id == TypeId::map
                        ? elements(call[0], {"key", "value"})
                        : elements(call.nested(0, TypeId::array), {"col"});
  return call.name.starts_with("POS") ? numbered(rows, {"pos", int_type}, 0, true) : rows;
}

Rows inline_records(const Call& call) {
  Rows rows = elements(call.nested(0, TypeId::array), {""});
  const Type record = rows.columns[0].type;
  if (record.id != TypeId::record) throw call.mismatch();
  rows.columns = *record.members;
  rows.produce = [produce = rows.produce, record](const Row& input) {
    std::vector<Row> result = produce(input);
    for (Row& row : result)
      row = row[0].is_null() ? Row(record.members->size()) : members_of(row[0], record);
    return result;
  };
  return rows;
}

Rows stack(const Call& call) {
  const Value* given = call.type(0).is_integer() ? call[0]->constant() : nullptr;
  if (given == nullptr || given->is_null() || given->integer() < 1)
    throw bad_argument("The first argument of stack must be a constant above 0.");
  check_element_count(given->exact());
  const auto count = static_cast<std::size_t>(given->integer());
  Rows rows{.inputs = {call.arguments.begin() + 1, call.arguments.end()}};
  const std::size_t width = (rows.inputs.size() + count - 1) / count;
  for (std::size_t column = 0; column < width; ++column) {
    std::vector<Expr> values;
    for (std::size_t i = column; i < rows.inputs.size(); i += width)
      values.push_back(rows.inputs[i]);
    rows.columns.push_back(
        {formatted("col{}", column), standard::common_type(call.context, values)});
    for (std::size_t i = column; i < rows.inputs.size(); i += width)
      rows.inputs[i] = call.as(i + 1, rows.columns.back().type);
  }
  rows.produce = [count, width](const Row& input) {
    std::vector<Row> result(count, Row(width));
    for (std::size_t i = 0; i < input.size(); ++i) result[i / width][i % width] = input[i];
    return result;
  };
  return rows;
}

Rows json_tuple(const Call& call) {
  Rows rows;
  for (std::size_t i = 0; i < call.size(); ++i) rows.inputs.push_back(call.as(i, string_type));
  for (std::size_t i = 1; i < call.size(); ++i)
    rows.columns.push_back({formatted("c{}", i - 1), string_type});
  rows.produce = [](const Row& input) {
    Row row(input.size() - 1);
    const std::string json = input[0].is_null() ? "" : compact_json(input[0].text()).value_or("");
    for (const JsonMember& member :
         json.starts_with('{') ? json_members(json) : std::vector<JsonMember>()) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (member.value != "null" && input[i + 1] == Value(json_scalar_text(member.key)))
          row[i] = json_scalar_text(member.value);
      }
    }
    return std::vector<Row>{row};
  };
  return rows;
}

Rows json_parts(const Call& call) {
  const bool is_binary = call.name.starts_with("JSONB");
  const Type json = Type::scaled(TypeId::json, is_binary ? 1 : 0);
  const bool of_array = call.name.find("ARRAY") != std::string::npos;
  const bool keys_only = call.name.ends_with("KEYS");
  const bool as_text = call.name.ends_with("TEXT");
  Rows rows{.inputs = {call.as(0, json)}};
  if (!of_array) rows.columns.push_back({keys_only ? "" : "key", string_type});
  if (!keys_only) rows.columns.push_back({"value", as_text ? string_type : json});
  rows.produce = [=, name = ascii_lower(call.name)](const Row& input) {
    std::vector<Row> result;
    if (input[0].is_null()) return result;
    const Text document = trim(input[0].text(), " \t\r\n");
    if (!document.starts_with(of_array ? '[' : '{'))
      throw bad_argument("{} takes {}.", name, of_array ? "an array" : "an object");
    for (const JsonMember& member : json_members(document)) {
      Row& row = result.emplace_back();
      if (!of_array) row.emplace_back(json_scalar_text(member.key));
      if (!keys_only)
        row.push_back(!as_text                 ? Value(member.value)
                      : member.value == "null" ? Value()
                                               : Value(json_scalar_text(member.value)));
    }
    return result;
  };
  return rows;
}

Rows series(const Call& call) {
  std::vector<Expr> arguments = call.arguments;
  if (arguments.size() == 2) arguments.push_back(plan::constant(1, int_type));
  if (is_moment(call.type(0)) || is_moment(call.type(1))) {
    const Type type = standard::common_type(call.context, std::span(arguments).first(2));
    const Type moment = type == timestamp_type ? type : instant_type;
    arguments = {call.as(0, moment), call.as(1, moment),
                 standard::coerce(call.context, arguments[2], interval_type)};
  }
  return elements(call_function(call.binder, "SERIES", std::move(arguments)), {""});
}

Rows subscripts(const Call& call) {
  const Expr& array = call.nested(0, TypeId::array);
  const auto bound = [&](const char* name) {
    return call_function(call.binder, name, {array, call[1]});
  };
  return elements(
      call_function(call.binder, "SERIES",
                    {bound("ARRAY_LOWER"), bound("ARRAY_UPPER"), plan::constant(1, int_type)}),
      {""});
}

// Each element is name=value.
Rows options(const Call& call) {
  const Type texts = Type::array_of(string_type);
  return {
      {{"option_name", string_type}, {"option_value", string_type}},
      {call.as(0, texts)},
      [texts](const Row& input) {
        std::vector<Row> result;
        for (const Value& option : input[0].is_null() ? Row() : members_of(input[0], texts)) {
          if (option.is_null()) throw bad_argument("An option cannot be NULL.");
          const std::size_t mark = option.text().find('=');
          result.push_back({option.text().substr(0, mark),
                            mark == std::string::npos ? Value() : option.text().substr(mark + 1)});
        }
        return result;
      }};
}

Rows keywords(const Call& call) {
  return elements(call_function(call.binder, "STRING_TO_ARRAY",
                                {plan::constant(trim(postgres::reserved_words()), string_type),
                                 plan::constant(" ", string_type)}),
                  {"word"});
}

// No table is a partition of another.
Rows partition_ancestors(const Call& call) {
  const Expr table = postgres::as_reference(call.context, call[0], postgres::Referent::relation);
  return {{{"relid", table->type}}, {table}, [](const Row&) { return std::vector<Row>(); }};
}

// In PostgreSQL's select list, the columns are the fields of one value.
Rows as_records(Rows rows) {
  const Type record = Type::nested(TypeId::record, rows.columns);
  rows.columns = {{"", record}};
  rows.produce = [produce = rows.produce, record](const Row& input) {
    std::vector<Row> result = produce(input);
    for (Row& row : result) row = {packed(row, record)};
    return result;
  };
  return rows;
}

using Table = Definition<Rows (*)(const Call&)>;
using enum In;

constexpr auto generators = std::to_array<Table>({
    {spark, "EXPLODE EXPLODE_OUTER POSEXPLODE POSEXPLODE_OUTER", 1, 1, explode,
     "posexplode(array('a', 'b'))"},
    {spark, "INLINE INLINE_OUTER", 1, 1, inline_records,
     "inline(array(struct(1, 'a'), struct(2, 'b')))"},
    {spark, "STACK", 2, many, stack, "stack(2, 1, 'a', 2, 'b')"},
    {spark, "JSON_TUPLE", 2, many, json_tuple, "json_tuple('{\"a\":1,\"b\":[2]}', 'b', 'a')"},
    {spark, "RANGE", 1, 4,
     [](const Call&) -> Rows { throw Error(errors::syntax, "range belongs in FROM."); },
     "* FROM range(1, 7, 2)"},
    {postgres, "UNNEST", 1, 1,
     [](const Call& c) { return elements(c.nested(0, TypeId::array), {""}); },
     "unnest(ARRAY[1, 2])"},
    {postgres, "GENERATE_SERIES", 2, 3, series, "* FROM generate_series(1, 5, 2)"},
    {postgres, "GENERATE_SUBSCRIPTS", 2, 2, subscripts, "generate_subscripts(ARRAY['a', 'b'], 1)"},
    {postgres, "_PG_EXPANDARRAY", 1, 1,
     [](const Call& c) {
       return numbered(elements(c.nested(0, TypeId::array), {"x"}), {"n", int_type}, 1, false);
     },
     "information_schema._pg_expandarray(ARRAY['a', 'b'])"},
    {postgres, "PG_GET_KEYWORDS", 0, 0, keywords,
     "word FROM pg_get_keywords() WHERE word LIKE 'lim%'"},
    {postgres, "PG_OPTIONS_TO_TABLE", 1, 1, options, "* FROM pg_options_to_table('{a=1}')"},
    {postgres, "PG_PARTITION_ANCESTORS", 1, 1, partition_ancestors,
     "count(*) FROM pg_partition_ancestors('t')"},
    {postgres, "REGEXP_SPLIT_TO_TABLE", 2, 2,
     [](const Call& c) {
       return elements(call_function(c.binder, "REGEXP_SPLIT_TO_ARRAY", c.arguments), {""});
     },
     "regexp_split_to_table('a, b', ',\\s*')"},
    {postgres,
     "JSON_ARRAY_ELEMENTS JSONB_ARRAY_ELEMENTS JSON_ARRAY_ELEMENTS_TEXT JSONB_ARRAY_ELEMENTS_TEXT",
     1, 1, json_parts, "jsonb_array_elements_text('[1, \"a\"]')"},
    {postgres,
     "JSON_EACH JSONB_EACH JSON_EACH_TEXT JSONB_EACH_TEXT JSON_OBJECT_KEYS JSONB_OBJECT_KEYS", 1, 1,
     json_parts, "* FROM jsonb_each_text('{\"a\": 1}')"},
});

const Table* find_generator(const Context& context, std::string_view name) {
  return find_in(std::span<const Table>(generators), context.language(), name);
}

Generator generator_of(const Call& call, const Rows& rows, const std::string& default_name) {
  Generator generator;
  std::vector<Type> types;
  for (const Member& column : rows.columns)
    generator.fields.push_back({column.name.empty() ? default_name : column.name,
                                call.binder.column(types.emplace_back(column.type))});
  generator.source = call.values(
      bytes_type, rows.inputs,
      [produce = rows.produce, types, outer = call.name.ends_with("_OUTER")](const Row& input) {
        std::vector<Row> result = produce(input);
        if (result.empty() && outer) result.emplace_back(types.size());
        return packed_rows(result, types);
      },
      false);
  return generator;
}

// The rows of a constant are packed already, in a form that only the kernels read.
plan::Meaning count_meaning(const Expr& source) {
  if (source->constant() == nullptr) return {"generated-rows"};
  return {.restated = [source](std::span<const Expr>) {
    return plan::constant(packed_row_count(source->constant()->text()), bigint_type);
  }};
}

plan::Meaning cell_meaning(const Expr& source, const Kernel& read, std::size_t place,
                           const Type& type) {
  if (source->constant() == nullptr) return {"generated-cell", {place}};
  return {.restated = [=](std::span<const Expr> given) {
    plan::Meaning listed{"listed-cell"};
    for (std::size_t row = 0; row < packed_row_count(source->constant()->text()); ++row) {
      listed.parameters.push_back(
          evaluate(read, Row{*source->constant(), row}, std::array{bytes_type, bigint_type}, type));
    }
    return plan::meant_call({"LISTED CELL", read}, std::move(listed), type,
                            {given.begin(), given.end()});
  }};
}

// In blocks, since an engine holds all the copies of one repeated row at once.
Bound counted(const Call& call, const std::string& name) {
  constexpr std::int64_t block = 1 << 16;
  const bool is_range = call.name == "RANGE";
  const bool from_zero = call.size() == 1;
  const Expr start = from_zero ? plan::constant(0, bigint_type) : call.as(0, bigint_type);
  const Expr step = call.size() > 2 ? call.as(2, bigint_type) : plan::constant(1, bigint_type);
  const Expr count = call.apply(
      bigint_type, {start, call.as(from_zero ? 0 : 1, bigint_type), step},
      rowwise([is_range](Int128 first, Int128 end, Int128 by) {
        if (by == 0) throw bad_argument("The step of a series cannot be 0.");
        const Int128 span = (by < 0 ? first - end : end - first) - (is_range ? 1 : 0);
        const Int128 values = span < 0 ? 0 : span / (by < 0 ? -by : by) + 1;
        return values <= Int128{block} * max_elements
                   ? values
                   : throw Error(errors::limit_exceeded, "The series has more than {} values.",
                                 block * max_elements);
      }));
  const plan::Column outer = call.binder.column(bigint_type, false);
  const plan::Column inner = call.binder.column(bigint_type, false);
  const Expr blocks = call.apply(
      bigint_type, {count}, rowwise([](std::int64_t all) { return (all + block - 1) / block; }));
  const Expr in_block = call.apply(bigint_type, {count, plan::reference(outer)},
                                   rowwise([](std::int64_t all, std::int64_t number) {
                                     return std::min(all - number * block, +block);
                                   }));
  const Type type = is_range ? bigint_type : standard::common_type(call.context, call.arguments);
  const plan::Computed value = call.binder.computed(
      call.apply(type, {start, step, plan::reference(outer), plan::reference(inner)},
                 rowwise([](Int128 first, Int128 by, std::int64_t number, std::int64_t index) {
                   return first + by * (number * block + index);
                 })));
  return {plan::computed(
              plan::relation(plan::Repeat{
                  plan::relation(plan::Repeat{plan::one_row(), blocks, outer}), in_block, inner}),
              {value}),
          {{is_range ? "id" : name, value.column}}};
}

}  // namespace

bool is_generator(const Context& context, std::string_view name) {
  return find_generator(context, name) != nullptr;
}

Generator bind_generator(const Call& call) {
  const Table& definition = *find_generator(call.context, call.name);
  require_arguments(ascii_lower(call.name), call.size(), definition.fewest_arguments,
                    definition.most_arguments);
  const Rows rows = definition.bind(call);
  return generator_of(call, call.is_spark() || rows.columns.size() == 1 ? rows : as_records(rows),
                      ascii_lower(call.name));
}

plan::Rel generated(Binder& binder, const plan::Rel& rows, std::span<const Generator> all) {
  const plan::Column index = binder.column(bigint_type, false);
  std::vector<plan::Computed> sources;
  std::vector<plan::Computed> cells;
  std::vector<Expr> counts;
  for (const Generator& generator : all) {
    const Expr source =
        plan::reference(sources.emplace_back(binder.computed(generator.source)).column);
    std::size_t place = 0;
    for (const Field& field : generator.fields) {
      const Kernel read = rowwise([width = generator.fields.size(), place,
                                   type = field.column.type](Text packed, std::size_t row) {
        return row < packed_row_count(packed) ? packed_cell(packed, row * width + place, type)
                                              : Value();
      });
      cells.push_back(
          {field.column,
           plan::meant_call({formatted("PACKED CELL {}", place), read},
                            cell_meaning(generator.source, read, place, field.column.type),
                            field.column.type, {source, plan::reference(index)})});
      ++place;
    }
    counts.push_back(plan::meant_call(
        {"PACKED ROWS", rowwise([](Text packed) { return packed_row_count(packed); })},
        count_meaning(generator.source), bigint_type, {source}));
  }
  const Expr count = counts.size() == 1 ? counts[0] : call_function(binder, "GREATEST", counts);
  return plan::computed(
      plan::relation(plan::Repeat{plan::computed(rows, std::move(sources)), count, index}),
      std::move(cells));
}

Bound bind_generator_table(Binder& binder, const Scope& outer, const syntax::FunctionTable& table,
                           const syntax::Identifier& alias) {
  const std::string name = ascii_lower(table.name.last());
  const Table* definition = find_generator(binder.context(), ascii_upper(name));
  if (definition == nullptr) throw unsupported("the table function " + name);
  const Call call(binder, ascii_upper(name),
                  bind_expressions(binder, outer.nested({}), table.arguments));
  require_arguments(name, call.size(), definition->fewest_arguments, definition->most_arguments);
  const std::string& own_name = alias.text.empty() ? name : alias.text;
  const bool counts = call.name == "GENERATE_SERIES" && !table.with_ordinality &&
                      std::ranges::all_of(call.arguments, [](const Expr& value) {
                        return value->type.is_integer();
                      });
  Bound result;
  if (counts || call.name == "RANGE") {
    result = counted(call, own_name);
  } else {
    const Rows rows = definition->bind(call);
    const Generator generator = generator_of(
        call, table.with_ordinality ? numbered(rows, {"ordinality", bigint_type}, 1, false) : rows,
        own_name);
    result = {generated(binder, plan::one_row(), {&generator, 1}), generator.fields};
  }
  for (Field& field : result.fields) field.qualifier = {name};
  return result;
}

void list_generators(std::vector<Listed>& list) {
  for (const Table& generator : generators)
    list.push_back({"Functions that give rows", generator.in, generator.names,
                    formatted("SELECT {}", generator.example)});
}

}  // namespace kontor::bind::standard
