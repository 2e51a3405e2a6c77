// What a test file runs against. The library implements it, and so can a client of a wire protocol.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/language.h"

namespace kontor::testing {

struct Result {
  std::vector<std::string> names;
  std::vector<std::string> types;
  // As shown() writes them.
  std::vector<std::vector<std::optional<std::string>>> rows;
};

struct Message {
  std::string text;
};

struct RowCount {
  std::int64_t count = 0;
};

// All that some SQL produced, in order.
using Transcript = std::vector<std::variant<Result, Message, RowCount, Error>>;

class Connection {
 public:
  virtual ~Connection() = default;

  // Runs one batch and adds to the transcript.
  virtual void run(std::string_view batch, int first_line, Transcript& transcript) = 0;
};

// A fresh warehouse.
class Server {
 public:
  virtual ~Server() = default;

  // Empty names stand for the administrator and the default database.
  virtual std::unique_ptr<Connection> connect(const std::string& login, const std::string& database,
                                              Language language) = 0;
  // No connection may be open.
  virtual void restart() = 0;
  // The folder behind `mounted_prefixes`.
  virtual std::string data_folder() const = 0;
};

inline constexpr std::string_view mounted_prefixes[] = {"https://files.example/data",
                                                        "wasbs://data@files.example", "C:\\data"};

// The library itself, on a scratch folder that is removed with it.
// With the address of a Spark Connect server, it is a cluster's warehouse.
std::unique_ptr<Server> start_in_process(const std::string& cluster = {});
// The same behind a server: T-SQL goes over TDS, PostgreSQL over its protocol, and Spark SQL as the
// command line sends it.
std::unique_ptr<Server> start_served();

}  // namespace kontor::testing
