// Two tests for each file under tests/sql, in the process and through a server, and the tests of
// the function list and the runner itself.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include <boost/algorithm/string/replace.hpp>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "bind/aggregates.h"
#include "bind/functions/function.h"
#include "bind/table_functions.h"
#include "files/text_file.h"
#include "runner/answers.h"
#include "runner/function_list.h"
#include "runner/replay.h"
#include "runner/statement_list.h"

namespace kontor::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* function_page = KONTOR_SOURCE_DIR "/docs/functions.md";
constexpr const char* statement_page = KONTOR_SOURCE_DIR "/docs/statements.md";
constexpr std::pair<Language, const char*> dialect_pages[] = {
    {Language::spark, KONTOR_SOURCE_DIR "/docs/spark-functions.md"},
    {Language::postgres, KONTOR_SOURCE_DIR "/docs/postgres-functions.md"}};
constexpr const char* sql_folder = KONTOR_SOURCE_DIR "/tests/sql";

class FileTest final : public ::testing::Test {
 public:
  FileTest(std::string path, bool is_served) : path_(std::move(path)), is_served_(is_served) {}

 private:
  void TestBody() override {
    for (const Failure& failure : replay(files::read_text_file(path_),
                                         *(is_served_ ? start_served() : start_in_process()))) {
      ADD_FAILURE_AT(path_.c_str(), failure.line) << failure.description;
    }
  }

  std::string path_;
  bool is_served_;
};

// In sorted order, so that all shards number the tests alike.
std::vector<fs::path> test_files() {
  std::vector<fs::path> paths;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sql_folder, missing)) {
    if (entry.path().extension() == ".test") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

void register_files() {
  for (const fs::path& path : test_files()) {
    // Each attempt logs in anew, and thousands of real logins take minutes.
    const bool has_attempts = files::read_text_file(path).find("\nattempts ") != std::string::npos;
    for (const bool is_served : {false, true}) {
      if (is_served && has_attempts) continue;
      const std::string suite =
          (is_served ? "served/" : "") + path.parent_path().lexically_relative(sql_folder).native();
      ::testing::RegisterTest(suite.c_str(), path.stem().c_str(), nullptr, nullptr, path.c_str(), 1,
                              [=]() -> ::testing::Test* { return new FileTest(path, is_served); });
    }
  }
}

// For tests/cluster, which judges them: the failures' lines and descriptions, each with a zero byte
// after it.
int replay_on_cluster(const std::string& address, const std::string& path) try {
  for (const Failure& failure : replay(files::read_text_file(path), *start_in_process(address)))
    std::cout << failure.line << '\n' << failure.description << '\0';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Small limits are common, and unoptimised frames are large.
void enlarge_stack() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min<rlim_t>(stack.rlim_max, 64 << 20);
  setrlimit(RLIMIT_STACK, &stack);
}

TEST(FunctionList, ExamplesGiveTheirResults) {
  const auto server = start_in_process();
  for (const bind::Family& family : bind::function_families()) {
    for (const bind::Function& function : family.functions) {
      const std::string record = formatted("query\nSELECT {}\n----\n{}", function.example,
                                           function.result.empty() ? "(empty)" : function.result);
      for (const Failure& failure : replay(record, *server)) ADD_FAILURE() << failure.description;
    }
  }
}

TEST(FunctionList, QueriesGiveTheirRows) {
  const auto server = start_in_process();
  for (const auto& examples : {bind::aggregate_examples(), bind::table_function_examples()}) {
    for (const auto& [name, example] : examples) {
      const std::string record = formatted(
          "query rowsort\nWITH t AS (SELECT n FROM (VALUES (1), (2), (2), (5)) v "
          "(n))\n{}\n----\n{}",
          example.text, boost::replace_all_copy(std::string(example.result), ", ", "\n"));
      for (const Failure& failure : replay(record, *server)) {
        ADD_FAILURE() << name << ": " << failure.description;
      }
    }
  }
}

TEST(FunctionList, PageIsCurrent) {
  EXPECT_TRUE(files::read_text_file(function_page) == function_list())
      << "Write docs/functions.md again: cmake --build --preset release --target function_list";
}

TEST(FunctionList, PagesOfTheOtherDialectsAreCurrent) {
  for (const auto& [language, path] : dialect_pages) {
    const std::string page = function_list(language);
    EXPECT_EQ(page.find("`ERROR "), std::string::npos) << path;
    EXPECT_TRUE(files::read_text_file(path) == page)
        << "Write " << path << " again: cmake --build --preset release --target function_list";
  }
}

TEST(StatementList, ExamplesRunInOrder) {
  for (const Failure& failure : replay(statement_records(), *start_in_process())) {
    ADD_FAILURE() << failure.description;
  }
}

TEST(StatementList, HasEveryKindOfStatement) {
  EXPECT_EQ(statements_without_example(), std::vector<std::size_t>())
      << "These alternatives of StatementNode need an example in runner/statement_list.cpp.";
}

TEST(StatementList, PageIsCurrent) {
  EXPECT_TRUE(files::read_text_file(statement_page) == statement_list())
      << "Write docs/statements.md again: cmake --build --preset release --target function_list";
}

TEST(Runner, FindsFiles) { EXPECT_FALSE(test_files().empty()); }

TEST(Runner, FailsWhatIsWrongAndGoesOn) {
  const auto server = start_in_process();
  EXPECT_EQ(replay("# Only a comment.\n", *server).size(), 1);
  for (const char* wrong : {
           "quarry\nSELECT 1\n----\n1",
           "query\nSELECT 1",
           "query\nSELECT 1\n----\n2",
           "query\nSELECT 1\n----",
           "query\nSELECT 1 / 0\n----",
           "query sorted\nSELECT 1\n----\n1",
           "query names\nSELECT 1 AS a\n----\nb\n1",
           "query types\nSELECT 1\n----\nbigint\n1",
           "statement ok",
           "statement ok\nSELECT 1\nGO\nSELECT 1 / 0",
           "statement error 8134\nSELECT 1",
           "statement error 208\nSELECT 1 / 0",
           "statement error 8134\nSELECT 1 / 0\n----\nother words",
           "messages\nPRINT 'a'\n----\nb",
           "restart\nSELECT 1",
       }) {
    const auto failures = replay(formatted("{0}\n\n# Again.\n{0}\n", wrong), *server);
    ASSERT_EQ(failures.size(), 2) << wrong;
    EXPECT_EQ(failures[1].line, 4 + std::ranges::count(std::string_view(wrong), '\n'));
  }
}

}  // namespace
}  // namespace kontor::testing

int main(int count, char** arguments) {
  using namespace kontor::testing;
  setenv("TZ", "UTC", 1);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet.
  if (count == 2 && std::string_view(arguments[1]) == "--write-function-list") {
    for (const auto& [language, path] : dialect_pages) {
      if (!(std::ofstream(path) << function_list(language)).flush().good()) return 1;
    }
    const bool written = (std::ofstream(function_page) << function_list()).flush().good() &&
                         (std::ofstream(statement_page) << statement_list()).flush().good();
    return written ? 0 : 1;
  }
  enlarge_stack();
  if (count == 4 && std::string_view(arguments[1]) == "--cluster")
    return replay_on_cluster(arguments[2], arguments[3]);
  if (count >= 2 && std::string_view(arguments[1]) == "--answer") {
    answer_requests(*start_in_process(count > 2 ? arguments[2] : ""), std::cin, std::cout);
    return 0;
  }
  ::testing::InitGoogleTest(&count, arguments);
  register_files();
  return RUN_ALL_TESTS();
}
