#include "session/transaction.h"

#include <utility>

#include "catalog/records.h"
#include "session/sharing/isolation.h"

namespace kontor::session {
namespace {

Error doomed_error() {
  return {3930,
          "The current transaction cannot be committed and cannot support operations that write to "
          "the log file. Roll back the transaction."};
}

Error conflict_error(const catalog::Catalog& catalog, const LockKey& key) {
  const catalog::Entry* entry = key.name.empty() ? catalog.find(key.id) : nullptr;
  return {errors::update_conflict,
          "Snapshot isolation transaction aborted due to update conflict. Another transaction has "
          "changed {} since this one took its snapshot. Retry the transaction.",
          entry != nullptr ? formatted("'{}'", catalog.qualified_name(*entry)) : "the catalog"};
}

}  // namespace

Transaction::Transaction(catalog::Catalog& catalog, engine::Connection& engine,
                         bind::Context& context, Isolation* isolation, bool is_shared)
    : catalog_(catalog),
      engine_(engine),
      settings_(context.settings),
      state_(context.state),
      isolation_(isolation),
      is_shared_(is_shared && isolation != nullptr) {
  if (!is_shared_) return;
  catalog_.before_change = [this](const catalog::Entry& entry, bool is_erased) {
    for (const auto& [key, mode] : locks_for(catalog_, entry, is_erased)) lock(key, mode);
  };
}

void Transaction::statement(const std::function<void()>& work) {
  if (is_evaluating_) throw Restart();
  if (depth_ > 0) return attempt(work);
  const int open = state_.transaction_count;
  const bool doomed = state_.doomed;
  first_temporary_id_ = catalog_.temporary_id();
  while (true) {
    may_restart_ = !is_fixed_;
    try {
      attempt(work);
      return end_statement();
    } catch (const Restart& restart) {
      drop_snapshot();
      catalog_.rollback();
      catalog_.settle(false);
      state_.transaction_count = open;
      state_.doomed = doomed;
      if (restart.gives_up_locks) isolation_->release();
    } catch (...) {
      end_statement();
      throw;
    }
  }
}

void Transaction::attempt(const std::function<void()>& work) {
  const std::size_t mark = catalog_.mark();
  const std::size_t writes_before = writes_;
  if (depth_ == 0 && !is_open()) state_.transaction_start = current_time().utc_ticks;
  try {
    if (depth_++ == 0 && !is_fixed_) take_snapshot();
    work();
    if (state_.doomed && catalog_.has_transactional_changes(mark)) throw doomed_error();
  } catch (const Restart&) {
    --depth_;
    throw;
  } catch (...) {
    --depth_;
    // A trigger or a procedure inside the statement may have ended the transaction.
    if (depth_ == 0 && !is_open()) {
      undo();
    } else if (engine_.is_broken() || writes_ != writes_before) {
      doom();
    } else {
      catalog_.rollback(std::min(mark, catalog_.mark()));
    }
    throw;
  }
  if (--depth_ > 0 || is_open()) return;
  // An inner statement failed, and a CATCH block inside this one took the error.
  if (state_.doomed) {
    undo();
    throw doomed_error();
  }
  store();
}

void Transaction::evaluating(const std::function<void()>& work) {
  if (!is_shared_ || depth_ > 0 || is_evaluating_) return work();
  refresh();
  is_evaluating_ = true;
  try {
    work();
    is_evaluating_ = false;
    return;
  } catch (const Restart&) {
    is_evaluating_ = false;
  } catch (...) {
    is_evaluating_ = false;
    throw;
  }
  statement(work);
}

void Transaction::separately(const std::function<void()>& work) {
  if (is_open() || depth_ > 1)
    throw Error(226, "The statement is not allowed within a transaction.");
  drop_snapshot();
  const int depth = std::exchange(depth_, 0);
  try {
    work();
  } catch (...) {
    depth_ = depth;
    throw;
  }
  depth_ = depth;
}

void Transaction::refresh() {
  if (is_shared_ && depth_ == 0 && !is_fixed_) isolation_->news.refresh();
}

void Transaction::take_snapshot() {
  if (!is_shared_) {
    if (is_open() && !state_.doomed) open_engine();
    return;
  }
  isolation_->news.take_snapshot([&] {
    engine_open_ = true;
    engine_.begin_snapshot();
  });
}

void Transaction::drop_snapshot() {
  written_.clear();
  engine_open_ = has_written_ = has_read_ = is_fixed_ = false;
  engine_.rollback();
  if (is_shared_) isolation_->news.drop_snapshot();
}

// A transaction that has so far neither read nor written can still take a newer snapshot.
void Transaction::end_statement() {
  if (!is_shared_) return;
  isolation_->leave();
  if (!is_open()) return;
  if (state_.doomed) return doom();
  is_fixed_ = is_fixed_ || has_read_ || has_written_ || isolation_->holds_any() ||
              catalog_.has_transactional_changes(0);
  if (!is_fixed_) drop_snapshot();
}

void Transaction::lock(const LockKey& key, LockMode mode) {
  if (!is_shared_) return;
  if (is_evaluating_) throw Restart();
  try {
    if (isolation_->lock(key, mode, settings_.lock_timeout)) return;
  } catch (const Error& error) {
    if (error.number != errors::deadlock) throw;
    if (may_restart_ && !is_open()) throw Restart{.gives_up_locks = true};
    ++writes_;
    throw;
  }
  if (may_restart_) throw Restart();
  ++writes_;
  throw conflict_error(catalog_, key);
}

void Transaction::lock(catalog::ObjectId object) {
  if (object > 0) lock({object}, LockMode::exclusive);
}

bool Transaction::try_lock(catalog::ObjectId object) {
  try {
    return !is_shared_ || isolation_->lock({object}, LockMode::exclusive, 0);
  } catch (const Error&) {
    return false;
  }
}

void Transaction::before_read() {
  if (is_evaluating_) throw Restart();
  has_read_ = true;
}

void Transaction::before_write() {
  if (state_.doomed) throw doomed_error();
  before_scratch_write();
  ++writes_;
}

void Transaction::before_scratch_write() {
  open_engine();
  has_written_ = true;
}

void Transaction::open_engine() {
  if (engine_open_) return;
  engine_.begin();
  engine_open_ = true;
}

void Transaction::before_only_write() {
  if (depth_ > 1 || is_open() || engine_open_ || catalog_.mark() > 0) before_write();
}

void Transaction::begin(std::string name) {
  if (state_.transaction_count++ > 0) return;
  name_ = std::move(name);
  if (depth_ > 0) return open_engine();
  has_committed_ = false;
  state_.transaction_start = current_time().utc_ticks;
}

void Transaction::commit() {
  if (!is_open()) {
    throw Error(3902, "The COMMIT TRANSACTION request has no corresponding BEGIN TRANSACTION.");
  }
  if (state_.doomed) throw doomed_error();
  if (--state_.transaction_count > 0 || depth_ > 0) return;
  store();
  has_committed_ = true;
}

void Transaction::rollback(const std::string& name) {
  if (!is_open()) {
    throw Error(3903, "The ROLLBACK TRANSACTION request has no corresponding BEGIN TRANSACTION.");
  }
  if (!name.empty() && name != name_) {
    throw Error(6401, "Cannot roll back {}. No transaction or savepoint of that name was found.",
                name);
  }
  state_.transaction_count = 0;
  undo();
}

void Transaction::doom() {
  undo();
  state_.doomed = true;
}

void Transaction::commit_records(bool only_counters) {
  const std::set<catalog::ObjectId> changed = catalog_.changed();
  std::set<LockKey> written = is_shared_ ? isolation_->take_written() : std::set<LockKey>();
  if (only_counters || (changed.empty() && !has_written_)) written.clear();
  for (const catalog::ObjectId id : changed) {
    const catalog::Entry* entry = catalog_.find(id);
    if (only_counters && entry != nullptr) written.insert({entry->parent});
  }
  // Sessions take turns at the records, from the first write to the end of the commit.
  const auto commit = [&] {
    for (const catalog::ObjectId id : changed) {
      open_engine();
      const catalog::Entry* entry = catalog_.find(id);
      entry != nullptr ? engine_.put_record(id, catalog::to_record(*entry))
                       : engine_.erase_record(id);
    }
    if (std::exchange(engine_open_, false)) engine_.commit();
  };
  isolation_ != nullptr ? isolation_->news.commit(changed, written, commit) : commit();
  if (!only_counters && !written.empty()) ++commits_;
}

void Transaction::store() {
  try {
    commit_records(false);
  } catch (...) {
    undo();
    throw;
  }
  catalog_.commit();
  finish();
}

// Inside a statement, the locks stay until it ends.
void Transaction::undo() {
  state_.doomed = false;
  may_restart_ = false;
  written_.clear();
  engine_open_ = has_written_ = false;
  engine_.rollback();
  catalog_.rollback();
  if (depth_ == 0) finish_undoing();
}

// Counters survive. They are stored while their locks are still held.
void Transaction::finish_undoing() {
  bool were_stored = true;
  try {
    commit_records(true);
  } catch (const Error&) {
    were_stored = false;
  }
  catalog_.settle(were_stored);
  finish();
}

void Transaction::finish() {
  drop_snapshot();
  try {
    if (!is_open()) after_end();
  } catch (...) {
    if (is_shared_) isolation_->release();
    throw;
  }
  if (is_shared_) isolation_->release();
}

}  // namespace kontor::session
