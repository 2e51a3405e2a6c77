#include "bind/standard/typing.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/text.h"
#include "bind/coercion.h"
#include "bind/postgres/references.h"
#include "plan/meaning.h"
#include "types/interval.h"
#include "types/reading.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;

// Whether a value that a column is given needs no explicit cast.
bool is_assignable(const Type& from, const Type& to) {
  if (from.is_nested() && from.id == to.id) {
    return std::ranges::equal(*from.members, *to.members, [](const Member& a, const Member& b) {
      return is_assignable(a.type, b.type);
    });
  }
  return from == nothing_type || from.id == to.id || (to.is_text() && !from.is_nested()) ||
         (from.is_number() && to.is_number()) ||
         (is_moment(from) && (is_moment(to) || to.id == TypeId::time));
}

// Whether the engine's own conversion gives the dialect's result, and cannot fail.
bool is_widening(const Context& context, const Type& from, const Type& to) {
  if (from.is_text() && to.is_text())
    return to.length == Type::unlimited &&
           !(from.is_padded() && context.settings.rules.is_postgres());
  if (!from.is_number() || !to.is_number() || from.is_float()) return false;
  if (to.id != TypeId::decimal)
    return to == float_type || (from.is_integer() && keeps_representation(from, to));
  const Type digits = decimal_type_of(plan::constant({}, from));
  return to.scale >= digits.scale && to.precision - to.scale >= digits.precision - digits.scale;
}

std::optional<Type> wider(const Context& context, const Type& left, const Type& right);

std::optional<Type> wider_members(const Context& context, const Type& left, const Type& right) {
  if (left.members->size() != right.members->size()) return std::nullopt;
  std::vector<Member> members = *left.members;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::optional<Type> type = wider(context, left.at(i), right.at(i));
    if (!type) return std::nullopt;
    members[i].type = *type;
  }
  return Type::nested(left.id, std::move(members));
}

std::optional<Type> with_text(const Context& context, const Type& other) {
  if (context.settings.rules.is_postgres() || other.is_nested()) return std::nullopt;
  if (!context.settings.rules.strict)
    return other == bit_type || other.is_binary() ? std::nullopt : std::optional(string_type);
  return other.is_integer() ? bigint_type : other.is_number() ? float_type : other;
}

std::optional<Type> wider(const Context& context, const Type& left, const Type& right) {
  if (left == right || right == nothing_type) return left;
  if (left == nothing_type) return right;
  if (left.is_text() && right.is_text())
    return Type::sized(TypeId::nvarchar, Type::unlimited,
                       left.collation == right.collation ? left.collation : Collation::exact());
  if (left.is_text() || right.is_text()) return with_text(context, left.is_text() ? right : left);
  if (left.is_number() && right.is_number()) return wider_number(context, left, right);
  if (is_moment(left) && is_moment(right))
    return left == instant_type || right == instant_type ? instant_type : timestamp_type;
  if (left.id != right.id) return std::nullopt;
  if (left.is_nested()) return wider_members(context, left, right);
  if (left.id != TypeId::interval) return left.scale > right.scale ? left : right;
  if (counts_months(left) != counts_months(right)) return std::nullopt;
  return Type{TypeId::interval, std::min(left.precision, right.precision),
              std::max(left.scale, right.scale)};
}

// What untyped text becomes beside a value of this type, without losing a digit.
Type literal_type(const Expr& text, const Type& other) {
  if (other.id == TypeId::decimal)
    return decimal_type_for(text->constant()->text()).value_or(other);
  return other.is_text() ? Type::sized(TypeId::nvarchar, Type::unlimited, other.collation) : other;
}

Expr without_padding(const Expr& text) {
  return plan::meant_call(
      {"UNPADDED", rowwise([](std::string_view padded) { return trim_right(padded); })},
      {"unpadded"}, text->type, {text});
}

Type comparison_type(const Context& context, const Expr& left, const Expr& right) {
  const auto is_literal = [](const Expr& value) {
    return value->get<plan::Constant>() != nullptr && value->get<plan::Constant>()->literal;
  };
  if (left->type.is_text() && right->type.is_text() && is_literal(left) != is_literal(right)) {
    return Type::sized(TypeId::nvarchar, Type::unlimited,
                       (is_literal(left) ? right : left)->type.collation);
  }
  for (const Expr& side : {left, right}) {
    if (side->firmness == plan::Firmness::stated)
      return Type::sized(TypeId::nvarchar, Type::unlimited, side->type.collation);
  }
  // Spark's older rules compare truth with 1 and 0.
  if (!context.settings.rules.strict && (left->type == bit_type) != (right->type == bit_type)) {
    const Type& other = (left->type == bit_type ? right : left)->type;
    if (other.is_number()) return other;
  }
  // Under Spark's older rules, text takes the type of what it is compared with.
  if (!context.settings.rules.strict && left->type.is_text() != right->type.is_text()) {
    const Type& other = (left->type.is_text() ? right : left)->type;
    if (other != nothing_type && !other.is_nested())
      return other.id == TypeId::decimal ? float_type : other;
  }
  return standard::common_type(context, std::array{left, right});
}

}  // namespace

bool is_untyped_text(const Context& context, const Expr& expression) {
  const auto* constant = expression->get<plan::Constant>();
  return context.settings.rules.is_postgres() && constant != nullptr && constant->literal &&
         expression->type.is_text() && !constant->value.is_null();
}

Error mismatch(const Context& context, std::string_view what, std::span<const Expr> operands) {
  std::vector<std::string> types;
  for (const Expr& operand : operands) types.push_back(name_of(operand->type, context.language()));
  return {errors::type_mismatch, "{} cannot take {}. Add a cast.", what, join(types, " and ")};
}

Expr cast(const Context& context, const Expr& expression, const Type& type, CastUse use,
          const std::string& place) {
  const Type& from = expression->type;
  const ValueRules& rules = context.settings.rules;
  if (context.on_cast) context.on_cast(expression, type);
  if (from == nothing_type || is_null_literal(expression)) return plan::constant({}, type);
  if (from == type)
    return expression->constant() != nullptr ? plan::constant(*expression->constant(), type)
                                             : expression;
  if (const Expr name = type.is_text() ? postgres::written_out(context, expression) : expression;
      name != expression)
    return standard::cast(context, name, type, use, place);
  if (is_widening(context, from, type)) return plan::converted(expression, type);
  if (!can_cast(from, type, rules)) {
    throw Error(errors::type_mismatch, "{} cannot be cast to {}.", name_of(from, rules.language),
                name_of(type, rules.language));
  }
  return plan::meant_call({formatted("CAST {} {}", static_cast<int>(use), rules.strict),
                           Caster(from, type, rules, use, place).kernel()},
                          {"cast", {static_cast<int>(use)}, rules}, type, {expression});
}

Expr coerce(const Context& context, const Expr& expression, const Type& type) {
  if (expression->type == type) return expression;
  const bool from_text = expression->type.is_text() && (context.settings.rules.is_spark() ||
                                                        is_untyped_text(context, expression));
  if (!from_text && !is_null_literal(expression) && !is_assignable(expression->type, type)) {
    throw Error(errors::type_mismatch, "A value of {} is needed here, not of {}. Add a cast.",
                name_of(type, context.language()), name_of(expression->type, context.language()));
  }
  return standard::cast(context, expression, type);
}

Expr coerce_for_column(const Context& context, const Expr& expression, std::string_view table,
                       const catalog::Column& column) {
  if (expression->type == column.type) return expression;
  const std::string place = formatted("table '{}', column '{}'", table, column.name);
  const bool is_foreign = column.type.id < TypeId::byte &&
                          column.type.id != TypeId::datetimeoffset &&
                          (column.type.id != TypeId::uuid || !context.settings.rules.is_postgres());
  const Type seen = seen_by(context.language(), column.type);
  const Expr given = as_seen(context, expression);
  Context storing = context;
  storing.settings.rules.strict = !context.settings.lenient_assignment;
  if (storing.settings.rules.strict && !is_null_literal(given) &&
      !is_untyped_text(context, given) && !is_assignable(given->type, seen)) {
    throw Error(errors::unsafe_assignment,
                "A value of {} cannot be stored safely in {}, which is {}. Add a cast.",
                name_of(given->type, context.language()), place, name_of(seen, context.language()));
  }
  const Expr value = standard::cast(storing, given, seen, CastUse::assignment, place);
  if (is_foreign)
    return plan::converted(
        value, column.type,
        {.date_order = DateOrder::ymd, .stored_in = column.type.is_string() ? place : ""});
  return seen == column.type
             ? value
             : plan::meant_call(
                   {"STORED",
                    Caster(seen, column.type, storing.settings.rules, CastUse::assignment, place)
                        .kernel()},
                   {"cast", {static_cast<int>(CastUse::assignment)}, storing.settings.rules},
                   column.type, {value});
}

Type wider_number(const Context& context, const Type& left, const Type& right) {
  const ValueRules& rules = context.settings.rules;
  if (left.is_float() || right.is_float()) {
    const bool keeps_real = left == right || (rules.is_spark() && !rules.strict &&
                                              (left.is_integer() || right.is_integer()));
    return !keeps_real ? float_type : left.is_float() ? left : right;
  }
  if (left.is_integer() && right.is_integer())
    return keeps_representation(left, right) ? right : left;
  const auto digits = [](const Type& type) {
    return type == bigint_type ? Type::decimal(20, 0) : decimal_type_of(plan::constant({}, type));
  };
  const Type a = digits(left);
  const Type b = digits(right);
  const int whole = std::max(a.precision - a.scale, b.precision - b.scale);
  const int scale = std::max(a.scale, b.scale);
  // Spark gives up digits after the point. PostgreSQL loses none, so a value that is too large
  // fails.
  const int kept = rules.is_spark() ? std::min(scale, Type::max_precision - whole) : scale;
  return Type::decimal(std::min(whole + kept, Type::max_precision), kept);
}

Type common_type(const Context& context, std::span<const Expr> expressions) {
  std::vector<Expr> ordered(expressions.begin(), expressions.end());
  // Text meets each of the others, and not only what those have become.
  std::ranges::stable_partition(
      ordered, [&](const Expr& value) { return !is_untyped_text(context, value); });
  std::optional<Type> type = nothing_type;
  for (const Expr& value : ordered) {
    if (is_null_literal(value)) continue;
    type =
        wider(context, *type,
              is_untyped_text(context, value) && *type != nothing_type ? literal_type(value, *type)
                                                                       : value->type);
    if (!type) throw mismatch(context, "One result or comparison", std::array{ordered[0], value});
  }
  return *type;
}

std::vector<Expr> comparable(const Context& context, std::span<const Expr> operands, KeyUse use) {
  std::vector<Expr> sides{operands[0], operands[1]};
  if (sides[0]->type != sides[1]->type) {
    for (Expr& side : sides) side = as_seen(context, side);
    // An integer literal has only its own digits beside a decimal, which then loses none.
    for (const int i : {0, 1}) {
      if (sides[i]->type.is_integer() && sides[1 - i]->type.id == TypeId::decimal)
        sides[i] = standard::cast(context, sides[i], decimal_type_of(sides[i]));
    }
  }
  const bool padded = std::ranges::any_of(sides, [](const Expr& side) {
    return side->type.is_padded() && side->type.collation.is_exact();
  });
  const Type type = comparison_type(context, sides[0], sides[1]);
  for (Expr& side : sides) {
    side = standard::cast(context, side, type);
    side = plan::key(padded && type.is_text() ? without_padding(side) : side, use);
  }
  return sides;
}

}  // namespace kontor::bind::standard
