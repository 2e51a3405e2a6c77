#include "server/local/client.h"

#include <filesystem>

#include "server/local/frames.h"

namespace kontor::server::local {
namespace {

class RemoteSession final : public session::Connection {
 public:
  RemoteSession(Socket socket, std::string folder, const session::SessionOptions& options)
      : stream_(std::move(socket)), folder_(std::move(folder)), language_(options.language) {
    Writer body;
    put_options(body, options);
    send(stream_, Frame::open, body);
    const Frame kind = receive(stream_, body.bytes);
    Reader reader(body.bytes);
    if (kind != Frame::done) throw read_error(reader);
    read_state(reader);
  }
  RemoteSession(const RemoteSession&) = delete;
  RemoteSession& operator=(const RemoteSession&) = delete;
  // The next command must not find this session still there.
  ~RemoteSession() override { stream_.end(); }

  bool run(std::string_view batch, session::Output& output, int first_line) override {
    Writer body;
    body.put<int>(first_line);
    body.add(batch);
    return ask(Frame::run, body, output);
  }

  bool back_up(const std::string& folder, const std::string& password,
               session::Output& output) override {
    Writer body;
    put_text(body, std::filesystem::absolute(folder).native());
    put_text(body, password);
    return ask(Frame::back_up, body, output);
  }

  packages::Exit run_package(const packages::Request& request, session::Output& output) {
    Writer body;
    put_request(body, request);
    exit_ = packages::Exit::failure;
    ask(Frame::package, body, output);
    return exit_;
  }

  bool build(const session::SessionOptions& options, const jobs::BuildRequest& request,
             session::Output& output) {
    Writer body;
    put_build(body, request);
    put_options(body, options);
    return ask(Frame::build, body, output);
  }

  bool in_transaction() const override { return in_transaction_; }
  std::string database() const override { return database_; }
  Language language() const override { return language_; }

  void cancel() override {
    const std::unique_lock lock(sending_, std::try_to_lock);
    if (lock && std::exchange(is_cancellable_, false)) send(stream_, Frame::cancel);
  }

  std::optional<files::LoadTotals> progress() const override {
    std::optional<Socket> socket = connect_in(folder_);
    if (!socket) return std::nullopt;
    Stream stream(*std::move(socket));
    stream.patience = std::chrono::seconds(1);
    Writer body;
    body.put<int>(id_);
    send(stream, Frame::progress, body);
    try {
      if (receive(stream, body.bytes) != Frame::progress) return std::nullopt;
      const auto totals = Reader(body.bytes).get<files::LoadTotals>();
      return totals.files > 0 ? std::optional(totals) : std::nullopt;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

 private:
  bool read_state(Reader& reader) {
    const bool succeeded = reader.get<bool>();
    id_ = reader.get<int>();
    database_ = read_text(reader);
    in_transaction_ = reader.get<bool>();
    return succeeded;
  }

  Frame next(std::string& body) {
    try {
      return receive(stream_, body);
    } catch (const Error&) {
      in_transaction_ = false;
      throw Error(errors::storage, "The server has ended the session.");
    }
  }

  bool ask(Frame request, const Writer& arguments, session::Output& output) {
    {
      const std::scoped_lock lock(sending_);
      send(stream_, request, arguments);
      is_cancellable_ = true;
    }
    std::vector<session::ResultColumn> columns;
    for (std::string body;;) {
      const Frame kind = next(body);
      Reader reader(body);
      switch (kind) {
        case Frame::columns: output.begin_result(columns = read_columns(reader)); break;
        case Frame::rows: read_rows(reader, columns, output); break;
        case Frame::end_of_result: output.end_result(); break;
        case Frame::count: output.row_count(reader.get<std::int64_t>()); break;
        case Frame::message: output.message(body); break;
        case Frame::error: output.error(read_error(reader)); break;
        case Frame::exit: exit_ = reader.get<packages::Exit>(); break;
        default: return read_state(reader);
      }
    }
  }

  Stream stream_;
  std::string folder_;
  Language language_;
  std::atomic<int> id_ = 0;
  std::string database_;
  bool in_transaction_ = false;
  packages::Exit exit_ = packages::Exit::failure;
  std::mutex sending_;
  bool is_cancellable_ = false;
};

}  // namespace

std::unique_ptr<session::Connection> connect(const std::string& folder,
                                             const session::SessionOptions& options) {
  std::optional<Socket> socket = connect_in(folder);
  return socket ? std::make_unique<RemoteSession>(*std::move(socket), folder, options) : nullptr;
}

packages::Exit run_package(session::Connection& connection, const packages::Request& request,
                           session::Output& output) {
  return dynamic_cast<RemoteSession&>(connection).run_package(request, output);
}

bool build(session::Connection& connection, const session::SessionOptions& options,
           const jobs::BuildRequest& request, session::Output& output) {
  return dynamic_cast<RemoteSession&>(connection).build(options, request, output);
}

}  // namespace kontor::server::local
