#include "jobs/scheduler/msdb_calls.h"

namespace kontor::jobs {
namespace {

class FirstError final : public session::Output {
 public:
  void begin_result(std::span<const session::ResultColumn> /*columns*/) override {}
  void rows(std::span<const Vector> /*columns*/, std::size_t /*count*/) override {}
  void end_result() override {}
  void row_count(std::int64_t /*count*/) override {}
  void message(std::string_view /*text*/) override {}
  void error(const Error& error) override {
    if (!first) first = error;
  }

  std::optional<Error> first;
};

}  // namespace

session::Parameter text_parameter(std::string name, std::string_view value) {
  return {std::move(name), Type::nvarchar(Type::unlimited), value};
}

void call_msdb(session::Warehouse& warehouse, const std::string& login, std::string_view procedure,
               std::vector<session::Parameter> parameters) {
  FirstError output;
  session::Session(warehouse, {.database = "master", .login = login})
      .call(formatted("msdb.dbo.{}", procedure), parameters, output);
  if (output.first) throw Error(*output.first);
}

}  // namespace kontor::jobs
