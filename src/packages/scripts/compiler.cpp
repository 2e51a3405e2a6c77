#include "packages/scripts/compiler.h"

#include <array>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <mutex>

#include <sys/stat.h>
#include <unistd.h>

#include "catalog/rights.h"
#include "session/digest.h"

namespace kontor::packages::scripts {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view host_name = "Kontor.Scripts.exe";

// What lies there is run, so nobody else may be able to put it there.
fs::path cache_folder() {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  fs::path folder = setting("XDG_CACHE_HOME") / "kontor/scripts";
  if (!folder.is_absolute()) folder = setting("HOME") / ".cache/kontor/scripts";
  if (!folder.is_absolute())
    folder = fs::temp_directory_path() / formatted("kontor-scripts-{}", geteuid());
  fs::create_directories(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    throw Error(errors::storage,
                "Compiled scripts are kept in '{}', which must be a folder that only you can open. "
                "XDG_CACHE_HOME moves it.",
                folder.native());
  return folder;
}

// A folder that takes its name only when it is complete, since other processes share the cache.
class StagedFolder {
 public:
  explicit StagedFolder(fs::path target) : target_(std::move(target)) {
    std::string pattern = target_.parent_path() / "staged-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw unwritable();
    path_ = pattern;
  }
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

  fs::path write(std::string_view name, std::string_view text) const {
    std::ofstream file(path_ / name, std::ios::binary);
    if (!(file << text).flush()) throw unwritable();
    return path_ / name;
  }

  void publish() const {
    std::error_code failure;
    fs::rename(path_, target_, failure);
    // Another process may have been quicker.
    if (failure && !fs::exists(target_)) throw unwritable();
  }

 private:
  Error unwritable() const {
    return {errors::storage, "Nothing can be written in '{}'.", target_.parent_path().native()};
  }

  fs::path target_;
  fs::path path_;
};

fs::path host_folder(const Mono& mono, const Cancellation& cancellation) {
  Message content;
  content.add(mono.program.native())
      .add(fs::last_write_time(mono.program).time_since_epoch().count());
  for (const EmbeddedFile& file : host_sources()) content.add(file.text);
  fs::path folder = cache_folder() / session::digest_of(content.bytes());
  if (fs::exists(folder)) return folder;

  const StagedFolder staged(folder);
  std::vector<std::string> arguments{mono.library / "csc.exe",
                                     "-nologo",
                                     "-noconfig",
                                     "-optimize",
                                     "-warn:0",
                                     "-out:" + (staged.path() / host_name).native()};
  for (const char* name : {"System", "System.Core", "System.Data", "System.Numerics",
                           "System.Windows.Forms", "System.Xml", "System.Collections.Immutable",
                           "Facades/netstandard", "Microsoft.CodeAnalysis",
                           "Microsoft.CodeAnalysis.CSharp", "Microsoft.CodeAnalysis.VisualBasic",
                           "../gac/Mono.Cecil/0.11.1.0__0738eb9f132ed756/Mono.Cecil"})
    arguments.push_back(formatted("-reference:{}/{}.dll", mono.library.native(), name));
  for (const EmbeddedFile& file : host_sources())
    arguments.push_back(staged.write(file.name, file.text));
  MonoProcess compiler(mono, std::move(arguments));
  if (!compiler.wait(cancellation))
    throw Error(errors::task_failed, "'{}' cannot compile Kontor's classes for scripts: {}",
                mono.program.native(), compiler.output());
  staged.publish();
  return folder;
}

// A compiler takes twenty times as long for its first script as for each further one, so one is
// kept for all. It ends by itself when it has been idle.
Message ask_compiler(const CompiledScript& script, const Message& request,
                     const Cancellation& cancellation) {
  static std::timed_mutex mutex;
  static std::unique_ptr<MonoProcess> idle;
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::milliseconds(50))) cancellation.throw_if_requested();
  const auto ask = [&](std::unique_ptr<MonoProcess> compiler) {
    compiler->send(request, cancellation);
    Message answer = compiler->receive(cancellation);
    idle = std::move(compiler);
    return answer;
  };
  try {
    if (idle) return ask(std::move(idle));
  } catch (const Error&) {
    // Most probably it had ended. Any other fault comes again.
    cancellation.throw_if_requested();
  }
  return ask(std::make_unique<MonoProcess>(
      script.mono,
      std::vector<std::string>{"--gc-params=nursery-size=32m", script.host, "compile"}));
}

std::string text_of(const fs::path& path) {
  std::string text;
  std::getline(std::ifstream(path, std::ios::binary), text, '\0');
  return text;
}

}  // namespace

CompiledScript compile(Task& task, const Sources& sources) try {
  const session::Runtime& runtime = task.runtime();
  if (!catalog::is_administrator(runtime.catalog, runtime.context.actor))
    throw Error(262, "Only an administrator may run a package that has a script.");
  CompiledScript script{.mono = Mono::find()};
  const fs::path home = host_folder(script.mono, runtime.cancellation);
  script.host = home / host_name;

  Message request;
  request.add_count(sources.size());
  for (const SourceFile& file : sources) request.add(file.name).add(file.text);
  const std::string key = session::digest_of(request.bytes());
  const fs::path folder = home / key;
  script.assembly = folder / "assembly.dll";
  if (!fs::exists(folder)) {
    const StagedFolder staged(folder);
    Message answer = ask_compiler(script, request.add("Script" + key), runtime.cancellation);
    for (std::int64_t left = answer.next_number(); left > 0; --left) {
      const std::string name = answer.next_text();
      staged.write(name, answer.next_text());
    }
    staged.publish();
  }
  if (fs::exists(folder / "refusal")) throw unsupported(text_of(folder / "refusal"));
  if (fs::exists(folder / "errors"))
    throw Error(errors::bad_package, "The script does not compile. {}", text_of(folder / "errors"));
  return script;
} catch (const fs::filesystem_error& failure) {
  throw Error(errors::storage, "The cache of compiled scripts cannot be used at '{}': {}.",
              failure.path1().native(), failure.code().message());
}

}  // namespace kontor::packages::scripts
