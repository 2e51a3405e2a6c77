// How a procedure of msdb is defined and called. A family of them is one file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "session/agent/history.h"
#include "session/agent/msdb.h"
#include "session/control/arguments.h"

namespace kontor::session::agent {

using catalog::Entry;

inline constexpr Type uid_type = Type::of(TypeId::uuid);
inline constexpr Type text_type = Type::nvarchar(Type::unlimited);

enum class Passed : std::uint8_t { optional, required, output };

// One parameter, or several of one type with spaces between their names.
struct Parameters {
  std::string_view names;
  Type type;
  Passed passed = Passed::optional;
};

// Parameters go by their names with the @. One that is left out, or that the procedure does not
// have, is NULL.
class Call {
 public:
  using Values = std::map<std::string, Value, std::less<>>;

  Call(Runtime& session, Values given)
      : runtime(session),
        catalog(session.catalog),
        access(catalog, session.context.actor),
        values(std::move(given)) {}

  const Value& operator[](std::string_view name) const;
  bool has(std::string_view name) const { return !(*this)[name].is_null(); }
  // Without blanks around it, and empty for NULL.
  std::string text(std::string_view name) const;
  int number(std::string_view name, int otherwise = 0) const;

  // These leave the field as it is for NULL.
  void take(std::string_view name, int& field, int least, int most) const;
  void take(std::string_view name, bool& field) const;
  void take(std::string_view name, std::string& field) const;
  // For the name of an entry. Throws if it is blank, or another of that name space has it.
  void take_name(std::string_view name, Entry& entry) const;
  // By @owner_login_name, and otherwise the caller if the entry has none.
  void take_owner(Entry& entry) const;

  void require_role(Access::Role least, std::string_view action) const;
  // The one that @job_id or @job_name names.
  const Entry& job() const;
  // A copy, for save().
  Entry job_to_change() const;
  // Adds the entry, or replaces it and counts its version up.
  const Entry& save(Entry entry);

  Runtime& runtime;
  catalog::Catalog& catalog;
  const Access access;
  // Those of OUTPUT parameters go back to the caller.
  Values values;
};

// It runs as one atomic statement.
struct Procedure {
  std::string_view name;
  std::vector<Parameters> parameters;
  void (*run)(Call& call);
};

std::span<const Procedure> help_procedures();
std::span<const Procedure> job_procedures();
std::span<const Procedure> operator_procedures();
std::span<const Procedure> run_procedures();
std::span<const Procedure> schedule_procedures();
std::span<const Procedure> step_procedures();

// Null if there is none.
const Procedure* find_procedure(std::string_view name);
// Returns its status: 1 after an error that it has raised as RAISERROR does.
int run(Runtime& runtime, const Procedure& procedure, std::span<const Argument> arguments,
        const syntax::Statement* whole);

Error no_such(std::string_view parameter, std::string_view value);
Error name_taken(std::string_view parameter, std::string_view value);
Error invalid(std::string_view parameter, std::string_view valid);

History history_of(const Runtime& runtime);

}  // namespace kontor::session::agent
