#include "session/agent/call.h"

#include <ranges>

#include "base/text.h"
#include "session/control/errors.h"
#include "session/requests.h"
#include "session/sharing/commons.h"
#include "types/uuid.h"

namespace kontor::session::agent {
namespace {

// Of jobs, schedules, categories and operators together, with the server's other entries.
constexpr std::size_t max_entries = 20'000;

bool is_agents_own(const Error& error) {
  return error.number / 1000 == 14 || error.number == wrong_state;
}

}  // namespace

const Value& Call::operator[](std::string_view name) const {
  static const Value null;
  const auto found = values.find(name);
  return found != values.end() ? found->second : null;
}

std::string Call::text(std::string_view name) const {
  return has(name) ? std::string(trim((*this)[name].text())) : "";
}

int Call::number(std::string_view name, int otherwise) const {
  return has(name) ? static_cast<int>((*this)[name].integer()) : otherwise;
}

void Call::take(std::string_view name, int& field, int least, int most) const {
  if (!has(name)) return;
  field = number(name);
  if (field < least || field > most) throw invalid(name, formatted("{}..{}", least, most));
}

void Call::take(std::string_view name, bool& field) const {
  int flag = field ? 1 : 0;
  take(name, flag, 0, 1);
  field = flag == 1;
}

void Call::take(std::string_view name, std::string& field) const {
  if (has(name)) field = text(name);
}

void Call::take_name(std::string_view name, Entry& entry) const {
  take(name, entry.name);
  if (entry.name.empty()) throw Error(14200, "The specified '{}' is invalid.", name);
  const Entry* holder = catalog.find(catalog::server, entry.name_space(), entry.name);
  if (holder != nullptr && holder->id != entry.id) throw name_taken(name, entry.name);
}

void Call::take_owner(Entry& entry) const {
  if (entry.owner == 0) entry.owner = access.login->id;
  std::string name = text("@owner_login_name");
  // There are no logins of Windows, so DOMAIN\name stands for the login of that name.
  name.erase(0, name.find('\\') + 1);
  if (name.empty()) return;
  const Entry* login = catalog.find(catalog::server, catalog::NameSpace::principal, name);
  if (!access.is_administrator() && login != access.login)
    throw Error(14515, "Only an administrator may give a job or a schedule to another login.");
  if (login == nullptr || login->get<catalog::Login>() == nullptr) {
    throw Error(
        14234,
        "The specified '@owner_login_name' is invalid: there is no login '{}'. Create it first.",
        name);
  }
  entry.owner = login->id;
}

void Call::require_role(Access::Role least, std::string_view action) const {
  if (access.role >= least) return;
  throw Error(229, "Only an administrator {}may {}.",
              least == Access::Role::user ? "or a member of SQLAgentUserRole in msdb " : "",
              action);
}

const Entry& Call::job() const {
  const std::string name = text("@job_name");
  if (has("@job_id") != name.empty())
    throw Error(14294, "Supply either @job_id or @job_name to identify the job.");
  if (!name.empty()) return access.job_named(name);
  const std::string uid = uuid_text((*this)["@job_id"].exact());
  for (const Entry* entry : access.visible<catalog::Job>()) {
    if (entry->as<catalog::Job>().uid == uid) return *entry;
  }
  throw no_such("@job_id", uid);
}

Entry Call::job_to_change() const {
  const Entry& entry = job();
  access.require_changing(entry);
  return entry;
}

const Entry& Call::save(Entry entry) {
  if (entry.id == 0) {
    if (catalog.children(catalog::server).size() >= max_entries)
      throw Error(errors::limit_exceeded,
                  "The server has {} jobs, schedules and logins, which is the limit.", max_entries);
    return catalog.add(std::move(entry));
  }
  if (auto* job = std::get_if<catalog::Job>(&entry.body)) ++job->version;
  if (auto* schedule = std::get_if<catalog::JobSchedule>(&entry.body)) ++schedule->version;
  return catalog.replace(std::move(entry));
}

const Procedure* find_procedure(std::string_view name) {
  for (const std::span<const Procedure> family :
       {help_procedures(), job_procedures(), operator_procedures(), run_procedures(),
        schedule_procedures(), step_procedures()}) {
    const auto found = std::ranges::find(family, name, &Procedure::name);
    if (found != family.end()) return &*found;
  }
  return nullptr;
}

int run(Runtime& runtime, const Procedure& procedure, std::span<const Argument> arguments,
        const syntax::Statement* whole) {
  std::vector<std::string> names;
  std::vector<const Parameters*> kinds;
  for (const Parameters& parameters : procedure.parameters) {
    for (const auto name : std::views::split(parameters.names, ' ')) {
      names.emplace_back(name.begin(), name.end());
      kinds.push_back(&parameters);
    }
  }
  const std::vector<const Argument*> matched = match_arguments(procedure.name, names, arguments);
  Call::Values values;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (matched[i] == nullptr && kinds[i]->passed == Passed::required)
      throw missing_argument(procedure.name, names[i]);
    if (matched[i] == nullptr) continue;
    if (matched[i]->output != nullptr && kinds[i]->passed != Passed::output)
      throw Error(8162, "The parameter {} of {} is no OUTPUT parameter.", names[i], procedure.name);
    values[names[i]] = matched[i]->as(runtime.context, kinds[i]->type);
  }
  if (runtime.context.settings.format_only) return 0;

  Call::Values results;
  const auto work = [&] {
    Call call(runtime, values);
    procedure.run(call);
    results = std::move(call.values);
  };
  try {
    whole != nullptr ? as_request(runtime, *whole, work) : work();
  } catch (const Error& error) {
    if (whole == nullptr || !is_agents_own(error)) throw;
    raise(runtime, error, Reach::nothing);
    return 1;
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (matched[i] == nullptr || matched[i]->output == nullptr) continue;
    matched[i]->output->value = Argument{.value = TypedValue{results[names[i]], kinds[i]->type}}.as(
        runtime.context, matched[i]->output->type);
  }
  runtime.context.state.last_error = 0;
  return 0;
}

Error no_such(std::string_view parameter, std::string_view value) {
  return {no_such_name, "The specified {} ('{}') does not exist.", parameter, value};
}

Error name_taken(std::string_view parameter, std::string_view value) {
  return {14261, "The specified {} ('{}') already exists.", parameter, value};
}

Error invalid(std::string_view parameter, std::string_view valid) {
  return {14266, "The specified '{}' is invalid (valid values are: {}).", parameter, valid};
}

History history_of(const Runtime& runtime) {
  return {runtime.warehouse.folder(),
          runtime.warehouse.commons().scheduler.ask([](Dispatcher&) {})};
}

}  // namespace kontor::session::agent
