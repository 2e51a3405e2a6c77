// The components that compute columns, row by row.
#include <algorithm>

#include <unicode/translit.h>

#include "base/text.h"
#include "packages/flow/components.h"
#include "packages/flow/expressions.h"
#include "plan/meaning.h"
#include "types/unicode.h"

namespace kontor::packages::flow {
namespace {

// Windows's LCMAP flags.
constexpr std::int64_t lower_case = 0x100;
constexpr std::int64_t upper_case = 0x200;
constexpr std::int64_t byte_reversal = 0x800;
constexpr std::int64_t linguistic_casing = 0x1000000;
constexpr auto transliterations = std::to_array<std::pair<std::int64_t, const char*>>({
    {0x100000, "Katakana-Hiragana"},
    {0x200000, "Hiragana-Katakana"},
    {0x400000, "Fullwidth-Halfwidth"},
    {0x800000, "Halfwidth-Fullwidth"},
    {0x2000000, "Traditional-Simplified"},
    {0x4000000, "Simplified-Traditional"},
});

Kernel character_map(std::int64_t flags, int locale) {
  constexpr int turkish = 0x1F;
  if ((flags & byte_reversal) != 0) throw unsupported("byte reversal in a Character Map");
  if ((flags & linguistic_casing) != 0 && (locale & 0x3FF) == turkish)
    throw unsupported("Turkish casing in a Character Map");
  std::string rules = "Null";
  for (const auto& [flag, name] : transliterations) {
    if ((flags & flag) != 0) rules += formatted(";{}", name);
  }
  UErrorCode status = U_ZERO_ERROR;
  const std::shared_ptr<const icu::Transliterator> mapper(
      rules == "Null" ? nullptr
                      : icu::Transliterator::createInstance(rules.c_str(), UTRANS_FORWARD, status));
  if (U_FAILURE(status) != 0) throw unsupported(formatted("the character mapping {}", rules));
  return rowwise([flags, mapper](std::string_view given) {
    std::string text(given);
    if (mapper) {
      icu::UnicodeString wide = icu::UnicodeString::fromUTF8(text);
      mapper->transliterate(wide);
      text.clear();
      wide.toUTF8String(text);
    }
    if ((flags & lower_case) != 0) return to_lower(text);
    return (flags & upper_case) != 0 ? to_upper(text) : text;
  });
}

}  // namespace

void derive_columns(Step& step) {
  Flow flow = step.take();
  const Flow given = flow;
  for (const Column& column : step.input().columns) {
    if (column.is_written) step.replace(column, compute(step, flow, given, column));
  }
  for (const Column& column : step.output().columns)
    step.run.put(flow, column.lineage, compute(step, flow, given, column));
  step.send(std::move(flow));
}

void convert_columns(Step& step) {
  Flow flow = step.take();
  for (const Column& column : step.output().columns) {
    const Operand from = flow.at(column.settings.get("SourceInputColumnLineageID"));
    step.run.put(flow, column.lineage, step.convert(flow, from, column, codes::conversion));
  }
  step.send(std::move(flow));
}

void copy_columns(Step& step) {
  Flow flow = step.take();
  for (const Column& column : step.output().columns)
    flow.columns[column.lineage] = flow.at(column.settings.get("copyColumnId"));
  step.send(std::move(flow));
}

void map_characters(Step& step) {
  Flow flow = step.take();
  const auto mapped = [&](const Operand& from, const Column& column) {
    if (!from.value->type.is_text())
      throw Error(errors::bad_package, "The column '{}' is not text.", column.name);
    const Kernel kernel = character_map(column.settings.number("MapFlags"), step.rules().locale);
    return step.convert(
        flow,
        {step.run.call(kernel, {"the Character Map"}, from.value->type, {from.value}), {Dt::wstr}},
        column, codes::conversion);
  };
  for (const Column& column : step.input().columns) {
    if (column.is_written) step.replace(column, mapped(flow[column], column));
  }
  for (const Column& column : step.output().columns)
    step.run.put(flow, column.lineage,
                 mapped(flow.at(column.settings.get("InputColumnLineageID")), column));
  step.send(std::move(flow));
}

void audit(Step& step) {
  constexpr std::array items{
      "ExecutionInstanceGUID", "PackageID", "PackageName", "VersionGUID", "StartTime",
      "MachineName",           "UserName",  "TaskName",    "TaskID"};
  Flow flow = step.take();
  for (const Column& column : step.output().columns) {
    const auto item = static_cast<std::size_t>(column.settings.number("LineageItemSelected"));
    if (item >= items.size()) throw Error(errors::bad_package, "It has no audit type {}.", item);
    const Datum datum = step.run.variable(formatted("System::{}", items[item]));
    const Operand given{plan::constant(datum.value, datum.type.held_as()), datum.type};
    step.run.put(flow, column.lineage, {try_convert(given, column.type).value, column.type});
  }
  step.send(std::move(flow));
}

}  // namespace kontor::packages::flow
