// HTTP/1.1 on a stream: one request after another, each with its response.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "server/http/message.h"
#include "server/stream.h"

namespace kontor::server::http {

class Wire {
 public:
  static constexpr std::uint32_t max_header_bytes = 16 << 10;

  explicit Wire(Stream& stream);
  ~Wire();

  // Whether bytes of a next request have been read already.
  bool has_more() const { return !unread_.empty(); }
  // Both throw for what is not HTTP, or is too large. The body is read only if it is asked for, so
  // that a stranger's is not.
  Request read_head();
  void read_body(std::uint64_t most_bytes, const Sink& sink);

  // Returns whether the connection can take another request.
  bool write(const Response& response);

 private:
  struct Parser;

  void advance();
  void write_stream(const Response& response, bool is_chunked);

  Stream& stream_;
  std::string unread_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace kontor::server::http
