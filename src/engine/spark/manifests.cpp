#include "engine/spark/manifests.h"

#include <nlohmann/json.hpp>

#include "files/stores/store.h"

namespace kontor::engine::spark {
namespace {

using Json = nlohmann::json;

std::string key_of(catalog::ObjectId id) { return formatted("{}{}/", manifest_notes, id); }

// It names the files without their folder, so that the storage can be moved.
std::string note_of(const Manifest& manifest) {
  Json files = Json::array();
  for (const DataFile& file : manifest.files) {
    files.push_back({file.path.substr(file.path.rfind('/') + 1), file.bytes, file.rows,
                     file.first_id, file.last_id});
  }
  return Json{{"schema", manifest.schema},
              {"keys", manifest.keys},
              {"next_id", manifest.next_id},
              {"files", std::move(files)}}
      .dump();
}

}  // namespace

Manifests::Manifests(Connection& embedded, SharedStorage& storage)
    : embedded_(embedded), storage_(storage) {}

Manifests::~Manifests() {
  end(Outcome::undone);
  for (const auto& [id, manifest] : temporaries_) {
    for (const DataFile& file : manifest->files) files::local_store()->remove_file(file.path);
  }
}

Manifest Manifests::parsed(const std::string& note) const {
  const Json json = Json::parse(note);
  Manifest manifest{json.at("schema"), json.at("keys"), json.at("next_id")};
  for (const Json& file : json.at("files")) {
    manifest.files.push_back({storage_.tables() + "/" + file.at(0).get<std::string>(), file.at(1),
                              file.at(2), file.at(3), file.at(4)});
  }
  return manifest;
}

std::optional<Manifest> Manifests::find(catalog::ObjectId id) const {
  if (id < 0) {
    const auto found = temporaries_.find(id);
    return found == temporaries_.end() ? std::nullopt : std::optional(*found->second);
  }
  const std::vector<Note> notes = embedded_.notes(key_of(id));
  return notes.empty() ? std::nullopt : std::optional(parsed(notes[0].text));
}

DataFiles Manifests::all_files() const {
  DataFiles files;
  for (const Note& note : embedded_.notes(manifest_notes)) {
    for (DataFile& file : parsed(note.text).files) files.push_back(std::move(file));
  }
  return files;
}

void Manifests::begin() {
  hold_.emplace(storage_);
  temporaries_before_ = temporaries_;
}

void Manifests::store(catalog::ObjectId id, const Manifest* manifest) {
  if (id > 0) {
    manifest != nullptr ? embedded_.put_note(key_of(id), note_of(*manifest))
                        : embedded_.erase_notes(key_of(id));
  } else if (manifest != nullptr) {
    temporaries_[id] = std::make_shared<const Manifest>(*manifest);
  } else {
    temporaries_.erase(id);
  }
}

// No one else has seen a file that this transaction made.
void Manifests::give_up(const std::string& path) {
  made_.erase(path) > 0 ? files::local_store()->remove_file(path) : dropped_.push_back(path);
}

void Manifests::put(catalog::ObjectId id, Manifest manifest) {
  std::set<std::string> old;
  for (const DataFile& file : find(id).value_or(Manifest()).files) old.insert(file.path);
  DataFiles added;
  std::erase_if(manifest.files, [&](const DataFile& file) {
    if (old.erase(file.path) > 0) return false;
    added.push_back(file);
    return true;
  });
  storage_.take(added, id > 0);
  for (const DataFile& file : added) {
    made_.insert(file.path);
    manifest.next_id = std::max(manifest.next_id, file.last_id + 1);
    manifest.files.push_back(file);
  }
  std::ranges::sort(manifest.files, {}, &DataFile::first_id);
  store(id, &manifest);
  for (const std::string& path : old) give_up(path);
}

void Manifests::erase(catalog::ObjectId id) {
  const std::optional<Manifest> old = find(id);
  if (!old) return;
  store(id, nullptr);
  for (const DataFile& file : old->files) give_up(file.path);
}

void Manifests::rename(catalog::ObjectId from, catalog::ObjectId to) {
  const std::optional<Manifest> manifest = find(from);
  if (!manifest) return;
  store(from, nullptr);
  store(to, &*manifest);
}

// After a commit that failed, the next opening sees which files count.
void Manifests::end(Outcome outcome) {
  if (!hold_) return;
  if (outcome == Outcome::committed) {
    storage_.retire(std::move(dropped_));
  } else {
    temporaries_ = std::move(temporaries_before_);
  }
  if (outcome == Outcome::undone) {
    for (const std::string& path : made_) files::local_store()->remove_file(path);
  }
  made_.clear();
  dropped_.clear();
  hold_.reset();
}

}  // namespace kontor::engine::spark
