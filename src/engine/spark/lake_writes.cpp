#include "engine/spark/lake_writes.h"

#include <filesystem>

#include "base/text.h"
#include "engine/spark/sql/statements.h"
#include "files/stores/store.h"
#include "types/calendar.h"
#include "types/hex.h"

namespace kontor::engine::spark {
namespace {

// The value in the type that other programs expect in a file. Empty if there is none.
std::string file_value(const std::string& held, const Type& type, LakeFormat format) {
  if (type.is_integer() || type.is_float() || type.is_string() || type.id == TypeId::bit ||
      type.id == TypeId::decimal)
    return held;
  // Spark's ORC has the Julian calendar, and the clock of the workers' zone.
  if (format == LakeFormat::orc) return "";
  if (type.id == TypeId::date) return held;
  std::string instant = formatted("timestamp_micros(({} - {}L) DIV 10)", held, ticks_of_day(0));
  if (type.id == TypeId::instant) return instant;
  return type.id == TypeId::datetime2 && type.scale < 7
             ? formatted("CAST({} AS TIMESTAMP_NTZ)", instant)
             : "";
}

// The value as the name of a folder: hexadecimal bytes or decimal digits, after a letter that tells
// empty text from NULL. Empty if the type has no such form.
std::string key_text(const std::string& held, const Type& type) {
  std::string text;
  if (type.is_string()) {
    text = formatted("hex({})", held);
  } else if (type.id == TypeId::date) {
    text = formatted("CAST(unix_date({}) AS STRING)", held);
  } else if (type.id != TypeId::decimal && type.layout() <= Layout::i64) {
    text = formatted("CAST(CAST({} AS BIGINT) AS STRING)", held);
  } else {
    return "";
  }
  return formatted("coalesce(concat('v', {}), 'n')", text);
}

Value key_of(const std::string& folder, const Type& type) {
  const std::string text = folder.substr(folder.find('=') + 1);
  if (text == "n") return {};
  return type.is_string() ? Value(from_hex(text.substr(1)).value()) : std::stoll(text.substr(1));
}

std::string quoted_name(std::string_view name) {
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

void collect(const std::string& folder, const Row& keys, std::span<const Type> further_keys,
             FileOutput& output) {
  if (further_keys.empty() && output.layout.format == LakeFormat::parquet) {
    for (const DataFile& file : files_in(folder)) {
      output.files.push_back({keys, file.path, file.bytes});
      output.rows += file.rows;
    }
    return;
  }
  for (const std::string& name : files::local_store()->names_in(folder)) {
    if (name.starts_with('.') || name.starts_with('_')) continue;
    const std::string path = formatted("{}/{}", folder, name);
    if (further_keys.empty()) {
      output.files.push_back({keys, path, std::filesystem::file_size(path)});
      continue;
    }
    Row longer = keys;
    longer.push_back(key_of(name, further_keys[0]));
    collect(path, longer, further_keys.subspan(1), output);
  }
}

void count_orc_rows(Statement& statement, FileOutput& output) {
  if (output.files.empty()) return;
  FileSet written{"orc"};
  for (const WrittenFile& file : output.files) written.paths.push_back(file.path);
  statement.query(
      "SELECT count(*) FROM " + statement.files(written), std::array{bigint_type},
      [&](std::span<const Vector> columns, std::size_t) { output.rows = columns[0].integer(0); });
  if (output.rows == 0) output.files.clear();
}

}  // namespace

bool write_lake_files(Workplace& workplace, const plan::Query& query, FileOutput& output,
                      const Execution& execution) {
  const LakeLayout& layout = output.layout;
  const Inputs inputs = inputs_of(query.relation, workplace.manifests);
  if (!inputs.are_shared || layout.format > LakeFormat::orc) return false;
  const bool is_orc = layout.format == LakeFormat::orc;
  Target target{real_path(output.folder), is_orc ? "orc" : "parquet"};
  if (layout.zlib) target.compression = is_orc ? "zlib" : "gzip";
  const std::vector<Type> types = types_of(query);
  std::vector<std::string> list;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const bool is_key = i >= layout.columns.size();
    const std::string held = formatted("o{}", i);
    const std::string value =
        is_key ? key_text(held, types[i]) : file_value(held, types[i], layout.format);
    if (value.empty()) return false;
    const std::string name =
        is_key ? target.keys.emplace_back(formatted("kontor_key_{}", i)) : layout.columns[i].name;
    list.push_back(value + " AS " + quoted_name(name));
  }

  Statement statement(workplace, execution, inputs.are_few);
  std::string sql = formatted("SELECT {} FROM ({})", join(list, ", "),
                              to_sql(query, statement, RowOrder::stated));
  // Otherwise each task would leave a file in each partition.
  if (!target.keys.empty() && !inputs.are_few && query.relation->get<plan::Sort>() == nullptr)
    sql = formatted("SELECT /*+ REBALANCE({}) */ * FROM ({})", join(target.keys, ", "), sql);
  statement.write(sql, target);
  collect(target.folder, {}, std::span(types).subspan(layout.columns.size()), output);
  if (is_orc) count_orc_rows(statement, output);
  statement.finish();
  return true;
}

}  // namespace kontor::engine::spark
