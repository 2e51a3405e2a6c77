#include "files/destination.h"

#include <filesystem>
#include <utility>

#include "base/error.h"
#include "files/file_errors.h"
#include "files/source_file.h"
#include "files/stores/store.h"

namespace kontor::files {

Destination::Destination(Mounts mounts, StoreCredential credential)
    : mounts_(std::move(mounts)), credential_(std::move(credential)) {}

Destination::~Destination() {
  for (; !created_.empty(); created_.pop_back()) {
    const auto& [store, path, is_folder] = created_.back();
    is_folder ? store->remove_folder(path) : store->remove_file(path);
  }
}

std::shared_ptr<const Store> Destination::store_of(const Place& place) const {
  return place.is_remote ? remote_store(place.target, credential_) : local_store();
}

Presence Destination::presence_of(std::string_view location) const {
  const Place place = mounts_.open(location);
  return in_file(without_secrets(location),
                 [&] { return store_of(place)->presence_of(place.target); });
}

void Destination::require_absent(std::string_view location) const {
  if (presence_of(location) == Presence::absent) return;
  throw Error(errors::file_unwritable, "Cannot write '{}': it exists already.",
              without_secrets(location));
}

Place Destination::prepare(std::string_view location) {
  require_absent(location);
  Place place = mounts_.open(location);
  const std::shared_ptr<const Store> store = store_of(place);
  for (std::string& folder : store->make_folders_above(place.target)) {
    created_.push_back({store, std::move(folder), true});
  }
  return place;
}

std::unique_ptr<FileSink> Destination::create(std::string_view location) {
  return create_at(prepare(location), location);
}

std::unique_ptr<FileSink> Destination::create_at(const Place& place, std::string_view location) {
  const std::shared_ptr<const Store> store = store_of(place);
  std::unique_ptr<FileSink> sink = store->create(place.target, without_secrets(location));
  created_.push_back({store, place.target});
  return sink;
}

void Destination::take(const SourceFile& made, std::string_view location) {
  const Place place = prepare(location);
  if (!place.is_remote) {
    std::error_code elsewhere;
    std::filesystem::create_hard_link(made.path, place.target, elsewhere);
    if (!elsewhere) {
      created_.push_back({local_store(), place.target});
      return;
    }
  }
  // A store, or another file system, needs the bytes.
  const std::unique_ptr<FileSink> sink = create_at(place, location);
  each_block(*open_file(made), made.size, [&](std::string_view block) { sink->write(block); });
  sink->finish();
}

std::unique_ptr<FileSink> replace_file(const std::string& path) {
  return local_store()->create(path, path);
}

std::string time_stamp(OffsetTime time) {
  const CivilDate date = civil_date(day_of_ticks(time.local_ticks()));
  const CivilTime clock = civil_time(time.local_ticks());
  return formatted("{:04}{:02}{:02}-{:02}{:02}{:02}", date.year, date.month, date.day, clock.hour,
                   clock.minute, clock.second);
}

}  // namespace kontor::files
