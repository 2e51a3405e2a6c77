#include "session/check/dry_connection.h"

#include "engine/cluster.h"
#include "engine/memory_rows.h"

namespace kontor::session::check {
namespace {

using engine::Execution;

class DryConnection final : public engine::Connection {
 public:
  explicit DryConnection(Engine engine) : is_cluster_(engine == Engine::cluster) {}

  void begin() override {}
  void commit() override {}
  void rollback() override {}
  bool is_broken() const override { return false; }

  // Statements that count or survey a table rely on the one row of an aggregate.
  void query(const plan::Query& query, const Execution& execution,
             const engine::BatchSink& sink) override {
    if (is_cluster_) engine::rehearse_on_cluster(query, true, *this, execution);
    const auto* total = query.relation->get<plan::Aggregate>();
    if (total == nullptr || !total->keys.empty()) return;
    Row row;
    std::vector<Type> types;
    for (const plan::Column& column : query.columns) {
      row.push_back(column.type == bigint_type ? Value(0) : Value());
      types.push_back(column.type);
    }
    engine::send_rows({&row, 1}, types, sink);
  }
  bool runs_kernels() const override { return !is_cluster_; }
  std::string explain(const plan::Query& query, const Execution& execution) override {
    if (is_cluster_) engine::rehearse_on_cluster(query, true, *this, execution);
    return "";
  }

  void create(const plan::Storage& /*storage*/) override {}
  void drop(catalog::ObjectId /*storage*/) override {}
  void rename(catalog::ObjectId /*from*/, catalog::ObjectId /*to*/) override {}
  void rewrite(catalog::ObjectId /*storage*/) override {}
  void copy_to(Connection& /*other*/, const plan::Storage& /*storage*/,
               const Cancellation& /*cancellation*/) override {}
  engine::SpaceUse space(catalog::ObjectId /*storage*/) override { return {}; }

  std::vector<std::string> records() override { return {}; }
  void put_record(catalog::ObjectId /*id*/, std::string_view /*record*/) override {}
  void erase_record(catalog::ObjectId /*id*/) override {}
  std::vector<engine::Note> notes(std::string_view /*prefix*/) override { return {}; }
  void put_note(std::string_view /*key*/, std::string_view /*text*/) override {}
  void erase_notes(std::string_view /*prefix*/) override {}

  void interrupt() override {}

 protected:
  std::int64_t write_stored(const plan::Write& write, const Execution& execution) override {
    const plan::Query source = std::visit([](const auto& change) { return change.source; }, write);
    if (is_cluster_) engine::rehearse_on_cluster(source, false, *this, execution);
    return 0;
  }

 private:
  bool is_cluster_;
};

}  // namespace

std::unique_ptr<engine::Connection> dry_connection(Engine engine) {
  return std::make_unique<DryConnection>(engine);
}

}  // namespace kontor::session::check
