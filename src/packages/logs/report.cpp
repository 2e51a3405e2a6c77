#include "packages/logs/report.h"

#include <array>

#include "base/text.h"

namespace kontor::packages {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string_view status_of(Result result) {
  constexpr auto words =
      std::to_array<std::string_view>({"succeeded", "failed", "completed", "cancelled"});
  return words.at(static_cast<std::size_t>(result));
}

}  // namespace

Report::Report(const Request& request, session::Output& output, std::string login)
    : request_(request), output_(output), login_(std::move(login)) {
  for (const auto& target : request.targets) hide_passwords_in(target.second);
}

void Report::start(const std::string& warehouse, const std::string& package,
                   const std::string& file, const std::string& id) {
  history_.emplace(warehouse);
  history_->begin_run(package, file, login_, id);
}

void Report::finish(Result result) {
  if (history_) history_->end_run(status_of(result));
}

bool Report::shows(char letter) const {
  return request_.reporting.find_first_of({letter, 'V'}) != npos;
}

std::int64_t Report::begin(const std::string& path, const std::string& kind, bool is_task) {
  running_[++steps_] = std::chrono::steady_clock::now();
  if (history_) history_->begin_step(steps_, path, kind);
  if (is_task && shows('P')) output_.message(path + ": started");
  return steps_;
}

void Report::end(std::int64_t step, const std::string& path, Result result) {
  const std::chrono::duration<double> time =
      std::chrono::steady_clock::now() - running_.extract(step).mapped();
  if (history_) history_->end_step(step, status_of(result));
  if (shows('P'))
    output_.message(formatted("{}: {} in {:.2f} s", path, status_of(result), time.count()));
}

void Report::rows(std::int64_t step, const std::string& path, const std::string& name,
                  std::int64_t count) {
  if (history_) history_->add_rows(step, name, count);
  if (shows('P'))
    output_.message(formatted("{}: {}: {} row{}", path, name, count, count == 1 ? "" : "s"));
}

void Report::message(std::int64_t step, const std::string& path, const std::string& event,
                     int number, const std::string& text) {
  if (history_) history_->add_message(step, path, event, number, text);
  const std::string place = path.empty() ? "" : path + ": ";
  const std::string_view line = trim_right(text, "\r\n");
  if (event == "OnError") {
    if (shows('E')) output_.error(Error(number, "{}{}", place, line));
  } else if (event == "OnWarning") {
    if (shows('W')) output_.message(formatted("{}warning: {}", place, line));
  } else if (shows(event == "OnInformation" ? 'I' : 'C')) {
    output_.message(formatted("{}{}", place, line));
  }
}

void Report::hide(std::string_view secret) {
  if (secret.size() >= shortest_secret) secrets_.emplace(secret);
}

void Report::hide_passwords_in(std::string_view text) {
  const std::string lower = ascii_lower(text);
  for (const std::string_view key : {"password", "pwd"}) {
    for (std::size_t at = lower.find(key); at != npos; at = lower.find(key, at + 1)) {
      std::string_view value = trim_left(text.substr(at + key.size()));
      if (!value.starts_with('=')) continue;
      value = trim_left(value.substr(1));
      if (value.find_first_of("\"'{") == 0) {
        hide(value.substr(1, value.find(value[0] == '{' ? '}' : value[0], 1) - 1));
      } else {
        hide(value.substr(0, value.find(';')));
        hide(value.substr(0, value.find_first_of("; &")));
      }
    }
  }
  const std::size_t scheme = text.find("://");
  const std::size_t colon = scheme == npos ? npos : text.find(':', scheme + 1);
  const std::size_t at = text.rfind('@');
  if (at != npos && colon < at) hide(text.substr(colon + 1, at - colon - 1));
}

std::string Report::without_secrets(std::string text) const {
  constexpr std::string_view mask = "***";
  for (const std::string& secret : secrets_) {
    for (std::size_t at = text.find(secret); at != npos; at = text.find(secret, at + mask.size()))
      text.replace(at, secret.size(), mask);
  }
  return text;
}

}  // namespace kontor::packages
