#include "cli/cluster_commands.h"

#include <chrono>
#include <thread>

#include "cli/opening.h"
#include "files/text_file.h"
#include "session/relocation.h"

namespace kontor::cli {
namespace {

// Passes a signal on to work that has no session.
class Stopper {
 public:
  explicit Stopper(const Supervisor& supervisor)
      : watcher_([this, &supervisor](const std::stop_token& ending) {
          while (!ending.stop_requested()) {
            if (supervisor.stop() != Stop::none) cancellation.request();
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
          }
        }) {}

  Cancellation cancellation;

 private:
  std::jthread watcher_;
};

std::optional<engine::Cluster> cluster_of(const ClusterChoice& choice) {
  if (!choice.address) return std::nullopt;
  const std::string& file = choice.certificate_file;
  return engine::Cluster{*choice.address, choice.storage,
                         file.empty() ? "" : files::read_text_file(file)};
}

}  // namespace

bool init(const ClusterChoice& choice, const Options& options, Console& console,
          const Supervisor& supervisor) {
  const Stopper stopper(supervisor);
  session::make_warehouse(options.warehouse, cluster_of(choice), stopper.cancellation);
  console.say(formatted("The warehouse is in '{}'{}.", options.warehouse,
                        choice.address ? ", and the cluster computes its tables" : ""));
  return true;
}

bool move_warehouse(const std::string& folder, const ClusterChoice& choice, const Options& options,
                    Console& console, const Supervisor& supervisor) {
  require_warehouse(options);
  const std::unique_ptr<session::Warehouse> source = open_alone(options, console, supervisor);
  const Stopper stopper(supervisor);
  session::copy_warehouse(*source, folder, cluster_of(choice), options.limits, stopper.cancellation,
                          [&](const std::string& line) { console.say(line); });
  console.say(formatted("The copy is verified, and is in '{}'. '{}' is as it was.", folder,
                        options.warehouse));
  return true;
}

}  // namespace kontor::cli
