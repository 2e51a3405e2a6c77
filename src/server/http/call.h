// One request to the API, with what its endpoint works with. A family of endpoints is one file
// under api/, with a table of routes.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/http/message.h"
#include "server/http/site.h"
#include "server/http/visitor.h"
#include "server/http/wire.h"
#include "server/peer.h"

namespace kontor::server::http {

// A connection. Its session in a visitor's home database is kept from one request to the next,
// since a new one copies the catalog.
struct Link {
  void close_session();

  Peer& peer;
  Site& site;
  Wire wire{peer.stream};
  // Whose home session the peer has, if it has one.
  std::shared_ptr<Visitor> seated;
};

struct Page {
  static constexpr std::int64_t max_size = 1'000;

  template <typename T>
  std::span<const T> of(const std::vector<T>& all) const {
    const auto rest = std::span(all).subspan(std::min(offset, all.size()));
    return rest.first(std::min(limit, rest.size()));
  }

  std::size_t offset;
  std::size_t limit;
};

class Call {
 public:
  static constexpr std::uint64_t max_body_bytes = 8 << 20;
  static constexpr std::chrono::minutes max_time{5};

  // The body, which may be left out if none of these is needed.
  Fields body(Names known, std::uint64_t most_bytes = max_body_bytes);
  // What stands for a star of the route. Unless it is a number above or at 0, there is no such
  // `what`.
  std::int64_t number(std::size_t index, std::string_view what) const;
  std::int64_t parameter(std::string_view name, std::int64_t otherwise, std::int64_t least,
                         std::int64_t most) const;
  bool flag(std::string_view name) const;
  Page page(std::int64_t usual_size = 100) const;

  const std::string& login() const { return visitor->principal->name; }
  session::Warehouse& warehouse() const { return link.peer.services.warehouse; }
  // For a session of the visitor. An empty database is its default one.
  session::SessionOptions options(std::string database, Language language) const;

  // The rest works in the home session, until this replaces it with a new one.
  void enter(std::string database, Language language = Language::tsql);
  session::Session& session();
  // With a catalog that is up to date. It leaves nothing in the request log.
  void look(const std::function<void(session::Runtime&)>& use);
  Json answer(const std::function<Json(session::Runtime&)>& make);
  // Both throw the first error.
  void execute(std::string_view sql);
  Json rows(std::string_view query, std::size_t most);

  Link& link;
  const Request& request;
  // Null while it signs in.
  std::shared_ptr<Visitor> visitor;
  std::vector<std::string> arguments;
  bool has_entered = false;
};

struct Route {
  std::string_view method;
  // Below /api/, with a star for each argument.
  std::string_view path;
  Response (*answer)(Call& call);
};

using Routes = std::span<const Route>;

Routes activity_routes();
Routes administration_routes();
Routes chart_routes();
Routes data_map_routes();
Routes form_routes();
Routes import_routes();
Routes job_routes();
Routes lineage_routes();
Routes package_routes();
Routes project_file_routes();
Routes project_routes();
Routes sign_in_routes();
Routes sql_routes();
Routes table_routes();

// The one endpoint that takes no sign-in.
Response sign_in(Call& call);

// The API's Time, from ticks in UTC or on the machine's clock.
Json utc_time(std::optional<std::int64_t> ticks);
Json machine_time(std::optional<std::int64_t> ticks);

}  // namespace kontor::server::http
