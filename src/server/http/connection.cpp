#include "server/http/connection.h"

#include <array>

#include "files/location.h"
#include "server/http/call.h"
#include "server/http/console_files.h"
#include "server/http/guards.h"

namespace kontor::server::http {
namespace {

using namespace std::chrono_literals;

constexpr char start_of_tls = 0x16;
constexpr std::chrono::seconds max_idle = 60s;
// For a request's head, and for all of one that has not signed in.
constexpr std::chrono::seconds max_arrival = 30s;

constexpr std::array families{activity_routes, administration_routes, chart_routes,
                              data_map_routes, form_routes,           import_routes,
                              job_routes,      lineage_routes,        package_routes,
                              project_routes,  project_file_routes,   sign_in_routes,
                              sql_routes,      table_routes};

// What stands for the stars, if the path is the route's.
std::optional<std::vector<std::string>> match(const Route& route,
                                              std::span<const std::string> path) {
  const std::vector<std::string_view> parts = files::segments_of(route.path, "/");
  if (parts.size() != path.size()) return std::nullopt;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] == "*") {
      arguments.push_back(path[i]);
    } else if (parts[i] != path[i]) {
      return std::nullopt;
    }
  }
  return arguments;
}

Response dispatch(Call& call) {
  bool is_known = false;
  for (const auto family : families) {
    for (const Route& route : family()) {
      auto arguments = match(route, std::span(call.request.path).subspan(1));
      is_known = is_known || arguments;
      if (!arguments || route.method != call.request.method) continue;
      call.arguments = *std::move(arguments);
      return route.answer(call);
    }
  }
  throw is_known ? refusal(Status::wrong_method, "The endpoint does not take this method.")
                 : no_such("endpoint");
}

class Exchange {
 public:
  explicit Exchange(Link& link) : link_(link), peer_(link.peer) {}

  // Returns whether the connection can take another.
  bool run() {
    const Response response = respond();
    if (!link_.seated) link_.close_session();
    return link_.wire.write(response);
  }

 private:
  Response respond() {
    try {
      const Request request = link_.wire.read_head();
      peer_.services.gatekeeper.admit(peer_.client);
      require_own_host(request, peer_.services.options);
      const bool is_api = !request.path.empty() && request.path[0] == "api";
      return is_api ? call_api(request) : console_file(request);
    } catch (const Error& error) {
      if (error.number == errors::cancelled && peer_.has_timed_out())
        return Response(Error(errors::cancelled, "The request took more than {} minutes.",
                              Call::max_time.count()));
      return Response(error);
    } catch (const std::exception& fault) {
      peer_.services.options.log(formatted("{}: {}", peer_.client.address, fault.what()));
      return Response(
          Error(errors::internal, "The request has failed. The server's log says why."));
    }
  }

  Response call_api(const Request& request) {
    require_own_page(request);
    Call call{link_, request};
    if (request.method == "POST" && request.path.size() == 2 && request.path[1] == "session")
      return sign_in(call);
    call.visitor = visitor_ = visitor_of(request);
    if (request.method != "GET" &&
        !is_same_secret(request.header("x-kontor-token"), visitor_->token))
      throw refusal(Status::forbidden, "The header X-Kontor-Token lacks the sign-in's token.");
    asking_.emplace(*visitor_, peer_.stream);
    peer_.stream.deadline.reset();
    const Peer::Busy busy(peer_, Call::max_time);
    return dispatch(call);
  }

  std::shared_ptr<Visitor> visitor_of(const Request& request) const {
    const Client& client = peer_.client;
    std::shared_ptr<Visitor> visitor =
        link_.site.find(request.cookie(link_.site.cookie_name(client.is_encrypted)));
    // A browser may reach localhost over IPv4 and IPv6 in turn.
    if (visitor && visitor->client.is_encrypted == client.is_encrypted &&
        (visitor->client.address == client.address ||
         (is_this_machine(visitor->client.address) && is_this_machine(client.address))))
      return visitor;
    throw refusal(Status::unauthorized, "Sign in first.");
  }

  Link& link_;
  Peer& peer_;
  std::shared_ptr<Visitor> visitor_;
  // It lasts until the response is sent, which for an export takes long.
  std::optional<Visitor::Asking> asking_;
};

// Meanwhile it lets go of the session of a sign-in that ends, which would keep its login in use.
bool await_request(Link& link) {
  link.peer.stream.deadline.reset();
  for (const Clock::time_point end = Clock::now() + max_idle; Clock::now() < end;) {
    if (link.wire.has_more() || link.peer.stream.await(200ms)) return true;
    if (link.seated && link.seated->has_ended()) link.close_session();
  }
  return false;
}

void allow_arrival(Peer& peer) {
  peer.stream.deadline = Clock::now() + std::min(max_arrival, peer.services.options.stall_timeout);
}

}  // namespace

void serve(Peer& peer, Site& site) {
  if (peer.stream.peek(1)[0] == start_of_tls) peer.stream.start_tls(peer.services.certificate);
  peer.client.application = "Kontor console";
  peer.client.protocol = "HTTP";
  peer.client.is_encrypted = peer.stream.is_encrypted();
  Link link{peer, site};
  do {
    allow_arrival(peer);
    if (!Exchange(link).run()) return;
  } while (await_request(link));
}

}  // namespace kontor::server::http
