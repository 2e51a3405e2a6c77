// The kernels that are no function of a dialect: operators, casts, and the parts of other things.
#include <array>

#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/conversions.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/searches.h"
#include "types/exact.h"
#include "types/interval.h"

namespace kontor::engine::spark {
namespace {

using plan::Op;

std::int64_t parameter(const Node& node, std::size_t index = 0) {
  return node.meaning().parameters.at(index).integer();
}

Op op_of(const Node& node) { return static_cast<Op>(parameter(node)); }

char symbol_of(Op op) { return "+-*/%"[static_cast<int>(op) - static_cast<int>(Op::add)]; }

Sql wrapping(const Node& node) {
  if (node.type != bigint_type) {
    const int spare = node.type == int_type ? 32 : node.type == smallint_type ? 48 : 56;
    return formatted("shiftright(shiftleft({0} {1} {2}, {3}), {3})", cast(node[0], bigint_type),
                     symbol_of(op_of(node)), node[1], spare);
  }
  const Sql wide =
      formatted("({} {} {})", cast(node[0], Type::decimal(19, 0)), symbol_of(op_of(node)), node[1]);
  return formatted(
      "CAST(pmod({} + 9223372036854775808BD, 18446744073709551616BD) - 9223372036854775808BD AS "
      "BIGINT)",
      wide);
}

Sql unbounded(const Node& node) {
  const Op op = op_of(node);
  const Sql result = formatted("({} {} {})", cast(node[0], float_type), symbol_of(op), node[1]);
  return op < Op::divide || node.meaning().rules.strict ? result
                                                        : choose(node[1] + " = 0", "NULL", result);
}

Sql whole_quotient(const Node& node) {
  const Term left = as_decimal(node.arguments[0]);
  const Term right = as_decimal(node.arguments[1]);
  if (node.type_of(0) == bigint_type && node.type_of(1) == bigint_type)
    return calculated(node, Op::divide);
  const Sql whole = try_cast(quotient(left, right, Type::decimal(20, 0), false), bigint_type);
  return node.or_invalid(whole);
}

Sql shifted(const Node& node) {
  if (node.known(1).is_null()) return "NULL";
  const Interval interval =
      Interval().plus(Interval::unpack(node.known(1).exact()), static_cast<int>(parameter(node)));
  if (node.type.id == TypeId::time) {
    return formatted("pmod({} + {}, {})", node[0], number(interval.ticks % ticks_per_day),
                     number(ticks_per_day));
  }
  Sql ticks = node[0];
  if (interval.months != 0 || interval.days != 0) {
    const Zone zone = node.type == instant_type ? node.meaning().rules.zone : Zone();
    ticks = to_utc(let(to_local(ticks, zone),
                       [&](const Sql& local) {
                         Sql date = date_of_ticks(local);
                         if (interval.months != 0)
                           date = months_after(date, number(interval.months));
                         if (interval.days != 0) date = days_after(date, number(interval.days));
                         return formatted("({} + {} % {})", ticks_of_date(date), local,
                                          number(ticks_per_day));
                       }),
                   zone);
  }
  return node.or_unusual(valid_ticks(formatted("try_add({}, {})", ticks, number(interval.ticks))));
}

Sql identity(const Node& node) {
  const Type digits = Type::decimal(Type::max_precision, 0);
  const Row& parameters = node.meaning().parameters;
  const bool is_narrow = node.type.is_integer() && fits_64_bits(parameters[0].exact()) &&
                         fits_64_bits(parameters[1].exact());
  const Type working = is_narrow ? bigint_type : digits;
  return node.or_unusual(
      held_within(formatted("try_add(try_multiply({} - 1, {}), {})", node[0],
                            literal(parameters[1], working), literal(parameters[0], working)),
                  node.type));
}

// The pieces are one of Spark's arrays, so only STRING_SPLIT can have made them.
const Sql& pieces(const Node& node) {
  return node.arguments[0].known == nullptr ? node[0] : throw node.refusal();
}

constexpr auto formulas = std::to_array<Formula>({
    {"cast", "",
     [](const Node& n) {
       return standard_cast(n, n.meaning().rules, static_cast<CastUse>(parameter(n)));
     }},
    {"like", "", [](const Node& n) { return like(n, n.meaning().compared_as); }},
    {"unpadded", "rtrim(@0)"},
    {"negation", "(-@0)"},
    {"arithmetic", "", [](const Node& n) { return calculated(n, op_of(n)); }},
    {"wrapping-arithmetic", "", wrapping},
    {"float-arithmetic", "", unbounded},
    {"decimal-division", "",
     [](const Node& n) {
       return n.meaning().rules.is_spark() ? rounded_quotient(n) : postgres_quotient(n);
     }},
    {"whole-division", "", whole_quotient},
    {"adding-an-interval", "", shifted},
    {"days-between", "datediff(@0, @1)"},
    {"adding-days", "",
     [](const Node& n) {
       return n.or_unusual(days_after(n[0], formatted("({} * {})", n[1], number(parameter(n)))));
     }},
    {"ticks-of-date", "", [](const Node& n) { return ticks_of_date(n[0]); }},
    {"to-milliseconds", "", [](const Node& n) { return to_milliseconds(n[0]); }},
    {"identity", "", identity},
    {"top-percent", "ceil(@0 * @1 / 100)"},
    {"bounded-text", "",
     [](const Node& n) {
       return choose(formatted("{} > {}", count_of({n[0], sysname_type}), n.type.length),
                     n.invalid(), n[0]);
     }},
    {"stored-size", "",
     [](const Node& n) {
       const Type& type = n.type_of(0);
       if (type.is_binary() || (!type.is_unicode() && type.collation.is_utf8()))
         return n.with("octet_length(@0)");
       return formatted("({} * {})", count_of({n[0], sysname_type}), type.is_unicode() ? 2 : 1);
     }},
    {"sample", "",
     [](const Node& n) {
       return formatted("(shiftrightunsigned(xxhash64({}), 12) < {})", n[0], number(parameter(n)));
     }},
    {"piece-count", "", [](const Node& n) { return formatted("size({})", pieces(n)); }},
    {"piece", "", [](const Node& n) { return formatted("{}[CAST({} AS INT)]", pieces(n), n[1]); }},
});

}  // namespace

Formulas operator_formulas() { return formulas; }

}  // namespace kontor::engine::spark
