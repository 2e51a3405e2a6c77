#include "cli/serve_command.h"

#include <cstdlib>
#include <mutex>
#include <thread>

#include <sys/resource.h>

#include "base/temporary_folder.h"
#include "catalog/built_in.h"
#include "cli/opening.h"
#include "cli/printer.h"
#include "cli/terminal_text.h"
#include "jobs/project/project.h"
#include "jobs/scheduler/msdb_calls.h"
#include "server/gatekeeper.h"
#include "server/server.h"
#include "session/security/cryptography.h"
#include "session/security/scram.h"

namespace kontor::cli {
namespace {

// There is no default: it comes from the environment, or is made up and shown once.
bool provide_password(session::Warehouse& warehouse, const Options& options, Console& console) {
  // It also finishes what a crash has left, before any client comes.
  session::Session session(warehouse, {.database = "master", .mounts = options.session.mounts});
  const char* given = std::getenv("KONTOR_ADMIN_PASSWORD");
  const bool is_given = given != nullptr && *given != '\0';
  if (const std::string hash =
          session::security::proofs_of(warehouse, catalog::administrator, "").hash;
      !hash.empty()) {
    if (is_given && !session::security::password_matches(hash, given))
      console.say(
          "sa has a password already, which stays. KONTOR_ADMIN_PASSWORD is for the first start; "
          "ALTER LOGIN changes it.");
    return true;
  }
  std::string password =
      is_given ? given : session::security::to_base64(session::security::random_key());
  if (!is_given) {
    std::erase_if(password, [](unsigned char c) { return std::isalnum(c) == 0; });
    password.resize(std::min<std::size_t>(password.size(), 24));
  }
  std::string literal;
  for (const char c : password) literal.append(c == '\'' ? 2 : 1, c);
  const syntax::tsql::Batch batch{
      .text = formatted("ALTER LOGIN sa WITH PASSWORD = N'{}'", literal),
      .file = "KONTOR_ADMIN_PASSWORD"};
  Printer printer(console, Format::table, session, nullptr);
  printer.follow(batch);
  if (!session.run(batch.text, printer, 1)) return false;
  if (!is_given)
    console.say(formatted("The password of sa is {}\nIt is shown only this once.", password));
  return true;
}

void provide_jobs(session::Warehouse& warehouse, const Serving& serving) {
  for (const std::string& folder : serving.projects) {
    const jobs::Project project = jobs::read_project(folder);
    jobs::call_msdb(warehouse, "", "sp_add_project",
                    {jobs::text_parameter("@folder", project.folder),
                     jobs::text_parameter("@job_name", project.name)});
  }
}

// As a browser on this machine reaches it. At any other address than its own, that takes TLS.
std::string console_address(std::string host, int port) {
  if (host == "0.0.0.0" || host == "::") host = "localhost";
  const bool is_own = host == "localhost" || server::is_this_machine(host);
  if (host.find(':') != std::string::npos) host = formatted("[{}]", host);
  return formatted("{}://{}:{}/", is_own ? "http" : "https", host, port);
}

// Each connection is a descriptor, and the usual soft limit is about a thousand.
void allow_more_files() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 1 << 16));
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

bool serve(Serving serving, const Options& options, Console& console,
           const Supervisor& supervisor) {
  allow_more_files();
  TemporaryFolder::remove_abandoned();
  const std::unique_ptr<session::Warehouse> warehouse =
      open_to_serve(options, serving.sharing, console, supervisor);
  if (!provide_password(*warehouse, options, console)) return false;
  std::mutex saying;
  const auto say = [&](std::string_view line) {
    const std::scoped_lock lock(saying);
    console.say(escaped(line, Spacing::escaped));
  };
  serving.server.mounts = options.session.mounts;
  serving.server.log = say;
  serving.server.scheduler.connections = options.connections;
  if (const char* password = std::getenv("KONTOR_PASSWORD_SMTP"))
    serving.server.scheduler.mail_password = password;
  provide_jobs(*warehouse, serving);
  {
    const server::Server server(*warehouse, serving.server);
    say(formatted(
        "Serving '{}' on {}: TDS on port {}, PostgreSQL on port {}, the console at {}. The "
        "certificate is '{}'.",
        options.warehouse, serving.server.listen, server.tds_port(), server.pg_port(),
        console_address(serving.server.listen, server.http_port()), server.certificate_file()));
    // Ending lets a service manager start it again, which recovers all that was committed.
    while (supervisor.stop() == Stop::none && !warehouse->engine().breakdown())
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (const std::optional<Error> breakdown = warehouse->engine().breakdown())
    throw Error(*breakdown);
  say("Stopped.");
  return true;
}

}  // namespace kontor::cli
