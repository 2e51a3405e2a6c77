// One call of a connection, as it runs on the cluster: what its SQL refers to, and its work folder.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/spark/client.h"
#include "engine/spark/manifests.h"
#include "engine/spark/site.h"

namespace kontor::engine::spark {

// What the statements of one connection work with.
struct Workplace {
  Client& client;
  SharedStorage& storage;
  Connection& embedded;
  Manifests manifests;
  std::atomic<bool> is_interrupted = false;
  // Whether a job has failed since this was last cleared.
  bool has_failed = false;
};

// What a plan reads.
struct Inputs {
  // Whether any rows lie outside this process. If not, the embedded engine runs the plan.
  bool are_shared = false;
  // Whether they are so few that one task is done sooner than several.
  bool are_few = true;
};

bool reads_files(const plan::Relation& relation);
Inputs inputs_of(const plan::Rel& relation, const Manifests& manifests);

// Without links in its folder, which the workers might not see.
std::string real_path(const std::string& path);

// With no rows.
std::string empty_relation(const Columns& columns);
// Those of Site::sent().
Columns numbered_columns(std::span<const Type> types);
std::vector<Type> types_of(const plan::Query& query);
// All rows, with their ids in a last column.
plan::Query whole_table(const plan::Storage& storage);

class Statement final : public Site {
 public:
  Statement(Workplace& workplace, const Execution& execution, bool is_small);
  ~Statement() override;

  const Execution& execution() const override { return execution_; }
  bool is_rehearsal() const override { return false; }
  std::string stored(const plan::Storage& storage) override;
  std::string sent(std::span<const Type> types, std::span<const Row> rows) override;
  std::string sent(std::span<const Type> types, RowSource& rows) override;
  std::string files(const FileSet& files) override;
  LakeFiles lake_files(const plan::Rel& relation) override;
  Connection& local() override { return workplace_.embedded; }
  std::string kept(const std::string& sql, const std::string& schema) override;
  void query(const std::string& sql, std::span<const Type> types, const BatchSink& sink) override;
  std::string failure(ErrorMaker make, std::string_view detail) override;
  void afterwards(std::function<void()> work) override { afterwards_.push_back(std::move(work)); }
  void follow(std::size_t first, std::span<const files::SourceFile> files) override;

  // It has the hidden _metadata column too. There must be files.
  std::string relation(const DataFiles& files, const std::string& schema);
  // It does not exist yet, and goes with the statement.
  std::string new_folder();
  void write(const std::string& sql, const Target& target);
  DataFiles write(const std::string& sql);
  // The rows of a query for the embedded engine, as files. See DataWriter::write().
  DataFiles write_locally(const plan::Query& query, const Columns& columns,
                          std::int64_t first_id = 0);
  // Once it has succeeded.
  void finish();

 private:
  struct Followed {
    std::size_t number;
    std::uint64_t size;
    std::uint64_t counted = 0;
  };

  void run(const std::string& sql, const Target* target,
           std::function<void(std::string_view)> take_rows);
  void count_bytes(std::uint64_t bytes);
  std::string table(const DataFiles& files, const Columns& columns, bool is_replicated = false);

  Workplace& workplace_;
  const Execution& execution_;
  bool is_small_;
  SharedStorage::Hold hold_;
  std::string folder_;
  int folders_ = 0;
  bool is_writing_ = false;
  std::map<std::string, FileSet> inputs_;
  std::map<catalog::ObjectId, std::string> tables_;
  Failures failures_;
  std::vector<Followed> followed_;
  std::vector<std::function<void()>> afterwards_;
};

}  // namespace kontor::engine::spark
