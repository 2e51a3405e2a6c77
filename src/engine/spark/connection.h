// A connection whose tables lie on the shared storage. The embedded engine has the transaction, the
// catalog and the manifests, and computes what reads no rows from outside this process.
#pragma once

#include <memory>

#include "engine/spark/statement.h"

namespace kontor::engine::spark {

class ClusterConnection final : public Connection {
 public:
  ClusterConnection(std::unique_ptr<Connection> embedded, Client& client, SharedStorage& storage);

  void begin() override;
  void begin_snapshot() override;
  void commit() override;
  void rollback() override;
  bool is_broken() const override;

  void query(const plan::Query& query, const Execution& execution, const BatchSink& sink) override;
  bool runs_kernels() const override { return false; }
  bool write_files(const plan::Query& query, FileOutput& output,
                   const Execution& execution) override;
  std::string explain(const plan::Query& query, const Execution& execution) override;

  void create(const plan::Storage& storage) override;
  void drop(catalog::ObjectId storage) override;
  void rename(catalog::ObjectId from, catalog::ObjectId to) override;
  void rewrite(catalog::ObjectId storage) override;
  void copy_to(Connection& other, const plan::Storage& storage,
               const Cancellation& cancellation) override;
  SpaceUse space(catalog::ObjectId storage) override;

  std::vector<std::string> records() override { return embedded_->records(); }
  void put_record(catalog::ObjectId id, std::string_view record) override {
    embedded_->put_record(id, record);
  }
  void erase_record(catalog::ObjectId id) override { embedded_->erase_record(id); }
  std::vector<Note> notes(std::string_view prefix) override;
  void put_note(std::string_view key, std::string_view text) override {
    embedded_->put_note(key, text);
  }
  void erase_notes(std::string_view prefix) override { embedded_->erase_notes(prefix); }

  void interrupt() override;

  // These two move rows through this process, between it and the files. The second takes a
  // function that hands rows to its argument.
  void read_table(const plan::Storage& storage, const Execution& execution, const BatchSink& sink);
  void fill_table(const plan::Storage& storage, const Execution& execution,
                  const std::function<void(const BatchSink&)>& produce);

 private:
  std::int64_t write_stored(const plan::Write& write, const Execution& execution) override;

  void start_call();
  // In the open transaction, or else in one of its own.
  void changing(const std::function<void()>& work);

  std::unique_ptr<Connection> embedded_;
  Workplace workplace_;
  bool in_transaction_ = false;
};

}  // namespace kontor::engine::spark
