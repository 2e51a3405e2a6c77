#include "jobs/order/tracker.h"

#include "base/text.h"

namespace kontor::jobs {
namespace {

using syntax::Name;
using syntax::Statement;

constexpr int max_depth = 64;

}  // namespace

void Tracker::walk(std::span<const Statement> statements) {
  for (const Statement& statement : statements) walk(statement);
}

void Tracker::walk(const Statement& statement) {
  statement_ = &statement;
  visit(statement);
}

void Tracker::walk(const syntax::StatementPtr& statement) {
  if (statement) walk(*statement);
}

void Tracker::use(const Name& name, const Use& how) {
  const Use& meant = how.reads && !reading_.reads ? reading_ : how;
  if (name.parts.size() > 1 || name.empty() || !temporary_.contains(name_key(name.last())))
    use(directory_.object(name, here_), meant);
}

Mentions Tracker::mentions() {
  Mentions walker;
  walker.on_name = [this](const Name& name) { use(name, {.reads = true}); };
  walker.on_modification = [this](const syntax::Modification& inner) { on(inner); };
  return walker;
}

void Tracker::as(const Use& how, const std::function<void()>& work) {
  const Use before = std::exchange(reading_, how);
  work();
  reading_ = before;
}

void Tracker::note(const std::string& name, const Use& how) {
  if (name.empty()) return;
  effects_.uses[name].add(how);
  note(parent_of(name), {.needs = true});
}

void Tracker::use(const std::string& name, const Use& how) {
  if (name.empty()) return;
  note(name, how);
  const int kind = how.changes_rows() ? 2 : how.reads ? 1 : 0;
  if (defines_ || how.alters || how.drops || depth_ == max_depth ||
      !entered_.emplace(name, kind).second)
    return;
  ++depth_;
  use(directory_.original(name), how);
  if (const std::string schema = parent_of(name); directory_.is_imported(name))
    note(schema + ".(imported)", {.needs = true});
  if (const std::optional<Code> code = directory_.code(name); code && kind > 0) enter(*code, how);
  if (how.changes_rows()) {
    for (const Code& trigger : directory_.triggers(name)) enter(trigger, {.reads = true});
  }
  --depth_;
}

void Tracker::enter(const Code& code, const Use& how) {
  const Standpoint caller = std::exchange(here_, code.standpoint);
  const auto follow = [&](const auto& node) {
    if constexpr (requires { node.definition.size(); }) {
      if constexpr (requires { node.query; }) as(how, [&] { read(node.query); });
      if constexpr (requires { node.body; }) as({.reads = true}, [&] { walk(node.body); });
    }
  };
  std::visit(follow, code.statement->node);
  here_ = caller;
}

std::string Tracker::define(const Name& name, const Use& how) {
  std::string full = directory_.object(name, here_, true);
  define_named(full, how);
  return full;
}

void Tracker::define_named(const std::string& name, const Use& how) {
  note(name, how);
  if (defines_) directory_.define(name);
}

// In a module, short names are looked for in its own schema.
Code Tracker::code_in(const std::string& name) const {
  Code code{std::make_shared<const Statement>(*statement_), here_};
  const std::string schema = parent_of(name);
  if (here_.language == Language::tsql)
    code.standpoint.schemas = {schema.substr(schema.find('.') + 1)};
  return code;
}

}  // namespace kontor::jobs
