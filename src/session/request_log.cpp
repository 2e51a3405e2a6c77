#include "session/request_log.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "session/request_store.h"
#include "types/calendar.h"

namespace kontor::session {
namespace {

constexpr const char* log_file = "/requests.sqlite";
constexpr std::chrono::milliseconds batch_interval{100};
// Commands beyond this many bytes do not wait for the interval.
constexpr std::size_t batch_bytes = 4 << 20;
// SQL Server keeps the numbers up to this one for its own sessions.
constexpr int last_system_session = 50;
// Of labels, messages and the names of files, as the views show them.
constexpr std::size_t max_text = 4000;

std::string_view cut(std::string_view text, std::size_t units) {
  return text.size() <= units ? text : utf16_prefix(text, units);
}

// Of the scans of one file, the one that read the most stands for all.
std::vector<LoggedFile> files_of(std::int64_t request, const files::LoadProgress& load,
                                 int offset_minutes) {
  std::vector<LoggedFile> logged;
  std::map<std::string, std::size_t> indexes;
  for (files::FileProgress& file : load.files()) {
    for (auto* time : {&file.start_time, &file.end_time}) {
      if (*time) **time += offset_minutes * ticks_per_minute;
    }
    const std::size_t index = indexes.emplace(file.location, logged.size()).first->second;
    if (index == RequestLog::max_files) break;
    file.location = std::string(cut(file.location, max_text));
    LoggedFile entry{std::move(file), request, static_cast<int>(index)};
    if (index == logged.size()) {
      logged.push_back(std::move(entry));
    } else if (entry.bytes_read > logged[index].bytes_read) {
      logged[index] = std::move(entry);
    }
  }
  return logged;
}

}  // namespace

// Collects entries, which a thread of its own stores at intervals.
class RequestLog::Writer {
 public:
  explicit Writer(const std::string& folder)
      : store_(folder + log_file),
        last_request_(store_.last_request()),
        last_session_(std::max(store_.last_session(), last_system_session)),
        thread_([this] { work(); }) {}

  ~Writer() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  int begin_session() {
    const std::scoped_lock lock(mutex_);
    session(++last_session_, current_time().local_ticks());
    return last_session_;
  }

  std::shared_ptr<files::LoadProgress> begin(LoggedRequest request) {
    const std::scoped_lock lock(mutex_);
    request.number = ++last_request_;
    LoggedSession& owner = session(request.session_id, request.start_time);
    if (owner.requests++ == 0) owner.login = request.login;
    owner.last_request = request.number;
    bytes_ += request.command.size();
    running_.emplace(last_request_, std::move(request));
    return loads_[last_request_] = std::make_shared<files::LoadProgress>(last_request_);
  }

  void end(std::int64_t number, std::int64_t time, std::vector<LoggedFile> files,
           std::vector<files::Reject> rejects, const Error* error) {
    const std::scoped_lock lock(mutex_);
    loads_.erase(number);
    auto node = running_.extract(number);
    if (!node) return;
    LoggedRequest& request = pending_.requests.emplace_back(std::move(node.mapped()));
    request.end_time = time;
    request.status = RequestStatus::completed;
    if (error != nullptr) {
      request.status =
          error->number == errors::cancelled ? RequestStatus::cancelled : RequestStatus::failed;
      request.error_number = error->number;
      request.error_message = cut(error->message, max_text);
    }
    std::ranges::move(files, std::back_inserter(pending_.files));
    for (files::Reject& reject : rejects) pending_.rejects.push_back({std::move(reject), number});
    // One that is stored as running would be taken for failed if the process died now.
    if (number <= last_stored_ || bytes_ > batch_bytes) flush();
  }

  template <typename List, typename... Arguments>
  auto read(List list, Arguments... arguments) {
    const std::scoped_lock lock(mutex_);
    flush();
    return (store_.*list)(arguments...);
  }

  auto running() {
    const std::scoped_lock lock(mutex_);
    return loads_;
  }

  std::vector<LoggedFile> files() {
    const std::scoped_lock lock(mutex_);
    flush();
    std::vector<LoggedFile> all = store_.files();
    for (const auto& [number, load] : loads_)
      std::ranges::move(files_of(number, *load, current_time().offset_minutes),
                        std::back_inserter(all));
    return all;
  }

  void copy_to(const std::string& folder) {
    const std::scoped_lock lock(mutex_);
    flush();
    store_.copy_to(folder + log_file);
  }

 private:
  // Every batch has a session, so this is where the thread learns of one.
  LoggedSession& session(int id, std::int64_t time) {
    if (pending_.sessions.empty()) wake_.notify_one();
    const auto found = std::ranges::find(pending_.sessions, id, &LoggedSession::id);
    if (found != pending_.sessions.end()) return *found;
    return pending_.sessions.emplace_back(LoggedSession{.id = id, .start_time = time});
  }

  void flush() {
    for (auto next = running_.upper_bound(last_stored_); next != running_.end(); ++next) {
      pending_.requests.push_back(next->second);
    }
    if (!pending_.requests.empty() || !pending_.sessions.empty()) store_.write(pending_);
    pending_ = {};
    bytes_ = 0;
    last_stored_ = last_request_;
  }

  void work() {
    std::unique_lock lock(mutex_);
    do {
      wake_.wait(lock, [&] { return stopping_ || !pending_.sessions.empty(); });
      wake_.wait_for(lock, batch_interval, [&] { return stopping_; });
      flush();
    } while (!stopping_);
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  RequestStore store_;
  std::int64_t last_request_;
  std::int64_t last_stored_ = 0;
  int last_session_;
  std::map<std::int64_t, LoggedRequest> running_;
  std::map<std::int64_t, std::shared_ptr<files::LoadProgress>> loads_;
  LogEntries pending_;
  std::size_t bytes_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

RequestLog::RequestLog(const std::string& folder) : writer_(std::make_unique<Writer>(folder)) {}

RequestLog::~RequestLog() = default;

int RequestLog::begin_session() { return writer_->begin_session(); }

std::shared_ptr<files::LoadProgress> RequestLog::begin(const Request& request) {
  LoggedRequest logged{{request.session_id, request.login, request.database_id,
                        std::string(cut(request.command, max_command)), std::nullopt,
                        request.resource_class}};
  if (request.label) logged.label = cut(*request.label, max_text);
  logged.start_time = current_time().local_ticks();
  return writer_->begin(std::move(logged));
}

void RequestLog::copy_to(const std::string& folder) { writer_->copy_to(folder); }

void RequestLog::end(const files::LoadProgress& load, const Error* error) {
  const std::int64_t request = load.request;
  const OffsetTime now = current_time();
  writer_->end(request, now.local_ticks(), files_of(request, load, now.offset_minutes),
               load.rejects(), error);
}

std::vector<LoggedRequest> RequestLog::requests() { return writer_->read(&RequestStore::requests); }

std::vector<LoggedFile> RequestLog::files() { return writer_->files(); }

std::vector<LoggedReject> RequestLog::rejects() { return writer_->read(&RequestStore::rejects, 0); }

std::vector<files::Reject> RequestLog::rejects_of(std::int64_t request) {
  if (const auto running = writer_->running(); running.contains(request))
    return running.at(request)->rejects();
  const std::vector<LoggedReject> stored = writer_->read(&RequestStore::rejects, request);
  return {stored.begin(), stored.end()};
}

std::map<std::int64_t, std::int64_t> RequestLog::reject_counts() {
  const auto running = writer_->running();
  std::map<std::int64_t, std::int64_t> counts = writer_->read(&RequestStore::reject_counts);
  for (const auto& [number, load] : running)
    counts[number] = static_cast<std::int64_t>(
        std::min<std::uint64_t>(load->totals().rows_rejected, files::LoadProgress::max_rejects));
  return counts;
}

std::vector<LoggedSession> RequestLog::sessions() { return writer_->read(&RequestStore::sessions); }

}  // namespace kontor::session
