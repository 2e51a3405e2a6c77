// A session with a Spark Connect server, which all of a warehouse's connections share. It holds no
// state but its settings, so one that the server has lost is simply made again.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "engine/spark/address.h"
#include "engine/spark/errors.h"

namespace kontor::engine::spark {

class Channel;

// Where Spark writes a query's rows, instead of sending them.
struct Target {
  // It must not exist.
  std::string folder;
  std::string format = "parquet";
  // Those of Spark's writer.
  std::map<std::string, std::string> options{{"compression", "snappy"}};
  // The columns that name the folders below it.
  std::vector<std::string> keys;
};

struct Job {
  std::string sql;
  // By the names that the SQL has for them, which no other job of the client may use.
  std::map<std::string, const FileSet*> inputs;
  const Target* target = nullptr;
  const Failures& failures;
  // Throws to stop the job, on the cluster too.
  std::function<void()> poll;
  // Takes each piece of the result, as an Arrow stream.
  std::function<void(std::string_view)> take_rows;
  // Takes the bytes of files that the job has read so far.
  std::function<void(std::uint64_t)> take_progress;
};

// For any number of threads. Contacts nothing before the first job.
class Client {
 public:
  explicit Client(Address address);
  ~Client();

  void run(const Job& job);

 private:
  class Session;

  // A new one if `lost` is the current one.
  std::shared_ptr<Session> session(const Session* lost, const std::function<void()>& poll);

  Address address_;
  std::mutex mutex_;
  std::unique_ptr<Channel> channel_;
  std::shared_ptr<Session> session_;
};

// Random, in the form of a UUID.
std::string unique_name();

}  // namespace kontor::engine::spark
