#include "files/listing.h"

#include <filesystem>

#include <gtest/gtest.h>

#include "files/reader_harness.h"
#include "files/text_file.h"

namespace kontor::files {
namespace {

using namespace std::string_literals;

struct Case {
  std::string input;
  std::string wanted;
};

void expect_errors(const std::vector<Case>& cases, const auto& action) {
  for (const Case& test : cases) {
    const std::string message = error_of([&] { action(test.input); });
    EXPECT_NE(message.find(test.wanted), std::string::npos) << test.input << ": " << message;
    EXPECT_EQ(message.find("secret"), std::string::npos) << message;
  }
}

TEST(Mounts, MapWholeSegmentsOfTheLongestPrefix) {
  const FolderOfFiles folder;
  folder.write("Sub/Größe.csv", "");
  Mounts mounts;
  mounts.add("https://host.example/box/deep/", "/deep");
  mounts.add("https://host.example/box", "/box");
  mounts.add("wasbs://box@host.example", "/wasbs");
  mounts.add("/var/in", "/in");
  mounts.add("C:\\Data", folder.path());
  mounts.add("\\\\server\\share\\", folder.path());
  const std::vector<Case> cases{
      {"https://HOST.example/box/a%20b.csv?sig=secret", "/box/a b.csv"},
      {"https://host.example/box/deep/a", "/deep/a"},
      {"https://host.example/box/deeper/../a", "/box/a"},
      {"wasbs://box@host.example//v1/", "/wasbs/v1"},
      {"/var/in/a", "/in/a"},
      {"/var/inbox/a", "/var/inbox/a"},
      {"var/in/../a", "var/in/../a"},
      {"c:/DATA\\sub/GRÖßE.CSV", folder.path() + "/Sub/Größe.csv"},
      {"\\\\SERVER\\Share\\SUB\\New", folder.path() + "/Sub/New"},
  };
  for (const Case& test : cases) EXPECT_EQ(mounts.resolve(test.input), test.wanted);
  expect_errors({{"https://host.example/boxes/a?sig=secret", "--mount 'https://host.example=DIR'"},
                 {"https://host.example/BOX/a", "--mount"},
                 {"ftp://me:secret@host.example/a", "--mount 'ftp://me@host.example=DIR'"},
                 {"s3://key:a/secret?@box/a@b", "'s3://key@box/a@b'"},
                 {"http://host.example:80/a@b?c=secret", "'http://host.example:80/a@b'"},
                 {"D:\\in\\a.csv", "--mount 'D:\\in=DIR'"},
                 {"https://host.example/box/a/../../b?secret", "inside its mount"},
                 {"https://host.example/box/%2e%2e%2fb", "inside its mount"},
                 {"C:\\Data\\..\\b", "inside its mount"},
                 {"a\0b"s, "NUL"}},
                [&](const std::string& location) { mounts.resolve(location); });
}

TEST(Listing, FindsVisibleFilesInOrder) {
  const FolderOfFiles folder;
  for (const char* name : {"b.csv", "a.txt", "_SUCCESS", ".b.csv", "sub/c.csv", "sub/D.CSV",
                           "_old/e.csv", "odd/[*].txt"}) {
    folder.write(name, name);
  }
  std::filesystem::create_directory(folder.path() + "/empty");
  Mounts mounts;
  mounts.add("s3://box", folder.path());
  mounts.add("C:\\in", folder.path());
  const std::vector<Case> cases{
      {"s3://box?secret",
       "s3://box/a.txt s3://box/b.csv s3://box/odd/[*].txt s3://box/sub/D.CSV s3://box/sub/c.csv "},
      {"s3://box/_SUCCESS", "s3://box/_SUCCESS "},
      {"s3://box/_old/", "s3://box/_old/e.csv "},
      {"s3://box/empty", ""},
      {"s3://box/*.csv", "s3://box/b.csv s3://box/sub/c.csv "},
      {"s3://box/_o*/*.csv", "s3://box/_old/e.csv "},
      {"s3://box/s*b", "s3://box/sub/D.CSV s3://box/sub/c.csv "},
      {"s3://box/odd/[\\*].txt", "s3://box/odd/[*].txt "},
      {"s3://box/odd/[*", "s3://box/odd/[*].txt "},
      {"C:\\in\\S*\\*.csv", "C:\\in\\sub\\D.CSV C:\\in\\sub\\c.csv "},
  };
  for (const Case& test : cases) {
    std::string locations;
    for (const SourceFile& file : list_files(mounts, test.input, {FileSelection::wildcard})) {
      locations += file.location + ' ';
      EXPECT_EQ(file.path, folder.path() + '/' + read_text_file(file.path));
      EXPECT_EQ(file.size, read_text_file(file.path).size());
    }
    EXPECT_EQ(locations, test.wanted);
  }
  EXPECT_NE(error_of([&] { list_files(mounts, "s3://box/*.csv"); }), "");

  std::filesystem::create_directory_symlink("..", folder.path() + "/sub/up");
  expect_errors({{"s3://box/none?secret", "'s3://box/none' does not exist. Its mount leads to"},
                 {"s3://box/odd/*.csv", "No file matches"},
                 {"s3://box/a.txt/*", "No file matches"},
                 {"s3://box", "leads to a folder above it"}},
                [&](const std::string& location) {
                  list_files(mounts, location, {FileSelection::wildcard});
                });
}

TEST(TextFile, IsUtf8OrMarkedUtf16) {
  const FolderOfFiles folder;
  const auto read = [&](const std::string& bytes) {
    return read_text_file(folder.write("a.sql", bytes).path);
  };
  for (const std::string& bytes :
       {"ë\n"s, "\xEF\xBB\xBFë\n"s, "\xFF\xFE\xEB\0\n\0"s, "\xFE\xFF\0\xEB\0\n"s}) {
    EXPECT_EQ(read(bytes), "ë\n");
  }
  expect_errors({{"a\n\xEB\n", "a.sql, line 2: The text is not valid UTF-8"},
                 {"\xFF\xFE\n\0\0\xD8"s, "line 2: The text is not valid UTF-16"},
                 {"\xFF\xFEx", "not valid UTF-16"}},
                read);
  expect_errors({{folder.path() + "/none.sql", "No such file"}, {folder.path(), "Is a directory"}},
                read_text_file);
}

}  // namespace
}  // namespace kontor::files
