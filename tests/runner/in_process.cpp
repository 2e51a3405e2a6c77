#include <filesystem>

#include "base/temporary_folder.h"
#include "runner/recorder.h"
#include "session/relocation.h"

namespace kontor::testing {
namespace {

class InProcess final : public Server {
 public:
  explicit InProcess(const std::string& cluster) {
    if (!cluster.empty())
      session::make_warehouse(scratch_.path + "/warehouse", engine::Cluster{cluster}, {});
    std::filesystem::create_directory(data_folder());
    restart();
  }

  std::unique_ptr<Connection> connect(const std::string& login, const std::string& database,
                                      Language language) override {
    session::SessionOptions options{.database = database, .login = login, .language = language};
    for (const std::string_view prefix : mounted_prefixes)
      options.mounts.add(prefix, data_folder());
    return recorded(std::make_unique<session::Session>(warehouse_.value(), std::move(options)));
  }

  void restart() override { warehouse_.emplace(scratch_.path + "/warehouse", engine::Limits{}); }
  std::string data_folder() const override { return scratch_.path + "/data"; }

 private:
  TemporaryFolder scratch_;
  std::optional<session::Warehouse> warehouse_;
};

}  // namespace

std::unique_ptr<Server> start_in_process(const std::string& cluster) {
  return std::make_unique<InProcess>(cluster);
}

}  // namespace kontor::testing
