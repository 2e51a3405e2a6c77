// The warehouse's folder, and what it may hold of passwords and secrets.
#include "session/warehouse.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include <gtest/gtest.h>

#include "base/temporary_folder.h"
#include "session/session.h"

namespace kontor::session {
namespace {

namespace fs = std::filesystem;

class FirstError final : public Output {
 public:
  void begin_result(std::span<const ResultColumn> /*columns*/) override {}
  void rows(std::span<const Vector> /*columns*/, std::size_t /*count*/) override {}
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view /*text*/) override {}
  void error(const Error& error) override { number = number == 0 ? error.number : number; }

  int number = 0;
};

class WarehouseFolder : public testing::Test {
 protected:
  // The number of the first error, or 0.
  int run(std::string_view batch) const {
    Warehouse warehouse(folder, {});
    FirstError output;
    Session(warehouse, {}).run(batch, output, 1);
    return output.number;
  }

  void write(const std::string& name, const std::string& text) const {
    fs::create_directories(folder);
    std::ofstream(folder / name) << text;
  }

  std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> files;
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
      files[file.path().filename()] =
          (std::ostringstream() << std::ifstream(file.path()).rdbuf()).str();
    }
    return files;
  }

  std::vector<fs::path> key_files() const {
    std::vector<fs::path> paths;
    for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
      if (file.path().filename().native().starts_with("master-key")) paths.push_back(file);
    }
    return paths;
  }

  void expect_refused_untouched(const std::string& cause) const {
    const auto before = std::pair(contents(), fs::status(folder).permissions());
    try {
      const Warehouse warehouse(folder, {});
      ADD_FAILURE() << "opened in spite of: " << cause;
    } catch (const Error& error) {
      EXPECT_NE(error.message.find(cause), std::string::npos) << error.message;
    }
    EXPECT_TRUE(before == std::pair(contents(), fs::status(folder).permissions()));
  }

  TemporaryFolder temporary;
  fs::path root = temporary.path;
  fs::path folder = root / "warehouse";
};

TEST_F(WarehouseFolder, IsPrivateAndHoldsNoSecretInTheClear) {
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::all);
  ASSERT_EQ(
      run("CREATE LOGIN ann WITH PASSWORD = 'hunter2-a';"
          "CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'hunter2-b';"
          "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'me', SECRET = 'hunter2-c';"
          "CREATE EXTERNAL DATA SOURCE s WITH (LOCATION = 'https://a.example/b?sig=hunter2')"),
      0);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  for (const auto& [name, bytes] : contents()) {
    EXPECT_EQ(fs::status(folder / name).permissions(),
              fs::perms::owner_read | fs::perms::owner_write)
        << name;
    EXPECT_EQ(bytes.find("hunter2"), std::string::npos) << name;
  }
}

TEST_F(WarehouseFolder, RefusesAFolderOfOtherFiles) {
  write("data.duckdb", "someone else's");
  expect_refused_untouched("not a Kontor warehouse");
}

TEST_F(WarehouseFolder, RefusesANewerOrDamagedFormatAndALostDataFile) {
  ASSERT_EQ(run("CREATE TABLE t (a int)"), 0);
  write("kontor-format", "1000\n");
  expect_refused_untouched("newer Kontor");
  write("kontor-format", "");
  expect_refused_untouched("damaged");
  write("kontor-format", "1\n");
  fs::rename(folder / "data.duckdb", root / "aside");
  expect_refused_untouched("lost its data file");
  fs::rename(root / "aside", folder / "data.duckdb");
  EXPECT_EQ(run("SELECT a FROM t"), 0);
}

TEST_F(WarehouseFolder, IsOpenOnceAtATime) {
  const Warehouse first(folder, {});
  try {
    const Warehouse second(folder, {});
    ADD_FAILURE() << "opened twice";
  } catch (const Error& error) {
    EXPECT_NE(error.message.find("in use"), std::string::npos) << error.message;
  }
}

TEST_F(WarehouseFolder, FinishesACreationThatWasCutShort) {
  write("kontor-format.new", "");
  write("data.duckdb", "half a header");
  EXPECT_EQ(run("CREATE TABLE t (a int)"), 0);
  EXPECT_EQ(run("SELECT a FROM t"), 0);
}

TEST_F(WarehouseFolder, CannotBeAFile) {
  std::ofstream(folder) << "text";
  EXPECT_THROW(Warehouse(folder, {}), Error);
}

TEST_F(WarehouseFolder, KeepsAKeyFileForAsLongAsTheKeyMayComeBack) {
  ASSERT_EQ(run("BEGIN TRAN; CREATE MASTER KEY; ROLLBACK; CREATE MASTER KEY"), 0);
  const std::vector<fs::path> files = key_files();
  EXPECT_EQ(files.size(), 1U);
  ASSERT_EQ(run("BEGIN TRAN; DROP MASTER KEY; ROLLBACK"), 0);
  EXPECT_EQ(key_files(), files);
  ASSERT_EQ(run("DROP MASTER KEY"), 0);
  EXPECT_TRUE(key_files().empty());
}

TEST_F(WarehouseFolder, ThePasswordOpensAKeyWhoseFileIsLost) {
  ASSERT_EQ(run("CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'old';"
                "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'me', SECRET = 's'"),
            0);
  fs::remove(key_files().at(0));
  const std::string regenerate = "ALTER MASTER KEY REGENERATE WITH ENCRYPTION BY PASSWORD = 'new'";
  EXPECT_EQ(run(regenerate), 15581);
  EXPECT_EQ(run("OPEN MASTER KEY DECRYPTION BY PASSWORD = 'old';" + regenerate), 0);
  EXPECT_EQ(run(regenerate), 0);
}

}  // namespace
}  // namespace kontor::session
