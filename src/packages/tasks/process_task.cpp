// The Execute Process task.
#include "base/text.h"
#include "packages/tasks/child_process.h"
#include "packages/tasks/command_line.h"
#include "packages/tasks/local_files.h"
#include "packages/tasks/programs.h"
#include "packages/tasks/properties.h"

namespace kontor::packages {
namespace {

namespace fs = std::filesystem;

void deliver(Task& task, const std::string& variable, const std::string& bytes, EventKind kind) {
  const std::string text = output_text(trim_right(bytes, "\r\n"));
  if (!variable.empty()) return task.assign(variable, datum_of(text));
  if (!text.empty()) task.raise({kind, std::string(utf16_prefix(text, 4000))});
}

void run(Task& task, const Element& data, const std::string& executable) {
  const std::string folder = data.get("WorkingDirectory");
  const std::string input = data.get("StandardInputVariable");
  const auto local_path = [&](std::string_view path) { return task.local_path(path); };
  ProcessRequest request{.arguments = {find_program(executable, local_path)},
                         .folder = task.local_path(trim(folder).empty() ? "." : folder),
                         .input = input.empty() ? "" : text_of_variable(task, input) + '\n',
                         .seconds = data.number("TimeOut"),
                         .is_ended_when_late = data.flag("TerminateAfterTimeOut", true)};
  if (!fs::is_directory(request.folder))
    throw Error(errors::task_failed, "There is no folder '{}'.", folder);
  for (const std::string& argument : split_arguments(data.get("Arguments")))
    request.arguments.push_back(local_argument(argument, local_path));
  const ProcessResult result = run_process(request, task.runtime().cancellation);
  deliver(task, data.get("StandardOutputVariable"), result.output, EventKind::information);
  deliver(task, data.get("StandardErrorVariable"), result.errors, EventKind::warning);
  // The arguments may hold a password, so no message shows them.
  if (!result.exit_code) {
    throw Error(errors::task_failed, "'{}' has not ended within its {} seconds.", executable,
                request.seconds);
  }
  // Only the lowest byte of a program's code reaches its parent here.
  const std::int64_t success = data.number("SuccessValue") & 0xFF;
  if (data.flag("FailTaskIfReturnCodeIsNotSuccessValue", true) && *result.exit_code != success) {
    throw Error(errors::task_failed, "'{}' has ended with the code {}, and success is {}.",
                executable, *result.exit_code, success);
  }
}

}  // namespace

void run_process_task(Task& task) {
  const Element data =
      properties_of(task, {{"Executable"},
                           {"Arguments"},
                           {"WorkingDirectory"},
                           {"StandardInputVariable"},
                           {"StandardOutputVariable"},
                           {"StandardErrorVariable"},
                           {"FailTaskIfReturnCodeIsNotSuccessValue"},
                           {"SuccessValue"},
                           {"TimeOut"},
                           {"TerminateProcessAfterTimeOut", "TerminateAfterTimeOut"},
                           {"RequireFullFileName"},
                           {"WindowStyle"}});
  const std::string executable(trim(data.get("Executable"), " \""));
  program_name(executable);
  const session::Runtime& runtime = task.runtime();
  if (!catalog::is_administrator(runtime.catalog, runtime.context.actor))
    throw Error(errors::task_failed, "Only an administrator may run an Execute Process task.");
  if (!task.is_rehearsal()) with_files([&] { run(task, data, executable); });
}

}  // namespace kontor::packages
