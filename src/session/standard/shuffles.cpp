#include "session/standard/shuffles.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

namespace kontor::session::standard {

namespace {

// Each takes four bytes.
constexpr std::int64_t most_numbers = 100'000'000;

Error changed_files() {
  return {errors::storage,
          "The files of a table changed while the statement read them. Run it again."};
}

const plan::KernelCall* volatile_call(const plan::Expr& value) {
  const auto* call = value->get<plan::KernelCall>();
  return call != nullptr && call->is_volatile ? call : nullptr;
}

bool is_shuffle(const plan::Window& window) {
  const plan::WindowCall& only = window.calls.at(0);
  if (window.calls.size() != 1 || only.call.function != plan::Function::row_number ||
      !only.partition.empty() || only.order.size() != 1)
    return false;
  const plan::KernelCall* call = volatile_call(only.order[0].value);
  return call != nullptr && (call->signature == "RAND" || call->signature == "RANDOM");
}

bool is_repeatable(const plan::Rel& rows) {
  bool repeatable = true;
  plan::for_each_relation(rows, [&](const plan::Relation& part) {
    repeatable = repeatable &&
                 (part.get<plan::Scan>() || part.get<plan::LakeScan>() ||
                  part.get<plan::Filter>() || part.get<plan::Compute>() || part.get<plan::Join>());
  });
  plan::for_each_expression(rows, [&](const plan::Expr& whole) {
    plan::rewrite(whole, [&](const plan::Expr& part) {
      repeatable = repeatable && volatile_call(part) == nullptr;
      return plan::Expr();
    });
  });
  return repeatable;
}

Kernel dealer(std::int64_t count) {
  struct Deck {
    std::vector<std::int32_t> numbers;
    std::atomic<std::size_t> dealt;
  };
  const auto deck = std::make_shared<Deck>();
  deck->numbers.resize(static_cast<std::size_t>(count));
  std::iota(deck->numbers.begin(), deck->numbers.end(), 1);
  std::ranges::shuffle(deck->numbers, std::mt19937_64(std::random_device()()));
  return [deck](std::span<const Vector> /*arguments*/, const Vector& result, std::size_t rows) {
    const std::size_t first = deck->dealt.fetch_add(rows);
    if (first + rows > deck->numbers.size()) throw changed_files();
    for (std::size_t row = 0; row < rows; ++row) result.set(row, deck->numbers[first + row]);
  };
}
}  // namespace

void DealtRows::confirm(std::int64_t read) const {
  if (count.value_or(read) != read) throw changed_files();
}

DealtRows with_dealt_numbers(Runtime& runtime, bind::Binder& binder, const plan::Rel& relation) {
  if (const auto* compute = relation->get<plan::Compute>()) {
    const DealtRows input = with_dealt_numbers(runtime, binder, compute->input);
    return {input.count ? plan::computed(input.relation, compute->columns) : relation, input.count};
  }
  const auto* window = relation->get<plan::Window>();
  if (window == nullptr || !runtime.engine->runs_kernels() || !is_shuffle(*window) ||
      !is_repeatable(window->input))
    return {relation};
  const plan::Call counting{binder.column(bigint_type), plan::Function::count};
  const std::int64_t count =
      runtime
          .rows({plan::relation(plan::Aggregate{window->input, {}, {counting}}), {counting.column}})
          .at(0)
          .at(0)
          .integer();
  if (count > most_numbers) return {relation};
  const plan::Column& number = window->calls[0].call.column;
  return {
      plan::computed(
          window->input,
          {{number, plan::kernel_call({"DEALT NUMBER", dealer(count), true}, number.type, {})}}),
      count};
}

}  // namespace kontor::session::standard
