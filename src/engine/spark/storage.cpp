#include "engine/spark/storage.h"

#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

#include "engine/spark/client.h"
#include "files/file_errors.h"
#include "files/stores/store.h"

namespace kontor::engine::spark {
namespace {

constexpr std::chrono::minutes longest_afterlife(5);

// Spark does not wait for the disk.
void flush_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  close(descriptor);
  if (cause != 0)
    throw Error(errors::file_unwritable, "Cannot write '{}': {}.", path,
                std::generic_category().message(cause));
}

}  // namespace

SharedStorage::Hold::Hold(SharedStorage& storage) : storage_(storage) {
  const std::scoped_lock lock(storage.mutex_);
  place_ = storage.holds_.insert(storage.epoch_);
}

SharedStorage::Hold::~Hold() {
  {
    const std::scoped_lock lock(storage_.mutex_);
    storage_.holds_.erase(place_);
  }
  storage_.remove_unread();
}

SharedStorage::SharedStorage(const std::string& folder)
    : tables_(folder + "/tables"), work_(folder + "/work") {}

SharedStorage::~SharedStorage() {
  for (const auto& [folder, time] : abandoned_) files::local_store()->remove_all(folder);
}

void SharedStorage::keep_only(const std::set<std::string>& paths) const {
  const auto store = files::local_store();
  for (const std::string& name : store->names_in(work_)) store->remove_all(work_ + "/" + name);
  for (const std::string& name : store->names_in(tables_)) {
    if (!paths.contains(tables_ + "/" + name)) store->remove_file(tables_ + "/" + name);
  }
}

std::string SharedStorage::new_work_folder() const { return work_ + "/" + unique_name(); }

void SharedStorage::discard_work(const std::string& folder, bool is_abandoned) {
  std::vector<std::string> folders{folder};
  {
    const std::scoped_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    for (const auto& [older, time] : abandoned_) folders.push_back(older);
    std::erase_if(abandoned_, [&](const auto& it) { return it.second + longest_afterlife < now; });
    if (is_abandoned) abandoned_[folder] = now;
  }
  for (const std::string& each : folders) files::local_store()->remove_all(each);
}

void SharedStorage::take(DataFiles& files, bool is_lasting) const {
  for (DataFile& file : files) {
    if (is_lasting) flush_file(file.path);
  }
  for (DataFile& file : files) {
    const std::string path = formatted("{}/{}.parquet", tables_, unique_name());
    std::error_code failure;
    std::filesystem::rename(file.path, path, failure);
    if (failure)
      throw Error(errors::file_unwritable, "Cannot write '{}': {}.", path, failure.message());
    file.path = path;
  }
  if (is_lasting && !files.empty()) files::local_store()->flush(tables_);
}

void SharedStorage::retire(std::vector<std::string> paths) {
  if (paths.empty()) return;
  {
    const std::scoped_lock lock(mutex_);
    retired_.emplace_back(++epoch_, std::move(paths));
  }
  remove_unread();
}

void SharedStorage::remove_unread() {
  std::vector<std::string> paths;
  {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t oldest = holds_.empty() ? epoch_ : *holds_.begin();
    for (; !retired_.empty() && retired_.front().first <= oldest; retired_.pop_front())
      paths.insert(paths.end(), retired_.front().second.begin(), retired_.front().second.end());
  }
  for (const std::string& path : paths) files::local_store()->remove_file(path);
}

}  // namespace kontor::engine::spark
