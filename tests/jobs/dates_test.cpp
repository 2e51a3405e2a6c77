// The expected values are model-labelled, from the documentation of DataLeap and DataWorks.
#include "jobs/project/dates.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.h"
#include "jobs/project/parameters.h"
#include "types/calendar.h"

namespace kontor::jobs {
namespace {

RunTime on(std::string_view date, Cycle cycle = Cycle::daily) {
  const Project project{
      .time_zone = "Asia/Shanghai", .cycle = cycle, .schedules = {{.cron = "17 9 * * *"}}};
  return run_time(project, read_business_time(date, cycle));
}

TEST(BusinessTime, IsThePeriodBeforeTheRun) {
  // 09:17 in Shanghai.
  const std::int64_t due = ticks_of_day(days_of({2024, 3, 1})) + ticks_of({1, 17, 0, 0});
  for (const auto& [cycle, text] : {std::pair{Cycle::daily, "2024-02-29"},
                                    {Cycle::hourly, "2024-03-01 08:00"},
                                    {Cycle::five_minutes, "2024-03-01 09:10"}})
    EXPECT_EQ(business_time_text(
                  business_time_at({.time_zone = "Asia/Shanghai", .cycle = cycle}, due), cycle),
              text);
}

TEST(BusinessTime, IsReadOnlyOnItsCycle) {
  EXPECT_EQ(business_time_text(read_business_time("20240229", Cycle::hourly, true), Cycle::hourly),
            "2024-02-29 23:00");
  for (const char* text : {"", "2023-02-29", "29.02.2024", "2024-2-9", "2024-02-29 08:30",
                           "2024-02-29 24:00", "2024-02-29x"})
    EXPECT_THROW(read_business_time(text, Cycle::hourly), Error) << text;
}

TEST(BusinessTime, ItsTextReadsBack) {
  EXPECT_TRUE(rc::check([] {
    const auto cycle = static_cast<Cycle>(*rc::gen::inRange(0, 3));
    const BusinessTime time = ticks_of_day(*rc::gen::inRange(-30'000, 200'000)) +
                              *rc::gen::inRange(0, 288) * length_of(cycle);
    RC_ASSERT(read_business_time(business_time_text(time, cycle), cycle) == time);
  }));
}

TEST(DateParameters, InBraces) {
  for (const auto& [inside, value] : {std::pair{"date", "20240229"},
                                      {"DATE", "2024-02-29"},
                                      {"date-29", "20240131"},
                                      {"DATE+1", "2024-03-01"},
                                      {"day", "29"},
                                      {"month-2", "12"},
                                      {"timestamp", "1709136000"},
                                      {"bizdate", "20240229"},
                                      {"bizmonth", "202402"},
                                      {"gmtdate", "20240301"},
                                      {"cyctime", "20240301091700"},
                                      {"yyyymmdd-7*2", "20240215"},
                                      {"yyyy-mm-dd-1", "2024-02-28"},
                                      {"yyyymm-3", "202311"},
                                      {"yy+1", "25"}})
    EXPECT_EQ(brace_value(inside, on("2024-02-29")), value) << inside;
  const RunTime early = on("2024-03-01 08:00", Cycle::hourly);
  EXPECT_EQ(brace_value("hour", early), "08");
  EXPECT_EQ(brace_value("HOUR", early), "8");
  EXPECT_EQ(brace_value("hour-9", early), "23");
  EXPECT_EQ(brace_value("cyctime", early), "20240301091700");
  for (const char* inside : {"", "Date", "dates", "date-", "date-1/2", "hh24", "yyyymmdd-x"})
    EXPECT_FALSE(brace_value(inside, early)) << inside;
}

TEST(DateParameters, InBrackets) {
  for (const auto& [inside, value] : {std::pair{"yyyymmdd", "20240331"},
                                      {"yyyymmdd-1", "20240330"},
                                      {"hh24-10/24", "23"},
                                      {"hh24miss-15/24/60", "090200"},
                                      {"yyyy-mm-dd hh24:mi-1-1/24", "2024-03-30 08:17"},
                                      {"add_months(yyyymmdd,-1)", "20240229"},
                                      {"add_months(yyyymm, 12)", "202503"}})
    EXPECT_EQ(bracket_value(inside, on("2024-03-30")), value) << inside;
  EXPECT_FALSE(bracket_value("hh24-1/0", on("2024-03-30")));
  EXPECT_THROW(bracket_value("yyyy+99999*99", on("2024-03-30")), Error);
}

TEST(Parameters, AnyTextIsFilledOrRefused) {
  const Parameters parameters({{"x", "1"}}, on("2024-02-29"));
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (const std::string& piece :
         *rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
             "${", "}", "{{", "}}", "$[", "]", "x", "date", "yyyy", "-", "+", "*", "/", "99999",
             "0", "'", "--", "/*", "\n", "set ", "=", ";")))
      text += piece;
    try {
      const std::string filled =
          parameters.filled(text, *rc::gen::element(Language::tsql, Language::spark));
      RC_ASSERT(text.find('{') != std::string::npos || filled == text);
      const Parameters others({{"y", text}}, on("2024-02-29"));
    } catch (const Error& error) {
      RC_ASSERT(error.number == 137 || error.number == errors::invalid_argument);
    }
  }));
}

TEST(Parameters, LeaveArraysAndJsonAlone) {
  const std::string text = R"(SELECT '{{1,2},{3,4}}', '{{"a"}}', '$[0]', '${}')";
  EXPECT_EQ(Parameters({}, on("2024-02-29")).filled(text), text);
}

}  // namespace
}  // namespace kontor::jobs
