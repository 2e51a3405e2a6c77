#include "session/request_log.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include <gtest/gtest.h>

#include "base/temporary_folder.h"

namespace kontor::session {
namespace {

namespace fs = std::filesystem;

class RequestLogTest : public testing::Test {
 protected:
  static void complete(RequestLog& log, std::string command) {
    log.end(*log.begin({51, "sa", 5, std::move(command)}), nullptr);
  }

  fs::path file() const { return fs::path(folder) / "requests.sqlite"; }

  TemporaryFolder temporary;
  std::string folder = temporary.path;
};

TEST_F(RequestLogTest, OutlivesItsProcessAndFailsWhatWasLeftRunning) {
  int session = 0;
  {
    RequestLog log(folder);
    session = log.begin_session();
    complete(log, "done");
    const Error cancelled(errors::cancelled, "stopped");
    log.end(*log.begin({session}), &cancelled);
    log.begin({session});
  }
  RequestLog log(folder);
  const std::vector<LoggedRequest> requests = log.requests();
  ASSERT_EQ(requests.size(), 3U);
  EXPECT_EQ(requests[0].status, RequestStatus::completed);
  EXPECT_EQ(requests[1].status, RequestStatus::cancelled);
  EXPECT_EQ(requests[2].status, RequestStatus::failed);
  EXPECT_GT(log.begin_session(), session);
  EXPECT_GT(log.begin({})->request, requests[2].number);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST_F(RequestLogTest, KeepsTheMostRecentRequests) {
  RequestLog log(folder);
  for (int i = 0; i < RequestLog::max_entries + 7; ++i) complete(log, std::to_string(i));
  const std::vector<LoggedRequest> requests = log.requests();
  ASSERT_EQ(requests.size(), std::size_t{RequestLog::max_entries});
  EXPECT_EQ(requests.front().command, "7");
  EXPECT_EQ(log.sessions().at(0).requests, RequestLog::max_entries + 7);
}

TEST_F(RequestLogTest, IsBoundedInBytes) {
  RequestLog log(folder);
  for (int i = 0; i < 100; ++i) complete(log, std::string(RequestLog::max_command + 1, 'x'));
  const std::vector<LoggedRequest> requests = log.requests();
  EXPECT_EQ(requests.back().number, 100);
  EXPECT_EQ(requests.back().command.size(), RequestLog::max_command);
  EXPECT_LT(fs::file_size(file()), RequestLog::max_bytes * 5 / 4);
}

TEST_F(RequestLogTest, WorksWhateverPartOfItsFileIsDamaged) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the cases must repeat.
  for (int round = 0; round < 40; ++round) {
    {
      RequestLog log(folder);
      for (int i = 0; i < 100; ++i) complete(log, "before");
    }
    std::fstream stream(file(), std::ios::in | std::ios::out | std::ios::binary);
    stream.seekp(round == 0 ? 0 : static_cast<std::streamoff>(random() % fs::file_size(file())));
    for (int i = 0; i < 2000; ++i) stream.put(static_cast<char>(random()));
    stream.close();

    RequestLog log(folder);
    log.requests();
    complete(log, "after");
    const std::vector<LoggedRequest> requests = log.requests();
    ASSERT_FALSE(requests.empty()) << round;
    EXPECT_EQ(requests.back().command, "after") << round;
  }
}

TEST_F(RequestLogTest, DropsEntriesWhereItHasNoFile) {
  RequestLog log(folder + "/missing");
  complete(log, "lost");
  EXPECT_TRUE(log.requests().empty());
}

}  // namespace
}  // namespace kontor::session
