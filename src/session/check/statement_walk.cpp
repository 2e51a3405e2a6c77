#include "session/check/statement_walk.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "bind/assignments.h"
#include "bind/coercion.h"
#include "bind/names.h"
#include "bind/query.h"
#include "bind/type_names.h"
#include "bind/writes/modification.h"
#include "session/check/job_steps.h"
#include "session/check/query_walk.h"
#include "session/check/trials.h"
#include "session/control/arguments.h"
#include "session/control/commands.h"
#include "session/control/cursors.h"
#include "session/control/routines.h"
#include "session/control/settings.h"
#include "session/queries.h"
#include "session/requests.h"
#include "syntax/tsql/parser.h"

namespace kontor::session::check {
namespace {

using syntax::ExpressionPtr;
using syntax::Statement;

constexpr int unknown_procedure = 2812;
// A text that doubles in each of a few statements must not fill the memory.
constexpr std::size_t longest_text = std::size_t{1} << 20U;
// Most pieces of dynamic SQL that are not known are names.
constexpr const char* unknown_text = "kontor_unknown";

// What a variable is known or guessed to hold, and has held since it was last executed.
struct Texts {
  std::string last = unknown_text;
  std::vector<std::string> unexecuted;
};

// One batch, body or piece of dynamic SQL, with its variables.
class BodyWalk {
 public:
  BodyWalk(Scratch& scratch, std::set<std::string>& defined)
      : scratch_(scratch),
        runtime_(scratch.runtime),
        defined_(defined),
        outer_variables_(runtime_.context.variables),
        outer_scope_(runtime_.context.variable_scope),
        frame_(std::in_place, runtime_, FrameKind::batch) {}
  BodyWalk(const BodyWalk&) = delete;
  BodyWalk& operator=(const BodyWalk&) = delete;
  ~BodyWalk() {
    frame_.reset();
    runtime_.context.variables = outer_variables_;
    runtime_.context.variable_scope = outer_scope_;
  }

  void walk_text(std::string_view text, int first_line) {
    std::vector<Statement> statements;
    try {
      statements = syntax::tsql::parse_batch(
          text, {first_line, runtime_.context.settings.quoted_identifier});
    } catch (const Error& error) {
      if (scratch_.is_complete || !error.feature.empty()) scratch_.report(error);
    }
    walk(statements);
  }

 private:
  void walk(std::span<const Statement> statements) {
    for (const Statement& outer : statements) {
      for_each_statement(outer, [&](const Statement& statement) {
        if (scratch_.dynamic_depth == 0) scratch_.place = statement.position;
        std::visit([&](const auto& node) { this->visit(node, statement); }, statement.node);
      });
    }
  }

  template <typename Tree>
  void walk_rows(const Tree& tree, const syntax::Options& hints = {}) {
    QueryWalk walk(scratch_);
    walk.walk(tree);
    walk.walk_hints(hints);
    walk.provide_tables();
  }

  plan::Expr value_of(const ExpressionPtr& expression) {
    QueryWalk walk(scratch_);
    return walk.walk(expression);
  }

  void walk_values(const syntax::Expressions& expressions) {
    for (const ExpressionPtr& expression : expressions) value_of(expression);
  }

  void walk_type(const syntax::TypeName& type) {
    if (!type.name.empty()) scratch_.attempt([&] { bind::resolve_type(runtime_.context, type); });
  }

  void walk_column(const syntax::ColumnDefinition& column) {
    walk_type(column.type);
    if (column.computed) value_of(column.computed->expression);
    if (column.collation.text.empty()) return;
    scratch_.attempt([&] { bind::resolve_collation(runtime_.context, column.collation); });
  }

  void walk_definition(const syntax::TableDefinition& definition) {
    for (const syntax::ColumnDefinition& column : definition.columns) walk_column(column);
    for (const syntax::Constraint& rule : definition.constraints) {
      value_of(rule.expression.expression);
    }
    for (const syntax::IndexDefinition& index : definition.indexes) {
      if (index.filter) value_of(index.filter->expression);
    }
  }

  // Runs the statement, so that later ones find what it makes.
  bool request(const Statement& statement) {
    if (scratch_.attempt([&] { dispatch(runtime_, statement); })) return true;
    try_in_parts(scratch_, statement);
    return false;
  }

  void define(const syntax::Name& name) {
    defined_.insert(name_key(name.last()));
    scratch_.make_room(name);
  }

  // One of a type that is missing or refused is declared all the same, as text.
  void declare(const syntax::Identifier& name, const syntax::TypeName& type) {
    if (scratch_.attempt([&] { frame_->declare(name, type); })) return;
    frame_->variables.emplace(name_key(name.text), bind::Variable{sysname_type});
  }

  void declare(const syntax::Identifier& name, const syntax::TableDefinition& table) {
    walk_definition(table);
    if (!scratch_.attempt([&] { frame_->declare(name, table); })) try_in_parts(scratch_, table);
  }

  // A parameter's value is unknown, whatever its default.
  void declare(std::span<const syntax::Parameter> parameters) {
    for (syntax::Parameter parameter : parameters) {
      parameter.default_value = nullptr;
      scratch_.attempt([&] { pass_arguments(runtime_, "", {&parameter, 1}, {}); });
      declare(parameter.name, parameter.type);
    }
  }

  // The text of a sum of strings, with a made-up name for each part that is not known.
  std::string guess_text(const ExpressionPtr& expression) {
    const auto* sum = std::get_if<syntax::Binary>(&expression->node);
    if (sum != nullptr && sum->op == syntax::BinaryOperator::add) {
      std::string text = guess_text(sum->left) + guess_text(sum->right);
      return text.size() <= longest_text ? text : unknown_text;
    }
    const auto* variable = std::get_if<syntax::Variable>(&expression->node);
    if (variable == nullptr) return text_of(expression).value_or(unknown_text);
    const auto found = texts_.find(name_key(variable->name));
    return found != texts_.end() ? found->second.last : unknown_text;
  }

  // A variable holds its last value if that is a constant, and otherwise NULL.
  void assign(const syntax::Identifier& name, const ExpressionPtr& expression) {
    const plan::Expr value = value_of(expression);
    Value known;
    bind::Variable* variable = nullptr;
    scratch_.attempt([&] {
      variable = &frame_->variable(name);
      if (!value) return;
      const plan::Expr converted = bind::coerce(runtime_.context, value, variable->type);
      if (converted->constant() != nullptr) known = *converted->constant();
    });
    if (variable == nullptr) return;
    if (variable->type.is_text()) {
      if (!known.is_null() && known.text().size() > longest_text) known = {};
      std::string text = !known.is_null() ? known.text()
                         : expression     ? guess_text(expression)
                                          : unknown_text;
      Texts& texts = texts_[name_key(name.text)];
      // A text that only grows is not yet complete.
      if (!texts.unexecuted.empty() && text.starts_with(texts.last)) texts.unexecuted.pop_back();
      texts.unexecuted.push_back(texts.last = std::move(text));
    }
    variable->value = std::move(known);
  }

  void walk_dynamic(const std::string& text, const std::string& parameters, bool is_certain) {
    if (scratch_.dynamic_depth == bind::Binder::max_module_depth) return;
    const bind::Settings settings = runtime_.context.settings;
    std::vector<Finding>& findings = scratch_.findings;
    const auto earlier = std::ssize(findings);
    const bool was_complete =
        std::exchange(scratch_.is_complete, scratch_.is_complete && is_certain);
    ++scratch_.dynamic_depth;
    {
      BodyWalk inner(scratch_, defined_);
      std::vector<syntax::Parameter> declared;
      scratch_.attempt([&] { declared = syntax::tsql::parse_parameters(parameters); });
      inner.declare(declared);
      inner.walk_text(text, 1);
    }
    --scratch_.dynamic_depth;
    scratch_.is_complete = was_complete;
    const auto is_of_a_guess = [](const Finding& finding) {
      return ascii_lower(finding.error.message).find(unknown_text) != std::string::npos;
    };
    findings.erase(std::remove_if(findings.begin() + earlier, findings.end(), is_of_a_guess),
                   findings.end());
    runtime_.context.settings = settings;
  }

  std::optional<std::string> text_of(const ExpressionPtr& expression) {
    const plan::Expr value = value_of(expression);
    const Value* known = value && value->type.is_text() ? value->constant() : nullptr;
    return known != nullptr && !known->is_null() ? std::optional(known->text()) : std::nullopt;
  }

  void walk_dynamic(const syntax::Expressions& parts, const std::string& parameters) {
    const auto* variable = std::get_if<syntax::Variable>(&parts[0]->node);
    if (parts.size() == 1 && variable != nullptr) {
      // Any branch may have been the one that set it.
      for (const std::string& text :
           std::exchange(texts_[name_key(variable->name)].unexecuted, {})) {
        walk_dynamic(text, parameters, false);
      }
      return;
    }
    std::string text;
    bool is_certain = true;
    for (const ExpressionPtr& part : parts) {
      text += guess_text(part);
      is_certain = is_certain && std::holds_alternative<syntax::Literal>(part->node);
    }
    walk_dynamic(text, parameters, is_certain);
  }

  void walk_call(const syntax::Execute& call) {
    if (!call.text.empty()) return walk_dynamic(call.text, "");
    const std::vector<syntax::Argument>& arguments = call.arguments;
    for (const syntax::Argument& argument : arguments) value_of(argument.value);
    const std::string name = call.procedure.empty() ? "" : name_key(call.procedure.last());
    if (name == "sp_executesql" && !arguments.empty()) {
      walk_dynamic({arguments[0].value},
                   arguments.size() > 1 ? text_of(arguments[1].value).value_or("") : "");
    }
    walk_job_step(scratch_, call,
                  [&](const std::string& batch) { walk_dynamic(batch, "", false); });
    const auto attempt = [&](const syntax::Execute& form) {
      return scratch_.attempt([&] {
        try {
          execute(runtime_, form, nullptr);
        } catch (const Error& error) {
          if (error.number != unknown_procedure) throw;
          if (!error.feature.empty()) return scratch_.report(error, name);
          if (!name.empty()) scratch_.report_if_built_in("procedure", call.procedure);
        }
      });
    };
    // A faulty argument would hide the name.
    if (!attempt(call)) attempt({call.procedure, call.procedure_variable});
  }

  template <typename Node>
  void visit(const Node& /*node*/, const Statement& whole) {
    request(whole);
  }

  // Their parts come by themselves, or they have none.
  void visit(const syntax::Block& /*node*/, const Statement& /*whole*/) {}
  void visit(const syntax::TryCatch& /*node*/, const Statement& /*whole*/) {}
  void visit(const syntax::Jump& /*node*/, const Statement& /*whole*/) {}
  void visit(const syntax::Label& /*node*/, const Statement& /*whole*/) {}
  void visit(const syntax::CursorCommand& /*node*/, const Statement& /*whole*/) {}

  void visit(const syntax::If& node, const Statement& /*whole*/) {
    for (const syntax::If::Branch& branch : node.branches) value_of(branch.condition);
  }
  void visit(const syntax::While& node, const Statement& /*whole*/) { value_of(node.condition); }
  void visit(const syntax::Return& node, const Statement& /*whole*/) { value_of(node.value); }
  void visit(const syntax::Print& node, const Statement& /*whole*/) { value_of(node.value); }
  void visit(const syntax::WaitFor& node, const Statement& /*whole*/) { value_of(node.time); }
  void visit(const syntax::Throw& node, const Statement& /*whole*/) { walk_values(node.arguments); }
  void visit(const syntax::Execute& node, const Statement& /*whole*/) { walk_call(node); }

  void visit(const syntax::Fetch& node, const Statement& /*whole*/) {
    value_of(node.offset);
    for (const syntax::Identifier& name : node.into) assign(name, nullptr);
  }

  void visit(const syntax::RaiseError& node, const Statement& /*whole*/) {
    walk_values(node.arguments);
    scratch_.attempt([&] { raise_error(runtime_, node); });
  }

  void visit(const syntax::Declare& node, const Statement& /*whole*/) {
    for (const syntax::Declare::Item& item : node.variables) {
      declare(item.name, item.type);
      assign(item.name, item.value);
    }
  }

  void visit(const syntax::DeclareTable& node, const Statement& /*whole*/) {
    declare(node.name, node.definition);
  }

  void visit(const syntax::SetVariable& node, const Statement& /*whole*/) {
    assign(node.name, node.value);
  }

  void visit(syntax::SetOption node, const Statement& /*whole*/) {
    for (const std::string& name : std::exchange(node.names, {})) {
      node.names = {name};
      scratch_.attempt([&] { perform(runtime_, node); });
    }
  }

  void visit(const syntax::Use& node, const Statement& /*whole*/) {
    scratch_.provide_database(node.database.text);
    scratch_.attempt([&] { perform(runtime_, node); });
  }

  void visit(const syntax::Transaction& node, const Statement& /*whole*/) {
    scratch_.attempt([&] { perform(runtime_, node); });
    if (runtime_.transaction.is_open()) runtime_.transaction.commit();
  }

  void visit(const syntax::ExecuteAs& node, const Statement& whole) {
    value_of(node.name);
    scratch_.trial([&] { dispatch(runtime_, whole); });
  }

  void visit(const syntax::DeclareCursor& node, const Statement& whole) {
    visit(node.select, whole);
    scratch_.attempt([&] { perform(runtime_, node); });
  }

  void visit(const syntax::Explain& node, const Statement& whole) {
    request(whole);
    walk({node.statement.get(), 1});
  }

  void visit(const syntax::SelectStatement& node, const Statement& whole) {
    walk_rows(*node.query, node.options);
    if (!node.into.empty()) {
      define(node.into);
      request(whole);
      return;
    }
    scratch_.attempt([&] {
      bind::Binder binder(runtime_.context);
      bind::Assignments assignments;
      scratch_.offer(assigns_variables(node)
                         ? bind::bind_assigning_query(binder, node, assignments)
                         : bind::bind_statement_query(binder, *node.query, node.options).query());
    });
    if (!assigns_variables(node)) return;
    for (const syntax::SelectItem& item : std::get<syntax::Select>(node.query->body).items) {
      assign(item.variable, item.value);
    }
  }

  void visit(const syntax::Modification& node, const Statement& /*whole*/) {
    walk_rows(node);
    const auto* insert = std::get_if<syntax::Insert>(&node.action);
    if (insert != nullptr && insert->execute) return walk_call(*insert->execute);
    scratch_.attempt([&] {
      bind::Binder binder(runtime_.context);
      for (const bind::Step& step : bind::bind_modification(binder, node).steps) {
        match(
            step, [&](const bind::Stage& stage) { scratch_.offer(stage.fill); },
            [&](const plan::Write& write) { scratch_.offer(write); },
            [&](const bind::Check& check) { scratch_.offer(check.violations); },
            [&](const bind::Deliver& result) { scratch_.offer(result.rows.query()); },
            [](const auto&) {});
      }
    });
  }

  void visit(const syntax::CopyInto& node, const Statement& whole) {
    std::vector<std::string> columns;
    for (const syntax::CopyInto::Column& column : node.columns) {
      value_of(column.default_value);
      columns.push_back(column.name.text);
    }
    scratch_.provide_columns(node.table, columns);
    request(whole);
  }

  void visit(syntax::CreateTable node, const Statement& /*whole*/) {
    walk_definition(node.definition);
    if (node.query) walk_rows(*node.query, node.query_hints);
    define(node.name);
    // The script's own source needs a mount.
    for (syntax::Option& option : node.options) {
      if (option.name == "DATA_SOURCE") option.value = column_named(stand_in);
    }
    request({std::move(node)});
  }

  void visit(const syntax::AlterTable& node, const Statement& whole) {
    if (const auto* addition = std::get_if<syntax::AddToTable>(&node.action)) {
      walk_definition(addition->definition);
    } else if (const auto* change = std::get_if<syntax::AlterColumn>(&node.action)) {
      walk_column(change->column);
    } else if (const auto* move = std::get_if<syntax::SwitchPartition>(&node.action)) {
      walk_values({move->source_partition, move->target_partition});
    } else if (const auto* range = std::get_if<syntax::ChangeRange>(&node.action)) {
      value_of(range->boundary);
    }
    request(whole);
  }

  void visit(const syntax::CreateIndex& node, const Statement& whole) {
    walk_definition({.indexes = {node.index}});
    request(whole);
  }

  void visit(const syntax::CreateStatistics& node, const Statement& whole) {
    if (node.filter) value_of(node.filter->expression);
    request(whole);
  }

  void visit(const syntax::AlterPartitionFunction& node, const Statement& whole) {
    value_of(node.change.boundary);
    request(whole);
  }

  void visit(const syntax::DefineObject& node, const Statement& whole) {
    if (node.type) walk_type(*node.type);
    if (node.name.parts.size() > 1) scratch_.provide_schema(node.name);
    request(whole);
  }

  void visit(const syntax::CreateType& node, const Statement& whole) {
    walk_definition(node.table);
    scratch_.provide_schema(node.name);
    if (!request(whole)) try_in_parts(scratch_, node.table);
  }

  void visit(const syntax::CreateSchema& node, const Statement& whole) {
    request(whole);
    walk(node.elements);
  }

  void visit(const syntax::CreateView& node, const Statement& whole) {
    walk_rows(*node.query);
    define(node.name);
    if (request(whole)) return;
    // Later statements may be refused for a view that they would not be for a table.
    scratch_.attempt([&] {
      const std::string text =
          formatted("CREATE VIEW {0} AS SELECT * FROM {1} {2}", stand_in, stand_in_table().dotted(),
                    node.check_option ? "WITH CHECK OPTION" : "");
      Statement view = syntax::tsql::parse_batch(text).at(0);
      std::get<syntax::CreateView>(view.node).name = node.name;
      dispatch(runtime_, view);
    });
  }

  void visit(const syntax::CreateRoutine& node, const Statement& whole) {
    walk_type(node.return_type);
    {
      BodyWalk body(scratch_, defined_);
      body.declare(node.parameters);
      if (!node.return_variable.text.empty()) body.declare(node.return_variable, node.return_table);
      if (node.query) body.walk_rows(*node.query);
      body.walk(node.body);
    }
    if (scratch_.dynamic_depth == 0) scratch_.place = whole.position;
    define(node.name);
    request(whole);
  }

  void visit(const syntax::CreateTrigger& node, const Statement& whole) {
    request(whole);
    BodyWalk(scratch_, defined_).walk(node.body);
  }

  Scratch& scratch_;
  Runtime& runtime_;
  std::set<std::string>& defined_;
  const bind::Variables* outer_variables_;
  catalog::ObjectId outer_scope_;
  std::optional<Frame> frame_;
  // Of the variables, by name_key().
  std::map<std::string, Texts> texts_;
};

}  // namespace

void walk_batch(Scratch& scratch, std::string_view text, int first_line,
                std::set<std::string>& defined) {
  scratch.place = {first_line};
  BodyWalk(scratch, defined).walk_text(text, first_line);
}

}  // namespace kontor::session::check
