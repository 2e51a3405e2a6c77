// The bytes of one connection, with TLS if it is asked for, and with limits on every wait.
//
// One thread at a time reads, and one writes. Once it is broken, reads throw errors::cancelled and
// writes do nothing.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "server/sockets.h"
#include "server/tls.h"

namespace kontor::server {

using Clock = std::chrono::steady_clock;

class Stream {
 public:
  // Carries a handshake of TLS inside another protocol's messages.
  struct Wrapper {
    std::function<std::string()> receive;
    std::function<void(std::string_view)> send;
  };

  explicit Stream(Socket socket) : socket_(std::move(socket)) {}

  // Returns false if no byte has come within the limit.
  bool await(std::optional<Clock::duration> limit);
  // A copy of the next bytes, which stay unread.
  std::string peek(std::size_t size);
  // Reads a whole frame, and appends what follows its header.
  void read(std::size_t header, std::size_t size, std::string& to);
  // Reads all that has come, which is at least one byte.
  std::string take();
  void write(std::string_view bytes);

  // Tells the other end that nothing more will come, and gives it a few seconds to hang up.
  void end();

  void start_tls(const Certificate& certificate, const Wrapper* wrapper = nullptr);
  void stop_tls();
  bool is_encrypted() const { return tls_.has_value(); }

  // The longest that a read or a write waits for the other end, and the time by which all must end.
  std::optional<Clock::duration> patience;
  std::optional<Clock::time_point> deadline;

  // The rest is for any thread.

  // The first byte of the next frame, if it has come and nobody is reading. Notices a hang-up.
  std::optional<char> look_ahead();
  // Ends all reading and all waiting. A last few bytes can still be written.
  void interrupt();
  bool is_broken() const { return is_ended_ || is_unwritable_; }

 private:
  // Returns false if the limit passes first.
  bool wait(short event, std::optional<Clock::duration> limit) const;
  // Takes in what has come, without waiting.
  void receive();
  void fill(std::size_t size);
  void send(std::string_view bytes);
  std::size_t available() const { return input_.size() - start_; }

  Socket socket_;
  std::mutex reading_;
  std::string input_;
  std::size_t start_ = 0;
  std::mutex ciphering_;
  std::optional<Tls> tls_;
  std::atomic<bool> is_ended_ = false;
  std::atomic<bool> is_unwritable_ = false;
};

}  // namespace kontor::server
