#include "server/stream.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include <poll.h>
#include <sys/socket.h>

#include "base/error.h"

namespace kontor::server {
namespace {

constexpr std::size_t block_size = 64 << 10;

Error lost() { return {errors::cancelled, "The connection has ended."}; }

}  // namespace

bool Stream::wait(short event, std::optional<Clock::duration> limit) const {
  using std::chrono::milliseconds;
  const Clock::time_point end = std::min(deadline.value_or(Clock::time_point::max()),
                                         limit ? Clock::now() + *limit : Clock::time_point::max());
  pollfd wanted{socket_.descriptor(), static_cast<short>(event | POLLRDHUP), 0};
  for (Clock::time_point now = Clock::now(); now < end; now = Clock::now()) {
    const auto step = std::chrono::ceil<milliseconds>(
        std::min<Clock::duration>(end - now, std::chrono::hours(1)));
    if (poll(&wanted, 1, static_cast<int>(step.count())) > 0)
      return event == POLLIN || (wanted.revents & POLLOUT) != 0;
  }
  return false;
}

void Stream::receive() {
  if (start_ > 0 && start_ >= available()) {
    input_.erase(0, std::exchange(start_, 0));
    if (input_.capacity() > 16 * block_size && input_.size() < block_size) input_.shrink_to_fit();
  }
  std::array<char, block_size> block;
  const ssize_t size = recv(socket_.descriptor(), block.data(), block.size(), MSG_DONTWAIT);
  if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR)) is_ended_ = true;
  if (size <= 0) return;
  const std::string_view bytes(block.data(), static_cast<std::size_t>(size));
  const std::scoped_lock lock(ciphering_);
  if (!tls_) return void(input_ += bytes);
  try {
    tls_->receive(bytes);
    tls_->decrypt(input_);
  } catch (const Error&) {
    is_ended_ = true;
  }
}

void Stream::fill(std::size_t size) {
  while (available() < size) {
    // What was sent before a hang-up, such as its reason, can still be read.
    if (!wait(POLLIN, is_unwritable_ ? std::chrono::milliseconds(1) : patience)) is_ended_ = true;
    if (is_ended_) throw lost();
    receive();
  }
}

bool Stream::await(std::optional<Clock::duration> limit) {
  const std::scoped_lock lock(reading_);
  if (is_broken()) throw lost();
  if (available() == 0 && !wait(POLLIN, limit)) return false;
  fill(1);
  return true;
}

std::string Stream::peek(std::size_t size) {
  const std::scoped_lock lock(reading_);
  fill(size);
  return input_.substr(start_, size);
}

void Stream::read(std::size_t header, std::size_t size, std::string& to) {
  const std::scoped_lock lock(reading_);
  fill(size);
  to.append(input_, start_ + header, size - header);
  start_ += size;
}

std::string Stream::take() {
  const std::scoped_lock lock(reading_);
  fill(1);
  return input_.substr(std::exchange(start_, input_.size()));
}

void Stream::send(std::string_view bytes) {
  while (!bytes.empty() && !is_unwritable_) {
    const ssize_t sent =
        ::send(socket_.descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    } else if (errno != EINTR && (errno != EAGAIN || !wait(POLLOUT, patience))) {
      is_unwritable_ = true;
    }
  }
}

void Stream::write(std::string_view bytes) {
  if (!tls_) return send(bytes);
  std::string cipher;
  try {
    const std::scoped_lock lock(ciphering_);
    tls_->encrypt(bytes);
    cipher = tls_->take_output();
  } catch (const Error&) {
    is_unwritable_ = true;
  }
  send(cipher);
}

void Stream::end() {
  const std::scoped_lock lock(reading_);
  shutdown(socket_.descriptor(), SHUT_WR);
  deadline = Clock::now() + std::chrono::seconds(5);
  while (!is_ended_ && wait(POLLIN, std::nullopt)) {
    start_ = input_.size();
    receive();
  }
}

// Whatever has come ahead of the handshake goes into it, so none of it is ever taken for plain
// text.
void Stream::start_tls(const Certificate& certificate, const Wrapper* wrapper) {
  Tls tls(certificate, wrapper != nullptr);
  const auto pass_on = [&] {
    const std::scoped_lock lock(reading_);
    tls.receive(std::string_view(input_).substr(std::exchange(start_, input_.size())));
  };
  for (bool is_done = false; !is_done;) {
    if (wrapper != nullptr) {
      tls.receive(wrapper->receive());
    } else {
      peek(1);
      pass_on();
    }
    is_done = tls.shake_hands();
    const std::string answer = tls.take_output();
    if (!answer.empty()) wrapper != nullptr ? wrapper->send(answer) : send(answer);
  }
  pass_on();
  const std::scoped_lock lock(reading_, ciphering_);
  tls_ = std::move(tls);
  tls_->decrypt(input_);
}

void Stream::stop_tls() {
  const std::scoped_lock lock(ciphering_);
  tls_.reset();
}

std::optional<char> Stream::look_ahead() {
  const std::unique_lock lock(reading_, std::try_to_lock);
  pollfd state{socket_.descriptor(), POLLIN | POLLRDHUP, 0};
  if (!lock || poll(&state, 1, 0) < 0) return std::nullopt;
  if ((state.revents & (POLLRDHUP | POLLERR)) != 0) is_ended_ = true;
  if (available() == 0 && (state.revents & POLLIN) != 0) receive();
  return available() > 0 ? std::optional(input_[start_]) : std::nullopt;
}

void Stream::interrupt() {
  is_ended_ = true;
  shutdown(socket_.descriptor(), SHUT_RD);
}

}  // namespace kontor::server
