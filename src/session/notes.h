// What the layers above keep in the warehouse beside its tables: texts under keys. They commit and
// roll back with the session's transaction, and are in its backups. No rights are checked.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"

namespace kontor::session {

class Runtime;

// The first part says whose the note is, as in "task". A key is the prefix of those that have
// further parts, and of no others.
std::string note_key(std::initializer_list<std::string_view> parts);
std::vector<std::string> parts_of_note(std::string_view key);

// Each is a statement, or a part of the running one. A key is locked as a table is.
std::vector<engine::Note> read_notes(Runtime& runtime, std::string_view prefix);
std::optional<std::string> read_note(Runtime& runtime, std::string_view key);
void lock_note(Runtime& runtime, std::string_view key);
void put_note(Runtime& runtime, std::string_view key, std::string_view text);
void erase_notes(Runtime& runtime, std::string_view prefix);

}  // namespace kontor::session
