// Results as the API gives them: columns with their kind, and values as text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/http/json.h"
#include "session/output.h"

namespace kontor::server::http {

using Cell = std::optional<std::string_view>;
using Columns = std::vector<session::ResultColumn>;

// A page ends with the row that takes it beyond this.
inline constexpr std::size_t max_page_bytes = 16 << 20;

Json describe(const Columns& columns);
// A long one is cut, and ends in an ellipsis.
Json shortened(Cell cell);
std::optional<std::string> text_of(const Vector& values, std::size_t row,
                                   const session::ResultColumn& column);

// Keeps the first error, and the first rows of a result. A longer one stops its statement.
class FirstRows final : public session::Output {
 public:
  explicit FirstRows(std::size_t most = 0) : most_(most) {}

  void begin_result(std::span<const session::ResultColumn> columns) override;
  void rows(std::span<const Vector> columns, std::size_t count) override;
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view /*text*/) override {}
  void error(const Error& error) override;

  // The API's Rows. Throws the error, if there was one.
  Json result() const;
  const Json& cells() const { return rows_; }

 private:
  std::size_t most_;
  Columns columns_;
  Json rows_ = std::vector<Json>();
  std::size_t count_ = 0;
  bool is_truncated_ = false;
  std::optional<Error> error_;
};

}  // namespace kontor::server::http
