// One running batch, procedure, function, trigger or piece of dynamic SQL. It owns its variables,
// local cursors and #tables, and when it ends the session's settings are as they were before it,
// unless it is a batch.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "session/runtime.h"
#include "syntax/statement.h"

namespace kontor::session {

enum class FrameKind : std::uint8_t { batch, dynamic, module, function };

class Frame {
 public:
  // For a module, also takes on its database, its settings and the user that it runs as.
  Frame(Runtime& runtime, FrameKind frame_kind, const catalog::Entry* module = nullptr);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  // A variable is known from the start of its batch, even if its DECLARE never runs.
  void declare_all(std::span<const syntax::Statement> statements);
  // Does nothing for one that exists. Of a table type, makes a table variable.
  void declare(const syntax::Identifier& name, const syntax::TypeName& type);
  void declare(const syntax::Identifier& name, const syntax::TableDefinition& table);
  bind::Variable& variable(const syntax::Identifier& name);

  const FrameKind kind;
  Frame* const caller;
  // The name of the module, for errors.
  std::string routine;
  catalog::ObjectId routine_id = 0;
  bind::Variables variables;
  // By name_key(). A cursor variable that has been given no cursor is null.
  std::map<std::string, std::shared_ptr<Cursor>> cursors;
  // The line of its file on which a batch starts.
  int first_line = 1;
  // The statement that is running.
  Position position;
  // How many TRY blocks of this frame are running.
  int open_tries = 0;
  // Whether an error has gone to the client. Kept in the batch's frame.
  bool failed = false;
  // Whether the batch only stands for a client's call, and has no text of its own.
  bool is_call = false;
  // What RETURN converts its value to, and the value.
  Type return_type = int_type;
  std::optional<Value> returned;

 private:
  bool is_declared(const syntax::Identifier& name) const;
  void open_variable_scope();

  Runtime& runtime_;
  bind::Context saved_;
  std::vector<catalog::Actor> former_actors_;
};

// A schema in tempdb for #tables or table variables.
catalog::ObjectId add_temporary_scope(Runtime& runtime);

// Calls `visit` for the statement and for each one inside it, but not in a routine that it defines.
void for_each_statement(const syntax::Statement& statement,
                        const std::function<void(const syntax::Statement&)>& visit);

}  // namespace kontor::session
