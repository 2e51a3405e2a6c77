#include "server/http/call.h"

#include <charconv>

#include "base/text.h"
#include "server/http/cells.h"
#include "session/runtime.h"
#include "types/calendar.h"
#include "types/zone.h"

namespace kontor::server::http {

void Link::close_session() {
  seated = nullptr;
  peer.close_session();
}

Fields Call::body(Names known, std::uint64_t most_bytes) {
  std::string text;
  link.wire.read_body(most_bytes, [&](std::string_view bytes) { text += bytes; });
  require_text(text, "The body");
  return {text.empty() ? std::string_view("{}") : text, known};
}

std::int64_t Call::number(std::size_t index, std::string_view what) const {
  const std::string_view text = arguments.at(index);
  std::int64_t value = -1;
  if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() || value < 0)
    throw no_such(what);
  return value;
}

std::int64_t Call::parameter(std::string_view name, std::int64_t otherwise, std::int64_t least,
                             std::int64_t most) const {
  const std::string_view text = request.parameter(name);
  return text.empty() ? otherwise : number_in(text, name, least, most);
}

bool Call::flag(std::string_view name) const {
  const std::string_view text = request.parameter(name);
  return !text.empty() && choice_in(text, name, {"true", "false"}) == 0;
}

Page Call::page(std::int64_t usual_size) const {
  return {static_cast<std::size_t>(parameter("offset", 0, 0, INT64_MAX)),
          static_cast<std::size_t>(parameter("limit", usual_size, 1, Page::max_size))};
}

// A user with a password of its own is found only in its database. Elsewhere its name could be
// another user's.
session::SessionOptions Call::options(std::string database, Language language) const {
  if (visitor->principal->parent != catalog::server) {
    if (!database.empty() && !same_name(database, visitor->home))
      throw Error(916, "The database \"{}\" cannot be accessed under the current security context.",
                  excerpt(database));
    database = visitor->home;
  }
  return link.peer.remote(
      {.database = std::move(database), .login = login(), .language = language});
}

void Call::enter(std::string database, Language language) {
  link.close_session();
  link.peer.open_session(options(std::move(database), language));
  has_entered = true;
}

session::Session& Call::session() {
  if (!has_entered && link.seated != visitor) {
    link.close_session();
    link.peer.open_session(options(visitor->home, Language::tsql));
    link.seated = visitor;
  }
  return link.peer.session();
}

void Call::look(const std::function<void(session::Runtime&)>& use) {
  FirstRows output;
  session().work(output, [&](session::Runtime& runtime) {
    runtime.refresh();
    runtime.context.now = current_time();
    use(runtime);
  });
}

Json Call::answer(const std::function<Json(session::Runtime&)>& make) {
  Json made;
  look([&](session::Runtime& runtime) { made = make(runtime); });
  return made;
}

void Call::execute(std::string_view sql) {
  try {
    rows(sql, 0);
  } catch (Error& error) {
    // The place is in no text that the user has written.
    error.position = {};
    throw;
  }
}

Json Call::rows(std::string_view query, std::size_t most) {
  FirstRows output(most);
  session().run(query, output, 1);
  return output.result();
}

Json utc_time(std::optional<std::int64_t> ticks) {
  if (!ticks) return {};
  const CivilDate date = civil_date(day_of_ticks(*ticks));
  const CivilTime time = civil_time(*ticks);
  return formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", date.year, date.month, date.day,
                   time.hour, time.minute, time.second, time.fraction / 10'000);
}

Json machine_time(std::optional<std::int64_t> ticks) {
  thread_local const Zone zone = Zone::of_machine();
  return ticks ? utc_time(zone.to_utc(*ticks)) : Json();
}

}  // namespace kontor::server::http
