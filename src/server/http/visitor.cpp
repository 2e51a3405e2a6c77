#include "server/http/visitor.h"

#include <algorithm>

#include "catalog/rights.h"
#include "server/http/message.h"
#include "server/http/tab.h"

namespace kontor::server::http {
namespace {

Error ended() { return refusal(Status::unauthorized, "The sign-in has ended."); }

Error too_many(std::size_t most, std::string_view what) {
  return refusal(Status::too_many, formatted("A sign-in may have {} {}.", most, what));
}

}  // namespace

Visitor::Asking::Asking(Visitor& visitor, Stream& stream) : visitor_(visitor) {
  const std::scoped_lock lock(visitor_.mutex_);
  if (visitor_.has_ended_) throw ended();
  if (visitor_.asking_.size() >= max_requests) throw too_many(max_requests, "requests at a time");
  place_ = visitor_.asking_.insert(visitor_.asking_.end(), &stream);
  visitor_.used_ = Clock::now();
}

Visitor::Asking::~Asking() {
  const std::scoped_lock lock(visitor_.mutex_);
  visitor_.asking_.erase(place_);
}

// Any change makes a new entry, so one that is undone again before the next look still shows.
bool Visitor::is_valid(const catalog::Catalog& catalog) const {
  const bool is_login = principal->parent == catalog::server;
  if (is_login && principal->as<catalog::Login>().disabled) return false;
  // Sessions are opened by name, which must not have come to mean someone else.
  const catalog::Entry* database =
      catalog.find(catalog::server, catalog::NameSpace::database, home);
  if (!is_login &&
      (database == nullptr || database->id != principal->parent ||
       catalog.find(catalog::server, catalog::NameSpace::principal, principal->name) != nullptr))
    return false;
  const Clock::time_point now = Clock::now();
  return !has_ended_ && now < started_ + max_age && now < last_used() + max_idle &&
         catalog.share(principal->id) == principal &&
         catalog::is_allowed(
             catalog, is_login ? catalog::Actor{principal->id} : catalog::Actor{0, principal->id},
             is_login ? "CONNECT SQL" : "CONNECT", principal->parent);
}

void Visitor::end() {
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  for (Stream* stream : asking_) stream->interrupt();
  for (const std::shared_ptr<Tab>& tab : tabs_) tab->close();
  uploads_.clear();
}

bool Visitor::watch(Clock::duration idle_transaction_timeout) {
  // Their sessions roll back once the lock is given up.
  std::vector<std::shared_ptr<Tab>> going;
  const std::scoped_lock lock(mutex_);
  std::erase_if(tabs_, [&](const std::shared_ptr<Tab>& tab) {
    if (tab->watch(idle_transaction_timeout)) return false;
    going.push_back(tab);
    return true;
  });
  return !has_ended_ || !tabs_.empty();
}

void Visitor::add(const std::shared_ptr<Tab>& tab) {
  const std::scoped_lock lock(mutex_);
  if (has_ended_) throw ended();
  const auto open =
      std::ranges::count_if(tabs_, [](const auto& each) { return !each->is_closed(); });
  if (std::cmp_greater_equal(open, max_tabs)) throw too_many(max_tabs, "tabs");
  tabs_.push_back(tab);
}

std::shared_ptr<Tab> Visitor::tab(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Tab>& each : tabs_) {
    if (each->id == id && !each->is_closed()) return each;
  }
  throw no_such("tab");
}

// A page that is closed cannot delete its upload, so the oldest makes room.
std::string Visitor::add(const std::shared_ptr<Upload>& upload) {
  const std::scoped_lock lock(mutex_);
  if (has_ended_) throw ended();
  if (uploads_.size() == max_uploads) uploads_.erase(uploads_.begin());
  return uploads_.emplace_back(random_token(), upload).first;
}

std::shared_ptr<Upload> Visitor::upload(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, upload] : uploads_) {
    if (key == id) return upload;
  }
  throw no_such("upload");
}

void Visitor::remove_upload(std::string_view id) {
  const std::shared_ptr<Upload> going = upload(id);
  const std::scoped_lock lock(mutex_);
  std::erase_if(uploads_, [&](const auto& each) { return each.second == going; });
}

}  // namespace kontor::server::http
