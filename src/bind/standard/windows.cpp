#include "bind/standard/windows.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "bind/expressions.h"
#include "bind/standard/typing.h"
#include "plan/meaning.h"
#include "types/calendar.h"
#include "types/interval.h"

namespace kontor::bind::standard {

plan::WindowCall with_distances(Binder& binder, plan::WindowCall window,
                                const syntax::Frame& frame) {
  const bool has_interval = frame.start.distance || frame.end.distance;
  if (!has_interval && (!frame.range || (frame.start.offset == 0 && frame.end.offset == 0)))
    return window;
  const Type type = window.order.size() == 1 ? window.order[0].value->type : nothing_type;
  const bool is_moment = type == date_type || type == timestamp_type || type == instant_type;
  if (!frame.range || !(has_interval ? is_moment : type.is_number() || type == date_type)) {
    throw Error(4194,
                "A frame with a distance is a RANGE over one number or date, or with an interval "
                "over one date or timestamp.");
  }
  if (type == date_type) {
    plan::Expr& value = window.order[0].value;
    value = plan::meant_call({"TICKS", rowwise([](std::int32_t day) { return ticks_of_day(day); })},
                             {"ticks-of-date"}, bigint_type, {value});
  }
  for (const auto& [written, offset] :
       {std::pair(&frame.start, &window.frame->start), {&frame.end, &window.frame->end}}) {
    if (*offset && type == date_type)
      **offset = std::clamp<std::int64_t>(**offset, -4'000'000, 4'000'000) * ticks_per_day;
    if (!written->distance) continue;
    const plan::Expr distance = standard::coerce(
        binder.context(), bind_expression(binder, {}, *written->distance), interval_type);
    const Value* known = distance->constant();
    if (known == nullptr || known->is_null() || Interval::unpack(known->exact()).months != 0)
      throw unsupported("a frame whose distance is not a constant number of days or less");
    *offset = Interval::unpack(known->exact()).microseconds() * ticks_per_microsecond *
              (written->kind == syntax::FrameBoundKind::preceding ? -1 : 1);
  }
  return window;
}

}  // namespace kontor::bind::standard
