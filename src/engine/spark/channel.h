// Calls over gRPC, on bytes. The library is loaded with the first channel, since loading it would
// slow the start of every program that has no cluster.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "engine/spark/address.h"

struct grpc_channel;

namespace kontor::engine::spark {

struct CallStatus {
  enum class Kind : std::uint8_t { ok, unreachable, not_admitted, failed };

  Kind kind = Kind::ok;
  std::string message;
  // A google.rpc.Status, or empty.
  std::string details;
};

// One request, and any number of answers. If either function throws, the call is cancelled.
struct RemoteCall {
  std::string method;
  std::string request;
  std::function<void(std::string_view answer)> receive;
  // Called twenty times a second.
  std::function<void()> poll;
  std::optional<std::chrono::seconds> time_limit;
};

// For any number of threads.
class Channel {
 public:
  // Contacts nothing yet.
  explicit Channel(const Address& address);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  CallStatus call(const RemoteCall& call) const;

 private:
  std::map<std::string, std::string> headers_;
  grpc_channel* channel_;
};

}  // namespace kontor::engine::spark
