#include "packages/values/scalar_conversion.h"

#include <cfloat>
#include <cmath>

#include "base/text.h"
#include "packages/values/moments.h"
#include "packages/values/numerals.h"
#include "types/display.h"
#include "types/hex.h"
#include "types/number_text.h"
#include "types/unicode.h"
#include "types/uuid.h"

namespace kontor::packages {
namespace {

using Found = std::optional<ScalarConversion>;

constexpr std::size_t guid_length = 38;
// 0100-01-01
constexpr double first_automation_day = -657'434;

ScalarConversion identity() {
  return {[](Scalar&, std::string&) { return Fault::none; }, false, false, true};
}

// For a conversion that makes no text.
template <typename Function>
ScalarConversion changing(bool can_fail, Function function) {
  return {[function = std::move(function)](Scalar& value, std::string&) { return function(value); },
          can_fail};
}

// The second makes no text of its own.
ScalarConversion then(ScalarConversion first, ScalarConversion second) {
  return {
      [a = std::move(first.apply), b = std::move(second.apply)](Scalar& value, std::string& room) {
        const Fault fault = a(value, room);
        return is_error(fault) ? fault : std::max(fault, b(value, room));
      },
      first.can_fail || second.can_fail, first.can_truncate || second.can_truncate};
}

struct ExactTarget {
  explicit ExactTarget(const DataType& type)
      : range(type.range()),
        scale(scale_of(type.held_as())),
        rounding(type.is_integer() || type.id == Dt::cy ? Rounding::half_to_even
                                                        : Rounding::toward_zero) {}

  Fault give(std::optional<Int128> exact, Scalar& value) const {
    if (!exact) return Fault::overflow;
    value.exact = *exact;
    if (range.contains(*exact)) return Fault::none;
    return *exact < 0 && range.least == 0 ? Fault::sign_mismatch : Fault::overflow;
  }

  ExactRange range;
  int scale;
  Rounding rounding;
};

Fault give_real(double real, bool single, Scalar& value) {
  // What rounds to the greatest float still fits.
  constexpr double single_limit = 0x1.ffffffp127;
  if (!std::isfinite(real) || (single && std::abs(real) >= single_limit)) return Fault::overflow;
  value.real = single ? static_cast<float>(real) : real;
  return Fault::none;
}

struct MomentTarget {
  // Only the newer types have fractions that the older ones cannot keep.
  MomentTarget(const DataType& to, bool from_newer) : type(to.held_as()) {
    const bool coarse = from_newer && (to.id == Dt::dbtimestamp || to.id == Dt::filetime);
    unit = to.id == Dt::dbdate
               ? 1
               : static_cast<std::int64_t>(powers_of_ten[coarse ? 4 : 7 - type.scale]);
    const int year = to.id == Dt::date ? 100 : to.id == Dt::filetime ? 1601 : coarse ? 1753 : 1;
    first = ticks_of_day(days_of({year, 1, 1}));
  }

  Fault give(LocalTime moment, Scalar& value) const {
    if (moment.ticks < first) return Fault::overflow;
    const std::int64_t lost = unit == 1 ? 0 : moment.ticks % unit;
    const auto held = held_as({moment.ticks - lost, moment.offset_minutes}, type);
    if (!held) return Fault::overflow;
    value.exact = *held;
    return lost != 0 ? Fault::truncated : Fault::none;
  }

  Type type;
  std::int64_t unit;
  std::int64_t first;
};

ScalarConversion text_to_text(const DataType& from, const DataType& to) {
  const std::size_t limit = to.length > 0 ? to.length : SIZE_MAX;
  const bool fits = to.length == 0 || (from.length > 0 && from.length <= to.length);
  if (fits && (to.code_page == 0 || to.code_page == from.code_page)) return identity();
  if (to.code_page == 0) {
    return {[limit](Scalar& value, std::string&) {
              const std::size_t size = value.text.size();
              if (size > limit) value.text = utf16_prefix(value.text, limit);
              return value.text.size() < size ? Fault::truncated : Fault::none;
            },
            false, true};
  }
  return {[limit, page = CodePage(to.code_page), trusted = from.code_page == to.code_page](
              Scalar& value, std::string& room) {
            const std::string_view text = value.text;
            if (page.has_plain_ascii() && is_ascii(text)) {
              value.text = text.substr(0, limit);
              return text.size() > limit ? Fault::truncated : Fault::none;
            }
            room.clear();
            std::size_t bytes = 0;
            for (std::size_t at = 0; at < text.size();) {
              const std::size_t start = at;
              const std::size_t width = page.width(next_character(text, at));
              bytes += std::max<std::size_t>(width, 1);
              if (bytes > limit) break;
              room += width > 0 || trusted ? text.substr(start, at - start) : "?";
            }
            value.text = room;
            return room == text ? Fault::none : Fault::truncated;
          },
          false, true};
}

// A number or a date that is cut would be another one, so too little room is an error.
template <typename Write>
ScalarConversion writing(const DataType& to, std::size_t longest, Write write) {
  const std::size_t limit = to.length > 0 ? to.length : SIZE_MAX;
  return {[limit, write = std::move(write)](Scalar& value, std::string& room) {
            write(value, room);
            value.text = room;
            return room.size() > limit ? Fault::overflow : Fault::none;
          },
          longest > limit};
}

ScalarConversion exact_to_text(const DataType& from, const DataType& to, int locale) {
  const int scale = scale_of(from.held_as());
  const std::size_t longest = exact_text(from.range().greatest, scale).view().size() + 1;
  const char point = scale > 0 ? Locale::numbered(locale).point : '.';
  return writing(to, longest, [=, id = from.id](const Scalar& value, std::string& room) {
    room = exact_text(value.exact, scale).view();
    if (scale == 0) return;
    const std::size_t sign = value.exact < 0 ? 1 : 0;
    room[room.size() - scale - 1] = point;
    if (id == Dt::numeric) {
      if (room[sign] == '0') room.erase(sign, 1);
    } else {
      room.erase(room.find_last_not_of('0') + 1);
      if (room.back() == point) room.pop_back();
    }
  });
}

ScalarConversion to_text(const DataType& from, const DataType& to, int locale) {
  if (from.is_text()) return text_to_text(from, to);
  if (from.id == Dt::image) {
    const CodePage page(to.code_page == 0 ? CodePage::utf16 : to.code_page);
    return then(
        writing({}, 0, [page](const Scalar& v, std::string& s) { s = page.decode(v.text); }),
        text_to_text({}, {Dt::wstr, to.length}));
  }
  if (from.id == Dt::bytes) {
    return then(writing({}, 0, [](const Scalar& v, std::string& s) { s = to_hex(v.text); }),
                text_to_text({Dt::wstr, from.length * 2}, {Dt::wstr, to.length}));
  }
  if (from.id == Dt::boolean) {
    return writing(to, 5,
                   [](const Scalar& v, std::string& s) { s = v.exact != 0 ? "True" : "False"; });
  }
  if (from.id == Dt::guid) {
    return writing(to, guid_length,
                   [](const Scalar& v, std::string& s) { s = "{" + uuid_text(v.exact) + "}"; });
  }
  if (from.is_real()) {
    return writing(to, 24,
                   [digits = from.id == Dt::r4 ? 8 : 17, point = Locale::numbered(locale).point](
                       const Scalar& v, std::string& s) {
                     if (std::isfinite(v.real)) {
                       s = Numeral::of(v.real, digits).text(digits, point).view();
                     } else {
                       s = std::isnan(v.real) ? "NaN" : v.real < 0 ? "-Infinity" : "Infinity";
                     }
                   });
  }
  if (from.is_number()) return exact_to_text(from, to, locale);
  const Locale habits = Locale::numbered(from.id == Dt::date ? locale : 0);
  if (habits.date_pattern.empty()) {
    throw unsupported(formatted("Writing a DT_DATE as text in the locale {}", locale));
  }
  return writing(to, from.id == Dt::dbdate ? 10 : 34,
                 [from, habits, held = from.held_as().id](const Scalar& v, std::string& s) {
                   s = moment_text(local_time(v.exact, held), from, habits).view();
                 });
}

ScalarConversion text_to_moment(const DataType& to, const ConversionRules& rules) {
  const MomentTarget target(to, false);
  ScalarConversion conversion = changing(
      true, [target, fast = rules.fast_parse, locale = Locale::numbered(rules.locale)](Scalar& v) {
        auto moment = fast ? read_moment_fast(v.text, target.type.id == TypeId::time)
                           : read_moment(v.text, locale);
        if (!moment) return Fault::unconvertible;
        if (!fast && target.type.id != TypeId::datetimeoffset) moment = {moment->utc_ticks()};
        return target.give(*moment, v);
      });
  conversion.can_truncate = target.unit > 1;
  return conversion;
}

ScalarConversion from_text(const DataType& to, const ConversionRules& rules) {
  if (to.is_temporal()) return text_to_moment(to, rules);
  if (to.id == Dt::guid) {
    return changing(true, [](Scalar& v) {
      const std::string_view text = trim(v.text);
      const auto guid =
          text.size() == guid_length && text[0] == '{' ? parse_uuid(text) : std::nullopt;
      v.exact = guid.value_or(0);
      return guid ? Fault::none : Fault::unconvertible;
    });
  }
  const Locale locale = Locale::numbered(rules.locale);
  if (to.id == Dt::boolean) {
    return changing(true, [locale](Scalar& v) {
      const std::string word = v.text.size() < 16 ? ascii_lower(trim(v.text)) : "";
      const auto numeral = Numeral::read(word == "true"    ? "1"
                                         : word == "false" ? "0"
                                                           : v.text,
                                         locale);
      v.exact = numeral && !numeral->is_zero() ? 1 : 0;
      return numeral ? Fault::none : Fault::unconvertible;
    });
  }
  if (to.is_real()) {
    return changing(true, [locale, single = to.id == Dt::r4](Scalar& v) {
      const auto numeral = Numeral::read(v.text, locale);
      return numeral ? give_real(numeral->real(), single, v) : Fault::unconvertible;
    });
  }
  return changing(true, [locale, target = ExactTarget(to),
                         fast = rules.fast_parse && to.is_integer()](Scalar& v) {
    const auto numeral = fast ? Numeral::read_fast(v.text) : Numeral::read(v.text, locale);
    return numeral ? target.give(numeral->exact(target.scale, target.rounding), v)
                   : Fault::unconvertible;
  });
}

// Of an integer or a GUID as SSIS holds it; otherwise 0.
std::size_t byte_size(const DataType& type) {
  if (!type.is_integer()) return type.id == Dt::guid ? 16 : 0;
  std::size_t size = 1;
  while ((type.range().greatest >> (8 * size)) != 0) size *= 2;
  return size;
}

Found to_binary(const DataType& from, const DataType& to) {
  const std::size_t limit = to.length > 0 ? to.length : SIZE_MAX;
  const ScalarConversion cut{[limit](Scalar& v, std::string&) {
                               const std::size_t size = v.text.size();
                               v.text = v.text.substr(0, limit);
                               return size > limit ? Fault::truncated : Fault::none;
                             },
                             false, to.length > 0};
  if (from.is_binary()) {
    return to.length == 0 || (from.length > 0 && from.length <= to.length) ? identity() : cut;
  }
  if (from.is_text() && to.id == Dt::image) {
    const CodePage page(from.code_page == 0 ? CodePage::utf16 : from.code_page);
    return writing(to, 0, [page](const Scalar& v, std::string& s) { s = page.encode(v.text); });
  }
  if (from.is_text()) {
    return then({[](Scalar& v, std::string& room) {
                   const auto bytes = from_hex(v.text);
                   v.text = room = bytes.value_or("");
                   return bytes ? Fault::none : Fault::unconvertible;
                 },
                 true},
                cut);
  }
  const std::size_t size = byte_size(from);
  if (size == 0) return std::nullopt;
  return writing(to, size, [size](const Scalar& v, std::string& s) {
    const auto bytes = size == 16 ? uuid_bytes(v.exact) : std::bit_cast<UuidBytes>(v.exact);
    s.assign(bytes.begin(), bytes.begin() + size);
  });
}

Found from_binary(const DataType& to) {
  const std::size_t size = byte_size(to);
  if (size == 0) return std::nullopt;
  return changing(true, [size, greatest = to.range().greatest](Scalar& v) {
    if (v.text.size() > size || (size == 16 && v.text.size() < size)) return Fault::unconvertible;
    UuidBytes bytes{};
    std::ranges::copy(v.text, bytes.begin());
    v.exact = size == 16 ? uuid_of(bytes) : std::bit_cast<Int128>(bytes);
    if (size < 16 && v.exact > greatest) v.exact -= Int128{1} << (8 * size);
    return Fault::none;
  });
}

ScalarConversion real_to_exact(const DataType& from, const DataType& to) {
  return changing(true, [target = ExactTarget(to), whole = to.is_integer(),
                         digits = from.id == Dt::r4 ? 7 : 15](Scalar& v) {
    if (!(std::abs(v.real) < 1e38)) return Fault::overflow;
    return target.give(whole ? static_cast<Int128>(std::nearbyint(v.real))
                             : Numeral::of(v.real, digits).exact(target.scale, target.rounding),
                       v);
  });
}

ScalarConversion between_numbers(const DataType& from, const DataType& to) {
  if (from.id == Dt::boolean) {
    // True has every bit set.
    if (to.is_unsigned()) {
      return changing(false, [all = to.range().greatest](Scalar& v) {
        v.exact *= all;
        return Fault::none;
      });
    }
    return then(changing(false,
                         [](Scalar& v) {
                           v.exact = -v.exact;
                           return Fault::none;
                         }),
                between_numbers({Dt::numeric, 0, 1}, to));
  }
  if (to.id == Dt::boolean) {
    return changing(false, [real = from.is_real()](Scalar& v) {
      v.exact = (real ? v.real != 0 : v.exact != 0) ? 1 : 0;
      return Fault::none;
    });
  }
  if (from.is_real()) {
    if (!to.is_real()) return real_to_exact(from, to);
    if (to.id == Dt::r8) return identity();
    return changing(true, [](Scalar& v) { return give_real(v.real, true, v); });
  }
  const int scale = scale_of(from.held_as());
  if (to.is_real()) {
    return changing(false, [scale, single = to.id == Dt::r4](Scalar& v) {
      return give_real(exact_to_float(v.exact, scale), single, v);
    });
  }
  const auto convert = [scale, target = ExactTarget(to)](Scalar& v) {
    return target.give(rescaled(v.exact, scale, target.scale, target.rounding), v);
  };
  Scalar least{from.range().least};
  Scalar greatest{from.range().greatest};
  const bool can_fail = convert(least) != Fault::none || convert(greatest) != Fault::none;
  return !can_fail && scale == scale_of(to.held_as()) ? identity() : changing(can_fail, convert);
}

ScalarConversion between_moments(const DataType& from, const DataType& to) {
  const Type source = from.held_as();
  const MomentTarget target(to, from.id == Dt::dbtime2 || from.id == Dt::dbtimestamp2 ||
                                    from.id == Dt::dbtimestampoffset);
  const bool from_older = from.id == Dt::date || from.id == Dt::dbtimestamp;
  // The documentation reports no truncation of a DT_DATE's fraction.
  const bool reports = from.id != Dt::date && powers_of_ten[7 - source.scale] < target.unit;
  const bool can_fail = target.first > 0 || source.id == TypeId::datetimeoffset;
  if (from_older && source == target.type && !can_fail) return identity();
  const std::int64_t today = ticks_of_day(day_of_ticks(current_time().local_ticks()));
  ScalarConversion conversion = changing(can_fail, [=](Scalar& v) {
    LocalTime moment = local_time(v.exact, source.id);
    if (source.id == TypeId::time) moment.ticks = today + moment.ticks % ticks_per_day;
    if (target.type.id != TypeId::datetimeoffset) moment = {moment.utc_ticks()};
    const Fault fault = target.give(moment, v);
    return fault == Fault::truncated && !reports ? Fault::none : fault;
  });
  conversion.can_truncate = reports;
  return conversion;
}

// Days since the epoch. Before it, the fraction still counts forward from midnight.
ScalarConversion real_to_moment(const DataType& to) {
  ScalarConversion conversion = changing(true, [target = MomentTarget(to, false)](Scalar& v) {
    if (!(v.real < 3e6) || v.real <= first_automation_day - 1) return Fault::overflow;
    const double days = std::trunc(v.real);
    const std::int64_t milliseconds = std::llround(std::abs(v.real - days) * 86'400'000);
    return target.give({automation_epoch + static_cast<std::int64_t>(days) * ticks_per_day +
                        milliseconds * 10'000},
                       v);
  });
  conversion.can_truncate = MomentTarget(to, false).unit > 10'000;
  return conversion;
}

ScalarConversion date_to_real() {
  return changing(false, [](Scalar& v) {
    const auto ticks = static_cast<std::int64_t>(v.exact);
    const int days = day_of_ticks(ticks) - day_of_ticks(automation_epoch);
    const double time = static_cast<double>(ticks % ticks_per_day) / ticks_per_day;
    v.real = days < 0 ? days - time : days + time;
    return Fault::none;
  });
}

}  // namespace

Found scalar_conversion(const DataType& from, const DataType& to, const ConversionRules& rules) {
  const auto counts = [](const DataType& type) {
    return type.is_number() || type.id == Dt::boolean;
  };
  if (from == to) return identity();
  if (to.is_text()) return to_text(from, to, rules.locale);
  if (to.is_binary()) return to_binary(from, to);
  if (from.is_text()) return from_text(to, rules);
  if (from.is_binary()) return from_binary(to);
  if (counts(from) && counts(to)) return between_numbers(from, to);
  if (from.is_temporal() && to.is_temporal()) return between_moments(from, to);
  if (counts(from) && to.is_temporal()) {
    return then(between_numbers(from, {Dt::r8}), real_to_moment(to));
  }
  if (from.id == Dt::date && counts(to)) return then(date_to_real(), between_numbers({Dt::r8}, to));
  return std::nullopt;
}

plan::AttemptRules attempt_rules(const DataType& from, const DataType& to,
                                 const ConversionRules& rules) {
  plan::AttemptRules described{
      .to = to.held_as(), .is_fast = rules.fast_parse, .length = to.length};
  if (from.is_text() && !to.is_text() && !to.is_binary() && to.id != Dt::guid) {
    const Locale locale = Locale::numbered(rules.locale);
    std::tie(described.point, described.thousands, described.order) =
        std::tie(locale.point, locale.thousands, locale.order);
  }
  if (to.is_number() && !to.is_real()) {
    const ExactTarget target(to);
    described.least = target.range.least;
    described.greatest = target.range.greatest;
    described.rounds = target.rounding == Rounding::half_to_even;
  } else if (to.is_temporal()) {
    const MomentTarget target(to, from.id == Dt::dbtimestamp2 || from.id == Dt::dbtimestampoffset);
    described.first = target.first;
    described.unit = target.unit;
    described.reports_cut = from.is_text() || scalar_conversion(from, to, rules)->can_truncate;
  } else if (from.is_text() && to.is_text() && to.code_page != 0) {
    const CodePage page(to.code_page);
    std::u32string& characters = described.characters.emplace();
    described.has_single_bytes = true;
    for (char32_t character = 0; character <= 0xFFFF; ++character) {
      if (page.width(character) == 1) characters += character;
      described.has_single_bytes = described.has_single_bytes && page.width(character) <= 1;
    }
    described.is_trusted = from.code_page == to.code_page;
  }
  return described;
}

std::string shown(const Scalar& value, const DataType& type) {
  const Type held = type.held_as();
  if (type.id == Dt::boolean) return value.exact != 0 ? "True" : "False";
  const std::string text = excerpt(display(value.value(held), held));
  return type.is_text() ? "'" + text + "'" : text;
}

}  // namespace kontor::packages
