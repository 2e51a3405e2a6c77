#include "session/security/sign_in.h"

#include <algorithm>

#include "bind/names.h"
#include "catalog/built_in.h"
#include "catalog/description.h"
#include "session/security/firewall.h"
#include "session/sharing/commons.h"

namespace kontor::session::security {
using catalog::Entry;
using catalog::Login;
using catalog::NameSpace;
using catalog::User;

const Entry* principal_named(const catalog::Catalog& catalog, std::string_view name,
                             std::string_view database) {
  const Entry* login = catalog.find(catalog::server, NameSpace::principal, name);
  if (login != nullptr && login->get<Login>() != nullptr) return login;
  const Entry* home = catalog.find(catalog::server, NameSpace::database, database);
  const Entry* user =
      home != nullptr ? catalog.find(home->id, NameSpace::principal, name) : nullptr;
  return user != nullptr && user->get<User>() != nullptr && !user->as<User>().password_hash.empty()
             ? user
             : nullptr;
}

Proofs proofs_of(Warehouse& warehouse, std::string_view name, std::string_view database) {
  return warehouse.commons().catalog.read([&](const catalog::Catalog& catalog) -> Proofs {
    const Entry* principal = principal_named(catalog, name, database);
    if (principal == nullptr) return {};
    if (const auto* login = principal->get<Login>()) return {login->password_hash, login->verifier};
    return {principal->as<User>().password_hash, principal->as<User>().verifier};
  });
}

bool is_admitted(Warehouse& warehouse, const std::string& address) {
  return warehouse.commons().catalog.read([&](const catalog::Catalog& catalog) {
    return std::ranges::any_of(
        catalog.children<catalog::FirewallRule>(catalog::server),
        [&](const Entry* rule) { return covers(rule->as<catalog::FirewallRule>(), address); });
  });
}

const Entry& sign_in(bind::Context& context, std::string_view name, std::string_view database) {
  const catalog::Catalog& catalog = *context.catalog;
  const Entry* principal =
      principal_named(catalog, name.empty() ? catalog::administrator : name, database);
  const Login* login = principal != nullptr ? principal->get<Login>() : nullptr;
  if (principal != nullptr)
    context.actor =
        login != nullptr ? catalog::Actor{principal->id} : catalog::Actor{0, principal->id};
  if (principal == nullptr || (login != nullptr && login->disabled && !name.empty()) ||
      !catalog::is_allowed(catalog, context.actor, login != nullptr ? "CONNECT SQL" : "CONNECT",
                           principal->parent)) {
    throw Error(errors::login_failed,
                "Login failed for user '{}': there is no such login, or it may not connect.", name);
  }
  context.original_login = principal->id;
  if (database.empty()) database = login->default_database;
  context.database =
      bind::resolve_database(context, database.empty() ? catalog::default_database : database).id;
  return *principal;
}

void require_room(const Runtime& runtime, const Entry& database) {
  if (catalog::option_of(database, "USER_ACCESS", "") != "SINGLE_USER") return;
  for (const Presence& other : runtime.warehouse.commons().roster.all()) {
    if (other.database == database.id && other.id != runtime.context.state.session_id)
      throw Error(924, "Database '{}' is already open and can only have one user at a time.",
                  database.name);
  }
}

}  // namespace kontor::session::security
