#include "bind/coercion.h"

#include <algorithm>
#include <array>

#include "bind/standard/typing.h"
#include "plan/meaning.h"
#include "types/arithmetic.h"
#include "types/casts.h"

namespace kontor::bind {
namespace {

using plan::Expr;

int precedence(TypeId id) {
  using enum TypeId;
  static constexpr std::array ascending{
      binary,    varbinary,      character, varchar,  nchar,  nvarchar,      uuid,
      bit,       tinyint,        smallint,  integer,  bigint, smallmoney,    money,
      decimal,   real,           float64,   time,     date,   smalldatetime, datetime,
      datetime2, datetimeoffset, xml,       geography};
  return static_cast<int>(std::ranges::find(ascending, id) - ascending.begin());
}

// The length of the longest text that a value converts to.
std::int32_t text_length(const Type& type) {
  if (type.is_string()) return type.length;
  if (type.id == TypeId::decimal) return 41;
  if (type.is_float()) return 23;
  if (type.id == TypeId::bigint) return 24;
  if (type.is_integer() || type.id == TypeId::bit) return type.id == TypeId::integer ? 12 : 6;
  return 40;
}

Type common_decimal(std::span<const Expr> expressions) {
  int whole = 0;
  int scale = 0;
  for (const Expr& expression : expressions) {
    if (!expression->type.is_number() && expression->type.id != TypeId::bit) continue;
    const Type type = decimal_type_of(expression);
    whole = std::max(whole, type.precision - type.scale);
    scale = std::max<int>(scale, type.scale);
  }
  scale = std::min(scale, Type::max_precision - whole);
  return Type::decimal(whole + scale, scale);
}

Type common_text(Type type, std::span<const Expr> expressions) {
  bool unlimited = false;
  bool padded = true;
  for (const Expr& expression : expressions) {
    unlimited = unlimited || expression->type.length == Type::unlimited;
    padded = padded && expression->type.is_padded();
    type.length = std::max(type.length, expression->type.length);
  }
  if (type.is_text()) type.collation = common_collation(expressions);
  const Type sized = varying(type, unlimited ? Type::unlimited : type.length);
  return padded ? Type::sized(type.id, sized.length, type.collation) : sized;
}

Expr apply(const Context& context, const Expr& expression, const Type& type,
           Conversion conversion) {
  if (is_null_literal(expression)) return plan::constant({}, type);
  // A conversion that Kontor lacks is refused now, and not when the first row reaches it.
  if (expression->type != type && (expression->type.is_opaque() || type.is_opaque())) {
    converter(expression->type, type);
  }
  if (expression->type.is_text() && type.is_temporal()) {
    conversion.date_order = context.settings.date_order;
  }
  return plan::converted(expression, type, conversion);
}

void require_implicit(const Expr& expression, const Type& type) {
  if (is_null_literal(expression)) return;
  const std::string_view from = name_of(expression->type.id);
  switch (convertibility(expression->type.id, type.id)) {
    case Convertibility::implicit: return;
    case Convertibility::explicit_only:
      throw Error(257,
                  "Implicit conversion from data type {} to {} is not allowed. Use the CONVERT "
                  "function to run this query.",
                  from, name_of(type.id));
    case Convertibility::never:
      throw Error(206, "Operand type clash: {} is incompatible with {}", from, name_of(type.id));
  }
}

}  // namespace

bool is_null_literal(const Expr& expression) {
  const auto* constant = expression->get<plan::Constant>();
  return constant != nullptr && constant->literal && constant->value.is_null();
}

Expr as_seen(const Context& context, const Expr& expression) {
  const Type& from = expression->type;
  const Type to = seen_by(context.language(), from);
  if (from == to) return expression;
  const bool is_plain = !from.is_temporal() && from.id != TypeId::uuid && from.id <= TypeId::byte;
  // T-SQL has no time zone of the session, and sees an instant in UTC.
  const ValueRules rules = context.is_tsql() ? ValueRules() : context.settings.rules;
  const Expr seen =
      is_plain || keeps_representation(from, to)
          ? plan::converted(expression, to)
          : plan::meant_call({"SEEN", Caster(from, to, rules).kernel()},
                             {"cast", {static_cast<int>(CastUse::cast)}, rules}, to, {expression});
  return plan::with_firmness(seen, expression->firmness);
}

Expr coerce(const Context& context, const Expr& expression, const Type& type) {
  if (!context.is_tsql()) return standard::coerce(context, expression, type);
  require_implicit(expression, type);
  return apply(context, expression, type, {});
}

Expr cast(const Context& context, const Expr& expression, const Type& type, Conversion conversion) {
  if (!context.is_tsql()) return standard::cast(context, expression, type);
  if (!is_null_literal(expression) &&
      convertibility(expression->type.id, type.id) == Convertibility::never) {
    throw Error(529, "Explicit conversion from data type {} to {} is not allowed.",
                name_of(expression->type.id), name_of(type.id));
  }
  // The result of a cast is nullable, and is no literal any more.
  plan::Expression result = *apply(context, expression, type, std::move(conversion));
  result.nullable = true;
  if (auto* constant = std::get_if<plan::Constant>(&result.node)) constant->literal = false;
  return std::make_shared<const plan::Expression>(std::move(result));
}

Expr cast_in_style(const Context& context, const Expr& expression, const Type& type,
                   const Expr& style, bool null_on_error) {
  // For its check of the types.
  Expr plain = cast(context, expression, type);
  if (is_null_literal(expression)) return plain;
  const Kernel kernel = [from = expression->type, type, null_on_error,
                         order = context.settings.date_order](std::span<const Vector> inputs,
                                                              const Vector& result,
                                                              std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (inputs[0].is_null(row) || inputs[1].is_null(row)) {
        result.set_null(row);
        continue;
      }
      const Conversion conversion{static_cast<int>(inputs[1].integer(row)), order, null_on_error};
      result.set_value(row, convert(inputs[0].value(row), from, type, conversion));
    }
  };
  return plan::meant_call({null_on_error ? "TRY_CONVERT" : "CONVERT", kernel},
                          {"CONVERT with a style that is no constant"}, type, {expression, style});
}

Expr coerce_for_column(const Context& context, const Expr& expression, std::string_view table,
                       const catalog::Column& column) {
  if (!context.is_tsql()) return standard::coerce_for_column(context, expression, table, column);
  if (column.type.id > TypeId::byte && expression->type != column.type) {
    const Expr seen = coerce(context, expression, seen_by(Language::tsql, column.type));
    return plan::meant_call({"STORED", Caster(seen->type, column.type, {}).kernel()},
                            {"cast", {static_cast<int>(CastUse::cast)}}, column.type, {seen});
  }
  require_implicit(expression, column.type);
  Conversion conversion;
  if (column.type.is_string()) {
    conversion.stored_in = formatted("table '{}', column '{}'", table, column.name);
  }
  return apply(context, expression, column.type, conversion);
}

Type common_type(std::span<const Expr> expressions) {
  std::vector<Expr> typed(expressions.begin(), expressions.end());
  std::erase_if(typed, is_null_literal);
  if (typed.empty()) return int_type;
  Type type =
      std::ranges::max(typed, {}, [](const Expr& e) { return precedence(e->type.id); })->type;
  if (type.id == TypeId::decimal) return common_decimal(typed);
  if (type.is_string()) return common_text(type, typed);
  if (type.id == TypeId::time || type.id >= TypeId::datetime2) {
    for (const Expr& expression : typed) {
      if (!expression->type.is_temporal() || !type.is_temporal()) continue;
      const bool thirds = expression->type.id == TypeId::datetime;
      type.scale = std::max<std::uint8_t>(type.scale, thirds ? 3 : expression->type.scale);
    }
  }
  return type;
}

std::vector<Expr> unified(const Context& context, std::span<const Expr> expressions) {
  const Type type =
      context.is_tsql() ? common_type(expressions) : standard::common_type(context, expressions);
  std::vector<Expr> results;
  results.reserve(expressions.size());
  for (const Expr& expression : expressions) results.push_back(coerce(context, expression, type));
  return results;
}

Collation common_collation(std::span<const Expr> expressions) {
  const plan::Expression* firmest = nullptr;
  for (const Expr& expression : expressions) {
    // Where a column of another dialect meets one of T-SQL's own, that decides.
    const auto rank = [](const plan::Expression& e) {
      return std::pair(e.firmness, !e.type.collation.is_exact());
    };
    if (expression->type.is_text() && (firmest == nullptr || rank(*expression) > rank(*firmest))) {
      firmest = expression.get();
    }
  }
  if (firmest == nullptr) return {};
  for (const Expr& expression : expressions) {
    if (expression->type.is_text() && expression->firmness == firmest->firmness &&
        firmest->firmness != plan::Firmness::by_default && !expression->type.collation.is_exact() &&
        expression->type.collation != firmest->type.collation) {
      throw Error(
          468,
          "Cannot resolve the collation conflict between \"{}\" and \"{}\". Choose one with "
          "COLLATE.",
          firmest->type.collation.name(), expression->type.collation.name());
    }
  }
  return firmest->type.collation;
}

Type decimal_type_of(const Expr& expression) {
  const auto* constant = expression->get<plan::Constant>();
  if (constant != nullptr && constant->literal && expression->type.is_integer() &&
      !constant->value.is_null()) {
    const Int128 magnitude = std::max(constant->value.exact(), -constant->value.exact());
    int digits = 1;
    while (magnitude >= power_of_ten(digits)) ++digits;
    return Type::decimal(digits, 0);
  }
  switch (expression->type.id) {
    case TypeId::bit: return Type::decimal(1, 0);
    case TypeId::byte:
    case TypeId::tinyint: return Type::decimal(3, 0);
    case TypeId::smallint: return Type::decimal(5, 0);
    case TypeId::integer: return Type::decimal(10, 0);
    case TypeId::bigint: return Type::decimal(19, 0);
    case TypeId::smallmoney: return Type::decimal(10, 4);
    case TypeId::money: return Type::decimal(19, 4);
    default: return expression->type;
  }
}

Type varying(const Type& type, std::int64_t length) {
  const TypeId id = type.is_binary()    ? TypeId::varbinary
                    : type.is_unicode() ? TypeId::nvarchar
                                        : TypeId::varchar;
  if (length != Type::unlimited) {
    length = std::clamp<std::int64_t>(length, 1, type.is_unicode() ? 4000 : 8000);
  }
  return Type::sized(id, static_cast<std::int32_t>(length), type.collation);
}

Expr as_text(const Context& context, const Expr& expression) {
  if (expression->type.is_text()) return expression;
  return coerce(context, expression,
                Type::sized(TypeId::varchar, text_length(expression->type), context.collation()));
}

}  // namespace kontor::bind
