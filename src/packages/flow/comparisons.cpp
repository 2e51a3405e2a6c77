#include "packages/flow/comparisons.h"

#include <algorithm>

#include "base/text.h"
#include "plan/meaning.h"

namespace kontor::packages::flow {
namespace {

constexpr std::int64_t ignore_case = 1;
constexpr std::int64_t ignore_accents = 2;
constexpr std::int64_t ignore_kana = 0x10000;
constexpr std::int64_t ignore_width = 0x20000;

// By the language in Windows's number for a locale. The others have the general order.
constexpr auto alphabets = std::to_array<std::pair<int, std::string_view>>({
    {0x04, "Chinese_PRC"},      {0x05, "Czech"},
    {0x06, "Danish_Norwegian"}, {0x0A, "Modern_Spanish"},
    {0x0B, "Finnish_Swedish"},  {0x0E, "Hungarian"},
    {0x0F, "Icelandic"},        {0x11, "Japanese"},
    {0x12, "Korean_Wansung"},   {0x14, "Danish_Norwegian"},
    {0x15, "Polish"},           {0x18, "Romanian"},
    {0x1A, "Croatian"},         {0x1B, "Slovak"},
    {0x1D, "Finnish_Swedish"},  {0x1E, "Thai"},
    {0x1F, "Turkish"},          {0x24, "Slovenian"},
    {0x25, "Estonian"},         {0x26, "Latvian"},
    {0x27, "Lithuanian"},       {0x2A, "Vietnamese"},
});

Collation collation_for(int locale, std::int64_t flags) {
  if ((flags & ~(ignore_case | ignore_accents | ignore_kana | ignore_width)) != 0)
    throw unsupported("comparing text without its symbols");
  const auto* alphabet =
      std::ranges::find(alphabets, locale & 0x3FF, &std::pair<int, std::string_view>::first);
  const std::string name =
      formatted("{}_C{}_A{}{}{}", alphabet == alphabets.end() ? "Latin1_General" : alphabet->second,
                (flags & ignore_case) != 0 ? 'I' : 'S', (flags & ignore_accents) != 0 ? 'I' : 'S',
                (flags & ignore_kana) != 0 ? "" : "_KS", (flags & ignore_width) != 0 ? "" : "_WS");
  const std::optional<Collation> collation = Collation::named(name);
  if (!collation) throw unsupported(formatted("comparing text in the locale {}", locale));
  return *collation;
}

}  // namespace

std::vector<plan::Expr> keys_of(const Step& step, const plan::Expr& value, std::int64_t flags,
                                KeyUse use) {
  if (!value->type.is_text() || (flags == 0 && use == KeyUse::equality))
    return {plan::key(value, use)};
  const Type type =
      Type::sized(TypeId::nvarchar, Type::unlimited, collation_for(step.rules().locale, flags));
  // A collation does not see them, and SSIS does.
  const Kernel trailing_spaces =
      rowwise([](std::string_view text) { return text.size() - trim_right(text).size(); });
  return {plan::key(plan::converted(value, type), use),
          plan::meant_call({"trailing spaces", trailing_spaces}, {"trailing-spaces"}, int_type,
                           {value})};
}

std::vector<plan::SortKey> sort_keys(const Step& step, std::vector<Ordered> columns) {
  std::ranges::sort(columns, {}, [](const Ordered& each) { return std::abs(each.position); });
  std::vector<plan::SortKey> keys;
  for (const Ordered& column : columns) {
    if (column.position == 0) continue;
    for (const plan::Expr& key : keys_of(step, column.value, column.flags, KeyUse::order))
      keys.push_back({key, column.position < 0});
  }
  return keys;
}

}  // namespace kontor::packages::flow
