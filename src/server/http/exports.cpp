#include "server/http/exports.h"

#include <algorithm>
#include <array>
#include <fstream>

#include <zip.h>

#include "base/text.h"

namespace kontor::server::http {
namespace {

constexpr std::size_t block_bytes = 256 << 10;
constexpr std::int64_t max_sheet_rows = 1'048'576;
constexpr std::size_t max_sheet_text = 32'767;
constexpr int max_sheet_digits = 15;

// The names of the columns come first, as a row whose types are null.
using RowWriter = void (*)(std::span<const Cell> cells, const Columns* columns, std::string& text);

void write_rows(const Spool& spool, std::size_t index, RowWriter write, const Sink& sink) {
  const Columns columns = spool.result(index).columns;
  std::vector<Cell> names;
  for (const session::ResultColumn& column : columns) names.emplace_back(column.name);
  std::string text;
  write(names, nullptr, text);
  spool.read(index, 0, [&](std::span<const Cell> cells) {
    write(cells, &columns, text);
    if (text.size() > block_bytes) sink(std::exchange(text, {}));
    return true;
  });
  sink(text);
}

// Not NaN or an infinity.
bool is_numeral(std::string_view text, const Columns* columns, std::size_t index) {
  return columns != nullptr && (*columns)[index].type.is_number() &&
         text.find_first_not_of("0123456789+-.eE") == text.npos;
}

// Programs differ in whether they drop spaces first, and East Asian ones take the wide signs too.
bool could_be_formula(std::string_view text) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠"});
  return std::ranges::any_of(
      starts, [&](std::string_view start) { return trim_left(text).starts_with(start); });
}

void write_line(std::span<const Cell> cells, const Columns* columns, std::string& text) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (i > 0) text += ',';
    if (!cells[i]) continue;
    if (is_numeral(*cells[i], columns, i)) {
      text += *cells[i];
      continue;
    }
    text += could_be_formula(*cells[i]) ? "\"'" : "\"";
    for (const char c : *cells[i]) text.append(c == '"' ? 2 : 1, c);
    text += '"';
  }
  text += "\r\n";
}

// Whether a spreadsheet's floating point keeps its value.
bool fits_sheet(std::string_view numeral, const Type& type) {
  if (numeral.find('.') != numeral.npos) numeral = trim_right(numeral, "0");
  numeral = trim_left(numeral, "-0.");
  return type.is_float() ||
         std::ssize(numeral) - std::ranges::count(numeral, '.') <= max_sheet_digits;
}

// What XML cannot hold is written _x001F_, and so is the underscore of text that looks like that.
void write_sheet_text(std::string_view value, std::string& text) {
  if (value.size() > max_sheet_text && utf16_length(value) > max_sheet_text)
    throw refusal(
        Status::too_large,
        formatted("A worksheet's cell holds {} characters, and '{}' has more. Export CSV.",
                  max_sheet_text, excerpt(value)));
  for (; !value.empty(); value.remove_prefix(1)) {
    const auto byte = static_cast<unsigned char>(value[0]);
    if (value.starts_with("\uFFFE") || value.starts_with("\uFFFF")) {
      text += value.starts_with("\uFFFE") ? "_xFFFE_" : "_xFFFF_";
      value.remove_prefix(2);
    } else if (byte == '<' || byte == '>' || byte == '&' || byte == '\r') {
      text += formatted("&#{};", static_cast<int>(byte));
    } else if ((byte < ' ' && byte != '\t' && byte != '\n') ||
               (value.starts_with("_x") && value.size() > 6 && value[6] == '_')) {
      text += formatted("_x{:04X}_", static_cast<int>(byte));
    } else {
      text += value[0];
    }
  }
}

void write_sheet_row(std::span<const Cell> cells, const Columns* columns, std::string& text) {
  text += "<row>";
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (!cells[i]) {
      text += "<c/>";
    } else if (is_numeral(*cells[i], columns, i) && fits_sheet(*cells[i], (*columns)[i].type)) {
      text.append("<c><v>").append(*cells[i]).append("</v></c>");
    } else {
      text += R"(<c t="inlineStr"><is><t xml:space="preserve">)";
      write_sheet_text(*cells[i], text);
      text += "</t></is></c>";
    }
  }
  text += "</row>";
}

constexpr std::pair<const char*, std::string_view> fixed_parts[] = {
    {"[Content_Types].xml",
     R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml"
 ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"/>
</Types>)"},
    {"_rels/.rels",
     R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Target="xl/workbook.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>
</Relationships>)"},
    {"xl/workbook.xml",
     R"(<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"
 xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
<sheets><sheet name="Result" sheetId="1" r:id="rId1"/></sheets></workbook>)"},
    {"xl/_rels/workbook.xml.rels",
     R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Target="worksheets/sheet1.xml"
 Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/>
</Relationships>)"}};

void pack(const std::string& sheet, const std::string& workbook) {
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(workbook.c_str(), ZIP_CREATE | ZIP_EXCL, nullptr), zip_discard);
  const auto check = [](bool succeeded) {
    if (!succeeded) throw Error(errors::storage, "Cannot write the workbook.");
  };
  const auto add = [&](const char* name, zip_source_t* source) {
    const zip_int64_t index = source == nullptr ? -1 : zip_file_add(archive.get(), name, source, 0);
    if (index < 0) zip_source_free(source);
    check(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_DEFLATE, 1) == 0);
  };
  check(archive != nullptr);
  for (const auto& [name, text] : fixed_parts)
    add(name, zip_source_buffer(archive.get(), text.data(), text.size(), 0));
  add("xl/worksheets/sheet1.xml",
      zip_source_file(archive.get(), sheet.c_str(), 0, ZIP_LENGTH_TO_END));
  check(zip_close(archive.get()) == 0);
  // Closing has freed it.
  std::ignore = archive.release();
}

Response download(const char* type, const char* extension,
                  std::function<void(const Sink&)> stream) {
  Response response;
  response.body.clear();
  response.headers["Content-Type"] = type;
  response.headers["Content-Disposition"] =
      formatted("attachment; filename=\"result.{}\"", extension);
  response.stream = std::move(stream);
  return response;
}

}  // namespace

Response as_csv(const std::shared_ptr<const Spool>& spool, std::size_t index) {
  return download("text/csv; charset=utf-8", "csv", [spool, index](const Sink& sink) {
    // Without it, Excel reads the machine's code page.
    sink("\uFEFF");
    write_rows(*spool, index, write_line, sink);
  });
}

Response as_workbook(const Spool& spool, std::size_t index, ScratchSpace& space) {
  if (spool.result(index).rows >= max_sheet_rows)
    throw refusal(
        Status::too_large,
        formatted("A worksheet holds {} rows below its header. Export CSV.", max_sheet_rows - 1));
  const TemporaryFolder folder;
  ScratchFile sheet(space, folder.path + "/sheet.xml");
  sheet.append(
      R"(<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>)");
  write_rows(spool, index, write_sheet_row, [&](std::string_view text) { sheet.append(text); });
  sheet.append("</sheetData></worksheet>");
  pack(folder.path + "/sheet.xml", folder.path + "/result.xlsx");
  // It stays readable once its folder has gone.
  const auto file = std::make_shared<std::ifstream>(folder.path + "/result.xlsx", std::ios::binary);
  return download("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx",
                  [file](const Sink& sink) {
                    std::string block(block_bytes, '\0');
                    while (file->read(block.data(), block_bytes).gcount() > 0)
                      sink(std::string_view(block).substr(0, file->gcount()));
                    if (!file->eof()) throw Error(errors::storage, "Cannot read the workbook.");
                  });
}

}  // namespace kontor::server::http
