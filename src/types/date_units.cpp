#include "types/date_units.h"

#include <algorithm>
#include <array>

#include "types/calendar.h"

namespace kontor {
namespace {

struct PartFacts {
  std::array<std::string_view, 3> names;
  int months = 0;
  std::int64_t ticks = 0;
};

constexpr auto parts = std::to_array<PartFacts>({
    {{"year", "yy", "yyyy"}, 12},
    {{"quarter", "qq", "q"}, 3},
    {{"month", "mm", "m"}, 1},
    {{"week", "wk", "ww"}, 0, 7 * ticks_per_day},
    {{"iso_week", "isowk", "isoww"}, 0, 7 * ticks_per_day},
    {{"dayofyear", "dy", "y"}, 0, ticks_per_day},
    {{"weekday", "dw", "w"}, 0, ticks_per_day},
    {{"day", "dd", "d"}, 0, ticks_per_day},
    {{"hour", "hh"}, 0, ticks_per_hour},
    {{"minute", "mi", "n"}, 0, ticks_per_minute},
    {{"second", "ss", "s"}, 0, ticks_per_second},
    {{"millisecond", "ms"}, 0, 10'000},
    {{"microsecond", "mcs"}, 0, 10},
    {{"nanosecond", "ns"}},
    {{"tzoffset", "tz"}},
});
static_assert(parts.size() == static_cast<std::size_t>(DatePart::offset) + 1);

const PartFacts& facts(DatePart part) { return parts[static_cast<std::size_t>(part)]; }

}  // namespace

std::optional<DatePart> find_date_part(std::string_view name) {
  for (std::size_t i = 0; i < parts.size() && !name.empty(); ++i) {
    if (std::ranges::count(parts[i].names, name) > 0) return static_cast<DatePart>(i);
  }
  return std::nullopt;
}

std::string_view name_of(DatePart part) { return facts(part).names[0]; }
int months_in(DatePart part) { return facts(part).months; }
std::int64_t ticks_in(DatePart part) { return facts(part).ticks; }

}  // namespace kontor
