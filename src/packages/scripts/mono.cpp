#include "packages/scripts/mono.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ranges>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/installation.h"
#include "base/text.h"

namespace kontor::packages::scripts {
namespace {

namespace fs = std::filesystem;

// As dotnet/Channel.cs has it.
constexpr int channel_in_child = 3;
constexpr int cancellation_check_ms = 50;

Error cannot_start(int code) {
  return {errors::task_failed, "Mono cannot be started: {}.",
          std::generic_category().message(code)};
}

std::vector<fs::path> candidates() {
  const char* named = std::getenv("KONTOR_MONO");
  if (named != nullptr && *named != '\0') return {named};
  std::vector<fs::path> programs{installed_file("mono/bin/mono", KONTOR_TOOLCHAIN_MONO)};
  const char* path = std::getenv("PATH");
  for (const auto& part : std::views::split(std::string_view(path != nullptr ? path : ""), ':')) {
    const fs::path folder(part.begin(), part.end());
    if (folder.is_absolute()) programs.push_back(folder / "mono");
  }
  return programs;
}

// Scripts read the environment, but Kontor's own settings hold its passwords.
std::vector<std::string> environment_for(const Mono& mono) {
  std::vector<std::string> settings{"MONO_PATH=" + mono.library.native(), "MONO_CRASH_NOFILE=1",
                                    "MONO_DEBUG=no-gdb-backtrace"};
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view setting = *each;
    if (!setting.starts_with("MONO_") && !setting.starts_with("KONTOR_"))
      settings.emplace_back(setting);
  }
  return settings;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Libraries open files and sockets that a child would inherit, and keep open.
std::vector<int> descriptors_above(int last_kept) {
  std::vector<int> numbers;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
    const int number = std::stoi(entry.path().filename());
    if (number > last_kept) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

Mono Mono::find() {
  for (const fs::path& candidate : candidates()) {
    std::error_code missing;
    const fs::path program = fs::canonical(candidate, missing);
    const fs::path library = program.parent_path().parent_path() / "lib/mono/4.5";
    if (!missing && fs::exists(library / "csc.exe", missing) &&
        fs::exists(library / "Microsoft.CodeAnalysis.VisualBasic.dll", missing))
      return {program, library};
  }
  throw Error(errors::task_failed,
              "Scripts need Mono 6.12 with its C# and Visual Basic compilers. Install it with "
              "`micromamba create -p DIR -c conda-forge mono=6.12`, and put DIR/bin on the PATH or "
              "set KONTOR_MONO to DIR/bin/mono.");
}

MonoProcess::Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void MonoProcess::Descriptor::adopt(int opened) {
  if (opened < 0) throw cannot_start(errno);
  // Out of the way of the numbers that the child is given.
  number_ = fcntl(opened, F_DUPFD_CLOEXEC, channel_in_child + 1);
  const int code = errno;
  close(opened);
  if (number_ < 0) throw cannot_start(code);
}

void MonoProcess::connect(Descriptor& ours, Descriptor& theirs) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw cannot_start(errno);
  ours.adopt(ends[0]);
  theirs.adopt(ends[1]);
}

MonoProcess::MonoProcess(const Mono& mono, std::vector<std::string> arguments) {
  Descriptor their_channel;
  Descriptor their_lifeline;
  connect(channel_, their_channel);
  connect(lifeline_, their_lifeline);
  output_.adopt(memfd_create("script output", MFD_CLOEXEC));
  arguments.insert(arguments.begin(), mono.program);
  std::vector<std::string> environment = environment_for(mono);
  const std::vector<char*> argument_list = pointers_to(arguments);
  const std::vector<char*> environment_list = pointers_to(environment);
  const std::vector<int> inherited = descriptors_above(channel_in_child);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, their_lifeline.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, their_channel.get(), channel_in_child);
  for (const int number : inherited) posix_spawn_file_actions_addclose(&actions, number);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  const int code = posix_spawn(&id_, mono.program.c_str(), &actions, &attributes,
                               argument_list.data(), environment_list.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw cannot_start(code);
}

MonoProcess::~MonoProcess() { end(); }

int MonoProcess::end() {
  int status = 0;
  if (id_ == 0) return status;
  kill(-id_, SIGKILL);
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status;
}

Error MonoProcess::ended() {
  const int status = end();
  const std::string printed = output();
  return {errors::task_failed,
          "The script's process has ended early, with {} {}.{}{}",
          WIFEXITED(status) ? "the exit code" : "the signal",
          WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
          printed.empty() ? "" : " It printed: ",
          printed};
}

void MonoProcess::await(short events, const Cancellation& cancellation) const {
  pollfd watched{.fd = channel_.get(), .events = events};
  do {
    cancellation.throw_if_requested();
  } while (poll(&watched, 1, cancellation_check_ms) <= 0);
}

void MonoProcess::read(char* into, std::size_t size, const Cancellation& cancellation) {
  for (std::size_t done = 0; done < size;) {
    await(POLLIN, cancellation);
    const ssize_t count = recv(channel_.get(), into + done, size - done, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) throw ended();
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

void MonoProcess::write(std::string_view bytes, const Cancellation& cancellation) {
  while (!bytes.empty()) {
    await(POLLOUT, cancellation);
    const ssize_t count =
        ::send(channel_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) throw ended();
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void MonoProcess::send(const Message& message, const Cancellation& cancellation) {
  if (message.bytes().size() > Message::max_size)
    throw Error(errors::limit_exceeded, "A script cannot be given more than 1 GiB at once.");
  const auto size = static_cast<std::uint32_t>(message.bytes().size());
  write({reinterpret_cast<const char*>(&size), sizeof size}, cancellation);
  write(message.bytes(), cancellation);
}

Message MonoProcess::receive(const Cancellation& cancellation) {
  std::uint32_t size = 0;
  read(reinterpret_cast<char*>(&size), sizeof size, cancellation);
  if (size > Message::max_size)
    throw Error(errors::limit_exceeded, "A script cannot hand over more than 1 GiB at once.");
  std::string bytes(size, '\0');
  read(bytes.data(), size, cancellation);
  return Message(std::move(bytes));
}

bool MonoProcess::wait(const Cancellation& cancellation) {
  // The channel closes when it exits.
  await(POLLIN, cancellation);
  return end() == 0;
}

std::string MonoProcess::output() const {
  std::string text(2000, '\0');
  const ssize_t count = pread(output_.get(), text.data(), text.size(), 0);
  text.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  return std::string(trim(text, " \r\n"));
}

}  // namespace kontor::packages::scripts
