// Tells the client how a run goes, and records it in the warehouse's history. No secret gets into
// either.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>

#include "packages/model/package.h"
#include "packages/request.h"
#include "session/output.h"
#include "session/package_history.h"

namespace kontor::packages {

class Report {
 public:
  // Shorter ones are not hidden, since the gaps in the words would give them away.
  static constexpr std::size_t shortest_secret = 3;

  Report(const Request& request, session::Output& output, std::string login);

  // Nothing is recorded before this.
  void start(const std::string& warehouse, const std::string& package, const std::string& file,
             const std::string& id);
  void finish(Result result);
  // Of the run in the history.
  std::int64_t number() const { return history_ ? history_->run() : 0; }

  // Returns the step's number.
  std::int64_t begin(const std::string& path, const std::string& kind, bool is_task);
  void end(std::int64_t step, const std::string& path, Result result);
  void rows(std::int64_t step, const std::string& path, const std::string& name,
            std::int64_t count);
  // `path` may be empty. The text must be without secrets.
  void message(std::int64_t step, const std::string& path, const std::string& event, int number,
               const std::string& text);

  void hide(std::string_view secret);
  // Those of a connection string or a URL.
  void hide_passwords_in(std::string_view text);
  std::string without_secrets(std::string text) const;

 private:
  bool shows(char letter) const;

  const Request& request_;
  session::Output& output_;
  std::string login_;
  std::optional<session::PackageHistory> history_;
  std::int64_t steps_ = 0;
  std::map<std::int64_t, std::chrono::steady_clock::time_point> running_;
  std::set<std::string, std::greater<>> secrets_;
};

}  // namespace kontor::packages
