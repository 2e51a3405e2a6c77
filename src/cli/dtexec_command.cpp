#include "cli/dtexec_command.h"

#include <chrono>
#include <map>

#include "cli/package_command.h"
#include "cli/terminal_text.h"
#include "files/text_file.h"
#include "packages/dtexec_options.h"

namespace kontor::cli {

using packages::Exit;

int dtexec(std::vector<std::string> words, const Options& options, Console& console,
           Supervisor& supervisor) {
  packages::Request request = request_for("", options);
  const auto read_file = [&](const std::string& file) {
    return files::read_text_file(options.session.mounts.resolve(file));
  };
  try {
    if (!packages::apply_dtexec_options(std::move(words), read_file, request)) {
      console.write(packages::dtexec_help());
      return 0;
    }
  } catch (const Error& error) {
    console.say("kontor dtexec: " + error.message);
    return dtexec_wrong_call;
  }
  const auto show = [&](std::string_view line) {
    console.write(
        (console.output_is_terminal() ? escaped(line, Spacing::escaped) : std::string(line)) +
        '\n');
  };
  const auto start = std::chrono::steady_clock::now();
  OpenSession opened = open_session(options, console, supervisor);
  const Exit exit = run_package(opened, request, supervisor, show);
  static const std::map<Exit, std::string_view> results{
      {Exit::success, "SUCCESS"}, {Exit::failure, "FAILURE"}, {Exit::cancelled, "CANCELED"}};
  if (const auto result = results.find(exit); result != results.end())
    show(formatted("DTExec: The package execution returned DTSER_{} ({}).", result->second,
                   static_cast<int>(exit)));
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  show(formatted("Elapsed:  {:.3f} seconds", time.count()));
  return static_cast<int>(exit);
}

}  // namespace kontor::cli
