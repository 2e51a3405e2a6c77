#include "cli/job_command.h"

#include <array>
#include <chrono>
#include <thread>

#include "base/text.h"
#include "cli/opening.h"
#include "cli/printer.h"
#include "cli/terminal_text.h"
#include "engine/memory_rows.h"
#include "jobs/project/project.h"
#include "jobs/scheduler/tokens.h"

namespace kontor::cli {
namespace {

using namespace std::chrono_literals;
using Verb = JobCommand::Verb;

// Keeps the rows, and passes all else on.
class KeptRows final : public session::Output {
 public:
  explicit KeptRows(Printer& printer) : printer_(printer) {}

  void begin_result(Columns /*columns*/) override {}
  void rows(std::span<const Vector> columns, std::size_t count) override {
    for (std::size_t row = 0; row < count; ++row) kept.push_back(engine::row_of(columns, row));
  }
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view text) override { printer_.message(text); }
  void error(const Error& error) override { printer_.error(error); }

  std::vector<Row> kept;

 private:
  Printer& printer_;
};

std::string literal(std::string_view text) {
  return text.empty() ? "NULL" : formatted("N'{}'", jobs::doubling('\'', text));
}

std::string literal(std::optional<std::int64_t> number) {
  return number ? std::to_string(*number) : "NULL";
}

Options in_master(Options options) {
  options.session.database = "master";
  options.session.language = Language::tsql;
  return options;
}

class JobCalls {
 public:
  JobCalls(const JobCommand& command, const Options& options, Console& console,
           Supervisor& supervisor)
      : command_(command),
        options_(options),
        console_(console),
        supervisor_(supervisor),
        opened_(open_session(in_master(options), console, supervisor)),
        printer_(console, options.format, *opened_.connection, nullptr) {}

  bool perform() {
    switch (command_.verb) {
      case Verb::list: return run("EXEC msdb.dbo.sp_list_jobs", printer_);
      case Verb::start: return start();
      case Verb::stop: return run(call("sp_stop_job"), printer_);
      case Verb::enable: return run(call("sp_update_job", ", @enabled = 1"), printer_);
      case Verb::disable: return run(call("sp_update_job", ", @enabled = 0"), printer_);
      case Verb::history:
        return run(call("sp_list_runs", formatted(", @count = {}", command_.count)), printer_);
      case Verb::log: return show_log();
      case Verb::add: return add();
      case Verb::remove: break;
    }
    return run(call("sp_delete_job"), printer_);
  }

 private:
  std::string call(std::string_view procedure, std::string_view more = "") const {
    return formatted("EXEC msdb.dbo.{} @job_name = {}{}", procedure, literal(command_.name), more);
  }

  bool run(const std::string& batch, session::Output& output) {
    session::Connection& session = *opened_.connection;
    return supervisor_.watch(session,
                             [&] { return session.run("SET NOCOUNT ON; " + batch, output, 1); });
  }

  bool add() {
    static constexpr std::array dialects{"tsql", "spark", "postgres"};
    const jobs::Project project = jobs::read_project(command_.folder, options_.session.language);
    return run(formatted("DECLARE @name sysname = {}; EXEC msdb.dbo.sp_add_project {}, @name "
                         "OUTPUT, {}, {}, '{}'; "
                         "IF @@ERROR = 0 PRINT 'The project is the job ''' + @name + '''.'",
                         literal(command_.name.empty() ? project.name : command_.name),
                         literal(project.folder), literal(command_.owner),
                         literal(options_.session.database),
                         dialects.at(static_cast<std::size_t>(options_.session.language))),
               printer_);
  }

  bool show_log() {
    const std::string batch = call("sp_show_log", ", @run_id = " + literal(command_.run));
    if (options_.format != Format::table) return run(batch, printer_);
    KeptRows lines(printer_);
    const bool succeeded = run(batch, lines);
    for (const Row& line : lines.kept) {
      const std::string& text = line[0].text();
      console_.write((console_.output_is_terminal() ? escaped(text, Spacing::kept) : text) + '\n');
    }
    return succeeded;
  }

  bool start() {
    const std::string more = formatted(
        ", @step_name = {}, @from = {}, @to = {}, @select = {}, @force = {:d}, @append_again = "
        "{:d}, "
        "@parallel = {}, @parallel_dates = {}, @run_id = @run OUTPUT",
        literal(command_.step), literal(command_.from), literal(command_.to),
        literal(join(command_.select, ",")), command_.force, command_.append_again,
        literal(command_.parallel), literal(command_.parallel_dates));
    KeptRows started(printer_);
    if (!run(formatted("DECLARE @run bigint; {}; SELECT @run", call("sp_start_job", more)),
             started))
      return false;
    return !command_.waits || wait_for(started.kept.at(0).at(0).integer());
  }

  bool wait_for(std::int64_t number) {
    const std::string batch = call("sp_list_runs", ", @run_id = " + literal(number));
    // Each look is a request in the server's log.
    for (std::chrono::milliseconds pause = 20ms;; pause = std::min(pause * 3 / 2, 2'000ms)) {
      KeptRows runs(printer_);
      if (!run(batch, runs)) return false;
      const std::string& status = runs.kept.at(0).at(1).text();
      if (status != "running") return run(batch, printer_) && status == "succeeded";
      std::this_thread::sleep_for(pause);
      if (supervisor_.stop() != Stop::none)
        throw Error(errors::cancelled, "The job goes on. `kontor job stop` stops it.");
    }
  }

  const JobCommand& command_;
  const Options& options_;
  Console& console_;
  Supervisor& supervisor_;
  OpenSession opened_;
  Printer printer_;
};

}  // namespace

bool run_job_command(const JobCommand& command, const Options& options, Console& console,
                     Supervisor& supervisor) {
  return JobCalls(command, options, console, supervisor).perform();
}

}  // namespace kontor::cli
