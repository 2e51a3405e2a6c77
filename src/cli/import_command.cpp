#include "cli/import_command.h"

#include "cli/script_runner.h"
#include "files/listing.h"
#include "files/suggest/suggest.h"
#include "session/loads/import_script.h"

namespace kontor::cli {

bool import_files(const Import& import, const Options& options, Console& console,
                  Supervisor& supervisor) {
  const std::string location = files::without_secrets(import.location);
  const std::vector<files::SourceFile> files =
      files::list_files(options.session.mounts, location, {FileSelection::wildcard});
  const files::suggest::Suggestion suggestion = files::suggest::suggest(files, import.hints, [&] {
    if (supervisor.stop() != Stop::none) throw Error(errors::cancelled, "Cancelled.");
  });
  const std::string script = session::loads::import_script(
      import.table.empty() ? session::loads::table_named_after(location) : import.table, location,
      suggestion.request);
  console.write(script);
  for (const std::string& remark : suggestion.remarks) console.say(remark);
  if (import.dry_run) return !console.failed();
  // As one batch, so that no name from the file is taken for a command of sqlcmd.
  ScriptRunner runner(options, console, supervisor);
  return runner.run_batch({.text = session::loads::import_batch(script), .file = "<import>"}) ==
         Outcome::succeeded;
}

}  // namespace kontor::cli
