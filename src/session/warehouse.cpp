#include "session/warehouse.h"

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "catalog/records.h"
#include "engine/cluster.h"
#include "session/private_file.h"
#include "session/request_log.h"
#include "session/sharing/commons.h"

namespace kontor::session {
namespace {

namespace fs = std::filesystem;

// A new warehouse gets its format file first, under the draft's name, and renames it last. So a
// folder with the draft holds a creation that was cut short, and no data.

constexpr const char* format_draft = "kontor-format.new";
constexpr const char* data_file = "data.duckdb";
constexpr const char* data_log = "data.duckdb.wal";
// Says which process has the warehouse, to one that must wait for it.
constexpr const char* holder_file = "in-use";

int checked_format(const fs::path& folder, std::string_view text) {
  text = trim_right(text, "\r\n");
  int version = 0;
  if (std::from_chars(text.begin(), text.end(), version).ptr != text.end() || version < 1) {
    throw Error(errors::storage, "'{}' is damaged: it should hold the warehouse's format version.",
                (folder / Warehouse::format_file).native());
  }
  if (version > Warehouse::cluster_format_version) {
    throw Error(
        errors::storage,
        "The warehouse in '{}' has format {}, and this Kontor reads formats up to {}. Use a "
        "newer Kontor.",
        folder.native(), version, Warehouse::cluster_format_version);
  }
  if (!fs::exists(folder / data_file)) {
    throw Error(errors::storage,
                "The warehouse in '{}' has lost its data file, {}. Put it back from a backup.",
                folder.native(), data_file);
  }
  return version;
}

void begin_creation(const fs::path& folder) {
  if (fs::exists(folder / format_draft)) {
    fs::remove(folder / data_file);
    fs::remove(folder / data_log);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // The root of a new file system has lost+found.
    const fs::path name = entry.path().filename();
    if (name == format_draft || name == "lost+found") continue;
    throw Error(errors::storage,
                "'{}' is not a Kontor warehouse: it holds '{}' and no {} file. Name a new or empty "
                "folder with --warehouse.",
                folder.native(), name.native(), Warehouse::format_file);
  }
  write_private_file(folder / format_draft, formatted("{}\n", Warehouse::format_version));
}

void keep_from_others(const fs::path& path) {
  constexpr fs::perms of_others = fs::perms::group_all | fs::perms::others_all;
  if ((fs::status(path).permissions() & of_others) != fs::perms::none) {
    fs::permissions(path, of_others, fs::perm_options::remove);
  }
}

}  // namespace

// The lock is on the folder itself, so taking it changes nothing, and it ends with the process.
class Warehouse::Lock : public OpenFile {
 public:
  explicit Lock(const std::string& folder)
      : OpenFile(folder, O_RDONLY | O_DIRECTORY), holder_(fs::path(folder) / holder_file) {
    if (flock(descriptor(), LOCK_EX | LOCK_NB) == 0) return;
    check(errno == EWOULDBLOCK, "lock");
    const std::string holder = read_private_file(holder_).value_or("");
    throw Error(errors::in_use, "The warehouse in '{}' is in use by {}.", folder,
                holder.empty() ? "another process" : holder);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() {
    if (is_signed_) unlink(holder_.c_str());
  }

  // Only a courtesy, so it is not waited for on the disk, and may fail.
  void sign(const std::string& purpose) {
    const std::string text = formatted("process {} ({})", getpid(), utf16_prefix(purpose, 60));
    const int file =
        open(holder_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    is_signed_ = file >= 0;
    if (is_signed_) std::ignore = write(file, text.data(), text.size());
    close(file);
  }

 private:
  std::string holder_;
  bool is_signed_ = false;
};

Warehouse::Warehouse(std::string folder, const engine::Limits& limits,
                     std::optional<Sharing> sharing, const std::string& purpose)
    : folder_(std::move(folder)), is_shared_(sharing.has_value()) {
  try {
    const fs::path path = folder_;
    fs::create_directories(path);
    lock_ = std::make_unique<Lock>(folder_);
    const std::optional<std::string> format = read_private_file(path / format_file);
    if (!format) begin_creation(path);
    const bool has_cluster = format && checked_format(path, *format) == cluster_format_version;
    keep_from_others(path);
    engine_ = (has_cluster ? engine::open_cluster : engine::open_embedded)(folder_, limits);
    if (!format) {
      keep_from_others(path / data_file);
      OpenFile(path / data_file, O_RDONLY).flush();
      fs::rename(path / format_draft, path / format_file);
      lock_->flush();
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(errors::storage, "'{}' cannot be used as a warehouse: {}.", folder_,
                error.code().message());
  }
  lock_->sign(purpose);
  requests_ = std::make_unique<RequestLog>(folder_);
  std::vector<catalog::Entry> entries;
  for (const std::string& record : engine_->connect()->records())
    entries.push_back(catalog::from_record(record));
  commons_ = std::make_unique<Commons>(std::move(entries), sharing.value_or(Sharing()).slots);
}

Warehouse::~Warehouse() = default;

}  // namespace kontor::session
