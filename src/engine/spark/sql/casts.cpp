// The casts of Spark SQL and PostgreSQL.
#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/conversions.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/floats.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/readings.h"
#include "types/exact.h"

namespace kontor::engine::spark {
namespace {

bool is_utc(const Zone& zone) {
  const std::string name = zone.name();
  return name == "UTC" || name == "Etc/UTC" || name == "GMT" || name == "+00:00" || name == "Z";
}

Sql in_zone(std::string_view function, const Sql& ticks, const Zone& zone) {
  if (is_utc(zone)) return ticks;
  return let(ticks, [&](const Sql& given) {
    const Sql moved =
        formatted("{}({}, {})", function, as_timestamp(given), text_literal(zone.name()));
    return formatted("({} + {} % 10)", ticks_of_timestamp(moved), given);
  });
}

Sql without_blanks(const Sql& text) {
  return regex_replaced(text, R"(^[\x00- ]+|[\x00- ]+\z)", "");
}

Sql read_standard_moment(const Sql& text, const Type& to, const ValueRules& rules) {
  const bool is_spark = rules.is_spark();
  if (to == date_type && is_spark)
    return valid_date(choose(matches(text, R"(^\d)"), try_cast(text, to)));
  constexpr std::string_view clock =
      R"(^(?!0000)\d{4}-\d\d?-\d\d?(?:[ T](?:[01]?\d|2[0-3]):[0-5]?\d)";
  const std::string seconds = formatted(R"(:[0-5]?\d(?:\.\d{{0,{}}})?)", is_spark ? 9 : 6);
  const Sql ticks = ticks_of_timestamp(formatted("TRY_CAST({} AS TIMESTAMP)", text));
  const Sql is_local = matches(text, formatted(R"({}(?:{})?)?\z)", clock, seconds));
  if (to != instant_type) return choose(is_local, held_as(ticks, to));
  const Sql has_zone =
      matches(text, formatted(R"({}{}(?:Z|[+-](?:0\d|1[0-4])(?::[0-5]\d)?))\z)", clock, seconds));
  return valid_ticks(choose(is_local, to_utc(ticks, rules.zone), choose(has_zone, ticks)));
}

class CastWriter {
 public:
  CastWriter(const Node& node, const ValueRules& rules, CastUse use)
      : node_(node),
        value_(node.arguments[0]),
        from_(value_.type),
        to_(node.type),
        rules_(rules),
        use_(use),
        is_strict_(rules.strict || use == CastUse::attempt),
        gives_null_(node.is_lenient || use == CastUse::attempt ||
                    (!rules.strict && !to_.is_text())) {}

  Sql write() const {
    if (from_.is_nested() || to_.is_nested() || from_.id == TypeId::interval ||
        to_.id == TypeId::interval || to_.id == TypeId::json) {
      throw node_.refusal();
    }
    if (to_.is_text()) return to_text();
    if (from_.is_text()) return from_text();
    if (from_.id == TypeId::json) throw node_.refusal();
    if (to_.is_binary()) return node_[0];
    if (to_ == bit_type) return node_.with("(@0 <> 0)");
    if (from_ == date_type && to_.is_number()) return "NULL";
    if (to_.is_integer()) return to_integer();
    if (to_.id == TypeId::decimal) return to_decimal();
    if (!to_.is_float()) return to_moment();
    Sql real = cast(from_.is_float() ? node_[0] : number_of().sql, float_type);
    if (to_ == float_type || rules_.is_spark()) return real;
    return checked(let({real}, "IF(abs(@0) = DOUBLE('Infinity') OR isnan(@0), @0, NULL)"),
                   float_as_real(real));
  }

 private:
  Sql checked(const Sql& attempt, const Sql& second = "NULL") const {
    const Sql either = second == "NULL" ? attempt : formatted("coalesce({}, {})", attempt, second);
    return gives_null_ ? either : node_.or_unusual(either);
  }

  // An instant counts seconds.
  Term number_of() const {
    if (from_ != instant_type) return as_decimal(value_);
    const Type seconds = Type::decimal(19, 7);
    return {from_digits(formatted("({} - {})", node_[0], number(ticks_of_day(0))), 7, seconds),
            seconds};
  }

  Sql spelled() const {
    constexpr Type finest = Type::scaled(TypeId::datetime2, 7);
    const bool is_spark = rules_.is_spark();
    if (from_.is_text() || from_.id == TypeId::json) {
      return node_.with(from_.id == TypeId::nchar && rules_.is_postgres() ? "rtrim(@0)" : "@0");
    }
    if (from_.is_binary()) {
      return is_spark ? checked(node_.with("try_validate_utf8(CAST(@0 AS STRING))"))
                      : node_.with(R"(concat('\\x', lower(hex(@0))))");
    }
    if (from_.id == TypeId::uuid) return formatted("lower({})", uuid_text(node_[0]));
    if (from_.id == TypeId::time) return timestamp_text({node_[0], Type::scaled(TypeId::time, 7)});
    if (from_.id == TypeId::datetime2) return timestamp_text({node_[0], finest});
    if (from_ == instant_type && (!rules_.is_postgres() || is_utc(rules_.zone))) {
      const Sql local = node_.or_unusual(valid_ticks(to_local(node_[0], rules_.zone)));
      return filled(rules_.is_postgres() ? "concat(@0, '+00')" : "@0",
                    {timestamp_text({local, finest})});
    }
    const bool is_plain = from_ == bit_type || from_ == date_type || from_.is_integer() ||
                          from_.id == TypeId::decimal || (from_.is_float() && is_spark);
    return is_plain ? cast(node_[0], string_type) : throw node_.refusal();
  }

  Sql to_text() const {
    if (to_.length == Type::unlimited) return spelled();
    const Sql kept = standard_fitted(spelled(), to_, use_ == CastUse::assignment);
    return use_ == CastUse::assignment ? checked(kept) : kept;
  }

  Sql from_text() const {
    if (to_.is_binary()) return rules_.is_spark() ? cast(node_[0], to_) : throw node_.refusal();
    ValueRules rules = rules_;
    rules.strict = is_strict_;
    Sql value = standard_reading(node_[0], to_, rules);
    if (!gives_null_) return node_.or_unusual(value);
    const Sql is_invalid = is_no_standard_value(node_[0], to_, rules);
    if (is_invalid == "true") return value;
    return formatted("coalesce({}, {})", value,
                     choose(is_invalid, "NULL", node_.unless_null(node_.unusual())));
  }

  Sql wrapped(const Sql& whole) const {
    const int spare = to_ == int_type ? 32 : to_ == smallint_type ? 48 : 56;
    if (to_ == bigint_type) return whole;
    return formatted("shiftright(shiftleft({0}, {1}), {1})", cast(whole, bigint_type), spare);
  }

  Sql to_integer() const {
    if (from_.is_float()) {
      const Sql real = rules_.is_spark() ? node_[0] : node_.with("rint(@0)");
      if (is_strict_) return checked(float_as_integer(real, to_));
      const ExactRange range = range_of(to_ == bigint_type ? to_ : int_type);
      return wrapped(
          filled("CASE WHEN isnan(@0) THEN 0L WHEN @0 >= CAST(@2 AS DOUBLE) THEN @2 "
                 "WHEN @0 <= CAST(@1 AS DOUBLE) THEN @1 ELSE CAST(@0 AS BIGINT) END",
                 {cast(real, float_type), number(static_cast<std::int64_t>(range.least)),
                  number(static_cast<std::int64_t>(range.greatest))}));
    }
    if (from_ == instant_type) {
      return checked(try_cast(formatted("floor({})", number_of().sql), to_));
    }
    if (always_fits(from_, to_)) return exact_as(value_, to_, rules_.is_spark());
    if (is_strict_) return checked(exact_as(value_, to_, rules_.is_spark()));
    return wrapped(node_.or_unusual(exact_as(value_, bigint_type, true)));
  }

  Sql to_decimal() const {
    if (!from_.is_float()) {
      const Term exact = from_ == instant_type ? number_of() : value_;
      const Sql result = exact_as(exact, to_, false);
      return always_fits(exact.type, to_) ? result : checked(result);
    }
    if (!rules_.is_spark()) {
      return checked(try_cast(node_.with(from_ == float_type ? "format_string('%.14e', @0)"
                                                             : "format_string('%.5e', @0)"),
                              to_));
    }
    return choose(node_.with("isnan(@0) OR abs(@0) = DOUBLE('Infinity')"), "NULL",
                  checked(try_cast(cast(node_[0], float_type), to_)));
  }

  Sql to_moment() const {
    if (from_.is_number()) {
      const Sql microseconds = try_cast(
          formatted("try_multiply({}, 1000000)",
                    from_.is_float() ? cast(node_[0], float_type) : as_decimal(value_).sql),
          bigint_type);
      return node_.or_unusual(valid_ticks(
          formatted("try_add(try_multiply({}, 10L), {})", microseconds, number(ticks_of_day(0)))));
    }
    if (from_ == instant_type && to_.id == TypeId::datetimeoffset) return held_as(node_[0], to_);
    Sql ticks = from_.id == TypeId::time ? node_[0] : utc_ticks(value_);
    if (from_.id == TypeId::datetime) ticks = to_milliseconds(ticks);
    bool is_moved = false;
    if (from_.id != TypeId::datetimeoffset && (from_ == instant_type || to_ == instant_type)) {
      is_moved = !is_utc(rules_.zone);
      ticks = (from_ == instant_type ? to_local : to_utc)(ticks, rules_.zone);
    }
    if (from_ != date_type) ticks = formatted("({} div 10 * 10)", ticks);
    if (is_moved) ticks = node_.or_unusual(valid_ticks(ticks));
    if (to_ == date_type) return date_of_ticks(ticks);
    const bool is_kept = to_ == instant_type || (to_.id == TypeId::datetime2 && to_.scale >= 6);
    return is_kept ? ticks : held_as(ticks, to_);
  }

  const Node& node_;
  const Term& value_;
  const Type& from_;
  const Type& to_;
  const ValueRules& rules_;
  CastUse use_;
  bool is_strict_;
  bool gives_null_;
};

}  // namespace

Sql timestamp_text(const Term& moment) {
  return regex_replaced(moment_text(moment, 121), R"(\.?0*\z)", "");
}

Sql to_local(const Sql& utc_ticks, const Zone& zone) {
  return in_zone("from_utc_timestamp", utc_ticks, zone);
}

Sql to_utc(const Sql& local_ticks, const Zone& zone) {
  if (zone.takes_later && zone.name().find('/') != std::string::npos && !is_utc(zone)) {
    throw not_on_cluster("reading a clock in a zone with summer time by PostgreSQL's rule");
  }
  return in_zone("to_utc_timestamp", local_ticks, zone);
}

Sql standard_fitted(const Sql& text, const Type& to, bool stored) {
  return let(text, [&](const Sql& whole) {
    const Sql length = std::to_string(to.length);
    Sql kept = first_of({whole, to}, length);
    if (to.is_padded()) {
      kept = let(kept, [&](const Sql& part) {
        return formatted("concat({}, space({} - {}))", part, length, count_of({part, to}));
      });
    }
    return stored
               ? choose(formatted("{} <= {}", count_of({"rtrim(" + whole + ")", to}), length), kept)
               : kept;
  });
}

Sql standard_reading(const Sql& written, const Type& to, const ValueRules& rules) {
  return let(without_blanks(written), [&](const Sql& text) {
    if (to.is_integer()) {
      const Sql whole =
          rules.strict ? text : regex_replaced(text, R"(^([+-]?)(\d*)\.\d*\z)", "$10$2");
      return choose(matches(whole, R"(^[+-]?\d+\z)"), try_cast(whole, to));
    }
    if (to == bit_type) {
      return filled(
          "CASE WHEN lower(@0) IN ('t', 'true', 'y', 'yes', '1'@1) THEN true "
          "WHEN lower(@0) IN ('f', 'false', 'n', 'no', '0'@2) THEN false END",
          {text, rules.is_spark() ? "" : ", 'on'", rules.is_spark() ? "" : ", 'off'"});
    }
    if (to.is_number()) {
      const std::string_view regex =
          !to.is_float() ? R"(^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,4})?\z)"
          : rules.is_spark()
              ? R"(^[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[dDfF]?|(?i:inf|infinity|nan))\z)"
              // PostgreSQL refuses what is too large or too small.
              : R"(^[+-]?(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:[eE][+-]?\d)?\z)";
      return choose(matches(text, regex), try_cast(text, to));
    }
    if (to.id == TypeId::uuid) return choose(formatted("length({}) = 36", text), read_uuid(text));
    if (to == date_type || to.id == TypeId::datetime2 || to == instant_type)
      return read_standard_moment(text, to, rules);
    throw not_on_cluster(formatted("converting text to {}", name_of(to.id)));
  });
}

// Spark's own cast takes all the dates and times that Kontor's does.
Sql is_no_standard_value(const Sql& text, const Type& to, const ValueRules& rules) {
  if (to == bit_type || (to.is_number() && (!to.is_float() || rules.is_spark()))) return "true";
  if (!rules.is_spark()) return "false";
  return formatted("(TRY_CAST({} AS {}) IS NULL)", text, to == date_type ? "DATE" : "TIMESTAMP");
}

Sql standard_cast(const Node& node, const ValueRules& rules, CastUse use) {
  return CastWriter(node, rules, use).write();
}

}  // namespace kontor::engine::spark
