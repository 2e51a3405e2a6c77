#include "packages/flow/run.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "bind/tables.h"
#include "engine/memory_rows.h"
#include "plan/lineage.h"
#include "plan/meaning.h"
#include "session/control/frame.h"
#include "types/file_request.h"

namespace kontor::packages::flow {

using plan::Expr;
using plan::Op;

const Operand& Flow::at(const std::string& lineage) const {
  const auto found = columns.find(lineage);
  if (found == columns.end())
    throw Error(errors::bad_package, "It reads the column {}, which does not reach it.",
                lineage.substr(lineage.rfind('\\') + 1));
  return found->second;
}

const Operand& Flow::operator[](const Column& column) const { return at(column.lineage); }

Shape shape_of(std::span<const Column> columns) {
  Shape shape;
  for (const Column& column : columns) shape.emplace_back(column.lineage, column.type);
  return shape;
}

Run::Run(Task& owner, const Pipeline& read)
    : task(owner), pipeline(read), runtime(owner.runtime()), binder(runtime.context) {
  for (const Component& component : pipeline.components) {
    for (const Port& input : component.inputs) {
      for (const Column& column : input.columns) used_lineages_.insert(column.lineage);
    }
  }
}

Expr Run::add(Flow& flow, const Expr& value) {
  if (value->get<plan::Reference>() != nullptr) return value;
  const plan::Computed computed{binder.column(value->type), value};
  flow.relation = plan::computed(flow.relation, {computed});
  flow.is_stored = false;
  return plan::reference(computed.column);
}

void Run::put(Flow& flow, const std::string& lineage, const Operand& operand) {
  flow.columns[lineage] = {add(flow, operand.value), operand.type};
}

Expr Run::call(Kernel kernel, plan::Meaning meaning, const Type& type, std::vector<Expr> arguments,
               bool is_volatile) {
  return plan::meant_call(
      {formatted("data flow {}", binder.next_number()), std::move(kernel), is_volatile},
      std::move(meaning), type, std::move(arguments));
}

// The engine would move a plain condition below the guards and counts that come before it.
Flow Run::filtered(Flow flow, const Expr& condition) {
  flow.count = std::make_shared<Count>();
  const Kernel counting = [count = flow.count](std::span<const Vector> arguments,
                                               const Vector& result, std::size_t rows) {
    const Vector given = arguments[0];
    auto* kept = static_cast<std::uint8_t*>(result.values);
    std::int64_t passed = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      kept[row] = given.is_null(row) ? 0 : given.load<std::uint8_t>(row);
      passed += kept[row];
    }
    *count += passed;
  };
  plan::Meaning meaning{.restated =
                            [](std::span<const Expr> given) {
                              return plan::operation(Op::coalesce, bit_type,
                                                     {given[0], plan::truth(false)});
                            },
                        .counted = [](const Expr& kept) { return kept; },
                        .count = [count = flow.count](std::int64_t rows) { *count += rows; }};
  const Expr keeps = add(flow, call(counting, std::move(meaning), bit_type, {condition}, true));
  flow.relation = plan::filtered(flow.relation, keeps);
  return flow;
}

Flow Run::counted(Flow flow) {
  return flow.count ? flow : filtered(std::move(flow), plan::truth(true));
}

Flow Run::numbered(Flow flow) {
  const plan::Column number = binder.column(bigint_type, false);
  flow.relation =
      plan::relation(plan::Window{flow.relation, {{{number, plan::Function::row_number}}}});
  flow.columns[row_number] = {plan::reference(number), {Dt::i8}};
  flow.is_stored = false;
  return flow;
}

Flow Run::scanned(const plan::Storage& storage, const Shape& shape) {
  plan::Scan scan = bind::scan_of(binder, storage);
  scan.row_id.reset();
  Flow flow{.is_stored = true};
  for (std::size_t i = 0; i < shape.size(); ++i)
    flow.columns[shape[i].first] = {plan::reference(scan.columns[i]), shape[i].second};
  flow.relation = plan::relation(std::move(scan));
  return flow;
}

Flow Run::range(Flow flow, std::int64_t first, std::int64_t last) {
  const Expr number = flow.at(row_number).value;
  flow.relation = plan::filtered(
      flow.relation,
      plan::condition(
          Op::all,
          {plan::condition(Op::greater_or_equal, {number, plan::constant(first, bigint_type)}),
           plan::condition(Op::less_or_equal, {number, plan::constant(last, bigint_type)})}));
  flow.count = nullptr;
  return flow;
}

plan::Query Run::query(const Flow& flow, std::span<const Expr> values) {
  const std::vector<Expr> nothing{plan::truth(true)};
  return bind::select(binder, flow.relation, values.empty() ? nothing : values);
}

void Run::throw_failed_row() {
  const auto fired =
      std::ranges::find_if(guards_, [](Guard& each) { return each.has_fired->load(); });
  if (fired == guards_.end() || runtime.context.state.doomed) return;
  // Those before it may have a row that fails too, and that has been left out of its numbers.
  const std::vector<Guard> suspects(guards_.begin(), fired + 1);
  guards_.clear();
  for (const Guard& guard : suspects) {
    if (*guard.has_fired) statement(guard.diagnose);
  }
  throw Error(errors::task_failed, "A row has failed, and its source has changed since.");
}

void Run::statement(const std::function<void()>& work) {
  if (is_rehearsal()) return;
  try {
    const session::Frame frame(runtime, session::FrameKind::batch);
    runtime.transaction.statement(work);
  } catch (const Error&) {
    throw_failed_row();
    throw;
  }
  throw_failed_row();
}

void Run::rehearse(const Flow& flow) {
  if (!is_rehearsal() || runtime.engine->runs_kernels()) return;
  std::vector<Expr> values;
  values.reserve(flow.columns.size() + 1);
  for (const auto& [lineage, operand] : flow.columns) values.push_back(operand.value);
  // The last steps of a query can be left to Kontor, and those before a window cannot.
  const Flow rows = numbered(flow);
  values.push_back(rows.at(row_number).value);
  runtime.engine->explain(query(rows, values), runtime.execution());
}

plan::Storage Run::new_storage(std::span<const Type> types) {
  plan::Storage storage{runtime.temporary_id()};
  for (const Type& type : types)
    storage.columns.push_back({static_cast<int>(storage.columns.size()) + 1, type});
  runtime.transaction.before_scratch_write();
  runtime.engine->create(storage);
  storage_.push_back(storage.id);
  return storage;
}

void Run::drop_storage() {
  statement([&] {
    for (const catalog::ObjectId id : std::exchange(storage_, {})) runtime.engine->drop(id);
  });
}

Flow Run::stored(Flow flow) {
  if (is_rehearsal()) flow.count = std::make_shared<Count>();
  if (is_rehearsal() || (flow.is_stored && flow.count)) return flow;
  Shape shape;
  std::vector<Expr> values;
  for (const auto& [lineage, operand] : flow.columns) {
    if (!lineage.starts_with('?') && !is_used(lineage)) continue;
    shape.emplace_back(lineage, operand.type);
    values.push_back(operand.value);
  }
  const plan::Query rows = query(flow, values);
  std::vector<Type> types;
  types.reserve(rows.columns.size());
  for (const plan::Column& column : rows.columns) types.push_back(column.type);
  Flow kept;
  statement([&] {
    const plan::Storage storage = plan::filled_from(new_storage(types), rows);
    kept = scanned(storage, shape);
    kept.count = std::make_shared<Count>(runtime.write(plan::Insert{storage, rows}));
  });
  return kept;
}

void Run::drain(const Flow& flow) {
  if (!flow.is_stored) read(flow, {}, [](std::span<const Vector>, std::size_t) {});
}

void Run::read(const Flow& flow, std::span<const Expr> values, const engine::BatchSink& sink) {
  const plan::Query rows = query(flow, values);
  statement([&] { runtime.query(rows, sink); });
}

void Run::read_pages(Flow flow, const Shape& shape,
                     const std::function<void(std::vector<Row>&)>& take) {
  for (std::size_t i = 0; i < shape.size(); ++i)
    flow.columns[formatted("?page {}", i)] = flow.at(shape[i].first);
  std::erase_if(flow.columns, [](const auto& each) { return !each.first.starts_with("?page "); });
  flow = stored(numbered(std::move(flow)));
  std::vector<Expr> values;
  values.reserve(shape.size());
  for (std::size_t i = 0; i < shape.size(); ++i)
    values.push_back(flow.at(formatted("?page {}", i)).value);
  for (std::int64_t first = 1; first <= *flow.count; first += page_rows) {
    std::vector<Row> page;
    read(range(flow, first, first + page_rows - 1), values,
         [&](std::span<const Vector> columns, std::size_t rows) {
           for (std::size_t row = 0; row < rows; ++row)
             page.push_back(engine::row_of(columns.first(values.size()), row));
         });
    take(page);
  }
}

Datum Run::variable(std::string_view name) {
  const Variable now = task.variable(name);
  return variables_.emplace(now.name, now.datum).first->second;
}

Database& Run::database(const Component& component, const Connection& connection) {
  std::shared_ptr<Database>& open = databases_[&component];
  if (!open) open = task.databases().open(connection);
  return *open;
}

RowBuffer::RowBuffer(Run& run, Shape shape, bool may_spill)
    : run_(run), shape_(std::move(shape)), may_spill_(may_spill) {
  if (shape_.empty()) shape_.emplace_back("?nothing", DataType{Dt::boolean});
}

void RowBuffer::add(Row row) {
  row.resize(shape_.size());
  rows_.push_back(std::move(row));
  ++count_;
  if (may_spill_ && rows_.size() == Run::page_rows) spill();
}

plan::Storage RowBuffer::in_memory() {
  plan::Storage storage{.rows = std::make_shared<std::vector<Row>>(std::exchange(rows_, {}))};
  for (const auto& [lineage, type] : shape_)
    storage.columns.push_back({static_cast<int>(storage.columns.size()) + 1, type.held_as()});
  return storage;
}

void RowBuffer::spill() {
  const Flow rows = run_.scanned(in_memory(), shape_);
  std::vector<Type> types;
  std::vector<Expr> values;
  for (const auto& [lineage, type] : shape_) {
    types.push_back(type.held_as());
    values.push_back(rows.at(lineage).value);
  }
  run_.statement([&] {
    if (!storage_) storage_ = run_.new_storage(types);
    run_.runtime.write(plan::Insert{*storage_, run_.query(rows, values)});
  });
}

Flow RowBuffer::finish() {
  if (storage_) spill();
  Flow flow = run_.scanned(storage_ ? *storage_ : in_memory(), shape_);
  flow.count = std::make_shared<Count>(count_);
  // The real rows will not be in memory, where every kernel can reach them.
  if (run_.is_rehearsal() && !run_.runtime.engine->runs_kernels()) {
    FileRequest request{.kind = FileKind::parquet};
    const std::vector<plan::Column>& columns = flow.relation->get<plan::Scan>()->columns;
    for (const plan::Column& column : columns) request.columns.push_back({"", column.type});
    flow.relation = plan::relation(
        plan::FileScan{std::make_shared<const FileRequest>(std::move(request)), columns});
  }
  return flow;
}

Expr is_null(const Expr& value) { return plan::condition(Op::is_null, {value}); }

Expr negated(const Expr& condition) { return plan::condition(Op::negation, {condition}); }

Expr equals(const Expr& value, std::int64_t number) {
  return plan::condition(Op::equal, {value, plan::constant(number, value->type)});
}

Expr choose(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return plan::operation(Op::choice, then->type, {condition, then, otherwise});
}

}  // namespace kontor::packages::flow
