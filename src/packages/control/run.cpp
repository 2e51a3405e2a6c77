#include "packages/control/run.h"

#include <algorithm>

#include "base/machine.h"
#include "base/text.h"
#include "types/calendar.h"
#include "types/uuid.h"

namespace kontor::packages {
namespace {

constexpr std::size_t max_computed_depth = 200;

// Those that every container has, or that do nothing here: as expressions and configurations name
// them, and as files do if that differs.
const std::map<std::string, std::string_view, std::less<>> common_properties{
    {"assignexpression", ""},
    {"checkpointfilename", ""},
    {"checkpointusage", ""},
    {"checksignatureonload", ""},
    {"creationdate", ""},
    {"creatorcomputername", ""},
    {"creatorname", ""},
    {"delayvalidation", ""},
    {"description", ""},
    {"disable", "Disabled"},
    {"disableeventhandlers", ""},
    {"evalexpression", ""},
    {"failpackageonfailure", ""},
    {"failparentonfailure", ""},
    {"forcedexecutionvalue", "ExecValue"},
    {"forceexecutionresult", ""},
    {"forceexecutionvalue", "ForceExecValue"},
    {"initexpression", ""},
    {"isolationlevel", "ISOLevel"},
    {"localeid", ""},
    {"loggingmode", ""},
    {"maxconcurrentexecutables", ""},
    {"maximumerrorcount", "MaxErrorCount"},
    {"name", "ObjectName"},
    {"packagepriorityclass", ""},
    {"protectionlevel", ""},
    {"savecheckpoints", ""},
    {"suppressconfigurationwarnings", ""},
    {"transactionoption", ""},
    {"versionbuild", ""},
    {"versioncomments", ""},
    {"versionmajor", ""},
    {"versionminor", ""},
};

bool is_common(std::string_view property) {
  return common_properties.contains(ascii_lower(property));
}

std::string new_id() { return formatted("{{{}}}", uuid_text(random_uuid())); }

std::string login_of(const session::Runtime& runtime) {
  const catalog::Entry* login = runtime.catalog.find(runtime.context.actor.login);
  return login != nullptr ? login->name : "";
}

int locale_of(const Container& container) {
  for (const Container* each = &container; each != nullptr; each = each->parent) {
    const std::int64_t locale = each->model.properties.number("LocaleID", -1);
    if (locale > 0) return static_cast<int>(locale);
  }
  return ConversionRules().locale;
}

void add_package_variables(Container& root, const Datum& now) {
  const Element& properties = root.model.properties;
  root.set_system("PackageName", text_datum(root.model.name));
  root.set_system("PackageID", text_datum(root.model.id));
  root.set_system("StartTime", now);
  root.set_system("ExecutionInstanceGUID", text_datum(root.run.id));
  root.set_system("MachineName", text_datum(machine_name()));
  root.set_system("UserName", text_datum(login_of(root.run.runtime)));
  root.set_system("ServerExecutionID", integer_datum(root.run.report.number(), Dt::i8));
  root.set_system("CancelEvent", integer_datum(0));
  for (const char* name : {"CreatorName", "CreatorComputerName", "VersionGUID", "VersionComments",
                           "LastModifiedProductVersion", "FailedConfigurations"})
    root.set_system(name, text_datum(properties.get(name)));
  root.set_system("ProductVersion", text_datum(properties.get("LastModifiedProductVersion")));
  root.set_system("VersionMajor", integer_datum(properties.number("VersionMajor", 1)));
  for (const char* name : {"VersionMinor", "VersionBuild"})
    root.set_system(name, integer_datum(properties.number(name)));
  for (const char* name : {"InteractiveMode", "OfflineMode", "IgnoreConfigurationsOnLoad"})
    root.set_system(name, integer_datum(0, Dt::boolean));
  // Designers have written it in their own locale, so it is read only if it is asked for.
  root.set_system("CreationDate", now);
  VariableDefinition& created = root.variables.back().definition;
  created.is_computed = true;
  created.expression = formatted("(DT_DATE)\"{}\"", properties.get("CreationDate"));
}

void add_handler_variables(Container& handler, const Datum& now) {
  handler.set_system("EventHandlerStartTime", now);
  for (const char* name :
       {"ErrorDescription", "SourceName", "SourceID", "SourceDescription", "SourceParentGUID",
        "VariableName", "VariableID", "VariableDescription", "VariableValue"})
    handler.set_system(name, text_datum(""));
  for (const char* name : {"ErrorCode", "ExecutionStatus"})
    handler.set_system(name, integer_datum(0));
  handler.set_system("Cancel", integer_datum(0, Dt::boolean));
  handler.variables.back().definition.is_read_only = false;
  if (std::ranges::count(handler.model.variables, "System::Propagate", &VariableDefinition::name) ==
      0)
    handler.model.variables.push_back({.name = "System::Propagate", .type = 11, .text = "-1"});
}

void add_system_variables(Container& container) {
  const Executable& model = container.model;
  const Datum now = time_datum(current_time().local_ticks());
  container.set_system("ContainerStartTime", now);
  container.set_system("LocaleID", integer_datum(locale_of(container)));
  if (container.is_root()) return add_package_variables(container, now);
  container.set_system("ParentContainerGUID", text_datum(container.parent->model.id));
  if (model.kind == "handler") add_handler_variables(container, now);
  if (!model.is_task()) return;
  container.set_system("TaskName", text_datum(model.name));
  container.set_system("TaskID", text_datum(model.id));
  container.set_system("CreationName", text_datum(model.properties.get("CreationName")));
  container.set_system("TaskTransactionOption",
                       integer_datum(model.properties.number("TransactionOption", 1)));
}

Slot* find_in(std::list<Slot>& slots, std::string_view name) {
  // A user's own comes before a system variable of the same short name.
  const auto found = std::find_if(slots.rbegin(), slots.rend(),
                                  [&](const Slot& slot) { return slot.is_named(name); });
  return found == slots.rend() ? nullptr : &*found;
}

}  // namespace

Run::Run(session::Runtime& session, const Request& asked, session::Output& output)
    : runtime(session), request(asked), report(asked, output, login_of(session)), id(new_id()) {}

session::check::Checker& Run::checker() {
  if (only_checks_with != nullptr) return *only_checks_with;
  if (!checker_) checker_ = std::make_unique<session::check::Checker>();
  return *checker_;
}

LoadedProject::LoadedProject(const std::string& file)
    : model(file), parameters(model.parameters.begin(), model.parameters.end()) {}

LoadedPackage::LoadedPackage(Run& whole, std::shared_ptr<LoadedProject> its_project,
                             const std::string& name, Container* caller)
    : run(whole),
      project(std::move(its_project)),
      key(name_key(formatted("{}/{}", project->model.folder, name))),
      depth(caller != nullptr ? caller->package.depth + 1 : 0),
      model(project->model.read(name)),
      root(*this, caller, model.root),
      logs(root),
      checkpoint(root) {
  run.databases.add_local_name(model.root.properties.get("CreatorComputerName"));
  if (project->model.has_manifest) return;
  for (ConnectionManager& expected : connections_expected_by(model)) {
    const auto is_it = [&](const ConnectionManager& each) {
      return same_name(each.id, expected.id);
    };
    if (std::ranges::none_of(project->model.connections, is_it))
      model.connections.push_back(std::move(expected));
  }
}

Container::Container(LoadedPackage& owner, Container* outer, Executable& executable)
    : package(owner),
      run(owner.run),
      parent(outer),
      model(executable),
      path(outer != nullptr ? formatted("{}\\{}", outer->path, model.name) : model.name) {
  add_system_variables(*this);
  for (const VariableDefinition& each : model.variables) variables.emplace_back(each);
  for (Executable& each : model.children)
    children.push_back(std::make_unique<Container>(package, this, each));
  for (Executable& each : model.handlers) {
    if (!each.children.empty() || !each.variables.empty())
      handlers.push_back(std::make_unique<Container>(package, this, each));
  }
}

std::pair<Slot&, Container&> Container::find(std::string_view name) {
  name = trim(name);
  for (Container* each = this; each != nullptr; each = each->parent) {
    if (Slot* slot = find_in(each->variables, name)) return {*slot, *each};
  }
  if (Slot* slot = find_in(package.project->parameters, name)) return {*slot, package.root};
  throw Error(errors::task_failed, "There is no variable or parameter {}.", name);
}

Variable Container::variable(std::string_view name) {
  const auto [slot, owner] = find(name);
  const VariableDefinition& definition = slot.definition;
  if (definition.is_unreadable && run.only_checks_with == nullptr) {
    throw Error(errors::missing_secret,
                "The value of {0} is encrypted or was not saved. Give it with --set '{0}=VALUE'.",
                definition.name);
  }
  if (!definition.is_computed || trim(definition.expression).empty()) return slot.variable;
  if (slot.is_being_computed || run.computed_depth == max_computed_depth) {
    throw Error(errors::bad_package,
                "The variable {} depends on itself, or on more than {} in a row.", definition.name,
                max_computed_depth);
  }
  const Setting computing(slot.is_being_computed, true);
  const Setting deeper(run.computed_depth, run.computed_depth + 1);
  const std::optional<Datum> value = owner.evaluate(definition.expression);
  try {
    if (value) slot.store(*value, owner.names().rules);
  } catch (const Error&) {
    if (!run.is_rehearsal) throw;
  }
  return slot.variable;
}

Names Container::names() {
  return {.variable = [this](std::string_view name) { return variable(name).datum; },
          .rules = {.locale = locale_of(*this)}};
}

std::optional<Datum> Container::evaluate(std::string_view expression) {
  try {
    return packages::evaluate(expression, names());
  } catch (const Error& error) {
    if (!run.is_rehearsal || error.number != errors::bad_expression) throw;
  }
  // Variables are not looked into again, which would take twice as long for each level.
  Names types = names();
  types.variable = [this](std::string_view name) { return find(name).first.variable.datum; };
  type_of_expression(expression, types);
  return std::nullopt;
}

Properties Container::evaluate(const Properties& expressions) {
  Properties values;
  for (const auto& [name, expression] : expressions) {
    try {
      if (const std::optional<Datum> value = evaluate(expression))
        values.emplace_back(name, property_text(*value, names().rules));
    } catch (Error& error) {
      error.message = formatted("The expression for {}: {}", name, error.message);
      throw;
    }
  }
  return values;
}

void Container::set_system(std::string_view name, Datum value) {
  Slot made(name, std::move(value));
  if (Slot* slot = find_in(variables, made.variable.name)) {
    slot->variable = made.variable;
  } else {
    variables.push_back(std::move(made));
  }
}

bool Container::set_property(std::string_view name, const std::string& value) {
  const auto found = common_properties.find(ascii_lower(name));
  if (found == common_properties.end()) return false;
  Element& holder = found->first == "loggingmode" ? model.logging : model.properties;
  holder.set(found->second.empty() ? name : found->second, value);
  return true;
}

void Container::refresh_properties() {
  for (const auto& expression : model.expressions) {
    if (!is_common(expression.first)) {
      if (model.is_task()) continue;
      throw unsupported(formatted("an expression for a container's {}", expression.first));
    }
    for (const auto& [name, value] : evaluate(Properties{expression})) set_property(name, value);
  }
}

Properties Container::overrides() {
  Properties own = model.expressions;
  std::erase_if(own, [](const auto& expression) { return is_common(expression.first); });
  Properties values = model.overrides;
  std::ranges::move(evaluate(own), std::back_inserter(values));
  return values;
}

}  // namespace kontor::packages
