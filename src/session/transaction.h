// Keeps the catalog and the engine's tables changing together, and apart from other sessions' work.
//
// Every statement that is not control flow is atomic. Outside a user's transaction it commits when
// it ends. Inside one, a statement that fails before it has written leaves the transaction as it
// was; one that fails later, or inside the engine, dooms it.
//
// What a statement writes is known only once it is bound, which takes a snapshot. If a table turns
// out to have changed between that snapshot and its lock, the statement keeps its locks and starts
// again on a new snapshot. Where earlier work rests on the old one, that is error 3960 instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "bind/context.h"
#include "engine/engine.h"

namespace kontor::session {

class Isolation;
struct LockKey;
enum class LockMode : std::uint8_t;

class Transaction {
 public:
  // Without an isolation, nothing is locked and no other session hears of the commits.
  Transaction(catalog::Catalog& catalog, engine::Connection& engine, bind::Context& context,
              Isolation* isolation = nullptr, bool is_shared = false);

  // Statements that `work` runs itself, as a trigger's are, are part of this one.
  void statement(const std::function<void()>& work);
  // For work that mostly needs only the catalog. It is run again as a statement if it needs more.
  void evaluating(const std::function<void()>& work);
  // Lets a statement that has changed nothing run statements that each commit by themselves.
  void separately(const std::function<void()>& work);
  // Brings the catalog up to date, unless a snapshot holds it.
  void refresh();

  void lock(const LockKey& key, LockMode mode);
  // To write a table or a sequence. Does nothing for what is temporary.
  void lock(catalog::ObjectId object);
  // Returns false if that would mean a wait or a new snapshot.
  bool try_lock(catalog::ObjectId object);
  // The statement has done what a rollback does not undo, such as sending rows.
  void forbid_restart() { may_restart_ = false; }
  // Whether a temporary entry is older than the running statement.
  bool predates_statement(catalog::ObjectId id) const { return id > first_temporary_id_; }

  // To be called before each read from the engine.
  void before_read();
  // To be called before each write to the engine. Throws 3930 in a doomed transaction.
  void before_write();
  // The same for scratch storage, whose loss undoes nothing.
  void before_scratch_write();

  // For a write that is all that its statement does. If it is also all that there is to commit, the
  // engine is left to commit it, which saves two calls.
  void before_only_write();

  void begin(std::string name);
  void commit();
  // Throws 6401 for a name that is not the outermost transaction's.
  void rollback(const std::string& name = {});
  // Undoes the work, and leaves the transaction open for nothing but ROLLBACK.
  void doom();

  bool is_open() const { return state_.transaction_count > 0; }
  bool is_in_statement() const { return depth_ > 0; }
  // Whether an open transaction has a snapshot or locks, which others pay for.
  bool holds_anything() const { return is_fixed_; }
  // Whether the engine may hold changes that are not committed.
  bool has_changes() const { return has_written_ || is_open(); }
  // Of the last transaction that a user began.
  bool has_committed() const { return has_committed_; }
  // How often it has committed what other sessions can see. Counted in a shared warehouse only.
  std::uint64_t commits() const { return commits_; }
  // The tables whose rows another connection would not see as this one does.
  const std::set<catalog::ObjectId>& written() const { return written_; }
  void note_written(catalog::ObjectId table) { written_.insert(table); }

  // Called whenever all work so far has been committed or undone, before the locks are given up.
  std::function<void()> after_end = [] {};

 private:
  // No Error, so that no CATCH block takes it.
  struct Restart {
    bool gives_up_locks = false;
  };

  void attempt(const std::function<void()>& work);
  void take_snapshot();
  void drop_snapshot();
  void end_statement();
  void open_engine();
  void commit_records(bool only_counters);
  void store();
  void undo();
  void finish_undoing();
  void finish();

  catalog::Catalog& catalog_;
  engine::Connection& engine_;
  const bind::Settings& settings_;
  bind::SessionState& state_;
  Isolation* isolation_;
  // Whether other sessions may be open.
  bool is_shared_;
  std::string name_;
  bool engine_open_ = false;
  bool has_written_ = false;
  bool has_read_ = false;
  // Whether earlier statements of the transaction rest on its snapshot.
  bool is_fixed_ = false;
  bool may_restart_ = false;
  bool is_evaluating_ = false;
  bool has_committed_ = false;
  catalog::ObjectId first_temporary_id_ = 0;
  int depth_ = 0;
  std::size_t writes_ = 0;
  std::uint64_t commits_ = 0;
  std::set<catalog::ObjectId> written_;
};

}  // namespace kontor::session
