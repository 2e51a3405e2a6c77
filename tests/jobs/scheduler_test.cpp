// The scheduler on a real warehouse, by a clock that the tests set.
#include "jobs/scheduler/scheduler.h"

#include <atomic>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <thread>

#include <gtest/gtest.h>

#include "base/temporary_folder.h"
#include "base/text.h"
#include "jobs/moments.h"

namespace kontor::testing {
namespace {

using jobs::JobRun;

// The first column of all rows.
class Collected final : public session::Output {
 public:
  void begin_result(std::span<const session::ResultColumn> columns) override {
    type_ = columns[0].type;
  }
  void rows(std::span<const Vector> columns, std::size_t count) override {
    for (std::size_t row = 0; row < count; ++row)
      values.push_back(display(columns[0].value(row), type_));
  }
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view /*text*/) override {}
  void error(const Error& error) override { ADD_FAILURE() << error.message; }

  Texts values;

 private:
  Type type_;
};

class Scheduled : public ::testing::Test {
 protected:
  Scheduled() {
    sql("CREATE TABLE seen (n int IDENTITY, what varchar(40)); CREATE TABLE ready (n int)");
  }

  std::string sql(const std::string& batch) {
    Collected output;
    session::Session(warehouse, {}).run(batch, output, 1);
    return join(output.values, ", ");
  }
  std::string seen() { return sql("SELECT what FROM seen ORDER BY n"); }

  void serve_from(const std::string& time, int max_running = 8) {
    scheduler.reset();
    now = utc(time);
    scheduler.emplace(warehouse, jobs::SchedulerOptions{.max_running = max_running,
                                                        .clock = [this] { return now.load(); }});
    scheduler->settle();
  }

  void jump_to(const std::string& time) {
    now = utc(time);
    scheduler->settle();
  }

  void pass_until(const std::string& time) {
    for (const std::int64_t end = utc(time); now < end; scheduler->settle())
      now = std::min(end, now + 15 * ticks_per_minute);
  }

  void write(const std::string& name, const std::string& text) {
    std::filesystem::create_directories(project);
    std::ofstream(project + '/' + name) << text;
  }

  // Its task notes each business time that it builds.
  void add_project(const std::string& settings, const std::string& before = "") {
    write("kontor.yml", settings);
    write("note.sql", before + " INSERT seen VALUES ('${DATE} ${hour}')");
    sql(formatted("EXEC msdb.dbo.sp_add_project N'{}', 'job'", project));
  }

  void add_job(const std::string& name, const Texts& steps, const std::string& schedule = "") {
    std::string batch =
        formatted("USE msdb; EXEC sp_add_job '{0}'; EXEC sp_add_jobserver @job_name = '{0}'", name);
    int number = 0;
    for (const std::string& step : steps) {
      batch += formatted(
          "; EXEC sp_add_jobstep @job_name = '{}', @step_name = 's{}', @database_name = 'kontor', "
          "{}",
          name, ++number, step);
    }
    if (!schedule.empty())
      batch += formatted(
          "; EXEC sp_add_jobschedule @job_name = '{}', @name = 's', @active_start_date = 20240101, "
          "{}",
          name, schedule);
    sql(batch);
  }

  // A text for each run, with the earliest first.
  template <typename Describe>
  Texts runs(const Describe& describe, const std::string& job = "job") {
    Texts texts;
    const std::vector<JobRun> all = scheduler->history("", job);
    for (const JobRun& run : all | std::views::reverse) texts.emplace_back(describe(run));
    return texts;
  }
  Texts outcomes(const std::string& job = "job") {
    return runs(
        [](const JobRun& run) {
          return formatted("{} {}", name_of(run.cause), name_of(run.outcome));
        },
        job);
  }
  Texts starts_in_berlin() {
    return runs(
        [](const JobRun& run) { return on_clock(Zone::named("Europe/Berlin"), run.start); });
  }

  void await_running_request() {
    while (sql("SELECT COUNT(*) FROM ready") == "0")
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  TemporaryFolder scratch;
  const std::string project = scratch.path + "/project";
  session::Warehouse warehouse{scratch.path + "/warehouse", {}, session::Sharing()};
  std::atomic<std::int64_t> now = 0;
  std::optional<jobs::Scheduler> scheduler;
};

int error_of(const std::function<void()>& work) {
  try {
    work();
    return 0;
  } catch (const Error& error) {
    return error.number;
  }
}

std::string in_berlin(const std::string& cron, const std::string& more = "") {
  return formatted("time_zone: Europe/Berlin\nschedules:\n  s: {{cron: '{}', {}}}\n", cron, more);
}

const std::string note = "@command = 'INSERT seen VALUES (''$(ESCAPE_SQUOTE(STEPNAME))'')'";
const std::string every_minute =
    "@freq_type = 4, @freq_interval = 1, @freq_subday_type = 4, @freq_subday_interval = 1";
const std::string unless_ready = "IF NOT EXISTS (SELECT * FROM ready) THROW 50000, 'not ready', 1;";
const std::string for_ever = "INSERT ready VALUES (1); WHILE 1 = 1 WAITFOR DELAY ''00:00:01''";

TEST_F(Scheduled, BuildsEachDayOnceWhenTheClockIsPutForward) {
  add_project(in_berlin("30 2 * * *"));
  serve_from("2024-03-29 12:00");
  pass_until("2024-04-01 12:00");
  EXPECT_EQ(starts_in_berlin(),
            (Texts{"03-30 02:30 +01:00", "03-31 03:00 +02:00", "04-01 02:30 +02:00"}));
  EXPECT_EQ(seen(), "2024-03-29 00, 2024-03-30 00, 2024-03-31 00");
}

TEST_F(Scheduled, BuildsEachDayOnceWhenTheClockIsPutBack) {
  add_project(in_berlin("30 2 * * *"));
  serve_from("2024-10-26 12:00");
  pass_until("2024-10-28 12:00");
  EXPECT_EQ(starts_in_berlin(), (Texts{"10-27 02:30 +02:00", "10-28 02:30 +01:00"}));
  EXPECT_EQ(seen(), "2024-10-26 00, 2024-10-27 00");
}

TEST_F(Scheduled, LeavesNoHourOutAtEitherChange) {
  add_project("cycle: hourly\n" + in_berlin("15 * * * *"));
  serve_from("2024-03-31 00:00");
  pass_until("2024-03-31 02:30");
  EXPECT_EQ(seen(), "2024-03-31 00, 2024-03-31 01, 2024-03-31 02, 2024-03-31 03");
  scheduler->enable("", "job", false);
  jump_to("2024-10-27 00:00");
  scheduler->enable("", "job", true);
  scheduler->settle();
  sql("DELETE seen");
  pass_until("2024-10-27 02:00");
  EXPECT_EQ(seen(), "2024-10-27 01");
  pass_until("2024-10-27 02:30");
  EXPECT_EQ(seen(), "2024-10-27 01, 2024-10-27 02");
}

TEST_F(Scheduled, RunsAtTheEndsOfMonths) {
  add_project(in_berlin("0 23 L * *"));
  serve_from("2024-01-01 00:00");
  for (int month = 1; month <= 4; ++month) jump_to(formatted("2024-{:02}-01 00:00", month + 1));
  EXPECT_EQ(seen(), "2024-01-30 00, 2024-02-28 00, 2024-03-30 00, 2024-04-29 00");
  EXPECT_EQ(scheduler->find("", "job").next, utc("2024-05-31 21:00"));
}

TEST_F(Scheduled, CatchesUpEachDateInOrderAfterDowntime) {
  add_project(in_berlin("0 6,18 * * *"));
  serve_from("2024-02-27 20:00");
  serve_from("2024-03-01 10:00");
  EXPECT_EQ(seen(), "2024-02-27 00, 2024-02-28 00, 2024-02-29 00");
  EXPECT_EQ(outcomes(), Texts(3, "catch-up succeeded"));
  serve_from("2024-03-01 11:00");
  EXPECT_EQ(outcomes().size(), 3);
}

TEST_F(Scheduled, CatchesUpOnlyTheLastDateIfToldSo) {
  add_project(in_berlin("0 6 * * *", "catch_up: false"));
  serve_from("2024-02-27 20:00");
  serve_from("2024-04-02 01:00");
  EXPECT_EQ(seen(), "2024-03-31 00");
}

TEST_F(Scheduled, RunsAJobOfStepsOnceForAllThatItHasMissed) {
  add_job("job", {note}, every_minute);
  serve_from("2024-01-01 00:00");
  serve_from("2025-06-01 12:00");
  ASSERT_EQ(seen(), "s1");
  EXPECT_EQ(scheduler->history("", "job")[0].due, now.load());
  jump_to("2025-06-01 12:01");
  EXPECT_EQ(seen(), "s1, s1");
}

TEST_F(Scheduled, RetriesAProjectWithItsDateAndQueuesWhatFallsDueMeanwhile) {
  add_project(in_berlin("0 23 * * *", "retries: 1, retry_delay: 25h"), unless_ready);
  serve_from("2024-05-01 12:00");
  pass_until("2024-05-02 21:30");
  EXPECT_EQ(outcomes(), Texts{"schedule running"});
  sql("INSERT ready VALUES (1)");
  pass_until("2024-05-02 23:00");
  EXPECT_EQ(outcomes(), (Texts{"schedule succeeded", "catch-up succeeded"}));
  EXPECT_EQ(seen(), "2024-04-30 00, 2024-05-01 00");
}

TEST_F(Scheduled, RepeatsAProjectsRunThatTheServersEndCutOff) {
  add_project(in_berlin("0 6 * * *", "retries: 1, retry_delay: 1h"), unless_ready);
  serve_from("2024-05-01 03:00");
  jump_to("2024-05-01 04:00");
  sql("INSERT ready VALUES (1)");
  serve_from("2024-05-01 04:10");
  EXPECT_EQ(outcomes(), (Texts{"schedule interrupted", "catch-up succeeded"}));
  EXPECT_EQ(seen(), "2024-04-30 00");
}

TEST_F(Scheduled, RetriesAStepAndNeverOverlaps) {
  add_job("job", {"@command = 'SELECT 1 / 0', @retry_attempts = 2, @retry_interval = 20"},
          every_minute);
  serve_from("2024-05-01 03:00");
  jump_to("2024-05-01 03:01");
  jump_to("2024-05-01 03:20");
  EXPECT_EQ(error_of([&] { scheduler->start("", "job"); }), jobs::Scheduler::wrong_state);
  jump_to("2024-05-01 03:21");
  EXPECT_EQ(outcomes(), Texts{"schedule running"});
  scheduler->enable("", "job", false);
  jump_to("2024-05-01 03:41");
  EXPECT_EQ(outcomes(), Texts{"schedule failed"});
  EXPECT_EQ(sql("SELECT CONCAT_WS(' ', step_id, run_status, retries_attempted, sql_message_id, "
                "run_duration) "
                "FROM msdb.dbo.sysjobhistory ORDER BY instance_id"),
            "1 2 0 8134 0, 1 2 1 8134 0, 1 0 2 8134 0, 0 0 0 0 4000");
}

TEST_F(Scheduled, DoesNotRepeatStepsThatTheServersEndCutOff) {
  add_job("job",
          {note + ", @on_success_action = 3",
           "@command = 'SELECT 1 / 0', @retry_attempts = 1, @retry_interval = 9"},
          "@freq_type = 4, @freq_interval = 7");
  serve_from("2024-01-04 00:00");
  jump_to("2024-01-10 00:00");
  serve_from("2024-01-10 00:05");
  EXPECT_EQ(outcomes(), Texts{"catch-up interrupted"});
  EXPECT_EQ(seen(), "s1");
}

TEST_F(Scheduled, FollowsEachStepsActions) {
  add_job("job",
          {"@command = 'RAISERROR(''no'', 16, 1)', @on_fail_action = 4, @on_fail_step_id = 3", note,
           note + ", @on_success_action = 3", note + ", @on_success_action = 2"});
  serve_from("2024-05-01 03:00");
  scheduler->start("", "job");
  scheduler->settle();
  sql("EXEC msdb.dbo.sp_start_job 'job', @step_name = 's2'");
  scheduler->settle();
  EXPECT_EQ(seen(), "s3, s4, s2");
  EXPECT_EQ(outcomes(), (Texts{"request failed", "request succeeded"}));
  EXPECT_EQ(sql("SELECT last_executed_step_id FROM msdb.dbo.sysjobactivity"), "2");
}

TEST_F(Scheduled, EndsAJobAtItsTimeOut) {
  add_job("job", {formatted("@command = '{}', @on_fail_action = 3", for_ever), note});
  sql("EXEC msdb.dbo.sp_update_job @job_name = 'job', @timeout_seconds = 600");
  serve_from("2024-05-01 03:00");
  scheduler->start("", "job");
  await_running_request();
  jump_to("2024-05-01 03:10");
  EXPECT_EQ(scheduler->history("", "job")[0].message,
            "The job failed. It has not ended within its 600 seconds.");
  EXPECT_EQ(seen(), "");
}

TEST_F(Scheduled, EndsABuildAtItsTimeOut) {
  add_project(in_berlin("0 6 * * *", "timeout: 10m"), "WHILE 1 = 1 WAITFOR DELAY '00:00:01';");
  serve_from("2024-05-01 03:00");
  now = utc("2024-05-01 04:00");
  // Nothing shows when the build has begun, so the clock is kept going.
  while (outcomes() != Texts{"schedule failed"}) {
    if (!outcomes().empty()) now += ticks_per_minute;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(scheduler->history("", "job")[0].message,
            "The job failed. It has not ended within its 600 seconds.");
}

TEST_F(Scheduled, FollowsEditsAndWaitsOutAFaultyOne) {
  add_project(in_berlin("0 6 * * *"));
  serve_from("2024-05-01 10:00");
  write("kontor.yml", in_berlin("0 11,14 * * *"));
  scheduler->settle();
  EXPECT_EQ(scheduler->find("", "job").next, utc("2024-05-01 12:00"));
  write("kontor.yml", "");
  scheduler->settle();
  write("kontor.yml", in_berlin("0 25 * * *"));
  EXPECT_NE(scheduler->find("", "job").problem.find("'25' is no hour"), std::string::npos);
  jump_to("2024-05-01 12:00");
  EXPECT_EQ(outcomes(), Texts{"schedule failed"});
  serve_from("2024-05-02 10:00");
  write("kontor.yml", "");
  scheduler->settle();
  write("kontor.yml", in_berlin("0 11,14 * * *"));
  scheduler->settle();
  EXPECT_EQ(seen(), "2024-05-01 00");
}

TEST_F(Scheduled, BackfillsOnRequest) {
  add_project("time_zone: UTC");
  serve_from("2024-05-01 10:00");
  scheduler->start("", "job", jobs::BuildRequest{.from = "2024-02-28", .to = "2024-03-01"});
  scheduler->settle();
  scheduler->start("", "job");
  scheduler->settle();
  EXPECT_EQ(seen(), "2024-02-28 00, 2024-02-29 00, 2024-03-01 00, 2024-04-30 00");
  EXPECT_EQ(runs([](const JobRun& run) { return run.dates; }),
            (Texts{"2024-02-28 to 2024-03-01", "2024-04-30"}));
  EXPECT_EQ(error_of([&] { scheduler->start("", "job", jobs::BuildRequest{.from = "soon"}); }),
            errors::invalid_argument);
}

TEST_F(Scheduled, RunsAtTheServersStartAndOnceWhenIdle) {
  add_job("start", {note}, "@freq_type = 64");
  add_job("idle", {note}, "@freq_type = 128");
  serve_from("2024-05-01 10:00");
  jump_to("2024-05-01 10:09");
  EXPECT_EQ(outcomes("idle"), Texts{});
  pass_until("2024-05-01 12:00");
  EXPECT_EQ(outcomes("start"), Texts{"server start succeeded"});
  EXPECT_EQ(outcomes("idle"), Texts{"idle succeeded"});
}

TEST_F(Scheduled, LetsNoMoreRunThanItsLimit) {
  add_job("waits", {"@command = 'SELECT 1 / 0', @retry_attempts = 1, @retry_interval = 5"});
  add_job("job", {note}, every_minute);
  serve_from("2024-05-01 10:00", 1);
  scheduler->start("", "waits");
  scheduler->settle();
  jump_to("2024-05-01 10:04");
  EXPECT_EQ(seen(), "");
  jump_to("2024-05-01 10:05");
  EXPECT_EQ(seen(), "s1");
}

TEST_F(Scheduled, KeepsALoginToItsOwnJobsAndRights) {
  add_job("job", {note});
  add_job("other", {note});
  sql("CREATE LOGIN ann WITH PASSWORD = 'x'; CREATE USER ann; "
      "EXEC msdb.dbo.sp_update_job @job_name = 'job', @owner_login_name = 'ann'");
  serve_from("2024-05-01 10:00");
  const std::int64_t others_run = scheduler->start("", "other");
  scheduler->start("", "job");
  scheduler->settle();
  EXPECT_EQ(outcomes(), Texts{"request failed"});
  ASSERT_EQ(scheduler->list("ann").size(), 1);
  EXPECT_TRUE(scheduler->list("nobody").empty());
  for (const auto& attempt : std::initializer_list<std::function<void()>>{
           [&] { scheduler->start("ann", "other"); }, [&] { scheduler->stop("ann", "other"); },
           [&] { scheduler->enable("ann", "other", false); },
           [&] { scheduler->history("ann", "other"); },
           [&] { scheduler->log("ann", "other", others_run); },
           [&] { scheduler->log("ann", "job", others_run); }})
    EXPECT_EQ(error_of(attempt), jobs::Scheduler::no_such_job);
}

TEST_F(Scheduled, RunsAsAStepsUserAndNotForADisabledOwner) {
  add_job("job", {"@command = 'INSERT seen VALUES (USER_NAME())', @database_user_name = 'ann'"});
  sql("CREATE LOGIN ann WITH PASSWORD = 'x'; CREATE USER ann; GRANT INSERT ON seen TO ann");
  serve_from("2024-05-01 10:00");
  scheduler->start("", "job");
  scheduler->settle();
  sql("EXEC msdb.dbo.sp_update_job @job_name = 'job', @owner_login_name = 'ann'; ALTER LOGIN ann "
      "DISABLE");
  scheduler->start("", "job");
  scheduler->settle();
  EXPECT_EQ(seen(), "ann");
  EXPECT_EQ(outcomes(), (Texts{"request succeeded", "request failed"}));
}

TEST_F(Scheduled, BoundsItsLogs) {
  add_job("job", {"@command = 'DECLARE @n int = 0; WHILE @n < 999 BEGIN PRINT REPLICATE(''x'', "
                  "999); SET @n += 1 END; SELECT 1 / 0'"});
  serve_from("2024-05-01 10:00");
  const std::int64_t first = scheduler->start("", "job");
  scheduler->settle();
  const std::string log = scheduler->log("", "job", first);
  EXPECT_LT(log.size(), 270'000);
  EXPECT_NE(log.find("(Error 8134"), std::string::npos);
  sql("EXEC msdb.dbo.sp_update_jobstep @job_name = 'job', @step_id = 1, @command = ''");
  for (int i = 0; i < 100; ++i, scheduler->settle()) scheduler->start("", "job");
  EXPECT_EQ(scheduler->log("", "job", first), "");
  EXPECT_NE(scheduler->log("", "job", first + 1), "");
}

}  // namespace
}  // namespace kontor::testing
