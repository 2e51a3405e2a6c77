// How a server's scheduler works.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "files/mounts.h"

namespace kontor::jobs {

struct SchedulerOptions {
  // The server's. The jobs of others than administrators reach no other files.
  files::Mounts mounts;
  // smtp://HOST:PORT or smtps://HOST:PORT. Without it, no mail is sent.
  std::string mail_server;
  std::string mail_sender;
  std::string mail_user;
  std::string mail_password;
  // Hears of every job that fails.
  std::string webhook;
  // More than these wait for their turn.
  int max_running = 16;
  // Takes a line for the administrator, from any thread.
  std::function<void(std::string_view line)> log = [](std::string_view) {};
  // The present moment in UTC ticks, for any thread. Empty for the machine's clock.
  std::function<std::int64_t()> clock;
};

}  // namespace kontor::jobs
