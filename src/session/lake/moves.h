// Makes changes to a table's folders atomic. New files are written to a hidden folder. The moves
// that put them in place, and old ones in the trash, commit with the transaction and are made after
// it, or after a crash when the warehouse is next opened.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "files/destination.h"
#include "session/private_file.h"
#include "session/runtime.h"
#include "types/lake_table.h"

namespace kontor::session::lake {

// Those of one statement, to one table. Nothing happens without record().
class FileChanges {
 public:
  // Waits for any other process that writes the same local folder.
  FileChanges(Runtime& runtime, const catalog::Entry& table);

  // As it was before these changes.
  const LakeTable& table() const { return table_; }

  // A name that no other file has.
  std::string new_name(std::string_view extension);
  // The file is to have this path once the sink has finished.
  std::unique_ptr<files::FileSink> create(const std::string& path);
  // Where an engine may make files, which take() then gives their paths. It need not exist.
  std::string workshop() const { return staging_ + "/work"; }
  void take(const std::string& made, const std::string& path, std::uint64_t size);
  // Of the file whose sink finished last.
  std::uint64_t last_size() const { return pending_.moves.back().size.value_or(0); }
  // Puts that file's checksum in its name, which it returns.
  std::string seal_last();
  void move(const files::SourceFile& file, const std::string& path);
  // Puts the visible files in and below the folder in the trash. Once for each folder.
  void clear(const std::string& folder);
  void record();

 private:
  class StagedSink;

  Runtime& runtime_;
  catalog::PendingMoves pending_;
  LakeTable table_;
  std::string token_;
  std::string staging_;

  int files_ = 0;
  std::uint32_t last_checksum_ = 0;
  bool has_staging_ = false;
};

// What the writes of the open transaction hold until it ends.
struct OpenWrites {
  // By their folders.
  std::map<std::string, std::unique_ptr<OpenFile>> locks;
  // The hidden folders, each with its credential, and what was staged in them.
  std::map<std::string, StoreCredential> hidden;
  std::vector<std::pair<std::string, StoreCredential>> staged;
};

// Once a transaction has ended: makes the moves that committed, and removes all else that was
// staged. A move that fails is reported and tried again later; until then the table is read as if
// it were made.
void settle(Runtime& runtime);

// The same when a warehouse is opened.
void recover(Runtime& runtime);

}  // namespace kontor::session::lake
