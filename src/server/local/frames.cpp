#include "server/local/frames.h"

#include <filesystem>

#include "catalog/records.h"
#include "types/widths.h"

namespace kontor::server::local {
namespace {

// To be raised with every change to a frame.
constexpr std::uint32_t version = 2;
constexpr std::size_t header_size = sizeof(Frame) + sizeof(std::uint64_t);

using Validity = std::array<std::uint64_t, vector_capacity / 64>;

}  // namespace

void send(Stream& stream, Frame kind, const Writer& body) {
  Writer frame;
  frame.put<Frame>(kind);
  frame.put<std::uint64_t>(body.bytes.size());
  stream.write(frame.bytes + body.bytes);
}

Frame receive(Stream& stream, std::string& body) {
  const std::string header = stream.peek(header_size);
  Reader reader(header);
  const auto kind = reader.get<Frame>();
  body.clear();
  stream.read(header_size, header_size + (reader.get<std::uint64_t>() & (~std::uint64_t{0} >> 1U)),
              body);
  return kind;
}

void put_text(Writer& out, std::string_view text) {
  out.put<std::uint32_t>(static_cast<std::uint32_t>(text.size()));
  out.add(text);
}

std::string read_text(Reader& reader) {
  return std::string(reader.take(reader.get<std::uint32_t>()));
}

void put_options(Writer& out, const session::SessionOptions& options) {
  out.put<std::uint32_t>(version);
  put_text(out, options.database);
  put_text(out, options.login);
  out.put<Language>(options.language);
  out.put<files::Mounts::Reach>(options.mounts.reach);
  put_text(out, std::filesystem::current_path().native());
  out.put<std::uint64_t>(options.mounts.all().size());
  for (const auto& [from, to] : options.mounts.all()) {
    put_text(out, from);
    put_text(out, to);
  }
  for (const auto& [name, value] : options.variables) {
    put_text(out, name);
    put_text(out, value);
  }
}

session::SessionOptions read_options(Reader& reader) {
  if (reader.get<std::uint32_t>() != version)
    throw Error(
        errors::storage,
        "The warehouse is served by another version of Kontor. Use that one, or stop the server.");
  session::SessionOptions options{.database = read_text(reader),
                                  .login = read_text(reader),
                                  .language = reader.get<Language>()};
  options.mounts.reach = reader.get<files::Mounts::Reach>();
  options.mounts.working_folder = read_text(reader);
  for (auto count = reader.get<std::uint64_t>(); count > 0; --count) {
    const std::string from = read_text(reader);
    options.mounts.add(from, read_text(reader));
  }
  while (!reader.at_end()) {
    std::string name = read_text(reader);
    options.variables.emplace_back(std::move(name), read_text(reader));
  }
  return options;
}

namespace {

using packages::Request;

constexpr std::array request_texts{&Request::file, &Request::package, &Request::registry,
                                   &Request::checkpoint_file, &Request::reporting};
constexpr std::array request_lists{&Request::values,   &Request::targets, &Request::environment,
                                   &Request::settings, &Request::loggers, &Request::expected};
constexpr std::array request_flags{&Request::shares_names, &Request::only_rehearses,
                                   &Request::warnings_are_errors};

using jobs::BuildRequest;

constexpr std::array build_texts{&BuildRequest::folder, &BuildRequest::from, &BuildRequest::to};
constexpr std::array build_flags{&BuildRequest::force, &BuildRequest::append_again,
                                 &BuildRequest::only_plans};
constexpr std::array build_numbers{&BuildRequest::parallel, &BuildRequest::parallel_dates};
constexpr std::array build_lists{&BuildRequest::connections, &BuildRequest::environment};

void put_pairs(Writer& out, const Request::Pairs& pairs) {
  out.put<std::uint64_t>(pairs.size());
  for (const auto& [name, value] : pairs) {
    put_text(out, name);
    put_text(out, value);
  }
}

Request::Pairs read_pairs(Reader& reader) {
  Request::Pairs pairs;
  for (auto count = reader.get<std::uint64_t>(); count > 0; --count) {
    std::string name = read_text(reader);
    pairs.emplace_back(std::move(name), read_text(reader));
  }
  return pairs;
}

}  // namespace

void put_request(Writer& out, const Request& request) {
  for (const auto text : request_texts) put_text(out, request.*text);
  for (const auto flag : request_flags) out.put<bool>(request.*flag);
  for (const auto list : request_lists) put_pairs(out, request.*list);
}

Request read_request(Reader& reader) {
  Request request;
  for (const auto text : request_texts) request.*text = read_text(reader);
  for (const auto flag : request_flags) request.*flag = reader.get<bool>();
  for (const auto list : request_lists) request.*list = read_pairs(reader);
  return request;
}

void put_build(Writer& out, const BuildRequest& request) {
  for (const auto text : build_texts) put_text(out, request.*text);
  for (const auto flag : build_flags) out.put<bool>(request.*flag);
  for (const auto number : build_numbers) out.put<int>(request.*number);
  for (const auto list : build_lists) put_pairs(out, request.*list);
  out.put<std::uint64_t>(request.select.size());
  for (const std::string& name : request.select) put_text(out, name);
}

BuildRequest read_build(Reader& reader) {
  BuildRequest request;
  for (const auto text : build_texts) request.*text = read_text(reader);
  for (const auto flag : build_flags) request.*flag = reader.get<bool>();
  for (const auto number : build_numbers) request.*number = reader.get<int>();
  for (const auto list : build_lists) request.*list = read_pairs(reader);
  for (auto count = reader.get<std::uint64_t>(); count > 0; --count)
    request.select.push_back(read_text(reader));
  return request;
}

void put_error(Writer& out, const Error& error) {
  for (const int number :
       {error.number, error.severity, error.state, error.position.line, error.position.column})
    out.put<int>(number);
  for (const std::string& text : {error.message, error.routine, error.feature}) put_text(out, text);
}

Error read_error(Reader& reader) {
  Error error(reader.get<int>(), "");
  for (int* number : {&error.severity, &error.state, &error.position.line, &error.position.column})
    *number = reader.get<int>();
  for (std::string* text : {&error.message, &error.routine, &error.feature})
    *text = read_text(reader);
  return error;
}

// The catalog knows how to write a type.
void put_columns(Writer& out, std::span<const session::ResultColumn> columns) {
  catalog::Table table;
  for (const session::ResultColumn& column : columns)
    table.columns.push_back(
        {.name = column.name, .type = column.type, .nullable = column.nullable});
  put_text(out, catalog::to_record({.body = std::move(table)}));
  const ValueRules rules = columns.empty() ? ValueRules() : columns[0].rules;
  out.put<Language>(rules.language);
  out.put<bool>(rules.strict);
  put_text(out, rules.zone.name());
}

std::vector<session::ResultColumn> read_columns(Reader& reader) {
  const catalog::Entry table = catalog::from_record(read_text(reader));
  const ValueRules rules{reader.get<Language>(), reader.get<bool>(),
                         Zone::named(read_text(reader))};
  std::vector<session::ResultColumn> columns;
  for (const catalog::Column& column : table.as<catalog::Table>().columns)
    columns.push_back({column.name, column.type, column.nullable, rules});
  return columns;
}

void put_rows(Writer& out, std::span<const Vector> columns, std::size_t count) {
  out.put<std::uint64_t>(count);
  for (const Vector& column : columns) {
    const std::size_t width = width_of(column.layout);
    for (std::size_t row = 0; row < count; ++row) {
      out.put<bool>(column.is_null(row));
      if (column.is_null(row)) continue;
      column.layout == Layout::text
          ? put_text(out, column.text(row))
          : out.add({static_cast<const char*>(column.values) + (column.constant ? 0 : row) * width,
                     width});
    }
  }
}

void read_rows(Reader& reader, std::span<const session::ResultColumn> columns,
               session::Output& output) {
  const std::size_t count = std::min<std::size_t>(reader.get<std::uint64_t>(), vector_capacity);
  std::vector<std::vector<TextSlot>> values(columns.size(), std::vector<TextSlot>(count));
  std::vector<Validity> validity(columns.size());
  std::vector<Vector> vectors;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    validity[i].fill(~std::uint64_t{0});
    const Vector& vector = vectors.emplace_back(
        Vector{columns[i].type.layout(), values[i].data(), validity[i].data()});
    const std::size_t width = width_of(vector.layout);
    for (std::size_t row = 0; row < count; ++row) {
      if (reader.get<bool>()) {
        vector.set_null(row);
      } else if (vector.layout == Layout::text) {
        vector.store(row, TextSlot(reader.take(reader.get<std::uint32_t>())));
      } else {
        reader.take(width).copy(static_cast<char*>(vector.values) + row * width, width);
      }
    }
  }
  output.rows(vectors, count);
}

}  // namespace kontor::server::local
