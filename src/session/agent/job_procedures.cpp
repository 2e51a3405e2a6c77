// The procedures that add, change and delete jobs.
#include <filesystem>

#include "base/text.h"
#include "session/agent/call.h"
#include "session/agent/categories.h"
#include "types/uuid.h"

namespace kontor::session::agent {
namespace {

using catalog::Job;

constexpr int any_outcome = Job::on_success | Job::on_failure;
constexpr int longest_timeout = 366 * 86'400;

void take_category(const Call& call, Job& job) {
  const std::string name = call.text("@category_name");
  if (name.empty() && !call.has("@category_id")) return;
  for (const Category& category : categories(call.catalog)) {
    if (name.empty() ? category.id == call.number("@category_id")
                     : same_name(category.name, name)) {
      job.category = category.name;
      return;
    }
  }
  throw name.empty() ? no_such("@category_id", std::to_string(call.number("@category_id")))
                     : no_such("@category_name", name);
}

void take_notice(const Call& call, std::string_view kind, int& level, catalog::ObjectId& whom) {
  call.take(formatted("@notify_level_{}", kind), level, 0, any_outcome);
  const std::string parameter = formatted("@notify_{}_operator_name", kind);
  if (call.has(parameter)) {
    const std::string name = call.text(parameter);
    const Entry* found = call.catalog.find(catalog::server, catalog::NameSpace::job_operator, name);
    if (found == nullptr && !name.empty()) throw no_such(parameter, name);
    whom = found != nullptr ? found->id : 0;
  }
  if (whom == 0) level = 0;
}

void take_settings(const Call& call, Entry& entry) {
  auto& job = entry.as<Job>();
  if (!call.text("@notify_netsend_operator_name").empty()) throw unsupported("notices by net send");
  call.take_owner(entry);
  call.take("@enabled", job.enabled);
  call.take("@description", job.description);
  call.take("@start_step_id", job.start_step, 1, std::max(static_cast<int>(job.steps.size()), 1));
  take_category(call, job);
  call.take("@notify_level_eventlog", job.log_level, 0, any_outcome);
  take_notice(call, "email", job.mail_level, job.mail_operator);
  take_notice(call, "page", job.page_level, job.page_operator);
  call.take("@delete_level", job.delete_level, 0, any_outcome);
  call.take("@timeout_seconds", job.timeout_seconds, 0, longest_timeout);
}

Entry new_job() {
  return {.body = Job{.uid = uuid_text(random_uuid()), .description = "No description available."}};
}

void add_job(Call& call) {
  call.require_role(Access::Role::user, "add a job");
  Entry entry = new_job();
  call.take_name("@job_name", entry);
  take_settings(call, entry);
  call.values["@job_id"] = parse_uuid(call.save(std::move(entry)).as<Job>().uid);
}

bool only_enables(const Call& call) {
  return std::ranges::all_of(call.values, [](const auto& given) {
    return given.second.is_null() || given.first == "@enabled" || given.first.starts_with("@job_");
  });
}

void update_job(Call& call) {
  const Entry& before = call.job();
  only_enables(call) ? call.access.require_running(before) : call.access.require_changing(before);
  Entry entry = before;
  call.take_name("@new_name", entry);
  take_settings(call, entry);
  // The former owner is to keep no hold on it.
  for (const Entry* schedule : schedules_of(call.catalog, entry.as<Job>())) {
    if (entry.owner == before.owner || jobs_with(call.catalog, *schedule).size() > 1) continue;
    Entry given = *schedule;
    given.owner = entry.owner;
    call.save(std::move(given));
  }
  call.save(std::move(entry));
}

void delete_job(Call& call) {
  if (call.number("@delete_history", 1) == 0) throw unsupported("history without its job");
  const Entry entry = call.job_to_change();
  call.catalog.erase(entry.id);
  if (call.number("@delete_unused_schedule", 1) == 0) return;
  for (const Entry* schedule : schedules_of(call.catalog, entry.as<Job>())) {
    if (jobs_with(call.catalog, *schedule).empty() && call.access.may_change(*schedule))
      call.catalog.erase(schedule->id);
  }
}

// A script has the name of the server that it was made on, which stands for this one.
void add_server(Call& call) {
  Entry entry = call.job_to_change();
  if (std::exchange(entry.as<Job>().has_server, true))
    throw Error(14269, "Job '{}' is already targeted at this server, which is the only one.",
                entry.name);
  call.save(std::move(entry));
}

void delete_server(Call& call) {
  Entry entry = call.job_to_change();
  if (!std::exchange(entry.as<Job>().has_server, false))
    throw Error(14270, "Job '{}' is not currently targeted at this server.", entry.name);
  call.save(std::move(entry));
}

Language language_named(const std::string& name) {
  static const std::map<std::string, Language> dialects{
      {"tsql", Language::tsql}, {"spark", Language::spark}, {"postgres", Language::postgres}};
  const auto found = dialects.find(ascii_lower(name));
  if (found == dialects.end()) throw invalid("@dialect", "tsql, spark, postgres");
  return found->second;
}

// For a folder that has a job already, it changes that job, which keeps its name.
void add_project(Call& call) {
  call.require_role(Access::Role::administrator, "add a project");
  const std::filesystem::path given = call.text("@folder");
  std::error_code fault;
  const std::filesystem::path folder = std::filesystem::canonical(given, fault);
  if (!given.is_absolute() || !std::filesystem::is_directory(folder, fault))
    throw invalid("@folder", "the whole path of a folder on the server's machine");
  Entry entry = new_job();
  entry.name = utf16_prefix(folder.filename().native(), sysname_type.length);
  for (const Entry* other : call.access.visible<Job>()) {
    if (other->as<Job>().folder == folder) entry = *other;
  }
  auto& job = entry.as<Job>();
  if (entry.id == 0) {
    call.take_name("@job_name", entry);
    job.description.clear();
    job.folder = folder;
    job.has_server = true;
  }
  call.take_owner(entry);
  call.take("@database_name", job.database);
  if (call.has("@dialect")) job.language = language_named(call.text("@dialect"));
  call.values["@job_name"] = call.save(std::move(entry)).name;
}

}  // namespace

std::span<const Procedure> job_procedures() {
  constexpr Parameters id{"@job_id", uid_type};
  constexpr Parameters name{"@job_name", sysname_type};
  constexpr Parameters enabled{"@enabled", tinyint_type};
  constexpr Parameters description{"@description", Type::nvarchar(512)};
  constexpr Parameters levels{
      "@notify_level_eventlog @notify_level_email @notify_level_netsend @notify_level_page",
      int_type};
  constexpr Parameters operators{
      "@notify_email_operator_name @notify_netsend_operator_name @notify_page_operator_name",
      sysname_type};
  constexpr Parameters server{"@server_name", sysname_type};
  static const std::vector<Procedure> all{
      {"sp_add_job",
       {{"@job_name", sysname_type, Passed::required},
        enabled,
        description,
        {"@start_step_id", int_type},
        {"@category_name", sysname_type},
        {"@category_id", int_type},
        {"@owner_login_name", sysname_type},
        levels,
        operators,
        {"@delete_level", int_type},
        {"@job_id", uid_type, Passed::output},
        {"@originating_server", sysname_type},
        {"@timeout_seconds", int_type}},
       add_job},
      {"sp_update_job",
       {id,
        name,
        {"@new_name", sysname_type},
        enabled,
        description,
        {"@start_step_id", int_type},
        {"@category_name @owner_login_name", sysname_type},
        levels,
        operators,
        {"@delete_level @automatic_post @timeout_seconds", int_type}},
       update_job},
      {"sp_delete_job",
       {id,
        name,
        {"@originating_server", sysname_type},
        {"@delete_history @delete_unused_schedule", bit_type}},
       delete_job},
      {"sp_add_jobserver", {id, name, server, {"@automatic_post", bit_type}}, add_server},
      {"sp_delete_jobserver", {id, name, server}, delete_server},
      {"sp_add_project",
       {{"@folder", text_type, Passed::required},
        {"@job_name", sysname_type, Passed::output},
        {"@owner_login_name @database_name @dialect", sysname_type}},
       add_project},
  };
  return all;
}

}  // namespace kontor::session::agent
