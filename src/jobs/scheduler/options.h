// How a server's scheduler works.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "files/mounts.h"

namespace kontor::jobs {

struct SchedulerOptions {
  // The server's. The jobs of others than administrators reach no other files.
  files::Mounts mounts;
  // Where the connections of administrators' packages and projects lead.
  std::vector<std::pair<std::string, std::string>> connections;
  // smtp://USER@HOST:PORT or smtps://. Without it, no mail is sent.
  std::string mail_server;
  std::string mail_sender;
  std::string mail_password;
  // Hears of every job that fails.
  std::string webhook;
  // Beyond these, a schedule waits and a request is refused. The jobs of those who are no
  // administrators take half of them at most.
  int max_running = 64;
  // Takes a line for the administrator, from any thread.
  std::function<void(std::string_view line)> log = [](std::string_view) {};
  // The present moment in UTC ticks, for any thread. Empty for the machine's clock.
  std::function<std::int64_t()> clock;
};

}  // namespace kontor::jobs
