// The scheduler's own thread: it follows the definitions, starts what is due and watches what runs.
// Jobs go by their uid, and nothing here checks a right.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/thread.h"
#include "jobs/build/build.h"
#include "jobs/scheduler/agenda.h"
#include "jobs/scheduler/execution.h"
#include "session/agent/dispatcher.h"

namespace kontor::jobs {

class Dispatch final : public session::agent::Dispatcher {
 public:
  Dispatch(session::Warehouse& warehouse, SchedulerOptions options);
  ~Dispatch() override;

  std::int64_t start(const std::string& job, const session::agent::StartRequest& request) override;
  void stop(const std::string& job, const std::string& login) override;
  std::map<std::string, session::agent::Outlook> outlook() override;

  // Calls the function with each job as it is now, after reading that project again.
  void visit(const std::function<void(const Agenda&)>& use, const std::string& stale = "");
  void settle();

  Surroundings shared;

 private:
  struct Order {
    JobRun run;
    int step = 0;
    BuildRequest request;
    std::optional<Agenda::Due> due;
  };

  struct Worker {
    // Null for one that only sends notices.
    std::shared_ptr<Execution> execution;
    std::atomic<bool> is_over = false;
    std::optional<DeepThread> thread;
  };

  void attend();
  void perform(Execution& execution, const Order& order);
  void conclude(const Definition& definition, JobRun& run, const Verdict& verdict);
  void reporting(const std::function<void()>& work) const;

  // These are called under the mutex.
  void recover();
  void read_definitions(const std::string& stale = "");
  void go_round();
  void start_due(Agenda& agenda);
  void start_all(Trigger::Kind kind, Cause cause);
  void notice_idleness();
  bool has_room(const Definition& definition) const;
  std::int64_t launch(const std::shared_ptr<const Definition>& definition, Order order);
  void employ(std::shared_ptr<Execution> execution, std::function<void()> work);
  const Agenda& agenda_of(const std::string& job);

  std::mutex mutex_;
  std::condition_variable changed_;
  Cancellation ending_;
  Definitions definitions_;
  std::map<std::string, Agenda> agendas_;
  std::map<std::string, std::shared_ptr<Execution>> running_;
  // By the scheduler's clock.
  std::int64_t last_reading_;
  // Empty once the jobs that wait for idleness have run.
  std::optional<std::int64_t> last_busy_;
  std::list<Worker> workers_;
  std::optional<DeepThread> thread_;
};

}  // namespace kontor::jobs
