#include "packages/databases/database.h"

#include <array>
#include <map>
#include <set>

#include "base/machine.h"
#include "base/text.h"
#include "bind/names.h"
#include "packages/databases/outside.h"
#include "packages/databases/route.h"
#include "packages/databases/targets.h"
#include "packages/databases/warehouse_database.h"
#include "packages/request.h"
#include "session/security/sign_in.h"

namespace kontor::packages {
namespace {

// The first connection that has named a database, and the server that it has named.
struct Claim {
  std::string connection;
  std::string server;
};
using Claims = std::map<std::string, Claim>;

bool is_retained(const Connection& connection) { return connection.settings.flag("Retain"); }

}  // namespace

struct Databases::State {
  // With "." for the local machine.
  std::string plain(const std::string& server) const {
    const std::string host = server.substr(0, server.find_first_of("\\,"));
    return local_names.contains(host) ? '.' + server.substr(host.size()) : server;
  }

  std::optional<Error> claim(Claims& claims, const Connection& connection,
                             const Route& route) const {
    if (!connection.target.empty() || route.database.empty()) return {};
    const Claim& first =
        claims.try_emplace(name_key(route.database), connection.name, route.server).first->second;
    if (plain(first.server) == plain(route.server)) return {};
    return Error(errors::task_failed,
                 "The connections '{}' and '{}' name the database '{}' on two servers, '{}' and "
                 "'{}', and the warehouse has one database of a name. Say which one is meant with "
                 "--connection '{}=DATABASE'.",
                 first.connection, connection.name, route.database, first.server, route.server,
                 connection.name);
  }

  std::shared_ptr<Database> connect(const Connection& connection, const Route& route) {
    switch (route.kind) {
      case Route::Kind::unmapped: throw missing_target(connection);
      case Route::Kind::postgres: return open_postgres(connection, runtime.cancellation);
      case Route::Kind::sql_server: return open_sql_server(connection, runtime.cancellation);
      case Route::Kind::odbc: return open_odbc(connection, runtime.cancellation);
      case Route::Kind::warehouse: break;
    }
    if (std::optional<Error> clash = claim(opened, connection, route)) throw Error(*clash);
    runtime.refresh();
    bind::Context context = fresh;
    try {
      if (!route.database.empty()) {
        const catalog::Entry& database = bind::resolve_database(fresh, route.database);
        session::security::require_room(runtime, database);
        context.database = database.id;
      }
    } catch (Error& error) {
      error.message =
          formatted("The connection '{}' cannot be opened. {}", connection.name, error.message);
      if (error.number == 911) {
        error.message += formatted(" Create it, or name another with --connection '{}=DATABASE'.",
                                   connection.name);
      }
      throw;
    }
    return open_in_warehouse(runtime, connection.name, context, holder);
  }

  session::Runtime& runtime;
  bind::Context fresh;
  std::set<std::string> local_names{"",          ".",   "(local)", "localhost",
                                    "127.0.0.1", "::1", "[::1]",   ascii_lower(machine_name())};
  std::shared_ptr<TransactionHolder> holder = std::make_shared<TransactionHolder>();
  // Apart, since an expression may name another server at run time.
  Claims rehearsed;
  Claims opened;
  Route last_rehearsed;
  // By the connection's name.
  std::map<std::string, std::string> problems;
  std::map<std::string, std::shared_ptr<Database>> retained;
};

Databases::Databases(session::Runtime& runtime)
    : state_(std::make_unique<State>(runtime, runtime.context)) {
  state_->fresh.settings = {};
}

Databases::~Databases() = default;

bool Databases::rehearse(const Connection& connection) {
  const Route route = state_->last_rehearsed = route_of(connection);
  if (route.kind != Route::Kind::warehouse) {
    rehearse_outside(connection);
    return false;
  }
  if (const std::optional<Error> clash = state_->claim(state_->rehearsed, connection, route))
    state_->problems[connection.name] = clash->message;
  return true;
}

void Databases::rehearse_outside(const Connection& connection) {
  if (connection.target.empty())
    state_->problems[connection.name] = missing_target(connection).message;
}

void Databases::note(std::string sql) {
  if (survey == nullptr) return;
  const Route& route = state_->last_rehearsed;
  if (route.kind == Route::Kind::warehouse) {
    survey->statements.emplace_back(route.database, std::move(sql));
  } else {
    survey->acts_outside = true;
  }
}

void Databases::require_targets() const {
  std::vector<std::string> messages;
  for (const auto& [name, message] : state_->problems) messages.push_back(message);
  if (!messages.empty()) throw Error(errors::task_failed, "{}", join(messages, "\n"));
}

void Databases::add_local_name(std::string_view computer) {
  state_->local_names.insert(ascii_lower(computer));
}

std::shared_ptr<Database> Databases::open(const Connection& connection) {
  const Route route = route_of(connection);
  std::shared_ptr<Database> fresh;
  // As in SSIS, a retained connection stays where it is when its string changes.
  std::shared_ptr<Database>& database =
      is_retained(connection) ? state_->retained[connection.id + connection.name] : fresh;
  if (!database) database = state_->connect(connection, route);
  if (database->in_warehouse() && database.get() != state_->holder->database)
    state_->holder->visitor = connection.name;
  return database;
}

}  // namespace kontor::packages
