// Mono, which compiles and runs scripts, and the processes that it runs in.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <sys/types.h>

#include "base/cancellation.h"
#include "packages/scripts/message.h"

namespace kontor::packages::scripts {

struct Mono {
  // The program that KONTOR_MONO names, or else Kontor's own, or the first with both compilers on
  // the PATH. Throws if there is none, saying how to install it.
  static Mono find();

  std::filesystem::path program;
  // Where its compilers and its class library are.
  std::filesystem::path library;
};

// It has a process group of its own, which ends with this object. Our program in it also ends that
// group when its standard input closes, and so when Kontor is killed.
class MonoProcess {
 public:
  MonoProcess(const Mono& mono, std::vector<std::string> arguments);
  MonoProcess(const MonoProcess&) = delete;
  MonoProcess& operator=(const MonoProcess&) = delete;
  ~MonoProcess();

  // These throw on cancellation; the first two also if the process has ended.
  void send(const Message& message, const Cancellation& cancellation);
  Message receive(const Cancellation& cancellation);
  // Returns whether it has succeeded.
  bool wait(const Cancellation& cancellation);

  // The start of what it has printed.
  std::string output() const;

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    // Takes the result of a system call, and throws if that has failed.
    void adopt(int opened);
    int get() const { return number_; }

   private:
    int number_ = -1;
  };

  static void connect(Descriptor& ours, Descriptor& theirs);
  void await(short events, const Cancellation& cancellation) const;
  void read(char* into, std::size_t size, const Cancellation& cancellation);
  void write(std::string_view bytes, const Cancellation& cancellation);
  // Returns its status, as waitpid() does.
  int end();
  Error ended();

  Descriptor channel_;
  Descriptor lifeline_;
  Descriptor output_;
  pid_t id_ = 0;
};

}  // namespace kontor::packages::scripts
