#include "engine/spark/errors.h"

#include <array>
#include <charconv>
#include <ranges>

#include "base/text.h"

namespace kontor::engine::spark {
namespace {

constexpr std::string_view raised = "[USER_RAISED_EXCEPTION] ";
constexpr std::string_view opening = "<kontor:";
constexpr std::string_view closing = ":kontor>";
constexpr std::size_t longest_detail = 400;

struct Translation {
  // The start of Spark's class.
  std::string_view sign;
  int number;
  std::string_view message;
  // Whether Spark's own words tell the user something more.
  bool detailed = false;
};

constexpr std::string_view overflow = "Arithmetic overflow error.";
constexpr std::string_view by_zero = "Divide by zero error encountered.";
constexpr std::string_view unreadable =
    "The cluster cannot read a file. Its workers must see the storage and the scripts' files at "
    "the same paths as Kontor.";

constexpr auto translations = std::to_array<Translation>({
    {"[ARITHMETIC_OVERFLOW", errors::overflow, overflow},
    {"[BINARY_ARITHMETIC_OVERFLOW", errors::overflow, overflow},
    {"[CAST_OVERFLOW", errors::overflow, overflow},
    {"[NUMERIC_VALUE_OUT_OF_RANGE", errors::overflow, overflow},
    {"[DIVIDE_BY_ZERO", errors::divide_by_zero, by_zero},
    {"[REMAINDER_BY_ZERO", errors::divide_by_zero, by_zero},
    {"[SCALAR_SUBQUERY_TOO_MANY_ROWS", 512,
     "Subquery returned more than 1 value. This is not permitted when the subquery follows =, !=, "
     "<, <= , >, >= or when the subquery is used as an expression."},
    {"[OPERATION_CANCELED", errors::cancelled, "The request was cancelled on the cluster."},
    {"[UNABLE_TO_ACQUIRE_MEMORY", 701, "The cluster has not enough memory to run this query.",
     true},
    {"[PATH_NOT_FOUND", errors::storage, unreadable, true},
    {"[FAILED_READ_FILE", errors::storage, unreadable, true},
    {"[TASK_WRITE_FAILED", errors::storage, "The cluster cannot write to the storage.", true},
});

// Later lines quote the generated SQL.
std::string_view first_line(std::string_view message) {
  message = trim_left(message, "\n");
  return utf16_prefix(message.substr(0, message.find('\n')), longest_detail);
}

}  // namespace

std::string Failures::add(ErrorMaker make, std::string_view detail) {
  makers_.push_back(std::move(make));
  return formatted("raise_error(concat('{}{}:', coalesce({}, ''), '{}'))", opening,
                   makers_.size() - 1, detail, closing);
}

Error Failures::translated(const Causes& causes) const {
  for (std::string_view message : std::views::reverse(causes)) {
    if (message.starts_with(raised) && message.substr(raised.size()).starts_with(opening)) {
      message.remove_prefix(raised.size() + opening.size());
      std::size_t index = makers_.size();
      std::from_chars(message.begin(), message.end(), index);
      message = message.substr(0, message.rfind(closing));
      if (index < makers_.size()) return makers_[index](message.substr(message.find(':') + 1));
    }
    if (message.starts_with("[UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY"))
      return unsupported("a subquery that is correlated in this way on a cluster");
    for (const Translation& translation : translations) {
      if (!message.starts_with(translation.sign)) continue;
      return translation.detailed
                 ? Error(translation.number, "{} {}", translation.message, first_line(message))
                 : Error(translation.number, "{}", translation.message);
    }
  }
  return {errors::internal, "The cluster could not run the statement. {}",
          causes.empty() ? "" : first_line(causes.back())};
}

}  // namespace kontor::engine::spark
