// The tuned reader against a plain one that takes a whole file a byte at a time. Both give each
// field to FieldRules, which the tuned reader's quick paths must therefore match.
#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "base/text.h"
#include "files/field_rules.h"
#include "files/reader_harness.h"
#include "types/unicode.h"

namespace kontor::files {
namespace {

using Texts = std::vector<std::string>;
constexpr std::array instruction_sets{InstructionSet::best, InstructionSet::portable};
constexpr char not_utf8 = '\xFA';

struct Syntax {
  std::string separator;
  std::string row_terminator;
  std::string quote;
  // What the terminator is documented to match.
  Texts row_ends;
};

const std::vector<Syntax> syntaxes{
    {",", "", "\"", {"\r\n", "\n", "\r"}},
    {"|", "", "", {"\r\n", "\n", "\r"}},
    {"\t", "\n", "'", {"\r\n", "\n"}},
    {"||", "\r\n", "\"", {"\r\n", "\n"}},
    {"~|~", "~\n", "\"", {"~\r\n", "~\n"}},
    {"|", "|\n", "~~", {"|\r\n", "|\n"}},
    {"¦", ";;", "§", {";;"}},
    {"+|", "&|\n", "", {"&|\r\n", "&|\n"}},
};

struct PlainRow {
  std::uint64_t line;
  Texts fields{""};
  std::string text;
  bool unclosed = false;
};

std::vector<PlainRow> plain_rows(std::string_view text, const Syntax& syntax) {
  const auto row_end_at = [&](std::size_t at) -> std::size_t {
    for (const std::string& end : syntax.row_ends) {
      if (text.substr(at).starts_with(end)) return end.size();
    }
    return 0;
  };
  // A row's end wins over a separator that overlaps it.
  const auto at_separator = [&] {
    bool found = text.starts_with(syntax.separator);
    for (std::size_t i = 0; found && i < syntax.separator.size(); ++i) found = row_end_at(i) == 0;
    return found;
  };
  const std::string& quote = syntax.quote;
  std::uint64_t line = 1;
  std::vector<PlainRow> rows{{line}};
  while (!text.empty()) {
    PlainRow& row = rows.back();
    const std::size_t row_end = row_end_at(0);
    std::size_t taken = std::max<std::size_t>(row_end, 1);
    if (row_end > 0 || text[0] == '\n') ++line;
    if (row_end > 0 && !row.unclosed) {
      text.remove_prefix(row_end);
      rows.push_back({line});
      continue;
    }
    const bool separates = !row.unclosed && at_separator();
    if (separates) {
      taken = syntax.separator.size();
    } else if (row.unclosed && text.starts_with(quote + quote)) {
      taken = 2 * quote.size();
    } else if (!quote.empty() && text.starts_with(quote) &&
               (row.unclosed || row.fields.back().empty())) {
      taken = quote.size();
      row.unclosed = !row.unclosed;
    }
    separates ? row.fields.emplace_back() : row.fields.back() += text.substr(0, taken);
    row.text += text.substr(0, taken);
    text.remove_prefix(taken);
  }
  if (trim(rows.back().text, "\r\n").empty()) rows.pop_back();
  return rows;
}

// A reject's reason is only the words that it must contain.
std::variant<Row, Reject> plain_values(const PlainRow& row, const DelimitedRequest& request) {
  const std::vector<FileColumn>& columns = request.columns;
  if (row.fields.size() != columns.size()) {
    return Reject{.reason = formatted("has {} field", row.fields.size())};
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (row.fields[i].find(not_utf8) == std::string::npos) continue;
    return Reject{.column = columns[i].name, .reason = "not valid UTF-8"};
  }
  Row values;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const FieldResult result = FieldRules(columns[i], request.format).read(row.fields[i]);
    if (const auto* fault = std::get_if<FieldFault>(&result)) {
      return Reject{.column = columns[i].name, .reason = fault->reason};
    }
    values.push_back(std::get<Value>(result));
  }
  return values;
}

std::string place_of(const Reject& reject) {
  return formatted("{}, line {}{}:", reject.location, reject.line,
                   reject.column.empty() ? "" : ", column " + reject.column);
}

// The error is only the place with which it must start.
Load plain_load(const Texts& contents, const Syntax& syntax, const DelimitedRequest& request) {
  Load result;
  const RejectPolicy& policy = request.rejects;
  const auto exceeds_share = [&] {
    const auto rejects = static_cast<double>(result.rejects.size());
    return rejects * 100 > policy.limit * (rejects + static_cast<double>(result.rows.size()));
  };
  for (std::size_t file = 0; file < contents.size(); ++file) {
    const std::string& location = request.files[file].location;
    std::int64_t number = 0;
    for (const PlainRow& row : plain_rows(contents[file], syntax)) {
      if (++number > request.format.last_row && request.format.last_row > 0) break;
      if (row.unclosed) return {.error = place_of({location, row.line})};
      if (number < request.format.first_row) continue;
      if (request.columns.size() > 1 && trim(row.text, "\r\n").empty()) continue;
      auto values = plain_values(row, request);
      if (auto* reject = std::get_if<Reject>(&values)) {
        reject->location = location;
        reject->line = row.line;
        result.rejects.push_back(*reject);
      } else {
        result.rows.push_back(std::get<Row>(values));
      }
      const std::size_t attempted = result.rows.size() + result.rejects.size();
      if (policy.sample_rows == 0 && static_cast<double>(result.rejects.size()) > policy.limit) {
        return {.error = place_of(result.rejects.back())};
      }
      if (policy.sample_rows > 0 && attempted % policy.sample_rows == 0 && exceeds_share()) {
        return {.error = place_of(result.rejects.front())};
      }
    }
  }
  if (policy.sample_rows > 0 && exceeds_share()) return {.error = place_of(result.rejects.front())};
  return result;
}

struct Sample {
  Type type;
  // Each # becomes a digit.
  Texts shapes;
};

const Texts integers{"#",
                     "##",
                     "-###",
                     "#####",
                     "-#######",
                     "########",
                     "##########",
                     "+#",
                     " # ",
                     "255",
                     "32767",
                     "-32768",
                     "-2147483648",
                     "##################",
                     "9223372036854775807"};
const Texts decimals{"#",
                     "#.#",
                     "-##.##",
                     ".##",
                     "###.",
                     "#.###",
                     "#####.##",
                     "-######.####",
                     "214748.364#",
                     "################.##",
                     "##################",
                     "0.0000000#",
                     "-0.00",
                     "#e#",
                     "  "};
const Texts moments{"20##-0#-1#",
                    "####-##-##",
                    "#000-02-2#",
                    "20##-1#-3#",
                    "0001-01-01",
                    "1900-01-01",
                    "19##-0#-2# 1#:3#:5#",
                    "20##-03-01 2#:##:##.#",
                    "20##-01-31 23:59:59.99#",
                    "9999-12-31 23:59:59.9999999",
                    "201#-06-1#T0#:00:00.######",
                    "1#/1#/20##"};
const Texts words{"a",
                  "Zoë",
                  "仓库",
                  "😀#",
                  "abcd    ",
                  "############",
                  "#############",
                  "12\"",
                  " ",
                  "a text that is long enough to cross the border of a word of 64 bytes #"};

const std::vector<Sample> samples{
    {bit_type, {"0", "1", "TRUE", "#"}},
    {tinyint_type, integers},
    {smallint_type, integers},
    {int_type, integers},
    {bigint_type, integers},
    {Type::decimal(5, 0), decimals},
    {Type::decimal(9, 2), decimals},
    {Type::decimal(18, 4), decimals},
    {Type::decimal(38, 10), decimals},
    {Type::decimal(38, 30), decimals},
    {Type::of(TypeId::smallmoney), decimals},
    {Type::of(TypeId::money), decimals},
    {Type::of(TypeId::real), decimals},
    {float_type, decimals},
    {date_type, moments},
    {datetime_type, moments},
    {Type::of(TypeId::smalldatetime), moments},
    {Type::scaled(TypeId::datetime2, 7), moments},
    {Type::scaled(TypeId::datetime2, 2), moments},
    {Type::scaled(TypeId::datetimeoffset, 3), moments},
    {Type::scaled(TypeId::time, 3),
     {"1#:3#:5#", "##:##:##", "23:59:59.###", "23:59:59.9999", "#:00"}},
    {Type::nvarchar(4), words},
    {Type::sized(TypeId::character, 3), words},
    {Type::sized(TypeId::nchar, 13), words},
    {Type::varchar(Type::unlimited), words},
    {Type::sized(TypeId::varbinary, 8), {"0x##", "####", "#"}},
};

class Generator {
 public:
  explicit Generator(std::uint32_t seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  template <typename T>
  const T& any(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  // One value in four has a byte changed, often to a neighbour of the digits.
  std::string value(const Sample& sample) {
    std::string text = any(sample.shapes);
    for (char& c : text) c = c == '#' ? static_cast<char>('0' + below(10)) : c;
    if (one_in(4) && is_ascii(text)) text[below(text.size())] = "/:-. 09a"[below(8)];
    return text;
  }

  std::string field(const Sample& sample, const Syntax& syntax) {
    if (one_in(8)) return "";
    const std::string& quote = syntax.quote;
    const Texts marks{
        syntax.separator,        any(syntax.row_ends), quote + quote, "\n", "\r", quote, "|", "~",
        std::string(1, not_utf8)};
    std::string text = one_in(20) ? "" : value(sample);
    const bool quoted = one_in(3);
    if (quoted && !quote.empty() && one_in(4)) text += marks[below(5)] + marks[below(5)];
    if (quoted) text = quote + text + quote;
    if (one_in(60)) text.insert(one_in(2) ? 0 : text.size(), any(marks));
    return text;
  }

  std::string file(const std::vector<const Sample*>& columns, const Syntax& syntax, bool header) {
    std::string text = header ? "header" + any(syntax.row_ends) : "";
    for (std::size_t rows = below(one_in(10) ? 300 : 30); rows > 0; --rows) {
      Texts fields;
      for (const Sample* column : columns) fields.push_back(field(*column, syntax));
      text += join(fields, syntax.separator);
      if (rows > 1 || one_in(2)) text += any(syntax.row_ends);
      if (one_in(20)) text += any(syntax.row_ends);
    }
    return text;
  }

 private:
  std::mt19937 random_;
};

void expect_agreement(const Load& actual, const Load& expected, const DelimitedRequest& request) {
  ASSERT_EQ(actual.error.substr(0, expected.error.empty() ? 500 : expected.error.size()),
            expected.error)
      << actual.error;
  if (!expected.error.empty()) return;
  if (actual.rows != expected.rows) {
    FAIL() << shown(actual.rows, request.columns) << "\ninstead of\n"
           << shown(expected.rows, request.columns);
  }
  EXPECT_EQ(actual.totals.rows_loaded, expected.rows.size());
  EXPECT_EQ(actual.totals.rows_rejected, expected.rejects.size());
  ASSERT_EQ(actual.rejects.size(), std::min(expected.rejects.size(), LoadProgress::max_rejects));
  for (std::size_t i = 0; i < actual.rejects.size(); ++i) {
    ASSERT_EQ(place_of(actual.rejects[i]), place_of(expected.rejects[i]));
    ASSERT_NE(actual.rejects[i].reason.find(expected.rejects[i].reason), std::string::npos);
  }
  for (const FileProgress& file : actual.files) EXPECT_EQ(file.status, FileStatus::done);
}

TEST(Agreement, WhereverBordersFall) {
  const FolderOfFiles folder;
  int failed_loads = 0;
  constexpr int cases = 600;
  for (int seed = 0; seed < cases && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const Syntax& syntax = random.any(syntaxes);
    DelimitedRequest request{.format = {syntax.separator, syntax.row_terminator, syntax.quote}};
    if (random.one_in(3)) request.format.first_row = 2 + static_cast<int>(random.below(3));
    if (random.one_in(6)) request.format.last_row = 4 + static_cast<int>(random.below(20));
    if (random.one_in(6)) request.format.empty_field = EmptyField::type_default;
    request.rejects = random.any<RejectPolicy>({{1e9}, {1e9}, {1e9}, {1e9}, {0}, {12}, {70, 9}});
    std::vector<const Sample*> columns(1 + random.below(4));
    for (const Sample*& column : columns) {
      column = random.one_in(2) ? &samples[samples.size() - 2] : &random.any(samples);
      request.columns.push_back(
          {formatted("c{}", request.columns.size()), column->type, !random.one_in(5)});
    }
    std::size_t longest_row = 8;
    Texts contents(1 + random.below(4));
    for (std::string& content : contents) {
      content = random.file(columns, syntax, request.format.first_row > 1);
      for (const PlainRow& row : plain_rows(content, syntax)) {
        longest_row = std::max(longest_row, row.text.size());
      }
      const std::string stored = (random.one_in(5) ? "\xEF\xBB\xBF" : "") + content;
      const std::string name = formatted("{}.csv", request.files.size());
      request.files.push_back(random.one_in(3) ? folder.write(name + ".gz", gzipped(stored))
                                               : folder.write(name, stored));
    }
    const Load expected = plain_load(contents, syntax, request);
    failed_loads += expected.error.empty() ? 0 : 1;
    // The other reader words some faults differently.
    const Load by_cells = load_by_cells(request);
    EXPECT_EQ(by_cells.error.empty(), expected.error.empty()) << by_cells.error << expected.error;
    EXPECT_TRUE(!expected.error.empty() || by_cells.rows == expected.rows)
        << shown(by_cells.rows, request.columns) << "\ninstead of\n"
        << shown(expected.rows, request.columns);
    for (const InstructionSet instructions : instruction_sets) {
      request.tuning = {.batch_rows = 1 + random.below(random.one_in(2) ? 8 : 400),
                        .batch_bytes = 1 + random.below(random.one_in(4) ? 200 : 50'000),
                        .max_row_bytes = longest_row,
                        .block_bytes = 1 + random.below(random.one_in(2) ? 16 : 9000),
                        .lane_bytes = 1 + random.below(400),
                        .instructions = instructions};
      const Schedule schedule{1 + random.below(4), random.one_in(3), static_cast<unsigned>(seed)};
      expect_agreement(load(request, schedule), expected, request);
    }
  }
  EXPECT_GT(failed_loads, cases / 10);
  EXPECT_LT(failed_loads, cases * 2 / 3);
}

TEST(Agreement, OnTheValuesOfEveryType) {
  const FolderOfFiles folder;
  Generator random(1);
  for (const Sample& sample : samples) {
    for (const DateOrder order : {DateOrder::mdy, DateOrder::dmy, DateOrder::ydm}) {
      if (order != DateOrder::mdy && !sample.type.is_temporal()) continue;
      SCOPED_TRACE(name_of(sample.type));
      std::string content;
      for (int row = 0; row < 2500; ++row) content += random.value(sample) + '\n';
      DelimitedRequest request{{folder.write("values.csv", content)},
                               {.field_terminator = "|", .date_order = order},
                               {{"value", sample.type}},
                               {1e9}};
      const Load expected = plain_load({content}, syntaxes[1], request);
      EXPECT_GT(expected.rows.size(), 200U);
      for (const FileKind kind : {FileKind::delimited, FileKind::parquet, FileKind::orc}) {
        const Load again = round_trip(expected.rows, request.columns[0], kind);
        EXPECT_TRUE(again.rows == expected.rows) << static_cast<int>(kind) << again.error;
      }
      for (const InstructionSet instructions : instruction_sets) {
        request.tuning.instructions = instructions;
        expect_agreement(load(request), expected, request);
      }
    }
  }
}

}  // namespace
}  // namespace kontor::files
