#include "jobs/scheduler/runs.h"

#include "base/failure.h"
#include "base/machine.h"
#include "base/text.h"
#include "jobs/scheduler/subsystems.h"
#include "jobs/scheduler/tokens.h"
#include "session/agent/timetable.h"
#include "types/hex.h"
#include "types/uuid.h"

namespace kontor::jobs {
namespace {

namespace agent = session::agent;
using catalog::JobStep;

constexpr int appends_to_file = 2;

// Errors go to the transcript.
bool succeeds(Transcript& transcript, const std::function<bool()>& work) {
  try {
    return work();
  } catch (const std::exception& failure) {
    transcript.error(as_error(failure));
  }
  return false;
}

class Steps {
 public:
  explicit Steps(Execution& execution)
      : execution_(execution), shared_(execution.surroundings), job_(execution.definition->job()) {}

  Verdict run(int number) {
    while (true) {
      if (number > std::ssize(job_.steps))
        return {Outcome::failed,
                formatted("It was to go on with step {}, and has no such step.", number)};
      const JobStep& step = job_.steps[number - 1];
      const bool has_succeeded = run_with_retries(step, number);
      const int action = has_succeeded ? step.success_action : step.failure_action;
      const bool is_last = number == std::ssize(job_.steps) && action == JobStep::go_to_next;
      const bool quits = action < JobStep::go_to_next || is_last;
      if (const auto reason = execution_.stopped(); reason && !(has_succeeded && quits))
        return *reason;
      if (quits) {
        const bool is_success = is_last ? has_succeeded : action == JobStep::quit_with_success;
        return {is_success ? Outcome::succeeded : Outcome::failed,
                formatted("The last step to run was step {} ({}).{}", number, step.name, failure_)};
      }
      number = action == JobStep::go_to_next ? number + 1
               : has_succeeded               ? step.success_step
                                             : step.failure_step;
    }
  }

 private:
  bool run_with_retries(const JobStep& step, int number) {
    execution_.run.step = number;
    shared_.history.update(execution_.run);
    for (int retries = 0;; ++retries) {
      const Outcome outcome = attempt(step, number, retries);
      if (outcome != Outcome::retried) return outcome == Outcome::succeeded;
      if (!execution_.pause(std::chrono::minutes(step.retry_minutes))) return false;
    }
  }

  Outcome attempt(const JobStep& step, int number, int retries) {
    agent::StepRun record{.run = execution_.run.number,
                          .job = job_.uid,
                          .step = number,
                          .name = step.name,
                          .start = shared_.now(),
                          .retries = retries};
    execution_.log(
        formatted("Step {} ({}){}", number, step.name,
                  retries == 0 ? "" : formatted(", retry {} of {}", retries, step.retries)));
    const Tokens tokens = tokens_for(step, number);
    if (retries == 0) ++counts_[number];
    Transcript transcript(execution_);
    open_output_file(step, tokens, transcript);
    const bool has_succeeded = succeeds(transcript, [&] {
      return run_command(execution_, step, with_tokens(step.command, tokens), transcript);
    });
    const std::optional<Verdict> reason = execution_.stopped();
    record.outcome = has_succeeded            ? Outcome::succeeded
                     : reason                 ? reason->outcome
                     : retries < step.retries ? Outcome::retried
                                              : Outcome::failed;
    const std::string ending = has_succeeded ? "The step succeeded."
                               : reason      ? "The step was stopped."
                                             : "The step failed.";
    execution_.log(ending, !has_succeeded);
    const std::optional<Error>& error = transcript.first_error();
    if (error)
      std::tie(record.error_number, record.severity) = std::pair(error->number, error->severity);
    failure_ = has_succeeded
                   ? ""
                   : ' ' + (error ? error->message : std::string(trim(transcript.summary())));
    record.end = shared_.now();
    record.message = formatted("Executed as user: {}. {}{}", execution_.definition->owner,
                               transcript.summary(), ending);
    shared_.history.add(record);
    return record.outcome;
  }

  // As in SQL Server, the step runs even if its file cannot be written.
  void open_output_file(const JobStep& step, const Tokens& tokens, Transcript& transcript) {
    if (step.output_file.empty()) return;
    try {
      if (!execution_.definition->is_trusted)
        throw Error(errors::storage, "Only an administrator's job may have one.");
      transcript.copy_to(shared_.options.mounts.resolve(with_tokens(step.output_file, tokens)),
                         (step.flags & appends_to_file) != 0);
    } catch (const Error& error) {
      transcript.message("The step has no output file. " + error.message);
    }
  }

  Tokens tokens_for(const JobStep& step, int number) {
    const std::int64_t now = shared_.zone.to_local(shared_.now());
    const std::int64_t start = shared_.zone.to_local(execution_.run.start);
    const UuidBytes id = uuid_bytes(parse_uuid(job_.uid).value_or(0));
    return {{"DATE", std::to_string(agent::date_number(now))},
            {"TIME", formatted("{:06}", agent::time_number(now))},
            {"STRTDT", std::to_string(agent::date_number(start))},
            {"STRTTM", formatted("{:06}", agent::time_number(start))},
            {"JOBID", "0x" + to_hex(std::string(id.begin(), id.end()))},
            {"JOBNAME", execution_.definition->name()},
            {"STEPID", std::to_string(number)},
            {"STEPNAME", step.name},
            {"STEPCT", std::to_string(counts_[number])},
            {"MACH", machine_name()},
            {"SRVR", machine_name()},
            {"INST", "MSSQLSERVER"}};
  }

  Execution& execution_;
  Surroundings& shared_;
  const catalog::Job& job_;
  // How often each step has run, without its retries.
  std::map<int, int> counts_;
  // Why the last attempt has failed, after a blank.
  std::string failure_;
};

}  // namespace

Verdict run_steps(Execution& execution, int first_step) { return Steps(execution).run(first_step); }

Verdict run_project(Execution& execution, BuildRequest request,
                    const std::optional<Schedule>& schedule) {
  const Definition& definition = *execution.definition;
  Surroundings& shared = execution.surroundings;
  request.folder = definition.job().folder;
  request.is_automatic = schedule.has_value();
  request.is_trusted = definition.is_trusted;
  request.connections = definition.is_trusted ? shared.options.connections : Pairs();
  request.environment = definition.is_trusted ? own_environment() : Pairs();
  session::SessionOptions options = execution.session_options(definition.job().database);
  options.language = definition.job().language;
  for (int retries = 0;; ++retries) {
    Verdict failure;
    {
      const Execution::Attempt attempt(execution, schedule ? schedule->timeout : std::nullopt);
      Transcript transcript(execution);
      if (succeeds(transcript, [&] {
            return build(shared.warehouse, options, request, transcript, attempt.cancellation());
          }))
        return {Outcome::succeeded};
      if (transcript.first_error()) failure.message = transcript.first_error()->message;
      if (attempt.is_late())
        failure.message =
            formatted("It has not ended within its {} seconds.", schedule->timeout->count());
    }
    if (execution.stopped() || !schedule || retries == schedule->retries)
      return execution.stopped().value_or(failure);
    execution.log(formatted("{} Retry {} of {} follows in {} seconds.", failure.message,
                            retries + 1, schedule->retries, schedule->retry_delay.count()),
                  true);
    if (!execution.pause(schedule->retry_delay)) return *execution.stopped();
  }
}

}  // namespace kontor::jobs
