#include "session/new_folder.h"

#include <fcntl.h>
#include <sodium.h>

#include "files/stores/store.h"
#include "session/private_file.h"
#include "types/hex.h"

namespace kontor::session {

namespace fs = std::filesystem;

NewFolder::NewFolder(fs::path folder)
    : path(std::move(folder)), is_made_(fs::create_directories(path)) {
  if (!fs::is_empty(path))
    throw Error(errors::storage, "'{}' is not empty. Name a new or empty folder.", path.native());
  fs::permissions(path, fs::perms::owner_all);
}

NewFolder::~NewFolder() {
  if (is_kept_) return;
  std::error_code ignored;
  for (const std::string& name : files::local_store()->names_in(path))
    fs::remove_all(path / name, ignored);
  if (is_made_) fs::remove(path, ignored);
}

void NewFolder::keep(const char* last_file, std::string_view contents) {
  constexpr fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_symlink()) continue;
    fs::permissions(entry, entry.is_directory() ? fs::perms::owner_all : owner_only);
    OpenFile(entry.path(), O_RDONLY).flush();
  }
  write_private_file(path / last_file, contents);
  is_kept_ = true;
}

std::string pass_through(const files::SourceFile& file, const fs::path& target,
                         const Cancellation& cancellation) {
  if (!target.empty()) fs::create_directories(target.parent_path());
  const std::unique_ptr<files::FileSink> sink =
      target.empty() ? nullptr : files::replace_file(target);
  crypto_generichash_state state;
  crypto_generichash_init(&state, nullptr, 0, crypto_generichash_BYTES);
  files::each_block(*files::open_file(file), file.size, [&](std::string_view block) {
    cancellation.throw_if_requested();
    crypto_generichash_update(&state, reinterpret_cast<const unsigned char*>(block.data()),
                              block.size());
    if (sink) sink->write(block);
  });
  if (sink) sink->finish();
  std::string sum(crypto_generichash_BYTES, '\0');
  crypto_generichash_final(&state, reinterpret_cast<unsigned char*>(sum.data()), sum.size());
  return to_hex(sum);
}

files::SourceFile local_file(const fs::path& path) { return {path, path, fs::file_size(path)}; }

}  // namespace kontor::session
