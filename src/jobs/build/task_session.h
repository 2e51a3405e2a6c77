// The session of one attempt at a task, and what it has said.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/project/declarations.h"
#include "session/runtime.h"

namespace kontor::jobs {

// Keeps the messages and errors, and the first rows of each result.
class TaskLog final : public session::Output {
 public:
  static constexpr std::size_t shown_rows = 10;

  void begin_result(std::span<const session::ResultColumn> given) override;
  void rows(std::span<const Vector> vectors, std::size_t count) override;
  void end_result() override;
  void row_count(std::int64_t count) override;
  void message(std::string_view line) override;
  void error(const Error& error) override;

  // The last result, as lines of text.
  std::string shown_result() const;

  std::string text;
  std::int64_t changed_rows = 0;
  std::optional<Error> first_error;
  // Gives an error its file.
  std::function<Error(const Error&)> place = [](const Error& error) { return error; };
  // Also takes each message as it comes.
  std::function<void(std::string_view)> echo = [](std::string_view) {};
  // Of the last result.
  std::vector<session::ResultColumn> columns;
  std::vector<Row> first_rows;
  std::int64_t result_rows = 0;

 private:
  void add(std::string_view line);

  bool follows_result_ = false;
};

// A part of a name, a column or a list of them, quoted for T-SQL.
std::string quoted(const std::string& name);
std::string quoted_table(const TableName& name);
std::string listed(const std::vector<std::string>& columns, std::string_view alias = "");

class TaskSession {
 public:
  TaskSession(session::Session& opened, TaskLog& its_log, const Cancellation& cancellation)
      : session(opened), log(its_log), cancellation_(cancellation) {}

  // As Session::work().
  void work(const std::function<void(session::Runtime&)>& use);
  // Runs T-SQL that Kontor has written, and throws its first error. The log hears nothing of it.
  // A parameter is @p1, @p2 and so on.
  TaskLog run(const std::string& sql, const std::vector<session::TypedValue>& parameters = {});
  // The first value of a query.
  session::TypedValue value(const std::string& sql,
                            const std::vector<session::TypedValue>& parameters = {});
  // Empty if there is no such table.
  std::optional<catalog::Entry> table(const TableName& name);
  // As database.schema.name in lower case.
  std::string full_name(const catalog::Entry& object);

  session::Session& session;
  TaskLog& log;

 private:
  const Cancellation& cancellation_;
};

}  // namespace kontor::jobs
