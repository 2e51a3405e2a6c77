#include "session/security/principals.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "base/text.h"
#include "catalog/built_in.h"
#include "catalog/permissions.h"
#include "session/options.h"
#include "session/security/cryptography.h"
#include "session/security/lookup.h"
#include "session/security/membership.h"
#include "session/security/scram.h"
#include "session/sharing/commons.h"

namespace kontor::session::security {
namespace {

using catalog::Entry;
using catalog::Login;
using catalog::NameSpace;
using catalog::ObjectId;
using catalog::User;
using syntax::DefineObject;
using syntax::ObjectKind;

bool creates(const DefineObject& statement) { return statement.verb == syntax::Verb::create; }

OptionReader options_of(const DefineObject& statement) {
  return {statement.options, formatted("{} {}", creates(statement) ? "CREATE" : "ALTER",
                                       syntax::keywords_of(statement.kind))};
}

std::optional<std::string> take_name(OptionReader& options, std::string_view option) {
  const std::optional<syntax::Name> name = options.object(option);
  return name ? std::optional(simple_name(*name)) : std::nullopt;
}

void refuse_foreign_principals(const DefineObject& statement, OptionReader& options) {
  if (options.flag("FROM EXTERNAL PROVIDER")) {
    throw unsupported("Microsoft Entra logins and users", statement.name.position);
  }
  if (options.flag("FROM WINDOWS") || statement.name.last().find('\\') != std::string::npos) {
    throw unsupported("Windows logins and users", statement.name.position);
  }
}

void take_language(OptionReader& options) {
  const std::string language = options.word("DEFAULT_LANGUAGE").value_or("ENGLISH");
  if (language != "ENGLISH" && language != "US_ENGLISH") {
    throw unsupported("a DEFAULT_LANGUAGE other than English");
  }
}

void check_policy(std::string_view password) {
  constexpr std::size_t shortest = 8;
  if (utf16_length(password) < shortest) {
    throw Error(15116, "Password validation failed. It must have at least {} characters.",
                shortest);
  }
  std::set<int> sets;
  for (const unsigned char c : password) {
    sets.insert(std::isupper(c) != 0 ? 0 : std::islower(c) != 0 ? 1 : std::isdigit(c) != 0 ? 2 : 3);
  }
  if (sets.size() < 3) {
    throw Error(15118,
                "Password validation failed. It must have three of these: upper-case letters, "
                "lower-case letters, digits and symbols.");
  }
}

std::optional<std::string> take_password(const DefineObject& statement, OptionReader& options) {
  const syntax::Option* option = syntax::find_option(statement.options, "PASSWORD");
  for (const std::string_view word : {"HASHED", "MUST_CHANGE", "UNLOCK"}) {
    if (option != nullptr && option->word.find(word) != std::string::npos) {
      throw unsupported(formatted("a password with {}", word), option->position);
    }
  }
  if (options.toggle("CHECK_EXPIRATION").value_or(false))
    throw unsupported("CHECK_EXPIRATION = ON");
  std::optional<std::string> password = options.text("PASSWORD");
  if (options.toggle("CHECK_POLICY").value_or(false) && password) check_policy(*password);
  return password;
}

template <typename Principal>
void set_password(Principal& principal, std::string_view password) {
  principal.password_hash = hash_password(password);
  principal.verifier = ScramVerifier::of(password).text();
}

// Whether the statement proves that its author knows the password. Throws for a wrong one.
bool take_old_password(const DefineObject& statement, OptionReader& options,
                       const std::string& hash) {
  const std::optional<std::string> old = options.text("OLD_PASSWORD");
  if (old && !password_matches(hash, *old)) {
    throw not_found("alter", statement.kind, statement.name.last());
  }
  return old.has_value();
}

void check_name_is_free(const Runtime& runtime, const Entry& principal) {
  const Entry* holder =
      runtime.catalog.find(principal.parent, NameSpace::principal, principal.name);
  if (holder == nullptr || holder->id == principal.id) return;
  if (principal.parent == catalog::server) {
    throw Error(15025, "The server principal '{}' already exists.", principal.name);
  }
  throw Error(15023, "User, group, or role '{}' already exists in the current database.",
              principal.name);
}

const Entry& store(Runtime& runtime, Entry principal) {
  check_name_is_free(runtime, principal);
  return principal.id == 0 ? runtime.catalog.add(std::move(principal))
                           : runtime.catalog.replace(std::move(principal));
}

void refuse_if_built_in(const Entry& principal, std::string_view verb) {
  if (catalog::is_built_in_principal(principal)) {
    throw Error(15150, "Cannot {} the special principal '{}'.", verb, principal.name);
  }
}

// Returns whether the statement gives a new name.
bool take_new_name(OptionReader& options, Entry& principal) {
  const std::optional<std::string> name = take_name(options, "NAME");
  if (!name) return false;
  refuse_if_built_in(principal, "rename");
  principal.name = *name;
  return true;
}

void grant_connection(Runtime& runtime, const Entry& principal) {
  const bool to_server = principal.parent == catalog::server;
  const Entry& grantor = catalog::built_in_principal(runtime.catalog, principal.parent,
                                                     to_server ? catalog::administrator : "dbo");
  const catalog::Grant grant{.permission = to_server ? "CONNECT SQL" : "CONNECT",
                             .grantor = grantor.id};
  runtime.catalog.add({.parent = principal.id, .body = grant, .attached_to = principal.parent});
}

// A principal to change: the actor's own, or one that it may alter.
const Entry& resolve_altered(const Runtime& runtime, const DefineObject& statement) {
  const std::string& name = simple_name(statement.name);
  const Entry* self = own_principal(runtime, home_of(runtime, statement.kind));
  if (self != nullptr && self == find_named(runtime, statement.kind, name)) return *self;
  return resolve_named(runtime, statement.kind, name, "alter", "ALTER");
}

// Whoever manages logins must not be able to take over, or lock out, an administrator.
void require_rank_over(const Runtime& runtime, const Entry& login) {
  if (catalog::is_allowed(runtime.catalog, {login.id}, "CONTROL SERVER", catalog::server)) {
    runtime.require("CONTROL SERVER", catalog::server);
  }
}

void take_default_database(const Runtime& runtime, OptionReader& options, Login& login) {
  const std::optional<std::string> name = take_name(options, "DEFAULT_DATABASE");
  if (!name) return;
  const Entry* database = runtime.catalog.find(catalog::server, NameSpace::database, *name);
  if (database == nullptr) throw Error(15010, "The database '{}' does not exist.", *name);
  login.default_database = database->name;
}

void create_login(Runtime& runtime, const DefineObject& statement, OptionReader& options) {
  runtime.require("CREATE LOGIN", catalog::server);
  Login login{.default_database = std::string(catalog::default_database)};
  const std::optional<std::string> password = take_password(statement, options);
  take_default_database(runtime, options, login);
  options.finish();
  if (!password) throw Error(errors::syntax, "CREATE LOGIN needs WITH PASSWORD = '...'.");
  set_password(login, *password);
  grant_connection(runtime, store(runtime, {.name = simple_name(statement.name), .body = login}));
}

void alter_login(Runtime& runtime, const DefineObject& statement, OptionReader& options) {
  const Entry& before = resolve_altered(runtime, statement);
  Entry entry = before;
  auto& login = entry.as<Login>();
  const std::optional<std::string> password = take_password(statement, options);
  const bool proven = take_old_password(statement, options, login.password_hash);
  const bool renames = take_new_name(options, entry);
  const bool enables = options.flag("ENABLE");
  const bool disables = options.flag("DISABLE");
  take_default_database(runtime, options, login);
  options.finish();
  if (renames || enables || disables || (password && !proven)) {
    resolve_named(runtime, ObjectKind::login, before.name, "alter", "ALTER");
    require_rank_over(runtime, before);
  }
  if (enables || disables) login.disabled = disables;
  if (password) set_password(login, *password);
  store(runtime, std::move(entry));
}

ObjectId login_for(const Runtime& runtime, const Entry& user, std::string_view name) {
  const Entry* login = find_named(runtime, ObjectKind::login, name);
  if (login == nullptr) {
    throw Error(15007, "'{}' is not a valid login or you do not have permission.", name);
  }
  if (catalog::is_built_in_principal(*login)) throw special_principal(*login);
  const auto has_it = [&](const Entry* other) {
    return other->id != user.id && other->as<User>().login == login->id;
  };
  if (runtime.catalog.at(user.parent).owner == login->id ||
      std::ranges::any_of(runtime.catalog.children<User>(user.parent), has_it)) {
    throw Error(15063, "The login already has an account under a different user name.");
  }
  return login->id;
}

void take_default_schema(OptionReader& options, User& user) {
  if (const std::optional<std::string> name = take_name(options, "DEFAULT_SCHEMA")) {
    user.default_schema = *name;
  }
}

void create_user(Runtime& runtime, const DefineObject& statement, OptionReader& options) {
  runtime.require("CREATE USER", runtime.context.database);
  Entry entry{
      .parent = runtime.context.database, .name = simple_name(statement.name), .body = User{}};
  auto& user = entry.as<User>();
  const std::optional<std::string> login = take_name(options, "LOGIN");
  const std::optional<std::string> password = take_password(statement, options);
  const bool without_login = options.flag("WITHOUT LOGIN");
  take_default_schema(options, user);
  options.finish();
  if (login.has_value() + password.has_value() + without_login > 1) {
    throw Error(33234,
                "A user has a login, a password or neither, but not more than one of these.");
  }
  check_name_is_free(runtime, entry);
  if (password) {
    set_password(user, *password);
  } else if (!without_login) {
    user.login = login_for(runtime, entry, login.value_or(entry.name));
  }
  grant_connection(runtime, store(runtime, std::move(entry)));
}

void alter_user(Runtime& runtime, const DefineObject& statement, OptionReader& options) {
  Entry entry = resolve_altered(runtime, statement);
  refuse_if_built_in(entry, "alter");
  auto& user = entry.as<User>();
  const std::optional<std::string> login = take_name(options, "LOGIN");
  const std::optional<std::string> password = take_password(statement, options);
  const bool proven = take_old_password(statement, options, user.password_hash);
  if (take_new_name(options, entry) || (password && !proven)) {
    runtime.require("ALTER ANY USER", entry.parent);
  }
  take_default_schema(options, user);
  options.finish();
  if (user.password_hash.empty() ? password.has_value() : login.has_value()) {
    throw Error(33234, "A user cannot change between having a login and having a password.");
  }
  if (login) {
    runtime.require("CONTROL", entry.parent);
    user.login = login_for(runtime, entry, *login);
  }
  if (password) set_password(user, *password);
  store(runtime, std::move(entry));
}

void create_role(Runtime& runtime, const DefineObject& statement, OptionReader& options) {
  const ObjectId home = home_of(runtime, statement.kind);
  runtime.require(home == catalog::server ? "CREATE SERVER ROLE" : "CREATE ROLE", home);
  const std::optional<std::string> named = take_name(options, "AUTHORIZATION");
  options.finish();
  const Entry& owner =
      named ? resolve_delegate(runtime, home, *named) : *own_principal(runtime, home);
  store(runtime, {.parent = home,
                  .name = simple_name(statement.name),
                  .body = catalog::Role{},
                  .owner = owner.id});
}

void alter_role(Runtime& runtime, const DefineObject& statement, OptionReader& options) {
  const std::string& name = simple_name(statement.name);
  const std::optional<std::string> added = take_name(options, "ADD MEMBER");
  const std::optional<std::string> dropped = take_name(options, "DROP MEMBER");
  if (added || dropped) {
    options.finish();
    return set_membership(runtime, statement.kind, name, added ? *added : *dropped,
                          added.has_value());
  }
  Entry role = resolve_named(runtime, statement.kind, name, "alter", "ALTER");
  take_new_name(options, role);
  options.finish();
  store(runtime, std::move(role));
}

// Everything in the principal's server or database that can name it.
std::vector<const Entry*> possible_dependents(const catalog::Catalog& catalog,
                                              const Entry& principal) {
  std::vector<const Entry*> entries = catalog.children(principal.parent);
  const std::size_t direct = entries.size();
  for (std::size_t i = 0; i < direct; ++i) {
    if (entries[i]->get<catalog::Database>() != nullptr || entries[i] == &principal) continue;
    std::ranges::copy(catalog.children(entries[i]->id), std::back_inserter(entries));
  }
  return entries;
}

int ownership_error_number(const Entry& owned) {
  switch (owned.name_space()) {
    case NameSpace::database: return 15174;
    case NameSpace::schema: return 15138;
    case NameSpace::principal: return owned.parent == catalog::server ? 15141 : 15421;
    case NameSpace::type: return 15184;
    case NameSpace::job: return 15170;
    default: return 15183;
  }
}

void refuse_if_needed(const Runtime& runtime, const Entry& principal) {
  const catalog::Catalog& catalog = runtime.catalog;
  const auto is_it = [&](const catalog::Actor& actor) {
    return actor.login == principal.id || actor.impersonated_user == principal.id;
  };
  if (runtime.context.original_login == principal.id || is_it(runtime.context.actor) ||
      std::ranges::any_of(runtime.former_actors, is_it) ||
      std::ranges::count(runtime.warehouse.commons().roster.all(), principal.id,
                         &Presence::principal) > 0) {
    throw Error(15434, "Could not drop '{}' as the user is currently logged in.", principal.name);
  }
  if (!catalog.attachments<catalog::Membership>(principal.id).empty()) {
    throw Error(15144, "The role has members. It must be empty before it can be dropped.");
  }
  for (const Entry* entry : possible_dependents(catalog, principal)) {
    if (entry->owner == principal.id && entry != &principal) {
      throw Error(ownership_error_number(*entry), "'{}' owns '{}', and cannot be dropped.",
                  principal.name, catalog.qualified_name(*entry));
    }
    if (const auto* grant = entry->get<catalog::Grant>();
        grant != nullptr && grant->grantor == principal.id && entry->attached_to != principal.id) {
      throw Error(principal.parent == catalog::server ? 15173 : 15284,
                  "'{}' has granted or denied permissions, and cannot be dropped.", principal.name);
    }
    if (const auto* code = entry->get<catalog::Module>();
        code != nullptr && code->execute_as == principal.id) {
      throw Error(15136, "'{}' is the execution context of '{}', and cannot be dropped.",
                  principal.name, catalog.qualified_name(*entry));
    }
  }
}

// An id can be given out again, and a later login must not inherit these users.
void orphan_users(catalog::Catalog& catalog, const Entry& login) {
  for (const Entry* database : catalog.children<catalog::Database>(catalog::server)) {
    for (const Entry* user : catalog.children<User>(database->id)) {
      if (user->as<User>().login != login.id) continue;
      Entry orphan = *user;
      orphan.as<User>().login = 0;
      catalog.replace(std::move(orphan));
    }
  }
}

}  // namespace

void define_login(Runtime& runtime, const DefineObject& statement) {
  OptionReader options = options_of(statement);
  refuse_foreign_principals(statement, options);
  take_language(options);
  (creates(statement) ? create_login : alter_login)(runtime, statement, options);
}

void define_user(Runtime& runtime, const DefineObject& statement) {
  OptionReader options = options_of(statement);
  refuse_foreign_principals(statement, options);
  take_language(options);
  (creates(statement) ? create_user : alter_user)(runtime, statement, options);
}

void define_role(Runtime& runtime, const DefineObject& statement) {
  OptionReader options = options_of(statement);
  (creates(statement) ? create_role : alter_role)(runtime, statement, options);
}

void drop_principals(Runtime& runtime, const syntax::Drop& statement) {
  drop_named(runtime, statement, "ALTER", [](Runtime& session, const Entry& principal) {
    refuse_if_built_in(principal, "drop");
    if (!is_allowed(session, "CONTROL", principal.id)) {
      const auto kind = catalog::class_of(principal);
      session.require(catalog::find_permission(kind, "ALTER")->above, principal.parent);
    }
    const bool is_login = principal.get<Login>() != nullptr;
    if (is_login) require_rank_over(session, principal);
    refuse_if_needed(session, principal);
    if (is_login) orphan_users(session.catalog, principal);
  });
}

}  // namespace kontor::session::security
