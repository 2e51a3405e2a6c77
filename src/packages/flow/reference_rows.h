// The rows that a lookup searches, in memory. Unlike a join, looking them up keeps the input's
// order and takes one pass. An engine that runs no kernels keeps them itself, and joins them.
#pragma once

#include "packages/flow/run.h"
#include "plan/lineage.h"

namespace kontor::packages::flow {

class ReferenceRows : public std::enable_shared_from_this<ReferenceRows> {
 public:
  // Keys are equal where their bytes are. Of rows with equal keys, the first is kept.
  ReferenceRows(Run& run, const Flow& rows, const std::vector<plan::Expr>& keys,
                const std::vector<Operand>& values, bool nulls_match);
  ~ReferenceRows();

  // Adds a column to the flow, which is NULL if there is no such row. The keys are converted to the
  // types of its own. It may be called once.
  plan::Expr find(Run& run, Flow& flow, std::vector<plan::Expr> keys) const;
  Operand value(Run& run, std::size_t which, const plan::Expr& index) const;
  bool has_duplicates() const;
  // Of the values.
  plan::Lineage lineage;

 private:
  struct Held;
  std::unique_ptr<Held> held_;
};

// The type in which a column of the input and one of the reference are compared. Of numbers and of
// moments, it holds both exactly.
DataType compared_as(const DataType& input, const DataType& reference);
// The value as that type, or as it is if both are text.
plan::Expr comparable(const Operand& value, const DataType& as);
// Its key, as a database with this collation compares it.
plan::Expr database_key(const Operand& value, const DataType& as, Collation collation);

}  // namespace kontor::packages::flow
