#include "files/destination.h"

#include <filesystem>

#include <gtest/gtest.h>

#include "files/listing.h"
#include "files/reader_harness.h"
#include "files/text_file.h"

namespace kontor::files {
namespace {

namespace fs = std::filesystem;

TEST(Destination, ShowsAFileOnlyOnceItIsFinished) {
  const FolderOfFiles folder;
  Mounts mounts;
  mounts.add("s3://box", folder.path());
  {
    Destination destination(mounts);
    EXPECT_EQ(destination.presence_of("s3://box"), Presence::empty_folder);
    EXPECT_EQ(destination.presence_of("s3://box/a"), Presence::absent);
    const auto sink = destination.create("s3://box/a/b/c.txt");
    sink->write("one ");
    sink->write("two");
    EXPECT_TRUE(list_files(mounts, "s3://box").empty());
    sink->finish();
    EXPECT_EQ(destination.presence_of("s3://box/a"), Presence::folder);
    EXPECT_EQ(destination.presence_of("s3://box/a/b/c.txt"), Presence::file);
    destination.keep();
  }
  EXPECT_EQ(read_text_file(folder.path() + "/a/b/c.txt"), "one two");
}

TEST(Destination, RemovesWhatItMadeAndNothingElse) {
  const FolderOfFiles folder;
  const std::string old = folder.write("old.txt", "old").path;
  {
    Destination destination({});
    destination.create(folder.path() + "/a/b/finished.txt")->finish();
    destination.create(folder.path() + "/a/unfinished.txt")->write("half");
    EXPECT_EQ(error_of([&] { destination.create(old); }),
              "Cannot write '" + old + "': it exists already.");
    EXPECT_NE(error_of([&] { destination.create(old + "/below"); }), "");
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  EXPECT_EQ(read_text_file(old), "old");
}

TEST(Destination, CopiesAFileThatItCannotLink) {
  // It reads the file that its location names, while its path names none.
  struct Moved final : FileOpener {
    std::unique_ptr<FileBytes> open(const SourceFile& file) const override {
      return open_file({file.location, file.location, file.size});
    }
  };
  const FolderOfFiles folder;
  const std::string text = std::string(3 << 20, 'a') + "end";
  const SourceFile made = folder.write("made.txt", text);
  Destination destination({});
  destination.take(made, folder.path() + "/a/linked.txt");
  destination.take({made.path, made.path + ".gone", made.size, std::make_shared<Moved>()},
                   folder.path() + "/b/copied.txt");
  EXPECT_EQ(fs::hard_link_count(made.path), 2);
  EXPECT_TRUE(read_text_file(folder.path() + "/b/copied.txt") == text);
}

TEST(Destination, ReplacesAFileWholeOrNotAtAll) {
  const FolderOfFiles folder;
  const std::string path = folder.write("a.txt", "old").path;
  const std::string link = folder.path() + "/link";
  fs::create_symlink(path, link);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  replace_file(link)->write("half");
  EXPECT_EQ(read_text_file(path), "old");

  const auto sink = replace_file(link);
  sink->write("new");
  sink->finish();
  EXPECT_EQ(read_text_file(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
  EXPECT_EQ(error_of([&] { replace_file(folder.path()); }),
            "Cannot write '" + folder.path() + "': Is a directory.");
}

}  // namespace
}  // namespace kontor::files
