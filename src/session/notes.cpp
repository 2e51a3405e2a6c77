#include "session/notes.h"

#include <utility>

#include "session/runtime.h"
#include "session/sharing/locks.h"

namespace kontor::session {
namespace {

constexpr char end_of_part = '\x1F';
constexpr char escape = '\x1B';

}  // namespace

std::string note_key(std::initializer_list<std::string_view> parts) {
  std::string key;
  for (const std::string_view part : parts) {
    for (const char c : part) {
      if (c == end_of_part || c == escape) key += escape;
      key += c;
    }
    key += end_of_part;
  }
  return key;
}

std::vector<std::string> parts_of_note(std::string_view key) {
  std::vector<std::string> parts;
  std::string part;
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (key[i] == end_of_part) {
      parts.push_back(std::exchange(part, {}));
      continue;
    }
    if (key[i] == escape && i + 1 < key.size()) ++i;
    part += key[i];
  }
  return parts;
}

std::vector<engine::Note> read_notes(Runtime& runtime, std::string_view prefix) {
  std::vector<engine::Note> notes;
  runtime.transaction.statement([&] {
    runtime.transaction.before_read();
    notes = runtime.engine->notes(prefix);
  });
  return notes;
}

std::optional<std::string> read_note(Runtime& runtime, std::string_view key) {
  std::vector<engine::Note> notes = read_notes(runtime, key);
  if (notes.empty() || notes.front().key != key) return std::nullopt;
  return std::move(notes.front().text);
}

void lock_note(Runtime& runtime, std::string_view key) {
  runtime.transaction.statement([&] {
    runtime.transaction.lock({catalog::server, formatted("note {}", key)}, LockMode::exclusive);
  });
}

void put_note(Runtime& runtime, std::string_view key, std::string_view text) {
  runtime.transaction.statement([&] {
    lock_note(runtime, key);
    runtime.transaction.before_write();
    runtime.engine->put_note(key, text);
  });
}

void erase_notes(Runtime& runtime, std::string_view prefix) {
  runtime.transaction.statement([&] {
    for (const engine::Note& note : read_notes(runtime, prefix)) lock_note(runtime, note.key);
    runtime.transaction.before_write();
    runtime.engine->erase_notes(prefix);
  });
}

}  // namespace kontor::session
