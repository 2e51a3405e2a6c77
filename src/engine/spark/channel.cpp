#include "engine/spark/channel.h"

#include <array>
#include <exception>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include <dlfcn.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/credentials.h>
#include <grpc/grpc.h>
#include <grpc/grpc_security.h>

#include "base/error.h"

namespace kontor::engine::spark {
namespace {

void* required(void* loaded) {
  if (loaded != nullptr) return loaded;
  throw Error(errors::internal, "The gRPC library cannot be loaded: {}",
              std::string_view(dlerror()));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declarator.
#define KONTOR_GRPC(name)       \
  decltype(&grpc_##name) name = \
      reinterpret_cast<decltype(&grpc_##name)>(required(dlsym(handle, "grpc_" #name)))
// NOLINTEND(bugprone-macro-parentheses)

// gRPC's stable C interface. Its threads last as long as the process, so it is never unloaded.
struct Library {
  Library() { init(); }

  void* handle = required(dlopen(KONTOR_GRPC_LIBRARY, RTLD_NOW | RTLD_LOCAL));
  KONTOR_GRPC(init);
  KONTOR_GRPC(insecure_credentials_create);
  KONTOR_GRPC(ssl_credentials_create_ex);
  KONTOR_GRPC(channel_credentials_release);
  KONTOR_GRPC(channel_create);
  KONTOR_GRPC(channel_create_call);
  KONTOR_GRPC(channel_destroy);
  KONTOR_GRPC(completion_queue_create_for_pluck);
  KONTOR_GRPC(completion_queue_pluck);
  KONTOR_GRPC(completion_queue_destroy);
  KONTOR_GRPC(call_start_batch);
  KONTOR_GRPC(call_cancel);
  KONTOR_GRPC(call_unref);
  KONTOR_GRPC(slice_from_copied_buffer);
  KONTOR_GRPC(slice_unref);
  KONTOR_GRPC(raw_byte_buffer_create);
  KONTOR_GRPC(byte_buffer_destroy);
  KONTOR_GRPC(byte_buffer_reader_init);
  KONTOR_GRPC(byte_buffer_reader_readall);
  KONTOR_GRPC(byte_buffer_reader_destroy);
  KONTOR_GRPC(metadata_array_destroy);
};

#undef KONTOR_GRPC

const Library& grpc() {
  static const Library library;
  return library;
}

std::string_view view_of(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

// Owns all that the library may touch until the call has ended.
class OpenCall {
 public:
  OpenCall(grpc_channel* channel, const RemoteCall& call)
      : poll_(call.poll), queue_(grpc().completion_queue_create_for_pluck(nullptr)) {
    const gpr_timespec deadline{
        call.time_limit ? call.time_limit->count() : std::numeric_limits<std::int64_t>::max(), 0,
        call.time_limit ? GPR_TIMESPAN : GPR_CLOCK_REALTIME};
    call_ = grpc().channel_create_call(channel, nullptr, GRPC_PROPAGATE_DEFAULTS, queue_,
                                       slice(call.method), nullptr, deadline, nullptr);
  }
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;
  // Letting go of a call that has not ended cancels it.
  // NOLINTNEXTLINE(bugprone-exception-escape): the library is loaded by now.
  ~OpenCall() {
    grpc().call_unref(call_);
    grpc().completion_queue_destroy(queue_);
    grpc().metadata_array_destroy(&first_headers_);
    grpc().metadata_array_destroy(&last_headers_);
    grpc().byte_buffer_destroy(request_);
    grpc().byte_buffer_destroy(answer_);
    for (const grpc_slice& owned : slices_) grpc().slice_unref(owned);
  }

  void send(const std::map<std::string, std::string>& headers, std::string_view request) {
    for (const auto& [name, value] : headers) headers_.push_back({slice(name), slice(value), {}});
    grpc_slice bytes = slice(request);
    request_ = grpc().raw_byte_buffer_create(&bytes, 1);
    std::array<grpc_op, 4> steps{};
    steps[0].op = GRPC_OP_SEND_INITIAL_METADATA;
    steps[0].data.send_initial_metadata.count = headers_.size();
    steps[0].data.send_initial_metadata.metadata = headers_.data();
    steps[1].op = GRPC_OP_SEND_MESSAGE;
    steps[1].data.send_message.send_message = request_;
    steps[2].op = GRPC_OP_SEND_CLOSE_FROM_CLIENT;
    steps[3].op = GRPC_OP_RECV_INITIAL_METADATA;
    steps[3].data.recv_initial_metadata.recv_initial_metadata = &first_headers_;
    run(steps);
  }

  // Returns false at the end.
  bool receive(const std::function<void(std::string_view)>& take) {
    grpc().byte_buffer_destroy(std::exchange(answer_, nullptr));
    grpc_op step{};
    step.op = GRPC_OP_RECV_MESSAGE;
    step.data.recv_message.recv_message = &answer_;
    run({&step, 1});
    grpc_byte_buffer_reader reader;
    if (answer_ == nullptr || grpc().byte_buffer_reader_init(&reader, answer_) == 0) return false;
    slices_.push_back(grpc().byte_buffer_reader_readall(&reader));
    grpc().byte_buffer_reader_destroy(&reader);
    if (take) take(view_of(slices_.back()));
    grpc().slice_unref(slices_.back());
    slices_.pop_back();
    return true;
  }

  CallStatus finish() {
    using Kind = CallStatus::Kind;
    grpc_status_code code = GRPC_STATUS_UNKNOWN;
    slice("");
    grpc_op step{};
    step.op = GRPC_OP_RECV_STATUS_ON_CLIENT;
    step.data.recv_status_on_client = {&last_headers_, &code, &slices_.back(), nullptr};
    run({&step, 1});
    CallStatus status{Kind::failed, std::string(view_of(slices_.back()))};
    if (code == GRPC_STATUS_OK) status.kind = Kind::ok;
    if (code == GRPC_STATUS_UNAVAILABLE || code == GRPC_STATUS_DEADLINE_EXCEEDED ||
        code == GRPC_STATUS_UNIMPLEMENTED)
      status.kind = Kind::unreachable;
    if (code == GRPC_STATUS_UNAUTHENTICATED || code == GRPC_STATUS_PERMISSION_DENIED)
      status.kind = Kind::not_admitted;
    for (const grpc_metadata& header : std::span(last_headers_.metadata, last_headers_.count)) {
      if (view_of(header.key) == "grpc-status-details-bin") status.details = view_of(header.value);
    }
    return status;
  }

 private:
  grpc_slice slice(std::string_view text) {
    return slices_.emplace_back(grpc().slice_from_copied_buffer(text.data(), text.size()));
  }

  // Returns only once the library is done with the steps, even if it throws.
  void run(std::span<const grpc_op> steps) {
    if (poll_) poll_();
    if (grpc().call_start_batch(call_, steps.data(), steps.size(), this, nullptr) != GRPC_CALL_OK)
      throw Error(errors::internal, "The gRPC library refused a call.");
    std::exception_ptr stop;
    constexpr gpr_timespec tick{0, 50'000'000, GPR_TIMESPAN};
    while (grpc().completion_queue_pluck(queue_, this, tick, nullptr).type == GRPC_QUEUE_TIMEOUT) {
      try {
        if (poll_ && !stop) poll_();
      } catch (...) {
        stop = std::current_exception();
        grpc().call_cancel(call_, nullptr);
      }
    }
    if (stop) std::rethrow_exception(stop);
  }

  const std::function<void()>& poll_;
  std::vector<grpc_slice> slices_;
  std::vector<grpc_metadata> headers_;
  grpc_completion_queue* queue_;
  grpc_call* call_ = nullptr;
  grpc_metadata_array first_headers_{};
  grpc_metadata_array last_headers_{};
  grpc_byte_buffer* request_ = nullptr;
  grpc_byte_buffer* answer_ = nullptr;
};

}  // namespace

Channel::Channel(const Address& address) : headers_(address.headers) {
  if (!address.token.empty()) headers_["authorization"] = "Bearer " + address.token;
  std::vector<grpc_arg> options;
  const auto set = [&](const char* name, int value) {
    options.push_back({GRPC_ARG_INTEGER, const_cast<char*>(name), {.integer = value}});
  };
  set(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, -1);
  set(GRPC_ARG_MAX_METADATA_SIZE, 1 << 20);
  // A server that is back should be found at the next statement.
  set(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  set(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // Notices a machine that has vanished. Spark drops a client that asks more often.
  set(GRPC_ARG_KEEPALIVE_TIME_MS, 310'000);
  if (address.is_loopback) set(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const grpc_channel_args arguments{options.size(), options.data()};
  grpc_channel_credentials* credentials =
      address.uses_tls ? grpc().ssl_credentials_create_ex(
                             address.authorities.empty() ? nullptr : address.authorities.c_str(),
                             nullptr, nullptr, nullptr)
                       : grpc().insecure_credentials_create();
  channel_ = grpc().channel_create(("dns:///" + address.server).c_str(), credentials, &arguments);
  grpc().channel_credentials_release(credentials);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the library is loaded by now.
Channel::~Channel() { grpc().channel_destroy(channel_); }

CallStatus Channel::call(const RemoteCall& call) const {
  OpenCall open(channel_, call);
  open.send(headers_, call.request);
  while (open.receive(call.receive)) {
  }
  return open.finish();
}

}  // namespace kontor::engine::spark
