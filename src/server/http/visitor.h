// One sign-in: who it is, and the tabs and uploads that it has. For any thread.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/client.h"
#include "catalog/catalog.h"
#include "server/http/scratch.h"
#include "server/stream.h"

namespace kontor::server::http {

class Tab;
struct Upload;

class Visitor {
 public:
  static constexpr std::size_t max_tabs = 32;
  static constexpr std::size_t max_uploads = 8;
  static constexpr std::size_t max_requests = 16;
  static constexpr std::chrono::hours max_idle{8};
  static constexpr std::chrono::hours max_age{7 * 24};

  // A request that is being answered. Its stream is interrupted if the sign-in ends.
  class Asking {
   public:
    Asking(Visitor& visitor, Stream& stream);
    Asking(const Asking&) = delete;
    Asking& operator=(const Asking&) = delete;
    ~Asking();

   private:
    Visitor& visitor_;
    std::list<Stream*>::iterator place_;
  };

  Visitor(catalog::Catalog::Shared entry, std::string database, Client from)
      : principal(std::move(entry)), home(std::move(database)), client(std::move(from)) {}

  // Whether it may go on, by the committed catalog and the clock.
  bool is_valid(const catalog::Catalog& catalog) const;
  void end();
  bool has_ended() const { return has_ended_; }
  Clock::time_point last_used() const { return used_; }
  // To be called every few moments. Returns false once it has ended and its tabs have gone.
  bool watch(Clock::duration idle_transaction_timeout);

  // These throw beyond the limits, and for an id that is not this sign-in's.
  void add(const std::shared_ptr<Tab>& tab);
  std::shared_ptr<Tab> tab(std::string_view id);
  std::string add(const std::shared_ptr<Upload>& upload);
  std::shared_ptr<Upload> upload(std::string_view id);
  void remove_upload(std::string_view id);

  // The login, or the user with a password of its own, as it was when its password was checked.
  const catalog::Catalog::Shared principal;
  // The database of the sessions that need no particular one.
  const std::string home;
  const Client client;
  // What a page shows to prove that it is the console.
  const std::string token = random_token();

 private:
  const Clock::time_point started_ = Clock::now();
  std::atomic<Clock::time_point> used_ = started_;
  std::atomic<bool> has_ended_ = false;
  std::mutex mutex_;
  std::list<Stream*> asking_;

  std::vector<std::shared_ptr<Tab>> tabs_;
  // With the oldest first.
  std::vector<std::pair<std::string, std::shared_ptr<Upload>>> uploads_;
};

}  // namespace kontor::server::http
