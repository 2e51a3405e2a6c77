#include "engine/spark/rehearsal.h"

#include "engine/spark/sql/statements.h"

namespace kontor::engine::spark {
namespace {

class Rehearsal final : public Site {
 public:
  Rehearsal(Connection& embedded, const Execution& execution)
      : embedded_(embedded), execution_(execution) {}

  const Execution& execution() const override { return execution_; }
  bool is_rehearsal() const override { return true; }
  std::string stored(const plan::Storage& storage) override {
    return formatted("{}{}", storage.id > 0 ? "t" : "temporary", std::abs(storage.id));
  }
  std::string sent(std::span<const Type> /*types*/, std::span<const Row> /*rows*/) override {
    return "sent_rows";
  }
  std::string sent(std::span<const Type> /*types*/, RowSource& /*rows*/) override {
    return "sent_rows";
  }
  std::string files(const FileSet& files) override { return files.format + "_files"; }
  LakeFiles lake_files(const plan::Rel& relation) override {
    LakeFiles none;
    plan::for_each_relation(relation, [&](const plan::Relation& part) {
      if (const auto* scan = part.get<plan::LakeScan>())
        none[scan] = std::make_shared<const files::lake::Partitions>();
    });
    return none;
  }
  Connection& local() override { return embedded_; }
  std::string kept(const std::string& sql, const std::string& /*schema*/) override {
    return "(" + sql + ")";
  }
  void query(const std::string& /*sql*/, std::span<const Type> /*types*/,
             const BatchSink& /*sink*/) override {}
  std::string failure(ErrorMaker /*make*/, std::string_view detail) override {
    return formatted("raise_error({})", detail);
  }
  void afterwards(std::function<void()> /*work*/) override {}
  void follow(std::size_t /*first*/, std::span<const files::SourceFile> /*files*/) override {}

 private:
  Connection& embedded_;
  const Execution& execution_;
};

}  // namespace

std::string rehearsed(const plan::Query& query, Connection& embedded, const Execution& execution) {
  Rehearsal site(embedded, execution);
  return to_sql(query, site, RowOrder::stated);
}

// Any other error is left for the real run to find.
bool is_refused(const plan::Query& query, Connection& embedded, const Execution& execution) try {
  rehearsed(query, embedded, execution);
  return false;
} catch (const Error& error) {
  return error.number == errors::unsupported;
}

}  // namespace kontor::engine::spark
