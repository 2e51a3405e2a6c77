#include "engine/duckdb/held_rows.h"

#include <algorithm>
#include <utility>

#include "types/vector.h"

namespace kontor::engine::duck {
namespace {

constexpr std::size_t most_text_bytes = std::size_t{1} << 20;

}  // namespace

bool HeldRows::suits(const plan::Insert& insert) const {
  return insert.target.id == target_.id &&
         std::ranges::equal(insert.source.columns, columns_, {}, &plan::Column::type,
                            &plan::Column::type);
}

void HeldRows::add(const plan::Insert& insert, std::vector<Row> rows) {
  if (rows_.empty()) {
    target_ = insert.target;
    columns_ = insert.source.columns;
  }
  for (Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (columns_[i].type.layout() == Layout::text && !row[i].is_null())
        text_bytes_ += row[i].text().size();
    }
    rows_.push_back(std::move(row));
  }
}

bool HeldRows::is_full() const {
  return rows_.size() >= vector_capacity || text_bytes_ >= most_text_bytes;
}

std::optional<plan::Insert> HeldRows::take() {
  if (rows_.empty()) return std::nullopt;
  text_bytes_ = 0;
  plan::Scan scan{{.rows = std::make_shared<std::vector<Row>>(std::exchange(rows_, {}))}, columns_};
  return plan::Insert{target_, {plan::relation(std::move(scan)), columns_}};
}

}  // namespace kontor::engine::duck
