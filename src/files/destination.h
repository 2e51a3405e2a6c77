// Writing files, to a local folder or a store, so that a failure leaves nothing behind.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "files/mounts.h"
#include "types/calendar.h"
#include "types/store_credential.h"

namespace kontor::files {

// A file that is written in sequence, by one thread at a time. It appears whole at finish(), and
// not at all if the sink is destroyed before. Errors name the file.
class FileSink {
 public:
  virtual ~FileSink() = default;

  // Not buffered for a local file, so pass large pieces.
  virtual void write(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

// A folder is empty if it holds nothing at all, so hidden files count.
enum class Presence : std::uint8_t { absent, file, empty_folder, folder };

class Store;
struct SourceFile;

// The files that one statement writes. Unless keep() is called, the destructor removes them and the
// folders that were made for them. For one thread at a time; it must outlive its sinks.
class Destination {
 public:
  explicit Destination(Mounts mounts, StoreCredential credential = {});
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination();

  Presence presence_of(std::string_view location) const;
  void require_absent(std::string_view location) const;
  // Makes the folders above the file. Throws if the location exists.
  std::unique_ptr<FileSink> create(std::string_view location);
  // The same for a local file that is already written, and that its owner then removes.
  void take(const SourceFile& made, std::string_view location);
  void keep() { created_.clear(); }

 private:
  struct Created {
    std::shared_ptr<const Store> store;
    std::string path;
    bool is_folder = false;
  };

  std::shared_ptr<const Store> store_of(const Place& place) const;
  // Makes the folders above it.
  Place prepare(std::string_view location);
  std::unique_ptr<FileSink> create_at(const Place& place, std::string_view location);

  Mounts mounts_;
  StoreCredential credential_;
  std::vector<Created> created_;
};

// One local file, which takes the place of any that is there at finish(). Its folder must exist. A
// pipe or a device is written to directly.
std::unique_ptr<FileSink> replace_file(const std::string& path);

// As in 20240229-133000, in local time, for the names of files and folders.
std::string time_stamp(OffsetTime time);

}  // namespace kontor::files
