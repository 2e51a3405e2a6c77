#include "engine/spark/sql/expressions.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/spark/sql/conversions.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/formulas.h"
#include "engine/spark/sql/keys.h"
#include "engine/spark/sql/select.h"
#include "engine/spark/sql/shapes.h"
#include "types/unicode.h"

namespace kontor::engine::spark {
namespace {

using plan::Expr;
using plan::Expression;
using plan::Op;

// A shared node is written once for each use, so nested NULLIFs and their like grow exponentially.
constexpr std::size_t max_nodes = 50'000;

std::string_view symbol_of(Op op) {
  switch (op) {
    case Op::all: return " AND ";
    case Op::any: return " OR ";
    case Op::not_equal: return " <> ";
    case Op::less: return " < ";
    case Op::less_or_equal: return " <= ";
    case Op::greater: return " > ";
    case Op::greater_or_equal: return " >= ";
    case Op::not_distinct: return " <=> ";
    case Op::bit_and: return " & ";
    case Op::bit_or: return " | ";
    case Op::bit_xor: return " ^ ";
    default: return " = ";
  }
}

bool is_text_key(const Expr& expression, KeyUse use) {
  const auto* key = expression->get<plan::Key>();
  return key != nullptr && key->use == use && expression->arguments[0]->type.is_text();
}

bool is_ascii_constant(const Expr& expression) {
  const Value* value = expression->constant();
  return value != nullptr && (value->is_null() || is_ascii(value->text()));
}

void require_latin(const Expr& bound) {
  const Value* key = bound->constant();
  if (key != nullptr && !key->is_null() && !has_latin_weights(key->text())) {
    throw not_on_cluster("<, > or BETWEEN with constant text outside the Latin alphabet");
  }
}

// The first words of a signature, up to the numbers that tell calls apart.
std::string feature_of(const plan::KernelCall& call) {
  if (call.meaning == nullptr) {
    return std::string(trim(call.signature.substr(0, call.signature.find_first_of("0123456789"))));
  }
  std::string name = call.meaning->name;
  if (call.meaning->rules.language != Language::tsql) name = ascii_lower(name);
  std::ranges::replace(name, '-', ' ');
  return name;
}

std::string conversion_name(const Expression& expression) {
  return formatted("converting {} to {}", name_of(expression.arguments[0]->type.id),
                   name_of(expression.type.id));
}

}  // namespace

Sql ExpressionWriter::write(const Expr& expression) {
  if (++nodes_ > max_nodes) {
    throw Error(errors::limit_exceeded,
                "The query expands to more than {} terms. Split it into several statements.",
                max_nodes);
  }
  const Expression& e = *expression;
  if (const auto found = shared_.find(&e); found != shared_.end()) return found->second;
  return match(
      e.node, [&](const plan::Constant& c) { return literal(c.value, e.type); },
      [&](const plan::Reference& r) { return column_name(r.column); },
      [&](const plan::Operation& o) { return operation(o.op, e); },
      [&](const plan::Convert&) { return computed(e); },
      [&](const plan::Key&) { return key(e, false); },
      [&](const plan::KernelCall&) { return call(e); },
      [&](const plan::Subquery& s) { return subquery(s, e); },
      [&](const plan::Failure& f) {
        return cast(site_.failure([error = f.error](std::string_view) { return *error; }), e.type);
      });
}

Sql ExpressionWriter::with_shared_parts(const Expr& expression) {
  std::map<const Expression*, int> uses;
  // Each comes after its own parts.
  std::vector<Expr> parts;
  const std::function<void(const Expr&)> count = [&](const Expr& part) {
    if (part->arguments.empty() || shared_.contains(part.get()) || ++uses[part.get()] > 1) return;
    std::ranges::for_each(part->arguments, count);
    parts.push_back(part);
  };
  count(expression);
  std::erase_if(parts, [&](const Expr& part) { return uses[part.get()] == 1; });
  const std::function<Sql(std::size_t)> from = [&](std::size_t index) {
    if (index == parts.size()) return write(expression);
    return let(write(parts[index]), [&](const Sql& name) {
      shared_[parts[index].get()] = name;
      Sql sql = from(index + 1);
      shared_.erase(parts[index].get());
      return sql;
    });
  };
  return from(0);
}

// Spark's own IN gives false for NULL, except where it makes a NOT IN into a join.
Sql ExpressionWriter::condition(const Expr& expression, bool is_conjunct) {
  const auto* operation = expression->get<plan::Operation>();
  if (operation != nullptr && (operation->op == Op::all || operation->op == Op::any)) {
    std::vector<Sql> parts;
    for (const Expr& part : expression->arguments) {
      parts.push_back(condition(part, is_conjunct && operation->op == Op::all));
    }
    return "(" + join(parts, symbol_of(operation->op)) + ")";
  }
  const bool negated = operation != nullptr && operation->op == Op::negation && is_conjunct;
  const Expr& test = negated ? expression->arguments[0] : expression;
  const auto* query = test->get<plan::Subquery>();
  if (query == nullptr || query->kind != plan::SubqueryKind::any) return write(expression);
  if (query->comparison != Op::equal) {
    return negated ? write(expression) : has_match(*query, test->arguments[0], "");
  }
  const Sql operand = write(test->arguments[0]);
  return formatted("({}{} IN ({}))", operand, negated ? " NOT" : "", rows_of(*query));
}

Sql ExpressionWriter::list(std::span<const Expr> expressions, std::string_view separator) {
  std::vector<Sql> parts;
  parts.reserve(expressions.size());
  for (const Expr& expression : expressions) parts.push_back(write(expression));
  return join(parts, separator);
}

Sql ExpressionWriter::operation(Op op, const Expression& expression) {
  const std::span<const Expr> arguments = expression.arguments;
  switch (op) {
    case Op::all:
    case Op::any: return formatted("({})", list(arguments, symbol_of(op)));
    case Op::negation: return formatted("(NOT {})", write(arguments[0]));
    case Op::is_null: return formatted("({} IS NULL)", write(arguments[0]));
    case Op::coalesce: return formatted("coalesce({})", list(arguments));
    case Op::choice: {
      Sql sql = "CASE";
      for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
        sql +=
            i % 2 == 0 ? " WHEN " + condition(arguments[i], false) : " THEN " + write(arguments[i]);
      }
      return sql + " ELSE " + write(arguments.back()) + " END";
    }
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::modulo: return computed(expression);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: {
      const Sql left = cast(write(arguments[0]), bigint_type);
      return cast(formatted("{}{}{}", left, symbol_of(op), cast(write(arguments[1]), bigint_type)),
                  expression.type);
    }
    case Op::concatenate: return formatted("concat({})", list(arguments));
    case Op::year: return formatted("year({})", write(arguments[0]));
    case Op::month: return formatted("month({})", write(arguments[0]));
    case Op::day: return formatted("day({})", write(arguments[0]));
    default: return comparison(op, arguments);
  }
}

Sql ExpressionWriter::comparison(Op op, std::span<const Expr> operands) {
  if (std::ranges::any_of(operands, [](const Expr& e) { return is_text_key(e, KeyUse::order); })) {
    std::ranges::for_each(operands, require_latin);
  }
  std::vector<Sql> parts;
  for (const Expr& operand : operands) {
    const bool meets_ascii = is_text_key(operand, KeyUse::equality) &&
                             std::ranges::all_of(operands, [&](const Expr& other) {
                               return &other == &operand || is_ascii_constant(other);
                             });
    parts.push_back(meets_ascii ? key(*operand, true) : write(operand));
  }
  if (op != Op::in_list) return formatted("({})", join(parts, symbol_of(op)));
  return formatted("({} IN ({}))", parts[0], join(std::span(parts).subspan(1), ", "));
}

Sql ExpressionWriter::key(const Expression& expression, bool meets_ascii) {
  const KeyUse use = expression.get<plan::Key>()->use;
  const Type& type = expression.arguments[0]->type;
  return node(expression,
              formatted("{} {}", use == KeyUse::order ? "sorting" : "comparing", name_of(type.id)),
              false, [&](const Node& n) { return cast(key_of(n, use, meets_ascii), n.type); });
}

// Of an operation of arithmetic or a conversion.
Sql ExpressionWriter::computed(const Expression& expression) {
  if (const auto* convert = expression.get<plan::Convert>()) {
    return node(expression, conversion_name(expression), convert->conversion.null_on_error,
                [&](const Node& n) {
                  const Sql sql = converted(n, convert->conversion);
                  const bool is_same =
                      sql == n[0] && spark_type(n.type) == spark_type(n.type_of(0));
                  return is_same ? sql : cast(sql, n.type);
                });
  }
  const Op op = expression.get<plan::Operation>()->op;
  return node(expression, formatted("arithmetic of {}", name_of(expression.type.id)), false,
              [&](const Node& n) { return cast(calculated(n, op), n.type); });
}

Sql ExpressionWriter::call(const Expression& expression) {
  const plan::KernelCall& call = *expression.get<plan::KernelCall>();
  const plan::Meaning* meaning = call.meaning.get();
  if (meaning != nullptr && meaning->restated)
    return with_shared_parts(meaning->restated(expression.arguments));
  const Formula* formula = meaning != nullptr ? find_formula(*meaning) : nullptr;
  if (formula == nullptr) throw not_on_cluster(feature_of(call));
  const std::string feature =
      meaning->name == "cast" ? conversion_name(expression)
      : meaning->attempt
          ? formatted("converting {} to {} in a data flow",
                      name_of(expression.arguments[0]->type.id), name_of(meaning->attempt().to.id))
          : feature_of(call);
  return node(expression, feature, meaning->gives_null, [&](const Node& n) {
    const Sql sql = formula->write != nullptr ? formula->write(n) : n.with(formula->pattern);
    return formula->is_opaque ? sql : cast(sql, n.type);
  });
}

Sql ExpressionWriter::node(const Expression& expression, std::string feature, bool gives_null,
                           const NodeWriter& writer) {
  std::vector<Sql> values;
  values.reserve(expression.arguments.size());
  for (const Expr& argument : expression.arguments) values.push_back(write(argument));
  return let(values, [&](std::span<const Sql> names) {
    std::vector<Term> terms;
    for (const Expr& argument : expression.arguments) {
      const std::size_t index = terms.size();
      const Value* known = argument->constant();
      terms.push_back({known != nullptr ? values[index] : names[index], argument->type, known});
    }
    return writer(Node(site_, expression, std::move(terms), std::move(feature), gives_null));
  });
}

Sql ExpressionWriter::subquery(const plan::Subquery& query, const Expression& expression) {
  if (query.kind == plan::SubqueryKind::exists) return formatted("EXISTS({})", rows_of(query));
  if (query.kind == plan::SubqueryKind::scalar) return formatted("({})", rows_of(query));
  const Sql found = has_match(query, expression.arguments[0], "");
  return formatted("CASE WHEN {} THEN true WHEN NOT {} THEN false END", found,
                   has_match(query, expression.arguments[0], " IS NULL"));
}

Sql ExpressionWriter::has_match(const plan::Subquery& query, const Expr& operand,
                                std::string_view test) {
  std::set<plan::ColumnId> read;
  plan::collect_references(operand, read);
  require_near(read);
  const Sql value = write(operand);
  if (value.find("(SELECT ") != Sql::npos && !read.empty()) {
    throw not_on_cluster("a subquery as the operand of IN, ANY or ALL");
  }
  return formatted("EXISTS(SELECT 1 FROM ({}) WHERE ({}{}{}){})", rows_of(query), value,
                   symbol_of(query.comparison), column_name(query.column), test);
}

std::string ExpressionWriter::rows_of(const plan::Subquery& query) {
  const bool has_column = query.kind != plan::SubqueryKind::exists;
  return correlated(query.relation, [&] {
    return subquery_writer_(query.relation,
                            has_column ? std::optional(query.column) : std::nullopt);
  });
}

std::string ExpressionWriter::correlated(const plan::Rel& relation,
                                         const std::function<std::string()>& write) {
  std::set<plan::ColumnId> read = outer_columns(relation);
  require_near(read);
  std::swap(outer_, read);
  try {
    std::string sql = write();
    outer_ = std::move(read);
    return sql;
  } catch (const Error&) {
    outer_ = std::move(read);
    throw;
  }
}

void ExpressionWriter::require_near(const std::set<plan::ColumnId>& read) const {
  if (std::ranges::any_of(read, [&](plan::ColumnId id) { return outer_.contains(id); })) {
    throw not_on_cluster("a subquery that reads a column from two levels further out");
  }
}

}  // namespace kontor::engine::spark
