#include "catalog/entry.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "base/variant.h"

namespace kontor::catalog {

KONTOR_DEFINE_VARIANT(Body);

const Column* Table::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(columns, [&](const Column& c) { return same_name(c.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

const Column& Table::column(int id) const {
  const auto found = std::ranges::find(columns, id, &Column::id);
  if (found == columns.end()) throw Error(errors::internal, "The table has no column {}.", id);
  return *found;
}

const Column* Table::identity() const {
  const auto found =
      std::ranges::find_if(columns, [](const Column& c) { return c.identity.has_value(); });
  return found == columns.end() ? nullptr : &*found;
}

NameSpace Entry::name_space() const {
  if (!type_code().empty()) return NameSpace::object;
  return match(
      body, [](const Database&) { return NameSpace::database; },
      [](const Schema&) { return NameSpace::schema; },
      [](const Index&) { return NameSpace::index; },
      [](const Statistics&) { return NameSpace::index; },
      [](const UserType&) { return NameSpace::type; },
      [](const Login&) { return NameSpace::principal; },
      [](const User&) { return NameSpace::principal; },
      [](const Role&) { return NameSpace::principal; },
      [](const Credential&) { return NameSpace::credential; },
      [](const DataSource&) { return NameSpace::data_source; },
      [](const FileFormat&) { return NameSpace::file_format; },
      [](const PartitionFunction&) { return NameSpace::partition_function; },
      [](const PartitionScheme&) { return NameSpace::partition_scheme; },
      [](const ForeignServer&) { return NameSpace::foreign_server; },
      [](const FirewallRule&) { return NameSpace::firewall_rule; },
      [](const Job&) { return NameSpace::job; },
      [](const JobCategory&) { return NameSpace::job_category; },
      [](const JobOperator&) { return NameSpace::job_operator; },
      [](const auto&) { return NameSpace::unnamed; });
}

std::string_view Entry::type_code() const {
  static constexpr std::array constraints{"PK", "UQ", "F", "C", "D"};
  static constexpr std::array modules{"V", "P", "FN", "IF", "TF", "TR"};
  return match(
      body, [](const Table&) { return "U"; },
      [](const Constraint& c) { return constraints.at(static_cast<std::size_t>(c.kind)); },
      [](const Module& m) { return modules.at(static_cast<std::size_t>(m.kind)); },
      [](const Sequence&) { return "SO"; }, [](const Synonym&) { return "SN"; },
      [](const auto&) { return ""; });
}

}  // namespace kontor::catalog
