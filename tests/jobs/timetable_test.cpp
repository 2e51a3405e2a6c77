// When cron lines and msdb's schedules are due.
#include "session/agent/timetable.h"

#include <set>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.h"
#include "base/text.h"
#include "jobs/moments.h"
#include "jobs/scheduler/cron.h"

namespace kontor::testing {
namespace {

using catalog::JobSchedule;
using jobs::Cron;
namespace frequency = session::agent::frequency;

template <typename Next>
Texts first_of(const Next& next, const Zone& zone, const std::string& from, int count) {
  Texts times;
  for (auto time = next(utc(from)); time && std::ssize(times) < count; time = next(*time))
    times.push_back(on_clock(zone, *time));
  return times;
}

Texts times(std::string_view line, const char* zone_name, const std::string& from, int count) {
  const Zone zone = Zone::named(zone_name);
  return first_of([&](std::int64_t after) { return Cron(line).next(after, zone); }, zone, from,
                  count);
}

Texts times(JobSchedule schedule, const char* zone_name, const std::string& from, int count) {
  const Zone zone = Zone::named(zone_name);
  session::agent::settle(schedule);
  return first_of(
      [&](std::int64_t after) { return session::agent::next_due(schedule, zone, after); }, zone,
      from, count);
}

template <typename Schedule>
std::string days(const Schedule& schedule, const std::string& from, int count) {
  Texts all = times(schedule, "UTC", from, count);
  for (std::string& time : all) time.resize(5);
  return join(all, " ");
}

TEST(Cron, RunsASkippedTimeAtTheChange) {
  EXPECT_EQ(times("30 2 * * *", "Europe/Berlin", "2024-03-30 00:00", 3),
            (Texts{"03-30 02:30 +01:00", "03-31 03:00 +02:00", "04-01 02:30 +02:00"}));
  EXPECT_EQ(times("0,30 2,3 * * *", "America/New_York", "2024-03-10 00:00", 3),
            (Texts{"03-10 03:00 -04:00", "03-10 03:30 -04:00", "03-11 02:00 -04:00"}));
  EXPECT_EQ(times("@daily", "America/Sao_Paulo", "2018-11-03 12:00", 2),
            (Texts{"11-04 01:00 -02:00", "11-05 00:00 -02:00"}));
}

TEST(Cron, RunsARepeatedTimeOnce) {
  EXPECT_EQ(times("30 2 * * *", "Europe/Berlin", "2024-10-26 12:00", 2),
            (Texts{"10-27 02:30 +02:00", "10-28 02:30 +01:00"}));
  EXPECT_EQ(times("30 2 * * *", "Europe/Berlin", "2024-10-27 01:10", 1),
            Texts{"10-28 02:30 +01:00"});
}

TEST(Cron, KeepsThePaceOfWhatRunsEveryHour) {
  EXPECT_EQ(times("15 * * * *", "Europe/Berlin", "2024-03-31 00:00", 2),
            (Texts{"03-31 01:15 +01:00", "03-31 03:15 +02:00"}));
  EXPECT_EQ(times("*/30 * * * *", "Europe/Berlin", "2024-10-26 23:45", 5),
            (Texts{"10-27 02:00 +02:00", "10-27 02:30 +02:00", "10-27 02:00 +01:00",
                   "10-27 02:30 +01:00", "10-27 03:00 +01:00"}));
}

TEST(Cron, KnowsTheEndsOfMonths) {
  EXPECT_EQ(days("0 0 L * *", "2023-12-31 00:00", 4), "01-31 02-29 03-31 04-30");
  EXPECT_EQ(days("0 0 31 * *", "2024-01-01 00:00", 3), "01-31 03-31 05-31");
  EXPECT_EQ(Cron("0 0 29 feb *").next(utc("2096-03-01 00:00"), Zone()), utc("2104-02-29 00:00"));
  EXPECT_EQ(Cron("0 0 1 1 *").next(utc("9999-06-01 00:00"), Zone()), std::nullopt);
}

TEST(Cron, ReadsNamesAndBothFieldsForDays) {
  EXPECT_EQ(days("0 0 ? * FRI-SUN", "2024-09-01 00:00", 4), "09-06 09-07 09-08 09-13");
  EXPECT_EQ(days("0 0 10 * 5", "2024-09-01 00:00", 3), "09-06 09-10 09-13");
  EXPECT_EQ(days("0 0 */2 * 7", "2024-09-01 00:00", 2), "09-15 09-29");
  EXPECT_EQ(Cron("10/20 5,3 * * *").first_time_of_day(),
            3 * ticks_per_hour + 10 * ticks_per_minute);
}

TEST(Cron, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {{"", "five fields"},
                                                       {"0 0 0 * * *", "five fields"},
                                                       {"60 * * * *", "'60' is no minute"},
                                                       {"0 5-2 * * *", "backwards"},
                                                       {"*/0 * * * *", "step"},
                                                       {"0 0 30 2 *", "no day that exists"},
                                                       {"0 0 * * 1#2", "'1#2'"},
                                                       {"0, 0 * * *", "'' is no"},
                                                       {"0 0 0 * *", "day of the month"}};
  for (const auto& [line, words] : cases) {
    try {
      std::ignore = Cron(line);
      ADD_FAILURE() << line;
    } catch (const Error& error) {
      EXPECT_NE(error.message.find(words), std::string::npos) << error.message;
    }
  }
}

TEST(Cron, TakesOrRefusesAnyText) {
  EXPECT_TRUE(rc::check([] {
    std::string line;
    for (int field = 0; field < 5; ++field)
      line +=
          *rc::gen::resize(
              3, rc::gen::container<std::string>(rc::gen::elementOf(std::string("0129*/-,L?")))) +
          "1 ";
    try {
      RC_ASSERT(Cron(line).next(utc("2024-01-01 00:00"), Zone()) > utc("2024-01-01 00:00"));
    } catch (const Error& error) {
      RC_ASSERT(error.number == errors::invalid_argument);
    }
  }));
}

// A field, and the values that it stands for.
struct Field {
  Field(int first, int last) {
    const auto any = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    Texts items;
    for (int count = any(0, 3); count > 0; --count) {
      const int from = any(first, last);
      const int to = any(from, last);
      const int step = any(1, 4);
      items.push_back(formatted("{}-{}/{}", from, to, step));
      for (int value = from; value <= to; value += step) values.insert(value);
    }
    for (int value = first; items.empty() && value <= last; ++value) values.insert(value);
    text = items.empty() ? "*" : join(items, ",");
  }

  std::string text;
  std::set<int> values;
};

TEST(Cron, AgreesWithWatchingTheClockMinuteByMinute) {
  const std::vector<std::pair<std::string, std::string>> changes{
      {"Europe/Berlin", "2024-03-30 00:00"},       {"Europe/Berlin", "2024-10-26 00:00"},
      {"America/Havana", "2024-03-09 00:00"},      {"America/Havana", "2024-11-02 00:00"},
      {"Australia/Lord_Howe", "2024-04-05 00:00"}, {"Australia/Lord_Howe", "2024-10-04 00:00"},
      {"Asia/Kathmandu", "2024-02-28 00:00"}};
  EXPECT_TRUE(rc::check([&] {
    const auto [name, from] = *rc::gen::elementOf(changes);
    const Zone zone = Zone::named(name);
    const Field minutes(0, 59);
    const Field hours(0, *rc::gen::element(3, 23));
    const bool is_hourly = hours.text == "*" || hours.values.size() == 24;
    const Cron cron(formatted("{} {} * * *", minutes.text, hours.text));
    const auto is_named = [&](std::int64_t local) {
      const CivilTime time = civil_time(local);
      return minutes.values.contains(time.minute) &&
             (is_hourly || hours.values.contains(time.hour));
    };
    std::int64_t now = utc(from);
    std::int64_t reached = zone.to_local(now);
    std::optional<std::int64_t> next = cron.next(now, zone);
    for (const std::int64_t end = now + 3 * ticks_per_day; (now += ticks_per_minute) < end;) {
      const std::int64_t local = zone.to_local(now);
      bool is_due = is_hourly && is_named(local);
      while (!is_hourly && reached < local)
        is_due = is_named(reached += ticks_per_minute) || is_due;
      RC_ASSERT(is_due == (next == now));
      if (is_due || now % (17 * ticks_per_minute) == 0) next = cron.next(now, zone);
    }
  }));
}

TEST(Timetable, CountsDaysWeeksAndMonthsFromTheFirstDate) {
  const std::string from = "2024-01-01 00:00";
  EXPECT_EQ(days(JobSchedule{.type = frequency::once, .start_date = 20240229}, from, 2), "02-29");
  EXPECT_EQ(days(JobSchedule{.type = frequency::daily,
                             .interval = 3,
                             .start_date = 20240225,
                             .end_date = 20240303},
                 from, 9),
            "02-25 02-28 03-02");
  EXPECT_EQ(days(JobSchedule{.type = frequency::weekly,
                             .interval = 2 + 32,
                             .recurrence = 2,
                             .start_date = 20240103},
                 from, 3),
            "01-05 01-15 01-19");
  EXPECT_EQ(
      days(
          JobSchedule{
              .type = frequency::monthly, .interval = 31, .recurrence = 3, .start_date = 20240101},
          from, 3),
      "01-31 07-31 10-31");
  EXPECT_EQ(days(JobSchedule{.type = frequency::at_start}, from, 1), "");
}

TEST(Timetable, FindsADayByItsPlaceInTheMonth) {
  const auto relative = [](int place, int kind) {
    return days(JobSchedule{.type = frequency::monthly_relative,
                            .interval = kind,
                            .relative_interval = place,
                            .recurrence = 1,
                            .start_date = 20240201},
                "2024-01-01 00:00", 3);
  };
  EXPECT_EQ(relative(16, 8), "02-29 03-31 04-30");
  EXPECT_EQ(relative(16, 9), "02-29 03-29 04-30");
  EXPECT_EQ(relative(2, 3), "02-13 03-12 04-09");
  EXPECT_EQ(relative(4, 10), "02-10 03-09 04-13");
}

TEST(Timetable, RepeatsWithinHoursThatMayCrossMidnight) {
  const JobSchedule mondays{.type = frequency::weekly,
                            .interval = 2,
                            .subday_type = 4,
                            .subday_interval = 90,
                            .recurrence = 1,
                            .start_date = 20240101,
                            .start_time = 220000,
                            .end_time = 10000};
  EXPECT_EQ(times(mondays, "UTC", "2024-01-01 00:00", 4),
            (Texts{"01-01 22:00 +00:00", "01-01 23:30 +00:00", "01-02 01:00 +00:00",
                   "01-08 22:00 +00:00"}));
  EXPECT_EQ(session::agent::in_words(mondays),
            "every week on Monday, every 90 minutes from 22:00:00 to 01:00:00");
}

TEST(Timetable, FollowsTheChangesOfTheClockAsCronDoes) {
  JobSchedule schedule{
      .type = frequency::daily, .interval = 1, .start_date = 20240101, .start_time = 23000};
  EXPECT_EQ(times(schedule, "Europe/Berlin", "2024-03-30 12:00", 1), Texts{"03-31 03:00 +02:00"});
  EXPECT_EQ(times(schedule, "Europe/Berlin", "2024-10-26 12:00", 2),
            times("30 2 * * *", "Europe/Berlin", "2024-10-26 12:00", 2));
  schedule = {.type = frequency::daily,
              .interval = 1,
              .subday_type = 8,
              .subday_interval = 1,
              .start_date = 20240101};
  EXPECT_EQ(times(schedule, "Europe/Berlin", "2024-10-26 22:00", 6),
            times("@hourly", "Europe/Berlin", "2024-10-26 22:00", 6));
}

}  // namespace
}  // namespace kontor::testing
