// Requests to the mail, FTP or HTTP server that a connection's target names, through libcurl. No
// proxy is used and no redirection is followed, so no other server is ever contacted.
#pragma once

#include <initializer_list>
#include <istream>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "packages/databases/targets.h"

namespace kontor::packages {

struct TransferRequest {
  // Encoded, and empty or from its first slash.
  std::string path;
  // What is sent as a mail or a file, and where the answer goes.
  std::istream* upload = nullptr;
  std::ostream* download = nullptr;
  bool requires_tls = false;

  std::string sender;
  std::vector<std::string> recipients;

  // Of FTP. With commands, nothing is transferred.
  std::vector<std::string> commands;
  bool is_ascii = false;
  bool lists_names = false;

  // Of HTTP. With a body it is a POST.
  std::vector<std::string> headers;
  std::string body;
};

class Transfer {
 public:
  // Throws unless the connection is of that kind and, if it has a target, that is a URL of one of
  // the schemes. Notes a missing one.
  static void rehearse(Task& task, const Connection& connection, std::string_view kind,
                       std::initializer_list<std::string_view> schemes);

  // `user` is the package's, and counts if the target names none. `seconds` limits each wait.
  Transfer(Task& task, const Connection& connection, const std::string& user, std::int64_t seconds);
  Transfer(const Connection& connection, const std::string& user, std::int64_t seconds,
           const Cancellation& cancellation);

  // Returns the server's last code. Throws if the request fails, which no code of HTTP makes it do,
  // or if any of its lines holds a control character.
  long perform(const TransferRequest& request);

  const TargetUrl url;

 private:
  std::string name_;
  std::string user_;
  std::string password_;
  std::int64_t seconds_;
  const Cancellation& cancellation_;
  std::shared_ptr<void> handle_;
};

// Throws if the text, which `what` names, holds a control character.
void require_one_line(std::string_view text, std::string_view what);

}  // namespace kontor::packages
