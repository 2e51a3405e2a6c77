#include "server/local/connection.h"

#include "server/local/frames.h"

namespace kontor::server::local {
namespace {

class Relay final : public session::Output {
 public:
  explicit Relay(Stream& stream) : stream_(stream) {}

  void begin_result(std::span<const session::ResultColumn> columns) override {
    pass(Frame::columns, [&](Writer& out) { put_columns(out, columns); });
  }
  void rows(std::span<const Vector> columns, std::size_t count) override {
    pass(Frame::rows, [&](Writer& out) { put_rows(out, columns, count); });
    if (stream_.is_broken())
      throw Error(errors::cancelled, "The client no longer takes its results.");
  }
  void end_result() override { send(stream_, Frame::end_of_result); }
  void row_count(std::int64_t count) override {
    pass(Frame::count, [&](Writer& out) { out.put<std::int64_t>(count); });
  }
  void message(std::string_view text) override {
    pass(Frame::message, [&](Writer& out) { out.add(text); });
  }
  void error(const Error& error) override {
    pass(Frame::error, [&](Writer& out) { put_error(out, error); });
  }

  void pass(Frame kind, const std::function<void(Writer&)>& fill) {
    Writer out;
    fill(out);
    send(stream_, kind, out);
  }

 private:
  Stream& stream_;
};

void report_progress(Peer& peer, Reader& reader, Relay& relay) {
  const int id = reader.get<int>();
  std::optional<files::LoadTotals> totals;
  peer.services.for_each_peer([&](Peer& other) { other.report_progress(id, totals); });
  relay.pass(Frame::progress, [&](Writer& out) {
    out.put<files::LoadTotals>(totals.value_or(files::LoadTotals()));
  });
}

// The command's own mounts come last, and so win.
session::SessionOptions options_from(const Peer& peer, Reader& reader) {
  session::SessionOptions options = read_options(reader);
  files::Mounts mounts = peer.services.options.mounts;
  for (const auto& [from, to] : options.mounts.all()) mounts.add(from, to);
  mounts.reach = options.mounts.reach;
  mounts.working_folder = options.mounts.working_folder;
  options.mounts = std::move(mounts);
  return options;
}

void open_session(Peer& peer, Reader& reader) {
  peer.cancel_mark = static_cast<char>(Frame::cancel);
  peer.open_session(options_from(peer, reader));
}

bool run(Peer& peer, Frame kind, Reader& reader, Relay& relay) {
  const Peer::Busy busy(peer);
  if (kind == Frame::run) {
    const int first_line = reader.get<int>();
    return peer.session().run(reader.rest(), relay, first_line);
  }
  if (kind == Frame::package) {
    const packages::Exit exit = packages::run_package(peer.session(), read_request(reader), relay);
    relay.pass(Frame::exit, [&](Writer& out) { out.put<packages::Exit>(exit); });
    return exit == packages::Exit::success;
  }
  if (kind == Frame::build) {
    const jobs::BuildRequest request = read_build(reader);
    return jobs::build(peer.session(), options_from(peer, reader), request, relay);
  }
  if (kind != Frame::back_up) throw malformed("its kind has no place here");
  const std::string folder = read_text(reader);
  return peer.session().back_up(folder, read_text(reader), relay);
}

void converse(Peer& peer, Relay& relay) {
  std::string body;
  for (bool is_open = false;; is_open = true) {
    if (is_open) peer.await_request();
    const Frame kind = receive(peer.stream, body);
    Reader reader(body);
    if (kind == Frame::progress) return report_progress(peer, reader, relay);
    // It may come after the request that it was meant for.
    if (is_open && kind == Frame::cancel) continue;
    if (!is_open) open_session(peer, reader);
    const bool succeeded = !is_open || run(peer, kind, reader, relay);
    if (!succeeded && peer.stream.is_broken())
      throw Error(errors::cancelled, "The connection has ended.");
    relay.pass(Frame::done, [&](Writer& out) {
      out.put<bool>(succeeded);
      out.put<int>(peer.session().id());
      put_text(out, peer.session().database());
      out.put<bool>(peer.session().in_transaction());
    });
  }
}

}  // namespace

void serve(Peer& peer) {
  Relay relay(peer.stream);
  try {
    converse(peer, relay);
  } catch (const Error& error) {
    peer.close_session();
    relay.error(peer.farewell().value_or(error));
    throw;
  }
}

}  // namespace kontor::server::local
