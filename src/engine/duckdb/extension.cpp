#include "engine/duckdb/extension.h"

#include <algorithm>

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/capi/capi_internal.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>

namespace kontor::engine::duck {
namespace {

namespace db = ::duckdb;

static_assert(sizeof(TextSlot) == sizeof(db::string_t));
static_assert(vector_capacity == STANDARD_VECTOR_SIZE);

constexpr const char* state_name = "kontor";
constexpr std::string_view error_mark = "kontor error ";
// A kernel's number and its result type come before its own arguments.
constexpr std::size_t leading_arguments = 2;

struct ConnectionState final : db::ClientContextState {
  explicit ConnectionState(Callbacks& of_connection) : callbacks(of_connection) {}
  Callbacks& callbacks;
};

Callbacks& callbacks_of(db::ClientContext& context) {
  return context.registered_state->Get<ConnectionState>(state_name)->callbacks;
}

template <typename Work>
auto guarded(Callbacks& callbacks, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw db::InvalidInputException(callbacks.keep(error));
  }
}

// Bindings are looked up when they run, so that a prepared statement can run with new ones.
struct Numbered final : db::FunctionData {
  Numbered(Callbacks& of_connection, std::size_t index) : callbacks(of_connection), number(index) {}

  db::unique_ptr<db::FunctionData> Copy() const override { return db::make_uniq<Numbered>(*this); }
  bool Equals(const db::FunctionData& other) const override {
    return number == other.Cast<Numbered>().number;
  }
  const KernelBinding& kernel() const { return callbacks.bindings->kernels.at(number); }
  const SourceBinding& source() const { return callbacks.bindings->sources.at(number); }

  Callbacks& callbacks;
  std::size_t number;
};

// Gives a vector the ownership of the text that was written to it.
struct ArenaBuffer final : db::VectorBuffer {
  ArenaBuffer() : db::VectorBuffer(db::VectorBufferType::OPAQUE_BUFFER) {}
  Arena arena;
};

// DuckDB's own flattening copies the text of each row, and so a repeated row's again and again.
void flatten_selected_text(db::Vector& vector, std::size_t rows) {
  if (vector.GetVectorType() != db::VectorType::DICTIONARY_VECTOR) return;
  db::Vector& all = db::DictionaryVector::Child(vector);
  if (all.GetVectorType() != db::VectorType::FLAT_VECTOR) return;
  const db::SelectionVector& selection = db::DictionaryVector::SelVector(vector);
  const auto* from = db::FlatVector::GetData<db::string_t>(all);
  db::Vector flat(vector.GetType());
  auto* to = db::FlatVector::GetData<db::string_t>(flat);
  for (std::size_t row = 0; row < rows; ++row) {
    const db::idx_t index = selection.get_index(row);
    to[row] = from[index];
    if (db::FlatVector::IsNull(all, index)) db::FlatVector::SetNull(flat, row, true);
  }
  db::StringVector::AddHeapReference(flat, all);
  vector.Reference(flat);
}

Vector readable(db::Vector& vector, Layout layout, std::size_t rows) {
  const bool constant = vector.GetVectorType() == db::VectorType::CONSTANT_VECTOR;
  if (layout == Layout::text) flatten_selected_text(vector, rows);
  if (!constant) vector.Flatten(rows);
  auto& validity =
      constant ? db::ConstantVector::Validity(vector) : db::FlatVector::Validity(vector);
  return {layout, vector.GetData(), validity.GetData(), constant};
}

// The validity of a vector that is being written. DuckDB is quicker with no mask than with a full
// one, so the vector gets it only if it has a NULL.
class PendingValidity {
 public:
  Vector writable(db::Vector& vector, Layout layout) {
    words_.fill(all_valid);
    Vector result{layout, vector.GetData(), words_.data()};
    if (layout == Layout::text) {
      auto buffer = db::make_buffer<ArenaBuffer>();
      result.arena = &buffer->arena;
      db::StringVector::AddBuffer(vector, std::move(buffer));
    }
    return result;
  }

  void finish(db::Vector& vector) const {
    db::ValidityMask& mask = db::FlatVector::Validity(vector);
    mask.Reset(vector_capacity);
    if (std::ranges::all_of(words_, [](std::uint64_t word) { return word == all_valid; })) return;
    mask.Initialize(vector_capacity);
    std::ranges::copy(words_, mask.GetData());
  }

 private:
  static constexpr std::uint64_t all_valid = ~std::uint64_t{0};
  std::array<std::uint64_t, vector_capacity / 64> words_{};
};

db::unique_ptr<db::FunctionData> bind_kernel(
    db::ClientContext& context, db::ScalarFunction& function,
    db::vector<db::unique_ptr<db::Expression>>& arguments) {
  const db::Value number = db::ExpressionExecutor::EvaluateScalar(context, *arguments[0]);
  auto data = db::make_uniq<Numbered>(callbacks_of(context), number.GetValue<std::uint64_t>());
  function.return_type = arguments[1]->return_type;
  const Purity purity = data->kernel().purity;
  if (purity != Purity::infallible) function.errors = db::FunctionErrors::CAN_THROW_RUNTIME_ERROR;
  if (purity == Purity::volatile_result) function.stability = db::FunctionStability::VOLATILE;
  return data;
}

void run_kernel(db::DataChunk& input, db::ExpressionState& state, db::Vector& output) {
  const auto& data = state.expr.Cast<db::BoundFunctionExpression>().bind_info->Cast<Numbered>();
  const KernelBinding& binding = data.kernel();
  std::vector<Vector> arguments;
  arguments.reserve(binding.arguments.size());
  for (std::size_t i = 0; i < binding.arguments.size(); ++i) {
    arguments.push_back(
        readable(input.data[i + leading_arguments], binding.arguments[i], input.size()));
  }
  const bool once = binding.purity != Purity::volatile_result &&
                    std::ranges::all_of(arguments, &Vector::constant);
  output.SetVectorType(db::VectorType::FLAT_VECTOR);
  PendingValidity validity;
  const Vector result = validity.writable(output, binding.result);
  guarded(data.callbacks, [&] { binding.kernel(arguments, result, once ? 1 : input.size()); });
  validity.finish(output);
  if (once) output.SetVectorType(db::VectorType::CONSTANT_VECTOR);
}

struct Pass final : db::GlobalTableFunctionState {
  db::idx_t MaxThreads() const override { return source->parallelism(); }
  std::shared_ptr<RowSource> source;
};

struct Task final : db::LocalTableFunctionState {
  ~Task() override { const std::scoped_lock lock(turn); }

  // One thread at a time has the task, but DuckDB hands it on in a way that the thread sanitizer
  // cannot see.
  std::mutex turn;
  // DuckDB may end the pass before its tasks.
  std::shared_ptr<RowSource> source;
  std::unique_ptr<RowCursor> cursor;
  std::vector<PendingValidity> validity;
  std::vector<Vector> columns;
};

db::OperatorPartitionData batch_of(db::ClientContext& /*context*/,
                                   db::TableFunctionGetPartitionInput& input) {
  auto& task = input.local_state->Cast<Task>();
  const std::scoped_lock lock(task.turn);
  return db::OperatorPartitionData(task.cursor->batch());
}

db::unique_ptr<db::FunctionData> bind_source(db::ClientContext& context,
                                             db::TableFunctionBindInput& input,
                                             db::vector<db::LogicalType>& types,
                                             db::vector<std::string>& names) {
  for (std::size_t i = 1; i < input.inputs.size(); ++i) {
    types.push_back(input.inputs[i].type());
    names.push_back(formatted("column{}", i));
  }
  auto data =
      db::make_uniq<Numbered>(callbacks_of(context), input.inputs[0].GetValue<std::uint64_t>());
  if (data->source().parallel) input.table_function.get_partition_data = batch_of;
  return data;
}

db::unique_ptr<db::GlobalTableFunctionState> start_pass(db::ClientContext& /*context*/,
                                                        db::TableFunctionInitInput& input) {
  const auto& data = input.bind_data->Cast<Numbered>();
  auto pass = db::make_uniq<Pass>();
  pass->source = guarded(data.callbacks, data.source().open);
  return pass;
}

db::unique_ptr<db::LocalTableFunctionState> start_task(db::ExecutionContext& /*context*/,
                                                       db::TableFunctionInitInput& input,
                                                       db::GlobalTableFunctionState* pass) {
  const auto& data = input.bind_data->Cast<Numbered>();
  auto task = db::make_uniq<Task>();
  const std::scoped_lock lock(task->turn);
  task->source = pass->Cast<Pass>().source;
  task->cursor = guarded(data.callbacks, [&] { return task->source->cursor(); });
  task->validity.resize(data.source().columns.size());
  task->columns.resize(data.source().columns.size());
  return task;
}

void read_source(db::ClientContext& /*context*/, db::TableFunctionInput& input,
                 db::DataChunk& output) {
  const auto& data = input.bind_data->Cast<Numbered>();
  auto& task = input.local_state->Cast<Task>();
  const std::scoped_lock lock(task.turn);
  for (std::size_t i = 0; i < task.columns.size(); ++i) {
    task.columns[i] = task.validity[i].writable(output.data[i], data.source().columns[i]);
  }
  output.SetCardinality(guarded(data.callbacks, [&] { return task.cursor->next(task.columns); }));
  for (std::size_t i = 0; i < task.columns.size(); ++i) task.validity[i].finish(output.data[i]);
}

db::unique_ptr<db::NodeStatistics> estimate_rows(db::ClientContext& /*context*/,
                                                 const db::FunctionData* data) {
  return db::make_uniq<db::NodeStatistics>(data->Cast<Numbered>().source().estimated_rows);
}

}  // namespace

std::string Callbacks::keep(const Error& error) {
  const std::scoped_lock lock(mutex_);
  errors_.push_back(error);
  return formatted("{}{}", error_mark, errors_.size() - 1);
}

std::optional<Error> Callbacks::recover(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = errors_.size(); i-- > 0;) {
    if (message.find(formatted("{}{}", error_mark, i)) != std::string_view::npos) return errors_[i];
  }
  return std::nullopt;
}

void Callbacks::forget_errors() {
  const std::scoped_lock lock(mutex_);
  errors_.clear();
}

void register_functions(duckdb_database database) {
  db::ExtensionLoader loader(*reinterpret_cast<db::DatabaseWrapper*>(database)->database->instance,
                             state_name);

  db::ScalarFunction kernel("kernel", {db::LogicalType::INTEGER, db::LogicalType::ANY},
                            db::LogicalType::ANY, run_kernel, bind_kernel);
  kernel.varargs = db::LogicalType::ANY;
  kernel.null_handling = db::FunctionNullHandling::SPECIAL_HANDLING;
  loader.RegisterFunction(kernel);

  db::TableFunction source("source", {db::LogicalType::INTEGER}, read_source, bind_source,
                           start_pass, start_task);
  source.varargs = db::LogicalType::ANY;
  source.cardinality = estimate_rows;
  loader.RegisterFunction(source);
}

void attach(duckdb_connection connection, Callbacks& callbacks) {
  reinterpret_cast<db::Connection*>(connection)
      ->context->registered_state->Insert(state_name,
                                          db::make_shared_ptr<ConnectionState>(callbacks));
}

}  // namespace kontor::engine::duck
