// A login's saved charts, which are notes of the warehouse.
#include "server/http/call.h"
#include "server/http/dialects.h"
#include "session/notes.h"
#include "session/runtime.h"

namespace kontor::server::http {
namespace {

using session::Runtime;

constexpr std::size_t max_charts = 200;
constexpr std::uint64_t max_chart_bytes = 256 << 10;
constexpr std::size_t max_rows = 5'000;

const Names chart_fields{"id",      "title",    "kind", "dashboard", "position",
                         "dialect", "database", "sql",  "x",         "y"};

// An id may be given out again once its login is dropped, but not with the same time.
std::string prefix_of(const Call& call) {
  const catalog::Entry& principal = *call.visitor->principal;
  return session::note_key({"chart", formatted("{} {}", principal.id, principal.created)});
}

std::string key_of(const Call& call, std::string_view id) {
  return prefix_of(call) + session::note_key({id});
}

std::string stored_chart(const Call& call, Runtime& runtime) {
  std::optional<std::string> text = session::read_note(runtime, key_of(call, call.arguments[0]));
  if (!text) throw no_such("chart");
  return *std::move(text);
}

Json given_chart(Call& call, std::string_view id) {
  const Fields body = call.body(chart_fields, max_chart_bytes);
  const Language language = dialect_named(body.text("dialect"));
  require_one_query(body.text("sql"), language);
  choice_in(body.text("kind"), "kind", {"bar", "line", "pie"});
  return Json::object({{"id", id},
                       {"title", body.text("title")},
                       {"kind", body.text("kind")},
                       {"dashboard", body.text("dashboard", "")},
                       {"position", body.number("position", 0, INT32_MIN, INT32_MAX)},
                       {"dialect", dialect_name(language)},
                       {"database", body.text("database")},
                       {"sql", body.text("sql")},
                       {"x", body.text("x", "")},
                       {"y", body.texts("y")}});
}

// One change to a login's charts at a time.
void change(Call& call, const std::function<void(Runtime&)>& work) {
  call.look([&](Runtime& runtime) {
    runtime.transaction.statement([&] {
      session::lock_note(runtime, prefix_of(call));
      work(runtime);
    });
  });
}

Response list(Call& call) {
  return call.answer([&](Runtime& runtime) {
    return Json::object({{"charts", Json::array(session::read_notes(runtime, prefix_of(call)),
                                                [](const engine::Note& note) {
                                                  return Json::written(note.text);
                                                })}});
  });
}

Response add(Call& call) {
  // The time comes first, so that they are listed in the order of their making.
  const std::string id =
      formatted("{:016X}{}", current_time().utc_ticks, random_token().substr(0, 8));
  const Json chart = given_chart(call, id);
  change(call, [&](Runtime& runtime) {
    if (session::read_notes(runtime, prefix_of(call)).size() >= max_charts)
      throw refusal(Status::too_many, formatted("A login may have {} charts.", max_charts));
    session::put_note(runtime, key_of(call, id), chart.text());
  });
  return chart;
}

Response replace(Call& call) {
  const Json chart = given_chart(call, call.arguments[0]);
  change(call, [&](Runtime& runtime) {
    stored_chart(call, runtime);
    session::put_note(runtime, key_of(call, call.arguments[0]), chart.text());
  });
  return chart;
}

Response erase(Call& call) {
  change(call, [&](Runtime& runtime) {
    stored_chart(call, runtime);
    session::erase_notes(runtime, key_of(call, call.arguments[0]));
  });
  return {};
}

Response data(Call& call) {
  call.body({});
  std::string text;
  call.look([&](Runtime& runtime) { text = stored_chart(call, runtime); });
  const Fields chart(text, chart_fields);
  call.enter(chart.text("database"), dialect_named(chart.text("dialect")));
  return call.rows(chart.text("sql"), max_rows);
}

constexpr Route routes[] = {{"GET", "charts", list},
                            {"POST", "charts", add},
                            {"PUT", "charts/*", replace},
                            {"DELETE", "charts/*", erase},
                            {"POST", "charts/*/data", data}};

}  // namespace

Routes chart_routes() { return routes; }

}  // namespace kontor::server::http
