#include "catalog/records.h"

#include <array>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "types/display.h"
#include "types/parsing.h"

namespace kontor::catalog {
namespace {

using Json = nlohmann::json;

// Each struct lists its fields once, for both directions.
#define FIELD(name) visit(#name, self.name);
#define FIELDS(Struct, ...)                                                                        \
  template <typename Visit>                                                                        \
  void fields(Struct& self, const Visit& visit) { /* NOLINT(bugprone-macro-parentheses): a type */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(FIELD, __VA_ARGS__))                                  \
  }

FIELDS(Type, id, precision, scale, length, collation, members)
FIELDS(Member, name, type)
FIELDS(Lake, format, location, in_warehouse, owned, partition_keys, first_columns, options)
FIELDS(Foreign, server, options, automatic)
FIELDS(ForeignServer, options)
FIELDS(FileMove, from, to, size)
FIELDS(PendingMoves, table, database, root, hidden, moves)
FIELDS(Schema, location)
FIELDS(DelimitedFormat, field_terminator, row_terminator, quote, encoding, compression, first_row,
       last_row, date_pattern, date_order, empty_field)
FIELDS(RejectPolicy, limit, sample_rows)
FIELDS(Identity, seed, step)
FIELDS(Column, id, name, type, nullable, type_name, alias_type, identity, computed, persisted,
       generated, hidden, former_names)
FIELDS(Partitioning, column, range_right, boundaries, scheme)
FIELDS(ExternalFiles, data_source, file_format, location, rejects, rejected_location)
FIELDS(IndexColumn, column, descending, included)
FIELDS(HistogramStep, high_key, range_rows, equal_rows, distinct_range_rows)
FIELDS(Database, collation, options)
FIELDS(Table, columns, last_column_id, distribution, distribution_columns, partitioning, external,
       history_table, compression, lake, foreign, language, properties, seconds_to_live)
FIELDS(Constraint, kind, columns, expression, referenced_table, referenced_columns, on_delete,
       on_update, enforced, trusted, system_named)
FIELDS(Index, clustered, columnstore, unique, disabled, columns, filter)
FIELDS(Statistics, columns, filter, rows, rows_sampled, unfiltered_rows, computed, no_recompute,
       densities, average_lengths, histogram)
FIELDS(Counter, last, next)
FIELDS(Module, kind, definition, quoted_identifier, ansi_nulls, disabled, columns, execute_as,
       schema_bound, language, search_path, strict)
FIELDS(Sequence, type, start, step, minimum, maximum, cycle)
FIELDS(Synonym, target)
FIELDS(UserType, type, nullable, definition, columns)
FIELDS(Login, password_hash, default_database, disabled, verifier)
FIELDS(User, login, password_hash, default_schema, verifier)
FIELDS(FirewallRule, first, last)
FIELDS(JobStep, name, uid, subsystem, command, database, user, success_action, success_step,
       failure_action, failure_step, retries, retry_minutes, success_code, output_file, flags,
       proxy)
FIELDS(Job, uid, enabled, description, category, start_step, log_level, mail_level, mail_operator,
       page_level, page_operator, delete_level, timeout_seconds, has_server, version, steps,
       schedules, folder, language, database)
FIELDS(JobSchedule, uid, enabled, type, interval, subday_type, subday_interval, relative_interval,
       recurrence, start_date, end_date, start_time, end_time, version)
FIELDS(JobOperator, enabled, addresses, pager_addresses)
FIELDS(FormerName, id, database, schema, name)
FIELDS(ColumnFeed, source_id, source, target_id, target)
FIELDS(TableFeed, source, columns)
FIELDS(Writer, application, library, package, routine)
FIELDS(Writing, writer, noted, feeds)
FIELDS(Lineage, writings, is_emptied, dropped)
FIELDS(Role, fixed)
FIELDS(Grant, permission, column, denied, grantable, grantor)
FIELDS(MasterKey, sealed, salt)
FIELDS(Credential, identity, sealed_secret)
FIELDS(DataSource, location, type, credential)
FIELDS(FileFormat, kind, delimited, codec)
FIELDS(PartitionFunction, type, range_right, boundaries)
FIELDS(PartitionScheme, function)
FIELDS(Property, name, column, value)
FIELDS(Entry, id, parent, name, attached_to, owner, number, created, modified)

// The key under which each alternative of Body is stored.
constexpr auto body_keys = std::to_array<const char*>({"database",
                                                       "schema",
                                                       "table",
                                                       "constraint",
                                                       "index",
                                                       "statistics",
                                                       "counter",
                                                       "module",
                                                       "sequence",
                                                       "synonym",
                                                       "type",
                                                       "login",
                                                       "user",
                                                       "role",
                                                       "membership",
                                                       "grant",
                                                       "master_key",
                                                       "credential",
                                                       "data_source",
                                                       "file_format",
                                                       "partition_function",
                                                       "partition_scheme",
                                                       "property",
                                                       "foreign_server",
                                                       "pending_moves",
                                                       "firewall_rule",
                                                       "job",
                                                       "job_schedule",
                                                       "job_category",
                                                       "job_operator",
                                                       "lineage"});
static_assert(body_keys.size() == std::variant_size_v<Body::variant>);

constexpr Type widest_integer = Type::decimal(Type::max_precision, 0);

template <typename T>
concept Optional = requires(T t) { t.has_value(); };
template <typename T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;
template <typename T>
concept Record = requires(T t) { fields(t, [](const char*, auto&) {}); };

template <typename T>
Json encode(T& value) {
  if constexpr (std::is_same_v<T, Int128>) {
    return display(value, widest_integer);
  } else if constexpr (std::is_same_v<T, TypeId>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, Collation>) {
    return value == Collation() ? Json() : Json(value.name());
  } else if constexpr (std::is_pointer_v<T>) {
    if (value == nullptr) return {};
    std::vector<Member> members = *value;
    return encode(members);
  } else if constexpr (std::is_empty_v<T>) {
    return Json::object();
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : Json();
  } else if constexpr (List<T>) {
    Json list;
    for (auto& item : value) list.push_back(encode(item));
    return list;
  } else if constexpr (Record<T>) {
    Json object = Json::object();
    fields(value, [&](const char* name, auto& field) {
      if (Json encoded = encode(field); !encoded.is_null()) object[name] = std::move(encoded);
    });
    return object;
  } else {
    return value;
  }
}

TypeId type_named(const std::string& name) {
  for (int id = 0; id <= static_cast<int>(TypeId::nothing); ++id) {
    if (name_of(static_cast<TypeId>(id)) == name) return static_cast<TypeId>(id);
  }
  throw Error(errors::storage, "The catalog names a type, {}, that Kontor does not know.", name);
}

template <typename T>
void decode(const Json& json, T& value) {
  if constexpr (std::is_same_v<T, Int128>) {
    value = parse_value(json.get<std::string>(), widest_integer).value.exact();
  } else if constexpr (std::is_same_v<T, TypeId>) {
    value = type_named(json.get<std::string>());
  } else if constexpr (std::is_same_v<T, Collation>) {
    value = Collation::named(json.get<std::string>()).value();
  } else if constexpr (std::is_pointer_v<T>) {
    std::vector<Member> members;
    decode(json, members);
    value = Type::nested(TypeId::record, std::move(members)).members;
  } else if constexpr (Optional<T>) {
    decode(json, value.emplace());
  } else if constexpr (List<T>) {
    for (const Json& item : json) decode(item, value.emplace_back());
  } else if constexpr (Record<T>) {
    fields(value, [&](const char* name, auto& field) {
      if (const auto found = json.find(name); found != json.end()) decode(*found, field);
    });
  } else if constexpr (!std::is_empty_v<T>) {
    json.get_to(value);
  }
}

template <std::size_t... indexes>
bool decode_body(const Json& json, Body& body, std::index_sequence<indexes...> /*alternatives*/) {
  return ((json.contains(body_keys[indexes]) &&
           (decode(json.at(body_keys[indexes]), body.emplace<indexes>()), true)) ||
          ...);
}

}  // namespace

std::string to_record(Entry entry) {
  Json json = encode(entry);
  json[body_keys.at(entry.body.index())] =
      std::visit([](auto& body) { return encode(body); }, entry.body);
  return json.dump();
}

Entry from_record(std::string_view record) {
  try {
    const Json json = Json::parse(record);
    Entry entry;
    decode(json, entry);
    if (decode_body(json, entry.body, std::make_index_sequence<body_keys.size()>())) return entry;
    throw Error(errors::storage, "it is of no known kind");
  } catch (const std::exception& cause) {
    throw Error(errors::storage, "An entry of the catalog cannot be read: {}", cause.what());
  }
}

}  // namespace kontor::catalog
