// The procedures for operators and categories, which are an administrator's to change.
#include "base/text.h"
#include "session/agent/call.h"
#include "session/agent/categories.h"

namespace kontor::session::agent {
namespace {

using catalog::JobOperator;
using catalog::NameSpace;

const Category uncategorized{0, "[Uncategorized (Local)]"};
const Category maintenance{3, "Database Maintenance"};
constexpr int first_added_category = 100;

const Entry& named(const Call& call, NameSpace space) {
  const Entry* entry = call.catalog.find(catalog::server, space, call.text("@name"));
  if (entry == nullptr) throw no_such("@name", call.text("@name"));
  return *entry;
}

void save_operator(Call& call, Entry entry, std::string_view name) {
  auto& body = entry.as<JobOperator>();
  call.take_name(name, entry);
  call.take("@enabled", body.enabled);
  call.take("@email_address", body.addresses);
  call.take("@pager_address", body.pager_addresses);
  // Without days of duty, nobody is ever paged.
  if (!body.pager_addresses.empty() && call.number("@pager_days") != 0)
    throw unsupported("operators on pager duty");
  call.save(std::move(entry));
}

void add_operator(Call& call) {
  call.require_role(Access::Role::administrator, "add an operator");
  save_operator(call, {.body = JobOperator{}}, "@name");
}

void update_operator(Call& call) {
  call.require_role(Access::Role::administrator, "change an operator");
  save_operator(call, named(call, NameSpace::job_operator), "@new_name");
}

void delete_operator(Call& call) {
  call.require_role(Access::Role::administrator, "delete an operator");
  const catalog::ObjectId id = named(call, NameSpace::job_operator).id;
  const std::string name = call.text("@reassign_to_operator");
  const Entry* heir = call.catalog.find(catalog::server, NameSpace::job_operator, name);
  if (!name.empty() && (heir == nullptr || heir->id == id))
    throw no_such("@reassign_to_operator", name);
  for (const Entry* entry : call.catalog.children<catalog::Job>(catalog::server)) {
    Entry changed = *entry;
    auto& job = changed.as<catalog::Job>();
    if (job.mail_operator != id && job.page_operator != id) continue;
    for (catalog::ObjectId* chosen : {&job.mail_operator, &job.page_operator}) {
      if (*chosen == id) *chosen = heir != nullptr ? heir->id : 0;
    }
    if (job.mail_operator == 0) job.mail_level = 0;
    if (job.page_operator == 0) job.page_level = 0;
    call.save(std::move(changed));
  }
  call.catalog.erase(id);
}

void require_class_of_jobs(const Call& call) {
  if (call.has("@class") && !same_name(call.text("@class"), "JOB"))
    throw unsupported("categories of alerts and operators");
  if (same_name(call.text("@type"), "MULTI-SERVER")) throw unsupported("jobs on several servers");
  call.require_role(Access::Role::administrator, "change the categories");
}

void add_category(Call& call) {
  require_class_of_jobs(call);
  Entry entry{.body = catalog::JobCategory{}};
  call.take_name("@name", entry);
  for (const Category& category : categories(call.catalog)) {
    if (same_name(category.name, entry.name)) throw name_taken("@name", entry.name);
  }
  call.save(std::move(entry));
}

void delete_category(Call& call) {
  require_class_of_jobs(call);
  const Entry& category = named(call, NameSpace::job_category);
  for (const Entry* entry : call.catalog.children<catalog::Job>(catalog::server)) {
    if (entry->as<catalog::Job>().category != category.name) continue;
    Entry changed = *entry;
    changed.as<catalog::Job>().category.clear();
    call.save(std::move(changed));
  }
  call.catalog.erase(category.id);
}

std::vector<Parameters> with_addresses(std::vector<Parameters> parameters) {
  parameters.insert(
      parameters.end(),
      {{"@enabled", tinyint_type},
       {"@email_address @pager_address", Type::nvarchar(100)},
       {"@weekday_pager_start_time @weekday_pager_end_time @saturday_pager_start_time "
        "@saturday_pager_end_time @sunday_pager_start_time @sunday_pager_end_time "
        "@pager_days",
        int_type},
       {"@netsend_address @category_name", sysname_type}});
  return parameters;
}

}  // namespace

std::vector<Category> categories(const catalog::Catalog& catalog) {
  std::vector<Category> all{uncategorized, maintenance};
  for (const Entry* entry : catalog.children<catalog::JobCategory>(catalog::server))
    all.push_back({first_added_category + entry->id, entry->name});
  return all;
}

Category category_of(const catalog::Catalog& catalog, const catalog::Job& job) {
  const Entry* added = catalog.find(catalog::server, NameSpace::job_category, job.category);
  if (added != nullptr) return {first_added_category + added->id, added->name};
  return job.category == maintenance.name ? maintenance : uncategorized;
}

std::span<const Procedure> operator_procedures() {
  constexpr Parameters name{"@name", sysname_type, Passed::required};
  static const std::vector<Procedure> all{
      {"sp_add_operator", with_addresses({name}), add_operator},
      {"sp_update_operator", with_addresses({name, {"@new_name", sysname_type}}), update_operator},
      {"sp_delete_operator", {name, {"@reassign_to_operator", sysname_type}}, delete_operator},
      {"sp_add_category", {{"@class @type", sysname_type}, name}, add_category},
      {"sp_delete_category", {{"@class", sysname_type, Passed::required}, name}, delete_category},
  };
  return all;
}

}  // namespace kontor::session::agent
