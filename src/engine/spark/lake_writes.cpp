#include "engine/spark/lake_writes.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "engine/spark/rehearsal.h"
#include "engine/spark/sql/decimals.h"
#include "engine/spark/sql/lines.h"
#include "engine/spark/sql/moments.h"
#include "engine/spark/sql/statements.h"
#include "files/lake/writer.h"
#include "files/stores/store.h"
#include "types/hex.h"

namespace kontor::engine::spark {
namespace {

// The value in the type that other programs expect in a file. Empty if there is none.
Sql file_value(const Term& value, LakeFormat format) {
  const Type& type = value.type;
  if (type.is_integer() || type.is_float() || type.is_string() || type.id == TypeId::bit ||
      type.id == TypeId::decimal)
    return value.sql;
  if (type.is_money()) return as_decimal(value).sql;
  // Spark's ORC has the Julian calendar, and the clock of the workers' zone.
  if (format == LakeFormat::orc) return "";
  if (type.id == TypeId::date) return value.sql;
  const Sql ticks = type.id == TypeId::datetime ? to_milliseconds(value.sql) : value.sql;
  Sql instant = as_timestamp(ticks);
  if (type.id == TypeId::instant) return instant;
  return is_day_count(type.id) || (type.id == TypeId::datetime2 && type.scale < 7)
             ? formatted("CAST({} AS TIMESTAMP_NTZ)", instant)
             : "";
}

// The value as the name of a folder: hexadecimal bytes or decimal digits, after a letter that tells
// empty text from NULL. Empty if the type has no such form.
Sql key_text(const Term& key) {
  Sql text;
  if (key.type.is_string()) {
    text = formatted("hex({})", key.sql);
  } else if (key.type.id == TypeId::date) {
    text = formatted("CAST(unix_date({}) AS STRING)", key.sql);
  } else if (key.type.id != TypeId::decimal && key.type.layout() <= Layout::i64) {
    text = formatted("CAST(CAST({} AS BIGINT) AS STRING)", key.sql);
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

// What a file of text has before its rows.
std::string header_of(const FileOutput& output) {
  struct Text final : files::FileSink {
    void write(std::string_view bytes) override { text += bytes; }
    void finish() override {}
    std::string text;
  } header;
  LakeLayout layout = output.layout;
  layout.zlib = false;
  if (output.delimited == nullptr) {
    files::lake::open_writer(layout, header)->finish();
    return header.text;
  }
  DelimitedFormat format = *output.delimited;
  format.compression = Compression::none;
  Columns columns;
  for (const LakeColumn& column : layout.columns) columns.push_back({column.name, column.type});
  files::text_writer(format, std::move(columns), header)->finish();
  return header.text;
}

class FileWrite {
 public:
  FileWrite(Workplace& workplace, const plan::Query& query, FileOutput& output, Inputs inputs,
            const Execution& execution)
      : query_(query),
        output_(output),
        layout_(output.layout),
        are_few_(inputs.are_few),
        is_sorted_(query.relation->get<plan::Sort>() != nullptr),
        statement_(workplace, execution, inputs.are_few) {
    for (const Type& type : types_of(query)) {
      Term value{formatted("o{}", values_.size() + keys_.size()), type};
      (values_.size() < layout_.columns.size() ? values_ : keys_).push_back(std::move(value));
    }
  }

  bool run() {
    target_.folder = output_.folder.empty() ? statement_.new_folder() : real_path(output_.folder);
    for (const Term& key : keys_) {
      const Sql text = key_text(key);
      if (text.empty()) return false;
      key_list_ +=
          formatted(", {} AS {}", text, target_.keys.emplace_back("kontor_key_" + key.sql));
    }
    const bool is_text = output_.delimited != nullptr || layout_.format > LakeFormat::orc;
    if (!(is_text ? write_text() : write_columns())) return false;
    statement_.finish();
    if (output_.rows > 0) std::ranges::for_each(files_, output_.take);
    return true;
  }

 private:
  std::string selected(const std::string& list) {
    return formatted("SELECT {}{} FROM ({})", list, key_list_,
                     to_sql(query_, statement_, RowOrder::stated));
  }

  // Otherwise each task would leave a file in each partition.
  std::string gathered(const std::string& sql) const {
    if (keys_.empty() || are_few_ || is_sorted_) return sql;
    return formatted("SELECT /*+ REBALANCE({}) */ * FROM ({})", join(target_.keys, ", "), sql);
  }

  bool write_columns() {
    const bool is_orc = layout_.format == LakeFormat::orc;
    std::vector<Sql> list;
    for (const LakeColumn& column : layout_.columns) {
      const Sql value = file_value(values_[list.size()], layout_.format);
      if (value.empty()) return false;
      list.push_back(value + " AS " + quoted_name(column.name));
    }
    target_.format = is_orc ? "orc" : "parquet";
    if (layout_.zlib) target_.options["compression"] = is_orc ? "zlib" : "gzip";
    statement_.write(gathered(selected(join(list, ", "))), target_);
    collect(target_.folder, {});
    if (is_orc) count_orc_rows();
    return true;
  }

  // The lines go to Parquet first, since only that tells how many there are.
  bool write_text() {
    const DelimitedFormat* exported = output_.delimited;
    const std::optional<Sql> line = exported != nullptr
                                        ? exported_line(values_, layout_, *exported, statement_)
                                        : lake_line(values_, layout_, statement_);
    if (!line) return false;
    const std::string header = header_of(output_);
    // Spark may reorder the rows of a task that writes several partitions.
    if (!header.empty() && !keys_.empty()) return false;
    const DataFiles lines =
        statement_.write(formatted("SELECT *, monotonically_increasing_id() AS row_id FROM ({})",
                                   selected(*line + " AS line")));
    output_.rows = rows_in(lines);
    if (output_.rows == 0) return true;

    std::string schema = "line STRING, row_id BIGINT";
    std::string list = "line";
    // The low 33 bits count the rows of a task, which writes one file.
    if (!header.empty()) {
      list = choose("monotonically_increasing_id() % 8589934592L = 0",
                    formatted("concat({}, line)", text_literal(header)), "line");
    }
    for (const std::string& key : target_.keys) {
      schema += formatted(", {} STRING", key);
      list += ", " + key;
    }
    target_.format = "text";
    target_.options = {{"compression", layout_.zlib ? "gzip" : "none"},
                       {"lineSep", exported != nullptr ? "\r\n" : "\n"}};
    const std::string rows = formatted(
        "SELECT {}* FROM {}{}", are_few_ ? "/*+ COALESCE(1) */ " : "",
        statement_.relation(lines, schema), are_few_ || is_sorted_ ? " ORDER BY row_id" : "");
    statement_.write(gathered(formatted("SELECT {} FROM ({})", list, rows)), target_);
    collect(target_.folder, {});
    return true;
  }

  void collect(const std::string& folder, const Row& keys) {
    const bool is_last = keys.size() == keys_.size();
    if (is_last && target_.format == "parquet") {
      for (const DataFile& file : files_in(folder)) {
        files_.push_back({keys, file.path, file.bytes});
        output_.rows += file.rows;
      }
      return;
    }
    for (const std::string& name : files::local_store()->names_in(folder)) {
      if (name.starts_with('.') || name.starts_with('_')) continue;
      const std::string path = formatted("{}/{}", folder, name);
      if (is_last) {
        const std::uint64_t size = std::filesystem::file_size(path);
        if (size > 0) files_.push_back({keys, path, size});
        continue;
      }
      Row longer = keys;
      longer.push_back(key_of(name, keys_[keys.size()].type));
      collect(path, longer);
    }
  }

  void count_orc_rows() {
    if (files_.empty()) return;
    FileSet written{"orc"};
    for (const WrittenFile& file : files_) written.paths.push_back(file.path);
    statement_.query("SELECT count(*) FROM " + statement_.files(written), std::array{bigint_type},
                     [&](std::span<const Vector> columns, std::size_t) {
                       output_.rows = columns[0].integer(0);
                     });
  }

  const plan::Query& query_;
  FileOutput& output_;
  const LakeLayout& layout_;
  bool are_few_;
  bool is_sorted_;
  Statement statement_;
  std::vector<Term> values_;
  std::vector<Term> keys_;
  // The keys as the end of a select list.
  std::string key_list_;
  Target target_;
  std::vector<WrittenFile> files_;
};

}  // namespace

bool write_lake_files(Workplace& workplace, const plan::Query& query, FileOutput& output,
                      const Execution& execution) {
  const Inputs inputs = inputs_of(query.relation, workplace.manifests);
  // The caller's own query can compute a select list that Spark cannot.
  return inputs.are_shared && !is_refused(query, workplace.embedded, execution) &&
         FileWrite(workplace, query, output, inputs, execution).run();
}

}  // namespace kontor::engine::spark
