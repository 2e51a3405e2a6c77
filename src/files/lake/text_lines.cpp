#include "files/lake/text_lines.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "files/cells/cell_reader.h"
#include "files/file_errors.h"
#include "files/text_stream.h"

namespace kontor::files::lake {

namespace {

constexpr std::size_t npos = std::string_view::npos;

// Where the first line starts that starts at or after `offset`.
std::uint64_t line_start(const FileBytes& bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset == 0) return 0;
  std::string block;
  for (std::uint64_t at = offset - 1; at < size; at += block.size()) {
    block.resize(std::min<std::uint64_t>(size - at, 64 << 10));
    bytes.read(at, block);
    if (const std::size_t end = block.find('\n'); end != npos) return at + end + 1;
  }
  return size;
}

class RangeStream final : public Stream {
 public:
  RangeStream(std::unique_ptr<FileBytes> bytes, std::uint64_t begin, std::uint64_t end)
      : bytes_(std::move(bytes)), next_(begin), end_(end) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t size = std::min<std::uint64_t>(buffer.size(), end_ - next_);
    if (size > 0) bytes_->read(std::exchange(next_, next_ + size), buffer.first(size));
    return size;
  }

 private:
  std::unique_ptr<FileBytes> bytes_;
  std::uint64_t next_;
  std::uint64_t end_;
};

// A file that cannot be entered in the middle is all in its first piece.
std::unique_ptr<Stream> open_piece(const Piece& piece, std::uint64_t& start) {
  const DelimitedFormat format{.encoding = piece.layout.text.encoding};
  if (piece.count == 1 || piece.layout.text.multi_line || needs_decoding(piece.file, format)) {
    return piece.number == 0 ? open_text(piece.file, format, [](std::size_t) {})
                             : std::make_unique<RangeStream>(nullptr, 0, 0);
  }
  std::unique_ptr<FileBytes> bytes = open_file(piece.file);
  start = line_start(*bytes, piece.begin(), piece.file.size);
  if (start == 0) {
    std::string mark(3, '\0');
    bytes->read(0, mark);
    if (mark == "\uFEFF") start = mark.size();
  }
  const std::uint64_t end = line_start(*bytes, piece.end(), piece.file.size);
  return std::make_unique<RangeStream>(std::move(bytes), start, end);
}

}  // namespace

TextLines::TextLines(const Piece& piece)
    : piece_(piece),
      format_(piece.layout.text),
      buffer_(in_file(piece.file.location, [&] { return open_piece(piece, start_); })) {
  stops_['\n'] = stops_['\r'] = true;
  if (!format_.separator.empty()) stops_[static_cast<unsigned char>(format_.separator[0])] = true;
  if (format_.escape != 0 && format_.quote == 0)
    stops_[static_cast<unsigned char>(format_.escape)] = true;
  for (std::int64_t line = 0; piece.number == 0 && line < format_.header_lines && next(); ++line) {
    if (line + 1 == format_.header_lines && !format_.permissive) require_order_of_columns();
  }
}

// Fields go to columns by their places, so a header that orders them otherwise means wrong values.
void TextLines::require_order_of_columns() const {
  const std::vector<LakeColumn>& columns = piece_.layout.columns;
  for (std::size_t i = 0; i < std::min(count_, columns.size()); ++i) {
    const auto is_named = [&](const LakeColumn& column) {
      return same_name(column.name, trim(fields_[i].text));
    };
    if (is_named(columns[i]) || std::ranges::none_of(columns, is_named)) continue;
    throw fault("", formatted("The header has '{}' where the table has '{}'. Declare the columns "
                              "in the file's order.",
                              trim(fields_[i].text), columns[i].name));
  }
}

void TextLines::add(TextField field) {
  if (count_ == fields_.size()) {
    if (count_ == max_fields)
      throw fault("", formatted("The row has more than {} fields.", max_fields));
    fields_.emplace_back();
  }
  fields_[count_++] = field;
}

std::size_t TextLines::closing_quote(std::string_view text, std::size_t open) const {
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    const char c = text[at];
    const char after = at + 1 < text.size() ? text[at + 1] : '\n';
    // A doubled quote is taken for one under any escape, as spreadsheets write it so.
    if ((c == format_.escape || c == format_.quote) && (after == format_.quote || after == c)) {
      ++at;
    } else if (c == format_.quote || (!format_.multi_line && (c == '\n' || c == '\r'))) {
      return at;
    }
  }
  return text.size();
}

std::size_t TextLines::split(std::string_view text) {
  count_ = 0;
  malformed_ = nullptr;
  const std::string_view separator = format_.separator;
  for (std::size_t start = 0;;) {
    std::size_t at = start;
    const bool quoted = format_.quote != 0 && at < text.size() && text[at] == format_.quote;
    if (quoted) {
      at = closing_quote(text, at);
      if (at == text.size() || text[at] != format_.quote) {
        malformed_ =
            "A quote is not closed. If fields hold line breaks, give the table the option "
            "multiLine 'true'.";
        return at;
      }
    }
    const std::size_t close = at;
    for (;; ++at) {
      while (at < text.size() && !stops_[static_cast<unsigned char>(text[at])]) ++at;
      if (at == text.size() || text[at] == '\n' || text[at] == '\r') break;
      if (text[at] == separator[0] &&
          (separator.size() == 1 || text.substr(at).starts_with(separator)))
        break;
      if (text[at] == format_.escape && at + 1 < text.size() && text[at + 1] != '\n' &&
          text[at + 1] != '\r')
        ++at;
    }
    if (quoted && at != close + 1) malformed_ = "A field has text after its closing quote.";
    add({quoted ? text.substr(start + 1, close - start - 1) : text.substr(start, at - start),
         quoted});
    if (at == text.size() || text[at] == '\n' || text[at] == '\r') return at;
    start = at + separator.size();
  }
}

bool TextLines::next() {
  line_ = next_line_;
  while (true) {
    const std::string_view rest = buffer_.rest();
    if (rest.empty() && buffer_.ended()) return false;
    // A CR at the end may be the start of a CRLF.
    if (const std::size_t end = split(rest); buffer_.ended() || end + 1 < rest.size()) {
      const std::string_view row =
          buffer_.take(std::min(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1), rest.size()));
      next_line_ +=
          format_.multi_line ? std::max<std::ptrdiff_t>(std::ranges::count(row, '\n'), 1) : 1;
      if (malformed_ != nullptr) throw fault("", malformed_);
      if (const std::string reason = encoding_fault(row); !reason.empty()) throw fault("", reason);
      return true;
    }
    try {
      buffer_.read_more();
    } catch (const Error& error) {
      throw fault("", error.message);
    }
  }
}

Error TextLines::fault(std::string_view column, std::string_view reason) const {
  std::uint64_t line = line_;
  if (piece_.number > 0) {
    each_block(*open_file(piece_.file), start_,
               [&](std::string_view block) { line += std::ranges::count(block, '\n'); });
  }
  return {errors::bad_row,
          "{}, line {}{}{}: {}",
          piece_.file.location,
          line,
          column.empty() ? "" : ", column ",
          column,
          reason};
}

}  // namespace kontor::files::lake
