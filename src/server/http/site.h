// What the console's connections have in common: those who have signed in, and a thread that ends
// what they have left behind.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/cancellation.h"
#include "base/thread.h"
#include "server/http/scratch.h"
#include "server/options.h"

namespace kontor::server::http {

class Visitor;

class Site {
 public:
  static constexpr std::size_t max_sign_ins = 32;

  Site(session::Warehouse& warehouse, const ServerOptions& options, int port);
  // Cancels what the tabs run, and waits for that.
  ~Site();

  // Browsers share cookies between ports, so each server has a name of its own.
  std::string cookie_name(bool is_encrypted) const;
  // Returns the cookie's value.
  std::string add(const std::shared_ptr<Visitor>& visitor);
  // Null unless it is still valid.
  std::shared_ptr<Visitor> find(std::string_view cookie);

  ScratchSpace space;
  // Held from the check of a file's version until it is replaced.
  std::mutex editing;

 private:
  bool is_valid(const Visitor& visitor) const;
  void watch();

  session::Warehouse& warehouse_;
  const ServerOptions& options_;
  const int port_;
  Cancellation stopping_;
  std::mutex mutex_;
  // By the digest of their cookies, so that the time of a search tells nothing.
  std::map<std::string, std::shared_ptr<Visitor>> visitors_;
  DeepThread watcher_;
};

}  // namespace kontor::server::http
