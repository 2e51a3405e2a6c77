#include "engine/spark/client.h"

#include <algorithm>
#include <random>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "engine/spark/channel.h"
#include "engine/spark/messages.h"
#include "engine/spark/settings.h"

namespace kontor::engine::spark {
namespace {

using Json = nlohmann::json;
using Kind = CallStatus::Kind;

constexpr std::chrono::seconds patience(120);
// For what only tidies up.
constexpr std::chrono::seconds short_patience(5);

// Whatever the cluster's default file system is.
std::string location_of(const std::string& path) { return "file://" + path; }

Json relation_of(const FileSet& files) {
  Json source{{"format", files.format}, {"options", files.options}};
  source["options"]["__globPaths__"] = "false";
  if (!files.schema.empty()) source["schema"] = files.schema;
  for (const std::string& path : files.paths) source["paths"].push_back(location_of(path));
  if (files.is_table) {
    // With an id, the session remembers the files that it has looked up.
    return {{"common", {{"plan_id", 1}}}, {"read", {{"data_source", std::move(source)}}}};
  }
  // A hidden column cannot be reached through a name, unless it is selected here.
  Json relation;
  relation["project"]["input"]["read"]["data_source"] = std::move(source);
  Json& columns = relation["project"]["expressions"];
  columns[0]["unresolved_star"] = Json::object();
  columns[1]["unresolved_attribute"]["unparsed_identifier"] = "_metadata";
  return relation;
}

Json plan_of(const Job& job) {
  Json query;
  query["sql"]["query"] = job.sql;
  if (!job.inputs.empty()) {
    Json named;
    named["root"] = std::move(query);
    for (const auto& [name, files] : job.inputs) {
      Json& reference = named["references"].emplace_back();
      reference["subquery_alias"] = {{"alias", name}, {"input", relation_of(*files)}};
    }
    query = {{"with_relations", std::move(named)}};
  }
  if (job.target == nullptr) return {{"root", std::move(query)}};
  Json plan;
  plan["command"]["write_operation"] = {{"input", std::move(query)},
                                        {"source", job.target->format},
                                        {"path", location_of(job.target->folder)},
                                        {"mode", "SAVE_MODE_ERROR_IF_EXISTS"},
                                        {"partitioning_columns", job.target->keys},
                                        {"options", job.target->options}};
  return plan;
}

}  // namespace

class Client::Session {
 public:
  Session(const Channel& channel, const Address& address, const std::function<void()>& poll)
      : channel_(channel), address_(address) {
    Json request;
    for (const auto& [name, value] : session_settings)
      request["operation"]["set"]["pairs"].push_back({{"key", name}, {"value", value}});
    server_id_ =
        ask("Config", std::move(request), patience, poll).value("server_side_session_id", "");
    if (server_id_.empty())
      throw Error(errors::storage, "The cluster at {} must run Spark 4.1 or later.",
                  address.server);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { tidy("ReleaseSession"); }

  // Returns false, with nothing done, if the server no longer knows the session.
  bool run(const Job& job) const {
    const std::string operation = unique_name();
    RemoteCall call =
        call_of("ExecutePlan", {{"operation_id", operation},
                                {"client_observed_server_side_session_id", server_id_},
                                {"plan", plan_of(job)}});
    bool has_begun = false;
    call.poll = job.poll;
    call.receive = [&](std::string_view bytes) {
      has_begun = true;
      const Answer answer = read_answer(bytes);
      if (answer.bytes_read > 0 && job.take_progress) job.take_progress(answer.bytes_read);
      if (!answer.rows.empty() && job.take_rows) job.take_rows(answer.rows);
    };
    CallStatus status;
    try {
      status = channel_.call(call);
    } catch (...) {
      tidy("Interrupt", operation);
      throw;
    }
    if (status.kind == Kind::ok) return true;
    if (status.kind != Kind::failed) throw trouble(status);
    if (!has_begun && status.message.starts_with("[INVALID_HANDLE.SESSION_")) return false;
    throw job.failures.translated(causes_of(status));
  }

 private:
  RemoteCall call_of(const std::string& method, Json request) const {
    request["session_id"] = id_;
    request["user_context"]["user_id"] = address_.user;
    request["client_type"] = "kontor";
    try {
      return {"/spark.connect.SparkConnectService/" + method,
              message_from_json("spark.connect." + method + "Request", request.dump())};
    } catch (const Json::type_error&) {
      throw unsupported("text or a file's name that is not UTF-8 on a cluster");
    }
  }

  Json ask(const std::string& method, Json request, std::chrono::seconds time_limit,
           const std::function<void()>& poll = {}) const {
    RemoteCall call = call_of(method, std::move(request));
    Json answer = Json::object();
    call.receive = [&](std::string_view bytes) {
      answer = Json::parse(message_as_json("spark.connect." + method + "Response", bytes));
    };
    call.poll = poll;
    call.time_limit = time_limit;
    if (const CallStatus status = channel_.call(call); status.kind != Kind::ok)
      throw trouble(status);
    return answer;
  }

  // Of the operation, or else of the whole session.
  void tidy(const char* method, std::string_view operation = {}) const noexcept {
    try {
      Json request = Json::object();
      if (!operation.empty())
        request = {{"interrupt_type", "INTERRUPT_TYPE_OPERATION_ID"}, {"operation_id", operation}};
      ask(method, std::move(request), short_patience);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the server ends what has lost its client.
    }
  }

  Error trouble(const CallStatus& status) const {
    if (status.kind == Kind::not_admitted)
      return {errors::storage,
              "The cluster at {} does not accept the token. Give the right one in "
              "KONTOR_CLUSTER_TOKEN.",
              address_.server};
    return {errors::storage, "The cluster at {} {}: {}", address_.server,
            status.kind == Kind::unreachable ? "cannot be reached" : "refused a request",
            utf16_prefix(status.message, 300)};
  }

  // The status has only the start of the outermost message.
  Causes causes_of(const CallStatus& status) const {
    Causes causes{status.message};
    try {
      const Json details = Json::parse(message_as_json("google.rpc.Status", status.details));
      const Json& id = details.at("details").at(0).at("metadata").at("errorId");
      for (const Json& error :
           ask("FetchErrorDetails", {{"error_id", id}}, patience).value("errors", Json::array()))
        causes.push_back(error.value("message", ""));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the status must do.
    }
    return causes;
  }

  const Channel& channel_;
  const Address& address_;
  std::string id_ = unique_name();
  std::string server_id_;
};

Client::Client(Address address) : address_(std::move(address)) {}

Client::~Client() = default;

std::shared_ptr<Client::Session> Client::session(const Session* lost,
                                                 const std::function<void()>& poll) {
  std::unique_lock lock(mutex_);
  if (!channel_) channel_ = std::make_unique<Channel>(address_);
  if (session_ && session_.get() != lost) return session_;
  // No other connection may be kept from noticing its own cancellation.
  lock.unlock();
  auto made = std::make_shared<Session>(*channel_, address_, poll);
  lock.lock();
  const std::shared_ptr<Session> before = std::exchange(session_, made);
  lock.unlock();
  return made;
}

void Client::run(const Job& job) {
  const std::shared_ptr<Session> first = session(nullptr, job.poll);
  if (first->run(job) || session(first.get(), job.poll)->run(job)) return;
  throw Error(errors::storage, "The cluster at {} keeps losing its sessions.", address_.server);
}

std::string unique_name() {
  std::random_device random;
  const auto word = [&] { return random() & 0xffffU; };
  return formatted("{:08x}-{:04x}-{:04x}-{:04x}-{:04x}{:08x}", random(), word(), word(), word(),
                   word(), random());
}

}  // namespace kontor::engine::spark
