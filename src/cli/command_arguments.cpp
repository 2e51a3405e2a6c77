#include "cli/command_arguments.h"

#include <filesystem>
#include <map>

#include <CLI/CLI.hpp>
#include <unistd.h>

#include "base/text.h"
#include "files/format_file.h"
#include "session/agent/history.h"

namespace kontor::cli {
namespace {

using Verb = JobCommand::Verb;

void add_start_options(CLI::App& start, JobCommand& command) {
  start.add_flag("--wait", command.waits, "Wait for its end, and fail unless it succeeds");
  start.add_option("--step", command.step, "The step to start at")->type_name("NAME");
  CLI::Option* date =
      start.add_option("--date", command.from, "A project's business date")->type_name("DATE");
  CLI::Option* from =
      start.add_option("--from", command.from, "The first of several")->type_name("DATE");
  CLI::Option* to = start.add_option("--to", command.to, "The last of them")->type_name("DATE");
  from->needs(to)->excludes(date);
  to->needs(from);
  start.add_option("--select", command.select, "Which tasks to build; repeatable")
      ->type_name("TASK")
      ->allow_extra_args(false);
  start.add_flag("--force", command.force, "Run tasks again that have succeeded");
  start.add_flag("--append-again", command.append_again, "Even those that only append");
  start.add_option("--parallel", command.parallel, "How many tasks run at once")->type_name("N");
  start.add_option("--parallel-dates", command.parallel_dates, "Over how many dates")
      ->type_name("N");
}

void add_scheduler_arguments(CLI::App& serve, Serving& serving) {
  jobs::SchedulerOptions& scheduler = serving.server.scheduler;
  serve.add_option("--project", serving.projects, "Make a job of this project; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->check(CLI::ExistingDirectory.description(""));
  serve.add_option("--smtp", scheduler.mail_server, "For jobs' mail, as in smtp://HOST:PORT")
      ->type_name("URL");
  serve.add_option("--mail-from", scheduler.mail_sender, "Its sender")->type_name("ADDRESS");
  serve.add_option("--webhook", scheduler.webhook, "Hears of every job that fails")
      ->type_name("URL")
      ->envname("KONTOR_WEBHOOK");
  serve.add_option("--max-jobs", scheduler.max_running, "How many jobs run at once")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000).description(""))
      ->capture_default_str();
}

}  // namespace

std::string unreadable(const std::string& path) {
  std::error_code unknown;
  const int cause = access(path.c_str(), R_OK) != 0                ? errno
                    : std::filesystem::is_directory(path, unknown) ? EISDIR
                                                                   : 0;
  if (cause == 0) return "";
  return formatted("cannot read '{}': {}", path, std::generic_category().message(cause));
}

CLI::App* add_import_arguments(CLI::App& program, Import& request) {
  CLI::App& command =
      *program.add_subcommand("import", "Suggest column types, create the table and load it");
  files::suggest::Hints& hints = request.hints;
  const auto add_text = [&](const char* name, const char* form, const char* description,
                            const auto& set) {
    return command.add_option_function<std::string>(name, set, description)->type_name(form);
  };
  const auto add_row = [&](const char* name, std::optional<std::int64_t>& row,
                           const char* description) {
    return command.add_option(name, row, description)
        ->type_name("N")
        ->check(CLI::PositiveNumber.description(""));
  };
  command.add_option("PATH", request.location, "A file, a folder or a pattern")
      ->required()
      ->type_name("");
  command.add_option("--table", request.table, "Named after the file by default")
      ->type_name("NAME");
  command.add_flag("--dry-run", request.dry_run, "Only print the statements");
  add_text("--separator", "TEXT", "Between fields; \\t is a tab",
           [&](const std::string& text) { hints.separator = files::unescaped_mark(text); });
  command.add_option("--quote", hints.quote, "Around fields; '' for none")->type_name("TEXT");
  command.add_option("--encoding", hints.encoding, "As in windows-1252")->type_name("NAME");
  command.add_option("--sheet", hints.sheet, "The first visible one by default")->type_name("NAME");
  CLI::Option* header = add_row("--header-row", hints.header_row, "The row that names the columns");
  command.add_flag_callback(
             "--no-header", [&] { hints.header_row = 0; }, "No row does")
      ->excludes(header);
  add_row("--first-row", hints.first_row, "The first row of data");
  add_row("--last-row", hints.last_row, "The last row of data");
  command.add_flag("--keep-empty-rows", hints.keep_empty_rows,
                   "Load rows of empty fields as NULLs");
  add_text("--null", "TEXT", "A text that means NULL; repeatable", [&](const std::string& text) {
    hints.nulls.push_back(text);
  })->trigger_on_parse();
  static const std::map<std::string, DateOrder> orders{
      {"mdy", DateOrder::mdy}, {"dmy", DateOrder::dmy}, {"ymd", DateOrder::ymd}};
  add_text("--date-order", "ORDER", "dmy, mdy or ymd", [&](const std::string& name) {
    hints.date_order = orders.at(name);
  })->check(CLI::IsMember(orders).description(""));
  add_text("--decimal", "MARK", "point or comma", [&](const std::string& name) {
    hints.decimal_mark = name == "comma" ? ',' : '.';
  })->check(CLI::IsMember({"point", "comma"}).description(""));
  return &command;
}

CLI::App* add_build_arguments(CLI::App& program, jobs::BuildRequest& request) {
  CLI::App* build = program.add_subcommand(
      "build", "Run a folder of tasks in the order of what they read and write");
  build->add_option("DIR", request.folder, "The project")
      ->required()
      ->type_name("")
      ->check(CLI::ExistingDirectory.description(""));
  CLI::Option* from =
      build->add_option("--from", request.from, "The first business date of a backfill")
          ->type_name("DATE");
  CLI::Option* to =
      build->add_option("--to", request.to, "Its last one")->type_name("DATE")->needs(from);
  from->needs(to);
  build
      ->add_option_function<std::string>(
          "--date", [&](const std::string& date) { request.from = request.to = date; },
          "The business date; yesterday by default")
      ->type_name("DATE")
      ->excludes(from);
  build
      ->add_option_function<std::string>(
          "-s,--select", [&](const std::string& name) { request.select.push_back(name); },
          "A task or a layer; +NAME adds its upstream and NAME+ its downstream")
      ->type_name("NAME")
      ->trigger_on_parse();
  build->add_flag("--plan", request.only_plans, "Only show what would run, and why");
  build->add_flag("--force", request.force, "Also run what has succeeded");
  build->add_flag("--append-again", request.append_again,
                  "Let a task that only appends do so a second time");
  const auto within = CLI::Range(1, jobs::BuildRequest::max_parallel).description("");
  build->add_option("--parallel", request.parallel, "Tasks at once")
      ->type_name("N")
      ->check(within)
      ->capture_default_str();
  build->add_option("--parallel-dates", request.parallel_dates, "Dates at once")
      ->type_name("N")
      ->check(within)
      ->capture_default_str();
  return build;
}

CLI::App* add_lineage_arguments(CLI::App& program, LineageRequest& request) {
  CLI::App* lineage = program.add_subcommand("lineage", "Show the tables or columns that feed one");
  lineage->add_option("NAME", request.name, "A table, a view, or a column of one")
      ->required()
      ->type_name("");
  lineage->add_flag("--downstream", request.is_downstream, "Show what it feeds instead");
  lineage->add_option("--depth", request.depth, "How many levels; all by default")
      ->type_name("N")
      ->check(CLI::PositiveNumber.description(""));
  lineage->add_flag("--mermaid", request.as_mermaid, "Print a Mermaid flowchart");
  return lineage;
}

CLI::App* add_serve_arguments(CLI::App& program, Serving& serving) {
  CLI::App* serve = program.add_subcommand(
      "serve", "Serve the warehouse to clients of SQL Server and PostgreSQL");
  server::ServerOptions& server = serving.server;
  const auto add_number = [&](const char* name, int& number, int least, int most,
                              const char* description) {
    serve->add_option(name, number, description)
        ->type_name("N")
        ->check(CLI::Range(least, most).description(""))
        ->capture_default_str();
  };
  const auto add_seconds = [&](const char* name, std::chrono::seconds& time,
                               const char* description) {
    serve
        ->add_option_function<int>(
            name, [&time](int count) { time = std::chrono::seconds(count); }, description)
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber.description(""))
        ->default_str(std::to_string(time.count()));
  };
  constexpr int last_port = 65'535;
  serve->add_option("--listen", server.listen, "0.0.0.0 or :: is every address")
      ->type_name("ADDRESS")
      ->capture_default_str();
  add_number("--tds-port", server.tds_port, 0, last_port,
             "For SQL Server's clients; 0 is any free one");
  add_number("--pg-port", server.pg_port, 0, last_port,
             "For PostgreSQL's clients; 0 is any free one");
  add_number("--http-port", server.http_port, 0, last_port,
             "For the web console; 0 is any free one");
  serve->add_option("--http-host", server.http_hosts, "A further name by which browsers reach it")
      ->type_name("NAME")
      ->allow_extra_args(false);
  CLI::Option* certificate = serve
                                 ->add_option("--tls-certificate", server.certificate_file,
                                              "In PEM form; one is made by default")
                                 ->type_name("FILE")
                                 ->check(unreadable);
  CLI::Option* key = serve->add_option("--tls-key", server.key_file, "Its key")
                         ->type_name("FILE")
                         ->check(unreadable);
  certificate->needs(key);
  key->needs(certificate);
  add_number("--slots", serving.sharing.slots, 1, 100'000,
             "The concurrency slots that requests share");
  add_number("--max-connections", server.max_connections, 1, 10'000, "More are refused");
  add_seconds("--idle-transaction-timeout", server.idle_transaction_timeout,
              "Ends a session whose transaction runs nothing");
  add_seconds("--stall-timeout", server.stall_timeout,
              "Ends one that neither sends nor takes what is due");
  add_scheduler_arguments(*serve, serving);
  return serve;
}

void add_cluster_arguments(CLI::App& command, ClusterChoice& choice) {
  CLI::Option* address = command.add_option("--cluster", choice.address, "A Spark Connect server")
                             ->type_name("sc://HOST:PORT");
  command.add_option("--storage", choice.storage, "A folder that all machines share")
      ->type_name("DIR")
      ->needs(address);
  command
      .add_option("--cluster-certificate", choice.certificate_file,
                  "The authority that TLS is to trust, in PEM form")
      ->type_name("FILE")
      ->check(unreadable)
      ->needs(address);
}

CLI::App* add_job_arguments(CLI::App& program, JobCommand& command) {
  CLI::App* job =
      program.add_subcommand("job", "List, start and stop the server's jobs, and show their runs");
  job->require_subcommand(1);
  const auto add = [&](const char* name, Verb verb, const char* description) {
    CLI::App* added = job->add_subcommand(name, description);
    added->callback([&command, verb] { command.verb = verb; });
    if (verb != Verb::list && verb != Verb::add)
      added->add_option("NAME", command.name, "The job")->required()->type_name("");
    return added;
  };
  add("list", Verb::list, "Show the jobs, with their last and next runs");
  add_start_options(*add("start", Verb::start, "Start a job in the server"), command);
  add("stop", Verb::stop, "Cancel a job's run");
  add("enable", Verb::enable, "Let a job follow its schedules");
  add("disable", Verb::disable, "Let it start only on request");
  add("history", Verb::history, "Show a job's runs")
      ->add_option("--count", command.count, "How many of the last")
      ->type_name("N")
      ->check(CLI::Range(1, session::agent::History::max_runs).description(""))
      ->capture_default_str();
  add("log", Verb::log, "Show the log of a run")
      ->add_option("--run", command.run, "The last by default")
      ->type_name("N");
  CLI::App* project = add("add", Verb::add, "Make a job of a project");
  project->add_option("DIR", command.folder, "The project")
      ->required()
      ->type_name("")
      ->check(CLI::ExistingDirectory.description(""));
  project->add_option("--name", command.name, "The project's by default")->type_name("NAME");
  project->add_option("--owner", command.owner, "Whose rights it runs with")->type_name("LOGIN");
  add("remove", Verb::remove, "Delete a job with its history");
  return job;
}

}  // namespace kontor::cli
