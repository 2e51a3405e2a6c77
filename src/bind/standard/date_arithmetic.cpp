#include "bind/standard/date_arithmetic.h"

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "bind/standard/typing.h"
#include "plan/meaning.h"
#include "types/calendar.h"
#include "types/exact.h"
#include "types/interval.h"
#include "types/type_errors.h"

namespace kontor::bind::standard {

namespace {

using plan::Expr;
using plan::Op;

bool is_interval(const Expr& value) { return value->type.id == TypeId::interval; }

// Spark's widest interval of the same kind.
Type widened(const Context& context, const Type& interval) {
  using enum IntervalField;
  if (!context.settings.rules.is_spark()) return interval_type;
  return counts_months(interval) ? interval_between(year, month) : interval_between(day, second);
}

Expr scaled(const Context& context, Op op, const Expr& interval, const Expr& factor) {
  const Kernel kernel = rowwise([op, language = context.language()](Int128 packed, double number) {
    if (op == Op::divide && number == 0) throw division_by_zero_error();
    return Interval::unpack(packed).times(op == Op::divide ? 1 / number : number, language).pack();
  });
  return plan::kernel_call({op == Op::divide ? "INTERVAL /" : "INTERVAL *", kernel},
                           widened(context, interval->type),
                           {interval, standard::coerce(context, factor, float_type)});
}

Expr interval_sum(const Context& context, int sign, const Expr& left, const Expr& right) {
  const Type type = standard::common_type(context, std::array{left, right});
  const Kernel kernel =
      rowwise([sign, spark = context.settings.rules.is_spark()](Int128 a, Int128 b) {
        const Interval sum = Interval::unpack(a).plus(Interval::unpack(b), sign);
        return (spark && sum.months == 0
                    ? Interval::of_ticks(Int128{sum.days} * ticks_per_day + sum.ticks)
                    : sum)
            .pack();
      });
  return plan::kernel_call(
      {formatted("INTERVAL {}", sign), kernel}, type,
      {standard::coerce(context, left, type), standard::coerce(context, right, type)});
}

Expr shifted(const Context& context, int sign, const Expr& moment, const Expr& interval) {
  const ValueRules& rules = context.settings.rules;
  const Type& own = moment->type;
  const std::string name = formatted("SHIFTED {}", sign);
  if (own.id == TypeId::time) {
    const Kernel around = rowwise([sign](std::int64_t time, Int128 packed) {
      return (time + sign * (Interval::unpack(packed).ticks % ticks_per_day) + ticks_per_day) %
             ticks_per_day;
    });
    return plan::meant_call({name, around}, {"adding-an-interval", {sign}}, own,
                            {moment, interval});
  }
  const bool stays_date = own == date_type && rules.is_spark() &&
                          interval->type.scale <= static_cast<int>(IntervalField::day);
  const Type working =
      own == instant_type || (rules.is_spark() && own != timestamp_type && !stays_date)
          ? instant_type
          : timestamp_type;
  const Kernel kernel = rowwise([sign, zone = working == instant_type ? rules.zone : Zone()](
                                    std::int64_t ticks, Int128 packed) {
    return add_interval(ticks, Interval().plus(Interval::unpack(packed), sign), zone);
  });
  const Expr result =
      plan::meant_call({name, kernel}, {"adding-an-interval", {sign}, rules}, working,
                       {standard::coerce(context, moment, working), interval});
  return stays_date || own.is_text() ? standard::cast(context, result, member_type(own)) : result;
}

Expr difference(const Context& context, const Expr& left, const Expr& right) {
  using enum IntervalField;
  const ValueRules& rules = context.settings.rules;
  const Type type = left->type.is_text() ? right->type
                    : right->type.is_text()
                        ? left->type
                        : standard::common_type(context, std::array{left, right});
  std::vector<Expr> operands{standard::coerce(context, left, type),
                             standard::coerce(context, right, type)};
  if (type == date_type && rules.is_postgres())
    return plan::meant_call({"DAYS", rowwise([](std::int32_t a, std::int32_t b) { return a - b; })},
                            {"days-between"}, int_type, std::move(operands));
  // Spark counts on the zone's clock.
  const Zone zone = rules.is_spark() && type == instant_type ? rules.zone : Zone();
  const Kernel kernel =
      rowwise([zone, unit = type == date_type ? ticks_per_day : 1](std::int64_t a, std::int64_t b) {
        return Interval::of_ticks(Int128{zone.to_local(a) - zone.to_local(b)} * unit).pack();
      });
  return plan::meant_call(
      {"ELAPSED", kernel}, {"the interval between two moments"},
      rules.is_spark() ? interval_between(day, type == date_type ? day : second) : interval_type,
      std::move(operands));
}

}  // namespace

Expr calculate_with_dates(const Context& context, Op op, const Expr& left, const Expr& right) {
  const auto is_point = [](const Expr& value) {
    return is_moment(value->type) || value->type.id == TypeId::time;
  };
  if (op == Op::multiply && is_interval(right)) return scaled(context, op, right, left);
  if ((op == Op::multiply || op == Op::divide) && is_interval(left))
    return scaled(context, op, left, right);
  if (op != Op::add && op != Op::subtract) return nullptr;
  if (op == Op::add && !is_point(left) &&
      (is_point(right) ||
       (is_interval(left) && right->type.is_text() && context.settings.rules.is_spark())))
    return calculate_with_dates(context, op, right, left);
  const int sign = op == Op::add ? 1 : -1;
  if (is_interval(left) || (is_interval(right) && is_untyped_text(context, left)))
    return interval_sum(context, sign, left, right);
  if (is_interval(right) && !left->type.is_number()) return shifted(context, sign, left, right);
  if (op == Op::add && is_point(left) && is_untyped_text(context, right))
    return shifted(context, sign, left, standard::cast(context, right, interval_type));
  if (left->type == date_type && (right->type.is_integer() || right->type == nothing_type)) {
    const Kernel kernel = rowwise([sign](std::int32_t day, std::int32_t days) {
      return day_within_calendar(day + std::int64_t{sign} * days);
    });
    return plan::meant_call({formatted("DAYS LATER {}", sign), kernel}, {"adding-days", {sign}},
                            date_type, {left, standard::coerce(context, right, int_type)});
  }
  return op == Op::subtract && (is_point(left) || is_point(right)) && !left->type.is_number() &&
                 !right->type.is_number()
             ? difference(context, left, right)
             : nullptr;
}

}  // namespace kontor::bind::standard
