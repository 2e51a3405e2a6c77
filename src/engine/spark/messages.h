// Spark Connect's messages, as the protocol files of Spark's own package define them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kontor::engine::spark {

// Types are named in full, as in spark.connect.ConfigRequest. JSON is protobuf's mapping, with the
// fields' own names.
std::string message_from_json(const std::string& type, const std::string& json);
std::string message_as_json(const std::string& type, std::string_view bytes);

// What matters of an ExecutePlanResponse.
struct Answer {
  // An Arrow stream, or empty.
  std::string rows;
  // Of all stages so far, if this is a report of progress.
  std::uint64_t bytes_read = 0;
};

Answer read_answer(std::string_view bytes);

}  // namespace kontor::engine::spark
