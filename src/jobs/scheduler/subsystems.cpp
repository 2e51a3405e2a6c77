#include "jobs/scheduler/subsystems.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>

#include "base/text.h"
#include "files/text_file.h"
#include "jobs/build/build.h"
#include "jobs/scheduler/tokens.h"
#include "packages/dtexec_options.h"
#include "packages/tasks/child_process.h"
#include "packages/tasks/command_line.h"
#include "packages/tasks/local_files.h"
#include "packages/tasks/programs.h"
#include "session/agent/msdb.h"
#include "session/runtime.h"
#include "syntax/tsql/script.h"

namespace kontor::jobs {
namespace {

using catalog::JobStep;
using Words = std::vector<std::string>;

// A step with its session, and the rights that the owner has at this moment.
struct Step {
  Step(Execution& running, const JobStep& defined, Transcript& output)
      : execution(running),
        settings(defined),
        transcript(output),
        attempt(running, std::nullopt),
        session(attempt.open_session(
            defined.subsystem == catalog::Subsystem::tsql ? defined.database : "")) {
    session.work(transcript, [&](session::Runtime& runtime) {
      const catalog::Actor& actor = runtime.context.actor;
      is_trusted =
          execution.definition->is_trusted && catalog::is_administrator(runtime.catalog, actor);
      may_use_files = catalog::is_allowed(runtime.catalog, actor, "ADMINISTER BULK OPERATIONS",
                                          catalog::server);
      mounts = runtime.mounts;
    });
  }

  Execution& execution;
  const JobStep& settings;
  Transcript& transcript;
  Execution::Attempt attempt;
  session::Session& session;
  bool is_trusted = false;
  bool may_use_files = false;
  files::Mounts mounts;
};

bool run_sql(Step& step, const std::string& command) {
  // SQL Server Agent's sessions start so.
  std::string start = "SET QUOTED_IDENTIFIER OFF";
  if (!step.settings.user.empty() && step.is_trusted)
    start += formatted(" EXECUTE AS USER = N'{}'", doubling('\'', step.settings.user));
  if (!step.session.run(start, step.transcript, 1)) return false;
  syntax::tsql::ScriptReader reader({step.settings.name, command});
  while (const std::optional<syntax::tsql::Batch> batch = reader.next()) {
    for (int i = 0; i < batch->count; ++i) {
      step.attempt.cancellation().throw_if_requested();
      if (!step.session.run(batch->text, step.transcript, batch->first_line)) return false;
    }
  }
  if (step.session.in_transaction())
    throw Error(266, "A transaction was still open at the end of the step, and is rolled back.");
  return true;
}

// There is no SSISDB, and no store of packages in msdb. Mounts of these two shares stand for them.
Words as_files(const Words& words, const files::Mounts& mounts) {
  Words result;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string option = ascii_lower(words[i]);
    if (i + 1 == words.size() ||
        (option != "/server" && option != "/isserver" && option != "/sql")) {
      result.push_back(words[i]);
      continue;
    }
    const std::string path(trim(words[++i], "\"\\"));
    if (option == "/sql")
      result.insert(result.end(), {"/File", formatted(R"(\\MSDB\{}.dtsx)", path)});
    if (option != "/isserver") continue;
    const std::string project = formatted(R"(\\{}.ispac)", path.substr(0, path.rfind('\\')));
    std::error_code missing;
    if (std::filesystem::exists(mounts.resolve(project), missing)) {
      result.insert(result.end(),
                    {"/Project", project, "/Package", std::string(packages::last_name(path))});
    } else {
      result.insert(result.end(), {"/File", R"(\\)" + path});
    }
  }
  return result;
}

// The server's own files, environment and connections are for administrators.
packages::Exit run_package(Step& step, const Words& words) {
  if (!step.may_use_files) {
    throw Error(
        4834,
        "A package reads and writes files, so its job's owner needs ADMINISTER BULK OPERATIONS.");
  }
  const auto require_reach = [&](const std::string& file) {
    if (step.is_trusted || step.mounts.follow(file).is_mounted) return;
    throw Error(4834, "Only an administrator's job may read '{}', which is under no mount.", file);
  };
  const auto read_file = [&](const std::string& file) {
    require_reach(file);
    return files::read_text_file(step.mounts.resolve(file));
  };
  packages::Request request;
  if (!packages::apply_dtexec_options(as_files(words, step.mounts), read_file, request))
    throw Error(errors::invalid_argument, "The step names no package to run.");
  require_reach(request.file);
  if (step.is_trusted) {
    request.environment = own_environment();
    request.targets = step.execution.surroundings.options.connections;
    request.shares_names = !request.targets.empty();
  }
  return packages::run_package(step.session, request, step.transcript);
}

bool is_for_windows(const std::string& command, const Words& words) {
  const std::string program = ascii_lower(words[0]);
  const auto is_ending = [&](std::string_view ending) { return program.ends_with(ending); };
  return std::ranges::count(std::array{"cmd", "powershell", "sqlcmd", "bcp"}, program) > 0 ||
         std::ranges::any_of(std::array{".exe", ".bat", ".cmd"}, is_ending) ||
         packages::with_local_paths(command, [](std::string_view) { return ""; }) != command;
}

// They would reach the program as plain arguments.
void refuse_signs_of_cmd(std::string_view command) {
  bool is_quoted = false;
  for (const char each : command) {
    if (each == '"') is_quoted = !is_quoted;
    if (!is_quoted && std::string_view("<>|&^").find(each) != std::string_view::npos)
      throw unsupported(formatted("the sign {} of cmd.exe", each));
  }
  if (std::ranges::count(command, '%') > 1) throw unsupported("the %variables% of cmd.exe");
}

int run_program(Step& step, const std::string& command, const Words& words) {
  packages::ProcessRequest request{.arguments = {"/bin/sh", "-c", command}, .folder = "."};
  if (is_for_windows(command, words)) {
    refuse_signs_of_cmd(command);
    const auto local_path = [&](std::string_view path) { return step.mounts.resolve(path); };
    request.arguments = {packages::find_program(words[0], local_path)};
    for (const std::string& word : words | std::views::drop(1))
      request.arguments.push_back(packages::local_argument(word, local_path));
  }
  const packages::ProcessResult result =
      packages::run_process(request, step.attempt.cancellation());
  for (const std::string* bytes : {&result.output, &result.errors}) {
    for (const auto line : std::views::split(trim_right(*bytes, "\r\n"), '\n'))
      step.transcript.message(packages::output_text({line.begin(), line.end()}));
  }
  return result.exit_code.value_or(-1);
}

bool run_process(Step& step, const std::string& command) {
  if (!step.is_trusted)
    throw Error(session::agent::not_permitted,
                "Only an administrator's job may run a CmdExec step.");
  const Words words = packages::split_arguments(command);
  if (words.empty()) throw Error(errors::invalid_argument, "The step names no program to run.");
  const bool is_dtexec = same_name(packages::program_name(words[0]), "dtexec");
  const int code = is_dtexec ? static_cast<int>(run_package(step, {words.begin() + 1, words.end()}))
                             : run_program(step, command, words);
  step.transcript.message(formatted("Process Exit Code {}.", code));
  // Only the lowest byte of a program's code reaches its parent here.
  return code == (step.settings.success_code & 0xFF);
}

}  // namespace

bool run_command(Execution& execution, const JobStep& step, const std::string& command,
                 Transcript& transcript) {
  Step running(execution, step, transcript);
  switch (step.subsystem) {
    case catalog::Subsystem::tsql: return run_sql(running, command);
    case catalog::Subsystem::process: return run_process(running, command);
    case catalog::Subsystem::package: break;
  }
  return run_package(running, packages::split_arguments(command)) == packages::Exit::success;
}

}  // namespace kontor::jobs
