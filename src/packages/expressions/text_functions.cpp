#include <algorithm>

#include <unicode/utf16.h>

#include "base/text.h"
#include "packages/expressions/functions.h"
#include "packages/expressions/promotion.h"
#include "types/unicode.h"

namespace kontor::packages::expressions {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view negative_length = "The length is negative";
constexpr std::string_view bad_occurrence = "The occurrence is below 1";

const Characters characters(Type::nvarchar(Type::unlimited));

Scalar text_of(std::string_view text) { return {.text = text}; }

std::size_t count_of(const Scalar& value) {
  return static_cast<std::size_t>(std::min<Int128>(value.exact, INT32_MAX));
}

// No longer than the first argument.
DataType part_of(const Terms& arguments) { return {Dt::wstr, arguments[0]->type.length}; }

DataType part_of(const Terms& arguments, const Term& count) {
  DataType type = part_of(arguments);
  const Value* known = count->known();
  if (known != nullptr && !known->is_null() && known->exact() > 0 &&
      known->exact() < (type.length > 0 ? type.length : INT32_MAX)) {
    type.length = static_cast<int>(known->exact());
  }
  return type;
}

// Only a value that is not known to be in range needs a test for faults.
bool may_be_below(const Term& term, int least) {
  const Value* known = term->known();
  return known == nullptr || (!known->is_null() && known->exact() < least);
}

Term substring(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      part_of(a, a[2]), a, {may_be_below(a[1], 1) || may_be_below(a[2], 0)},
      [](const Scalars& v, Frame& frame) {
        if (v[1].exact < 1) return frame.fail("The start is below 1");
        if (v[2].exact < 0) return frame.fail(negative_length);
        return text_of(
            characters.first(characters.after(v[0].text, count_of(v[1]) - 1), count_of(v[2])));
      },
      {},
      [](std::vector<plan::Expr> given, const StepCall& call) {
        const plan::Expr start = plan::converted(given[1], bigint_type);
        given[1] = plan::operation(
            plan::Op::choice, bigint_type,
            {plan::condition(plan::Op::greater, {start, plan::constant(0, bigint_type)}), start,
             plan::constant({}, bigint_type)});
        return as_function("SUBSTRING")(std::move(given), call);
      });
}

template <bool FromLeft>
Term end_of(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      part_of(a, a[1]), a, {may_be_below(a[1], 0)},
      [](const Scalars& v, Frame& frame) {
        if (v[1].exact < 0) return frame.fail(negative_length);
        return text_of(FromLeft ? characters.first(v[0].text, count_of(v[1]))
                                : characters.last(v[0].text, count_of(v[1])));
      },
      {}, as_function(FromLeft ? "LEFT" : "RIGHT"));
}

template <std::string_view (*Trim)(std::string_view, std::string_view)>
Term trimmed(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      part_of(a), a, {}, [](const Scalars& v, Frame&) { return text_of(Trim(v[0].text, " ")); }, {},
      as_function(Trim == trim        ? "TRIM"
                  : Trim == trim_left ? "LTRIM"
                                      : "RTRIM"));
}

template <bool Upper>
Term in_case(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      part_of(a), a, {},
      [](const Scalars& v, Frame& frame) {
        std::string& room = frame.room();
        if (!is_ascii(v[0].text))
          return text_of(room = Upper ? to_upper(v[0].text) : to_lower(v[0].text));
        constexpr char first = Upper ? 'a' : 'A';
        for (char& letter : room.append(v[0].text)) {
          if (letter >= first && letter < first + 26) letter ^= 0x20;
        }
        return text_of(room);
      },
      {}, as_function(Upper ? "UPPER" : "LOWER"));
}

Term reverse(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      part_of(a), a, {},
      [](const Scalars& v, Frame& frame) {
        const std::string_view text = v[0].text;
        std::string& room = frame.room().append(text);
        for (std::size_t at = 0; at < text.size();) {
          const std::size_t start = at;
          next_character(text, at);
          text.copy(&room[text.size() - at], at - start, start);
        }
        return text_of(room);
      },
      {}, as_function("REVERSE"));
}

Term length(const Terms& a, const Setting& setting) {
  const DataType& type = a[0]->type;
  if (is_string(type)) {
    return strict_term(
        {Dt::i4}, a, {}, [](const Scalars& v, Frame&) { return Scalar{utf16_length(v[0].text)}; },
        {}, as_function("code-units"));
  }
  if (!type.is_text() && type.id != Dt::image) throw mistyped("LEN does not take {}", type.name());
  return strict_term({Dt::i4}, {cast(a[0], {Dt::image}, setting)}, {},
                     [](const Scalars& v, Frame&) { return Scalar{v[0].text.size()}; });
}

Term code_point(const Terms& a, const Setting& /*setting*/) {
  return strict_term({Dt::ui2}, a, {}, [](const Scalars& v, Frame&) {
    if (v[0].text.empty()) return null_scalar;
    std::size_t at = 0;
    const int character = static_cast<int>(next_character(v[0].text, at));
    return Scalar{character > 0xFFFF ? int{U16_LEAD(character)} : character};
  });
}

Term hex(const Terms& a, const Setting& /*setting*/) {
  const int bytes = bytes_of(a[0]->type);
  return strict_term({Dt::wstr, 2 * bytes}, a, {}, [bytes](const Scalars& v, Frame& frame) {
    const auto bits = static_cast<std::uint64_t>(v[0].exact) & (UINT64_MAX >> (64 - 8 * bytes));
    return text_of(frame.room() = formatted("{:X}", bits));
  });
}

Term find_string(const Terms& a, const Setting& /*setting*/) {
  return strict_term(
      {Dt::i4}, a, {may_be_below(a[2], 1)},
      [](const Scalars& v, Frame& frame) {
        if (v[2].exact < 1) return frame.fail(bad_occurrence);
        std::size_t at = v[1].text.empty() ? nowhere : v[0].text.find(v[1].text);
        for (std::size_t left = count_of(v[2]) - 1; left > 0 && at != nowhere; --left) {
          at = v[0].text.find(v[1].text, at + 1);
        }
        return Scalar{at == nowhere ? 0 : utf16_length(v[0].text.substr(0, at)) + 1};
      },
      {}, as_function("first-place"));
}

Term replace(const Terms& a, const Setting& setting) {
  const auto size_of = [](const Term& term) -> std::optional<std::size_t> {
    if (term->known() == nullptr || term->known()->is_null()) return std::nullopt;
    return utf16_length(term->known()->text());
  };
  const bool shrinks = size_of(a[2]) && *size_of(a[2]) <= size_of(a[1]).value_or(1);
  const auto compute = [shrinks](const Scalars& v, Frame& frame) {
    std::string_view rest = v[0].text;
    if (v[1].text.empty()) return text_of(rest);
    std::string& room = frame.room();
    for (std::size_t at = rest.find(v[1].text); at != nowhere; at = rest.find(v[1].text)) {
      room.append(rest.substr(0, at)).append(v[2].text);
      rest.remove_prefix(at + v[1].text.size());
      if (!shrinks && room.size() > max_text_size) return frame.overflow({Dt::wstr});
    }
    return text_of(room.append(rest));
  };
  if (shrinks) return strict_term(part_of(a), a, {}, compute, {}, as_function("replace-bytes"));
  return within_text_limit(
      strict_term({Dt::wstr}, a, fallible, compute, {}, as_function("replace-bytes")), setting);
}

Term replicate(const Terms& a, const Setting& setting) {
  // One more than fits is enough to be cut and reported.
  const std::size_t most = setting.in_data_flow ? max_flow_text_length + 1 : SIZE_MAX;
  const auto compute = [most](const Scalars& v, Frame& frame) {
    if (v[1].exact < 0) return frame.fail("The count is negative");
    const std::size_t times = v[0].text.empty() ? 0 : std::min(count_of(v[1]), most);
    if (times * v[0].text.size() > max_text_size) return frame.overflow({Dt::wstr});
    std::string& room = frame.room();
    for (std::size_t i = 0; i < times; ++i) room += v[0].text;
    return text_of(room);
  };
  return within_text_limit(strict_term({Dt::wstr}, a, fallible, compute), setting);
}

// Takes the next run of characters that are no delimiters. Empty if there is none.
std::string_view take_token(std::string_view& text, std::string_view delimiters) {
  std::size_t start = 0;
  std::size_t end = 0;
  for (std::size_t at = 0; at < text.size(); end = at) {
    next_character(text, at);
    if (delimiters.find(text.substr(end, at - end)) == nowhere) continue;
    if (end > start) break;
    start = at;
  }
  const std::string_view token = text.substr(start, end - start);
  text.remove_prefix(end);
  return token;
}

Term token(const Terms& a, const Setting& /*setting*/) {
  return strict_term(part_of(a), a, {may_be_below(a[2], 1)}, [](const Scalars& v, Frame& frame) {
    if (v[2].exact < 1) return frame.fail(bad_occurrence);
    std::string_view rest = v[0].text;
    for (std::size_t left = count_of(v[2]) - 1; left > 0 && !rest.empty(); --left) {
      take_token(rest, v[1].text);
    }
    return text_of(take_token(rest, v[1].text));
  });
}

Term token_count(const Terms& a, const Setting& /*setting*/) {
  const auto compute = [a](Frame& frame) {
    Scalar text = a[0]->compute(frame);
    const Scalar delimiters = a[1]->compute(frame);
    if (text.is_null) return Scalar{0};
    if (delimiters.is_null) return null_scalar;
    int count = 0;
    while (!take_token(text.text, delimiters.text).empty()) ++count;
    return Scalar{count};
  };
  return make_term({{Dt::i4}, compute}, a);
}

constexpr auto functions = std::to_array<Function>({
    {"CODEPOINT", "s", code_point},
    {"FINDSTRING", "ssi", find_string},
    {"HEX", "i", hex},
    {"LEFT", "si", end_of<true>},
    {"LEN", "*", length},
    {"LOWER", "s", in_case<false>},
    {"LTRIM", "s", trimmed<trim_left>},
    {"REPLACE", "sss", replace},
    {"REPLICATE", "si", replicate},
    {"REVERSE", "s", reverse},
    {"RIGHT", "si", end_of<false>},
    {"RTRIM", "s", trimmed<trim_right>},
    {"SUBSTRING", "sii", substring},
    {"TOKEN", "ssi", token},
    {"TOKENCOUNT", "ss", token_count},
    {"TRIM", "s", trimmed<trim>},
    {"UPPER", "s", in_case<true>},
});

}  // namespace

std::span<const Function> text_functions() { return functions; }

}  // namespace kontor::packages::expressions
