// Signing in and out.
#include "session/security/sign_in.h"

#include "base/text.h"
#include "catalog/built_in.h"
#include "server/http/api/tables.h"
#include "session/ddl/objects.h"
#include "session/sharing/commons.h"

namespace kontor::server::http {
namespace {

using catalog::Entry;

constexpr std::uint64_t max_sign_in_bytes = 16 << 10;

std::string cookie_header(const Call& call, std::string_view value) {
  const bool is_encrypted = call.link.peer.client.is_encrypted;
  return formatted("{}={}; Path=/; HttpOnly; SameSite=Strict{}{}",
                   call.link.site.cookie_name(is_encrypted), value, is_encrypted ? "; Secure" : "",
                   value.empty() ? "; Max-Age=0" : "");
}

// The login's default, unless it cannot be used.
std::string first_database(const Call& call, const session::Runtime& runtime) {
  const auto* login = call.visitor->principal->get<catalog::Login>();
  if (login == nullptr) return call.visitor->home;
  const std::string_view usual =
      login->default_database.empty() ? catalog::default_database : login->default_database;
  const Entry* chosen = &runtime.catalog.at(catalog::master_database);
  for (const Entry* database : open_databases(runtime)) {
    if (same_name(database->name, usual)) return database->name;
    if (session::ddl::is_system_database(*chosen)) chosen = database;
  }
  return session::ddl::is_system_database(*chosen) ? call.visitor->home : chosen->name;
}

Response me(Call& call) {
  return call.answer([&](session::Runtime& runtime) {
    return Json::object(
        {{"login", call.login()},
         {"token", call.visitor->token},
         {"database", first_database(call, runtime)},
         {"isAdministrator", catalog::is_administrator(runtime.catalog, runtime.context.actor)},
         {"version", KONTOR_VERSION}});
  });
}

Response sign_out(Call& call) {
  call.link.close_session();
  call.visitor->end();
  Response response;
  response.headers["Set-Cookie"] = cookie_header(call, "");
  return response;
}

// Null unless it may sign in with that password.
std::shared_ptr<Visitor> checked_visitor(Call& call, const std::string& name,
                                         const std::string& database, const std::string& password) {
  Peer& peer = call.link.peer;
  const session::SharedCatalog& shared = call.warehouse().commons().catalog;
  // Taken before the check, so that a password that is changed meanwhile lets nobody in.
  const catalog::Catalog::Shared principal = shared.read([&](const catalog::Catalog& committed) {
    const Entry* found = session::security::principal_named(committed, name, database);
    return found != nullptr ? committed.share(found->id) : nullptr;
  });
  peer.services.gatekeeper.check_password(peer.client, name, database, password, peer.stream);
  if (!principal) return nullptr;
  const bool is_login = principal->parent == catalog::server;
  auto visitor = std::make_shared<Visitor>(principal, is_login ? "master" : database, peer.client);
  const bool is_valid =
      shared.read([&](const catalog::Catalog& committed) { return visitor->is_valid(committed); });
  return is_valid ? visitor : nullptr;
}

constexpr Route routes[] = {{"GET", "session", me}, {"DELETE", "session", sign_out}};

}  // namespace

Response sign_in(Call& call) {
  // No form can send this type, and no other site's script without asking first.
  if (!call.request.header("content-type").starts_with("application/json"))
    throw refusal(Status::bad_request, "The Content-Type must be application/json.");
  const Fields body = call.body({"login", "password", "database"}, max_sign_in_bytes);
  const std::string name = body.text("login");
  const Peer& peer = call.link.peer;
  try {
    call.visitor =
        checked_visitor(call, name, body.text("database", ""), body.text("password", ""));
    if (!call.visitor)
      throw Error(errors::login_failed, "Login failed for user '{}'.", excerpt(name));
  } catch (const Error& error) {
    peer.services.options.log(
        formatted("{}: error {}: {}", peer.client.address, error.number, error.message));
    throw;
  }
  Response response = me(call);
  response.headers["Set-Cookie"] = cookie_header(call, call.link.site.add(call.visitor));
  return response;
}

Routes sign_in_routes() { return routes; }

}  // namespace kontor::server::http
