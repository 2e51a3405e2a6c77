#include "jobs/scheduler/notices.h"

#include <algorithm>
#include <sstream>

#include <nlohmann/json.hpp>

#include "base/machine.h"
#include "base/text.h"
#include "packages/tasks/mail_message.h"
#include "packages/tasks/transfer.h"
#include "session/sharing/commons.h"

namespace kontor::jobs {
namespace {

using packages::Mailbox;

constexpr int patience_in_seconds = 30;

packages::Connection connection_to(const char* name, const std::string& url,
                                   const std::string& scheme) {
  packages::Connection connection{.name = name, .target = url};
  try {
    const std::string given = packages::TargetUrl(connection).scheme;
    if (given == scheme || given == scheme + 's') return connection;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its message is about packages.
  }
  throw Error(errors::invalid_argument,
              "The address of the {0} must be a URL that starts with {1}:// or {1}s://.", name,
              scheme);
}

packages::Connection mail_server(const SchedulerOptions& options) {
  packages::Connection connection = connection_to("SMTP", options.mail_server, "smtp");
  if (!options.mail_password.empty()) connection.password = options.mail_password;
  return connection;
}

Mailbox sender_of(const SchedulerOptions& options) {
  const std::vector<Mailbox> senders = packages::mailboxes_of(options.mail_sender);
  if (senders.size() != 1)
    throw Error(errors::invalid_argument, "Mail needs one sender: give --mail-from.");
  return senders[0];
}

class Notice {
 public:
  Notice(Surroundings& shared, const Definition& definition, const JobRun& run,
         const Cancellation& cancellation)
      : shared_(shared), definition_(definition), run_(run), cancellation_(cancellation) {}

  std::string headline() const {
    return formatted(
        "The job '{}' {}{}", definition_.name(),
        run_.outcome == Outcome::failed || run_.outcome == Outcome::succeeded ? "has " : "was ",
        name_of(run_.outcome));
  }

  void deliver(std::string_view what, const std::function<void()>& work) const {
    std::string line = formatted("The {} has been told.", what);
    try {
      work();
    } catch (const Error& error) {
      line = formatted("The {} has not been told. {}", what, error.message);
      shared_.options.log(formatted("job '{}': {}", definition_.name(), line));
    }
    shared_.history.add_to_log(run_.number, formatted("{}  {}\n", local(shared_.now()), line));
  }

  void mail(const std::vector<Mailbox>& recipients) const {
    const SchedulerOptions& options = shared_.options;
    if (options.mail_server.empty())
      throw Error(errors::invalid_argument, "`kontor serve` was started without --smtp.");
    const packages::Mail mail{
        .from = sender_of(options),
        .to = recipients,
        .subject = headline(),
        .text = formatted("{} on {}.\n\nRun: {}\n{}Start: {}\nEnd: {}\n\n{}\n", headline(),
                          machine_name(), run_.number,
                          run_.dates.empty() ? "" : formatted("Business date: {}\n", run_.dates),
                          local(run_.start), local(run_.end.value_or(run_.start)), run_.message)};
    std::istringstream message(packages::message_of(mail));
    packages::TransferRequest request{.upload = &message, .sender = mail.from.address};
    for (const Mailbox& each : recipients) request.recipients.push_back(each.address);
    packages::Transfer(mail_server(options), "", patience_in_seconds, cancellation_)
        .perform(request);
  }

  void post(const std::string& url) const {
    const auto moment = [](std::int64_t ticks) {
      return time_text(ticks).replace(10, 1, "T") + 'Z';
    };
    const nlohmann::json body{{"job", definition_.name()},
                              {"owner", definition_.owner},
                              {"run", run_.number},
                              {"status", name_of(run_.outcome)},
                              {"cause", name_of(run_.cause)},
                              {"started_by", run_.started_by},
                              {"business_date", run_.dates},
                              {"start_time", moment(run_.start)},
                              {"end_time", moment(run_.end.value_or(run_.start))},
                              {"message", run_.message},
                              {"text", headline() + '.'}};
    packages::Transfer transfer(connection_to("webhook", url, "http"), "", patience_in_seconds,
                                cancellation_);
    const packages::TargetUrl& target = transfer.url;
    const long code = transfer.perform(
        {.path = formatted("{}{}{}", target.path, target.query.empty() ? "" : "?", target.query),
         .headers = {"Content-Type: application/json", "Expect:"},
         .body = body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)});
    if (code / 100 != 2)
      throw Error(errors::protocol, "{} has answered with the status {}.", target.server(), code);
  }

 private:
  std::string local(std::int64_t utc) const { return time_text(shared_.zone.to_local(utc)); }

  Surroundings& shared_;
  const Definition& definition_;
  const JobRun& run_;
  const Cancellation& cancellation_;
};

// Of those who are enabled, by their ids.
std::map<catalog::ObjectId, std::string> operators_addresses(session::Warehouse& warehouse) {
  return warehouse.commons().catalog.read([](const catalog::Catalog& catalog) {
    std::map<catalog::ObjectId, std::string> addresses;
    for (const catalog::Entry* entry : catalog.children<catalog::JobOperator>(catalog::server)) {
      const auto& person = entry->as<catalog::JobOperator>();
      if (person.enabled && !person.addresses.empty())
        addresses.emplace(entry->id, person.addresses);
    }
    return addresses;
  });
}

void require_operators(const std::vector<Mailbox>& recipients,
                       const std::map<catalog::ObjectId, std::string>& operators) {
  std::vector<Mailbox> known;
  for (const auto& [id, addresses] : operators)
    std::ranges::copy(packages::mailboxes_of(addresses), std::back_inserter(known));
  for (const Mailbox& recipient : recipients) {
    if (std::ranges::any_of(
            known, [&](const Mailbox& each) { return same_name(each.address, recipient.address); }))
      continue;
    throw Error(errors::invalid_argument,
                "Only an administrator's job may write to {}, who is no operator.",
                recipient.address);
  }
}

}  // namespace

bool level_covers(int level, Outcome outcome) {
  using catalog::Job;
  const int needed = outcome == Outcome::succeeded   ? Job::on_success
                     : outcome == Outcome::cancelled ? Job::on_success | Job::on_failure
                                                     : Job::on_failure;
  return (level & needed) == needed;
}

void require_valid_targets(const SchedulerOptions& options) {
  if (!options.webhook.empty()) connection_to("webhook", options.webhook, "http");
  if (options.mail_server.empty()) return;
  mail_server(options);
  sender_of(options);
}

void send_notices(Surroundings& shared, const Definition& definition, const JobRun& run,
                  const std::optional<Schedule>& schedule, const Cancellation& cancellation) {
  const Notice notice(shared, definition, run, cancellation);
  const catalog::Job& job = definition.job();
  const bool has_failed = level_covers(catalog::Job::on_failure, run.outcome);
  if (has_failed || level_covers(job.log_level, run.outcome))
    shared.options.log(
        formatted("job '{}', run {}: {}", definition.name(), run.number, run.message));
  const std::map<catalog::ObjectId, std::string> operators = operators_addresses(shared.warehouse);
  if (level_covers(job.mail_level, run.outcome) && operators.contains(job.mail_operator))
    notice.deliver("operator",
                   [&] { notice.mail(packages::mailboxes_of(operators.at(job.mail_operator))); });
  if (!has_failed) return;
  if (schedule && !schedule->mail.empty()) {
    notice.deliver("schedule's mailing list", [&] {
      const std::vector<Mailbox> recipients = packages::mailboxes_of(join(schedule->mail, ";"));
      if (!definition.is_trusted) require_operators(recipients, operators);
      notice.mail(recipients);
    });
  }
  if (schedule && !schedule->webhook.empty() && schedule->webhook != shared.options.webhook) {
    notice.deliver("schedule's webhook", [&] {
      if (!definition.is_trusted)
        throw Error(errors::invalid_argument, "Only an administrator's job may have one.");
      notice.post(schedule->webhook);
    });
  }
  if (!shared.options.webhook.empty())
    notice.deliver("server's webhook", [&] { notice.post(shared.options.webhook); });
}

}  // namespace kontor::jobs
