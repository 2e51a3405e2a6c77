// Logins, roles, resource classes, the firewall, and pausing. Each change is the statement for it,
// which checks its own rights and is logged.
#include <algorithm>

#include "base/text.h"
#include "catalog/built_in.h"
#include "server/http/api/tables.h"
#include "server/http/dialects.h"
#include "session/sharing/commons.h"

namespace kontor::server::http {
namespace {

using catalog::Entry;
using session::Runtime;

template <typename Body>
Entries visible(const Runtime& runtime, catalog::ObjectId parent) {
  Entries all = runtime.catalog.children<Body>(parent);
  std::erase_if(all, [&](const Entry* entry) { return !sees(runtime, *entry); });
  return all;
}

bool is_resource_class(const Entry& role) {
  return role.parent != catalog::server &&
         std::ranges::count(catalog::resource_classes, role.name) > 0;
}

// Those that it is in directly, without the resource classes.
std::vector<std::string> roles_of(const Runtime& runtime, const Entry& member) {
  std::vector<std::string> names;
  for (const Entry* membership : runtime.catalog.children<catalog::Membership>(member.id)) {
    const Entry& role = runtime.catalog.at(membership->attached_to);
    if (sees(runtime, role) && !is_resource_class(role)) names.push_back(role.name);
  }
  return names;
}

Response logins(Call& call) {
  return call.answer([](Runtime& runtime) {
    const Entries all = visible<catalog::Login>(runtime, catalog::server);
    return Json::object({{"logins", Json::array(all, [&](const Entry* login) {
                            return Json::object({{"name", login->name},
                                                 {"disabled", login->as<catalog::Login>().disabled},
                                                 {"created", machine_time(login->created)},
                                                 {"roles", roles_of(runtime, *login)}});
                          })}});
  });
}

Response run(Call& call, const std::string& sql) {
  call.execute(sql);
  return {};
}

// In a session that ends with the request, so that no failure leaves a transaction open.
Response run_together(Call& call, const std::string& database, const std::string& sql) {
  call.enter(database);
  return run(call, formatted("SET XACT_ABORT ON; BEGIN TRANSACTION; {} COMMIT;", sql));
}

Response add_login(Call& call) {
  const Fields body = call.body({"name", "password"});
  return run(call, formatted("CREATE LOGIN {} WITH PASSWORD = {}", sql_name(body.text("name")),
                             sql_text(body.text("password"))));
}

Response change_login(Call& call) {
  const Fields body = call.body({"password", "oldPassword", "disabled"});
  const std::string start = formatted("ALTER LOGIN {} ", sql_name(call.arguments[0]));
  std::string sql;
  if (body.has("password") || body.has("oldPassword")) {
    const std::string old = body.text("oldPassword", "");
    sql = formatted("{}WITH PASSWORD = {}{};", start, sql_text(body.text("password")),
                    old.empty() ? "" : " OLD_PASSWORD = " + sql_text(old));
  }
  if (body.has("disabled")) sql += start + (body.flag("disabled") ? "DISABLE;" : "ENABLE;");
  return run_together(call, call.visitor->home, sql);
}

Response drop_login(Call& call) { return run(call, "DROP LOGIN " + sql_name(call.arguments[0])); }

Json describe_role(const Runtime& runtime, const Entry& role) {
  std::vector<std::string> members;
  for (const Entry* membership : runtime.catalog.attachments<catalog::Membership>(role.id)) {
    const Entry& member = runtime.catalog.at(membership->parent);
    if (sees(runtime, member)) members.push_back(member.name);
  }
  return Json::object(
      {{"name", role.name}, {"fixed", catalog::is_built_in_principal(role)}, {"members", members}});
}

Json describe_user(const Runtime& runtime, const Entry& user) {
  const catalog::Catalog& catalog = runtime.catalog;
  const bool is_owner = user.name == "dbo";
  const Entry* login =
      catalog.find(is_owner ? catalog.at(user.parent).owner : user.as<catalog::User>().login);
  std::string_view resource_class = catalog::resource_classes.front();
  for (const std::string_view name : catalog::resource_classes) {
    const Entry* role = catalog.find(user.parent, catalog::NameSpace::principal, name);
    if (!is_owner && role != nullptr && catalog::is_member(catalog, user, *role))
      resource_class = name;
  }
  return Json::object({{"name", user.name},
                       {"login", login != nullptr && sees(runtime, *login) ? login->name : ""},
                       {"roles", roles_of(runtime, user)},
                       {"resourceClass", resource_class}});
}

Response roles(Call& call) {
  return call.answer([&](Runtime& runtime) {
    const std::string_view database = call.request.parameter("database");
    const catalog::ObjectId parent =
        database.empty() ? catalog::server : database_named(runtime, database).id;
    Json all = std::vector<Json>();
    Json classes = std::vector<Json>();
    for (const Entry* role : visible<catalog::Role>(runtime, parent)) {
      if (is_resource_class(*role)) {
        classes.add(
            Json::object({{"name", role->name},
                          {"slots", runtime.warehouse.commons().slots.of_class(role->name)}}));
      } else if (role->name != "public") {
        all.add(describe_role(runtime, *role));
      }
    }
    Json users = std::vector<Json>();
    for (const Entry* user : visible<catalog::User>(runtime, parent)) {
      if (!catalog::is_built_in_principal(*user) || user->name == "dbo")
        users.add(describe_user(runtime, *user));
    }
    return Json::object({{"roles", all}, {"users", users}, {"resourceClasses", classes}});
  });
}

// "ROLE" in the body's database, which this enters, or else "SERVER ROLE".
std::string_view enter_home_of_role(Call& call, const Fields& body) {
  const std::string database = body.text("database", "");
  if (database.empty()) return "SERVER ROLE";
  call.enter(database);
  return "ROLE";
}

bool adds(const Call& call) { return call.request.method == "POST"; }

Response change_role(Call& call) {
  const Fields body = call.body({"database", "name"});
  return run(call, formatted("{} {} {}", adds(call) ? "CREATE" : "DROP",
                             enter_home_of_role(call, body), sql_name(body.text("name"))));
}

Response change_member(Call& call) {
  const Fields body = call.body({"database", "role", "member"});
  return run(call, formatted("ALTER {} {} {} MEMBER {}", enter_home_of_role(call, body),
                             sql_name(body.text("role")), adds(call) ? "ADD" : "DROP",
                             sql_name(body.text("member"))));
}

Response add_user(Call& call) {
  const Fields body = call.body({"database", "name", "login"});
  call.enter(body.text("database"));
  return run(call, formatted("CREATE USER {} FOR LOGIN {}", sql_name(body.text("name")),
                             sql_name(body.text("login"))));
}

Response drop_user(Call& call) {
  const Fields body = call.body({"database", "name"});
  call.enter(body.text("database"));
  return run(call, "DROP USER " + sql_name(body.text("name")));
}

// The user leaves the others, or the largest would stay in force.
Response set_resource_class(Call& call) {
  const Fields body = call.body({"database", "user", "resourceClass"});
  const std::string wanted = body.text("resourceClass");
  if (std::ranges::count(catalog::resource_classes, wanted) == 0)
    throw refusal(Status::bad_request, formatted("'{}' is no resource class.", excerpt(wanted)));
  std::string sql;
  for (const std::string_view name : std::span(catalog::resource_classes).subspan(1)) {
    sql += formatted("ALTER ROLE {} {} MEMBER {};", name, name == wanted ? "ADD" : "DROP",
                     sql_name(body.text("user")));
  }
  return run_together(call, body.text("database"), sql);
}

Response firewall(Call& call) {
  return call.answer([&](Runtime& runtime) {
    runtime.require("CONTROL SERVER", catalog::server);
    const Entries rules = runtime.catalog.children<catalog::FirewallRule>(catalog::server);
    return Json::object({{"rules", Json::array(rules,
                                               [](const Entry* entry) {
                                                 const auto& rule =
                                                     entry->as<catalog::FirewallRule>();
                                                 return Json::object({{"name", entry->name},
                                                                      {"first", rule.first},
                                                                      {"last", rule.last}});
                                               })},
                         {"address", call.link.peer.client.address}});
  });
}

Response set_rule(Call& call) {
  const Fields body = call.body({"first", "last"});
  return run(call, formatted("EXEC sp_set_firewall_rule {}, {}, {}", sql_text(call.arguments[0]),
                             sql_text(body.text("first")), sql_text(body.text("last"))));
}

Response delete_rule(Call& call) {
  return run(call, "EXEC sp_delete_firewall_rule " + sql_text(call.arguments[0]));
}

Response pause_or_resume(Call& call) {
  call.body({});
  return run(call, formatted("ALTER DATABASE {} SET {}", sql_name(call.arguments[0]),
                             call.request.path.back() == "pause" ? "OFFLINE" : "ONLINE"));
}

constexpr Route routes[] = {{"GET", "logins", logins},
                            {"POST", "logins", add_login},
                            {"PATCH", "logins/*", change_login},
                            {"DELETE", "logins/*", drop_login},
                            {"GET", "roles", roles},
                            {"POST", "roles", change_role},
                            {"DELETE", "roles", change_role},
                            {"POST", "members", change_member},
                            {"DELETE", "members", change_member},
                            {"POST", "users", add_user},
                            {"DELETE", "users", drop_user},
                            {"PUT", "resource-class", set_resource_class},
                            {"GET", "firewall", firewall},
                            {"PUT", "firewall/*", set_rule},
                            {"DELETE", "firewall/*", delete_rule},
                            {"POST", "databases/*/pause", pause_or_resume},
                            {"POST", "databases/*/resume", pause_or_resume}};

}  // namespace

Routes administration_routes() { return routes; }

}  // namespace kontor::server::http
