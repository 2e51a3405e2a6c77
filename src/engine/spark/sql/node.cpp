#include "engine/spark/sql/node.h"

#include <charconv>
#include <ranges>

#include "base/text.h"
#include "types/display.h"
#include "types/hex.h"

namespace kontor::engine::spark {
namespace {

constexpr std::string_view null_text = "null";

Error damaged_detail() { return {errors::internal, "The cluster's error has a damaged value."}; }

Error error_for(const plan::Expression& expression, const std::string& feature,
                std::string_view detail) {
  Row values;
  std::vector<Type> types;
  std::vector<std::string> shown;
  auto parts = std::views::split(detail, ';');
  auto part = parts.begin();
  for (const plan::Expr& argument : expression.arguments) {
    types.push_back(argument->type);
    if (const Value* known = argument->constant()) {
      values.push_back(*known);
      continue;
    }
    if (part == parts.end()) return damaged_detail();
    const std::string_view text((*part).begin(), (*part).end());
    ++part;
    const Value& value = values.emplace_back(value_from_text(text, argument->type));
    shown.push_back(value.is_null() ? "NULL"
                                    : formatted("'{}'", excerpt(display(value, argument->type))));
  }
  try {
    evaluate(plan::kernel_of(expression), values, types, expression.type);
  } catch (const Error& error) {
    return error;
  }
  Error refusal = not_on_cluster(formatted("{} for some values", feature));
  refusal.message += formatted(" A row has {}.", join(shown, " and "));
  return refusal;
}

}  // namespace

Node::Node(Site& site, const plan::Expression& expression, std::vector<Term> terms,
           std::string feature, bool gives_null)
    : arguments(std::move(terms)),
      type(expression.type),
      is_lenient(gives_null),
      site_(site),
      expression_(expression),
      feature_(std::move(feature)) {}

Sql Node::with(std::string_view pattern) const {
  std::vector<Sql> parts;
  parts.reserve(size());
  for (const Term& argument : arguments) parts.push_back(argument.sql);
  return filled(pattern, parts);
}

Sql Node::all() const {
  Sql list;
  for (const Term& argument : arguments) (list += list.empty() ? "" : ", ") += argument.sql;
  return list;
}

Value Node::result_for(const Row& values) const {
  std::vector<Type> types;
  types.reserve(size());
  for (const Term& argument : arguments) types.push_back(argument.type);
  return evaluate(plan::kernel_of(expression_), values, types, type);
}

const Value& Node::known(std::size_t index) const {
  const Value* value = arguments.at(index).known;
  return value != nullptr ? *value : throw refusal("with an option that is no constant");
}

const plan::Meaning& Node::meaning() const { return *expression_.get<plan::KernelCall>()->meaning; }

Sql Node::invalid() const { return is_lenient ? "NULL" : unusual(); }

Sql Node::unusual() const {
  if (failure_) return *failure_;
  std::vector<Sql> parts;
  for (const Term& argument : arguments) {
    if (argument.known == nullptr) parts.push_back(as_exact_text(argument));
  }
  parts.emplace_back("''");
  return failure_.emplace(site_.failure(
      [expression = expression_, feature = feature_](std::string_view detail) {
        return error_for(expression, feature, detail);
      },
      formatted("concat_ws(';', {})", join(parts, ", "))));
}

Sql Node::or_invalid(std::string_view attempt) const {
  return is_lenient ? Sql(attempt) : or_unusual(attempt);
}

Sql Node::or_unusual(std::string_view attempt) const {
  return formatted("coalesce({}, {})", attempt, unless_null(unusual()));
}

Sql Node::unless_null(std::string_view sql) const {
  std::vector<Sql> tests;
  for (const Term& argument : arguments) {
    if (argument.known == nullptr || argument.known->is_null()) {
      tests.push_back(argument.sql + " IS NULL");
    }
  }
  return tests.empty() ? Sql(sql) : choose(join(tests, " OR "), "NULL", sql);
}

Error Node::refusal(std::string_view detail) const {
  return not_on_cluster(detail.empty() ? feature_ : formatted("{} {}", feature_, detail));
}

Sql as_exact_text(const Term& term) {
  const std::string held = spark_type(term.type);
  const std::string_view pattern = held == "STRING" || held == "BINARY" ? "hex(@0)"
                                   : term.type == bit_type  ? "CAST(CAST(@0 AS INT) AS STRING)"
                                   : term.type == date_type ? "CAST(unix_date(@0) AS STRING)"
                                                            : "CAST(@0 AS STRING)";
  return formatted("nvl({}, '{}')", filled(pattern, {term.sql}), null_text);
}

Value value_from_text(std::string_view text, const Type& type) {
  if (text == null_text) return {};
  if (type.is_float()) {
    double real = 0;
    std::from_chars(text.begin(), text.end(), real);
    return type == float_type ? real : double{static_cast<float>(real)};
  }
  Int128 exact = 0;
  if (type.layout() != Layout::text && spark_type(type) != "BINARY") {
    for (const char digit : text) {
      if (digit >= '0' && digit <= '9') exact = exact * 10 + (digit - '0');
    }
    return text.starts_with('-') ? -exact : exact;
  }
  const std::optional<std::string> bytes = from_hex(text);
  if (!bytes) throw damaged_detail();
  if (type.layout() == Layout::text) return *bytes;
  exact = static_cast<unsigned char>(bytes->at(0)) - 128;
  for (const char byte : bytes->substr(1)) exact = exact * 256 + static_cast<unsigned char>(byte);
  return exact;
}

}  // namespace kontor::engine::spark
