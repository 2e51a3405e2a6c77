#include "server/http/cells.h"

#include "base/text.h"
#include "types/spelling.h"

namespace kontor::server::http {
namespace {

constexpr std::size_t max_cell_length = 4'000;

const char* kind_of(const Type& type) {
  if (type.is_number()) return "number";
  if (type.is_text()) return "text";
  if (type.is_temporal() || type.id == TypeId::instant) return "time";
  return type.id == TypeId::bit ? "boolean" : "other";
}

}  // namespace

Json describe(const Columns& columns) {
  return Json::array(columns, [](const session::ResultColumn& column) {
    return Json::object({{"name", column.name},
                         {"type", name_of(column.type, column.rules.language)},
                         {"kind", kind_of(column.type)}});
  });
}

Json shortened(Cell cell) {
  if (!cell || cell->size() <= max_cell_length) return cell;
  const std::string_view start = utf16_prefix(*cell, max_cell_length);
  return start.size() == cell->size() ? Json(cell) : Json(formatted("{}…", start));
}

std::optional<std::string> text_of(const Vector& values, std::size_t row,
                                   const session::ResultColumn& column) {
  if (values.is_null(row)) return std::nullopt;
  return shown(values.value(row), column.type, column.rules);
}

void FirstRows::begin_result(std::span<const session::ResultColumn> columns) {
  columns_.assign(columns.begin(), columns.end());
}

void FirstRows::rows(std::span<const Vector> columns, std::size_t count) {
  // A trigger on DDL may give rows that nobody has asked for.
  if (most_ == 0) return;
  for (std::size_t row = 0; row < count; ++row) {
    is_truncated_ = count_++ >= most_ || rows_.text().size() > max_page_bytes;
    // A query that asks for just one more than are wanted ends by itself.
    if (is_truncated_ && count_ <= most_ + 1) continue;
    if (is_truncated_) throw Error(errors::cancelled, "The console shows only the first rows.");
    Json cells = std::vector<Json>();
    for (std::size_t i = 0; i < columns.size(); ++i)
      cells.add(shortened(text_of(columns[i], row, columns_[i])));
    rows_.add(cells);
  }
}

void FirstRows::error(const Error& error) {
  if (!error_ && !is_truncated_) error_ = error;
}

Json FirstRows::result() const {
  if (error_) throw Error(*error_);
  return Json::object(
      {{"columns", describe(columns_)}, {"rows", rows_}, {"truncated", is_truncated_}});
}

}  // namespace kontor::server::http
