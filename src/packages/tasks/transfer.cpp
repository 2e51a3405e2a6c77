#include "packages/tasks/transfer.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <curl/curl.h>

#include "base/text.h"
#include "packages/databases/database.h"

namespace kontor::packages {
namespace {

using Lines = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

constexpr std::streamoff max_answer = std::streamoff{256} << 20;

Lines lines_of(const std::vector<std::string>& texts) {
  curl_slist* list = nullptr;
  for (const std::string& text : texts) require_one_line(text, "A line of the request");
  for (const std::string& text : texts) list = curl_slist_append(list, text.c_str());
  return {list, curl_slist_free_all};
}

std::size_t read_upload(char* buffer, std::size_t size, std::size_t count, void* stream) {
  auto& upload = *static_cast<std::istream*>(stream);
  upload.read(buffer, static_cast<std::streamsize>(size * count));
  return upload.bad() ? CURL_READFUNC_ABORT : static_cast<std::size_t>(upload.gcount());
}

std::size_t write_download(char* bytes, std::size_t size, std::size_t count, void* stream) {
  auto* download = static_cast<std::ostream*>(stream);
  if (download == nullptr) return size * count;
  return download->write(bytes, static_cast<std::streamsize>(size * count)) ? size * count : 0;
}

int is_cancelled(void* cancellation, curl_off_t /*to_get*/, curl_off_t /*got*/,
                 curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return static_cast<const Cancellation*>(cancellation)->requested() ? 1 : 0;
}

}  // namespace

void require_one_line(std::string_view text, std::string_view what) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }))
    throw Error(errors::task_failed, "{} holds a line break or another control character.", what);
}

void Transfer::rehearse(Task& task, const Connection& connection, std::string_view kind,
                        std::initializer_list<std::string_view> schemes) {
  if (connection.kind != kind) {
    throw Error(errors::bad_package, "The connection '{}' is not of the kind {}.", connection.name,
                kind);
  }
  if (task.is_rehearsal()) task.databases().rehearse_outside(connection);
  if (connection.target.empty() || std::ranges::count(schemes, TargetUrl(connection).scheme) > 0)
    return;
  throw Error(errors::task_failed, "What --connection gives for '{}' must start with {}://.",
              connection.name,
              join(std::vector<std::string>(schemes.begin(), schemes.end()), ":// or "));
}

Transfer::Transfer(Task& task, const Connection& connection, const std::string& user,
                   std::int64_t seconds)
    : Transfer(connection, user, seconds, task.runtime().cancellation) {}

Transfer::Transfer(const Connection& connection, const std::string& user, std::int64_t seconds,
                   const Cancellation& cancellation)
    : url(connection),
      name_(connection.name),
      user_(url.user.empty() ? user : url.user),
      password_(url.password.empty() ? password_of(connection, user_) : url.password),
      seconds_(seconds),
      cancellation_(cancellation),
      handle_(curl_easy_init(), curl_easy_cleanup) {
  if (!handle_) throw Error(errors::internal, "libcurl does not start.");
  if (!user_.empty() && password_.empty() && !same_name(user_, "anonymous"))
    throw missing_password(connection);
  require_one_line(user_ + password_, "The user or the password");
}

long Transfer::perform(const TransferRequest& request) {
  CURL* handle = handle_.get();
  // The connection stays open.
  curl_easy_reset(handle);
  const auto set = [&](CURLoption option, auto value) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-vararg)
    if (curl_easy_setopt(handle, option, value) != CURLE_OK)
      throw Error(errors::task_failed, "libcurl refuses its option {}.", static_cast<int>(option));
  };
  std::array<char, CURL_ERROR_SIZE> reason{};
  set(CURLOPT_ERRORBUFFER, reason.data());
  set(CURLOPT_URL, (url.server() + request.path).c_str());
  set(CURLOPT_PROTOCOLS_STR, url.scheme.c_str());
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, is_cancelled);
  set(CURLOPT_XFERINFODATA, &cancellation_);
  set(CURLOPT_WRITEFUNCTION, write_download);
  set(CURLOPT_WRITEDATA, request.download);
  if (const long seconds = std::min<long>(seconds_, 86'400); seconds > 0) {
    for (const CURLoption wait :
         {CURLOPT_CONNECTTIMEOUT, CURLOPT_SERVER_RESPONSE_TIMEOUT, CURLOPT_LOW_SPEED_TIME})
      set(wait, seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  if (const char* authorities = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities);
  if (request.requires_tls || url.query == "tls") set(CURLOPT_USE_SSL, long{CURLUSESSL_ALL});
  if (!user_.empty()) {
    set(CURLOPT_USERNAME, user_.c_str());
    set(CURLOPT_PASSWORD, password_.c_str());
    set(CURLOPT_HTTPAUTH, CURLAUTH_ANY);
  }
  if (request.upload != nullptr) {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_READFUNCTION, read_upload);
    set(CURLOPT_READDATA, request.upload);
  }
  require_one_line(request.sender, "The sender");
  const Lines recipients = lines_of(request.recipients);
  const Lines commands = lines_of(request.commands);
  const Lines headers = lines_of(request.headers);
  set(CURLOPT_MAIL_FROM, request.sender.c_str());
  set(CURLOPT_MAIL_RCPT, recipients.get());
  set(CURLOPT_QUOTE, commands.get());
  set(CURLOPT_HTTPHEADER, headers.get());
  if (commands) set(CURLOPT_NOBODY, 1L);
  set(CURLOPT_TRANSFERTEXT, request.is_ascii ? 1L : 0L);
  set(CURLOPT_DIRLISTONLY, request.lists_names ? 1L : 0L);
  if (!request.body.empty()) {
    set(CURLOPT_POSTFIELDS, request.body.c_str());
    set(CURLOPT_MAXFILESIZE_LARGE, curl_off_t{max_answer});
  }
  const CURLcode outcome = curl_easy_perform(handle);
  cancellation_.throw_if_requested();
  long code = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &code);  // NOLINT(*-vararg)
  set(CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
  if (outcome == CURLE_OK) return code;
  throw Error(
      errors::task_failed, "The connection '{}', to {}: {}.", name_, url.server(),
      without_password(reason[0] != 0 ? reason.data() : curl_easy_strerror(outcome), password_));
}

}  // namespace kontor::packages
