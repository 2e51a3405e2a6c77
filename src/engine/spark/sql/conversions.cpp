#include "engine/spark/sql/conversions.h"

#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/floats.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/readings.h"
#include "types/date_styles.h"
#include "types/exact.h"
#include "types/widths.h"

namespace kontor::engine::spark {
namespace {

// The bytes of the integers and of money, which are their own number with the highest first.
std::size_t number_bytes(const Type& type) {
  const bool is_plain = type == bit_type || type.is_integer() || type.is_money();
  return is_plain && type.id != TypeId::byte ? width_of(type.layout()) : 0;
}

class Converter {
 public:
  Converter(const Node& node, const Conversion& conversion)
      : node_(node),
        value_(node.arguments[0]),
        from_(value_.type),
        to_(node.type),
        conversion_(conversion),
        style_(conversion.style.value_or(0)) {}

  Sql write() const {
    if (from_.id == TypeId::xml && to_.is_text() && to_.length == Type::unlimited) return node_[0];
    if (from_.is_opaque() || to_.is_opaque() || from_.id > TypeId::byte) throw node_.refusal();
    if (to_.is_text()) return to_text();
    if (to_.is_binary()) return to_binary();
    if (from_.is_text()) return from_text();
    if (from_.is_binary()) return from_binary();
    if (to_.is_temporal()) return to_temporal();
    if (from_.is_temporal()) return from_temporal();
    if (to_.id == TypeId::uuid) return node_[0];
    if (to_ == bit_type) return node_.with(from_ == bit_type ? "@0" : "(@0 <> 0)");
    if (from_.is_float()) return from_float();
    if (to_.is_float())
      return cast(from_.is_money() ? as_decimal(value_).sql : node_[0], float_type);
    const Sql exact = exact_as(value_, to_, from_.id == TypeId::decimal);
    return always_fits(from_, to_) ? exact : node_.or_invalid(exact);
  }

 private:
  // Text that is too long is an error even where other values give NULL.
  Sql fitted(const Sql& text, const Type& type) const {
    const bool stored = !conversion_.stored_in.empty() && to_.length != Type::unlimited &&
                        (type.length == Type::unlimited || type.length > to_.length);
    const Sql kept = fitted_to({text, type}, to_, stored);
    return stored ? node_.or_unusual(kept) : kept;
  }

  Sql money_text() const {
    if (style_ == 2 || style_ == 126) return cast(as_decimal(value_).sql, string_type);
    const Sql text = cast(cast(as_decimal(value_).sql, Type::decimal(18, 2)), string_type);
    return style_ == 0 ? text : regex_replaced(text, R"((\d)(?=(?:\d{3})+\.))", "$1,");
  }

  Sql to_text() const {
    if (from_.is_text()) return fitted(node_[0], from_);
    if (from_.is_binary() && style_ == 0) {
      return fitted(node_.or_unusual(decoded(node_[0], to_)), string_type);
    }
    if (from_.is_binary()) {
      Sql digits = node_.with(style_ == 1 ? "concat('0x', hex(@0))" : "hex(@0)");
      if (to_.length == Type::unlimited) return digits;
      return fitted(formatted("left({}, {})", digits, to_.length / 2 * 2), to_);
    }
    if (from_.is_temporal()) {
      Sql text = moment_text(value_, conversion_.style);
      if (to_.length == Type::unlimited) return text;
      if (!conversion_.stored_in.empty()) return fitted(text, Type::varchar(40));
      return filled(to_.is_padded() ? "rpad(@0, @1)" : "left(@0, @1)",
                    {text, std::to_string(to_.length)});
    }
    if (from_.is_float() && ((style_ >= 1 && style_ <= 3) || style_ == 126)) {
      throw node_.refusal("in a scientific style");
    }
    const Sql text = from_.is_float()           ? node_.or_unusual(float_text(node_[0]))
                     : from_.is_money()         ? money_text()
                     : from_.id == TypeId::uuid ? uuid_text(node_[0])
                     : from_ == bit_type        ? node_.with("CAST(CAST(@0 AS INT) AS STRING)")
                                                : cast(node_[0], string_type);
    const int longest = from_.is_integer() ? as_decimal(value_).type.precision + 1 : 41;
    const bool star = from_.is_integer() && from_ != bigint_type && !to_.is_unicode();
    const Sql whole = to_.length == Type::unlimited || to_.length >= longest
                          ? text
                          : let(text, [&](const Sql& digits) {
                              return choose(formatted("length({}) > {}", digits, to_.length),
                                            star ? "'*'" : node_.invalid(), digits);
                            });
    return to_.is_padded() ? formatted("rpad({}, {})", whole, to_.length) : whole;
  }

  Sql to_binary() const {
    if (from_.is_binary()) return fitted(node_[0], from_);
    if (from_.is_text() && style_ == 0) return fitted(encoded(value_), bytes_type);
    if (from_.is_text()) {
      const std::string regex =
          formatted(R"(^(?:{}(?:\p{{XDigit}}{{2}})*+)? *\z)", style_ == 1 ? "0[xX]" : "");
      const Sql bytes = formatted("unhex(substring(rtrim({}), {}))", node_[0], style_ == 1 ? 3 : 1);
      return choose(formatted("NOT {}", matches(node_[0], regex)), node_.invalid(),
                    fitted(bytes, bytes_type));
    }
    if (from_.id == TypeId::uuid) return fitted(uuid_stored(node_[0]), bytes_type);
    const auto size = static_cast<int>(number_bytes(from_));
    if (size == 0) throw node_.refusal();
    const int kept = to_.length == Type::unlimited ? size : std::min(size, to_.length);
    return formatted("unhex(lpad(right(lpad(hex({}), 16, '0'), {}), {}, '0'))",
                     cast(node_[0], bigint_type), 2 * kept,
                     2 * (to_.is_padded() ? to_.length : kept));
  }

  Sql from_binary() const {
    if (to_.id == TypeId::uuid) return uuid_from_stored(node_.with("rpad(@0, 16)"));
    const std::size_t size = to_ == bit_type ? 0 : number_bytes(to_);
    if (size == 0) throw node_.refusal();
    // With a negative base, conv() takes 64 bits for a signed number.
    const Sql highest = formatted(
        "CAST(conv(rpad(right(concat('0000000000000000', hex({})), {}), 16, '0'), 16, -10) AS "
        "BIGINT)",
        node_[0], 2 * size);
    return formatted("shiftright{}({}, {})", size == 1 ? "unsigned" : "", highest, 64 - 8 * size);
  }

  Sql from_text() const {
    if (to_.id == TypeId::uuid) return node_.or_invalid(read_uuid(node_[0]));
    if (!to_.is_temporal()) return node_.or_invalid(read_number(node_[0], to_));
    const DateRules rules = date_rules(conversion_.style, conversion_.date_order, from_, to_);
    const Sql moment = read_moment(node_[0], to_, rules);
    if (!node_.is_lenient) return node_.or_unusual(moment);
    return formatted("coalesce({}, {})", moment,
                     choose("NOT " + is_no_moment(node_[0], to_, rules), node_.unusual()));
  }

  Sql to_temporal() const {
    if (from_.is_temporal()) {
      const bool to_utc = style_ == 1 && to_.id != TypeId::datetimeoffset;
      Sql ticks = to_utc ? utc_ticks(value_) : local_ticks(value_);
      if (to_ == date_type) return date_of_ticks(ticks);
      if (from_ == date_type && to_.id == TypeId::datetime2) return ticks;
      return node_.or_invalid(held_as(ticks, to_, offset_of(value_)));
    }
    if (from_.scale > 20) throw node_.refusal();
    const Sql days = from_.is_float() ? cast(node_[0], float_type) : as_decimal(value_).sql;
    const Sql near =
        from_.is_float() ? days : cast(days, Type::decimal(8 + scale_of(from_), scale_of(from_)));
    const Sql steps =
        choose(formatted("{0} > -10000000 AND {0} < 10000000", days),
               cast(formatted("floor({} * {})", near, datetime_steps_per_day), bigint_type));
    return node_.or_invalid(held_after_steps(steps, to_));
  }

  Sql from_temporal() const {
    const Sql steps = steps_since_1900(node_[0]);
    if (to_ == bit_type) return formatted("({} <> 0)", steps);
    if (to_.is_float())
      return formatted("({} / {}D)", cast(steps, float_type), datetime_steps_per_day);
    if (scale_of(to_) > 20) throw node_.refusal();
    const Type digits = Type::decimal(15, 0);
    const Type days = Type::decimal(8 + scale_of(to_), scale_of(to_));
    const Term divisor{literal(datetime_steps_per_day, digits), digits};
    return node_.or_invalid(
        exact_as({quotient({cast(steps, digits), digits}, divisor, days, true), days}, to_, false));
  }

  Sql from_float() const {
    if (to_ == float_type) return cast(node_[0], to_);
    if (to_.is_float()) return node_.or_invalid(float_as_real(node_[0]));
    if (to_.is_integer()) return node_.or_invalid(float_as_integer(node_[0], to_));
    if (to_.scale > most_float_scale)
      throw node_.refusal("with more than 22 digits after the point");
    return node_.or_invalid(float_as_exact(node_[0], to_));
  }

  const Node& node_;
  const Term& value_;
  const Type& from_;
  const Type& to_;
  const Conversion& conversion_;
  int style_;
};

}  // namespace

Sql converted(const Node& node, const Conversion& conversion) {
  const Type& from = node.type_of(0);
  if (!conversion.style && keeps_representation(from, node.type) && !from.is_money() &&
      !node.type.is_money()) {
    return node[0];
  }
  // For its errors about the style.
  converter(from, node.type, conversion);
  return Converter(node, conversion).write();
}

}  // namespace kontor::engine::spark
