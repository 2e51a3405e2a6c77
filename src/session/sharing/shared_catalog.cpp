#include "session/sharing/shared_catalog.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace kontor::session {

using catalog::Catalog;

// Held either by any number who take snapshots, or by any number who keep those out.
class SharedCatalog::Gate {
 public:
  Gate(SharedCatalog& shared, bool closes)
      : shared_(shared), count_(closes ? shared.closers_ : shared.pinning_) {
    std::unique_lock lock(shared_.mutex_);
    if (closes) ++count_;
    shared_.gate_changed_.wait(lock,
                               [&] { return (closes ? shared_.pinning_ : shared_.closers_) == 0; });
    if (!closes) ++count_;
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    const std::scoped_lock lock(shared_.mutex_);
    if (--count_ == 0) shared_.gate_changed_.notify_all();
  }

 private:
  SharedCatalog& shared_;
  int& count_;
};

SharedCatalog::Subscriber::Subscriber(SharedCatalog& shared, Catalog& own)
    : shared_(shared), own_(own) {
  const std::scoped_lock lock(shared_.mutex_);
  own_ = shared_.committed_;
  shared_.subscribers_.insert(this);
}

SharedCatalog::Subscriber::~Subscriber() {
  drop_snapshot();
  const std::scoped_lock lock(shared_.mutex_);
  shared_.subscribers_.erase(this);
}

SharedCatalog::Entries SharedCatalog::Subscriber::take_news() {
  has_news_ = false;
  unseen_.clear();
  return std::exchange(news_, {});
}

void SharedCatalog::Subscriber::refresh() {
  if (!has_news_) return;
  Entries news;
  {
    const std::scoped_lock lock(shared_.mutex_);
    news = take_news();
  }
  for (const auto& [id, entry] : news) own_.absorb(id, entry);
}

void SharedCatalog::Subscriber::take_snapshot(const std::function<void()>& pin) {
  drop_snapshot();
  const Gate gate(shared_, false);
  Entries news;
  {
    const std::scoped_lock lock(shared_.mutex_);
    news = take_news();
    has_snapshot_ = true;
    ++shared_.snapshots_;
  }
  for (const auto& [id, entry] : news) own_.absorb(id, entry);
  pin();
}

void SharedCatalog::Subscriber::drop_snapshot() {
  if (!has_snapshot_) return;
  const std::scoped_lock lock(shared_.mutex_);
  has_snapshot_ = false;
  --shared_.snapshots_;
  written_.clear();
  moves_.clear();
}

void SharedCatalog::Subscriber::commit(const std::set<catalog::ObjectId>& changed,
                                       const std::set<LockKey>& written,
                                       const std::function<void()>& store) {
  if (changed.empty() && written.empty()) return store();
  Entries entries;
  std::vector<Catalog::Shared> moves;
  std::set<catalog::ObjectId> added;
  bool redefines = false;
  shared_.read([&](const Catalog& committed) {
    for (const catalog::ObjectId id : changed) {
      const Catalog::Shared& entry = entries[id] = own_.share(id);
      const bool is_counter = entry && entry->get<catalog::Counter>() != nullptr;
      if (entry && entry->get<catalog::PendingMoves>() != nullptr) moves.push_back(entry);
      if (committed.find(id) == nullptr) added.insert(id);
      redefines = redefines || (!added.contains(id) && !is_counter);
    }
  });
  std::optional<Gate> gate;
  if (redefines || !moves.empty()) gate.emplace(shared_, true);
  {
    std::unique_lock turn(shared_.records_mutex_, std::defer_lock);
    if (!changed.empty()) turn.lock();
    store();
  }

  const std::scoped_lock lock(shared_.mutex_);
  for (const auto& [id, entry] : entries) shared_.committed_.absorb(id, entry);
  shared_.committed_.forget_replaced();
  for (Subscriber* other : shared_.subscribers_) {
    if (other == this) continue;
    for (const auto& [id, entry] : entries) {
      other->news_[id] = entry;
      if (added.contains(id)) other->unseen_.insert(id);
      // What came and went while a session was idle need not be remembered for it.
      if (!entry && other->unseen_.erase(id) > 0) other->news_.erase(id);
    }
    other->has_news_ = !other->news_.empty();
    if (!other->has_snapshot_) continue;
    other->written_.insert(written.begin(), written.end());
    std::ranges::copy(moves, std::back_inserter(other->moves_));
  }
}

bool SharedCatalog::Subscriber::has_changed(const LockKey& key) const {
  const std::scoped_lock lock(shared_.mutex_);
  return written_.contains(key);
}

bool SharedCatalog::Subscriber::is_redefined(catalog::ObjectId id) const {
  const std::scoped_lock lock(shared_.mutex_);
  return news_.contains(id);
}

bool SharedCatalog::Subscriber::has_new_definitions() const {
  const std::scoped_lock lock(shared_.mutex_);
  return std::ranges::any_of(news_, [](const auto& change) {
    const Catalog::Shared& entry = change.second;
    return entry && entry->template get<catalog::Counter>() == nullptr &&
           entry->template get<catalog::Lineage>() == nullptr &&
           entry->template get<catalog::PendingMoves>() == nullptr;
  });
}

std::vector<Catalog::Shared> SharedCatalog::Subscriber::later_moves() const {
  const std::scoped_lock lock(shared_.mutex_);
  return moves_;
}

bool SharedCatalog::when_idle(const std::function<void()>& work) {
  const Gate gate(*this, true);
  if (read([&](const Catalog&) { return snapshots_; }) > 0) return false;
  work();
  return true;
}

}  // namespace kontor::session
