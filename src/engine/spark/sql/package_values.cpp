// The conversions of a package's data flow, which give a fault where others raise an error. See
// plan/faults.h for what their meanings hold.
#include <array>

#include "engine/spark/sql/characters.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/readings.h"
#include "plan/faults.h"
#include "types/exact.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

using plan::Fault;

Sql code_of(Fault fault) { return std::to_string(static_cast<int>(fault)); }

class AttemptWriter {
 public:
  explicit AttemptWriter(const Node& node)
      : node_(node), rules_(node.meaning().attempt()), from_(node.type_of(0)), to_(rules_.to) {}

  Sql write() const {
    const Sql result = to_.is_text()                               ? to_text()
                       : to_.is_temporal()                         ? to_moment()
                       : to_.is_number() || to_ == bit_type        ? to_number()
                       : to_.id == TypeId::uuid && from_.is_text() ? to_uuid()
                                                                   : throw node_.refusal();
    return choose(node_[0] + " IS NULL", outcome("NULL", Fault::none), result);
  }

 private:
  Sql outcome(const Sql& value, Fault fault) const {
    return rules_.gives_fault ? code_of(fault) : value;
  }
  Sql fault_if(const Sql& condition, Fault fault, const Sql& otherwise) const {
    return choose(condition, outcome("NULL", fault), otherwise);
  }
  Sql cut_to_value(const Sql& value, const Sql& is_cut) const {
    return rules_.gives_fault ? choose(is_cut, code_of(Fault::truncated), code_of(Fault::none))
                              : value;
  }

  Sql to_text() const {
    if (from_.is_text()) return fitted_text();
    Sql text;
    if (from_.is_integer()) text = cast(node_[0], string_type);
    if (from_ == bit_type) text = node_.with("IF(@0, 'True', 'False')");
    if (from_.id == TypeId::uuid) text = formatted("concat('{{', {}, '}}')", uuid_text(node_[0]));
    if (from_ == date_type) text = cast(node_[0], string_type);
    if (text.empty()) throw node_.refusal();
    if (rules_.length == 0) return outcome(text, Fault::none);
    return fault_if(formatted("length({}) > {}", text, rules_.length), Fault::overflow,
                    outcome(text, Fault::none));
  }

  Sql fitted_text() const {
    const Type room = Type::nvarchar(rules_.length > 0 ? rules_.length : Type::unlimited);
    const auto fitted = [&](const Sql& text) {
      return let(text,
                 [&](const Sql& kept) { return cut_to_value(kept, kept + " <> " + node_[0]); });
    };
    if (!rules_.characters) return fitted(cut_to(node_[0], room));
    const std::string foreign = formatted("[^{}]", class_members(*rules_.characters));
    if (!rules_.has_single_bytes)
      return choose(matches(node_[0], foreign), node_.unusual(), fitted(cut_to(node_[0], room)));
    const Sql known = rules_.is_trusted ? node_[0] : regex_replaced(node_[0], foreign, "?");
    return fitted(rules_.length > 0 ? formatted("left({}, {})", known, rules_.length) : known);
  }

  Sql to_uuid() const {
    const Sql uuid = choose(node_.with("length(trim(@0)) = 38 AND startswith(trim(@0), '{')"),
                            read_uuid(node_.with("trim(@0)")));
    return let(uuid, [&](const Sql& value) {
      return fault_if(value + " IS NULL", Fault::unconvertible, outcome(value, Fault::none));
    });
  }

  Sql with_digits(const Term& exact) const {
    const int scale = scale_of(to_);
    const Type wide = Type::decimal(Type::max_precision, scale);
    return let(
        rounded_exact(exact, scale, rules_.rounds ? "bround" : "cut", wide), [&](const Sql& value) {
          const Sql fits = formatted("{0} >= {1} AND {0} <= {2}", value,
                                     literal(rules_.least, wide), literal(rules_.greatest, wide));
          return choose(fits, outcome(exact_as({value, wide}, to_, false), Fault::none),
                        fault_if(rules_.least == 0 ? value + " < 0" : "false", Fault::sign_mismatch,
                                 outcome("NULL", Fault::overflow)));
        });
  }

  Sql with_real(const Sql& real) const {
    return let(cast(real, to_), [&](const Sql& value) {
      return choose(formatted("abs({}) < DOUBLE('Infinity')", value), outcome(value, Fault::none),
                    outcome("NULL", Fault::overflow));
    });
  }

  Sql to_number() const {
    if (from_.is_text()) return number_from_text();
    if (!from_.is_number()) throw node_.refusal();
    if (to_ == bit_type) return outcome(node_.with("(@0 <> 0)"), Fault::none);
    if (to_.is_float())
      return with_real(
          cast(from_.is_float() ? node_[0] : as_decimal(node_.arguments[0]).sql, float_type));
    if (!from_.is_float()) return with_digits(node_.arguments[0]);
    if (!to_.is_integer()) throw node_.refusal();
    const Type digits = Type::decimal(19, 0);
    return choose(node_.with("abs(@0) < 9E18D"),
                  with_digits({cast(node_.with("CAST(rint(@0) AS BIGINT)"), digits), digits}),
                  node_.unusual());
  }

  Sql number_from_text() const {
    const Sql text = node_.with("trim(@0)");
    const bool is_quick = rules_.is_fast && to_.is_integer();
    const std::string point = regex_for(std::string(1, rules_.point));
    const std::string regex =
        is_quick
            ? R"(^[+-]?\d{1,19}\z)"
            : formatted(
                  R"(^[+-]?(?=\d|{0}\d)(?:\d{{0,19}}|\d{{1,3}}(?:{1}\d{{3}}){{1,5}})(?:{0}\d{{0,18}})?{2}\z)",
                  point, regex_for(rules_.thousands),
                  to_.is_float() ? R"((?:[eE][+-]?\d{1,3})?)" : "");
    const Sql plain =
        formatted("translate({}, {}, '.')", text, text_literal(rules_.point + rules_.thousands));
    const Type digits = Type::decimal(37, 18);
    const Sql read = to_.is_float() ? with_real(cast(plain, float_type))
                     : to_ == bit_type
                         ? outcome(formatted("({} <> 0)", cast(plain, digits)), Fault::none)
                         : with_digits({cast(plain, digits), digits});
    // Windows also takes currencies, brackets and other bases.
    Sql other = fault_if(
        (is_quick ? "" : text + " = '' OR ") +
            matches(text, R"(^[^\d&]+\z|^[A-Za-z]{4}|\d[a-cf-zA-CF-Z]+\d|^\d+[A-Za-z]{4})"),
        Fault::unconvertible, node_.unusual());
    if (to_ == bit_type) {
      other = choose(formatted("lower({}) IN ('true', 'false')", text),
                     outcome(formatted("(lower({}) = 'true')", text), Fault::none), other);
    }
    return choose(matches(is_quick ? node_[0] : text, regex), read, other);
  }

  Sql with_moment(const Sql& ticks) const {
    return let(ticks, [&](const Sql& given) {
      const Sql lost = formatted("({} % {})", given, number(rules_.unit));
      const Sql value = held_as(formatted("({} - {})", given, lost), to_);
      return fault_if(formatted("{} < {}", given, number(rules_.first)), Fault::overflow,
                      cut_to_value(value, rules_.reports_cut ? lost + " <> 0" : "false"));
    });
  }

  Sql to_moment() const {
    if (to_.id == TypeId::datetimeoffset || from_.id == TypeId::time || to_.id == TypeId::time)
      throw node_.refusal();
    if (from_.is_temporal()) return with_moment(utc_ticks(node_.arguments[0]));
    if (!from_.is_text()) throw node_.refusal();
    constexpr Type finest = Type::scaled(TypeId::datetime2, 7);
    const bool day_first = rules_.order == DateOrder::dmy;
    const std::string_view regex =
        rules_.is_fast
            ? R"(^(?:(\d{4})-(\d\d)-(\d\d)|()()()(?!))(?:[ T](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,7}))?)?())?\z)"
            : R"(^ *(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.](\d{4})))"
              R"((?: +(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,7}))?)?(?:(?<![2-9]\d:\d\d|1[3-9]:\d\d) ?([AP]M))?)? *\z)";
    const MomentParts parts{
        "$1$6", day_first ? "$2$5" : "$2$4", day_first ? "$3$4" : "$3$5", "$7", "$8", "$9", "$10",
        "$11"};
    // Where the locale's order gives no date, Windows tries the other.
    MomentParts swapped = parts;
    swapped.month = day_first ? "$2$4" : "$2$5";
    swapped.day = day_first ? "$3$5" : "$3$4";
    const Sql ticks = formatted("coalesce({}, {})", read_parts(node_[0], regex, parts, finest),
                                read_parts(node_[0], regex, swapped, finest));
    return once(ticks, [&](const Sql& read) {
      const Sql is_invalid = formatted("{} OR ({} AND NOT {})", matches(node_[0], R"(^[^\d]*\z)"),
                                       matches(node_[0], regex), matches(node_[0], "M|24:|:60"));
      return choose(read + " IS NULL", fault_if(is_invalid, Fault::unconvertible, node_.unusual()),
                    with_moment(read));
    });
  }

  const Node& node_;
  const plan::AttemptRules rules_;
  const Type& from_;
  const Type& to_;
};

// Each argument is a fault, and the parameters have an entry for each of its values.
Sql first_entry(const Node& node) {
  const Row& entries = node.meaning().parameters;
  const std::size_t each = entries.size() / node.size();
  Sql choices;
  for (std::size_t i = 0; i < node.size(); ++i) {
    Sql list;
    for (const Value& entry : std::span(entries).subspan(i * each, each)) {
      (list += list.empty() ? "" : ", ") +=
          literal(entry == Value(0) ? Value() : entry, bigint_type);
    }
    choices += formatted("array({})[CAST({} AS INT)], ", list, node[i]);
  }
  return formatted("coalesce({}0L)", choices);
}

constexpr auto formulas = std::to_array<Formula>({
    {"data-flow-conversion", "", [](const Node& n) { return AttemptWriter(n).write(); }},
    {"first-entry", "", first_entry},
    {"half", "",
     [](const Node& n) {
       return formatted("shiftright(shiftleft({}, {}), 32)", n[0],
                        32 - n.meaning().parameters[0].integer());
     }},
    {"bit-of", "",
     [](const Node& n) {
       return formatted("(getbit({}, {}) = 1)", cast(n[0], bigint_type),
                        n.meaning().parameters[0].integer());
     }},
    {"code-units", "", [](const Node& n) { return count_of(n.arguments[0]); }},
    {"replace-bytes", "replace(@0, @1, @2)"},
    {"first-place", "",
     [](const Node& n) {
       if (n.known(2) != Value(1)) throw n.refusal("other than the first");
       return choose(
           n.with("@1 = '' OR NOT contains(@0, @1)"), n.unless_null("0"),
           formatted("({} + 1)", count_of({n.with("substring_index(@0, @1, 1)"), n.type_of(0)})));
     }},
    {"trailing-spaces", "(length(@0) - length(rtrim(@0)))"},
});

}  // namespace

Formulas package_formulas() { return formulas; }

}  // namespace kontor::engine::spark
