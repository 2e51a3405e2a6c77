// The output of the EXEC in an INSERT. While it lives, it stands in for the session's output.
#pragma once

#include <utility>
#include <vector>

#include "bind/tables.h"
#include "engine/memory_rows.h"
#include "session/lineage/recording.h"
#include "session/runtime.h"

namespace kontor::session {

// Keeps the results, and passes all else on.
class CapturedResults final : public Output {
 public:
  explicit CapturedResults(Runtime& runtime)
      : runtime_(runtime), client_(*std::exchange(runtime.output, this)), watch_(runtime) {}
  ~CapturedResults() override { runtime_.output = &client_; }

  void begin_result(std::span<const ResultColumn> columns) override {
    lineages.push_back(watch_.take());
    bind::SystemRows& result = results.emplace_back();
    for (const ResultColumn& column : columns) {
      result.columns.push_back({.name = column.name, .type = column.type});
    }
  }
  void rows(std::span<const Vector> columns, std::size_t count) override {
    for (std::size_t i = 0; i < count; ++i)
      results.back().rows.push_back(engine::row_of(columns, i));
  }
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view text) override { client_.message(text); }
  void error(const Error& error) override { client_.error(error); }

  std::vector<bind::SystemRows> results;
  // One for each of them.
  std::vector<std::shared_ptr<const plan::Lineage>> lineages;

 private:
  Runtime& runtime_;
  Output& client_;
  lineage::ResultWatch watch_;
};

}  // namespace kontor::session
