#include "jobs/order/survey.h"

#include "base/text.h"
#include "jobs/build/task_session.h"
#include "jobs/errors.h"
#include "syntax/standard/parser.h"
#include "syntax/standard/script.h"
#include "syntax/tsql/parser.h"

namespace kontor::jobs {
namespace {

struct Parsed {
  Standpoint start;
  std::vector<syntax::Statement> statements;
};

void parse_standard(std::string_view text, Language language, const Parameters& parameters,
                    std::vector<syntax::Statement>& statements) {
  std::map<std::string, std::string, std::less<>> variables(parameters.values().begin(),
                                                            parameters.values().end());
  const auto lookup = [&](std::string_view name, std::string_view /*following*/) {
    const auto found = variables.find(name.substr(name.find(':') + 1));
    return found != variables.end() ? std::optional(found->second) : std::nullopt;
  };
  syntax::standard::ScriptCutter cutter(text, language);
  while (const std::optional<syntax::standard::StatementText> written = cutter.next()) {
    statements.push_back(syntax::standard::parse_statement(
        language == Language::spark ? syntax::standard::with_variables(*written, lookup)
                                    : written->text,
        language, written->first_line));
    const auto* command = std::get_if<syntax::standard::Command>(&statements.back().node);
    if (const auto* setting = std::get_if<syntax::standard::Setting>(command))
      variables[setting->name.substr(setting->name.find(':') + 1)] = setting->value;
  }
}

class Surveyor {
 public:
  Surveyor(const Setup& setup, session::Session& session)
      : setup_(setup),
        session_(session),
        // Two times that differ in every part.
        time_(read_business_time("2024-02-28", setup.project.cycle)),
        other_time_(read_business_time("2031-07-15", setup.project.cycle, true)) {}

  ProjectSurvey run() {
    const Project& project = setup_.project;
    ProjectSurvey survey{std::vector<TaskSurvey>(project.tasks.size()),
                         std::vector<Effects>(project.checks.size())};
    std::vector<std::vector<Parsed>> scripts;
    scripts.reserve(project.tasks.size());
    for (const Task& task : project.tasks) {
      std::vector<Parsed>& parsed = scripts.emplace_back();
      try {
        parsed = read(task, survey.tasks[scripts.size() - 1]);
      } catch (const Error&) {
        if (task.is_enabled) throw;
      }
    }
    session_.work(log_, [&](session::Runtime& runtime) {
      runtime.refresh();
      Directory directory(runtime);
      // The second round finds the names that rest on the first one's databases and schemas.
      for (int round = 0; round < 3; ++round) {
        for (std::size_t i = 0; i < scripts.size(); ++i) {
          Effects scratch;
          Effects& effects = round < 2 ? scratch : survey.tasks[i];
          for (const Parsed& script : scripts[i])
            add_effects(script.statements, script.start, directory, effects, round < 2);
          add_declared(project.tasks[i], directory, effects);
        }
      }
      for (std::size_t i = 0; i < project.checks.size(); ++i)
        add_use({project.checks[i].table}, {.reads = true}, start_of({}), directory,
                survey.checks[i]);
    });
    return survey;
  }

 private:
  Standpoint start_of(const Task& task, const std::string& database = "") const {
    const std::string& chosen = !database.empty()        ? database
                                : !task.database.empty() ? task.database
                                                         : setup_.base.database;
    return {task.language, name_key(chosen.empty() ? session_.database() : chosen)};
  }

  std::vector<Parsed> read(const Task& task, TaskSurvey& survey) {
    const Parameters parameters = setup_.parameters_for(task, time_);
    survey.uses_dates = fingerprint_of(setup_, task, parameters) !=
                        fingerprint_of(setup_, task, setup_.parameters_for(task, other_time_));
    if (survey.uses_dates && task.load && !task.load->watermark.empty() && task.load->key.empty())
      throw Error(errors::bad_project,
                  "The source of the load {} changes with the date, so one watermark cannot tell "
                  "which rows are new. Give it a key.",
                  task.name);
    if (task.kind == TaskKind::package) return read_package(task, parameters, survey);
    Parsed parsed{start_of(task)};
    Script script;
    if (task.kind == TaskKind::sql) {
      script = read_script(setup_, task, parameters);
    } else if (const Source& source = task.load ? task.load->source : task.dimension->source;
               source.connection.empty()) {
      script.batches.push_back(
          {.text = parameters.filled(source.query), .file = "The query of " + task.name});
    }
    survey.parts = script.included;
    for (const syntax::tsql::Batch& batch : script.batches) {
      survey.runs_as_written =
          survey.runs_as_written || batch.on_error == syntax::tsql::OnError::ignore;
      try {
        if (task.language != Language::tsql) {
          parse_standard(batch.text, task.language, parameters, parsed.statements);
        } else {
          std::ranges::move(syntax::tsql::parse_batch(batch.text, {batch.first_line}),
                            std::back_inserter(parsed.statements));
        }
      } catch (const Error& error) {
        throw placed_in(batch, error);
      }
    }
    return {parsed};
  }

  std::vector<Parsed> read_package(const Task& task, const Parameters& parameters,
                                   TaskSurvey& survey) {
    packages::Survey found;
    try {
      found = packages::survey_package(session_, setup_.request_for(task, parameters), log_);
    } catch (const Error& error) {
      throw placed_in({.file = task.file}, error);
    }
    survey.runs_as_written = survey.is_opaque = true;
    survey.acts_outside = found.acts_outside;
    survey.parts = found.children;
    std::vector<Parsed> scripts;
    for (const auto& [database, text] : found.statements) {
      try {
        scripts.push_back({start_of(task, database), syntax::tsql::parse_batch(text)});
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an expression completes it as the
                                // package runs.
      }
    }
    return scripts;
  }

  void add_declared(const Task& task, Directory& directory, Effects& effects) const {
    if (!task.load && !task.dimension) return;
    const Standpoint start = start_of(task);
    const Source& source = task.load ? task.load->source : task.dimension->source;
    const syntax::Name target{task.load ? task.load->target : task.dimension->target};
    if (source.connection.empty())
      add_use({source.table}, {.reads = true}, start, directory, effects);
    add_use(target, {.fills = true}, start, directory, effects);
    const std::string name = directory.object(target, start);
    directory.define(name);
    effects.uses[name].makes_if_missing = source.files.empty();
  }

  const Setup& setup_;
  session::Session& session_;
  TaskLog log_;
  BusinessTime time_;
  BusinessTime other_time_;
};

}  // namespace

ProjectSurvey survey_project(const Setup& setup, session::Session& session) {
  return Surveyor(setup, session).run();
}

}  // namespace kontor::jobs
