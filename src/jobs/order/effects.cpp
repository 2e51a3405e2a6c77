#include "jobs/order/effects.h"

#include <algorithm>

#include "base/text.h"
#include "jobs/order/tracker.h"
#include "session/standard/settings.h"
#include "syntax/tsql/parser.h"

namespace kontor::jobs {
namespace {

namespace standard = syntax::standard;
using syntax::Name;
using syntax::ObjectKind;
using syntax::Statement;

constexpr Use removal{.drops = true, .empties = true};

const syntax::TableReference* aliased(const syntax::TablePtr& table, std::string_view alias) {
  if (const auto* join = std::get_if<syntax::Join>(&table->node)) {
    const syntax::TableReference* left = aliased(join->left, alias);
    return left != nullptr ? left : aliased(join->right, alias);
  }
  return same_name(table->alias.text, alias) ? table.get() : nullptr;
}

std::string value_of(const standard::Properties& options, std::string_view name) {
  const auto found =
      std::ranges::find_if(options, [&](const auto& each) { return same_name(each.name, name); });
  return found != options.end() ? found->value : "";
}

class Walk final : public Tracker {
 public:
  using Tracker::Tracker;

 private:
  void visit(const Statement& statement) override {
    std::visit([&](const auto& node) { on(node); }, statement.node);
  }

  // Of most statements, it is enough that the table which they name is there.
  template <typename Node>
  void on(const Node& node) {
    if constexpr (requires { node.table.parts; }) use(node.table, {.needs = true});
    if constexpr (requires { node.query.get(); }) read(node.query);
    if constexpr (requires { node.value.get(); }) read(node.value);
  }

  void on(const syntax::SelectStatement& select) {
    read(select.query);
    define(select.into, {.defines = true, .fills = true});
  }

  void change(const syntax::Modification& statement, std::span<const syntax::TablePtr> from,
              const Use& how) {
    const syntax::TableReference* target = statement.target.get();
    const Name* name = &std::get<syntax::NamedTable>(target->node).name;
    for (const syntax::TablePtr& table : from) {
      const syntax::TableReference* found =
          name->parts.size() == 1 ? aliased(table, name->last()) : nullptr;
      if (found != nullptr) target = found;
    }
    if (const auto* derived = std::get_if<syntax::DerivedTable>(&target->node))
      return as(how, [&] { read(derived->query); });
    const auto* named = std::get_if<syntax::NamedTable>(&target->node);
    if (named == nullptr) return;
    for (const syntax::CommonTable& common : statement.with) {
      if (named->name.parts.size() == 1 && same_name(common.name.text, named->name.last()))
        return as(how, [&] { read(common.query); });
    }
    use(named->name, how);
  }

  static Use insertion(const syntax::QueryPtr& query) {
    const bool is_list = query && std::holds_alternative<syntax::Values>(query->body);
    return {.appends = !is_list, .logs = is_list};
  }

  void on(const syntax::Modification& statement) override {
    read(statement);
    if (const auto* insert = std::get_if<syntax::Insert>(&statement.action)) {
      if (insert->execute) on(*insert->execute);
      change(statement, {}, insert->on_conflict ? Use{.updates = true} : insertion(insert->query));
    } else if (const auto* deletion = std::get_if<syntax::Delete>(&statement.action)) {
      const bool is_whole = !deletion->where && deletion->from.empty() && !statement.top;
      change(statement, deletion->from, {.empties = is_whole, .deletes = !is_whole});
    } else if (const auto* update = std::get_if<syntax::Update>(&statement.action)) {
      change(statement, update->from, {.updates = true});
    } else {
      change(statement, {}, {.updates = true});
    }
    for (const syntax::Output& output : statement.outputs) {
      if (output.into) use(std::get<syntax::NamedTable>(output.into->node).name, {.logs = true});
    }
  }

  void on(const syntax::Truncate& truncate) {
    use(truncate.table,
        {.empties = truncate.options.empty(), .deletes = !truncate.options.empty()});
  }
  void on(const syntax::BulkInsert& load) { use(load.table, {.appends = true}); }
  void on(const syntax::CopyInto& load) { use(load.table, {.appends = true}); }

  void run_text(std::span<const syntax::ExpressionPtr> pieces) {
    std::string text;
    for (const syntax::ExpressionPtr& piece : pieces) {
      const auto* literal = std::get_if<syntax::Literal>(&piece->node);
      effects_.is_opaque = effects_.is_opaque || literal == nullptr;
      if (literal == nullptr) return;
      text += literal->text;
    }
    const Standpoint caller = here_;
    try {
      walk(syntax::tsql::parse_batch(text));
    } catch (const Error&) {
      // It fails when it is reached, if it ever is.
      effects_.is_opaque = true;
    }
    here_ = caller;
  }

  void on(const syntax::Execute& call) {
    if (!call.text.empty()) return run_text(call.text);
    const std::string name = call.procedure.empty() ? "" : name_key(call.procedure.last());
    if (name == "sp_executesql" && !call.arguments.empty())
      return run_text({&call.arguments[0].value, 1});
    if (name == "sp_rename" && call.arguments.size() == 2) {
      const auto* old_name = std::get_if<syntax::Literal>(&call.arguments[0].value->node);
      const auto* new_name = std::get_if<syntax::Literal>(&call.arguments[1].value->node);
      if (const auto parsed = old_name != nullptr && new_name != nullptr
                                  ? syntax::tsql::parse_object_name(old_name->text)
                                  : std::nullopt)
        return rename(*parsed, new_name->text);
    }
    effects_.is_opaque = effects_.is_opaque || name.empty();
    use(call.procedure, {.reads = true});
  }

  void rename(const Name& from, const std::string& to) {
    const std::string old_name = directory_.object(from, here_);
    if (old_name.empty()) return;
    note(old_name, {.reads = true, .empties = true});
    define_named(parent_of(old_name) + '.' + name_key(to),
                 {.defines = true, .empties = true, .fills = true});
  }
  void on(const syntax::Rename& statement) {
    if (statement.kind == ObjectKind::database)
      effects_.runs_as_written = true;
    else if (statement.column.text.empty())
      rename(statement.name, statement.new_name.text);
    else
      alter_table(statement.name);
  }

  void define_table(const Name& name, const syntax::TableDefinition& table,
                    const syntax::QueryPtr& query, bool replaces = false) {
    read(query);
    for (const syntax::Constraint& key : table.constraints)
      use(key.referenced_table, {.needs = true});
    define(name, {.defines = true, .empties = replaces, .fills = query != nullptr});
  }
  void on(const syntax::CreateTable& table) {
    effects_.runs_as_written = effects_.runs_as_written || (table.external && table.query);
    for (const std::string_view option : {"DATA_SOURCE", "FILE_FORMAT"}) {
      if (syntax::find_option(table.options, option) != nullptr)
        note(outside_objects(), {.needs = true});
    }
    define_table(table.name, table.definition, table.query);
  }
  void on(const syntax::AlterTable& alter) {
    const auto* moved = std::get_if<syntax::SwitchPartition>(&alter.action);
    if (moved != nullptr) {
      use(alter.name, {.reads = true, .deletes = true});
      return use(moved->target, {.deletes = true, .fills = true});
    }
    if (const auto* added = std::get_if<syntax::AddToTable>(&alter.action)) {
      for (const syntax::Constraint& key : added->definition.constraints)
        use(key.referenced_table, {.needs = true});
    }
    alter_table(alter.name);
  }
  void on(const syntax::CreateIndex& index) { alter_table(index.table); }
  void alter_table(const Name& name) { use(name, {.alters = true}); }

  // Credentials, data sources and file formats are taken as one object of their database.
  std::string outside_objects() const { return here_.database + ".(external)"; }

  void on(const syntax::DefineObject& object) {
    if (object.kind == ObjectKind::database) {
      effects_.runs_as_written = true;
      if (object.verb != syntax::Verb::alter) define_named(name_key(object.name.last()));
    } else if (object.kind == ObjectKind::sequence || object.kind == ObjectKind::synonym) {
      const std::string name = define(object.name);
      const syntax::Option* target = syntax::find_option(object.options, "FOR");
      const auto* reference = target != nullptr && target->value
                                  ? std::get_if<syntax::ColumnReference>(&target->value->node)
                                  : nullptr;
      if (defines_ && reference != nullptr)
        directory_.define_alias(name, directory_.object(reference->name, here_));
    } else if (object.kind >= ObjectKind::external_data_source &&
               object.kind <= ObjectKind::master_key) {
      note(outside_objects(), definition);
    }
  }
  void on(const syntax::Drop& drop) {
    for (const Name& name : drop.names) {
      if (drop.kind == ObjectKind::database) {
        effects_.runs_as_written = true;
        note(name_key(name.last()), removal);
      } else if (drop.kind == ObjectKind::table) {
        use(name, removal);
      } else if (drop.kind > ObjectKind::table && drop.kind <= ObjectKind::function) {
        use(name, {.drops = true});
      }
    }
  }
  void on(const syntax::CreateSchema& schema) {
    define_named(here_.database + '.' + name_key(schema.name.text));
    const auto before = std::exchange(here_.schemas, {schema.name.text});
    walk(schema.elements);
    here_.schemas = before;
  }
  void on(const syntax::CreateView& view) {
    if (view.temporary) {
      read(view.query);
      temporary_.insert(name_key(view.name.last()));
      return;
    }
    const std::string name = define(view.name);
    const Code code = code_in(name);
    if (defines_) directory_.define(name, code);
    enter(code, {.needs = true});
  }
  void on(const syntax::CreateRoutine& routine) {
    const std::string name = define(routine.name);
    if (defines_) directory_.define(name, code_in(name));
    as({.needs = true}, [&] { read(routine.query); });
  }
  void on(const syntax::CreateTrigger& trigger) {
    const std::string name = define(trigger.name);
    alter_table(trigger.table);
    if (defines_) directory_.define_trigger(directory_.object(trigger.table, here_), code_in(name));
  }

  void on(const syntax::Block& block) { walk(block.statements); }
  void on(const syntax::If& choice) {
    for (const syntax::If::Branch& branch : choice.branches) {
      read(branch.condition);
      walk(branch.body);
    }
    walk(choice.otherwise);
  }
  void on(const syntax::While& loop) {
    read(loop.condition);
    walk(loop.body);
  }
  void on(const syntax::TryCatch& attempt) {
    effects_.runs_as_written = true;
    walk(attempt.body);
    walk(attempt.handler);
  }
  void on(const syntax::Transaction& /*control*/) { effects_.runs_as_written = true; }
  void on(const syntax::Dbcc& command) {
    effects_.runs_as_written = effects_.runs_as_written || command.command.starts_with("SHRINK");
  }
  void on(const syntax::Declare& declare) {
    for (const syntax::Declare::Item& item : declare.variables) read(item.value);
  }
  void on(const syntax::DeclareCursor& cursor) { read(cursor.select.query); }
  void on(const syntax::Use& choice) { here_.database = name_key(choice.database.text); }
  void on(const syntax::ChangePermissions& change) {
    if (change.securable.kind == "OBJECT") use(change.securable.name, {.needs = true});
  }

  void on(const standard::Command& command) {
    std::visit([&](const auto& node) { on(node); }, command);
  }
  void on(const standard::DefineTable& table) {
    if (table.temporary) {
      read(table.query);
      temporary_.insert(name_key(table.name.last()));
      return;
    }
    use(table.like, {.needs = true});
    define_table(table.name, table.definition, table.query, table.replace);
    const standard::Properties& options = table.storage.options;
    if (table.server.text.empty() || value_of(options, "project_name").empty()) return;
    const std::string remote = directory_.remote_schema(value_of(options, "project_name"),
                                                        value_of(options, "schema_name"), here_) +
                               '.' + name_key(value_of(options, "table_name"));
    note(remote, {.needs = true});
    directory_.define_alias(directory_.object(table.name, here_, true), remote);
  }
  void on(const standard::ImportForeignSchema& import) {
    const std::string local = directory_.schema({import.schema.text}, {.database = here_.database});
    const std::string remote = directory_.remote_schema(import.remote.text, "", here_);
    if (!import.limited) {
      note(local + ".(imported)", definition);
      directory_.define_import(local, remote);
      for (const std::string& table : directory_.defined_in(remote)) note(table, {.needs = true});
      return;
    }
    for (const syntax::Identifier& table : import.tables) {
      const std::string name = formatted("{}.{}", local,
                                         name_key(value_of(import.options, "prefix") + table.text +
                                                  value_of(import.options, "suffix")));
      const std::string source = formatted("{}.{}", remote, name_key(table.text));
      define_named(name);
      note(source, {.needs = true});
      directory_.define_alias(name, source);
    }
  }
  void on(const standard::ChangeTable& alter) {
    for (const standard::ChangeTable::Change& change : alter.changes) {
      if (const auto* renamed = std::get_if<standard::RenameTable>(&change)) {
        rename(alter.name, renamed->name.last());
      } else if (std::holds_alternative<standard::DropPartitions>(change)) {
        use(alter.name, {.deletes = true});
      } else if (std::holds_alternative<standard::AddPartitions>(change) ||
                 std::holds_alternative<standard::RecoverPartitions>(change)) {
        use(alter.name, {.fills = true});
      } else {
        alter_table(alter.name);
      }
    }
  }
  static Use overwriting(const standard::PartitionSpec& partition) {
    return {.empties = partition.empty(), .deletes = !partition.empty(), .fills = true};
  }
  void on(const standard::InsertRows& insert) {
    Mentions walker = mentions();
    walker.with(insert.with, [&] {
      for (const standard::InsertRows::Target& target : insert.targets) {
        walker.walk(target.query);
        use(target.table,
            target.overwrite ? overwriting(target.partition) : insertion(target.query));
      }
    });
  }
  void on(const standard::LoadData& load) {
    use(load.table, load.overwrite ? overwriting(load.partition) : Use{.appends = true});
  }
  void on(const standard::TruncateTables& truncate) {
    for (const Name& name : truncate.names)
      use(name, {.empties = truncate.partition.empty(), .deletes = !truncate.partition.empty()});
  }
  void on(const standard::DefineSchema& schema) {
    define_named(directory_.schema(schema.name.parts, here_));
  }
  void on(const standard::DefineIndex& index) { on(index.index); }
  void on(const standard::DropObjects& drop) {
    for (const Name& name : drop.names) {
      if (drop.kind == standard::Subject::database)
        on(syntax::Drop{ObjectKind::database, false, {name}});
      if (drop.kind == standard::Subject::schema)
        note(directory_.schema(name.parts, here_), removal);
      if (drop.kind == standard::Subject::table) use(name, removal);
      if (drop.kind == standard::Subject::view || drop.kind == standard::Subject::foreign_table)
        use(name, {.drops = true});
    }
  }
  void on(const standard::CommentOn& comment) {
    Name table = comment.name;
    if (comment.kind == standard::Subject::column) table.parts.pop_back();
    if (comment.kind >= standard::Subject::table) use(table, {.needs = true});
  }
  void on(const standard::UseSchema& choice) {
    const std::string schema = directory_.schema(choice.name.parts, here_);
    note(schema, {.needs = true});
    here_.database = parent_of(schema);
    here_.schemas = {schema.substr(here_.database.size() + 1)};
  }
  void on(const standard::Setting& setting) {
    if (same_name(setting.name, "search_path"))
      here_.schemas = session::standard::items_of(setting.value);
  }
  void on(const standard::Sequence& sequence) {
    for (const syntax::StatementPtr& statement : sequence.statements) walk(statement);
  }
};

}  // namespace

void Use::add(const Use& other) {
  for (bool Use::* flag :
       {&Use::needs, &Use::reads, &Use::defines, &Use::alters, &Use::drops, &Use::empties,
        &Use::deletes, &Use::appends, &Use::logs, &Use::fills, &Use::updates})
    this->*flag = this->*flag || other.*flag;
}

void add_effects(std::span<const Statement> script, const Standpoint& start, Directory& directory,
                 Effects& effects, bool defines) {
  Walk(start, directory, effects, defines).walk(script);
}

void add_use(const Name& name, const Use& use, const Standpoint& from, Directory& directory,
             Effects& effects) {
  Walk(from, directory, effects, false).use(name, use);
}

}  // namespace kontor::jobs
