#include "cli/job_arguments.h"

#include <CLI/CLI.hpp>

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

}  // namespace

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

}  // namespace kontor::cli
