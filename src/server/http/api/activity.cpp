// The request log, as far as its system views show it to the visitor.
#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "server/http/api/tables.h"
#include "session/request_log.h"
#include "session/sharing/commons.h"
#include "session/system/request_views.h"

namespace kontor::server::http {
namespace {

using session::LoggedFile;
using session::LoggedRequest;
using session::RequestStatus;
using session::Runtime;

constexpr std::size_t listed_command = 500;

class Activity {
 public:
  explicit Activity(Runtime& runtime) : runtime_(runtime) {
    const session::system::Viewer viewer{runtime, runtime.catalog, runtime.context.actor,
                                         runtime.catalog.at(runtime.context.database)};
    for (session::system::Item& item : session::system::requests(viewer))
      requests.push_back(std::any_cast<LoggedRequest>(std::move(item.detail)));
    for (LoggedFile& file : runtime.warehouse.requests().files())
      files[file.request].push_back(std::move(file));
    rejects_ = runtime.warehouse.requests().reject_counts();
    for (session::Presence& presence : runtime.warehouse.commons().roster.all())
      sessions_.emplace(presence.id, std::move(presence));
    for (const catalog::Entry* each : runtime.catalog.children<catalog::Database>(catalog::server))
      databases_[each->number] = each;
  }

  const LoggedRequest& find(const Call& call) const {
    const auto found =
        std::ranges::find(requests, call.number(0, "request"), &LoggedRequest::number);
    if (found == requests.end()) throw no_such("request");
    return *found;
  }

  // Under the right to watch others, it may not be.
  bool is_own(const LoggedRequest& request) const {
    const catalog::Entry* login = runtime_.catalog.find(runtime_.context.actor.login);
    return login != nullptr && same_name(login->name, request.login) &&
           login->created <= round_to_datetime(request.start_time);
  }

  std::string_view status_of(const LoggedRequest& request) const {
    constexpr std::array names{"running", "succeeded", "failed", "cancelled"};
    const auto open = sessions_.find(request.session_id);
    const bool waits = request.status == RequestStatus::running && open != sessions_.end() &&
                       open->second.awaited != session::Awaited::nothing;
    return waits ? "queued" : names.at(static_cast<std::size_t>(request.status));
  }

  Json describe(const LoggedRequest& request, std::size_t most_command) const {
    const auto open = sessions_.find(request.session_id);
    const auto database = databases_.find(request.database_id);
    // Its number may have been given out again.
    const bool has_database = database != databases_.end() &&
                              database->second->created <= round_to_datetime(request.start_time);
    const std::int64_t end = request.status == RequestStatus::running
                                 ? current_time().local_ticks()
                                 : request.end_time.value_or(request.start_time);
    const Json error =
        Json::object({{"number", request.error_number}, {"message", request.error_message}});
    return Json::object(
        {{"id", request.number},
         {"session", request.session_id},
         {"login", request.login},
         {"database", has_database ? database->second->name : ""},
         {"application", open != sessions_.end() ? open->second.client.application : ""},
         {"status", status_of(request)},
         {"start", machine_time(request.start_time)},
         {"end", machine_time(request.end_time)},
         {"elapsedMs",
          std::max<std::int64_t>(end - request.start_time, 0) * 1000 / ticks_per_second},
         {"resourceClass", request.resource_class},
         {"label", request.label.value_or("")},
         {"command", utf16_prefix(request.command, most_command)},
         {"error", request.error_number != 0 ? error : Json()},
         {"load", load_of(request.number)}});
  }

  std::vector<LoggedRequest> requests;
  // By request.
  std::map<std::int64_t, std::vector<LoggedFile>> files;

 private:
  Json load_of(std::int64_t request) const {
    const auto read = files.find(request);
    if (read == files.end()) return {};
    files::LoadTotals totals;
    for (const LoggedFile& file : read->second) {
      totals.length += file.length;
      totals.bytes_read += file.bytes_read;
    }
    return Json::object({{"files", read->second.size()},
                         {"bytes", totals.length},
                         {"bytesRead", totals.bytes_read},
                         {"rowsRejected", rejects_.contains(request) ? rejects_.at(request) : 0}});
  }

  const Runtime& runtime_;
  std::map<std::int64_t, std::int64_t> rejects_;
  std::map<int, session::Presence> sessions_;
  std::map<int, const catalog::Entry*> databases_;
};

Response list(Call& call) {
  const std::string_view status = call.request.parameter("status");
  if (!status.empty())
    choice_in(status, "status", {"running", "queued", "succeeded", "failed", "cancelled"});
  const std::string wanted = name_key(trim(call.request.parameter("q")));
  const bool only_loads = call.flag("loads");
  const auto has_text = [&](std::string_view text) {
    return wanted.empty() || name_key(text).find(wanted) != std::string::npos;
  };
  return call.answer([&](Runtime& runtime) {
    const Activity activity(runtime);
    std::vector<const LoggedRequest*> all;
    for (const LoggedRequest& each : activity.requests) {
      if ((status.empty() || activity.status_of(each) == status) &&
          (!only_loads || activity.files.contains(each.number)) &&
          (has_text(each.login) || has_text(each.label.value_or("")) || has_text(each.command)))
        all.push_back(&each);
    }
    std::ranges::sort(all, {}, [](const LoggedRequest* each) {
      return std::pair(each->status != RequestStatus::running, -each->number);
    });
    return Json::object(
        {{"total", all.size()},
         {"requests", Json::array(call.page().of(all), [&](const LoggedRequest* each) {
            return activity.describe(*each, listed_command);
          })}});
  });
}

Response details(Call& call) {
  return call.answer([&](Runtime& runtime) {
    constexpr std::array states{"pending", "processing", "done", "failed", "aborted"};
    Activity activity(runtime);
    const LoggedRequest& request = activity.find(call);
    Json described = activity.describe(request, session::RequestLog::max_command);
    const auto files = Page{0, Page::max_size}.of(activity.files[request.number]);
    return std::move(described).with(
        {{"files", Json::array(files, [&](const LoggedFile& file) {
            return Json::object({{"name", file.location},
                                 {"bytes", file.length},
                                 {"bytesRead", file.bytes_read},
                                 {"status", states.at(static_cast<std::size_t>(file.status))}});
          })}});
  });
}

Response rejects(Call& call) {
  return call.answer([&](Runtime& runtime) {
    const Activity activity(runtime);
    const LoggedRequest& request = activity.find(call);
    if (!activity.is_own(request) &&
        !catalog::is_administrator(runtime.catalog, runtime.context.actor))
      throw refusal(
          Status::forbidden,
          "Rejected rows are data. Only the load's own login and administrators see them.");
    const std::vector<files::Reject> all = runtime.warehouse.requests().rejects_of(request.number);
    return Json::object(
        {{"total", all.size()},
         {"rejects", Json::array(call.page().of(all), [](const files::Reject& each) {
            return Json::object({{"file", each.location},
                                 {"line", each.line},
                                 {"column", each.column},
                                 {"value", each.value},
                                 {"reason", each.reason}});
          })}});
  });
}

Response cancel(Call& call) {
  call.body({});
  bool is_own = false;
  std::int64_t outermost = 0;
  call.look([&](Runtime& runtime) {
    const Activity activity(runtime);
    const LoggedRequest& request = activity.find(call);
    const auto open = runtime.warehouse.commons().roster.find(request.session_id);
    if (request.status != RequestStatus::running || !open || open->request == 0)
      throw refusal(Status::conflict, "The request has ended.");
    is_own = activity.is_own(request);
    // A trigger's statement can only be cancelled with the one that has fired it.
    outermost = std::min(request.number, open->request);
  });
  is_own ? call.warehouse().commons().roster.kill_request(outermost)
         : call.execute(formatted("KILL 'QID{}'", outermost));
  return {};
}

constexpr Route routes[] = {{"GET", "requests", list},
                            {"GET", "requests/*", details},
                            {"GET", "requests/*/rejects", rejects},
                            {"POST", "requests/*/cancel", cancel}};

}  // namespace

Routes activity_routes() { return routes; }

}  // namespace kontor::server::http
