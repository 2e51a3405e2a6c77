#include "session/check/job_steps.h"

#include <map>

#include "base/text.h"
#include "syntax/tsql/script.h"

namespace kontor::session::check {
namespace {

std::vector<std::string> batches_in(const std::string& command) {
  std::vector<std::string> batches;
  try {
    syntax::tsql::ScriptReader reader({"", command});
    while (std::optional<syntax::tsql::Batch> batch = reader.next())
      batches.push_back(std::move(batch->text));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its tokens have no values yet.
  }
  return batches;
}

}  // namespace

void walk_job_step(Scratch& scratch, const syntax::Execute& call,
                   const std::function<void(const std::string& batch)>& walk) {
  if (call.procedure.empty() || !same_name(call.procedure.last(), "sp_add_jobstep")) return;
  std::map<std::string, std::string> given{{"@subsystem", "TSQL"}};
  for (const syntax::Argument& argument : call.arguments) {
    const auto* literal = std::get_if<syntax::Literal>(&argument.value->node);
    given[name_key(argument.parameter.text)] = literal != nullptr ? literal->text : "";
  }
  if (!same_name(given["@subsystem"], "TSQL")) return;
  scratch.provide_database(given["@database_name"]);
  bind::Context& context = scratch.runtime.context;
  const catalog::Entry* database =
      context.catalog->find(catalog::server, catalog::NameSpace::database, given["@database_name"]);
  const catalog::ObjectId outer = std::exchange(
      context.database, database != nullptr ? database->id : catalog::master_database);
  const bool quoted_identifier = std::exchange(context.settings.quoted_identifier, false);
  for (const std::string& batch : batches_in(given["@command"])) walk(batch);
  context.settings.quoted_identifier = quoted_identifier;
  context.database = outer;
}

}  // namespace kontor::session::check
