#include "session/check/checker.h"

#include <algorithm>
#include <optional>

#include "files/text_file.h"
#include "session/check/standard_walk.h"
#include "session/check/statement_walk.h"

namespace kontor::session::check {
namespace {

std::string feature_of(const Error& error) {
  if (!error.feature.empty()) return error.feature;
  return error.severity == 15 ? "a syntax error" : error.message;
}

void add(Report& report, const Finding& finding, const syntax::tsql::ScriptPlace& place) {
  std::string feature = feature_of(finding.error);
  if (std::ranges::count(report.problems, feature, &Problem::feature) > 0) return;
  report.problems.push_back({std::move(feature),
                             finding.error.message,
                             place.file,
                             {place.line, finding.error.position.column},
                             finding.unless_defined});
}

}  // namespace

Checker::Checker(Engine engine) : engine_(engine), warehouse_(folder_.path, {.threads = 1}) {
  add_stand_ins(warehouse_);
}

void Checker::check(const std::string& path, const syntax::tsql::ScriptOptions& options) {
  Report& report = reports_.emplace_back(Report{path});
  Scratch scratch(warehouse_, engine_);
  std::optional<syntax::tsql::ScriptReader> reader;
  try {
    reader.emplace(syntax::tsql::ScriptFile{path, files::read_text_file(path)}, options);
    while (const std::optional<syntax::tsql::Batch> batch = reader->next()) {
      walk_batch(scratch, batch->text, batch->first_line, defined_);
      for (const Finding& finding : std::exchange(scratch.findings, {})) {
        add(report, finding, batch->place_of(finding.error.position.line));
      }
    }
  } catch (Error& error) {
    if (error.feature.empty()) error.feature = "a script that cannot be read to its end";
    add(report, {error}, {reader ? reader->current_file() : path, error.position.line});
  }
}

void Checker::check(const std::string& path, const SessionOptions& options) {
  Report& report = reports_.emplace_back(Report{path});
  Scratch scratch(warehouse_, engine_,
                  {.language = options.language, .variables = options.variables});
  try {
    const std::string text = files::read_text_file(path);
    syntax::standard::ScriptCutter cutter(text, options.language);
    while (const std::optional<syntax::standard::StatementText> statement = cutter.next()) {
      walk_statement(scratch, *statement);
      ++report.statements;
      report.refused_statements += scratch.findings.empty() ? 0 : 1;
      for (const Finding& finding : std::exchange(scratch.findings, {}))
        add(report, finding, {path, finding.error.position.line});
    }
  } catch (Error& error) {
    if (error.feature.empty()) error.feature = "a script that cannot be read to its end";
    add(report, {error}, {path, error.position.line});
    ++report.statements;
    ++report.refused_statements;
  }
}

std::vector<Problem> Checker::problems_in(std::string_view batch, bool is_complete) {
  Scratch scratch(warehouse_, engine_);
  scratch.is_complete = is_complete;
  walk_batch(scratch, batch, 1, defined_);
  Report report;
  for (const Finding& finding : scratch.findings)
    add(report, finding, {"", finding.error.position.line});
  return std::move(report.problems);
}

std::unique_ptr<Scratch> Checker::scratch() {
  return std::make_unique<Scratch>(warehouse_, engine_);
}

void Checker::add_report(const std::string& path, std::vector<Problem> problems) {
  Report& report = reports_.emplace_back(Report{path});
  for (Problem& problem : problems) {
    problem.file = path;
    if (std::ranges::count(report.problems, problem.feature, &Problem::feature) == 0)
      report.problems.push_back(std::move(problem));
  }
}

std::vector<Report> Checker::reports() const {
  std::vector<Report> reports = reports_;
  for (Report& report : reports) {
    std::erase_if(report.problems, [&](const Problem& problem) {
      return defined_.contains(problem.unless_defined);
    });
  }
  return reports;
}

}  // namespace kontor::session::check
