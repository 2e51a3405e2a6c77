// Tabs, their results, and the names that an editor completes.
#include <set>

#include "bind/functions/function.h"
#include "bind/standard/functions/families.h"
#include "files/location.h"
#include "server/http/api/tables.h"
#include "server/http/dialects.h"
#include "server/http/exports.h"
#include "server/http/tab.h"

namespace kontor::server::http {
namespace {

using catalog::Entry;

constexpr std::chrono::milliseconds patience{500};

std::shared_ptr<Tab> tab_of(const Call& call) { return call.visitor->tab(call.arguments[0]); }

Response open_tab(Call& call) {
  const Fields body = call.body({"dialect", "database"});
  const auto tab = std::make_shared<Tab>(
      call.warehouse(),
      call.options(body.text("database", ""), dialect_named(body.text("dialect", ""))),
      call.link.site.space);
  call.visitor->add(tab);
  return tab->report(0);
}

Response run(Call& call) {
  const Fields body = call.body({"sql", "explain"});
  const std::shared_ptr<Tab> tab = tab_of(call);
  tab->start(body.text("sql"), body.flag("explain") ? RunMode::plan : RunMode::script);
  return tab->report(0);
}

Response follow(Call& call) {
  return tab_of(call)->report(call.parameter("after", 0, 0, INT64_MAX), patience);
}

Response cancel(Call& call) {
  call.body({});
  tab_of(call)->cancel();
  return {};
}

Response close_tab(Call& call) {
  tab_of(call)->close();
  return {};
}

Response rows(Call& call) {
  const std::shared_ptr<const Spool> spool = tab_of(call)->results();
  const std::size_t index = call.number(1, "result");
  Page page = call.page(200);
  Json all = std::vector<Json>();
  spool->read(index, static_cast<std::int64_t>(page.offset), [&](std::span<const Cell> cells) {
    all.add(Json::array(cells, shortened));
    return --page.limit > 0 && all.text().size() < max_page_bytes;
  });
  return Json::object({{"rows", all}, {"rowCount", spool->result(index).rows}});
}

Response download(Call& call) {
  const std::shared_ptr<const Spool> spool = tab_of(call)->results();
  const std::size_t index = call.number(1, "result");
  if (!spool->result(index).is_complete)
    throw refusal(Status::conflict, "The result is not complete yet.");
  // A file cannot say that rows are missing.
  if (spool->result(index).is_truncated)
    throw refusal(Status::conflict, "The result lacks some of its rows, and is not exported.");
  return choice_in(call.request.parameter("format"), "format", {"csv", "xlsx"}) == 0
             ? as_csv(spool, index)
             : as_workbook(*spool, index, call.link.site.space);
}

std::set<std::string_view> functions_of(Language language) {
  std::set<std::string_view> all;
  const auto add = [&](std::string_view names) {
    for (const std::string_view name : files::segments_of(names, " ")) all.insert(name);
  };
  if (language == Language::tsql) {
    for (const bind::Family& family : bind::function_families()) {
      for (const bind::Function& function : family.functions) add(function.names);
    }
    return all;
  }
  using bind::standard::In;
  for (const bind::standard::Listed& function : bind::standard::listed_functions()) {
    if (function.in == In::both ||
        (function.in == In::postgres) == (language == Language::postgres))
      add(function.names);
  }
  return all;
}

Response completion(Call& call) {
  const Language language = dialect_named(call.request.parameter("dialect"));
  return call.answer([&](session::Runtime& runtime) {
    const Entry& database = database_named(runtime, call.request.parameter("database"));
    Json tables = std::vector<Json>();
    Json routines = std::vector<Json>();
    for (const Entry* entry : runtime.catalog.schema_contents(database.id)) {
      const bool is_table = !kind_of(*entry).empty();
      const bool is_routine =
          entry->get<catalog::Module>() != nullptr && !entry->is(catalog::ModuleKind::trigger);
      if ((!is_table && !is_routine) || !sees(runtime, *entry)) continue;
      Json named =
          Json::object({{"schema", runtime.catalog.at(entry->parent).name}, {"name", entry->name}});
      if (is_table) {
        const Json columns = Json::array(catalog::columns_of(*entry),
                                         [](const catalog::Column& column) { return column.name; });
        tables.add(std::move(named).with({{"columns", columns}}));
      } else {
        routines.add(named);
      }
    }
    return Json::object({{"tables", tables},
                         {"routines", routines},
                         {"functions", Json::array(functions_of(language), std::identity())}});
  });
}

constexpr Route routes[] = {{"POST", "tabs", open_tab},
                            {"GET", "tabs/*", follow},
                            {"DELETE", "tabs/*", close_tab},
                            {"POST", "tabs/*/run", run},
                            {"POST", "tabs/*/cancel", cancel},
                            {"GET", "tabs/*/results/*", rows},
                            {"GET", "tabs/*/results/*/export", download},
                            {"GET", "completion", completion}};

}  // namespace

Routes sql_routes() { return routes; }

}  // namespace kontor::server::http
