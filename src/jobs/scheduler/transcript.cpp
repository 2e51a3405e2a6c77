#include "jobs/scheduler/transcript.h"

#include "base/text.h"
#include "types/display.h"

namespace kontor::jobs {

void Transcript::copy_to(const std::string& path, bool appends) {
  file_.open(path, appends ? std::ios::app : std::ios::trunc);
  if (!file_) throw Error(errors::storage, "'{}' cannot be written.", path);
}

void Transcript::write(std::string_view line, bool is_logged, bool is_error) {
  if (file_.is_open()) file_ << line << '\n';
  if (is_logged) execution_.log(line, is_error);
}

void Transcript::remember(std::string_view text) {
  // It leaves room for the words around it.
  constexpr std::size_t longest = session::agent::History::max_message - 400;
  summary_ += utf16_prefix(trim(text, " \r\n"), longest / 3);
  summary_ += ' ';
  if (summary_.size() > longest)
    summary_.erase(0, summary_.find(' ', summary_.size() - longest) + 1);
}

void Transcript::begin_result(std::span<const session::ResultColumn> columns) {
  std::vector<std::string> names;
  types_.clear();
  rows_ = 0;
  for (const session::ResultColumn& column : columns) {
    names.push_back(column.name);
    types_.push_back(column.type);
  }
  write(join(names, "\t"));
}

void Transcript::rows(std::span<const Vector> columns, std::size_t count) {
  std::vector<std::string> cells(columns.size());
  for (std::size_t row = 0; row < count; ++row) {
    if (++rows_ > max_rows && !file_.is_open()) continue;
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = columns[i].is_null(row) ? "NULL" : display(columns[i].value(row), types_[i]);
    write(join(cells, "\t"), rows_ <= max_rows);
  }
}

void Transcript::end_result() {
  if (rows_ > max_rows) execution_.log(formatted("and {} more", rows_ - max_rows));
}

void Transcript::row_count(std::int64_t count) {
  write(count == 1 ? "(1 row)" : formatted("({} rows)", count));
}

void Transcript::message(std::string_view text) {
  write(text);
  remember(text);
}

void Transcript::error(const Error& error) {
  // Whoever has cancelled says why.
  if (error.number == errors::cancelled) return;
  if (!first_error_) first_error_ = error;
  const std::string place = error.position.line == 0
                                ? ""
                                : formatted(", {}{}line {}", error.routine,
                                            error.routine.empty() ? "" : " ", error.position.line);
  const std::string text = formatted("{} (Error {}{})", error.message, error.number, place);
  write(text, true, true);
  remember(text);
}

}  // namespace kontor::jobs
