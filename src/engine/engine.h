// What runs plans and keeps tables. Nothing above this layer knows which engine it talks to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"
#include "files/load_progress.h"
#include "files/mounts.h"
#include "plan/write.h"

namespace kontor::engine {

struct FileOutput;

struct Limits {
  // In bytes. Work beyond it spills to disk.
  std::optional<std::uint64_t> memory;
  std::optional<int> threads;
};

// What one statement runs with.
struct Execution {
  const files::Mounts& mounts;
  files::LoadProgress& progress;
  const Cancellation& cancellation;
};

// The vectors are valid during the call only.
using BatchSink = std::function<void(std::span<const Vector> columns, std::size_t rows)>;

struct SpaceUse {
  std::uint64_t reserved_bytes = 0;
  std::uint64_t used_bytes = 0;
  // Of one table: how far into the warehouse's file its last block lies.
  std::uint64_t end = 0;
};

struct Note {
  std::string key;
  std::string text;
};

// One session's access to the engine. It runs one thing at a time, and owns its temporary storage.
class Connection {
 public:
  virtual ~Connection() = default;

  // Outside a transaction, each call commits by itself.
  virtual void begin() = 0;
  // The same, and fixes now what the transaction sees, which begin() leaves to its first read.
  virtual void begin_snapshot() { begin(); }
  virtual void commit() = 0;
  virtual void rollback() = 0;
  // Whether an error has left the open transaction good for nothing but rollback().
  virtual bool is_broken() const = 0;

  // Hands over rows as they are computed, in bounded memory.
  virtual void query(const plan::Query& query, const Execution& execution,
                     const BatchSink& sink) = 0;
  std::vector<Row> rows(const plan::Query& query, const Execution& execution);
  // Returns the number of rows written.
  std::int64_t write(const plan::Write& write, const Execution& execution);
  // Whether kernels can work on stored rows. If not, a plan says with relations and meanings what a
  // kernel with tables or counters of its own would do.
  virtual bool runs_kernels() const { return true; }
  // Has the rows written as files where they are computed. If this returns false, nothing has been
  // done, and the caller writes them.
  virtual bool write_files(const plan::Query& /*query*/, FileOutput& /*output*/,
                           const Execution& /*execution*/) {
    return false;
  }
  // What the engine would run, for a person to read.
  virtual std::string explain(const plan::Query& query, const Execution& execution) = 0;

  virtual void create(const plan::Storage& storage) = 0;
  virtual void drop(catalog::ObjectId storage) = 0;
  // Both ids are temporary, or neither is.
  virtual void rename(catalog::ObjectId from, catalog::ObjectId to) = 0;
  // Writes the rows anew, without gaps and as near the start of the file as there is room.
  virtual void rewrite(catalog::ObjectId storage) = 0;
  // Adds the rows, in their order, to the same storage of an embedded engine.
  virtual void copy_to(Connection& other, const plan::Storage& storage,
                       const Cancellation& cancellation) = 0;
  // On disk, as of the last checkpoint: one table, or everything for id 0.
  virtual SpaceUse space(catalog::ObjectId storage) = 0;

  // The catalog's records, which commit together with the tables.
  virtual std::vector<std::string> records() = 0;
  virtual void put_record(catalog::ObjectId id, std::string_view record) = 0;
  virtual void erase_record(catalog::ObjectId id) = 0;
  // Texts under keys, which commit with them too but are read only when asked for, in the order of
  // their keys. Two transactions must not write one key at the same time.
  virtual std::vector<Note> notes(std::string_view prefix) = 0;
  virtual void put_note(std::string_view key, std::string_view text) = 0;
  virtual void erase_notes(std::string_view prefix) = 0;

  // Makes the call that is running now fail soon. The one function that any thread may call.
  virtual void interrupt() = 0;

 protected:
  virtual std::int64_t write_stored(const plan::Write& write, const Execution& execution) = 0;
};

class Engine {
 public:
  virtual ~Engine() = default;

  // The connection must end before the engine does.
  virtual std::unique_ptr<Connection> connect() = 0;

  // Writes to the warehouse's file what is so far only in its log. Returns false if other
  // transactions are in the way.
  virtual bool checkpoint() = 0;
  virtual std::uint64_t log_bytes() const = 0;
  // Gives back the memory that caches tables. No query may run meanwhile.
  virtual void release_memory() = 0;
  // Why it will run nothing more until it is opened again, if that is so. For any thread.
  virtual std::optional<Error> breakdown() const { return std::nullopt; }
};

// An id that no table has, under which one that is not temporary can be rebuilt.
constexpr catalog::ObjectId spare_id(catalog::ObjectId storage) {
  return std::numeric_limits<catalog::ObjectId>::max() - storage;
}

// Opens or makes the embedded engine's files in an existing folder.
std::unique_ptr<Engine> open_embedded(const std::string& folder, const Limits& limits);

}  // namespace kontor::engine
