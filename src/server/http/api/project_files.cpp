// Editing a project's SQL and settings. No path leaves its folder, and no change is lost.
#include <algorithm>
#include <array>
#include <cstdio>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "files/location.h"
#include "jobs/project/schedule_text.h"
#include "server/http/api/projects.h"
#include "server/sockets.h"

namespace kontor::server::http {
namespace {

using jobs::JobSummary;
using jobs::Project;

constexpr std::size_t max_file_bytes = 4 << 20;
constexpr std::size_t max_depth = 16;

// It closes any descriptor.
using Descriptor = Socket;

std::vector<std::string> checked_parts(const std::string& path) {
  constexpr std::array endings{".sql", ".hql", ".pgsql", ".psql"};
  const std::vector<std::string_view> names = files::segments_of(path, "/");
  std::vector<std::string> parts(names.begin(), names.end());
  const bool is_sql = std::ranges::any_of(
      endings, [&](const char* ending) { return ascii_lower(path).ends_with(ending); });
  if ((!is_sql && path != Project::settings_file) || join(parts, "/") != path ||
      parts.size() > max_depth ||
      std::ranges::any_of(parts, [](const std::string& part) { return part.starts_with('.'); }))
    throw refusal(Status::bad_request,
                  formatted("'{}' is neither kontor.yml nor a SQL file in the project's folder.",
                            excerpt(path)));
  return parts;
}

// Reached one folder at a time and through no link, so that nothing can be swapped on the way.
class ProjectFile {
 public:
  ProjectFile(std::string folder, std::string path)
      : root_(std::move(folder)), path_(std::move(path)), parts_(checked_parts(path_)) {}

  // Empty if there is none.
  std::optional<std::string> read() {
    const std::optional<Descriptor> folder = open_folder(false);
    if (!folder) return std::nullopt;
    const Descriptor file(openat(folder->descriptor(), parts_.back().c_str(),
                                 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (file.descriptor() < 0 && errno == ENOENT) return std::nullopt;
    struct stat about{};
    check(file.descriptor() >= 0 && fstat(file.descriptor(), &about) == 0);
    if (!S_ISREG(about.st_mode))
      throw refusal(Status::bad_request, formatted("'{}' is no file.", path_));
    require_size(about.st_size);
    mode_ = about.st_mode & ACCESSPERMS;
    std::string text(about.st_size, '\0');
    check(::read(file.descriptor(), text.data(), text.size()) == about.st_size);
    return text;
  }

  std::string version() {
    const std::optional<std::string> text = read();
    return text ? digest_of(*text) : "";
  }

  // Others see the old text or the new one.
  void replace(std::string_view text, std::string_view old_version) {
    require_size(text.size());
    require_version(old_version);
    const std::optional<Descriptor> folder = open_folder(true);
    const int at = folder->descriptor();
    const std::string draft = formatted(".{}", random_token());
    const Descriptor file(
        openat(at, draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    try {
      check(file.descriptor() >= 0 && (!mode_ || fchmod(file.descriptor(), *mode_) == 0) &&
            write(file.descriptor(), text.data(), text.size()) == std::ssize(text) &&
            fsync(file.descriptor()) == 0);
      // Again, for an editor that has saved while the disk was awaited.
      require_version(old_version);
      check(renameat(at, draft.c_str(), at, parts_.back().c_str()) == 0);
    } catch (const Error&) {
      unlinkat(at, draft.c_str(), 0);
      throw;
    }
    fsync(at);
  }

  void require_version(std::string_view wanted) {
    if (version() != wanted)
      throw refusal(Status::conflict,
                    formatted("'{}' has been changed since it was read. Read it again.", path_));
  }

 private:
  std::optional<Descriptor> open_folder(bool makes) const {
    constexpr int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    std::optional<Descriptor> folder(std::in_place, open(root_.c_str(), flags));
    check(folder->descriptor() >= 0);
    for (const std::string& name : std::span(parts_).first(parts_.size() - 1)) {
      if (makes) mkdirat(folder->descriptor(), name.c_str(), ACCESSPERMS);
      const int inner = openat(folder->descriptor(), name.c_str(), flags | O_NOFOLLOW);
      if (inner < 0 && errno == ENOENT && !makes) return std::nullopt;
      check(inner >= 0);
      folder.emplace(inner);
    }
    return folder;
  }

  void check(bool succeeded) const {
    if (succeeded) return;
    if (errno == ELOOP || errno == ENOTDIR)
      throw refusal(Status::forbidden,
                    formatted("'{}' leads through a link, or through what is no folder.", path_));
    throw refusal(Status::bad_request, formatted("Cannot use '{}': {}.", excerpt(path_),
                                                 std::generic_category().message(errno)));
  }

  void require_size(std::size_t bytes) const {
    if (bytes > max_file_bytes)
      throw refusal(Status::too_large,
                    formatted("'{}' is larger than {} MiB.", path_, max_file_bytes >> 20));
  }

  std::string root_;
  std::string path_;
  std::vector<std::string> parts_;
  std::optional<mode_t> mode_;
};

JobSummary editable_job(Call& call) {
  JobSummary job = project_job(call);
  if (!may_edit(call, job))
    throw refusal(Status::forbidden, "Only its owner and administrators reach a project's files.");
  return job;
}

std::string version_in(const Fields& body) {
  if (!body.has("version")) throw refusal(Status::bad_request, "'version' must be given.");
  return body.text("version", "");
}

void save(Call& call, const JobSummary& job, const std::string& path, const std::string& text,
          const std::string& version) {
  ProjectFile file(job.folder, path);
  // Schedules would stop with settings that cannot be read.
  if (path == Project::settings_file) jobs::read_project(job.folder, job.language, text);
  {
    const std::scoped_lock lock(call.link.site.editing);
    file.replace(text, version);
  }
  call.link.peer.services.options.log(formatted("{}: {} has saved '{}' of the project '{}'.",
                                                call.link.peer.client.address, call.login(), path,
                                                job.name));
  scheduler_for(call).reload(call.login(), job.name);
}

Json describe_file(const std::string& path, const std::string& text) {
  return Json::object({{"path", path}, {"text", text}, {"version", digest_of(text)}});
}

Response read_file(Call& call) {
  const std::string path(call.request.parameter("path"));
  const std::optional<std::string> text = ProjectFile(editable_job(call).folder, path).read();
  if (!text) throw no_such("file");
  require_text(*text, formatted("'{}'", path));
  return describe_file(path, *text);
}

Response write_file(Call& call) {
  const JobSummary job = editable_job(call);
  const Fields body = call.body({"path", "text", "version"});
  if (!body.has("text")) throw refusal(Status::bad_request, "'text' must be given.");
  save(call, job, body.text("path"), body.text("text", ""), version_in(body));
  return describe_file(body.text("path"), body.text("text", ""));
}

Response edit_settings(Call& call, const JobSummary& job, const std::string& version,
                       const std::function<std::string(const std::string&)>& edit) {
  ProjectFile file(job.folder, Project::settings_file);
  file.require_version(version);
  const std::string old = file.read().value_or("");
  require_text(old, Project::settings_file);
  const std::string text = edit(old);
  save(call, job, Project::settings_file, text, version);
  return Json::object({{"version", digest_of(text)}});
}

Response set_schedule(Call& call) {
  const JobSummary job = editable_job(call);
  const Fields body = call.body({"cron", "select", "enabled", "version"});
  jobs::ScheduleChange change{.cron = body.text("cron")};
  if (body.has("select")) change.select = body.texts("select");
  if (body.has("enabled")) change.is_enabled = body.flag("enabled");
  return edit_settings(call, job, version_in(body), [&](const std::string& text) {
    return jobs::with_schedule(text, call.arguments[1], change);
  });
}

Response delete_schedule(Call& call) {
  const JobSummary job = editable_job(call);
  return edit_settings(call, job, version_in(call.body({"version"})), [&](const std::string& text) {
    std::string changed = jobs::without_schedule(text, call.arguments[1]);
    if (changed == text) throw no_such("schedule");
    return changed;
  });
}

constexpr Route routes[] = {{"GET", "projects/*/file", read_file},
                            {"PUT", "projects/*/file", write_file},
                            {"PUT", "projects/*/schedules/*", set_schedule},
                            {"DELETE", "projects/*/schedules/*", delete_schedule}};

}  // namespace

std::string settings_version(const JobSummary& job) {
  return ProjectFile(job.folder, Project::settings_file).version();
}

Routes project_file_routes() { return routes; }

}  // namespace kontor::server::http
