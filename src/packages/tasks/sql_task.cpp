// The Execute SQL task.
#include <algorithm>
#include <atomic>
#include <charconv>

#include "base/text.h"
#include "packages/databases/sql_text.h"
#include "packages/databases/watch.h"
#include "packages/tasks/properties.h"
#include "packages/tasks/sql_parameters.h"
#include "packages/workbooks/workbook_sql.h"
#include "session/control/errors.h"

namespace kontor::packages {
namespace {

enum class ResultKind : std::uint8_t { none, single_row, rowset, xml };

ResultKind result_kind_of(const Element& data) {
  // Its numbers start at 1.
  const std::size_t choice =
      choice_of(data, "ResultType", {"", "None", "SingleRow", "Rowset", "XML"});
  return static_cast<ResultKind>(std::max<std::size_t>(choice, 1) - 1);
}

// Empty where a rehearsal cannot know it.
std::optional<std::string> statement_of(Task& task, const Element& data) {
  std::string source = data.get("SqlStatementSource");
  // Its numbers start at 1.
  switch (choice_of(data, "SqlStmtSourceType", {"", "DirectInput", "FileConnection", "Variable"})) {
    case 2: {
      const std::string path = path_of_connection(task, source);
      if (task.is_rehearsal()) return {};
      return read_text(task.local_path(path), data.number("CodePage", 1252));
    }
    case 3: return text_of_variable(task, source);
    default: return source;
  }
}

// What SqlClient sends for the name of a procedure.
std::string call_of(const std::string& procedure, std::span<const SqlBinding> bindings) {
  std::string status;
  std::vector<std::string> arguments;
  for (const SqlBinding& binding : bindings) {
    const SqlParameter& parameter = binding.parameter;
    if (parameter.name.find_first_of(" \t\r\n'\"[;,=-/()") != std::string::npos)
      throw Error(errors::task_failed, "'{}' is not the name of a parameter.", parameter.name);
    const std::string value = parameter.name.empty() ? "?" : parameter.name;
    if (binding.is_return_value) {
      status = value + " = ";
    } else {
      arguments.push_back(formatted("{}{}{}{}", parameter.name, parameter.name.empty() ? "" : " = ",
                                    value, parameter.is_output ? " OUTPUT" : ""));
    }
  }
  return formatted("EXEC {}{} {}", status, quoted_object(procedure), join(arguments, ", "));
}

bool takes_null(const Variable& variable) {
  return variable.is_object || variable.datum.type.held_as().is_text();
}

// NULL fits only an Object, and gives a String the empty text.
void store(Task& task, const std::string& name, const Datum& datum) {
  const Variable variable = task.variable(name);
  if (!datum.value.is_null() || variable.is_object) return task.assign(name, datum);
  if (takes_null(variable)) return task.assign(name, datum_of(""));
  throw Error(errors::task_failed, "The statement gives NULL for {}, which its type cannot hold.",
              variable.name);
}

std::size_t column_of(const Recordset& result, const std::string& name) {
  const auto named = std::ranges::find_if(
      result.names, [&](const std::string& column) { return same_name(column, name); });
  std::size_t index = static_cast<std::size_t>(named - result.names.begin());
  const std::string_view digits = trim(name);
  if (std::size_t number = 0;
      !digits.empty() && std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end())
    index = number < result.names.size() ? number : index;
  if (index < result.names.size()) return index;
  throw Error(errors::task_failed, "The result has no column '{}'.", name);
}

void store_result(Task& task, const Element& binding, ResultKind kind, bool is_ole_db,
                  const std::shared_ptr<Recordset>& result) {
  const std::string variable = binding.get("DtsVariableName");
  if (!result) throw Error(errors::task_failed, "The statement gives no result for {}.", variable);
  if (kind == ResultKind::rowset) return task.assign_rows(variable, result);
  if (kind == ResultKind::xml) {
    std::string text;
    for (const Row& row : result->rows) text += text_of({row[0], result->types[0]});
    return task.assign(variable, datum_of("<ROOT>" + text + "</ROOT>"));
  }
  if (result->rows.empty()) {
    throw Error(errors::task_failed,
                "A single row is wanted for {}, and the statement gives no rows.", variable);
  }
  const std::size_t column = column_of(*result, binding.get("ResultName"));
  const Datum datum{result->rows[0][column], result->types[column]};
  // Through OLE DB a NULL leaves zero, which is also False and 1899-12-30.
  if (is_ole_db && datum.value.is_null() && !takes_null(task.variable(variable)))
    return task.assign(variable, {0, {Dt::i4}});
  store(task, variable, datum);
}

void within_time(session::Runtime& runtime, std::int64_t seconds,
                 const std::function<void()>& work) {
  if (seconds <= 0) return work();
  const auto end =
      std::chrono::steady_clock::now() + std::chrono::seconds(std::min(seconds, 1L << 31));
  std::atomic<bool> is_late = false;
  try {
    const Watch watch([&] {
      if (std::chrono::steady_clock::now() < end || runtime.cancellation.requested()) return;
      is_late = true;
      runtime.cancellation.request();
      runtime.engine->interrupt();
    });
    work();
  } catch (const Error&) {
    if (!is_late) throw;
    runtime.cancellation.reset();
    throw Error(errors::task_failed, "The statement has not ended within its {} seconds.", seconds);
  }
  if (is_late) runtime.cancellation.reset();
}

class SqlTask {
 public:
  explicit SqlTask(Task& task)
      : task_(task),
        data_(properties_of(task, {{"Connection"},
                                   {"SqlStatementSource"},
                                   {"SqlStatementSourceType", "SqlStmtSourceType"},
                                   {"ResultSetType", "ResultType"},
                                   {"IsStoredProcedure", "IsStoredProc"},
                                   {"TimeOut"},
                                   {"CodePage"},
                                   {"BypassPrepare"},
                                   {"TypeConversionMode"}})),
        connection_(task.connection(data_.get("Connection"))),
        kind_(result_kind_of(data_)),
        bindings_(bindings_of(task, data_, connection_)) {}

  // Returns false if the connection is to none.
  bool run_if_on_workbook() {
    const std::optional<Workbook> book = workbook_of(connection_);
    if (!book) return false;
    if (kind_ != ResultKind::none) throw unsupported("a result of SQL on a workbook");
    for (const SqlBatch& batch : batches()) run_on_workbook(task_, *book, batch.text);
    return true;
  }

  void rehearse() {
    const bool is_in_warehouse = task_.databases().rehearse(connection_);
    if (!is_in_warehouse) task_.databases().note("");
    for (const Element* binding : result_bindings())
      task_.variable(binding->get("DtsVariableName"));
    const std::vector<SqlBatch> all = batches();
    if (!is_in_warehouse) return;
    for (const SqlBatch& batch : all) {
      std::vector<SqlParameter> parameters = parameters_of(bindings_);
      parameters.resize(parameters.size() + count_markers(batch.text));
      task_.check_sql(as_tsql(batch.text, parameters));
    }
  }

  void run() {
    const std::vector<SqlBatch> all = batches();
    if (all.empty()) throw Error(errors::task_failed, "The task has no statement.");
    std::shared_ptr<Database> database = task_.databases().open(connection_);
    const session::Transaction& transaction = task_.runtime().transaction;
    std::span<SqlBinding> rest = bindings_;
    for (const SqlBatch& batch : all) {
      // Each batch takes as many as it has markers, or all those that have names.
      const bool has_names = !rest.empty() && !rest[0].parameter.name.empty();
      const std::size_t count = std::min(count_markers(batch.text), rest.size());
      for (int i = 0; i < batch.count; ++i)
        execute(*database, batch.text, has_names ? rest : rest.first(count));
      if (!has_names) rest = rest.subspan(count);
    }
    const bool was_open = transaction.is_open();
    database.reset();
    if (was_open && !transaction.is_open()) {
      task_.raise({EventKind::warning,
                   "The statement has left a transaction open, which is rolled back since its "
                   "connection does not have RetainSameConnection."});
    }
    for (const Element* binding : result_bindings())
      store_result(task_, *binding, kind_, connection_.kind == "OLEDB", result_);
  }

 private:
  static std::vector<SqlParameter> parameters_of(std::span<const SqlBinding> bindings) {
    std::vector<SqlParameter> parameters;
    for (const SqlBinding& binding : bindings) parameters.push_back(binding.parameter);
    return parameters;
  }

  std::vector<const Element*> result_bindings() const {
    return kind_ == ResultKind::none ? std::vector<const Element*>() : data_.all("ResultBinding");
  }

  std::vector<SqlBatch> batches() {
    const std::string sql = statement_of(task_, data_).value_or("");
    const bool is_call = data_.flag("IsStoredProc") && connection_.kind.starts_with("ADO");
    if (is_call && !trim(sql).empty()) {
      std::ranges::stable_partition(bindings_, &SqlBinding::is_return_value);
      return {{call_of(sql, bindings_)}};
    }
    // SqlClient sends no parameter for the return value of a text, and gives it sp_executesql's.
    std::erase_if(bindings_, [&](const SqlBinding& binding) {
      if (!binding.is_return_value || binding.parameter.name.empty()) return false;
      if (!task_.is_rehearsal()) task_.assign(binding.variable, {0, {Dt::i4}});
      return true;
    });
    return batches_of(sql);
  }

  void execute(Database& database, const std::string& sql, std::span<SqlBinding> bindings) {
    std::vector<SqlParameter> parameters = parameters_of(bindings);
    bool has_had_result = false;
    const ResultSink sink{
        .begin =
            [&](std::vector<std::string> names, std::vector<DataType> types) {
              if (result_ || kind_ == ResultKind::none) return false;
              result_ = std::make_shared<Recordset>(std::move(names), std::move(types));
              return true;
            },
        .row =
            [&](Row row) {
              if (kind_ != ResultKind::single_row || result_->rows.empty())
                result_->rows.push_back(std::move(row));
            },
        .end = [&] { has_had_result = true; },
        .message =
            [&](std::string_view text) { messages_.push_back({.message = std::string(text)}); }};
    within_time(task_.runtime(), data_.number("TimeOut"), [&] {
      try {
        database.execute(sql, parameters, sink);
      } catch (const Error& error) {
        // These two providers never look past the first result.
        const bool is_unseen = has_had_result &&
                               (connection_.kind == "OLEDB" || connection_.kind == "ADO") &&
                               session::reach_of(error) != session::Reach::everything;
        if (!is_unseen) throw;
        messages_.push_back(
            {EventKind::warning,
             "An error after the first result does not fail the task, as in SSIS: " +
                 error.message});
      }
    });
    // An event may run a handler, which must find the session outside any statement.
    for (Event& event : std::exchange(messages_, {})) task_.raise(std::move(event));
    for (std::size_t i = 0; i < bindings.size(); ++i) {
      if (parameters[i].is_output) store(task_, bindings[i].variable, parameters[i].datum);
    }
  }

  Task& task_;
  const Element data_;
  const Connection connection_;
  const ResultKind kind_;
  std::vector<SqlBinding> bindings_;
  std::shared_ptr<Recordset> result_;
  std::vector<Event> messages_;
};

}  // namespace

void run_sql_task(Task& task) {
  SqlTask sql(task);
  if (sql.run_if_on_workbook()) return;
  task.is_rehearsal() ? sql.rehearse() : sql.run();
}

}  // namespace kontor::packages
