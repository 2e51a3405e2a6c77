// Who may open a session, and from where.
#pragma once

#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "session/warehouse.h"

namespace kontor::bind {
struct Context;
}  // namespace kontor::bind

namespace kontor::session {
class Runtime;
}  // namespace kontor::session

namespace kontor::session::security {

// What a password is checked against. Both are empty for a name that cannot sign in.
struct Proofs {
  std::string hash;
  std::string verifier;
};

// The login of that name, or else the database's user that has a password of its own, or null.
const catalog::Entry* principal_named(const catalog::Catalog& catalog, std::string_view name,
                                      std::string_view database);
// Of that principal.
Proofs proofs_of(Warehouse& warehouse, std::string_view name, std::string_view database);

// Whether a rule of the firewall covers the address.
bool is_admitted(Warehouse& warehouse, const std::string& address);

// Sets the actor and the database, or throws. Returns the login or the user.
const catalog::Entry& sign_in(bind::Context& context, std::string_view name,
                              std::string_view database);

// Throws if the database takes a single user, and another session is in it.
void require_room(const Runtime& runtime, const catalog::Entry& database);

}  // namespace kontor::session::security
