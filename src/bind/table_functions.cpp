#include "bind/table_functions.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/documents_text.h"
#include "bind/expressions.h"
#include "bind/extended_properties.h"
#include "bind/functions/text_arguments.h"
#include "bind/names.h"
#include "bind/operators.h"
#include "bind/select.h"
#include "bind/type_names.h"
#include "bind/xml_methods.h"
#include "plan/meaning.h"
#include "types/arithmetic.h"
#include "types/json_text.h"
#include "types/text_search.h"

namespace kontor::bind {
namespace {

using plan::Expr;
using plan::Op;
using plan::Rel;
using MaybeText = std::optional<std::string>;
using Pieces = std::vector<std::string_view>;

constexpr Type packed_type = Type::sized(TypeId::varbinary, Type::unlimited);

// Pieces of text as one value: the offset of each and of the end, then the pieces.
std::string packed(const Pieces& pieces) {
  std::vector<std::uint32_t> offsets;
  std::size_t end = (pieces.size() + 1) * sizeof(std::uint32_t);
  for (const std::string_view piece : pieces) {
    offsets.push_back(static_cast<std::uint32_t>(std::exchange(end, end + piece.size())));
  }
  check_text_size(end);
  offsets.push_back(static_cast<std::uint32_t>(end));
  std::string pack(reinterpret_cast<const char*>(offsets.data()), offsets.front());
  for (const std::string_view piece : pieces) pack += piece;
  return pack;
}

std::size_t offset_in(std::string_view pack, std::size_t index) {
  std::uint32_t offset = 0;
  std::memcpy(&offset, &pack[index * sizeof offset], sizeof offset);
  return offset;
}

std::size_t piece_count(std::string_view pack) {
  return offset_in(pack, 0) / sizeof(std::uint32_t) - 1;
}

std::string_view piece_of(std::string_view pack, std::size_t index) {
  const std::size_t start = offset_in(pack, index);
  return pack.substr(start, offset_in(pack, index + 1) - start);
}

// The rows of one call, as they are built up.
struct Rows {
  Binder& binder;
  Rel relation = plan::one_row();

  Expr add(const Expr& value) {
    if (value->constant() != nullptr) return value;
    const plan::Computed column = binder.computed(value);
    relation = plan::computed(relation, {column});
    return plan::reference(column.column);
  }

  // Returns the number of the copy.
  Expr repeat(const Expr& count) {
    const plan::Column index = binder.column(bigint_type, false);
    relation = plan::relation(plan::Repeat{relation, count, index});
    return plan::reference(index);
  }

  // Makes a row of each `width` pieces. Returns those pieces, and then the row's number from 0.
  std::vector<Expr> unpack(const Expr& pieces, std::size_t width, const Type& type) {
    if (pieces->constant() != nullptr) return list(*pieces->constant(), width, type);
    const Expr pack = add(pieces);
    const Expr index = repeat(plan::meant_call(
        {formatted("rows of {}", width),
         rowwise([width](std::string_view all) { return piece_count(all) / width; })},
        {"piece-count"}, bigint_type, {pack}));
    std::vector<Expr> fields;
    for (std::size_t i = 0; i < width; ++i) {
      const Kernel pick = rowwise([width, i](std::string_view all, std::size_t row) {
        return piece_of(all, row * width + i);
      });
      fields.push_back(add(plan::declared_not_null(plan::meant_call(
          {formatted("piece {} of {}", i, width), pick}, {"piece"}, type, {pack, index}))));
    }
    fields.push_back(index);
    return fields;
  }

  std::vector<Expr> list(const Value& pack, std::size_t width, const Type& type) {
    plan::Values values;
    for (std::size_t i = 0; i <= width; ++i) {
      values.columns.push_back(binder.column(i < width ? type : bigint_type, false));
    }
    const std::size_t count = pack.is_null() ? 0 : piece_count(pack.text()) / width;
    for (std::size_t row = 0; row < count; ++row) {
      std::vector<Expr>& cells = values.rows.emplace_back();
      for (std::size_t i = 0; i < width; ++i) {
        cells.push_back(plan::constant(piece_of(pack.text(), row * width + i), type));
      }
      cells.push_back(plan::constant(row, bigint_type));
    }
    std::vector<Expr> fields(width + 1);
    std::ranges::transform(values.columns, fields.begin(), plan::reference);
    relation = plan::relation(std::move(values));
    return fields;
  }

  Bound result(const Items& items) const { return result_of(binder, relation, items); }
};

Error invalid_value(const Call& call, std::int64_t value) {
  return {4199, "Argument value {} is invalid for argument 3 of {} function.", value,
          ascii_lower(call.name)};
}

void require_text(const Call& call, std::size_t index) {
  if (!call.type(index).is_text() && !is_null_literal(call[index])) {
    throw call.invalid_argument(index);
  }
}

bool wants_ordinal(const Call& call) {
  if (call.size() < 3) return false;
  if (!call.type(2).is_integer() && call.type(2) != bit_type) throw call.invalid_argument(2);
  const Value* flag = call[2]->constant();
  if (flag == nullptr) {
    throw Error(8748, "The enable_ordinal argument for string_split only supports constants.");
  }
  const std::int64_t value = flag->is_null() ? 0 : flag->integer();
  if (value != 0 && value != 1) throw invalid_value(call, value);
  return value == 1;
}

Bound split_text(Rows& rows, const Call& call, const syntax::FunctionTable& /*table*/) {
  require_text(call, 0);
  require_text(call, 1);
  const Texts texts = text_arguments(call, 2);
  const Kernel split = rowwise([rules = TextRules(texts.type)](
                                   std::string_view text, std::optional<std::string_view> mark) {
    if (!mark || utf16_length(*mark) != 1) {
      throw Error(214, "Procedure expects parameter 'separator' of type 'nchar(1)/nvarchar(1)'.");
    }
    Pieces pieces;
    std::size_t done = 0;
    for (const TextRange& range : find_text(text, *mark, rules)) {
      pieces.push_back(text.substr(done, range.begin - done));
      done = range.end;
    }
    pieces.push_back(text.substr(done));
    return packed(pieces);
  });
  const std::vector<Expr> fields =
      rows.unpack(searching(call.apply(packed_type, texts.values, split), texts.type), 1,
                  varying(texts.type, texts.values[0]->type.length));
  if (!wants_ordinal(call)) return rows.result({{"value"}, {fields[0]}});
  const Expr ordinal =
      plan::operation(Op::add, bigint_type, {fields[1], plan::constant(1, bigint_type)});
  return rows.result({{"value", "ordinal"}, {fields[0], plan::declared_not_null(ordinal)}});
}

// An empty array where a lax path leads to no object or array.
std::string_view opened(std::string_view document, std::string_view spelled) {
  const JsonPath path = parse_json_path(spelled);
  const auto found = find_json(document, path);
  if (found && is_json_container(*found)) return *found;
  if (!path.strict) return "[]";
  throw Error(13611,
              "Value referenced by JSON path is not an array or object and cannot be opened with "
              "OPENJSON.");
}

int json_kind(std::string_view value) {
  switch (value.front()) {
    case 'n': return 0;
    case '"': return 1;
    case 't':
    case 'f': return 3;
    case '[': return 4;
    case '{': return 5;
    default: return 2;
  }
}

Bound json_members_table(Rows& rows, const Call& call, std::vector<Expr> inputs, const Type& text) {
  const Kernel open = rowwise([](std::string_view document, std::string_view path) {
    Pieces pieces;
    for (const JsonMember& member : json_members(opened(document, path))) {
      pieces.insert(pieces.end(), {member.key, member.value});
    }
    return packed(pieces);
  });
  const std::vector<Expr> fields =
      rows.unpack(call.apply(packed_type, std::move(inputs), open), 2, text);
  const Type key_type =
      Type::sized(TypeId::nvarchar, 4000, resolve_collation(call.context, {"Latin1_General_BIN2"}));
  const Kernel key = rowwise([key_type](std::string_view quoted, std::int64_t index) {
    return quoted.empty() ? std::to_string(index)
                          : std::string(fitted(json_scalar_text(quoted), key_type));
  });
  const Kernel value = rowwise([](std::string_view written) {
    return written == "null" ? MaybeText() : json_scalar_text(written);
  });
  const Kernel kind = rowwise([](std::string_view written) { return json_kind(written); });
  return rows.result({{"key", "value", "type"},
                      {plan::declared_not_null(
                           plan::kernel_call({"JSON key", key}, key_type, {fields[0], fields[2]})),
                       plan::kernel_call({"JSON member", value}, text, {fields[1]}),
                       plan::declared_not_null(
                           plan::kernel_call({"JSON kind", kind}, tinyint_type, {fields[1]}))}});
}

MaybeText json_cell(std::string_view element, const JsonPath& path, bool as_json) {
  // A scalar is no document, and has no more members than an empty one.
  const auto found =
      path.steps.empty() ? element : find_json(is_json_container(element) ? element : "[]", path);
  if (!found || *found == "null") return std::nullopt;
  if (is_json_container(*found) == as_json) return json_scalar_text(*found);
  if (!path.strict) return std::nullopt;
  throw as_json ? Error(13624, "Object or array cannot be found in the specified JSON path.")
                : Error(13623, "Scalar value cannot be found in the specified JSON path.");
}

Expr json_column(const Context& context, const Expr& element, const syntax::SchemaColumn& column) {
  if (column.ordinal) throw Error(errors::syntax, "A column of OPENJSON takes a path in quotes.");
  Type type = resolve_type(context, column.type).type;
  if (type.is_text()) {
    type.collation = column.collation.text.empty() ? element->type.collation
                                                   : resolve_collation(context, column.collation);
  }
  const std::string spelled =
      column.path.value_or(formatted("$.\"{}\"", json_escaped(column.name.text)));
  Kernel cell = rowwise([path = parse_json_path(spelled), as_json = column.as_json](
                            std::string_view text) { return json_cell(text, path, as_json); });
  if (column.as_json) {
    if (type.id == TypeId::nvarchar && type.length == Type::unlimited) {
      return json_text_call("at " + spelled, std::move(cell), type, {element});
    }
    throw Error(13618,
                "AS JSON option can be specified only for column of nvarchar(max) type in WITH "
                "clause.");
  }
  const Expr text = plan::kernel_call({"JSON at " + spelled, cell}, element->type, {element});
  return cast(context, type.is_binary() ? from_base64(text) : text, type);
}

Bound open_json(Rows& rows, const Call& call, const syntax::FunctionTable& table) {
  const Expr document = call.text(0);
  const Type text = Type::sized(TypeId::nvarchar, Type::unlimited, document->type.collation);
  std::vector<Expr> inputs{document, call.size() > 1 ? call.text(1) : plan::constant("$", text)};
  if (table.schema.empty()) return json_members_table(rows, call, std::move(inputs), text);
  const Kernel open = rowwise([](std::string_view whole, std::string_view path) {
    const std::string_view container = opened(whole, path);
    if (container.starts_with('{')) return packed({container});
    Pieces pieces;
    for (const JsonMember& member : json_members(container)) pieces.push_back(member.value);
    return packed(pieces);
  });
  const Expr element = rows.unpack(call.apply(packed_type, std::move(inputs), open), 1, text)[0];
  Items items;
  for (const syntax::SchemaColumn& column : table.schema) {
    items.names.push_back(column.name.text);
    items.values.push_back(
        located(column.name.position, [&] { return json_column(call.context, element, column); }));
  }
  return rows.result(items);
}

// Unsigned, since the distance between two decimals may not fit their own type.
using Distance = unsigned __int128;

std::int64_t series_length(Int128 start, Int128 stop, Int128 step) {
  constexpr std::int64_t longest = 10'000'000'000;
  if (start != stop && (start < stop) != (step > 0)) return 0;
  const Distance steps = (static_cast<Distance>(std::max(start, stop)) -
                          static_cast<Distance>(std::min(start, stop))) /
                         static_cast<Distance>(std::max(step, -step));
  if (steps < longest) return static_cast<std::int64_t>(steps) + 1;
  throw Error(errors::limit_exceeded, "GENERATE_SERIES gives at most {} rows.", longest);
}

Bound series(Rows& rows, const Call& call, const syntax::FunctionTable& /*table*/) {
  const Type type = common_type(call.arguments);
  const auto differs = [&](const Expr& e) { return e->type.id != type.id && !is_null_literal(e); };
  if ((!type.is_integer() && type.id != TypeId::decimal) ||
      std::ranges::any_of(call.arguments, differs)) {
    throw Error(5373,
                "All the input parameters should be of the same type. Supported types are "
                "tinyint, smallint, int, bigint, decimal and numeric.");
  }
  const Expr start = rows.add(call.as(0, type));
  const Expr stop = rows.add(call.as(1, type));
  const Type step_type = Type::decimal(Type::max_precision, type.scale);
  const Int128 one = power_of_ten(type.scale);
  const Expr step = rows.add(call.size() > 2 ? call.as(2, step_type)
                                             : choice(plan::condition(Op::greater, {start, stop}),
                                                      plan::constant(-one, step_type),
                                                      plan::constant(one, step_type)));
  const Kernel measure = rowwise([zero = invalid_value(call, 0)](Int128 a, Int128 b, Int128 by) {
    return by != 0 ? series_length(a, b, by) : throw Error(zero);
  });
  const Expr length = rows.add(call.apply(bigint_type, {start, stop, step}, measure));

  // In blocks, because an engine lists all the copies of a row before it passes on the first.
  constexpr std::int64_t size = 2048;
  const Expr block = rows.repeat(call.apply(
      bigint_type, {length}, rowwise([](std::int64_t all) { return (all + size - 1) / size; })));
  const Expr place = rows.repeat(
      call.apply(bigint_type, {length, block}, rowwise([](std::int64_t all, std::int64_t index) {
                   return std::min(all - index * size, std::int64_t{size});
                 })));
  const Kernel term = rowwise([](Int128 first, Int128 by, std::int64_t high, std::int64_t low) {
    return static_cast<Int128>(static_cast<Distance>(first) +
                               static_cast<Distance>(by) *
                                   static_cast<Distance>(high * size + low));
  });
  return rows.result(
      {{"value"}, {plan::declared_not_null(call.apply(type, {start, step, block, place}, term))}});
}

Bound xml_nodes(Rows& rows, const Scope& scope, const syntax::MethodCall& method) {
  const XmlCall call = bind_xml_call(rows.binder, scope, method);
  if (!call.path.gives_nodes()) throw Error(2374, "XQuery [nodes()]: A node is required.");
  const Kernel find =
      rowwise([path = call.path, type = call.object->type.id](std::string_view xml) {
        const std::vector<std::string> nodes = path.nodes(xml, type);
        return packed({nodes.begin(), nodes.end()});
      });
  const Expr pack = plan::kernel_call({formatted("XML nodes {}", rows.binder.next_number()), find},
                                      packed_type, {call.object});
  return rows.result({{""}, {rows.unpack(pack, 1, Type::of(TypeId::xml_node))[0]}});
}

struct Definition {
  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Bound (*bind)(Rows& rows, const Call& call, const syntax::FunctionTable& table);
  Example example;
};

constexpr auto definitions = std::to_array<Definition>({
    {"GENERATE_SERIES", 2, 3, series, {"SELECT value FROM GENERATE_SERIES(1, 7, 3)", "1, 4, 7"}},
    {"OPENJSON", 1, 2, open_json, {"SELECT value FROM OPENJSON('[3, 4]')", "3, 4"}},
    {"STRING_SPLIT", 2, 3, split_text, {"SELECT value FROM STRING_SPLIT('a;b', ';')", "a, b"}},
});

}  // namespace

std::optional<Bound> bind_built_in_table(Binder& binder, const Scope& outer,
                                         const syntax::FunctionTable& table) {
  Rows rows{binder};
  if (const auto method = as_xml_method(table.name, table.arguments);
      method && method->method.text == "nodes" &&
      find_object(binder.context(), table.name) == nullptr) {
    return xml_nodes(rows, outer.nested({}), *method);
  }
  const std::string name = ascii_upper(table.name.dotted());
  if (name == "FN_LISTEXTENDEDPROPERTY" || name == "SYS.FN_LISTEXTENDEDPROPERTY") {
    return list_extended_properties(binder, table.arguments);
  }
  const auto* definition = std::ranges::find(definitions, name, &Definition::name);
  if (definition == definitions.end()) return std::nullopt;
  if (table.arguments.size() < definition->fewest_arguments) {
    throw Error(313, "An insufficient number of arguments were supplied for the function {}.",
                name);
  }
  if (table.arguments.size() > definition->most_arguments) {
    throw Error(8144, "Procedure or function {} has too many arguments specified.", name);
  }
  if (!table.schema.empty() && definition->bind != open_json) {
    throw Error(errors::syntax, "{} takes no WITH clause.", name);
  }
  const Call call(binder.context(), name, "",
                  bind_expressions(binder, outer.nested({}), table.arguments));
  return definition->bind(rows, call, table);
}

std::vector<NamedExample> table_function_examples() {
  std::vector<NamedExample> examples;
  examples.reserve(definitions.size());
  for (const Definition& definition : definitions)
    examples.push_back({definition.name, definition.example});
  return examples;
}

}  // namespace kontor::bind
