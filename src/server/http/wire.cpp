#include "server/http/wire.h"

#include <array>

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "base/text.h"

namespace kontor::server::http {
namespace {

namespace beast = boost::beast::http;

// On every response, since a browser may be led to show any of them.
constexpr std::string_view policy =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "font-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: same-origin\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "X-Frame-Options: DENY\r\n";

}  // namespace

struct Wire::Parser : beast::request_parser<beast::buffer_body> {};

Wire::Wire(Stream& stream) : stream_(stream) {}

Wire::~Wire() = default;

void Wire::advance() {
  if (unread_.empty()) unread_ = stream_.take();
  boost::system::error_code failure;
  unread_.erase(0,
                parser_->put(boost::asio::const_buffer(unread_.data(), unread_.size()), failure));
  if (failure == beast::error::header_limit ||
      (failure == beast::error::need_more && unread_.size() > max_header_bytes))
    throw refusal(Status::headers_too_large,
                  formatted("The headers are larger than {} KiB.", max_header_bytes >> 10));
  if (failure == beast::error::need_more) {
    unread_ += stream_.take();
  } else if (failure && failure != beast::error::need_buffer) {
    throw refusal(Status::bad_request, formatted("This is not HTTP: {}.", failure.message()));
  }
}

Request Wire::read_head() {
  parser_ = std::make_unique<Parser>();
  parser_->header_limit(max_header_bytes);
  parser_->body_limit(boost::none);
  while (!parser_->is_header_done()) advance();
  const auto& head = parser_->get();
  Request request(head.method_string(), head.target());
  for (const auto& field : head) {
    const auto [at, is_new] =
        request.headers.emplace(ascii_lower(field.name_string()), std::string_view(field.value()));
    // Joined, two of a header that the guards read match nothing that they allow.
    if (!is_new) at->second.append("; ").append(field.value());
  }
  return request;
}

void Wire::read_body(std::uint64_t most_bytes, const Sink& sink) {
  const auto require_room = [&](std::uint64_t bytes) {
    if (bytes > most_bytes)
      throw refusal(Status::too_large, formatted("The body is larger than {} bytes.", most_bytes));
  };
  require_room(parser_->content_length().value_or(0));
  if (same_name(parser_->get()[beast::field::expect], "100-continue"))
    stream_.write("HTTP/1.1 100 Continue\r\n\r\n");
  std::array<char, 64 << 10> block;
  auto& body = parser_->get().body();
  for (std::uint64_t total = 0; !parser_->is_done();) {
    body.data = block.data();
    body.size = block.size();
    advance();
    require_room(total += block.size() - body.size);
    sink({block.data(), block.size() - body.size});
  }
}

bool Wire::write(const Response& response) {
  const auto& request = parser_->get();
  const bool is_chunked = response.stream && request.version() >= 11;
  const bool stays_open = parser_->is_done() && parser_->keep_alive() && request.version() >= 11 &&
                          !stream_.is_broken();
  const auto status = static_cast<unsigned>(response.status);
  std::string head =
      formatted("HTTP/1.1 {} {}\r\n{}", status,
                std::string_view(beast::obsolete_reason(beast::int_to_status(status))), policy);
  for (const auto& [name, value] : response.headers) head += formatted("{}: {}\r\n", name, value);
  if (!response.stream) head += formatted("Content-Length: {}\r\n", response.body.size());
  if (is_chunked) head += "Transfer-Encoding: chunked\r\n";
  head += stays_open ? "\r\n" : "Connection: close\r\n\r\n";
  const bool has_body = request.method() != beast::verb::head;
  stream_.write(has_body ? head + response.body : head);
  if (has_body && response.stream) write_stream(response, is_chunked);
  return stays_open;
}

// After an error the last chunk is missing, which tells the client that the body is not whole.
void Wire::write_stream(const Response& response, bool is_chunked) {
  response.stream([&](std::string_view bytes) {
    if (stream_.is_broken()) throw Error(errors::cancelled, "The connection has ended.");
    if (bytes.empty()) return;
    is_chunked ? stream_.write(formatted("{:x}\r\n{}\r\n", bytes.size(), bytes))
               : stream_.write(bytes);
  });
  if (is_chunked) stream_.write("0\r\n\r\n");
}

}  // namespace kontor::server::http
