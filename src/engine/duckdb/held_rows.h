// Gathers a transaction's consecutive inserts of constants, since DuckDB takes about as long for
// one row as for a thousand.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "plan/write.h"

namespace kontor::engine::duck {

class HeldRows {
 public:
  // Whether this insert's rows could follow those that are held, in one statement.
  bool suits(const plan::Insert& insert) const;
  // `rows` are those of its source.
  void add(const plan::Insert& insert, std::vector<Row> rows);
  bool is_full() const;

  // The insert of all that are held, if any are. They are then forgotten.
  std::optional<plan::Insert> take();

 private:
  plan::Storage target_;
  std::vector<plan::Column> columns_;
  std::vector<Row> rows_;
  std::size_t text_bytes_ = 0;
};

}  // namespace kontor::engine::duck
