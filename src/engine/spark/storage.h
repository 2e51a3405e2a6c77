// The folder that Kontor and the cluster share. Which files are a table's is in its manifest alone,
// so a file that is here does nothing until a commit names it.
//
//   tables/   the data files
//   work/     a folder for each running statement
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/spark/data_files.h"

namespace kontor::engine::spark {

// For any number of threads.
class SharedStorage {
 public:
  // No file that a snapshot can name is removed while a hold that is older than the snapshot lasts.
  class Hold {
   public:
    explicit Hold(SharedStorage& storage);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold();

   private:
    SharedStorage& storage_;
    std::multiset<std::uint64_t>::iterator place_;
  };

  explicit SharedStorage(const std::string& folder);
  SharedStorage(const SharedStorage&) = delete;
  SharedStorage& operator=(const SharedStorage&) = delete;
  ~SharedStorage();

  const std::string& tables() const { return tables_; }

  // Removes all that a process which was killed has left.
  void keep_only(const std::set<std::string>& paths) const;

  // It does not exist yet.
  std::string new_work_folder() const;
  // If the cluster may still be writing there, this is repeated for some minutes.
  void discard_work(const std::string& folder, bool is_abandoned);

  // Moves files from a work folder to the tables'. Lasting ones are on the disk when this returns.
  void take(DataFiles& files, bool is_lasting) const;
  // For files that a commit has dropped, which older snapshots may still read.
  void retire(std::vector<std::string> paths);

 private:
  using Clock = std::chrono::steady_clock;

  void remove_unread();

  std::string tables_;
  std::string work_;
  std::mutex mutex_;
  // Counts the calls of retire().
  std::uint64_t epoch_ = 0;
  std::multiset<std::uint64_t> holds_;
  std::deque<std::pair<std::uint64_t, std::vector<std::string>>> retired_;
  std::map<std::string, Clock::time_point> abandoned_;
};

}  // namespace kontor::engine::spark
