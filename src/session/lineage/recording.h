// Keeps each table's lineage in step with what happens to its rows. It is an entry of the catalog
// under the table's own lock, so it commits with the write and brings no conflict of its own. All
// of this is called inside the statement, before its rows are written.
#pragma once

#include <memory>

#include "plan/lineage.h"
#include "plan/write.h"
#include "session/runtime.h"

namespace kontor::session::lineage {

// Does nothing for storage that is no table's own rows.
void note_write(Runtime& runtime, const plan::Write& write);
// The query has the table's columns that are not computed.
void note_rows(Runtime& runtime, const catalog::Entry& table, const plan::Query& rows);

// The table loses all its rows. What it came from stays known until it is next written.
void note_emptied(Runtime& runtime, const catalog::Entry& table);
// The same, unless the rows that replace them are made from the table itself.
void note_overwritten(Runtime& runtime, const catalog::Entry& table, const plan::Rel& rows);

// The table has got a new name. If it was made from the one that had this name, it takes over that
// one's sources.
void note_renamed(Runtime& runtime, const catalog::Entry& table);
// The same for one that is known to take another's place.
void note_replacement(Runtime& runtime, const catalog::Entry& table, catalog::ObjectId replaced);
// Keeps the lineage of a table that is about to be dropped, for those that were made from it.
void note_dropped(Runtime& runtime, const catalog::Entry& table);

// While one lives, the lineage of each result is there to be taken as the result begins.
class ResultWatch {
 public:
  explicit ResultWatch(Runtime& runtime);
  ResultWatch(const ResultWatch&) = delete;
  ResultWatch& operator=(const ResultWatch&) = delete;
  ~ResultWatch();

  // Null for one that is no query's. It names no temporary table, since those may soon be gone.
  std::shared_ptr<const plan::Lineage> take() const;

 private:
  State& state_;
};

// To be called before a query's result begins.
void note_result(Runtime& runtime, const bind::Bound& result);

}  // namespace kontor::session::lineage
