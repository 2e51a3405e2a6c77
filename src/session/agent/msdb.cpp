#include "session/agent/msdb.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "catalog/built_in.h"

namespace kontor::session::agent {
namespace {

using catalog::Entry;
using catalog::NameSpace;

// In the order of Access::Role, from `user` on.
constexpr std::array role_names{"SQLAgentUserRole", "SQLAgentReaderRole", "SQLAgentOperatorRole"};
constexpr int first_role_number = 16450;

constexpr const char* agent_datetime = R"(CREATE FUNCTION dbo.agent_datetime(@date int, @time int)
RETURNS datetime AS
BEGIN
  RETURN DATETIMEFROMPARTS(@date / 10000, @date / 100 % 100, @date % 100,
                           @time / 10000, @time / 100 % 100, @time % 100, 0)
END)";

}  // namespace

void provide_msdb(catalog::Catalog& catalog) {
  if (catalog.find(catalog::server, NameSpace::database, msdb) != nullptr) return;
  Entry made = catalog::add_database(catalog, std::string(msdb), {},
                                     catalog.at(catalog::master_database).owner);
  made.number = msdb_number;
  const catalog::ObjectId database = catalog.replace(std::move(made)).id;

  const auto grant = [&](const char* permission, catalog::ObjectId what, const char* grantee) {
    const catalog::ObjectId dbo = catalog::built_in_principal(catalog, database, "dbo").id;
    catalog.add({.parent = catalog::built_in_principal(catalog, database, grantee).id,
                 .body = catalog::Grant{.permission = permission, .grantor = dbo},
                 .attached_to = what});
  };
  grant("CONNECT", database, "guest");
  const Entry& function =
      catalog.add({.parent = catalog.find(database, NameSpace::schema, "dbo")->id,
                   .name = "agent_datetime",
                   .body = catalog::Module{catalog::ModuleKind::scalar_function, agent_datetime}});
  grant("EXECUTE", function.id, "public");

  int number = first_role_number;
  catalog::ObjectId lesser = 0;
  for (const char* name : role_names) {
    const Entry& role = catalog.add(
        {.parent = database, .name = name, .body = catalog::Role{true}, .number = number++});
    if (lesser != 0)
      catalog.add({.parent = role.id, .body = catalog::Membership{}, .attached_to = lesser});
    lesser = role.id;
  }
}

Access::Access(const catalog::Catalog& catalog, const catalog::Actor& actor)
    : login(actor.impersonated_user == 0 ? catalog.find(actor.login) : nullptr), catalog_(catalog) {
  if (login == nullptr) return;
  if (catalog::is_administrator(catalog, actor)) {
    role = Role::administrator;
    return;
  }
  const Entry* database = catalog.find(catalog::server, NameSpace::database, msdb);
  const Entry* user =
      database != nullptr ? catalog::user_of(catalog, actor, database->id) : nullptr;
  for (std::size_t i = 0; user != nullptr && i < role_names.size(); ++i) {
    const Entry* entry = catalog.find(database->id, NameSpace::principal, role_names.at(i));
    if (entry != nullptr && catalog::is_member(catalog, *user, *entry))
      role = static_cast<Role>(i + 1);
  }
}

void Access::require_running(const Entry& entry) const {
  if (may_run(entry)) return;
  throw Error(not_permitted,
              "Only the owner of '{}', an administrator or a member of SQLAgentOperatorRole may do "
              "that.",
              entry.name);
}

void Access::require_changing(const Entry& entry) const {
  if (!may_change(entry))
    throw Error(not_permitted, "Only the owner of '{}' or an administrator may change it.",
                entry.name);
}

const Entry& Access::job_named(std::string_view name) const {
  const Entry* job = catalog_.find(catalog::server, NameSpace::job, trim(name));
  if (job != nullptr && sees(*job)) return *job;
  throw Error(no_such_name, "The specified @job_name ('{}') does not exist.", excerpt(name));
}

std::vector<const Entry*> schedules_of(const catalog::Catalog& catalog, const catalog::Job& job) {
  std::vector<const Entry*> schedules;
  for (const catalog::ObjectId id : job.schedules) {
    const Entry* entry = catalog.find(id);
    if (entry != nullptr && entry->get<catalog::JobSchedule>() != nullptr)
      schedules.push_back(entry);
  }
  return schedules;
}

std::vector<const Entry*> jobs_with(const catalog::Catalog& catalog, const Entry& schedule) {
  std::vector<const Entry*> jobs = catalog.children<catalog::Job>(catalog::server);
  std::erase_if(jobs, [&](const Entry* job) {
    return std::ranges::count(job->as<catalog::Job>().schedules, schedule.id) == 0;
  });
  return jobs;
}

}  // namespace kontor::session::agent
