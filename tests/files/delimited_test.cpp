#include "files/delimited.h"

#include <filesystem>

#include <gtest/gtest.h>

#include "files/reader_harness.h"

namespace kontor::files {
namespace {

using namespace std::string_literals;

const std::vector<FileColumn> id_and_name{{"id", int_type, false}, {"name", Type::nvarchar(8)}};
const DelimitedFormat csv{.quote = "\""};

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string numbered_rows(int first, int count) {
  std::string text;
  for (int id = first; id < first + count; ++id) text += formatted("{},a\n", id);
  return text;
}

std::string utf16(std::u16string_view text, bool big_endian = false) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(unit >> (big_endian ? 8 : 0));
    bytes += static_cast<char>(unit >> (big_endian ? 0 : 8));
  }
  return bytes;
}

// The rows, or the error after a "!".
std::string outcome_of(const DelimitedRequest& request) {
  const Load result = load(request);
  return result.error.empty() ? shown(result.rows, request.columns) : "!" + result.error;
}

// A wanted error is a part of the message, after a "!".
void expect_outcome(const std::string& actual, const std::string& wanted) {
  if (actual.starts_with('!') && wanted.starts_with('!')) {
    EXPECT_NE(actual.find(wanted.substr(1)), std::string::npos) << actual << "\nlacks " << wanted;
  } else {
    EXPECT_EQ(actual, wanted);
  }
}

TEST(Delimited, FollowsTheRulesOfFiles) {
  struct Case {
    std::string content;
    std::string wanted;
    DelimitedFormat format = csv;
    std::string name = "data.csv";
  };
  const std::string two = "1|'a'\n2|NULL";
  const std::string packed = gzipped("1,a\n2,\n");
  const std::vector<Case> cases{
      {"", ""},
      {"1,a\n2,\n", two},
      {"1,a\r\n2,\r\n", two},
      {"1,a\r2,\r", two},
      {"1,a\n2,", two},
      {"\n1,a\r\n\r\n\n2,\n\n", two},
      {"\xEF\xBB\xBF\"1\",a\n2,", two},
      {"1~|~a\n2~|~", two, {"~|~"}},
      {"1\0a\n2\0"s, two, {"\0"s}},
      {"1+|a&|\r\n2+|&|\n", two, {"+|", "&|\n"}},
      {"1|a|\n2||\n", two, {"|", "|\r\n"}},
      {"1,a;2,;\n", two, {",", ";"}},
      {"1,a\rb\r\n2,\n", "1|'a\rb'\n2|NULL", {",", "\n"}},
      {"1,\"a,\"\"b\"\"\nc\"", "1|'a,\"b\"\nc'"},
      {"1,~~a,~~~~b~~", "1|'a,~~b'", {.quote = "~~"}},
      {"1,\"\"\n2,12\"\n3, \"x\"\n4,NULL", "1|''\n2|'12\"'\n3|' \"x\"'\n4|'NULL'"},
      {"1,\"a\"", "1|'\"a\"'", {}},
      {"title\n\n\"i\nd\",name\n1,a\n2,\ntotal",
       two,
       {.quote = "\"", .first_row = 4, .last_row = 5}},
      {"id,name", "", {.first_row = 2}},
      {"1,\"a\nb\"\n\nx,c", "!data.csv, line 4, column id: 'x' is not a valid int."},
      {"1,a\r\n2,b,c", "!data.csv, line 2: The row has 3 fields instead of 2."},
      {"1;a", "!1 field instead of 2. Check the field terminator."},
      {"1" + repeated(",", 9999), "!10000 fields"},
      {",a", "!line 1, column id: The field is empty, but the column does not allow NULL."},
      {"1,a\n2,\"b\n3,c\n", "!line 2: A quote opens a field and is not closed"},
      {"1,\"a\"b", "!column name: '\"a\"b' has text after its closing quote"},
      {"id,name\n1,a\n", "!no row terminator", {.row_terminator = ";", .first_row = 2}},
      {"id,name\r1,\"a\"\r",
       "!no row terminator",
       {.row_terminator = "\n", .quote = "\"", .first_row = 2}},
      {"1,a\n2,Zo\xEB", "!line 2, column name: 'Zo\\xEB' is not valid UTF-8"},
      {"1,Zo\xEB\x80", "1|'Zoë€'", {.encoding = "windows-1252"}},
      {"\xEF\xBB\xBF"
       "1,a",
       "!is UTF-8, but it is read as cp850",
       {.encoding = "cp850"}},
      {utf16(u"\uFEFF1,😀\r\n"), "1|'😀'", {.encoding = "UTF-16LE"}},
      {utf16(u"\uFEFF1,ë", true), "1|'ë'", {.encoding = "UTF-16LE"}},
      {utf16(u"1,ë"), "1|'ë'", {.encoding = "UTF16"}},
      {utf16(u"1,a\n2,b") + "x", "!line 2: The text is not valid UTF-16", {.encoding = "UTF-16"}},
      {utf16(u"\uFEFF1,a"), "!data.csv: The file is UTF-16, but it is read as UTF-8"},
      {utf16(u"1,a"), "!The file is UTF-16"},
      {"id,name\n1,a\n",
       "!Check the terminator and the encoding",
       {.encoding = "UTF-16", .first_row = 2}},
      {packed, two, csv, "data.csv.GZ"},
      {packed, two, {.compression = Compression::gzip}},
      {gzipped("1,") + gzipped("") + gzipped("a\n2,"), two, csv, "data.gz"},
      {gzipped(utf16(u"1,a\n2,")), two, {.encoding = "UTF-16"}, "data.gz"},
      {packed, "!compressed with gzip"},
      {packed.substr(0, packed.size() - 3), "!data.gz, line 3: The gzip data is cut off", csv,
       "data.gz"},
      {"", "!cut off", csv, "data.gz"},
      {packed + "x", "!Other bytes follow", csv, "data.gz"},
      {packed + "more", "!Other bytes follow", csv, "data.gz"},
      {"1,a\n", "!not valid gzip", csv, "data.gz"},
      {"", "!field terminator is empty", {""}},
      {"", "!field terminator is not valid UTF-8", {"\xFE"}},
      {"", "!longer than 64 bytes", {repeated("|", 65)}},
      {"", "!contains the row terminator", {"\n"}},
      {"", "!quote shares a character", {.field_terminator = "\",\"", .quote = "\""}},
      {"", "!encoding 'Klingon' is not known", {.encoding = "Klingon"}},
      {"", "!comes before the first row", {.first_row = 3, .last_row = 2}},
      {"", "!mm stands for minutes", {.date_pattern = "yyyy-mm-dd"}},
      {"", "!'YYYY' is none of", {.date_pattern = "YYYY-MM-dd"}},
      {"", "!tt needs", {.date_pattern = "HH:mm tt"}},
  };
  const FolderOfFiles folder;
  for (const Case& test : cases) {
    SCOPED_TRACE(test.content.substr(0, 50));
    DelimitedRequest request{{folder.write(test.name, test.content)}, test.format, id_and_name};
    expect_outcome(outcome_of(request), test.wanted);
    request.tuning = {.batch_rows = 1, .block_bytes = 1};
    expect_outcome(outcome_of(request), test.wanted);
  }
}

TEST(Delimited, FollowsTheRulesOfValues) {
  struct Case {
    Type type;
    std::string field;
    std::string wanted;
    DelimitedFormat format{"|", "", "\""};
  };
  const auto pattern = [](const char* text) {
    return DelimitedFormat{.field_terminator = "|", .date_pattern = text};
  };
  const DelimitedFormat defaults{.empty_field = EmptyField::type_default};
  const Type datetime2 = Type::scaled(TypeId::datetime2, 3);
  const Type time = Type::scaled(TypeId::time, 0);
  const Type money = Type::of(TypeId::money);
  const std::vector<Case> cases{
      {int_type, "", "NULL"},
      {int_type, "  ", "NULL"},
      {int_type, "\"\"", "NULL"},
      {int_type, " +7 ", "7"},
      {int_type, "-", "!'-' is not a valid int"},
      {int_type, "1.0", "!not a valid int"},
      {int_type, "2147483648", "!out of range for int"},
      {tinyint_type, "-1", "!out of range"},
      {bigint_type, "-9223372036854775808", "-9223372036854775808"},
      {bit_type, "False", "0"},
      {bit_type, "2", "!not a valid bit"},
      {Type::decimal(4, 2), "-1.005", "-1.01"},
      {Type::decimal(4, 2), ".5", "0.50"},
      {Type::decimal(4, 2), "99.995", "!out of range for decimal(4,2)"},
      {money, "$1,000.5", "1000.5000"},
      {money, "$", "!not a valid money"},
      {money, ".", "!not a valid money"},
      {float_type, "25e-1", "2.5"},
      {float_type, " ", "NULL"},
      {Type::nvarchar(2), "😀", "'😀'"},
      {Type::nvarchar(2), "😀a", "!has 3 characters, too many for nvarchar(2)"},
      {Type::varchar(2), "a    ", "'a '"},
      {Type::sized(TypeId::character, 3), "ë", "'ë  '"},
      {Type::sized(TypeId::character, 3), "\"\"", "'   '"},
      {Type::sized(TypeId::binary, 3), "0xaB01", "0xAB0100"},
      {Type::sized(TypeId::varbinary, 1), "AB01", "!has 2 bytes"},
      {Type::sized(TypeId::varbinary, 9), "ABC", "!pairs of hex digits"},
      {Type::of(TypeId::uuid), "ffffffff-ffff-ffff-ffff-ffffffffffff",
       "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF"},
      {date_type, "2024-02-29", "2024-02-29"},
      {date_type, "2023-02-29", "!'2023-02-29' is not a valid date"},
      {date_type, "1/1/1900", "1900-01-01"},
      {date_type, "12:30", "!not a valid date"},
      {datetime_type, "23:59:59.999", "!not a valid datetime"},
      {datetime_type, "2024-01-31 23:59:59.999", "2024-02-01 00:00:00.000"},
      {date_type, "01/02/2024", "2024-02-01", {.date_order = DateOrder::dmy}},
      {date_type, "1.2.49", "2049-02-01", pattern("dd.MM.yy")},
      {date_type, "20240201", "2024-02-01", pattern("yyyyMMdd")},
      {date_type, "FEB 1, 2024", "2024-02-01", pattern("MMM d, yyyy")},
      {date_type, "2024-02-01", "!in the format dd.MM.yyyy", pattern("dd.MM.yyyy")},
      {date_type, "30.02.2024", "!not a valid date", pattern("dd.MM.yyyy")},
      {date_type, "01.02.2024", "2024-02-01", pattern("dd.MM.yyyy HH:mm")},
      {date_type, "10:30", "!not a valid date", pattern("HH:mm")},
      {time, "10:30", "10:30:00", pattern("dd.MM.yyyy HH:mm")},
      {time, "12:30 am", "00:30:00", pattern("hh:mm tt")},
      {time, "01:30PM", "13:30:00", pattern("hh:mmtt")},
      {time, "13:30", "!not a valid time", pattern("hh:mm tt")},
      {datetime2, "2024-02-01T10:30:05", "2024-02-01 10:30:05.000",
       pattern("yyyy-MM-dd'T'HH:mm:ss.fff")},
      {datetime2, "2024-02-01 10:30:05.25", "2024-02-01 10:30:05.250",
       pattern("yyyy-MM-dd HH:mm:ss.fff")},
      {Type::scaled(TypeId::datetimeoffset, 0), "1/2/2024 10:30 -05:30",
       "2024-01-02 10:30:00 -05:30", pattern("M/d/yyyy HH:mm zzz")},
      {int_type, "", "0", defaults},
      {Type::varchar(3), "", "''", defaults},
      {date_type, "", "1900-01-01", defaults},
      {time, "", "00:00:00", defaults},
      {date_type, "x", "!not a valid date", defaults},
  };
  const FolderOfFiles folder;
  for (const Case& test : cases) {
    SCOPED_TRACE(name_of(test.type) + " " + test.field);
    const SourceFile file = folder.write("data.csv", test.field + '\n');
    expect_outcome(outcome_of({{file}, test.format, {{"value", test.type}}}), test.wanted);
  }
}

TEST(Delimited, AppliesTheRejectPolicy) {
  struct Case {
    std::string content;
    RejectPolicy policy;
    std::string error;
    std::uint64_t rejected = 0;
  };
  const std::string good = "1,a\n";
  const std::string bad = "x,a\n";
  const std::string quarter = repeated(good, 75) + repeated(bad, 25);
  const std::vector<Case> cases{
      {bad + good, {1}, "", 1},
      {bad + good + bad, {1}, "line 3, column id: 'x' is not a valid int. That makes 2 bad rows"},
      {repeated(bad, 1500), {1500}, "", 1500},
      {repeated(bad, 1501),
       {1500},
       "line 1, column id: 'x' is not a valid int. It is the first of"},
      {quarter + quarter, {30, 100}, "", 50},
      {quarter + repeated(bad, 75) + repeated(good, 999), {30, 100}, "100 of the first 200 rows"},
      {good + bad, {30, 100}, "1 of the first 2 rows are bad, and the limit is 30%"},
  };
  const FolderOfFiles folder;
  for (const Case& test : cases) {
    const Load result = load({{folder.write("data.csv", test.content)},
                              csv,
                              id_and_name,
                              test.policy,
                              {.batch_rows = 70}},
                             {.cursors = 3});
    if (!test.error.empty()) {
      expect_outcome("!" + result.error, "!" + test.error);
      continue;
    }
    EXPECT_EQ(result.totals.rows_rejected, test.rejected);
    EXPECT_EQ(result.totals.rows_read(), test.content.size() / good.size());
    ASSERT_EQ(result.rejects.size(), std::min(test.rejected, LoadProgress::max_rejects));
    EXPECT_EQ(result.rejects[0].value, "x");
  }
}

TEST(Delimited, NamesTheFirstBadRowThoughALaterOneIsFoundFirst) {
  const FolderOfFiles folder;
  const SourceFile file = folder.write("data.csv", numbered_rows(0, 4999) + "x,a\ny,a\n");
  for (std::uint32_t seed = 1; seed < 9; ++seed) {
    const Load result =
        load({{file}, csv, id_and_name, {}, {.batch_rows = 5000}}, {3, false, seed});
    EXPECT_EQ(result.error, "data.csv, line 5000, column id: 'x' is not a valid int.");
  }
}

TEST(Delimited, FillsBatchesAndVectorsAcrossFiles) {
  const FolderOfFiles folder;
  DelimitedRequest request{{}, csv, id_and_name, {}, {.batch_rows = 4096}};
  // More files than a process usually may hold open.
  for (int i = 0; i < 1500; ++i) {
    request.files.push_back(folder.write(formatted("{}.csv", i), numbered_rows(i * 6, 6)));
  }
  const Load result = load(request);
  EXPECT_EQ(result.batch_sizes, (std::vector<std::size_t>{4096, 4096, 808}));
  EXPECT_EQ(result.vector_sizes, (std::vector<std::size_t>{2048, 2048, 2048, 2048, 808}));
  for (std::size_t i = 0; i < result.rows.size(); ++i) ASSERT_TRUE(result.rows[i][0] == Value(i));
  EXPECT_EQ(result.totals.bytes_read, result.totals.length);
}

TEST(Delimited, ReportsEachFile) {
  const FolderOfFiles folder;
  const std::vector files{folder.write("a.gz", gzipped(numbered_rows(0, 99))),
                          folder.write("b.csv", "x,a"), folder.write("c.csv", "1,a")};
  const Load result = load({files, csv, id_and_name});
  ASSERT_EQ(result.files.size(), 3U);
  EXPECT_EQ(result.files[0].bytes_read, files[0].size);
  EXPECT_EQ(result.files[0].status, FileStatus::done);
  EXPECT_LE(result.files[0].start_time.value(), result.files[0].end_time.value());
  EXPECT_EQ(result.files[1].status, FileStatus::failed);
  EXPECT_EQ(result.files[2].status, FileStatus::aborted);
}

TEST(Delimited, DoesNotJoinACharacterFromTwoFiles) {
  const FolderOfFiles folder;
  const std::vector files{folder.write("a.csv", "\xC3"), folder.write("b.csv", "\xAB")};
  EXPECT_EQ(load({files, csv, {id_and_name[1]}, {9}}).totals.rows_rejected, 2U);
}

TEST(Delimited, FailsForAFileThatShrinksOrVanishes) {
  const FolderOfFiles folder;
  const SourceFile file = folder.write("data.csv", numbered_rows(0, 1000));
  std::filesystem::resize_file(file.path, 100);
  expect_outcome(outcome_of({{file}, csv, id_and_name}), "!The file shrank");
  std::filesystem::remove(file.path);
  expect_outcome(outcome_of({{file}, csv, id_and_name}), "!data.csv: The file cannot be read");
}

TEST(Delimited, LimitsTheSizeOfARow) {
  const FolderOfFiles folder;
  const std::vector<FileColumn> column{{"text", Type::varchar(Type::unlimited)}};
  const std::string longest(ReaderTuning().max_row_bytes, 'a');
  const Load fitting = load({{folder.write("data.csv", longest + '\n')}, csv, column});
  EXPECT_TRUE(fitting.rows == std::vector<Row>{{longest}}) << fitting.error;

  const SourceFile endless = folder.write("data.csv", "a\n\"" + std::string(1'000'000, '\n'));
  const Load refused =
      load({{endless}, csv, column, {}, {.max_row_bytes = 1000, .block_bytes = 1000}});
  expect_outcome("!" + refused.error, "!line 2: The row is longer than 1000 bytes");
  EXPECT_LT(refused.totals.bytes_read, 3000U);
}

TEST(Delimited, StopsWhenCancelled) {
  const FolderOfFiles folder;
  Cancellation cancellation;
  cancellation.request();
  const Load result = load({{folder.write("data.csv", "1,a")}, csv, id_and_name}, {}, cancellation);
  EXPECT_EQ(result.error, "The request was cancelled.");
}

}  // namespace
}  // namespace kontor::files
