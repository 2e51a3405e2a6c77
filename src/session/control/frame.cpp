#include "session/control/frame.h"

#include <set>

#include "base/text.h"
#include "bind/names.h"
#include "bind/type_names.h"
#include "session/ddl/statements.h"

namespace kontor::session {
namespace {

void enter_module(Runtime& runtime, const catalog::Entry& module) {
  bind::Context& context = runtime.context;
  const auto& code = module.as<catalog::Module>();
  context.module = module.id;
  if (!module.temporary()) context.database = runtime.catalog.database_of(module);
  context.settings.quoted_identifier = code.quoted_identifier;
  context.settings.ansi_nulls = code.ansi_nulls;
  context.settings.rules.language = Language::tsql;
  if (code.execute_as != 0) {
    context.actor = {runtime.catalog.at(code.execute_as).as<catalog::User>().login,
                     code.execute_as};
  }
}

}  // namespace

Frame::Frame(Runtime& runtime, FrameKind frame_kind, const catalog::Entry* module)
    : kind(frame_kind), caller(runtime.frame), runtime_(runtime), saved_(runtime.context) {
  bind::Context& context = runtime.context;
  if (kind != FrameKind::batch) {
    if (context.state.nest_level == bind::Binder::max_module_depth) {
      throw Error(217,
                  "Maximum stored procedure, function, trigger, or view nesting level exceeded "
                  "(limit {}).",
                  bind::Binder::max_module_depth);
    }
    ++context.state.nest_level;
    context.state.scope_identity.reset();
    context.temporary_scopes.push_back(add_temporary_scope(runtime));
    // A REVERT in here must not reach the contexts that its callers have set aside.
    former_actors_.swap(runtime.former_actors);
  }
  context.module = 0;
  if (module != nullptr) {
    routine = runtime.catalog.qualified_name(*module);
    routine_id = module->id;
    enter_module(runtime, *module);
  }
  context.variables = &variables;
  context.variable_scope = 0;
  context.supplied.clear();
  context.event_data = {};
  runtime.frame = this;
}

Frame::~Frame() {
  bind::Context& context = runtime_.context;
  std::vector<catalog::ObjectId> scopes;
  if (context.variable_scope != 0) scopes.push_back(context.variable_scope);
  runtime_.frame = caller;
  if (kind == FrameKind::batch) {
    context.variables = nullptr;
    context.variable_scope = 0;
  } else {
    scopes.push_back(context.temporary_scopes.back());
    bind::SessionState state = std::move(context.state);
    state.nest_level = saved_.state.nest_level;
    state.scope_identity = saved_.state.scope_identity;
    context = std::move(saved_);
    context.state = std::move(state);
    runtime_.former_actors = std::move(former_actors_);
  }
  if (scopes.empty()) return;
  try {
    runtime_.transaction.statement([&] {
      for (const catalog::ObjectId scope : scopes)
        runtime_.erase(scope, catalog::Lifetime::lasting);
    });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): they end with the session.
  }
}

void Frame::declare_all(std::span<const syntax::Statement> statements) {
  std::set<std::string> seen;
  const auto add = [&](const syntax::Identifier& name, const auto& definition) {
    if (!seen.insert(name_key(name.text)).second || is_declared(name)) {
      throw Error(134,
                  "The variable name '{}' has already been declared. Variable names must be unique "
                  "within a query batch or stored procedure.",
                  name.text)
          .at(name.position);
    }
    try {
      declare(name, definition);
    } catch (Error& error) {
      // The type may be one of a database that the batch has yet to USE.
      error.at(name.position);
      if (error.number != 2715) throw;
    }
  };
  for (const syntax::Statement& statement : statements) {
    for_each_statement(statement, [&](const syntax::Statement& inner) {
      if (const auto* scalars = std::get_if<syntax::Declare>(&inner.node)) {
        for (const syntax::Declare::Item& item : scalars->variables) add(item.name, item.type);
      } else if (const auto* table = std::get_if<syntax::DeclareTable>(&inner.node)) {
        add(table->name, table->definition);
      }
    });
  }
}

bool Frame::is_declared(const syntax::Identifier& name) const {
  const std::string key = name_key(name.text);
  return variables.contains(key) || cursors.contains(key) ||
         bind::find_object(runtime_.context, {{name.text}}) != nullptr;
}

void Frame::open_variable_scope() {
  catalog::ObjectId& scope = runtime_.context.variable_scope;
  if (scope == 0) scope = add_temporary_scope(runtime_);
}

void Frame::declare(const syntax::Identifier& name, const syntax::TypeName& type) {
  if (is_declared(name)) return;
  if (type.name.parts.size() == 1 && same_name(type.name.last(), "cursor")) {
    cursors.emplace(name_key(name.text), nullptr);
  } else if (const catalog::Entry* table = bind::find_table_type(runtime_.context, type)) {
    open_variable_scope();
    ddl::declare_table(runtime_, name.text, *table);
  } else {
    variables.emplace(name_key(name.text),
                      bind::Variable{bind::resolve_type(runtime_.context, type).type});
  }
}

void Frame::declare(const syntax::Identifier& name, const syntax::TableDefinition& table) {
  if (is_declared(name)) return;
  open_variable_scope();
  ddl::declare_table(runtime_, name.text, table);
}

bind::Variable& Frame::variable(const syntax::Identifier& name) {
  const auto found = variables.find(name_key(name.text));
  if (found != variables.end()) return found->second;
  throw Error(137, "Must declare the scalar variable \"{}\".", name.text).at(name.position);
}

catalog::ObjectId add_temporary_scope(Runtime& runtime) {
  const catalog::ObjectId unique = runtime.temporary_id();
  return runtime.catalog
      .add({.parent = catalog::temp_database,
            .name = formatted("#{}", unique),
            .body = catalog::Schema{},
            .number = 1},
           catalog::Lifetime::lasting)
      .id;
}

void for_each_statement(const syntax::Statement& statement,
                        const std::function<void(const syntax::Statement&)>& visit) {
  const auto each = [&](const std::vector<syntax::Statement>& statements) {
    for (const syntax::Statement& inner : statements) for_each_statement(inner, visit);
  };
  visit(statement);
  if (const auto* block = std::get_if<syntax::Block>(&statement.node)) {
    each(block->statements);
  } else if (const auto* loop = std::get_if<syntax::While>(&statement.node)) {
    for_each_statement(*loop->body, visit);
  } else if (const auto* guarded = std::get_if<syntax::TryCatch>(&statement.node)) {
    each(guarded->body);
    each(guarded->handler);
  } else if (const auto* choice = std::get_if<syntax::If>(&statement.node)) {
    for (const syntax::If::Branch& branch : choice->branches)
      for_each_statement(*branch.body, visit);
    if (choice->otherwise) for_each_statement(*choice->otherwise, visit);
  }
}

}  // namespace kontor::session
