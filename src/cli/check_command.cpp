#include "cli/check_command.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <vector>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/package_command.h"
#include "cli/printer.h"
#include "cli/script_runner.h"
#include "cli/terminal_text.h"
#include "engine/cluster.h"
#include "session/check/checker.h"

namespace kontor::cli {
namespace {

namespace fs = std::filesystem;
using session::check::Problem;
using session::check::Report;

std::vector<std::string> files_in(const std::vector<std::string>& paths, Language language) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const auto first = std::ssize(files);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
      const std::string name = entry.path();
      if (!entry.is_regular_file()) continue;
      if (ascii_lower(name).ends_with(".sql") ||
          (language == Language::spark && ascii_lower(name).ends_with(".hql")) ||
          (is_package(name) && !ascii_lower(name).ends_with(".dtproj")))
        files.push_back(name);
    }
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

void write_jsonl(const std::vector<Report>& reports, std::string& text) {
  const auto member = [&](std::string_view before, std::string_view value) {
    append_json_string(value, text.append(before));
  };
  for (const Report& report : reports) {
    member("{\"file\":", report.file);
    text += formatted(R"(,"supported":{},"problems":[)", report.problems.empty());
    for (const Problem& problem : report.problems) {
      if (&problem != report.problems.data()) text += ',';
      member("{\"feature\":", problem.feature);
      member(",\"message\":", problem.message);
      member(",\"file\":", problem.file);
      text +=
          formatted(R"(,"line":{},"column":{}}})", problem.position.line, problem.position.column);
    }
    text += "]}\n";
  }
}

// A row for each problem, and one for each file that has none.
void write_csv(const std::vector<Report>& reports, bool for_terminal, std::string& text) {
  std::vector<session::ResultColumn> columns;
  for (const char* name : {"file", "supported", "feature", "place", "message"}) {
    columns.push_back({name, sysname_type});
  }
  const std::unique_ptr<ResultWriter> writer = csv_writer(columns, for_terminal, text);
  for (const Report& report : reports) {
    if (report.problems.empty()) writer->row(std::vector<Cell>{report.file, "1", {}, {}, {}}, text);
    for (const Problem& problem : report.problems) {
      const std::string place = place_in(problem.file, problem.position);
      writer->row(std::vector<Cell>{report.file, "0", problem.feature, place, problem.message},
                  text);
    }
  }
}

void write_ranking(const std::vector<Report>& reports, std::string& text) {
  struct Count {
    int files = 0;
    int alone = 0;
  };
  std::map<std::string, Count> counts;
  for (const Report& report : reports) {
    for (const Problem& problem : report.problems) {
      ++counts[problem.feature].files;
      counts[problem.feature].alone += report.problems.size() == 1 ? 1 : 0;
    }
  }
  if (counts.empty()) return;
  std::vector<std::pair<std::string, Count>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& row) { return row.second.files; });
  text += "\nfiles  alone  feature\n";
  for (const auto& [feature, count] : ranked) {
    text +=
        formatted("{:5}  {:5}  {}\n", count.files, count.alone, escaped(feature, Spacing::escaped));
  }
}

void write_for_people(const std::vector<Report>& reports, std::string& text) {
  const auto line = [&](std::string_view place, std::string_view message) {
    text += escaped(formatted("{}: {}", place, message), Spacing::escaped) + '\n';
  };
  std::size_t supported = 0;
  for (const Report& report : reports) {
    if (report.problems.empty()) {
      ++supported;
      line(report.file, "supported");
    }
    for (const Problem& problem : report.problems) {
      const std::string place = place_in(problem.file, problem.position);
      line(problem.file == report.file ? place : formatted("{}, in {}", report.file, place),
           problem.message);
    }
  }
  write_ranking(reports, text);
  text += formatted("\n{} of {} files are supported.\n", supported, reports.size());
  int statements = 0;
  int refused = 0;
  for (const Report& report : reports) {
    statements += report.statements;
    refused += report.refused_statements;
  }
  if (statements > 0)
    text += formatted("{} of {} statements are supported.\n", statements - refused, statements);
}

}  // namespace

bool check_paths(const std::vector<std::string>& paths, bool for_cluster, const Options& options,
                 Console& console, const Supervisor& supervisor) {
  const std::vector<std::string> files = files_in(paths, options.session.language);
  if (files.empty())
    throw Error(errors::storage, "There is no .sql file and no package in these folders.");
  using session::check::Engine;
  std::error_code unknown;
  const bool has_cluster = std::filesystem::exists(
      std::filesystem::path(options.warehouse) / engine::cluster_file, unknown);
  session::check::Checker checker(for_cluster || has_cluster ? Engine::cluster : Engine::embedded);
  for (const std::string& file : files) {
    if (supervisor.stop() != Stop::none) throw Error(errors::cancelled, "Cancelled.");
    if (is_package(file)) {
      packages::check_package(checker, request_for(file, options));
    } else if (options.session.language == Language::tsql) {
      checker.check(file, script_options(options));
    } else {
      checker.check(file, options.session);
    }
  }
  const std::vector<Report> reports = checker.reports();
  std::string text;
  switch (options.format) {
    case Format::table: write_for_people(reports, text); break;
    case Format::csv: write_csv(reports, console.output_is_terminal(), text); break;
    default: write_jsonl(reports, text); break;
  }
  console.write(text);
  return !console.failed() &&
         std::ranges::all_of(reports, [](const Report& report) { return report.problems.empty(); });
}

}  // namespace kontor::cli
