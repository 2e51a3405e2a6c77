#include "engine/spark/sql/moments.h"

#include "base/text.h"
#include "types/date_styles.h"
#include "types/exact.h"

namespace kontor::engine::spark {
namespace {

constexpr std::int64_t start_of_1900 = ticks_of_day(day_of_1900);

Sql within(const Sql& ticks, std::int64_t first, std::int64_t last) {
  return let({ticks, number(first), number(last)}, "IF(@0 >= @1 AND @0 <= @2, @0, NULL)");
}

Sql rounded_to(const Sql& ticks, std::int64_t unit) {
  return formatted("(({} + {}) div {} * {})", ticks, unit / 2, number(unit), number(unit));
}

Sql steps_of(const Sql& ticks) {
  return let({ticks}, "(@0 div 100000 * 3 + (@0 % 100000 * 3 + 50000) div 100000)");
}

Sql ticks_of_steps(const Sql& steps) {
  return let({steps}, "(@0 div 3 * 100000 + (@0 % 3 * 100000 + 1) div 3)");
}

// At the end of the calendar it rounds down. Spark's least() would pass over a NULL.
Sql rounded_to_scale(const Sql& ticks, int scale) {
  if (scale == 7) return ticks;
  const auto unit = static_cast<std::int64_t>(powers_of_ten[7 - scale]);
  return let({rounded_to(ticks, unit), number(last_tick), number(last_tick + 1 - unit)},
             "IF(@0 > @1, @2, @0)");
}

Sql padded(const Sql& value, int digits, char filler = '0') {
  return formatted("lpad(CAST({} AS STRING), {}, '{}')", value, digits, filler);
}

}  // namespace

Sql local_ticks(const Term& moment) {
  switch (moment.type.id) {
    case TypeId::date: return ticks_of_date(moment.sql);
    case TypeId::time: return formatted("({} + {})", moment.sql, number(start_of_1900));
    case TypeId::datetimeoffset:
      return formatted("({} + {} * {})", utc_ticks(moment), offset_of(moment),
                       number(ticks_per_minute));
    default: return moment.sql;
  }
}

Sql utc_ticks(const Term& moment) {
  return moment.type.id == TypeId::datetimeoffset ? formatted("({} div 4096)", moment.sql)
                                                  : local_ticks(moment);
}

Sql offset_of(const Term& moment) {
  if (moment.type.id != TypeId::datetimeoffset) return "0";
  return formatted("(CAST({} % 4096 AS INT) - 2048)", moment.sql);
}

Sql date_of_ticks(const Sql& ticks) {
  return formatted("date_from_unix_date(CAST({} div {} - {} AS INT))", ticks, number(ticks_per_day),
                   days_before_1970);
}

Sql ticks_of_date(const Sql& date) {
  return formatted("((unix_date({}) + {}) * {})", date, days_before_1970, number(ticks_per_day));
}

Sql part_of_ticks(const Sql& ticks, std::int64_t unit, std::int64_t larger_unit) {
  return formatted("CAST({} % {} div {} AS INT)", ticks, number(larger_unit), number(unit));
}

Sql to_milliseconds(const Sql& ticks) { return rounded_to(ticks, 10'000); }

Sql steps_since_1900(const Sql& ticks) {
  return formatted("({} - {})", steps_of(ticks), number(datetime_steps(start_of_1900)));
}

Sql held_after_steps(const Sql& steps, const Type& type) {
  const Sql since_year_1 =
      formatted("try_add({}, {})", steps, number(datetime_steps(start_of_1900)));
  return held_as(ticks_of_steps(within(since_year_1, 0, datetime_steps(last_tick))), type);
}

Sql held_as(const Sql& ticks, const Type& type, const Sql& offset) {
  return let(ticks, [&](const Sql& given) {
    Sql held;
    switch (type.id) {
      case TypeId::date: held = date_of_ticks(given); break;
      case TypeId::time:
        held = formatted(
            "({} % {})",
            rounded_to_scale(formatted("({} % {})", given, number(ticks_per_day)), type.scale),
            number(ticks_per_day));
        break;
      case TypeId::smalldatetime:
        held = within(rounded_to(ticks_of_steps(steps_of(given)), ticks_per_minute), start_of_1900,
                      ticks_of_day(day_of_1900 + 65'536) - 1);
        break;
      case TypeId::datetime:
        held =
            within(ticks_of_steps(steps_of(given)), ticks_of_day(days_of({1753, 1, 1})), last_tick);
        break;
      case TypeId::datetimeoffset:
        held = cast(
            formatted("CAST({} AS DECIMAL(19,0)) * 4096 + ({} + 2048)",
                      valid_ticks(formatted("({} - {} * {})", rounded_to_scale(given, type.scale),
                                            offset, number(ticks_per_minute))),
                      offset),
            type);
        break;
      default: held = rounded_to_scale(given, type.scale);
    }
    return choose(formatted("{0} >= 0 AND {0} <= {1}", given, number(last_tick)), held);
  });
}

Sql valid_ticks(const Sql& ticks) { return within(ticks, 0, last_tick); }

Sql valid_date(const Sql& date) {
  return let({date}, "IF(@0 >= DATE'0001-01-01' AND @0 <= DATE'9999-12-31', @0, NULL)");
}

Sql days_after(const Sql& date, const Sql& days) {
  return valid_date(
      let({date, days}, "IF(@1 > -4000000 AND @1 < 4000000, date_add(@0, CAST(@1 AS INT)), NULL)"));
}

Sql months_after(const Sql& date, const Sql& months) {
  return valid_date(let({date, months},
                        "IF(@1 > -130000 AND @1 < 130000, add_months(@0, CAST(@1 AS INT)), NULL)"));
}

Sql date_from_parts(const Sql& year, const Sql& month, const Sql& day) {
  return let(
      {year, month, day},
      "IF(@0 >= 1 AND @0 <= 9999 AND @1 >= 1 AND @1 <= 12 AND @2 >= 1 AND "
      "(@2 <= 28 OR @2 <= day(last_day(make_date(@0, @1, 1)))), make_date(@0, @1, @2), NULL)");
}

Sql as_timestamp(const Sql& ticks) {
  return formatted("timestamp_micros({} div 10 - {})", ticks, number(ticks_of_day(0) / 10));
}

Sql ticks_of_timestamp(const Sql& timestamp) {
  return formatted("try_multiply(try_add(unix_micros({}), {}), 10L)", timestamp,
                   number(ticks_of_day(0) / 10));
}

Sql offset_text(const Sql& minutes) {
  return let(minutes, [](const Sql& offset) {
    return formatted("concat(IF({} < 0, '-', '+'), {}, ':', {})", offset,
                     padded(formatted("abs({}) div 60", offset), 2),
                     padded(formatted("abs({}) % 60", offset), 2));
  });
}

Sql moment_text(const Term& moment, std::optional<int> style) {
  const DateWriter writer(moment.type, style);
  const std::string_view pattern = writer.pattern();
  const bool is_old = is_day_count(moment.type.id);
  const int digits = is_old ? 3 : moment.type.scale;
  Sql shown = pattern.back() == 'Z' ? utc_ticks(moment) : local_ticks(moment);
  if (is_old) shown = to_milliseconds(shown);
  return let(shown, [&](const Sql& ticks) {
    const Sql date = moment.type == date_type ? moment.sql : date_of_ticks(ticks);
    const Sql hour = part_of_ticks(ticks, ticks_per_hour, ticks_per_day);
    const auto fraction = [&](char mark) -> Sql {
      if (digits == 0) return "''";
      const auto unit = static_cast<std::int64_t>(powers_of_ten[7 - digits]);
      return formatted("concat('{}', {})", mark,
                       padded(part_of_ticks(ticks, unit, ticks_per_second), digits));
    };
    std::vector<Sql> parts;
    for (const char field : pattern) {
      parts.push_back([&]() -> Sql {
        switch (field) {
          case 'Y': return padded(formatted("year({})", date), 4);
          case 'y': return padded(formatted("year({}) % 100", date), 2);
          case 'm': return padded(formatted("month({})", date), 2);
          case 'b': return formatted("monthname({})", date);
          case 'd': return padded(formatted("day({})", date), 2);
          case 'e': return padded(formatted("day({})", date), 2, ' ');
          case 'H': return padded(hour, 2);
          case 'l': {
            const Sql of_12 = formatted("({} + 11) % 12 + 1", hour);
            return parts.empty() ? cast(of_12, string_type) : padded(of_12, 2, ' ');
          }
          case 'M': return padded(part_of_ticks(ticks, ticks_per_minute, ticks_per_hour), 2);
          case 'S': return padded(part_of_ticks(ticks, ticks_per_second, ticks_per_minute), 2);
          case 'p': return choose(hour + " < 12", "'AM'", "'PM'");
          case 'z': return offset_text(offset_of(moment));
          case 'f': return fraction('.');
          case 'F': return fraction(is_old ? ':' : '.');
          case 'i':
            return choose(formatted("{} % {} = 0", ticks, ticks_per_second), "''", fraction('.'));
          default: return text_literal({&field, 1});
        }
      }());
    }
    return formatted("concat({})", join(parts, ", "));
  });
}

}  // namespace kontor::engine::spark
