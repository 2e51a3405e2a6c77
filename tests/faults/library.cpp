// Preloaded into the program, this makes one of its operations on files go wrong.
//
//   KONTOR_FAULT=kill:N    SIGKILL in place of the Nth change to a file, or part of the way through
//   KONTOR_FAULT=full:N    from the Nth change on, no file can grow
//   KONTOR_FAULT=once:N    the same, until one write has failed
//   KONTOR_FAULT=read:N    from the Nth on, reads fail in files whose names end in .bad
//   KONTOR_FAULT=pause:N   SIGSTOP before the Nth of those
//
// With KONTOR_FAULT_FILE, only the writes to files whose names end in that are counted or fail.
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string>
#include <string_view>

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_mode(std::string_view mode) { return variable("KONTOR_FAULT").starts_with(mode); }

// Counts an operation.
bool is_due() {
  static std::atomic<long> count;
  const std::string_view fault = variable("KONTOR_FAULT");
  return !fault.empty() && ++count >= std::strtol(&fault[fault.find(':') + 1], nullptr, 10);
}

bool has_ending(int file, std::string_view ending) {
  if (ending.empty()) return true;
  std::array<char, 4096> path{};
  const std::string link = "/proc/self/fd/" + std::to_string(file);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 &&
         std::string_view(path.data()).ends_with(ending);
}

template <typename Function>
Function* original(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <typename Write>
ssize_t written(int file, size_t size, off_t offset, const Write& write_first) {
  struct stat status{};
  if (is_mode("read") || is_mode("pause") || fstat(file, &status) != 0 ||
      !S_ISREG(status.st_mode) || !has_ending(file, variable("KONTOR_FAULT_FILE")) || !is_due())
    return write_first(size);
  if (is_mode("kill")) {
    // The kernel copies whole pages.
    write_first(size / 2 / 4096 * 4096);
    kill(getpid(), SIGKILL);
  }
  static std::atomic<bool> has_failed;
  const bool grows = offset < 0 || offset + static_cast<off_t>(size) > status.st_size;
  if (!grows || (has_failed.exchange(true) && is_mode("once"))) return write_first(size);
  errno = ENOSPC;
  return -1;
}

void before_change() {
  if (is_mode("kill") && is_due()) kill(getpid(), SIGKILL);
}

bool fails_to_read(int file) {
  static std::atomic<bool> has_paused;
  if (is_mode("pause") && has_ending(file, ".bad") && is_due() && !has_paused.exchange(true))
    kill(getpid(), SIGSTOP);
  if (!is_mode("read") || !has_ending(file, ".bad") || !is_due()) return false;
  errno = EIO;
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" {

ssize_t write(int file, const void* bytes, size_t size) {
  return written(file, size, -1,
                 [&](size_t n) { return original(write, "write")(file, bytes, n); });
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return written(file, size, offset,
                 [&](size_t n) { return original(pwrite, "pwrite")(file, bytes, n, offset); });
}

ssize_t pwrite64(int file, const void* bytes, size_t size, off64_t offset) {
  return pwrite(file, bytes, size, offset);
}

ssize_t read(int file, void* bytes, size_t size) {
  return fails_to_read(file) ? -1 : original(read, "read")(file, bytes, size);
}

ssize_t pread(int file, void* bytes, size_t size, off_t offset) {
  return fails_to_read(file) ? -1 : original(pread, "pread")(file, bytes, size, offset);
}

ssize_t pread64(int file, void* bytes, size_t size, off64_t offset) {
  return pread(file, bytes, size, offset);
}

int fsync(int file) {
  before_change();
  return original(fsync, "fsync")(file);
}

int ftruncate(int file, off_t size) noexcept {
  before_change();
  return original(ftruncate, "ftruncate")(file, size);
}

int rename(const char* from, const char* to) noexcept {
  before_change();
  return original(rename, "rename")(from, to);
}

int remove(const char* path) noexcept {
  before_change();
  return original(remove, "remove")(path);
}

int unlink(const char* path) noexcept {
  before_change();
  return original(unlink, "unlink")(path);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
