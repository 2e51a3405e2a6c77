// Delimited text by the rules of the tuned reader, but with rows of any width and with trimming.
#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "base/text.h"
#include "files/cells/cell_reader.h"
#include "files/cells/text_buffer.h"
#include "files/delimited/punctuation.h"
#include "files/file_errors.h"

namespace kontor::files {
namespace {

constexpr std::size_t npos = std::string_view::npos;

class DelimitedCells final : public CellReader {
 public:
  DelimitedCells(std::unique_ptr<Stream> text, const FileRequest& request)
      : buffer_(std::move(text)),
        marks_(request.format),
        trims_(request.leniency.trim_space && marks_.separator.find(' ') == npos),
        has_header_(request.format.first_row > 1) {
    for (const std::string& end : marks_.row_ends)
      stops_[static_cast<unsigned char>(end[0])] = true;
    stops_[static_cast<unsigned char>(marks_.separator[0])] = true;
  }

  const CellRow* next() override {
    for (;; buffer_.read_more()) {
      rest_ = buffer_.rest();
      if (rest_.empty() && buffer_.ended()) return nullptr;
      const std::size_t length = split();
      // A mark that the buffer cuts off may be the start of a longer one.
      if (buffer_.ended() || (length != npos && length + Punctuation::max_bytes < rest_.size())) {
        return accept(buffer_.take(length));
      }
    }
  }

  std::uint64_t line() const override { return line_; }

 private:
  // Returns the row's length with its terminator, or npos if its end has not been read.
  std::size_t split() {
    cells_.clear();
    undoubled_.clear();
    row_ = {.number = row_.number, .all_quoted = true};
    for (std::size_t at = 0;; at += marks_.separator.size()) {
      at = read_field(at);
      if (at == npos) return npos;
      row_.is_blank_line = cells_.size() == 1 && cells_[0].kind == CellKind::empty;
      if (at == rest_.size()) return at;
      if (const std::size_t end = row_end_at(at); end > 0) return at + end;
      if (cells_.size() == max_fields) {
        throw Error(errors::limit_exceeded, "The row has more than {} fields.", max_fields);
      }
    }
  }

  std::size_t read_field(std::size_t start) {
    std::size_t at = start;
    while (trims_ && at < rest_.size() && rest_[at] == ' ') ++at;
    row_.was_trimmed = row_.was_trimmed || at > start;
    if (starts_with_mark(rest_.substr(at), marks_.quote)) return read_quoted(at);
    const std::size_t end = field_end(at);
    std::string_view text = rest_.substr(at, end - at);
    if (trims_ && text.ends_with(' ')) {
      text = trim_right(text);
      row_.was_trimmed = true;
    }
    row_.all_quoted = false;
    cells_.push_back({text.empty() ? CellKind::empty : CellKind::text, text});
    return end;
  }

  std::size_t read_quoted(std::size_t start) {
    const std::string& quote = marks_.quote;
    std::string* undoubled = nullptr;
    std::size_t piece = start + quote.size();
    std::size_t close = rest_.find(quote, piece);
    while (close != npos && starts_with_mark(rest_.substr(close + quote.size()), quote)) {
      if (undoubled == nullptr) undoubled = &undoubled_.emplace_back();
      *undoubled += rest_.substr(piece, close + quote.size() - piece);
      piece = close + 2 * quote.size();
      close = rest_.find(quote, piece);
    }
    if (close == npos) {
      if (!buffer_.ended()) return npos;
      throw Error(errors::bad_row, "A quote opens a field and is not closed before the file ends.");
    }
    const std::string_view last_piece = rest_.substr(piece, close - piece);
    cells_.push_back({CellKind::text, undoubled == nullptr
                                          ? last_piece
                                          : std::string_view(undoubled->append(last_piece))});
    const std::size_t after = close + quote.size();
    const std::size_t end = field_end(after);
    if (end == after) return end;
    row_.was_trimmed = true;
    if (!trims_ || !trim(rest_.substr(after, end - after)).empty()) {
      row_.fault =
          formatted("'{}' has text after its closing quote. A quote inside quotes must be doubled.",
                    excerpt(rest_.substr(start, end - start)));
    }
    return end;
  }

  std::size_t field_end(std::size_t at) const {
    for (;; ++at) {
      while (at < rest_.size() && !stops_[static_cast<unsigned char>(rest_[at])]) ++at;
      if (at == rest_.size() || row_end_at(at) > 0 || is_separator(at)) return at;
    }
  }

  // Where a separator overlaps a row's end, the row ends.
  bool is_separator(std::size_t at) const {
    if (!starts_with_mark(rest_.substr(at), marks_.separator)) return false;
    for (std::size_t inside = 1; inside < marks_.separator.size(); ++inside) {
      if (row_end_at(at + inside) > 0) return false;
    }
    return true;
  }

  std::size_t row_end_at(std::size_t at) const {
    for (const std::string& end : marks_.row_ends) {
      if (starts_with_mark(rest_.substr(at), end)) return end.size();
    }
    return 0;
  }

  const CellRow* accept(std::string_view text) {
    // Skipping a whole file as its own header would load nothing and look like success.
    if (has_header_ && row_.number == 0 && text.size() == rest_.size() && !row_.all_quoted &&
        trim_right(text, "\r\n").find_first_of("\r\n") != npos) {
      throw Error(errors::bad_row,
                  "The file has no row terminator. Check the terminator and the encoding.");
    }
    if (std::string fault = encoding_fault(text); !fault.empty()) row_.fault = std::move(fault);
    ++row_.number;
    row_.line = line_;
    row_.cells = cells_;
    row_.text = text;
    line_ += std::max<std::ptrdiff_t>(std::ranges::count(text, '\n'), 1);
    return &row_;
  }

  TextBuffer buffer_;
  Punctuation marks_;
  bool trims_;
  bool has_header_;
  // The bytes at which a field may end.
  std::array<bool, 256> stops_{};
  std::string_view rest_;
  std::uint64_t line_ = 1;
  CellRow row_;
  std::vector<Cell> cells_;
  std::deque<std::string> undoubled_;
};

}  // namespace

std::unique_ptr<CellReader> delimited_cells(const SourceFile& file, const FileRequest& request,
                                            const OnRead& on_read) {
  return std::make_unique<DelimitedCells>(open_text(file, request.format, on_read), request);
}

}  // namespace kontor::files
