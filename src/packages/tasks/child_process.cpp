#include "packages/tasks/child_process.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "packages/errors.h"

namespace kontor::packages {
namespace {

constexpr off_t max_output = off_t{256} << 20;
constexpr int cannot_start = 127;

Error system_failure(int number) {
  return {errors::task_failed, "The program cannot be started: {}.",
          std::generic_category().message(number)};
}

// Unlike a pipe, it never makes either side wait.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {}) : id_(memfd_create("kontor", MFD_CLOEXEC)) {
    if (id_ < 0) throw system_failure(errno);
    if (pwrite(id_, contents.data(), contents.size(), 0) == std::ssize(contents)) return;
    close(id_);
    throw system_failure(ENOMEM);
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(id_); }

  int id() const { return id_; }
  off_t size() const {
    struct stat facts{};
    fstat(id_, &facts);
    return facts.st_size;
  }
  std::string contents() const {
    std::string bytes(static_cast<std::size_t>(std::min(size(), max_output)), '\0');
    bytes.resize(
        static_cast<std::size_t>(std::max<ssize_t>(pread(id_, bytes.data(), bytes.size(), 0), 0)));
    return bytes;
  }

 private:
  int id_;
};

std::vector<char*> environment() {
  std::vector<char*> kept;
  for (char** each = environ; *each != nullptr; ++each) {
    const std::string_view entry = *each;
    const std::string_view name = entry.substr(0, entry.find('='));
    if (!name.starts_with("KONTOR_") || name.find("PASSWORD") == std::string_view::npos)
      kept.push_back(*each);
  }
  kept.push_back(nullptr);
  return kept;
}

int highest_file() {
  int highest = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    highest = std::max(highest, std::stoi(entry.path().filename()));
  // Other threads may open more meanwhile.
  return highest + 256;
}

// Unlike fork(), it runs no library's handlers, which take every lock of their allocators.
template <typename Work>
pid_t in_child(Work work) {
  alignas(16) std::array<char, 32 << 10> stack{};
  const pid_t child = clone([](void* given) { return (*static_cast<Work*>(given))(); },
                            stack.data() + stack.size(), SIGCHLD, &work);
  if (child < 0) throw system_failure(errno);
  return child;
}

void end_group(pid_t child) {
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);
}

}  // namespace

ProcessResult run_process(const ProcessRequest& request, const Cancellation& cancellation) {
  std::vector<std::string> words = request.arguments;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const std::vector<char*> variables = environment();
  const MemoryFile input(request.input);
  const MemoryFile output;
  const MemoryFile complaints;
  // Holds a byte, the error's number, if the program has not started.
  const MemoryFile failure;
  const int highest = highest_file();

  const pid_t child = in_child([&] {
    // Other threads may have held locks, so only system calls follow.
    setpgid(0, 0);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    std::ignore = signal(SIGPIPE, SIG_DFL);
    dup2(input.id(), STDIN_FILENO);
    dup2(output.id(), STDOUT_FILENO);
    dup2(complaints.id(), STDERR_FILENO);
    for (int id = STDERR_FILENO + 1; id <= highest; ++id) {
      if (id != failure.id()) close(id);
    }
    if (chdir(request.folder.c_str()) == 0)
      execve(arguments[0], arguments.data(), variables.data());
    const char number = static_cast<char>(errno);
    std::ignore = write(failure.id(), &number, 1);
    return cannot_start;
  });
  // Here too, since the group may have to be ended before the child has run.
  setpgid(child, child);

  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  for (int pause = 1; waitpid(child, &status, WNOHANG) == 0; pause = std::min(pause * 2, 20)) {
    if (cancellation.requested() || output.size() + complaints.size() > max_output) {
      end_group(child);
      cancellation.throw_if_requested();
      throw Error(errors::limit_exceeded, "The program has written more than 256 MB.");
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (request.seconds > 0 && taken.count() > static_cast<double>(request.seconds)) {
      if (request.is_ended_when_late) end_group(child);
      return {{}, output.contents(), complaints.contents()};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
  }
  if (failure.size() > 0) throw system_failure(failure.contents()[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output.contents(),
          complaints.contents()};
}

}  // namespace kontor::packages
